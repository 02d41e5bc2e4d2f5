package dflow.flink;

import dflow.flink.Session.Call;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.operators.coordination.CoordinationRequest;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/** One instance of a stage: see instance.h. Subclasses say what drives it and where its state is stored. */
abstract class InstanceOperator extends AbstractStreamOperator<byte[]>
        implements OneInputStreamOperator<byte[], byte[]> {
    private static final long serialVersionUID = 1;
    private static final long LATE_COUNT_MILLIS = 1000, PRINT_PAUSE_MILLIS = 5;

    final Plan plan;
    private final Plan.Stage stage;
    private transient Session session;
    private transient Map<Integer, OutputTag<byte[]>> edges;
    private transient LateCounts lateCounts;
    private transient String attempt;
    private transient boolean isSavepoint;

    InstanceOperator(Plan plan, Plan.Stage stage) {
        this.plan = plan;
        this.stage = stage;
    }

    abstract void restore(StateInitializationContext context) throws Exception;

    final TaskInfo task() {
        return getRuntimeContext().getTaskInfo();
    }

    /** Bad data would only fail again. Bad usage after a restart may be a lock that the last attempt still holds. */
    final byte[] call(Call call, long number, byte[] bytes) {
        try {
            return session.call(call, number, bytes);
        } catch (Failure failure) {
            boolean isFirst = task().getAttemptNumber() == 0;
            if (failure.status == Failure.OUTSIDE || failure.status == Failure.BAD_USAGE && !isFirst) throw failure;
            throw new SuppressRestartsException(failure);
        }
    }

    final byte[] call(Call call) {
        return call(call, 0, null);
    }

    @Override
    public final void initializeState(StateInitializationContext context) throws Exception {
        if (task().getNumberOfParallelSubtasks() != plan.instanceCount(stage)) {
            throw new SuppressRestartsException(new Failure(Failure.BAD_USAGE, "Flink has changed the parallelism of "
                    + stage.name + "\n  hint: to rescale, stop the job with a savepoint and submit it again"));
        }
        session = new Session();
        call(Call.JOIN, 0, plan.ticket);
        while (call(Call.LOAD) != null) {
            if (Thread.interrupted()) throw new InterruptedException();
        }
        byte[] setup = Session.numbers(new byte[7 * Integer.BYTES])
                .putInt(stage.number).putInt(task().getIndexOfThisSubtask()).putInt(plan.parallelism)
                .putInt(plan.storesState ? 1 : 0).putInt(plan.storesCheckpoints ? 1 : 0)
                .putInt(plan.isStartChosen ? 1 : 0).putInt(plan.relaysPrint ? 1 : 0).array();
        call(Call.OPEN, 0, setup);
        restore(context);
        call(Call.START);
    }

    @Override
    public void open() throws Exception {
        edges = new HashMap<>();
        attempt = ask(new Board.Greeting()).get().attempt;
        lateCounts = new LateCounts();
        getRuntimeContext().addAccumulator(LateCounts.name(stage.number, task().getIndexOfThisSubtask()), lateCounts);
        getMetricGroup().gauge("lateRows", lateCounts::sum);
        getProcessingTimeService().scheduleWithFixedDelay(
                time -> lateCounts.add(call(Call.LATE)), LATE_COUNT_MILLIS, LATE_COUNT_MILLIS);
    }

    private CompletableFuture<Board.Answer> ask(CoordinationRequest request) throws IOException {
        return Board.ask(getContainingTask(), request);
    }

    final CompletableFuture<Board.Answer> post(byte[] note) throws IOException {
        return ask(new Board.Note(attempt, stage, task().getIndexOfThisSubtask(), note));
    }

    /** Calls the stage once and sends on what it wrote. False if it has nothing more to do for now. */
    final boolean step() throws Exception {
        boolean hasMore = call(Call.STEP) != null;
        for (byte[] message; (message = call(Call.SEND)) != null; ) {
            OutputTag<byte[]> edge = edges.computeIfAbsent(Session.numbers(message).getInt(), Layout::tag);
            output.collect(edge, new StreamRecord<>(message));
        }
        for (byte[] text; plan.relaysPrint && (text = call(Call.PRINTED)) != null; ) {
            while (ask(new Board.Printed(text)).get().number == 0) Thread.sleep(PRINT_PAUSE_MILLIS);
        }
        return hasMore;
    }

    final void stepUntilIdle() throws Exception {
        while (step()) {
            if (Thread.interrupted()) throw new InterruptedException();
        }
    }

    @Override
    public final void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
        call(Call.CUT, checkpoint, null);
        stepUntilIdle();
        call(Call.SEAL);
    }

    @Override
    public final OperatorSnapshotFutures snapshotState(
            long checkpoint, long time, CheckpointOptions options, CheckpointStreamFactory storage) throws Exception {
        isSavepoint = options.getCheckpointType().isSavepoint();
        return super.snapshotState(checkpoint, time, options, storage);
    }

    final boolean isStoring() {
        return !stage.id.isEmpty() && (isSavepoint ? plan.storesState : plan.storesCheckpoints);
    }

    @Override
    public final void notifyCheckpointComplete(long checkpoint) throws Exception {
        super.notifyCheckpointComplete(checkpoint);
        call(Call.COMMIT, checkpoint, null);
    }

    @Override
    public final void finish() {
        lateCounts.add(call(Call.LATE));
        call(Call.FINISH);
    }

    @Override
    public void close() throws Exception {
        super.close();
        Session closing = session;
        session = null;
        if (closing != null) closing.close();
    }
}
