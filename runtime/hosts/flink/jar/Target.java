package dflow.flink;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.PipelineOptions;

/** Flink's configuration for where `dflow run` runs a job. */
final class Target {
    private static final int REST_PORT = 8081, CONNECT_MILLIS = 10_000, BUFFER_KILOBYTES = 32;

    private Target() {}

    /** A whole Flink inside this JVM, which listens on loopback only. */
    static Configuration local(Plan plan) {
        int cores = Math.min(Runtime.getRuntime().availableProcessors(), Plan.KEY_GROUPS);
        if (plan.parallelism == 0) plan.parallelism = cores;
        Configuration settings = new Configuration();
        for (String name : List.of("rest.address", "rest.bind-address", "jobmanager.rpc.address",
                "jobmanager.bind-host", "taskmanager.host", "taskmanager.bind-host")) {
            settings.setString(name, "127.0.0.1");
        }
        settings.setString("execution.target", "local");
        settings.setString("execution.attached", "true");
        settings.setString("web.submit.enable", "false");
        settings.setString("web.cancel.enable", "false");
        settings.setString("blob.offload.minsize", Integer.toString(Integer.MAX_VALUE));
        settings.setString("slotmanager.requirement-check.delay", "0ms");
        settings.setString("slotmanager.declare-need-resource.delay", "0ms");
        settings.setString("heartbeat.interval", "2s"); // Heartbeats carry the counts of late rows.
        settings.setString("heartbeat.timeout", "365d"); // The process may be suspended.
        settings.setString("pekko.ask.timeout", "10min");
        settings.setString("restart-strategy.type", "none");
        String network = networkBuffers(plan) * BUFFER_KILOBYTES + "kb";
        settings.setString("taskmanager.memory.network.min", network);
        settings.setString("taskmanager.memory.network.max", network);
        return settings;
    }

    /** Each end of a channel needs two, and each gate a few more. */
    private static long networkBuffers(Plan plan) {
        long buffers = 256;
        for (Plan.Edge edge : plan.edges) {
            buffers += 4L * (plan.instanceCount(edge.from) + 4) * (plan.instanceCount(edge.to) + 4);
        }
        for (Plan.Stage stage : plan.stages) buffers += 8L * plan.instanceCount(stage);
        return buffers;
    }

    /** FLINK_CONF_DIR may give the rest, such as what TLS needs. */
    static Configuration cluster(String address, Path jar) throws IOException {
        URI place = parse(address);
        int port = place.getPort() < 0 ? REST_PORT : place.getPort();
        try (Socket probe = new Socket()) {
            probe.connect(new InetSocketAddress(place.getHost(), port), CONNECT_MILLIS);
        } catch (IOException error) {
            throw new Failure(Failure.OUTSIDE, "cannot reach Flink's JobManager at " + address + ": " + error);
        }
        Jar.write(jar);
        Configuration settings = GlobalConfiguration.loadConfiguration();
        settings.setString("execution.target", "remote");
        settings.setString("execution.attached", "true");
        settings.setString("rest.address", place.getHost());
        settings.setString("rest.port", Integer.toString(port));
        if (place.getScheme().equals("https")) settings.setString("security.ssl.rest.enabled", "true");
        settings.set(PipelineOptions.JARS, List.of(jar.toUri().toString()));
        return settings;
    }

    private static URI parse(String address) {
        Failure failure = new Failure(Failure.BAD_USAGE,
                "`--cluster` takes the HOST:PORT of Flink's REST interface, not \"" + address + "\"");
        try {
            URI place = new URI(address.contains("://") ? address : "http://" + address);
            if (place.getHost() == null || place.getPort() > 0xffff) throw failure;
            return place;
        } catch (URISyntaxException error) {
            throw failure;
        }
    }
}
