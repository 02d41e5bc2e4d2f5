/* What the targets for the databases' logs share: a table with a column of each kind, and its rows. */
#pragma once

#include "runtime/connectors/capture/driver.h"
#include "tests/fuzz/support/outcome.h"

typedef struct Capture {
    df_cdc_link link;
    Outcome outcome;
} Capture;

/* The columns are named after the fields of `row`. `own` gives the driver's part of each. */
void capture_open(Capture *capture, const char *row, const void *(*own)(size_t column));
/* `cells` may be NULL. */
void capture_row(Capture *capture, const df_str *cells, bool deletes);
/* Takes changes until the driver has no more. */
void capture_log(Capture *capture, void *driver, bool (*next_event)(void *driver, df_log_event *event));
/* Returns whether there were rows, and nothing was wrong. */
bool capture_close(Capture *capture);
