#include "runtime/connectors/capture/cells.h"

#include <string.h>

#include <dflow/list.h>
#include <dflow/time.h>
#include <dflow/wire.h>

#include "runtime/formats/json/values.h"
#include "runtime/formats/progress.h"
#include "runtime/formats/style.h"
#include "runtime/values/time/calendar.h"

/* A row is whether it deletes, and then for each cell its size plus one, or 0 for null, and its bytes. */

void df_cells_put_row(df_buffer *rows, const df_str *cells, size_t count, bool deletes) {
    size_t room = sizeof deletes;
    for (size_t i = 0; i < count; i++) room += DF_MOST_SIZE_BYTES + cells[i].size;
    char *to = df_put_bool(df_buffer_reserve(rows, room), deletes);
    for (size_t i = 0; i < count; i++)
        to = cells[i].data ? mempcpy(df_put_size(to, cells[i].size + 1), cells[i].data, cells[i].size)
                           : df_put_size(to, 0);
    df_put_end(rows, to);
}

static df_str get_cell(df_cursor *rows) {
    size_t size = df_get_size(rows);
    if (!size--) return (df_str){0};
    rows->next += size;
    return (df_str){rows->next - size, size};
}

/* Values. */

static df_str from_hex(df_arena *arena, df_str text) {
    size_t size = text.size < 2 ? 0 : text.size / 2 - 1;
    char *bytes = df_arena_bytes(arena, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)(df_hex_value(text.data[2 * i + 2]) * 16 + df_hex_value(text.data[2 * i + 3]));
    return (df_str){bytes, size};
}

static bool scan_count(df_scanner *in, int64_t *count) {
    return df_parse_int(df_scan_digits(in), count) == DF_READABLE;
}

static bool parse_span(df_str text, int64_t *value) {
    df_scanner in = df_scan(text);
    int64_t days = 0, hours = 0;
    int minutes = 0, seconds = 0, micros = 0;
    bool is_negative = df_scan_minus(&in);
    if (!scan_count(&in, &hours)) return false;
    if (df_scan_byte(&in, ' ')) {
        if (df_scan_peek(&in) != 'd') return false;
        days = is_negative ? -hours : hours;
        while (!df_scan_ended(&in) && *in.next++ != ' ') continue;
        if (df_scan_ended(&in)) return !__builtin_mul_overflow(days, DF_DAY, value);
        is_negative = df_scan_minus(&in);
        if (!scan_count(&in, &hours)) return false;
    }
    if (!df_scan_byte(&in, ':') || !df_scan_number(&in, 2, 2, &minutes) || !df_scan_byte(&in, ':') ||
        !df_scan_number(&in, 2, 2, &seconds) || (df_scan_byte(&in, '.') && !df_scan_microseconds(&in, &micros)))
        return false;
    __int128 time = ((__int128)hours * 3600 + minutes * 60 + seconds) * DF_SECOND + micros;
    return df_scan_ended(&in) && !__builtin_add_overflow((__int128)days * DF_DAY, is_negative ? -time : time, value);
}

static bool read_value(df_reading *reading, df_cell_kind kind, df_str cell, const df_type *type, void *value) {
    if (!cell.data) return df_read_missing(reading, "NULL", type, value);
    const df_type *plain = df_without_optional(type);
    if (plain->kind == DF_TIMESTAMP && cell.size >= 10 && memcmp(cell.data, "0000-00-00", 10) == 0)
        return df_read_missing(reading, "the zero date", type, value);
    if ((plain->kind == DF_STRING || df_is_nested(plain)) && !df_utf8_valid(cell))
        return df_reading_fail(reading, "found %s, which is not UTF-8", df_excerpt(reading->arena, cell));
    if (df_is_nested(plain) && plain->kind != DF_JSON) return df_json_read_text(reading, cell, type, value);
    if (plain->kind == DF_JSON && type == plain && df_str_equal(cell, DF_STR("null")))
        return *(df_str *)value = cell, true;
    if (plain->kind == DF_JSON) return df_json_read_text(reading, cell, type, value);
    df_make_present(type, value);
    if (plain->kind == DF_BYTES)
        return *(df_str *)value = kind == DF_CELLS_HEX ? from_hex(reading->arena, cell) : cell, true;
    if (plain->kind == DF_DURATION)
        return parse_span(cell, value) || df_reading_fail(reading, "found %s, expected a time without months or years",
                                                          df_excerpt(reading->arena, cell));
    if (plain->kind == DF_TIMESTAMP)
        return df_parse_any_timestamp(cell, NULL, value) == DF_READABLE ||
               df_reading_fail(reading, "found %s, expected a time in the years 0 to 9999",
                               df_excerpt(reading->arena, cell));
    return df_read_scalar(reading, cell, plain, value);
}

