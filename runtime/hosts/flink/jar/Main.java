package dflow.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.DetachedJobExecutionResult;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The jar's entry point, for `flink run`. It takes the params and flags of a native job. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws Exception {
        List<byte[]> words = new ArrayList<>(List.of("flink run JAR".getBytes(UTF_8)));
        for (String argument : arguments) words.add(argument.getBytes(UTF_8));
        Client client = new Client(words, System.err);
        try {
            StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment();
            if (client.plan == null || !client.layOut(flink, true)) return;
            JobExecutionResult result = flink.execute();
            if (!(result instanceof DetachedJobExecutionResult)) client.onFinished(result);
        } finally {
            client.session.close();
        }
    }
}
