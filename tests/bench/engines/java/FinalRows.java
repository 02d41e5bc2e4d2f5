import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.SerializationFormatFactory;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * The connector `final-rows`, which does what dflow does with a bounded table: it writes the rows that are left at the
 * end. Flink's file sink takes no updates. This takes upserts by primary key, and formats only each key's last row.
 */
public class FinalRows implements DynamicTableSinkFactory {
    private static final ConfigOption<String> PATH = ConfigOptions.key("path").stringType().noDefaultValue();

    @Override public String factoryIdentifier() { return "final-rows"; }

    @Override public Set<ConfigOption<?>> requiredOptions() { return Set.of(PATH, FactoryUtil.FORMAT); }

    @Override public Set<ConfigOption<?>> optionalOptions() { return Set.of(); }

    @Override public DynamicTableSink createDynamicTableSink(Context context) {
        FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
        var format = helper.discoverEncodingFormat(SerializationFormatFactory.class, FactoryUtil.FORMAT);
        helper.validate();
        return new Table(helper.getOptions().get(PATH), format, context.getPhysicalRowDataType(),
                context.getPrimaryKeyIndexes());
    }

    record Table(String folder, EncodingFormat<SerializationSchema<RowData>> format, DataType type, int[] key)
            implements DynamicTableSink {
        @Override public ChangelogMode getChangelogMode(ChangelogMode requested) { return ChangelogMode.upsert(); }

        @Override public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            RowType rowType = (RowType) type.getLogicalType();
            return SinkV2Provider.of(new Parts(folder, format.createRuntimeEncoder(context, type), rowType, key));
        }

        @Override public DynamicTableSink copy() { return this; }

        @Override public String asSummaryString() { return "final rows"; }
    }

    record Parts(String folder, SerializationSchema<RowData> encoder, RowType type, int[] key) implements Sink<RowData> {
        @Override public SinkWriter<RowData> createWriter(WriterInitContext context) throws IOException {
            try {
                encoder.open(context.asSerializationSchemaInitializationContext());
            } catch (Exception cause) {
                throw new IOException(cause);
            }
            return new Writer(this, Path.of(folder, "part-" + context.getTaskInfo().getIndexOfThisSubtask()));
        }
    }

    static class Writer implements SinkWriter<RowData> {
        private final Map<List<Object>, RowData> rows = new HashMap<>();
        private final Path file;
        private final SerializationSchema<RowData> encoder;
        private final RowDataSerializer packer;
        private final RowData.FieldGetter[] keyFields;

        Writer(Parts parts, Path file) {
            this.file = file;
            encoder = parts.encoder;
            packer = new RowDataSerializer(parts.type);
            keyFields = Arrays.stream(parts.key).mapToObj(i -> RowData.createFieldGetter(parts.type.getTypeAt(i), i))
                    .toArray(RowData.FieldGetter[]::new);
        }

        @Override public void write(RowData change, SinkWriter.Context context) {
            RowData row = packer.toBinaryRow(change).copy();
            Object[] fields = new Object[keyFields.length];
            for (int i = 0; i < fields.length; i++) fields[i] = keyFields[i].getFieldOrNull(row);
            if (change.getRowKind() == RowKind.DELETE) rows.remove(List.of(fields));
            else rows.put(List.of(fields), row);
        }

        @Override public void flush(boolean hasEnded) throws IOException {
            if (!hasEnded) return;
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 16)) {
                for (RowData row : rows.values()) {
                    out.write(encoder.serialize(row));
                    out.write('\n');
                }
            }
        }

        @Override public void close() {}
    }
}
