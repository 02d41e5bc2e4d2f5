/* What generated decoders and encoders are made of.
 *
 * A format finds the cells of a run of records, and parses the plainest numbers. Generated code converts them into
 * rows, and stops at a record that it cannot convert; the format reads that one from the description of the row type,
 * which is where the full rules and the messages are. Nothing here accepts what those rules would refuse or read
 * differently. */
#pragma once

#include <dflow/format.h>
#include <dflow/print.h>
#include <dflow/time.h>

/* How values are spelled. Every codec starts with its style, so a pointer to one is a pointer to the other. */
typedef struct df_style {
    const df_zone *zone;
    const df_time_format *time_format; /* NULL for ISO 8601. */
    bool decimal_comma;                /* On input. */
    char delimiter;                    /* On output, as is the rest. */
    bool guards_formulas;
    bool is_unusual; /* Scalars are not written as print.h writes them, so a generated encoder must stand back. */
} df_style;

/* A cell's size may be one of the first two marks, or have the third added. */
#define DF_CELL_ABSENT UINT32_MAX       /* A JSON key that is null or not there. */
#define DF_CELL_OBJECT (UINT32_MAX - 1) /* A JSON object whose members have cells of their own. */
#define DF_CELL_ODD (UINT32_C(1) << 31) /* Its text does not stand for itself, so only `read` may take it. */

/* Numbers are parsed ahead, a column of a run at a time, where they are spelled in the usual way. */
enum { DF_RUN_RECORDS = 248 };
#define DF_NO_NUMBER INT64_MIN

/* Cells are numbered by the row type's fields in written order. In JSON, the fields of a nested record, optional or
 * not, follow the cell of that record. */
typedef struct df_records {
    const char *text;
    const uint32_t *bounds; /* The current record's. A cell is two of these: the offsets before and after its text. */
    const uint32_t *places; /* Where each cell is among them. */
    size_t stride;          /* From one record's bounds to the next's. */
    size_t remaining;
    /* The current record's, DF_RUN_RECORDS apart: an int, a float's bits, a decimal's digits or a timestamp. */
    const int64_t *numbers;
    uint32_t missing_size; /* Of a cell that is null for an optional field. */
    bool has_nested_cells;
    const df_type *row;
    const df_style *style;
    /* Reads a cell by the full rules, into its whole field. */
    bool (*read)(void *decoder, size_t number, df_str cell, void *field);
    void *decoder;
} df_records;

/* Converts records into `rows` until one fails. Returns how many records remain, that one included. */
typedef size_t df_convert_function(df_records records, void *rows);
/* For any row type, and so for those too wide to be worth generating code for. */
df_convert_function df_convert_described;

/* The `decode` of each format. Without `convert`, every record is read by the full rules. For JSON it is only for
 * rows that are records. */
void df_csv_decode(void *decoder, const void *layout, df_chunk *chunk, df_convert_function *convert);
void df_json_decode(void *decoder, const void *layout, df_chunk *chunk, df_convert_function *convert);

DF_INLINE void df_next_record(df_records *records) {
    records->bounds += records->stride;
    records->numbers++;
    records->remaining--;
}

DF_INLINE df_str df_cell(const df_records *records, size_t number) {
    const uint32_t *bounds = records->bounds + records->places[number];
    uint32_t start = bounds[0] + 1;
    return (df_str){records->text + start, bounds[1] - start};
}

DF_INLINE bool df_cell_is_missing(const df_records *records, size_t number) {
    return df_cell(records, number).size == records->missing_size;
}

DF_INLINE bool df_cell_is_object(const df_records *records, size_t number) {
    return df_cell(records, number).size == DF_CELL_OBJECT;
}

/* For an optional field, `value` in each of these is its first member, and the caller has set `present`. */

DF_INLINE bool df_take_any(const df_records *records, size_t number, void *value) {
    return records->read(records->decoder, number, df_cell(records, number), value);
}

