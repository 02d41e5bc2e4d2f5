/* The statement that would make a table that fits. */
#include <string.h>

#include "runtime/connectors/clickhouse/inspection.h"

static const char *engine_clause(const df_inspection *self) {
    const df_sink_plan *plan = self->sink->base.plan;
    if (!plan->key)
        return "ENGINE = MergeTree ORDER BY tuple()\n"
               "SETTINGS fsync_after_insert = 1, non_replicated_deduplication_window = 1000";
    const char *names = "", *setting = "";
    for (size_t i = 0; i < plan->key_field_count; i++) {
        const df_field *field = &plan->row->fields[plan->key_fields[i]];
        names = df_arena_printf(self->arena, "%s%s%s", names, i ? ", " : "",
                                df_clickhouse_name(self->arena, field->name.data));
        if (strstr(df_clickhouse_type_for(self->arena, field->type), "Nullable(")) setting = ", allow_nullable_key = 1";
    }
    return df_arena_printf(
        self->arena, "ENGINE = ReplacingMergeTree(_version, _deleted) ORDER BY (%s)\nSETTINGS fsync_after_insert = 1%s",
        names, setting);
}

const char *df_clickhouse_creation(const df_inspection *self) {
    const df_sink_plan *plan = self->sink->base.plan;
    df_arena *arena = self->arena;
    const char *lines = "";
    for (const df_field *field = plan->row->fields; field < plan->row->fields + plan->row->field_count; field++)
        lines =
            df_arena_printf(arena, "%s%s\n  %s %s", lines, *lines ? "," : "",
                            df_clickhouse_name(arena, field->name.data), df_clickhouse_type_for(arena, field->type));
    return df_arena_printf(arena, "CREATE TABLE %s (%s%s\n) %s;", self->table, lines,
                           plan->key ? ",\n  `_version` UInt64,\n  `_deleted` UInt8" : "", engine_clause(self));
}
