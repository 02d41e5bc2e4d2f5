import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/**
 * Runs the statements of a file on a Flink cluster in this process. Its other arguments are settings, as NAME=VALUE.
 * It prints the seconds and the CPU seconds of the last statement's job, from when the cluster has taken it.
 */
public class RunSql {
    private static final Pattern SET = Pattern.compile("SET '(.+)' = '(.+)'");

    public static void main(String[] arguments) throws Exception {
        Configuration settings = new Configuration();
        for (int i = 1; i < arguments.length; i++) {
            String[] setting = arguments[i].split("=", 2);
            settings.setString(setting[0], setting[1]);
        }
        TableResult job = submit(Files.readString(Path.of(arguments[0])), TableEnvironment.create(settings));

        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        long start = System.nanoTime(), cpuStart = system.getProcessCpuTime();
        job.getJobClient().orElseThrow().getJobExecutionResult().get();
        System.out.println((System.nanoTime() - start) / 1e9 + " " + (system.getProcessCpuTime() - cpuStart) / 1e9);
        System.exit(0);
    }

    static TableResult submit(String script, TableEnvironment tables) {
        tables.createTemporarySystemFunction("epoch_ms", EpochMs.class);
        tables.createTemporarySystemFunction("look_up", LookUp.class);
        TableResult last = null;
        for (String statement : script.replaceAll("(?m)^--.*$", "").strip().split("(?m);$")) {
            Matcher set = SET.matcher(statement.strip());
            if (set.matches()) tables.getConfig().set(set.group(1), set.group(2));
            else last = tables.executeSql(statement);
        }
        return last;
    }
}
