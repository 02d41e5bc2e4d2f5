package dflow.flink;

import java.io.ByteArrayOutputStream;
import java.util.Map;
import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.SimpleAccumulator;

/** Carries one instance's latest counts of late rows to the client, which warns of the totals. */
final class LateCounts implements SimpleAccumulator<byte[]> {
    private static final long serialVersionUID = 1;
    private static final String PREFIX = "late rows of ";

    private volatile byte[] counts = new byte[0];

    static String name(int stage, int instance) {
        return PREFIX + stage + "." + instance;
    }

    /** True if there was anything new to warn of. */
    static boolean warn(Session client, Map<String, Object> accumulators) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        accumulators.forEach((name, counts) -> {
            if (name.startsWith(PREFIX)) all.writeBytes((byte[]) counts);
        });
        return all.size() > 0 && client.call(Session.Call.WARN, all.toByteArray()) != null;
    }

    long sum() {
        byte[] latest = counts;
        return latest.length == 0 ? 0 : Session.numbers(latest).getLong();
    }

    @Override public void add(byte[] latest) { counts = latest == null ? new byte[0] : latest; }
    @Override public byte[] getLocalValue() { return counts; }
    @Override public void resetLocal() { add(null); }
    @Override public void merge(Accumulator<byte[], byte[]> other) { add(other.getLocalValue()); }

    @Override
    public LateCounts clone() {
        LateCounts copy = new LateCounts();
        copy.add(counts);
        return copy;
    }
}
