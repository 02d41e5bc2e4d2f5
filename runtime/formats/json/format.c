/* json(): the format's table, and its decoder. */
#include <string.h>

#include "runtime/formats/json/doubts.h"
#include "runtime/formats/json/framing.h"
#include "runtime/formats/json/shapes.h"
#include "runtime/formats/json/values.h"
#include "runtime/formats/line_ends.h"
#include "runtime/formats/scan/scan.h"
#include "runtime/formats/style.h"

/* Few enough that their text and cells stay in the nearest cache. */
enum { RUN_RECORDS = 64 };

typedef struct Decoder {
    const df_json_codec *codec;
    const df_kernels *kernels;

    /* For rows that are records. */
    df_shapes *shapes;
    size_t stride;
    uint32_t *places, *bounds; /* The bounds are zero between runs. */
    int64_t *numbers;
    df_buffer string_stops;

    /* For the current chunk. */
    df_json_arrangement arrangement;
    df_progress progress;
    df_reading reading;
    df_marked_text text;
    bool is_utf8, is_array_closed;
} Decoder;

/* Records whose cells have been found. Each list has one more item, for the place after the last record. */
typedef struct Run {
    size_t count;
    const char *starts[RUN_RECORDS + 1];
    uint32_t lines[RUN_RECORDS + 1];
} Run;

static const void *configure(df_arena *arena, df_settings settings, const df_type *row, df_status *status) {
    df_json_codec *codec = DF_NEW(arena, df_json_codec);
    codec->row = row;
    return df_style_configure(&codec->style, arena, settings, status) ? codec : NULL;
}

static bool read_preamble(const void *codec, df_arena *arena, df_str text, bool last, df_preamble *preamble,
                          df_status *status) {
    if (!df_json_read_preamble(codec, arena, text, last, preamble, status)) return false;
    if (preamble->layout) df_json_find_doubts(codec, arena, text, preamble);
    return true;
}

static void *new_decoder(const void *codec) {
    Decoder *decoder = df_allocate(sizeof *decoder);
    decoder->codec = codec;
    decoder->kernels = df_choose_kernels();
    if (decoder->codec->row->kind != DF_RECORD) return decoder;

    decoder->shapes = df_shapes_new(decoder->codec->row);
    size_t cell_count = df_shapes_cell_count(decoder->shapes) + 1;
    decoder->stride = 2 * cell_count;
    decoder->bounds = df_allocate(RUN_RECORDS * decoder->stride * sizeof(uint32_t));
    decoder->numbers = df_allocate(cell_count * DF_RUN_RECORDS * sizeof(int64_t));
    decoder->places = df_allocate(cell_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < cell_count; i++) decoder->places[i] = 2 * i;
    return decoder;
}

static void free_decoder(void *memory) {
    Decoder *decoder = memory;
    if (decoder->shapes) df_shapes_free(decoder->shapes);
    df_free(decoder->places);
    df_free(decoder->bounds);
    df_free(decoder->numbers);
    df_buffer_free(&decoder->string_stops);
    df_free(decoder);
}

static const char *read_frame(Decoder *decoder, const df_json_frame *frame) {
    df_progress *progress = &decoder->progress;
    size_t valid_size = decoder->is_utf8 ? frame->raw.size : df_utf8_valid_size(frame->raw);
    if (valid_size < frame->raw.size) {
        df_str rest = {frame->raw.data + valid_size, frame->raw.size - valid_size};
        return df_arena_printf(
            decoder->reading.arena,
            "found %s, expected text in UTF-8, the only encoding of JSON; convert the input, as with `iconv`",
            df_excerpt(decoder->reading.arena, rest));
    }
    if (frame->problem) return frame->problem;
    if (!df_json_read_value(&decoder->reading, frame->value, decoder->codec->row, df_progress_reserve(progress, 1)))
        return df_reading_reason(&decoder->reading);
    *df_progress_add_rows(progress, 1) = progress->line;
    return NULL;
}

