#include "runtime/formats/json/layout.h"

#include <string.h>

#include "runtime/formats/line_ends.h"
#include "runtime/formats/reading.h"
#include "runtime/formats/style.h"

enum {
    LOOK_BYTES = 1 << 20, /* An arrangement is judged by no more than this. */
    OPENING_BYTES = 48,
    CHOOSY_BYTES = 8 << 10, /* Further on, any item will do for a cut, however it opens. */
};

/* The start of the input. Whatever runs into the end of it is not known yet, unless the text `is_all`. */
typedef struct Sample {
    df_json_cursor cursor;
    bool is_all, needs_more;
} Sample;

/* The next byte after any space, or zero at the end. */
static char peek(Sample *sample, df_json_cursor *cursor) {
    df_json_skip_space(cursor);
    if (cursor->next < cursor->end) return *cursor->next;
    sample->needs_more = !sample->is_all;
    return '\0';
}

static bool skip_value(Sample *sample, df_json_cursor *cursor) {
    df_str value;
    if (df_json_skip_value(cursor, &value)) return true;
    if (df_find_line_end(cursor->next, cursor->end) == cursor->end && cursor->end - cursor->next < DF_JSON_LOOKAHEAD)
        sample->needs_more = !sample->is_all;
    return false;
}

/* Whether the first line holds a whole value, and more follows it. An array on one line is not parsed to learn that. */
static bool has_lines(Sample *sample) {
    df_json_cursor line = sample->cursor, rest = sample->cursor;
    line.end = rest.next = df_find_line_end(line.next, line.end);
    df_str value;
    return peek(sample, &rest) && df_json_skip_whole(&line, &value);
}

/* For rows that are lists: whether the brackets go deeper than one row's do. */
static bool holds_lists(Sample *sample, const df_type *row) {
    df_json_cursor cursor = sample->cursor;
    for (; row->kind == DF_LIST; row = df_without_optional(row->item), cursor.next++)
        if (peek(sample, &cursor) != '[') return false;
    return peek(sample, &cursor) == '[';
}

/* Whether the bracket at the cursor holds all the rows. It may open the first of them, or a line such as `[INFO]`. */
static bool opens_array(Sample *sample, const df_type *row) {
    df_json_cursor inside = sample->cursor;
    inside.next++;
    char first = peek(sample, &inside);
    if (has_lines(sample)) return false;
    if (row->kind == DF_LIST) return first == ']' || holds_lists(sample, row);
    if (first == '{' || first == ']' || inside.line_ends != sample->cursor.line_ends) return true;
    if (!skip_value(sample, &inside)) return false;
    char after = peek(sample, &inside);
    return after == ',' || after == ']';
}

static bool opens_indented_object(Sample *sample) {
    df_json_cursor inside = sample->cursor;
    inside.next++;
    return peek(sample, &inside) == '"' && inside.line_ends != sample->cursor.line_ends;
}

/* An object's text through its first key, or else the bracket or quote that opens the item. */
static df_str opening_of(Sample *sample) {
    df_json_cursor cursor = sample->cursor;
    char first = peek(sample, &cursor);
    df_str opening = {cursor.next, first == '{' || first == '[' || first == '"'};
    if (first != '{') return opening;
    cursor.next++;
    df_str key;
    if (df_json_skip_key(&cursor, &key) && cursor.next - opening.data <= OPENING_BYTES)
        return df_str_between(opening.data, cursor.next);
    return opening;
}

/* Moves the cursor to the first item. An empty array is passed whole, and what may follow it is read as lines. */
static df_json_layout enter_array(Sample *sample) {
    sample->cursor.next++;
    if (peek(sample, &sample->cursor) != ']') return (df_json_layout){DF_JSON_ARRAY, opening_of(sample)};
    sample->cursor.next++;
    return (df_json_layout){DF_JSON_LINES, DF_STR("")};
}

bool df_json_read_preamble(const void *codec, df_arena *arena, df_str text, bool last, df_preamble *preamble,
                           df_status *status) {
    if (!df_skip_byte_order_mark(text, last, preamble, status)) return status->code == DF_OK;
    Sample sample = {.is_all = last || text.size >= LOOK_BYTES};
    sample.cursor.next = text.data + preamble->bytes;
    sample.cursor.end = text.data + (text.size < LOOK_BYTES ? text.size : LOOK_BYTES);

    df_json_layout layout = {DF_JSON_LINES, DF_STR("")};
    char first = peek(&sample, &sample.cursor);
    if (first == '{' && opens_indented_object(&sample)) layout.arrangement = DF_JSON_INDENTED;
    if (first == '[' && opens_array(&sample, df_without_optional(((const df_json_codec *)codec)->row))) {
        layout = enter_array(&sample);
        preamble->bytes = (size_t)(sample.cursor.next - text.data);
        preamble->lines = sample.cursor.line_ends;
    }
    if (sample.needs_more) return true;
    layout.opening = df_str_keep(arena, layout.opening);
    preamble->layout = memcpy(DF_NEW(arena, df_json_layout), &layout, sizeof layout);
    return true;
}

static size_t cut_array(df_str opening, df_str text) {
    df_json_cursor cursor = df_json_cursor_over(text);
    for (const char *comma; (comma = memchr(cursor.next, ',', (size_t)(cursor.end - cursor.next)));) {
        cursor.next = comma + 1;
        df_json_skip_space(&cursor);
        size_t size = comma - text.data > CHOOSY_BYTES && opening.size ? 1 : opening.size;
        if ((size_t)(cursor.end - cursor.next) <= size) return 0;
        if (memcmp(cursor.next, opening.data, size) == 0) return (size_t)(cursor.next - text.data);
    }
    return 0;
}

size_t df_json_find_cut(const void *layout, df_str text) {
    const df_json_layout *json = layout;
    if (json->arrangement == DF_JSON_ARRAY) return cut_array(json->opening, text);
    if (json->arrangement == DF_JSON_LINES) return df_cut_at_line(layout, text);
    const char *line = memmem(text.data, text.size, "\n{", 2);
    return line ? (size_t)(line + 1 - text.data) : 0;
}