/* `parse` is an expression over `cell` that gives a df_text_problem. */
#define DF_TAKE(records, number, value, parse)                                                               \
    ({                                                                                                       \
        df_str cell = df_cell(records, number);                                                              \
        DF_LIKELY(cell.size < DF_CELL_ODD && (parse) == DF_READABLE) || df_take_any(records, number, value); \
    })

DF_INLINE bool df_take_string(const df_records *records, size_t number, df_str *value) {
    return DF_TAKE(records, number, value, (*value = cell, DF_READABLE));
}

DF_INLINE bool df_take_bool(const df_records *records, size_t number, bool *value) {
    return DF_TAKE(records, number, value, df_parse_bool(cell, value));
}

DF_INLINE int64_t df_cell_number(const df_records *records, size_t number) {
    return records->numbers[number * DF_RUN_RECORDS];
}

DF_INLINE bool df_take_int(const df_records *records, size_t number, int64_t *value) {
    *value = df_cell_number(records, number);
    return DF_LIKELY(*value != DF_NO_NUMBER) || DF_TAKE(records, number, value, df_parse_any_int(cell, value));
}

DF_INLINE bool df_take_float(const df_records *records, size_t number, double *value) {
    int64_t bits = df_cell_number(records, number);
    __builtin_memcpy(value, &bits, sizeof bits);
    return DF_LIKELY(bits != DF_NO_NUMBER) ||
           DF_TAKE(records, number, value, df_parse_any_float(cell, records->style->decimal_comma, value));
}

DF_INLINE bool df_take_decimal(const df_records *records, size_t number, df_decimal *value, int scale) {
    int64_t digits = df_cell_number(records, number);
    *value = digits;
    return DF_LIKELY(digits != DF_NO_NUMBER) ||
           DF_TAKE(records, number, value, df_parse_any_decimal(cell, scale, records->style->decimal_comma, value));
}

DF_INLINE bool df_take_duration(const df_records *records, size_t number, int64_t *value) {
    return DF_TAKE(records, number, value, df_parse_duration(cell, records->style->decimal_comma, value));
}

DF_INLINE df_text_problem df_parse_styled_timestamp(df_str text, const df_style *style, int64_t *value) {
    if (style->time_format) return df_time_format_parse(style->time_format, style->zone, text, value);
    return df_parse_any_timestamp(text, style->zone, value);
}

DF_INLINE bool df_take_timestamp(const df_records *records, size_t number, int64_t *value) {
    *value = df_cell_number(records, number);
    return DF_LIKELY(*value != DF_NO_NUMBER) ||
           DF_TAKE(records, number, value, df_parse_styled_timestamp(cell, records->style, value));
}

/* Encoders reserve room for a whole row, then write as print.h does. A string needs DF_PRINT_ROOM, and this much for
 * each of its bytes. */
enum { DF_CSV_GROWTH = 2, DF_JSON_GROWTH = 6 };

#define DF_PUT(to, literal) ((char *)__builtin_memcpy(to, literal, sizeof(literal) - 1) + (sizeof(literal) - 1))

char *df_csv_put_string(char *to, df_str string, const df_style *style);
char *df_json_put_string(char *to, df_str string);
/* Any value, at `to` in `text`, which may move. Leaves `room` again. */
char *df_json_put_any(char *to, const void *value, const df_type *type, df_buffer *text, size_t room);

DF_INLINE char *df_json_put_timestamp(char *to, int64_t value) {
    to = df_print_timestamp(DF_PUT(to, "\""), value);
    return DF_PUT(to, "\"");
}

DF_INLINE bool df_end_row(df_buffer *text, char *to) {
    *to++ = '\n';
    text->size = (size_t)(to - text->data);
    return true;
}

/* Makes a message of the row just ended. */
DF_INLINE bool df_drop_row_end(df_buffer *text) {
    text->size--;
    return true;
}