static void read_in_full(Decoder *decoder) {
    df_progress *progress = &decoder->progress;
    df_json_frame frame;
    if (!df_json_frame_record(progress, decoder->arrangement, &frame)) return;
    const char *reason = read_frame(decoder, &frame);
    if (reason) df_progress_reject(progress, frame.raw, reason);
    decoder->is_array_closed = frame.next[-1] != ',';
    progress->next = frame.next;
    progress->line += frame.line_ends;
}

/* The start of the record after the one that ends at `end`, for the usual endings only. Otherwise NULL. */
DF_INLINE const char *pass_ending(const Decoder *decoder, const char *end, uint32_t line, uint32_t *line_ends) {
    const char *limit = decoder->progress.end;
    if (decoder->arrangement == DF_JSON_MESSAGES) {
        df_str message = decoder->progress.chunk->messages[line];
        const char *after = message.data + message.size;
        *line_ends = 1;
        return end == after || (end + 1 == after && *end == '\n') ? after + 1 : NULL;
    }
    if (decoder->arrangement != DF_JSON_ARRAY) {
        end += *end == '\r';
        bool is_whole_line = decoder->arrangement != DF_JSON_LINES || *line_ends == 0;
        ++*line_ends;
        return end < limit && *end == '\n' && is_whole_line ? end + 1 : NULL;
    }
    df_json_cursor cursor = {.next = end, .end = limit};
    if (!df_json_accept(&cursor, ',')) return NULL;
    df_json_skip_space(&cursor);
    *line_ends += cursor.line_ends;
    return cursor.next < limit ? cursor.next : NULL;
}

static void match_run(Decoder *decoder, Run *run) {
    const char *next = decoder->progress.next;
    uint32_t line = decoder->progress.line;
    for (size_t count = 0;; count++) {
        run->count = count;
        run->starts[count] = next;
        run->lines[count] = line;
        if (count == RUN_RECORDS || next == decoder->progress.end || *next != '{') return;
        uint32_t line_ends = 0, *bounds = decoder->bounds + count * decoder->stride;
        const char *end = df_shapes_match(decoder->shapes, &decoder->text, next, bounds, &line_ends);
        if (!end || end - next > DF_MAX_RECORD_BYTES) return;
        if (!decoder->is_utf8 && !decoder->kernels->is_utf8(df_str_between(next, end))) return;
        next = pass_ending(decoder, end, line, &line_ends);
        if (!next) return;
        line += line_ends;
    }
}

static bool read_cell(void *memory, size_t number, df_str cell, void *field) {
    Decoder *decoder = memory;
    if (cell.size == DF_CELL_ABSENT) return false;
    cell.size &= ~(size_t)DF_CELL_ODD;
    const df_type *type = df_shapes_cell_type(decoder->shapes, number);
    if (cell.data[-1] != '"') return df_json_read_value(&decoder->reading, cell, type, field);
    df_str string = {cell.data - 1, cell.size + 2};
    if (df_without_optional(type)->kind == DF_STRING) return df_json_unquote(decoder->reading.arena, string, field);
    return df_json_read_value(&decoder->reading, string, type, field);
}

static void convert_run(Decoder *decoder, const Run *run, df_convert_function *convert) {
    df_progress *progress = &decoder->progress;
    df_records records = {.text = decoder->text.start,
                          .bounds = decoder->bounds,
                          .places = decoder->places,
                          .stride = decoder->stride,
                          .remaining = run->count,
                          .missing_size = DF_CELL_ABSENT,
                          .has_nested_cells = true,
                          .row = decoder->codec->row,
                          .style = &decoder->codec->style,
                          .read = read_cell,
                          .decoder = decoder};
    for (size_t cell = 0; cell < df_shapes_cell_count(decoder->shapes); cell++)
        df_parse_ahead(decoder->kernels, &records, cell, df_shapes_cell_type(decoder->shapes, cell), decoder->numbers);
    for (size_t done = 0; done < run->count && !progress->stopped; done++) {
        records.bounds = decoder->bounds + done * decoder->stride;
        records.numbers = decoder->numbers + done;
        records.remaining = run->count - done;
        size_t count = records.remaining - convert(records, df_progress_reserve(progress, records.remaining));
        memcpy(df_progress_add_rows(progress, count), &run->lines[done], count * sizeof(uint32_t));
        done += count;
        progress->next = run->starts[done];
        progress->line = run->lines[done];
        if (done < run->count) read_in_full(decoder);
    }
}

