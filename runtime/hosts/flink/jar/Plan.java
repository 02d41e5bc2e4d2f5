package dflow.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import org.apache.flink.core.fs.Path;

/** What description.c says of a job, and what the client adds to that. Every instance is sent one. */
final class Plan implements Serializable {
    static final int KEY_GROUPS = 128;
    private static final long serialVersionUID = 1;

    static final class Stage implements Serializable {
        private static final long serialVersionUID = 1;
        int number, parallelism;
        boolean isSource;
        String name, id;
    }

    static final class Edge implements Serializable {
        private static final long serialVersionUID = 1;
        int number, from, to;
    }

    final byte[] ticket;
    final ArrayList<Stage> stages = new ArrayList<>();
    final ArrayList<Edge> edges = new ArrayList<>();
    private final HashMap<String, String> settings = new HashMap<>();

    /** Of the stages that set none. */
    int parallelism;
    /** Whether checkpoints hold state. Otherwise they only tell sinks when to commit. */
    boolean storesCheckpoints;
    /** Whether anything may: a cluster can be asked for a savepoint at any time. */
    boolean storesState;
    /** Whether the user named what it starts from, so that output may have been committed past that. */
    boolean isStartChosen;
    /** Whether `print` goes to the client, and not to the standard output of a TaskManager. */
    boolean relaysPrint;
    /** The place that the job names for them, or null. */
    Path checkpoints;

    Plan(byte[] ticket, byte[] description) {
        this.ticket = ticket;
        String[] words = new String(description, UTF_8).split("\0", -1);
        for (int i = 0; i + 1 < words.length; i += 2) add(words[i], words[i + 1]);
        parallelism = (int) number("parallelism");
    }

    private void add(String name, String value) {
        switch (name) {
            case "stage":
                int[] numbers = numbers(value);
                Stage stage = new Stage();
                stage.number = numbers[0];
                stage.parallelism = numbers[1];
                stage.isSource = numbers[2] != 0;
                stages.add(stage);
                break;
            case "stage name":
                stages.get(stages.size() - 1).name = value;
                break;
            case "stage id":
                stages.get(stages.size() - 1).id = value;
                break;
            case "edge":
                int[] ends = numbers(value);
                Edge edge = new Edge();
                edge.number = ends[0];
                edge.from = ends[1];
                edge.to = ends[2];
                edges.add(edge);
                break;
            default:
                settings.put(name, value);
        }
    }

    private static int[] numbers(String text) {
        return Arrays.stream(text.split(" ")).mapToInt(Integer::parseInt).toArray();
    }

    /** Null if it is not set. */
    String text(String name) {
        return settings.get(name);
    }

    long number(String name) {
        return Long.parseLong(settings.get(name));
    }

    boolean is(String name) {
        return number(name) != 0;
    }

    int instanceCount(Stage stage) {
        return stage.parallelism != 0 ? stage.parallelism : parallelism;
    }

    int instanceCount(int stage) {
        return instanceCount(stages.get(stage - stages.get(0).number));
    }

    /** The phase after that of the last wave of sources: see notes.h. */
    long endPhase() {
        return number("last wave") + 1;
    }
}
