package dflow.flink;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.checkpoint.CheckpointCoordinator;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.CoordinationRequest;
import org.apache.flink.runtime.operators.coordination.CoordinationRequestHandler;
import org.apache.flink.runtime.operators.coordination.CoordinationResponse;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.streaming.api.graph.StreamingJobGraphGenerator;
import org.apache.flink.streaming.api.operators.collect.CollectCoordinationResponse;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.util.SerializedValue;

/**
 * Where instances leave notes for each other, in the JobManager: see notes.h. It moves the job to a phase once all are
 * ready for it and a checkpoint has passed through since, so that what was sent has arrived and what was written is
 * safe. No task ends before the last phase, so no checkpoint has one that has. It also holds the text of `print` for
 * the client. Nothing here is stored: after a restart, the instances say it all again.
 */
final class Board implements OperatorCoordinator, CoordinationRequestHandler {
    static final String UID = "board";
    static final OperatorID OPERATOR = StreamingJobGraphGenerator.generateOperatorID(UID);
    private static final int MOST_PRINTED_BYTES = 4 << 20;

    /** Asks which attempt this is, so that a note from an earlier one can be told apart; and the phase. */
    static final class Greeting implements CoordinationRequest {
        private static final long serialVersionUID = 1;
    }

    /** The answer has the phase, and the notes of all readers. */
    static final class Note implements CoordinationRequest {
        private static final long serialVersionUID = 1;
        final String attempt, author;
        final boolean isFromReader;
        final byte[] bytes;

        Note(String attempt, Plan.Stage stage, int instance, byte[] bytes) {
            this.attempt = attempt;
            this.author = stage.number + "." + instance;
            this.isFromReader = stage.isSource;
            this.bytes = bytes;
        }

        long readyFor() {
            return Session.numbers(bytes).getInt(0);
        }

        boolean wantsCheckpoint() {
            return Session.numbers(bytes).getInt(Integer.BYTES) != 0;
        }
    }

    /** The answer is 0 if there was no room for it. */
    static final class Printed implements CoordinationRequest {
        private static final long serialVersionUID = 1;
        final byte[] text;

        Printed(byte[] text) {
            this.text = text;
        }
    }

    /** From the client, which has had so many bytes of text. The answer has those that follow. */
    static final class Fetch implements CoordinationRequest {
        private static final long serialVersionUID = 1;
        final long offset;

        Fetch(long offset) {
            this.offset = offset;
        }
    }

    /** It travels in a class of Flink's own, since Flink reads responses without the job's class loader. */
    static final class Answer {
        final String attempt;
        final long number;
        final byte[] bytes;

        Answer(String attempt, long number, byte[] bytes) {
            this.attempt = attempt;
            this.number = number;
            this.bytes = bytes;
        }

        CoordinationResponse response() {
            byte[] sized = ByteBuffer.allocate(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes).array();
            return new CollectCoordinationResponse(attempt, number, List.of(sized));
        }

        static Answer of(CoordinationResponse response) {
            CollectCoordinationResponse parts = (CollectCoordinationResponse) response;
            try {
                return new Answer(parts.getVersion(), parts.getLastCheckpointedOffset(),
                        parts.getResults(BytePrimitiveArraySerializer.INSTANCE).get(0));
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }
    }

    private final Context context;
    private final int instanceCount;
    private final long endPhase;

    private final Map<String, Note> notes = new HashMap<>();
    private String attempt = UUID.randomUUID().toString();
    private long phase;
    private boolean awaitsCheckpoint;

    private final Queue<byte[]> printed = new ArrayDeque<>();
    private long fetchedBytes, printedBytes;

    Board(Plan plan, Context context) {
        this.context = context;
        instanceCount = plan.stages.stream().mapToInt(plan::instanceCount).sum();
        endPhase = plan.endPhase();
    }

    static CompletableFuture<Answer> ask(StreamTask<?, ?> task, CoordinationRequest request) throws IOException {
        return task.getEnvironment().getOperatorCoordinatorEventGateway()
                .sendRequestToCoordinator(OPERATOR, new SerializedValue<>(request))
                .thenApply(Answer::of);
    }

    @Override
    public synchronized CompletableFuture<CoordinationResponse> handleCoordinationRequest(CoordinationRequest request) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        long number = phase;
        if (request instanceof Note) number = post((Note) request, bytes);
        if (request instanceof Printed) number = hold(((Printed) request).text) ? 1 : 0;
        if (request instanceof Fetch) fetch(((Fetch) request).offset, bytes);
        return CompletableFuture.completedFuture(new Answer(attempt, number, bytes.toByteArray()).response());
    }

    private long post(Note note, ByteArrayOutputStream others) {
        if (!note.attempt.equals(attempt)) return 0;
        notes.put(note.author, note);
        moveOn();
        for (Note other : notes.values()) {
            if (note.isFromReader && other.isFromReader) others.writeBytes(other.bytes);
        }
        return phase;
    }

    private void moveOn() {
        if (notes.size() < instanceCount || awaitsCheckpoint) return;
        long ready = notes.values().stream().mapToLong(Note::readyFor).min().getAsLong();
        long next = ready == endPhase && !printed.isEmpty() ? phase : Math.max(phase, ready);
        if (next == phase && notes.values().stream().noneMatch(Note::wantsCheckpoint)) return;
        CheckpointCoordinator checkpoints = context.getCheckpointCoordinator();
        if (checkpoints == null || !checkpoints.isPeriodicCheckpointingConfigured()) {
            phase = next;
            return;
        }
        awaitsCheckpoint = true;
        String asker = attempt;
        checkpoints.triggerCheckpoint(false).whenComplete((taken, error) -> onCheckpoint(asker, next, error == null));
    }

    /** If it failed, the next note has another taken. */
    private synchronized void onCheckpoint(String asker, long next, boolean isTaken) {
        if (!asker.equals(attempt)) return;
        awaitsCheckpoint = false;
        if (isTaken) phase = next;
    }

    private boolean hold(byte[] text) {
        if (printedBytes - fetchedBytes >= MOST_PRINTED_BYTES) return false;
        printed.add(text);
        printedBytes += text.length;
        return true;
    }

    private void fetch(long offset, ByteArrayOutputStream text) {
        while (fetchedBytes < offset && !printed.isEmpty()) fetchedBytes += printed.remove().length;
        for (byte[] piece : printed) text.writeBytes(piece);
    }

    private synchronized void beginAttempt() {
        attempt = UUID.randomUUID().toString();
        notes.clear();
        phase = 0;
        awaitsCheckpoint = false;
    }

    @Override public void resetToCheckpoint(long checkpoint, byte[] state) { beginAttempt(); }
    @Override public void subtaskReset(int subtask, long checkpoint) { beginAttempt(); }

    @Override
    public void checkpointCoordinator(long checkpoint, CompletableFuture<byte[]> state) {
        state.complete(new byte[0]);
    }

    @Override public void start() {}
    @Override public void close() {}
    @Override public void notifyCheckpointComplete(long checkpoint) {}
    @Override public void handleEventFromOperator(int subtask, int attempt, OperatorEvent event) {}
    @Override public void executionAttemptFailed(int subtask, int attempt, Throwable cause) {}
    @Override public void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {}
}
