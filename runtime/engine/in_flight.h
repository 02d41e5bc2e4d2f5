/* What an unaligned checkpoint stores besides state: the messages that were sent before their sender's snapshot, and
 * not read before their receiver's. The receiver records each where it lies in its ring, so the checkpoint need not
 * wait for it to be read. Only the gate's task calls in. */
#pragma once

#include "runtime/engine/gate.h"

/* At the task's snapshot, when the gate is between messages. */
void df_in_flight_begin(df_gate *gate, uint64_t checkpoint, df_buffer *record);
/* Records what has come since. True once no more can. */
bool df_in_flight_gather(df_gate *gate, df_buffer *record);

/* Before the job starts: puts the messages back in their rings. */
void df_in_flight_restore(df_gate *gate, df_cursor record);
