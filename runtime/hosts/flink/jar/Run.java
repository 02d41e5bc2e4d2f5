package dflow.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.operators.coordination.CoordinationRequestGateway;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;
import sun.misc.Signal;

/**
 * `dflow run --engine flink`: runs a job to its end, as a native one would behave. compiler/engines/flink.c gives the
 * arguments: a scratch folder, a cluster's address or nothing, and the job's command line in Base64, which no locale
 * can garble. Files in that folder tell it whether the job was `submitted`, and its `status`: the JVM has statuses of
 * its own.
 */
public final class Run {
    private static final int SIGNAL_BASE = 128;
    private static final long PAUSE_MILLIS = 20, WARNING_CHECK_MILLIS = 2000, WARNING_PAUSE_MILLIS = 60_000;
    /** Ctrl-C comes both from the terminal and through dflow. */
    private static final long SAME_SIGNAL_MILLIS = 1000;

    private static final PrintStream MESSAGES = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);

    private final OutputStream rows = new FileOutputStream(FileDescriptor.out);
    private final Path scratch;
    private final String cluster;
    private Client client;
    private JobClient job;
    private long fetchedBytes, nextWarnings;
    private volatile Signal signal;
    private volatile long signalledAt;

    private Run(Path scratch, String cluster) {
        this.scratch = scratch;
        this.cluster = cluster;
    }

    public static void main(String[] arguments) throws IOException {
        boolean logs = System.getenv("DFLOW_FLINK_LOG") != null;
        System.setErr(logs ? MESSAGES : new PrintStream(OutputStream.nullOutputStream()));
        System.setOut(System.err);
        List<byte[]> words = new ArrayList<>();
        for (int i = 2; i < arguments.length; i++) words.add(Base64.getDecoder().decode(arguments[i]));
        Run run = new Run(Path.of(arguments[0]), arguments[1].isEmpty() ? null : arguments[1]);
        /* If dflow is killed, the job must not go on unseen, holding its locks. */
        ProcessHandle.current().parent().ifPresent(dflow -> dflow.onExit().thenRun(() -> Runtime.getRuntime().halt(1)));
        int status;
        try {
            status = run.run(words);
        } catch (Throwable error) {
            error.printStackTrace();
            status = run.report(error);
        }
        Files.writeString(run.scratch.resolve("status"), Integer.toString(status));
        /* Every task has closed and dflow removes the scratch folder, so Flink's shutdown would only take time. */
        Runtime.getRuntime().halt(status);
    }

    private int run(List<byte[]> words) throws Exception {
        client = new Client(words, MESSAGES);
        if (client.plan == null) return 0;
        client.plan.relaysPrint = cluster != null;
        Configuration target =
                cluster == null ? Target.local(client.plan) : Target.cluster(cluster, scratch.resolve("job.jar"));
        StreamExecutionEnvironment flink = new StreamExecutionEnvironment(target);
        if (!client.layOut(flink, cluster != null)) return 0;
        for (String name : List.of("INT", "TERM")) Signal.handle(new Signal(name), this::onSignal);
        Files.createFile(scratch.resolve("submitted"));
        job = flink.executeAsync();
        if (cluster != null) client.notice("running on " + cluster + " as job " + job.getJobID());

        CompletableFuture<JobExecutionResult> result = job.getJobExecutionResult();
        while (!result.isDone() && signal == null) attend(result);
        if (!result.isDone() && stop(result)) return SIGNAL_BASE + signal.getNumber();
        if (!client.onFinished(result.get())) {
            MESSAGES.println("stopped through Flink, with a savepoint"
                    + (client.checkpoints != null ? "; the same command resumes from that" : ""));
            return SIGNAL_BASE + new Signal("TERM").getNumber();
        }
        client.notice(String.format(Locale.ROOT, "Flink ran the job in %.2f s", result.get().getNetRuntime() / 1000.0));
        return 0;
    }

    private synchronized void onSignal(Signal received) {
        long now = System.currentTimeMillis();
        if (signal == null) {
            signalledAt = now;
            signal = received;
        } else if (now - signalledAt > SAME_SIGNAL_MILLIS) {
            Runtime.getRuntime().halt(SIGNAL_BASE + received.getNumber());
        }
    }

    /** Prints what has been printed, warns of late rows, and waits a little for the outcome. */
    private void attend(CompletableFuture<?> outcome) throws InterruptedException {
        try {
            if (cluster != null && printRows()) return;
            if (client.plan.is("endless") && System.currentTimeMillis() >= nextWarnings) {
                nextWarnings = System.currentTimeMillis() + WARNING_CHECK_MILLIS;
                if (LateCounts.warn(client.session, job.getAccumulators().get())) nextWarnings += WARNING_PAUSE_MILLIS;
            }
        } catch (ExecutionException | IllegalStateException error) {
            /* The job has yet to start, or is over, and then the outcome says why. */
            error.printStackTrace();
        }
        outcome.handle((value, error) -> true).completeOnTimeout(false, PAUSE_MILLIS, MILLISECONDS).join();
    }

    private boolean printRows() throws ExecutionException, InterruptedException {
        CoordinationRequestGateway gateway = (CoordinationRequestGateway) job;
        Board.Fetch fetch = new Board.Fetch(fetchedBytes);
        byte[] text = Board.Answer.of(gateway.sendCoordinationRequest(Board.UID, fetch).get()).bytes;
        try {
            rows.write(text);
        } catch (IOException error) {
            job.cancel().get();
            throw new Failure(Failure.OUTPUT_CLOSED, "cannot write to standard output: " + error.getMessage());
        }
        fetchedBytes += text.length;
        return text.length > 0;
    }

    /** With a savepoint, at which sinks commit, if there is a place for one. False if the job has failed meanwhile. */
    private boolean stop(CompletableFuture<JobExecutionResult> result) throws InterruptedException {
        String place = client.checkpoints != null ? client.checkpoints.place.toString()
                : cluster == null && client.plan.is("needs barriers") ? scratch.toUri().toString() : null;
        CompletableFuture<String> savepoint = place == null ? CompletableFuture.completedFuture(null)
                : job.stopWithSavepoint(false, place, SavepointFormatType.CANONICAL).exceptionally(error -> null);
        while (!savepoint.isDone()) attend(savepoint);
        if (savepoint.join() == null && result.isDone()) return false;
        if (savepoint.join() == null) job.cancel();
        while (!result.isDone()) attend(result);
        boolean resumes = savepoint.join() != null && client.checkpoints != null;
        MESSAGES.println("stopped by " + (signal.getName().equals("INT") ? "Ctrl-C" : "SIGTERM")
                + (resumes ? "; the same command resumes from " + savepoint.join() : ""));
        return true;
    }

    /** Returns the exit status. */
    private int report(Throwable error) {
        Failure failure = ExceptionUtils.findSerializedThrowable(error, Failure.class, Run.class.getClassLoader())
                .orElseGet(() -> failureOfFlink(error));
        /* As in `job | head`. That is a failure only if it costs another sink its rows. */
        if (failure.status == Failure.OUTPUT_CLOSED && !client.plan.is("publishes")) return 0;
        MESSAGES.println("error: " + failure.getMessage());
        return Math.min(failure.status, Failure.OUTSIDE);
    }

    private static Failure failureOfFlink(Throwable error) {
        Throwable cause = error;
        while (cause.getCause() != null) cause = cause.getCause();
        return new Failure(Failure.OUTSIDE,
                "Flink: " + cause + "\n  hint: set DFLOW_FLINK_LOG=1 to see Flink's log and the whole of this error");
    }
}
