/* The calls of a source that captures a table. It has one split, which a thread of its own reads. */
#pragma once

#include "runtime/connectors/capture/driver.h"
#include "runtime/connectors/connector.h"

bool df_cdc_list(const df_source_plan *plan, df_arena *arena, df_listing *splits, df_status *status);
bool df_cdc_watch(const df_cdc_driver *driver, const df_source_plan *plan, df_log *log, void **watch,
                  df_status *status);
bool df_cdc_discover(void *watch, int64_t now, df_buffer *found, int64_t *next_look, df_status *status);
void df_cdc_acknowledge(void *watch, const df_split_mark *marks, size_t count);
void df_cdc_unwatch(void *watch);
void *df_cdc_find_again(void *watch, const char *name, const char *shown_name);
void *df_cdc_open(const df_split_request *request, df_status *status);
df_claim df_cdc_claim(void *split, df_extent *extent, df_status *status);
bool df_cdc_read(const void *split, df_extent *extent, df_chunk *chunk, df_status *status);
void df_cdc_close(void *split);

/* A df_source_connector, whose `watch` passes its driver to df_cdc_watch. */
#define DF_CDC_CONNECTOR(watch_with_driver)                                                                   \
    {                                                                                                         \
        .has_partitions = true, .list = df_cdc_list, .watch = watch_with_driver, .discover = df_cdc_discover, \
        .acknowledge = df_cdc_acknowledge, .unwatch = df_cdc_unwatch, .find_again = df_cdc_find_again,        \
        .open = df_cdc_open, .claim = df_cdc_claim, .read = df_cdc_read, .close = df_cdc_close,               \
    }
