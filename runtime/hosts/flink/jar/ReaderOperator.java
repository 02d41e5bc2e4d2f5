package dflow.flink;

import dflow.flink.Session.Call;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** An instance of a source, which reads its share of the splits. It stays until the whole job has ended. */
final class ReaderOperator extends InstanceOperator {
    /** The one that is chained to the Pulses of this thread. */
    static final ThreadLocal<ReaderOperator> CURRENT = new ThreadLocal<>();

    private static final long serialVersionUID = 1;
    private static final long NOTE_MICROS = 50_000;

    private transient ListState<Tuple2<Integer, byte[]>> positions;
    private transient ExecutorService waiter;
    private transient CompletableFuture<Void> waiting;
    private transient CompletableFuture<Board.Answer> answer;
    private transient long lastAnswerNanos;

    ReaderOperator(Plan plan, Plan.Stage stage) {
        super(plan, stage);
    }

    @Override
    public void open() throws Exception {
        super.open();
        waiter = Executors.newSingleThreadExecutor(work -> new Thread(work, "dflow waits for input"));
        waiting = CompletableFuture.completedFuture(null);
        answer = post(call(Call.TELL));
        CURRENT.set(this);
    }

    InputStatus poll() throws Exception {
        if (answer != null && answer.isDone()) {
            Board.Answer news = answer.get();
            if (news.number == plan.endPhase()) return InputStatus.END_OF_INPUT;
            call(Call.HEAR, news.number, news.bytes);
            answer = null;
            lastAnswerNanos = System.nanoTime();
        }
        boolean hasMore = step();
        if (answer == null && System.nanoTime() - lastAnswerNanos >= NOTE_MICROS * 1000) answer = post(call(Call.TELL));
        return hasMore ? InputStatus.MORE_AVAILABLE : InputStatus.NOTHING_AVAILABLE;
    }

    CompletableFuture<Void> whenWorthPolling() {
        if (waiting.isDone()) waiting = CompletableFuture.runAsync(() -> call(Call.AWAIT, NOTE_MICROS, null), waiter);
        return answer == null ? waiting : CompletableFuture.anyOf(waiting, answer).handle((news, error) -> null);
    }

    @Override
    public void processElement(StreamRecord<byte[]> record) {
        throw new IllegalStateException("Pulses has no records");
    }

    @Override
    void restore(StateInitializationContext context) throws Exception {
        positions = context.getOperatorStateStore()
                .getUnionListState(new ListStateDescriptor<>("positions", Types.TUPLE(Types.INT, Layout.BYTES)));
        Map<Integer, byte[]> byReader = new TreeMap<>();
        for (Tuple2<Integer, byte[]> saved : positions.get()) byReader.put(saved.f0, saved.f1);
        for (byte[] piece : byReader.values()) call(Call.RESTORE, 0, piece);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        positions.clear();
        if (isStoring()) positions.add(Tuple2.of(task().getIndexOfThisSubtask(), call(Call.SAVE)));
    }

    @Override
    public void close() throws Exception {
        CURRENT.remove();
        if (waiter != null) {
            /* Unlike the executor's own wait, this one is not cut short when the task is cancelled. */
            waiting.exceptionally(error -> null).join();
            waiter.shutdown();
        }
        super.close();
    }
}
