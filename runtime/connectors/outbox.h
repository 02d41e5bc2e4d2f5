/* Output that waits in checkpoints, for a system that cannot keep a transaction open across a crash.
 *
 * It is held in scratch files, as parcels that are numbered from 1 over all runs of the job. A sink sends each parcel
 * once its checkpoint is stored, in one transaction with its number. After a restore it asks which number was the last
 * to arrive, and sends the rest. A zeroed outbox is empty and ready. */
#pragma once

#include <dflow/job.h>

/* Small enough to hold in memory, and to send well within the time that a transaction is given. */
enum { DF_PARCEL_BYTES = 8 << 20 };

typedef struct df_outbox {
    const char *run_name;
    int64_t sent_count; /* The sink keeps this in its state. */
    df_buffer parcels;  /* Those after that. */
    df_buffer sending;
} df_outbox;

void df_outbox_close(df_outbox *outbox);

/* The bytes stay together, in one parcel. */
bool df_outbox_add(df_outbox *outbox, df_str bytes, df_status *status);
/* Attaches all parcels that have not been sent. */
void df_outbox_snapshot(df_outbox *outbox, df_snapshot *snapshot);
bool df_outbox_restore(df_outbox *outbox, const char *name, df_str bytes, df_status *status);

bool df_outbox_has_restored(const df_outbox *outbox);
/* Drops the restored parcels up to the one that `arrived` last. Refuses a number that the checkpoint cannot account
 * for; `markers` says where it was found, as in "the topic x". */
bool df_outbox_settle(df_outbox *outbox, int64_t arrived, const char *markers, const df_stage_plan *sink,
                      df_status *status);

typedef bool df_parcel_sender(void *sink, int64_t number, df_str parcel, df_status *status);
/* Sends in order the parcels that a checkpoint lets out. Any does for those that were restored. */
bool df_outbox_send(df_outbox *outbox, uint64_t checkpoint, df_parcel_sender *send, void *sink, df_status *status);