static df_str scan_item(df_arena *arena, df_scanner *in) {
    const char *start = in->next;
    if (!df_scan_byte(in, '"')) {
        while (!df_scan_ended(in) && *in->next != ',' && *in->next != '}') in->next++;
        df_str item = df_scan_since(in, start);
        return df_str_equal(item, DF_STR("NULL")) ? (df_str){0} : item;
    }
    while (!df_scan_ended(in) && !df_scan_byte(in, '"'))
        in->next += *in->next == '\\' && in->next + 1 < in->end ? 2 : 1;
    char *item = df_arena_bytes(arena, (size_t)(in->next - start)), *to = item;
    for (const char *next = start + 1; next < in->next - 1; *to++ = *next++) next += *next == '\\';
    return (df_str){item, (size_t)(to - item)};
}

static bool read_array(df_reading *reading, df_cell_kind kind, df_str cell, const df_type *item, df_list *list) {
    df_scanner in = df_scan(cell);
    if (!df_scan_byte(&in, '{') || df_scan_peek(&in) == '{')
        return df_reading_fail(reading, "found %s, expected an array of one dimension that starts at 1",
                               df_excerpt(reading->arena, cell));
    *list = df_list_new(reading->arena, item->size, 0);
    for (bool has_more = !df_scan_byte(&in, '}'); has_more; has_more = df_scan_byte(&in, ','))
        if (!read_value(reading, kind, scan_item(reading->arena, &in), item, df_list_push(reading->arena, list, item)))
            return df_reading_in_item(reading, "%d", (int)list->count - 1);
    list->capacity = 0;
    return true;
}

static bool read_row(df_reading *reading, const df_cdc_table *table, const df_str *cells, const df_type *type,
                     char *row) {
    for (size_t i = 0; i < type->field_count; i++) {
        const df_field *field = &type->fields[i];
        const df_cdc_column *column = &table->columns[i];
        void *value = row + field->offset;
        bool is_read =
            column->is_array && cells[i].data && df_without_optional(field->type)->kind == DF_LIST
                ? read_array(reading, column->cells, cells[i], df_make_present(field->type, value)->item, value)
                : read_value(reading, column->cells, cells[i], field->type, value);
        if (!is_read) return df_reading_in_field(reading, field->name);
    }
    return true;
}

/* The record is its cells with tabs between them, and the reason names it by its key. */
static void reject(df_progress *progress, const df_cdc_table *table, const df_str *cells, const char *reason) {
    df_arena *arena = &progress->chunk->arena;
    df_buffer raw = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        df_buffer_append(&raw, cells[i].data ? cells[i].data : "\\N", cells[i].data ? cells[i].size : 2);
        df_buffer_append(&raw, "\t", 1);
    }
    const char *key = "";
    for (size_t i = 0; i < table->key_count; i++)
        key = df_arena_printf(arena, "%s%s`%s` is %s", key, i ? " and " : "", table->columns[table->key[i]].name,
                              cells[table->key[i]].data ? df_excerpt(arena, cells[table->key[i]]) : "NULL");
    df_progress_reject(progress, (df_str){df_arena_text(arena, raw.data, raw.size), raw.size - 1},
                       df_arena_printf(arena, "the row whose %s: %s", key, reason));
    df_buffer_free(&raw);
}

void df_cells_read_rows(const df_cdc_table *table, const df_type *row, df_str rows, df_chunk *chunk) {
    df_reading reading = {.style = &df_plain_style, .arena = &chunk->arena};
    df_progress progress = df_progress_for_message(chunk, row->size, 0);
    df_str *cells = DF_NEW_ARRAY(&chunk->arena, df_str, table->column_count);
    for (df_cursor *next = DF_CURSOR_OVER(rows); df_cursor_more(next) && !progress.stopped; progress.line++) {
        bool deletes = df_get_bool(next);
        for (size_t i = 0; i < table->column_count; i++) cells[i] = get_cell(next);
        if (read_row(&reading, table, cells, row, df_progress_reserve(&progress, 1))) {
            *df_progress_add_rows(&progress, 1) = progress.line;
            df_buffer_append(&chunk->deletes, &deletes, sizeof deletes);
        } else {
            reject(&progress, table, cells, df_reading_reason(&reading));
        }
    }
}
