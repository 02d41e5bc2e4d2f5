package dflow.flink;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.OutputTag;

/** A plan as a job of Flink's. Each stage is an operator and each edge a side output, whose records are messages. */
final class Layout {
    static final TypeInformation<byte[]> BYTES = PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

    private final StreamExecutionEnvironment flink;
    private final Plan plan;
    private final Map<Integer, SingleOutputStreamOperator<byte[]>> operators = new HashMap<>();

    private Layout(StreamExecutionEnvironment flink, Plan plan) {
        this.flink = flink;
        this.plan = plan;
    }

    static void build(StreamExecutionEnvironment flink, Plan plan) {
        Layout layout = new Layout(flink, plan);
        for (Plan.Stage stage : plan.stages) layout.add(stage);
        layout.addBoard();
    }

    static OutputTag<byte[]> tag(int edge) {
        return new OutputTag<>("edge " + edge, BYTES);
    }

    private static DataStream<byte[]> union(DataStream<byte[]> some, DataStream<byte[]> more) {
        return some == null ? more : some.union(more);
    }

    private void add(Plan.Stage stage) {
        String uid = stage.id.isEmpty() ? "stage " + stage.number : "state " + stage.id;
        SingleOutputStreamOperator<byte[]> operator = stage.isSource ? readers(stage, uid) : instances(stage);
        operators.put(stage.number, operator.uid(uid).setParallelism(plan.instanceCount(stage)));
    }

    private SingleOutputStreamOperator<byte[]> readers(Plan.Stage stage, String uid) {
        return flink.fromSource(new Pulses(), WatermarkStrategy.noWatermarks(), "dflow", BYTES)
                .uid("pulses of " + uid)
                .setParallelism(plan.instanceCount(stage))
                .transform(stage.name, BYTES, new ReaderOperator(plan, stage));
    }

    private SingleOutputStreamOperator<byte[]> instances(Plan.Stage stage) {
        DataStream<byte[]> messages = null;
        for (Plan.Edge edge : plan.edges) {
            if (edge.to != stage.number) continue;
            messages = union(messages, operators.get(edge.from).getSideOutput(tag(edge.number)));
        }
        return messages.keyBy(StageOperator::standInKey, Types.INT)
                .transform(stage.name, BYTES, new StageOperator(plan, stage));
    }

    /** Nothing flows to it, but being joined to every stage has Flink restart them all together. */
    private void addBoard() {
        DataStream<byte[]> ends = null;
        for (Plan.Stage stage : plan.stages) {
            if (plan.edges.stream().anyMatch(edge -> edge.from == stage.number)) continue;
            ends = union(ends, operators.get(stage.number));
        }
        ends.global().transform("end", BYTES, new BoardOperator(plan)).uid(Board.UID).setParallelism(1);
    }
}
