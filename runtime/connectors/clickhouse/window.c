/* Whether a table remembers enough inserts to drop a parcel that is sent again. */
#include <stdlib.h>
#include <string.h>

#include "runtime/connectors/clickhouse/inspection.h"

enum { LEAST_WINDOW = 100, ADVISED_WINDOW = 1000 };

static bool find_setting(const df_inspection *self, const char *settings, const char *name, long *value) {
    const char *sql = df_arena_printf(self->arena, "SELECT value FROM system.%s WHERE name = '%s'", settings, name),
               *text;
    if (!df_inspect_value(self, sql, &text)) return false;
    *value = strtol(text, NULL, 10);
    return true;
}

/* The table's own, or else the server's for tables of its kind. */
static bool find_window(const df_inspection *self, const char *setting, bool is_replicated, long *window) {
    const char *before = df_arena_printf(self->arena, " %s = ", setting),
               *own = strstr(self->about->definition, before);
    if (!own)
        return find_setting(self, is_replicated ? "replicated_merge_tree_settings" : "merge_tree_settings", setting,
                            window);
    own += strlen(before);
    *window = strtol(own + (*own == '\''), NULL, 10);
    return true;
}

/* An insert takes a place in the window for each partition that it touches. */
bool df_clickhouse_check_window(const df_inspection *self) {
    df_database_sink *base = &self->sink->base;
    const char *engine = self->about->engine;
    if (!strstr(engine, "MergeTree"))
        return df_refuse_table(base, NULL, self->status,
                               "its engine, %s, cannot tell an insert that is repeated\n  hint: write a table of the "
                               "MergeTree family, or set `guarantee: \"at-least-once\"`",
                               engine);
    bool is_replicated = strstr(engine, "Replicated") || strstr(engine, "Shared");
    const char *setting = is_replicated ? "replicated_deduplication_window" : "non_replicated_deduplication_window";
    long window, partitions = 1;
    if (!find_window(self, setting, is_replicated, &window) ||
        (*self->about->partition_key &&
         !find_setting(self, "settings", "max_partitions_per_insert_block", &partitions)))
        return false;
    long needed = df_greatest(partitions, LEAST_WINDOW);
    return window >= needed ||
           df_refuse_table(base,
                           df_arena_printf(self->arena, "ALTER TABLE %s MODIFY SETTING %s = %ld;", self->table, setting,
                                           (long)df_greatest(needed, ADVISED_WINDOW)),
                           self->status, "it remembers the last %ld inserts, and exactly-once needs %ld", window,
                           needed);
}
