#include "tests/fuzz/support/codec.h"

#include <stdlib.h>

#include <dflow/any.h>

Codec codec_of(df_arena *arena, Reader reader) {
    df_status status = {0};
    Codec codec = {reader.format, describe(arena, reader.row), .configured = configure_reader(arena, &reader, &status)};
    REQUIRE(!codec.configured == (status.code != DF_OK));
    df_status_clear(&status);
    return codec;
}

Codec lasting_codec(Reader reader) {
    Codec codec = codec_of(&lasting, reader);
    REQUIRE(codec.configured);
    setenv("DFLOW_PORTABLE", "1", 1);
    codec.portable_decoder = codec.format->new_decoder(codec.configured);
    unsetenv("DFLOW_PORTABLE");
    codec.vector_decoder = codec.format->new_decoder(codec.configured);
    return codec;
}

static void *take_decoder(Codec codec, Way way) {
    void *kept = way.uses_vectors ? codec.vector_decoder : codec.portable_decoder;
    return kept ? kept : codec.format->new_decoder(codec.configured);
}

static void give_back_decoder(Codec codec, void *decoder) {
    if (!codec.portable_decoder) codec.format->free_decoder(decoder);
}

static df_str between(df_str text, size_t start, size_t end) {
    return (df_str){text.data + start, (end < text.size ? end : text.size) - start};
}

static df_preamble read_preamble(df_arena *arena, Codec codec, df_str file, size_t step, Outcome *outcome) {
    df_preamble preamble = {0};
    for (size_t size = step; !preamble.layout && !outcome->has_stopped; size *= 2) {
        df_status status = {0};
        df_str start = isolate(between(file, 0, size));
        bool is_read =
            codec.format->read_preamble(codec.configured, arena, start, size > file.size, &preamble, &status);
        REQUIRE(is_read ? preamble.bytes <= start.size && (preamble.layout || size <= file.size) : status.code);
        outcome->line = preamble.lines;
        outcome_add_status(outcome, &status);
        df_free((void *)start.data);
    }
    return preamble;
}

/* Every other cut is where the format would have it. */
static size_t move_cut(Codec codec, const void *layout, df_str file, size_t cut) {
    if (cut % 2 || cut >= file.size) return cut;
    df_str rest = between(file, cut, file.size);
    size_t further = codec.format->find_cut(layout, rest);
    REQUIRE(further <= rest.size);
    return cut + further;
}

static void read_in_order(Codec codec, df_str file, Way way, Outcome *outcome) {
    df_arena arena = {0};
    size_t step = way.chunk_bytes ? way.chunk_bytes : file.size + 1;
    df_preamble preamble = read_preamble(&arena, codec, file, step, outcome);
    void *decoder = take_decoder(codec, way);
    bool is_full = false;
    for (size_t start = preamble.bytes, end = start; !outcome->has_stopped && (is_full || end <= file.size);) {
        if (!is_full) end = move_cut(codec, preamble.layout, file, end + step + (end - start));
        df_chunk chunk = {isolate(between(file, start, end)), .last = end > file.size, .keeps_unreadable = true,
                          .room = way.chunk_bytes ? 4 * way.chunk_bytes : 1 << 20};
        (way.decode ? way.decode : codec.format->decode)(decoder, preamble.layout, &chunk);
        start += chunk.consumed_bytes;
        is_full = chunk.is_full;
        REQUIRE(!is_full || chunk.consumed_bytes);
        outcome_add_chunk(outcome, &chunk);
        REQUIRE(!chunk.last || is_full || outcome->has_stopped || start == file.size);
        df_free((void *)chunk.text.data);
    }
    give_back_decoder(codec, decoder);
    df_arena_free(&arena);
}

static bool fetch(const void *source, df_buffer *bytes, uint64_t offset, size_t size, df_status *status) {
    (void)status;
    const df_str *file = source;
    REQUIRE(offset <= file->size && size <= file->size - offset);
    df_buffer_append(bytes, file->data + offset, size);
    return true;
}

