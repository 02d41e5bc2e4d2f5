package dflow.flink;

import dflow.flink.Session.Call;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.util.Arrays;
import java.util.concurrent.ScheduledFuture;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyGroupStatePartitionStreamProvider;
import org.apache.flink.runtime.state.KeyedStateCheckpointOutputStream;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * An instance of a stage that has inputs. Flink deals its key groups out as dflow does, so a message reaches its
 * receiver under a key that stands in for one of that receiver's groups, and state is stored under the same numbers.
 */
final class StageOperator extends InstanceOperator {
    private static final long serialVersionUID = 1;
    private static final int KEY_GROUP_OFFSET = Integer.BYTES, NO_MORE_PIECES = -1;
    private static final Integer[] STAND_INS = findStandIns();

    private transient ScheduledFuture<?> alarm;
    private transient byte[] alarmTime, lastNote;

    StageOperator(Plan plan, Plan.Stage stage) {
        super(plan, stage);
    }

    private static Integer[] findStandIns() {
        Integer[] keys = new Integer[Plan.KEY_GROUPS];
        for (int key = 0, found = 0; found < keys.length; key++) {
            int group = KeyGroupRangeAssignment.assignToKeyGroup(key, keys.length);
            if (keys[group] == null) found++;
            keys[group] = key;
        }
        return keys;
    }

    static Integer standInKey(byte[] message) {
        return STAND_INS[message[KEY_GROUP_OFFSET]];
    }

    @Override
    public void open() throws Exception {
        super.open();
        getProcessingTimeService().registerTimer(0, time -> run());
    }

    @Override
    public void processElement(StreamRecord<byte[]> message) throws Exception {
        call(Call.RECEIVE, 0, message.getValue());
        run();
    }

    private void run() throws Exception {
        stepUntilIdle();
        setAlarm(call(Call.CLOCK));
        byte[] note = call(Call.TELL);
        if (!Arrays.equals(note, lastNote)) post(lastNote = note).get();
    }

    private void setAlarm(byte[] time) {
        if (time == null || Arrays.equals(time, alarmTime)) return;
        if (alarm != null) alarm.cancel(false);
        alarmTime = time;
        alarm = getProcessingTimeService().registerTimer(Session.numbers(time).getLong() / 1000, due -> {
            alarmTime = null;
            run();
        });
    }

    @Override
    protected boolean isUsingCustomRawKeyedState() {
        return true;
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        if (!isStoring()) return;
        KeyedStateCheckpointOutputStream groups = context.getRawKeyedOperatorStateOutput();
        DataOutputStream stream = new DataOutputStream(groups);
        for (int group : groups.getKeyGroupList()) {
            groups.startNewKeyGroup(group);
            for (byte[] piece; (piece = call(Call.SAVE, group, null)) != null; ) {
                stream.writeInt(piece.length);
                stream.write(piece);
            }
            stream.writeInt(NO_MORE_PIECES);
        }
    }

    @Override
    void restore(StateInitializationContext context) throws Exception {
        for (KeyGroupStatePartitionStreamProvider group : context.getRawKeyedStateInputs()) {
            DataInputStream stream = new DataInputStream(group.getStream());
            for (int size; (size = stream.readInt()) != NO_MORE_PIECES; ) {
                byte[] piece = new byte[size];
                stream.readFully(piece);
                call(Call.RESTORE, 0, piece);
            }
        }
    }
}
