import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** Runs the statements of a file on a Flink cluster in this process. Its other arguments are settings, as NAME=VALUE. */
public class RunSql {
    public static void main(String[] arguments) throws Exception {
        Configuration settings = new Configuration();
        for (int i = 1; i < arguments.length; i++) {
            String[] setting = arguments[i].split("=", 2);
            settings.setString(setting[0], setting[1]);
        }
        TableEnvironment tables = TableEnvironment.create(settings);
        TableResult last = null;
        for (String statement : Files.readString(Path.of(arguments[0])).split(";")) last = tables.executeSql(statement);
        last.await();
    }
}
