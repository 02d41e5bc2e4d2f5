/* Turns a table's snapshot and log into exact changes: no row is given twice, and none is taken back that was not
 * given.
 *
 * The snapshot goes in order of key, so at any moment the job has the rows up to some key as they were at one place in
 * the log. A snapshot cannot outlive its connection. To go on after a crash or an outage, the reader opens a new one,
 * which stands at a later place; gives the changes between the two places, but only of the keys that the job has; and
 * then the new snapshot's rows past those. So it never goes back, and keeps no rows. */
#pragma once

#include "runtime/connectors/capture/bookmark.h"
#include "runtime/connectors/capture/keys.h"
#include "runtime/connectors/capture/tray.h"

typedef struct df_cdc_reader {
    const df_cdc_driver *driver;
    void *database;
    df_cdc_link link;
    const df_type *row;

    df_tray tray;
    df_cdc_table first_table; /* For the job's threads: set before the first row, and never again. */

    const df_type *bookmark_type;
    df_bookmark bookmark; /* Of what has been put in the tray. */
    df_arena table_arena, key_arena;
    df_key_limit copied; /* While a snapshot that was cut short catches up. */
    df_load load;
    bool has_advanced; /* In this attempt. */
} df_cdc_reader;

/* Whether the table can be read. This and the next bear outages, and fail the link's status. */
bool df_cdc_reader_check(df_cdc_reader *reader);
/* Fills the tray from the bookmark on, until it fails or the tray is abandoned. */
void df_cdc_reader_run(df_cdc_reader *reader);
