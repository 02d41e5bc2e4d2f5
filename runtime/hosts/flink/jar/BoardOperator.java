package dflow.flink;

import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

/** Flink runs a coordinator only for some operator. This gives the Board to the EndOperator. */
final class BoardOperator extends AbstractStreamOperatorFactory<byte[]>
        implements OneInputStreamOperatorFactory<byte[], byte[]>, CoordinatedOperatorFactory<byte[]> {
    private static final long serialVersionUID = 1;

    private final Plan plan;

    BoardOperator(Plan plan) {
        this.plan = plan;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T extends StreamOperator<byte[]>> T createStreamOperator(StreamOperatorParameters<byte[]> parameters) {
        return (T) new EndOperator(plan, parameters);
    }

    @Override
    public Class<EndOperator> getStreamOperatorClass(ClassLoader loader) {
        return EndOperator.class;
    }

    @Override
    public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID id) {
        return new OperatorCoordinator.Provider() {
            private static final long serialVersionUID = 1;

            @Override
            public OperatorID getOperatorId() {
                return id;
            }

            @Override
            public OperatorCoordinator create(OperatorCoordinator.Context context) {
                return new Board(plan, context);
            }
        };
    }
}
