package dflow.flink;

import org.apache.flink.api.common.accumulators.IntCounter;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Follows every sink, and records how the job ended. A client cannot tell that, and may not be there. */
final class EndOperator extends AbstractStreamOperator<byte[]> implements OneInputStreamOperator<byte[], byte[]> {
    /** An accumulator that only a job which has run to its end has. */
    static final String HAS_FINISHED = "has finished";
    private static final long serialVersionUID = 1;

    private final Plan plan;
    private long stopsAt;
    private Path savepoint;

    EndOperator(Plan plan, StreamOperatorParameters<byte[]> parameters) {
        super(parameters);
        this.plan = plan;
    }

    @Override
    public void processElement(StreamRecord<byte[]> record) {}

    @Override
    public OperatorSnapshotFutures snapshotState(
            long checkpoint, long time, CheckpointOptions options, CheckpointStreamFactory storage) throws Exception {
        if (plan.checkpoints != null && options.getCheckpointType() instanceof SavepointType
                && ((SavepointType) options.getCheckpointType()).isSynchronous()) {
            stopsAt = checkpoint;
            savepoint = AbstractFsCheckpointStorageAccess.decodePathFromReference(options.getTargetLocation());
        }
        return super.snapshotState(checkpoint, time, options, storage);
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        super.notifyCheckpointComplete(checkpoint);
        if (savepoint != null && checkpoint == stopsAt) Checkpoints.markStopped(plan.checkpoints, savepoint);
    }

    /** `flink stop --drain` comes here too, but in an earlier phase. */
    @Override
    public void finish() throws Exception {
        if (Board.ask(getContainingTask(), new Board.Greeting()).get().number != plan.endPhase()) return;
        if (plan.checkpoints != null) Checkpoints.markFinished(plan.checkpoints);
        getRuntimeContext().addAccumulator(HAS_FINISHED, new IntCounter(1));
    }
}
