/* Where the thread that reads a database leaves rows for the job's threads. It holds about a chunk, so a job that is
 * slow holds the reader back, and one that is quick takes each transaction as it comes. */
#pragma once

#include <pthread.h>

#include "runtime/connectors/connector.h"

/* Rows as in cells.h, and how far they bring the job. */
typedef struct df_load {
    df_buffer rows, bookmark;
    uint64_t row_count, log_place;
} df_load;

typedef struct df_tray {
    pthread_mutex_t lock;
    pthread_cond_t has_room;
    size_t chunk_bytes;
    int news; /* An eventfd. */
    bool has_signalled;

    df_load load;
    uint64_t offset; /* How many rows have been taken. */
    int64_t taken_at;
    bool is_behind, is_abandoned;
    df_status failure;
} df_tray;

bool df_tray_open(df_tray *tray, const df_split_request *request, df_status *status);
void df_tray_close(df_tray *tray);

/* For the reader. */

typedef enum df_tray_answer { DF_TRAY_TAKES, DF_TRAY_IS_FULL, DF_TRAY_IS_ABANDONED } df_tray_answer;

/* Waits for room for up to a second. If it takes the load, that is left empty. */
df_tray_answer df_tray_put(df_tray *tray, df_load *load);
void df_tray_set_behind(df_tray *tray, bool is_behind);
/* The job fails so, once it has taken all rows. */
void df_tray_fail(df_tray *tray, const df_status *failure);
bool df_tray_is_abandoned(df_tray *tray);

/* For the job. The extent's storage gets the rows and then the bookmark, and its version is the place in the log. */
df_claim df_tray_take(df_tray *tray, df_extent *extent, df_status *status);
void df_tray_abandon(df_tray *tray);
