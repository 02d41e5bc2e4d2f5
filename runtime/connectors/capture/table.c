#include "runtime/connectors/capture/table.h"

#include <string.h>

#include <dflow/buffer.h>

#include "runtime/formats/reading.h"

static bool has_name(const df_cdc_table *table, const df_cdc_column *column, df_str name) {
    return strlen(column->name) == name.size &&
           (table->ignores_case ? strncasecmp : strncmp)(column->name, name.data, name.size) == 0;
}

int df_cdc_find_column(const df_cdc_table *table, df_str name) {
    for (size_t i = 0; i < table->column_count; i++)
        if (has_name(table, &table->columns[i], name)) return (int)i;
    return -1;
}

static bool cells_fit(const df_cdc_column *column, const df_type *type) {
    df_cell_kind cells = column->cells;
    bool is_int = cells == DF_CELLS_INT || cells == DF_CELLS_FLAG, is_decimal = cells == DF_CELLS_DECIMAL;
    switch (type->kind) {
    case DF_BOOL: return cells == DF_CELLS_BOOL || cells == DF_CELLS_FLAG;
    case DF_INT: return is_int || (is_decimal && column->scale == 0);
    case DF_FLOAT: return is_int || is_decimal || cells == DF_CELLS_FLOAT;
    case DF_DECIMAL: return is_int || (is_decimal && column->scale <= type->scale);
    case DF_STRING: return column->is_string;
    case DF_BYTES: return cells == DF_CELLS_BYTES || cells == DF_CELLS_HEX || cells == DF_CELLS_TEXT;
    case DF_TIMESTAMP: return cells == DF_CELLS_INSTANT;
    case DF_DURATION: return cells == DF_CELLS_SPAN;
    default: return cells == DF_CELLS_JSON || cells == DF_CELLS_TEXT;
    }
}

static bool fits(const df_cdc_column *column, const df_type *type) {
    type = df_without_optional(type);
    if (!column->is_array || type->kind == DF_STRING) return cells_fit(column, type);
    return type->kind == DF_LIST && cells_fit(column, df_without_optional(type->item));
}

static const char *fitting_type(df_arena *arena, const df_cdc_column *column) {
    static const char *const names[] = {
        [DF_CELLS_OPAQUE] = "string", [DF_CELLS_BOOL] = "bool",     [DF_CELLS_FLAG] = "bool",
        [DF_CELLS_INT] = "int",       [DF_CELLS_FLOAT] = "float",   [DF_CELLS_DECIMAL] = "float",
        [DF_CELLS_TEXT] = "string",   [DF_CELLS_BYTES] = "bytes",   [DF_CELLS_HEX] = "bytes",
        [DF_CELLS_JSON] = "json",     [DF_CELLS_SPAN] = "duration", [DF_CELLS_INSTANT] = "timestamp",
    };
    const char *name = names[column->cells];
    if (column->cells == DF_CELLS_DECIMAL && column->scale >= 0)
        name = df_arena_printf(arena, "decimal(%d)", column->scale);
    return df_arena_printf(arena, column->is_array ? "list<%s>%s" : "%s%s", name, column->is_nullable ? "?" : "");
}

static bool lacks(const df_cdc_table *table, const char *name, df_str field, df_status *status) {
    df_buffer names = {0};
    for (size_t i = 0; i < table->all_count; i++) df_buffer_printf(&names, "%s`%s`", i ? ", " : "", table->all[i].name);
    df_fail(status, DF_BAD_DATA, "the table %s has no column `%.*s`\n  hint: its columns are %.*s", name,
            (int)field.size, field.data, (int)names.size, names.data);
    df_buffer_free(&names);
    return false;
}

static bool add(df_cdc_table *table, const char *name, const df_cdc_column *column, df_status *status) {
    table->columns[table->column_count++] = *column;
    return !column->obstacle ||
           df_fail(status, DF_BAD_DATA, "the column `%s` of %s %s", column->name, name, column->obstacle);
}

static bool add_field(df_cdc_table *table, df_arena *arena, const char *name, df_field field, df_status *status) {
    const df_cdc_column *column = table->all, *end = column + table->all_count;
    while (column < end && !has_name(table, column, field.name)) column++;
    if (column == end) return lacks(table, name, field.name, status);
    if (df_cdc_find_column(table, field.name) >= 0)
        return df_fail(status, DF_BAD_DATA, "two fields name the column `%s` of %s", column->name, name);
    if (!add(table, name, column, status)) return false;
    return fits(column, field.type) ||
           df_fail(status, DF_BAD_DATA,
                   "the column `%s` of %s is %s, which its field cannot hold\n  hint: declare it as `%.*s: %s`",
                   column->name, name, column->type, (int)field.name.size, field.name.data,
                   fitting_type(arena, column));
}

static bool add_to_key(df_cdc_table *table, const char *name, const df_cdc_column *column, df_status *status) {
    int found = df_cdc_find_column(table, (df_str){column->name, strlen(column->name)});
    table->key[column->key_rank - 1] = found < 0 ? table->column_count : (size_t)found;
    table->key_count++;
    if (column->order == DF_NO_ORDER)
        return df_fail(status, DF_BAD_DATA,
                       "the primary key of %s has the column `%s`, and a snapshot cannot go in order of %s", name,
                       column->name, column->type);
    return found >= 0 || add(table, name, column, status);
}

bool df_cdc_choose_columns(df_cdc_table *table, df_arena *arena, const char *name, const df_type *row,
                           df_status *status) {
    table->columns = DF_NEW_ARRAY(arena, df_cdc_column, table->all_count);
    table->key = DF_NEW_ARRAY(arena, size_t, table->all_count);
    for (size_t i = 0; i < row->field_count; i++)
        if (!add_field(table, arena, name, row->fields[i], status)) return false;
    for (size_t i = 0; i < table->all_count; i++)
        if (table->all[i].key_rank && !add_to_key(table, name, &table->all[i], status)) return false;
    return table->key_count ||
           df_fail(status, DF_BAD_DATA,
                   "the table %s has no primary key, by which a snapshot that was cut short would go on\n"
                   "  hint: ALTER TABLE %s ADD PRIMARY KEY (...);",
                   name, name);
}
