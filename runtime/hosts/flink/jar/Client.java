package dflow.flink;

import dflow.flink.Session.Call;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Turns a job's command line into a job of Flink's, for `flink run` and `dflow run` alike. */
final class Client {
    private static final long LEAST_CHECKPOINT_MILLIS = 10;

    final Session session = new Session();
    /** Null if there is nothing to run, after `--help`. */
    final Plan plan;
    /** Null if the job names no place for them. */
    Checkpoints checkpoints;

    private final PrintStream messages;
    private final Configuration settings = new Configuration();

    /** The first word is the command. */
    Client(List<byte[]> words, PrintStream messages) {
        this.messages = messages;
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (byte[] word : words) {
            line.writeBytes(word);
            line.write(0);
        }
        byte[] ticket = session.call(Call.PREPARE, line.toByteArray());
        plan = ticket == null ? null : new Plan(ticket, session.call(Call.DESCRIBE));
    }

    void notice(String message) {
        if (!plan.is("quiet")) messages.println(message);
    }

    private void set(String name, Object value) {
        settings.setString(name, value.toString());
    }

    /** False if the job has already finished. */
    boolean layOut(StreamExecutionEnvironment flink, boolean isOnCluster) throws IOException {
        if (isOnCluster && plan.text("reads standard input") != null) {
            throw new Failure(Failure.BAD_USAGE, plan.text("reads standard input")
                    + ": a cluster cannot read standard input\n  hint: save it in a file that the cluster can read");
        }
        if (plan.parallelism == 0) plan.parallelism = Math.min(flink.getParallelism(), Plan.KEY_GROUPS);
        if (plan.text("checkpoints") != null) checkpoints = new Checkpoints(plan.text("checkpoints"));
        plan.isStartChosen = flink.getConfiguration().getOptional(StateRecoveryOptions.SAVEPOINT_PATH).isPresent();
        if (!plan.isStartChosen && !chooseStart()) {
            messages.println("warning: the job has already finished, as " + plan.text("checkpoints")
                    + " shows; to run it again, remove its checkpoints");
            return false;
        }
        setWhatTheHostNeeds();
        setCheckpointing(flink);
        plan.storesState = plan.storesCheckpoints || isOnCluster;
        flink.configure(settings);
        Layout.build(flink, plan);
        return true;
    }

    private boolean chooseStart() throws IOException {
        String from = plan.text("from");
        if (from != null && (checkpoints == null || !checkpoints.hasGoneOnFrom(from))) {
            if (checkpoints != null) checkpoints.markOrigin(from);
            set("execution.state-recovery.path", Checkpoints.path(from));
            plan.isStartChosen = true;
            notice("resuming from " + from);
        } else if (checkpoints != null && checkpoints.hasFinished()) {
            return false;
        } else if (checkpoints != null && checkpoints.newest() != null) {
            Path newest = checkpoints.newest();
            set("execution.state-recovery.path", newest);
            if (Checkpoints.holds(checkpoints.place, newest)) set("execution.state-recovery.claim-mode", "CLAIM");
            notice("resuming from " + newest);
        }
        if (plan.is("drops state")) set("execution.state-recovery.ignore-unclaimed-state", true);
        return true;
    }

    private void setWhatTheHostNeeds() {
        set("pipeline.name", plan.text("name"));
        set("pipeline.max-parallelism", Plan.KEY_GROUPS);
        set("pipeline.operator-chaining.enabled", true);
        set("execution.runtime-mode", "STREAMING");
        set("execution.buffer-timeout.interval", "0ms"); // Each record is a whole batch.
        set("execution.checkpointing.mode", "EXACTLY_ONCE");
        set("execution.checkpointing.unaligned.enabled", false);
        set("execution.checkpointing.checkpoints-after-tasks-finish", false);
        set("state.backend.type", "hashmap");
    }

    /** Without a place of its own, the job leaves checkpoints to Flink's configuration, if that keeps any. */
    private void setCheckpointing(StreamExecutionEnvironment flink) {
        boolean areFlinks = checkpoints == null && flink.getCheckpointConfig().isCheckpointingEnabled()
                && flink.getConfiguration().getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY).isPresent();
        plan.storesCheckpoints = areFlinks || checkpoints != null;
        if (!areFlinks && (checkpoints != null || plan.is("needs barriers"))) {
            set("execution.checkpointing.interval", Math.max(plan.number("every"), LEAST_CHECKPOINT_MILLIS) + "ms");
            set("execution.checkpointing.timeout", Math.max(plan.number("timeout"), LEAST_CHECKPOINT_MILLIS) + "ms");
            set("execution.checkpointing.min-pause", plan.number("min pause") + "ms");
            set("execution.checkpointing.storage", checkpoints != null ? "filesystem" : "jobmanager");
        }
        if (checkpoints != null) {
            plan.checkpoints = checkpoints.place;
            set("execution.checkpointing.dir", checkpoints.place);
            set("execution.checkpointing.savepoint-dir", checkpoints.place);
            set("execution.checkpointing.num-retained", plan.number("kept"));
            set("execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
        }
        /* A checkpoint without state is nothing to restart from. */
        if (!plan.storesCheckpoints) set("restart-strategy.type", "none");
        if (plan.storesCheckpoints && plan.is("restarts")) {
            set("restart-strategy.type", "fixed-delay");
            set("restart-strategy.fixed-delay.attempts", plan.number("restarts"));
        }
    }

    /** False if it was stopped with a savepoint, which Flink also calls finishing. */
    boolean onFinished(JobExecutionResult result) {
        LateCounts.warn(session, result.getAllAccumulatorResults());
        return result.getAllAccumulatorResults().containsKey(EndOperator.HAS_FINISHED);
    }
}