/* False if the next record does not match. */
static bool read_run(Decoder *decoder, df_convert_function *convert) {
    Run run;
    match_run(decoder, &run);
    convert_run(decoder, &run, convert);
    memset(decoder->bounds, 0, (run.count + (run.count < RUN_RECORDS)) * decoder->stride * sizeof(uint32_t));
    return run.count > 0;
}

static void scan(Decoder *decoder, df_str text) {
    decoder->string_stops.size = 0;
    uint64_t *stops = df_buffer_extend(&decoder->string_stops, (text.size / DF_SCAN_BLOCK + 3) * sizeof *stops);
    decoder->is_utf8 = decoder->kernels->mark_string_stops(text, stops) || decoder->kernels->is_utf8(text);
    decoder->text = (df_marked_text){text.data, text.size, stops};
}

void df_json_decode(void *memory, const void *layout, df_chunk *chunk, df_convert_function *convert) {
    Decoder *decoder = memory;
    df_progress *progress = &decoder->progress;
    *progress = df_progress_start(chunk, decoder->codec->row->size);
    decoder->arrangement = layout ? ((const df_json_layout *)layout)->arrangement : DF_JSON_MESSAGES;
    decoder->reading = (df_reading){.style = &decoder->codec->style, .arena = &chunk->arena};
    decoder->is_array_closed = false;
    scan(decoder, chunk->text);
    bool has_cells = convert && chunk->text.size < DF_CELL_ODD / 2;

    while (df_progress_more(progress)) {
        df_json_skip_blanks(progress, decoder->arrangement);
        if (df_progress_more(progress) && !(has_cells && read_run(decoder, convert))) read_in_full(decoder);
    }
    if (decoder->arrangement == DF_JSON_ARRAY && chunk->last && !progress->stopped && !decoder->is_array_closed)
        df_progress_abandon(progress, "invalid JSON: the input ends before the `]` of its array");
    df_progress_finish(progress);
}

static void decode(void *decoder, const void *layout, df_chunk *chunk) { df_json_decode(decoder, layout, chunk, NULL); }

static bool decode_message(void *memory, df_str message, uint32_t line, df_chunk *chunk, df_status *status) {
    (void)status;
    Decoder *decoder = memory;
    decoder->progress = df_progress_for_message(chunk, decoder->codec->row->size, line);
    decoder->reading = (df_reading){.style = &decoder->codec->style, .arena = &chunk->arena};
    decoder->is_utf8 = false;
    df_json_frame frame = df_json_frame_message(&chunk->arena, message);
    const char *reason = read_frame(decoder, &frame);
    if (reason) df_progress_reject(&decoder->progress, message, reason);
    return true;
}

static bool encode_message(const void *memory, df_buffer *message, const void *row, df_status *status) {
    (void)status;
    const df_json_codec *codec = memory;
    df_json_write_value(message, &codec->style, codec->row, row);
    return true;
}

static bool encode(const void *codec, df_buffer *text, const void *row, df_status *status) {
    return encode_message(codec, text, row, status) && df_end_row(text, df_buffer_reserve(text, 1));
}

const df_format df_format_json = {
    .extension = "jsonl",
    .configure = configure,
    .read_preamble = read_preamble,
    .find_cut = df_json_find_cut,
    .new_decoder = new_decoder,
    .free_decoder = free_decoder,
    .decode = decode,
    .encode = encode,
    .decode_message = decode_message,
    .encode_message = encode_message,
    .decodes_messages = true,
};
