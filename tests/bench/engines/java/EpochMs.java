import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.functions.ScalarFunction;

/** A timestamp as milliseconds. Flink's own functions get there only through text. */
public class EpochMs extends ScalarFunction {
    public long eval(@DataTypeHint(value = "TIMESTAMP(3)", bridgedTo = TimestampData.class) TimestampData time) {
        return time.getMillisecond();
    }
}