static void read_by_index(Codec codec, df_str file, Way way, Outcome *outcome) {
    enum { USUAL_CHUNK_BYTES = 192 << 10 };
    const df_indexed_reading *calls = codec.format->indexed;
    df_status status = {0};
    df_input_summary summary;
    df_random_input input = {"year=2026/in", file.size, way.chunk_bytes, fetch, &file};
    void *reader = calls->open(codec.configured, input, way.first_row,
                               way.chunk_bytes ? way.chunk_bytes : USUAL_CHUNK_BYTES, &summary, &status);
    outcome->line = way.first_row;
    while (!status.code && !outcome->has_stopped && outcome->line < summary.row_count) {
        df_chunk chunk = {DF_STR(""), .keeps_unreadable = true};
        uint64_t end = calls->claim(reader, outcome->line);
        REQUIRE(end > outcome->line);
        calls->read(reader, outcome->line, end - outcome->line, &chunk, &status);
        outcome_add_chunk(outcome, &chunk);
    }
    outcome_add_status(outcome, &status);
    if (reader) calls->close(reader);
}

Outcome read_file(Codec codec, df_str file, Way way) {
    Outcome outcome = {.row = codec.row};
    (codec.format->indexed ? read_by_index : read_in_order)(codec, file, way, &outcome);
    return outcome;
}

Outcome read_messages(Codec codec, df_str input) {
    Outcome outcome = {.row = codec.row};
    df_status status = {0};
    void *decoder = take_decoder(codec, (Way){0});
    for (uint32_t line = 0; input.size && !status.code; line++) {
        df_chunk chunk = {DF_STR(""), .keeps_unreadable = true};
        codec.format->decode_message(decoder, take_part(&input), line, &chunk, &status);
        REQUIRE(!chunk.row_count || !chunk.unreadable.size);
        outcome_add_chunk(&outcome, &chunk);
    }
    outcome_add_status(&outcome, &status);
    give_back_decoder(codec, decoder);
    return outcome;
}

static void encode_rows(df_arena *arena, Codec codec, const Outcome *rows, df_buffer *text, Outcome *written) {
    void *row = df_arena_zeroed(arena, codec.row->size);
    df_cursor next = df_cursor_over(&rows->rows);
    for (size_t i = 0; i < rows->row_count; i++) {
        df_status status = {0};
        size_t start = text->size;
        df_any_get(arena, &next, codec.row, row);
        if (codec.format->encode(codec.configured, text, row, &status)) {
            df_any_put(&written->rows, codec.row, row);
            df_buffer_append(&written->places, &(uint64_t){2 * written->row_count++}, sizeof(uint64_t));
        } else {
            text->size = start;
        }
        df_status_clear(&status);
    }
}

df_str write_file(df_arena *arena, Codec codec, const Outcome *rows, Outcome *written) {
    const df_format *format = codec.format;
    df_buffer file = {0}, text = {0}, index = {0};
    df_buffer_reserve(&file, 0);
    encode_rows(arena, codec, rows, &text, written);
    if (format->write_header) format->write_header(codec.configured, &file);
    if (!format->write_blocks)
        df_buffer_append(&file, text.data, text.size);
    else if (text.size)
        format->write_blocks(codec.configured, &index, &file, (df_str){text.data, text.size});
    if (format->write_footer) format->write_footer(codec.configured, (df_str){index.data, index.size}, &file);
    df_str kept = df_str_keep(arena, (df_str){file.data, file.size});
    df_buffer_free(&file);
    df_buffer_free(&text);
    df_buffer_free(&index);
    return kept;
}

void require_same_file(const Outcome *expected, Codec codec, df_str file, Way way, const char *how) {
    Outcome found = read_file(codec, file, way);
    require_same_outcome(expected, &found, how);
    outcome_free(&found);
}

void require_round_trip(df_arena *arena, Codec codec, const Outcome *rows) {
    if (!rows->row_count || rows->is_too_costly) return;
    Outcome written = {.row = codec.row};
    Outcome found = read_file(codec, write_file(arena, codec, rows, &written), (Way){0});
    require_same_rows(&written, &found, "written and read again");
    outcome_free(&written);
    outcome_free(&found);
}
