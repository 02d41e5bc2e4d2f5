/* What instances in different processes tell each other, through Board.java, in place of the memory that threads share.
 *
 * A job goes through phases: one for each wave of sources, and then its end. A note starts with the latest phase that
 * its instance is ready for, and whether it waits for a checkpoint. A reader's also says how far its splits have come,
 * so that others keep level with it. */
#pragma once

#include "runtime/hosts/flink/instance.h"

void df_flink_write_note(df_flink_instance *instance, df_buffer *note);
/* For a reader. `notes` are those of all readers that have written one. */
void df_flink_read_notes(df_flink_instance *instance, uint32_t phase, df_str notes);

/* The instance's counts of late rows, after their sum. False if there are none. */
bool df_flink_write_late_counts(const df_flink_instance *instance, df_buffer *counts);
/* For the client, with those of all instances. False if no total has grown since it last warned. */
bool df_flink_warn_of_late_rows(df_flink_job *job, df_late_log *totals, df_str counts);
