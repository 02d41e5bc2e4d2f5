/* Whether a table is there, and has a column that fits each field. */
#include <string.h>

#include "runtime/checkpoint/manifest.h"
#include "runtime/connectors/clickhouse/inspection.h"
#include "runtime/connectors/database/values.h"

static const char *alteration(const df_inspection *self, const char *verb, const df_field *field) {
    return df_arena_printf(self->arena, "ALTER TABLE %s %s COLUMN %s %s;", self->table, verb,
                           df_clickhouse_name(self->arena, field->name.data),
                           df_clickhouse_type_for(self->arena, field->type));
}

static bool match_field(const df_inspection *self, size_t index, df_column *column) {
    df_database_sink *base = &self->sink->base;
    const df_field *field = &base->plan->row->fields[index];
    const char *name = field->name.data;
    const df_shown_column *found = df_inspected_column(self, name);
    if (!found)
        return df_refuse_table(base, alteration(self, "ADD", field), self->status,
                               "it has no column for the field `%s`", name);
    if (strcmp(found->default_kind, "MATERIALIZED") == 0 || strcmp(found->default_kind, "ALIAS") == 0)
        return df_refuse_table(base, NULL, self->status, "its column `%s` is %s, so the rows cannot have it", name,
                               found->default_kind);
    *column = df_keep_column(self, found);
    return df_clickhouse_plan_value(&self->sink->values[index], &base->arena, found->type, field->type) ||
           df_refuse_table(base, alteration(self, "MODIFY", field), self->status,
                           "its column `%s` is of type %s, which cannot hold the type `%s`", name, found->type,
                           df_show_type(self->arena, field->type));
}

bool df_clickhouse_check_table(df_clickhouse_sink *sink, df_status *status) {
    df_database_sink *base = &sink->base;
    df_inspection self = {sink, &base->scratch, base->table, .status = status};
    if (!df_inspect(&self)) return false;
    if (!self.about)
        return df_refuse_table(base, df_clickhouse_creation(&self), status, "it does not exist at %s",
                               sink->client.url.address);
    df_column *columns = DF_NEW_ARRAY(&base->arena, df_column, base->plan->row->field_count);
    for (size_t i = 0; i < base->plan->row->field_count; i++)
        if (!match_field(&self, i, &columns[i])) return false;
    df_database_sink_aim(base, self.name, columns);
    if (base->plan->key) return df_clickhouse_check_replacing(&self);
    return !base->request.is_exactly_once || df_clickhouse_check_window(&self);
}
