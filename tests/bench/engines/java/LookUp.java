import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.functions.ScalarFunction;

/**
 * look_up(file, key) is the second cell of the line of a CSV file that starts with the key. It stands for a join, since
 * a file is no lookup table to Flink, and a regular join would keep every row and lose its time.
 */
public class LookUp extends ScalarFunction {
    private transient Map<StringData, StringData> values;

    public @DataTypeHint(value = "STRING", bridgedTo = StringData.class) StringData eval(
            @DataTypeHint(value = "STRING", bridgedTo = StringData.class) StringData file,
            @DataTypeHint(value = "STRING", bridgedTo = StringData.class) StringData key) throws IOException {
        if (values == null) {
            values = new HashMap<>();
            for (String line : Files.readAllLines(Path.of(file.toString()))) {
                String[] cells = line.split(",");
                values.put(StringData.fromString(cells[0]), StringData.fromString(cells[1]));
            }
        }
        return values.get(key);
    }
}
