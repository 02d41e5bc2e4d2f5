#include <string.h>

#include "runtime/formats/csv/csv.h"
#include "runtime/formats/json/values.h"
#include "runtime/formats/line_ends.h"
#include "runtime/formats/style.h"
#include "runtime/formats/words.h"

static bool is_formula(df_str text) {
    static const bool starts_formula[256] = {['='] = 1, ['+'] = 1, ['-'] = 1, ['@'] = 1, ['\t'] = 1, ['\r'] = 1};
    return text.size && starts_formula[(uint8_t)text.data[0]];
}

/* Copies the text, unless it needs quotes. */
DF_INLINE bool copy_unquoted(char *to, df_str text, char delimiter) {
    for (size_t at = 0; at < text.size; at += sizeof(uint64_t)) {
        uint64_t word = df_load64(text.data + at);
        uint64_t found = df_word_find(word, delimiter) | df_word_find(word, '"') | df_word_find(word, '\n') |
                         df_word_find(word, '\r');
        df_store64(to + at, word);
        if (found) return at + (size_t)__builtin_ctzll(found) / 8 >= text.size;
    }
    return true;
}

static char *copy_doubling_quotes(char *to, df_str text) {
    const char *next = text.data, *end = next + text.size;
    for (const char *quote; (quote = memchr(next, '"', (size_t)(end - next))); next = quote + 1)
        to = DF_PUT(df_str_copy(to, df_str_between(next, quote)), "\"\"");
    return df_str_copy(to, df_str_between(next, end));
}

DF_INLINE char *put_cell(char *to, df_str text, char delimiter, bool is_guarded) {
    *to = '\'';
    if (copy_unquoted(to + is_guarded, text, delimiter) && !(is_guarded && delimiter == '\''))
        return to + is_guarded + text.size;
    to = DF_PUT(to, "\"'") - !is_guarded;
    return DF_PUT(copy_doubling_quotes(to, text), "\"");
}

char *df_csv_put_string(char *to, df_str string, const df_style *style) {
    return put_cell(to, string, style->delimiter, style->guards_formulas && is_formula(string));
}

/* Makes a cell of what was written from `start` on. Quoting moves it up, so it is first copied out of the way. */
static void finish_cell(df_buffer *text, size_t start, const df_style *style, bool is_text) {
    size_t size = text->size - start, room = DF_PRINT_ROOM + DF_CSV_GROWTH * size;
    df_buffer_reserve(text, room);
    char *to = text->data + start;
    df_str plain = {memcpy(to + room, to, size), size};
    char *end = is_text ? df_csv_put_string(to, plain, style) : put_cell(to, plain, style->delimiter, false);
    text->size = (size_t)(end - text->data);
}

static void write_cell(df_buffer *text, const df_style *style, const df_type *type, const void *value) {
    if (type->kind == DF_OPTIONAL && !df_optional_present(type, value)) return;
    type = df_without_optional(type);
    size_t start = text->size;
    if (df_is_nested(type))
        df_json_write_value(text, style, type, value);
    else
        df_write_scalar(text, style, type, value);
    finish_cell(text, start, style, df_is_text(type));
}

/* A row of delimiters alone would be taken for a blank one, so its first cell gets quotes. */
static bool end_row(const df_csv_codec *codec, df_buffer *text, size_t start) {
    size_t size = text->size - start;
    char *to = df_buffer_reserve(text, 3);
    if (size && size >= codec->field_count) return df_end_row(text, to);
    to = DF_PUT(text->data + start, "\"\"");
    return df_end_row(text, (char *)memset(to, codec->style.delimiter, size) + size);
}

void df_csv_write_header(const void *memory, df_buffer *text) {
    const df_csv_codec *codec = memory;
    if (!codec->has_header) return;
    size_t start = text->size;
    for (size_t i = 0; i < codec->field_count; i++) {
        if (i) df_buffer_append(text, &codec->style.delimiter, 1);
        df_str name = codec->fields[i].name;
        char *to = df_buffer_reserve(text, DF_PRINT_ROOM + DF_CSV_GROWTH * name.size);
        text->size += (size_t)(put_cell(to, name, codec->style.delimiter, false) - to);
    }
    end_row(codec, text, start);
}

bool df_csv_encode(const void *memory, df_buffer *text, const void *row, df_status *status) {
    (void)status;
    const df_csv_codec *codec = memory;
    size_t start = text->size;
    for (size_t i = 0; i < codec->field_count; i++) {
        if (i) df_buffer_append(text, &codec->style.delimiter, 1);
        write_cell(text, &codec->style, codec->fields[i].type, (const char *)row + codec->fields[i].offset);
    }
    return end_row(codec, text, start);
}
