/* Does from the description of the row type what the compiler generates for one. */
#include <string.h>

#include "runtime/formats/reading.h"

static bool take_fields(const df_records *records, size_t *cell, const df_type *record, char *value);

DF_INLINE bool take_present(const df_records *records, size_t *cell, const df_type *type, void *value) {
    size_t number = (*cell)++;
    switch (type->kind) {
    case DF_BOOL: return df_take_bool(records, number, value);
    case DF_INT: return df_take_int(records, number, value);
    case DF_FLOAT: return df_take_float(records, number, value);
    case DF_DECIMAL: return df_take_decimal(records, number, value, type->scale);
    case DF_STRING: return df_take_string(records, number, value);
    case DF_TIMESTAMP: return df_take_timestamp(records, number, value);
    case DF_DURATION: return df_take_duration(records, number, value);
    default:
        if (type->kind != DF_RECORD || !records->has_nested_cells) return df_take_any(records, number, value);
        return df_cell_is_object(records, number) && take_fields(records, cell, type, value);
    }
}

static size_t count_nested_cells(const df_type *type) {
    type = df_without_optional(type);
    size_t count = type->field_count;
    for (size_t i = 0; i < type->field_count; i++) count += count_nested_cells(type->fields[i].type);
    return count;
}

DF_INLINE bool take(const df_records *records, size_t *cell, const df_type *type, void *value) {
    if (type->kind != DF_OPTIONAL || !df_cell_is_missing(records, *cell))
        return take_present(records, cell, df_make_present(type, value), value);
    memset(value, 0, type->size);
    *cell += 1 + (records->has_nested_cells ? count_nested_cells(type) : 0);
    return true;
}

static bool take_fields(const df_records *records, size_t *cell, const df_type *record, char *value) {
    for (size_t i = 0; i < record->field_count; i++)
        if (!take(records, cell, record->fields[i].type, value + record->fields[i].offset)) return false;
    return true;
}

size_t df_convert_described(df_records records, void *rows) {
    const df_type *type = records.row;
    for (char *row = rows; records.remaining; df_next_record(&records), row += type->size) {
        size_t cell = 0;
        if (!(type->kind == DF_RECORD ? take_fields(&records, &cell, type, row) : take(&records, &cell, type, row)))
            break;
    }
    return records.remaining;
}
