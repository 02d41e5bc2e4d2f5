package dflow.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** The compiled job, as the client or one instance of a stage has it. bridge.h says what each call does. */
final class Session implements AutoCloseable {
    enum Call {
        PREPARE, JOIN, LOAD, LEAVE,
        DESCRIBE, WARN,
        OPEN, RESTORE, START,
        RECEIVE, STEP, SEND, PRINTED, CLOCK, AWAIT, TELL, HEAR, LATE,
        CUT, SEAL, SAVE, COMMIT, FINISH, CLOSE
    }

    private static final Object SHARED_JOB = new Object();

    static {
        String library = System.getProperty(Jar.LIBRARY_PROPERTY);
        if (library != null) System.load(library);
        else loadFromJar();
    }

    private final long address = create();

    /** Null if there is no reply. */
    byte[] call(Call call, long number, byte[] bytes) {
        if (call.compareTo(Call.LEAVE) > 0) return call(address, call.ordinal(), number, bytes);
        synchronized (SHARED_JOB) {
            return call(address, call.ordinal(), number, bytes);
        }
    }

    byte[] call(Call call, byte[] bytes) {
        return call(call, 0, bytes);
    }

    byte[] call(Call call, long number) {
        return call(call, number, null);
    }

    byte[] call(Call call) {
        return call(call, 0, null);
    }

    @Override
    public void close() {
        try {
            call(Call.CLOSE);
        } finally {
            call(Call.LEAVE);
            free(address);
        }
    }

    /** For the numbers in bytes that C reads or has written. */
    static ByteBuffer numbers(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    }

    /** Each job has a class loader of its own, and so gets a library of its own. */
    private static void loadFromJar() {
        try (InputStream library = Session.class.getResourceAsStream(Jar.LIBRARY)) {
            Path file = Files.createTempFile("dflow-job-", ".so");
            try {
                Files.copy(library, file, StandardCopyOption.REPLACE_EXISTING);
                System.load(file.toString());
            } finally {
                Files.delete(file);
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** jni.c calls this. */
    private static void fail(int status, byte[] message) {
        throw new Failure(status, new String(message, UTF_8));
    }

    private static native long create();

    private static native void free(long session);

    private static native byte[] call(long session, int call, long number, byte[] bytes);
}
