/* Output that waits in checkpoints, for a system that cannot keep a transaction open across a crash.
 *
 * It is held in scratch files, as parcels that are numbered from 1 over all runs of the job. A sink sends each parcel
 * once its checkpoint is stored, in one transaction with its number. After a restore it asks which number was the last
 * to arrive, and sends the rest. A zeroed outbox is empty and ready. */
#pragma once

#include <dflow/snapshot.h>

typedef struct df_outbox {
    const char *run_name;
    int64_t sent_count; /* The sink keeps this in its state. */
    df_buffer parcels;  /* Those after that. */
} df_outbox;

void df_outbox_close(df_outbox *outbox);

/* The bytes stay together, in one parcel. */
bool df_outbox_add(df_outbox *outbox, df_str bytes, df_status *status);
/* Attaches all parcels that have not been sent. */
void df_outbox_snapshot(df_outbox *outbox, df_snapshot *snapshot);
bool df_outbox_restore(df_outbox *outbox, const char *name, df_str bytes, df_status *status);

/* How many parcels that checkpoint lets out. Any does for those that were restored. */
size_t df_outbox_due_count(const df_outbox *outbox, uint64_t checkpoint);
/* Both concern the first that has not been sent, whose number is `sent_count + 1`. */
bool df_outbox_read(const df_outbox *outbox, df_buffer *bytes, df_status *status);
void df_outbox_mark_sent(df_outbox *outbox);
