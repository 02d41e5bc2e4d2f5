package dflow.flink;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * What Flink takes for the source. It has no records and no state, and only gives turns to the ReaderOperator that is
 * chained to it: unlike a source of Flink's, an operator can send its partial aggregates before each barrier.
 */
final class Pulses implements Source<byte[], SourceSplit, Boolean> {
    private static final long serialVersionUID = 1;

    private static final class Reader implements SourceReader<byte[], SourceSplit> {
        @Override public InputStatus pollNext(ReaderOutput<byte[]> output) throws Exception {
            return ReaderOperator.CURRENT.get().poll();
        }

        @Override public CompletableFuture<Void> isAvailable() {
            return ReaderOperator.CURRENT.get().whenWorthPolling();
        }

        @Override public List<SourceSplit> snapshotState(long checkpoint) { return List.of(); }
        @Override public void start() {}
        @Override public void addSplits(List<SourceSplit> splits) {}
        @Override public void notifyNoMoreSplits() {}
        @Override public void close() {}
    }

    private static final class NoSplits implements SplitEnumerator<SourceSplit, Boolean> {
        @Override public Boolean snapshotState(long checkpoint) { return true; }
        @Override public void start() {}
        @Override public void handleSplitRequest(int reader, String host) {}
        @Override public void addSplitsBack(List<SourceSplit> splits, int reader) {}
        @Override public void addReader(int reader) {}
        @Override public void close() {}
    }

    private static final class NoBytes<T> implements SimpleVersionedSerializer<T> {
        @Override public int getVersion() { return 1; }
        @Override public byte[] serialize(T value) { return new byte[0]; }
        @Override public T deserialize(int version, byte[] bytes) { return null; }
    }

    @Override public Boundedness getBoundedness() { return Boundedness.CONTINUOUS_UNBOUNDED; }
    @Override public SimpleVersionedSerializer<SourceSplit> getSplitSerializer() { return new NoBytes<>(); }
    @Override public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() { return new NoBytes<>(); }

    @Override
    public SourceReader<byte[], SourceSplit> createReader(SourceReaderContext context) {
        return new Reader();
    }

    @Override
    public SplitEnumerator<SourceSplit, Boolean> createEnumerator(SplitEnumeratorContext<SourceSplit> context) {
        return new NoSplits();
    }

    @Override
    public SplitEnumerator<SourceSplit, Boolean> restoreEnumerator(
            SplitEnumeratorContext<SourceSplit> context, Boolean state) {
        return new NoSplits();
    }
}
