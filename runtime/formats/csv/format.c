/* csv(): its settings, where its input may be cut, and the format's table. */
#include <string.h>

#include "runtime/formats/csv/csv.h"
#include "runtime/formats/line_ends.h"
#include "runtime/formats/style.h"

enum { MOST_DOUBTED_LINES = 32 };

static bool configure_delimiter(df_csv_codec *codec, df_arena *arena, df_str text, df_status *status) {
    char delimiter = text.data[0];
    if (text.size != 1 || delimiter == '"' || delimiter == '\0' || df_is_line_end(delimiter))
        return df_fail(status, DF_BAD_USAGE,
                       "`delimiter`: found %s, expected one ASCII character other than a quote or a line end",
                       df_excerpt(arena, text));
    codec->delimiter = codec->style.delimiter = delimiter;
    codec->style.is_unusual |= !strchr(",;\t| ", delimiter); /* It might stand in a number or a time. */
    return true;
}

static bool is_on(df_settings settings, const char *name) {
    const bool *setting = DF_SETTING(settings, name, DF_BOOL, bool);
    return !setting || *setting;
}

static const df_csv_layout *message_layout(df_arena *arena, const df_csv_codec *codec) {
    uint32_t count = (uint32_t)codec->field_count, *columns = DF_NEW_ARRAY(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) columns[i] = i;
    df_csv_layout *layout = DF_NEW(arena, df_csv_layout);
    *layout = (df_csv_layout){codec->style, codec->style.delimiter, false, count, count, columns};
    layout->style.decimal_comma = layout->delimiter == ';';
    return layout;
}

static const void *configure(df_arena *arena, df_settings settings, const df_type *row, df_status *status) {
    df_csv_codec *codec = DF_NEW(arena, df_csv_codec);
    const df_str *delimiter = DF_SETTING(settings, "delimiter", DF_STRING, df_str);
    const df_list *nulls = DF_SETTING(settings, "nulls", DF_LIST, df_list);
    if (!df_style_configure(&codec->style, arena, settings, status)) return NULL;
    if (delimiter && !configure_delimiter(codec, arena, *delimiter, status)) return NULL;
    if (nulls) codec->nulls = *nulls;
    codec->style.guards_formulas = is_on(settings, "guardFormulas");
    codec->has_header = is_on(settings, "header");

    df_field *whole = DF_NEW(arena, df_field);
    *whole = (df_field){DF_STR("value"), row, 0};
    codec->is_record = row->kind == DF_RECORD;
    codec->fields = codec->is_record ? row->fields : whole;
    codec->field_count = codec->is_record ? row->field_count : 1;
    codec->row = row;
    codec->message_layout = message_layout(arena, codec);
    return codec;
}

/* A line inside a quoted cell most likely has too few delimiters, or a first quote that closes rather than opens. */
static bool looks_like_record(const df_csv_layout *layout, df_str line) {
    size_t cell_count = 1;
    for (size_t i = 0; i < line.size; i++) {
        if (line.data[i] == '"') {
            bool opens = i == 0 || line.data[i - 1] == layout->delimiter;
            return opens && i + 1 < line.size && line.data[i + 1] != layout->delimiter;
        }
        cell_count += line.data[i] == layout->delimiter;
    }
    return cell_count >= layout->needed_count;
}

static size_t find_cut(const void *layout, df_str text) {
    const char *end = text.data + text.size;
    const char *line = df_after_line_end(df_find_line_end(text.data, end), end, false);
    for (int doubted = 0; line; doubted++) {
        const char *line_end = df_find_line_end(line, end);
        if (line_end == end) break;
        if (doubted == MOST_DOUBTED_LINES || looks_like_record(layout, df_str_between(line, line_end)))
            return (size_t)(line - text.data);
        line = df_after_line_end(line_end, end, false);
    }
    return 0;
}

static void decode(void *decoder, const void *layout, df_chunk *chunk) { df_csv_decode(decoder, layout, chunk, NULL); }

static bool encode_message(const void *codec, df_buffer *message, const void *row, df_status *status) {
    return df_csv_encode(codec, message, row, status) && df_drop_row_end(message);
}

const df_format df_format_csv = {
    .extension = "csv",
    .configure = configure,
    .read_preamble = df_csv_read_preamble,
    .find_cut = find_cut,
    .new_decoder = df_csv_new_decoder,
    .free_decoder = df_csv_free_decoder,
    .decode = decode,
    .write_header = df_csv_write_header,
    .encode = df_csv_encode,
    .decode_message = df_csv_decode_message,
    .encode_message = encode_message,
};
