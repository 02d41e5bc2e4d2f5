package dflow.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/**
 * The place that `--checkpoints` names. Flink files each run's apart, so the newest has to be looked for. It removes
 * them when a job finishes or is stopped, so the job leaves a mark that says which it was.
 */
final class Checkpoints {
    private static final String METADATA = "_metadata", FINISHED = "finished", STOPPED = "stopped", ORIGIN = "origin";

    final Path place;
    private final FileSystem files;
    private FileStatus newest;

    Checkpoints(String name) throws IOException {
        place = path(name);
        files = place.getFileSystem();
        if (!files.exists(place)) return;
        for (FileStatus entry : files.listStatus(place)) {
            if (!entry.getPath().getName().startsWith("checkpoint-")) continue;
            throw new Failure(Failure.BAD_USAGE, name + " holds the checkpoints of a native job, which Flink cannot"
                    + " read\n  hint: run the job natively, or start afresh with other checkpoints and output");
        }
        search(place, 2);
    }

    /** A relative path is the client's, wherever it is used. */
    static Path path(String name) {
        return name.contains("://") ? new Path(name) : new Path(new File(name).getAbsoluteFile().toURI());
    }

    private void search(Path folder, int depth) throws IOException {
        for (FileStatus entry : files.listStatus(folder)) {
            if (entry.isDir() && depth > 0) search(entry.getPath(), depth - 1);
            boolean isNewer = newest == null || entry.getModificationTime() > newest.getModificationTime();
            String name = entry.getPath().getName();
            if (isNewer && (name.equals(METADATA) || name.equals(STOPPED))) newest = entry;
        }
    }

    /** A checkpoint or a savepoint, or null. */
    Path newest() throws IOException {
        if (newest == null) return null;
        return newest.getPath().getName().equals(STOPPED) ? new Path(read(STOPPED)) : newest.getPath().getParent();
    }

    static boolean holds(Path place, Path checkpoint) {
        return checkpoint.toUri().getPath().startsWith(place.toUri().getPath() + "/");
    }

    boolean hasFinished() throws IOException {
        return files.exists(new Path(place, FINISHED));
    }

    static void markFinished(Path place) throws IOException {
        write(place, FINISHED, "");
    }

    /** `flink stop` may put its savepoint anywhere. */
    static void markStopped(Path place, Path savepoint) throws IOException {
        if (!holds(place, savepoint)) write(place, STOPPED, savepoint.toString());
    }

    /** The same command is given again after a crash, and must then go on from where it had got to. */
    boolean hasGoneOnFrom(String from) throws IOException {
        Path origin = new Path(place, ORIGIN);
        if (!files.exists(origin)) return false;
        long begun = files.getFileStatus(origin).getModificationTime();
        return read(ORIGIN).equals(from) && (hasFinished() || newest != null && newest.getModificationTime() > begun);
    }

    void markOrigin(String from) throws IOException {
        files.delete(new Path(place, FINISHED), false);
        write(place, ORIGIN, from);
    }

    private String read(String name) throws IOException {
        try (InputStream text = files.open(new Path(place, name))) {
            return new String(text.readAllBytes(), UTF_8);
        }
    }

    private static void write(Path place, String name, String text) throws IOException {
        FileSystem files = place.getFileSystem();
        try (OutputStream file = files.create(new Path(place, name), FileSystem.WriteMode.OVERWRITE)) {
            file.write(text.getBytes(UTF_8));
        }
    }
}
