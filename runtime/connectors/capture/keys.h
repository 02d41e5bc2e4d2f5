/* Whether a row comes before or after the last that a snapshot gave. */
#pragma once

#include "runtime/connectors/capture/driver.h"

/* A question takes a round trip, and keys repeat: an update has its own twice, and a first column may have few values.
 */
enum { DF_REMEMBERED_ORDERS = 512, DF_REMEMBERED_CELL_BYTES = 118 };

typedef struct df_remembered_order {
    uint32_t key_rank;
    int order;
    uint8_t size;
    char cell[DF_REMEMBERED_CELL_BYTES];
} df_remembered_order;

/* The last member starts zeroed. */
typedef struct df_key_limit {
    const df_cdc_driver *driver;
    void *database;
    df_cdc_link *link;
    const df_str *last_key;
    df_remembered_order answers[DF_REMEMBERED_ORDERS];
} df_key_limit;

/* `cells` are those of the link's table. Fails as the driver does. */
bool df_key_limit_covers(df_key_limit *limit, const df_str *cells, bool *covers);
