package dflow.flink;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

/** A job's jar is these classes and its library. Until that is needed, a system property names the library. */
public final class Jar {
    static final String LIBRARY = "/dflow/flink/job.so", LIBRARY_PROPERTY = "dflow.library";

    private Jar() {}

    static void write(Path jar) throws IOException {
        Files.write(jar, Files.readAllBytes(Path.of(System.getProperty("dflow.classes"))));
        try (FileSystem contents = FileSystems.newFileSystem(jar, (ClassLoader) null)) {
            Files.copy(Path.of(System.getProperty(LIBRARY_PROPERTY)), contents.getPath(LIBRARY));
        }
    }

    public static void main(String[] arguments) throws IOException {
        write(Path.of(arguments[0]));
    }
}
