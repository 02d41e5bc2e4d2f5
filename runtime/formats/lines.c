/* lines(): each line is a row, the empty ones too. */
#include "runtime/formats/line_ends.h"
#include "runtime/formats/progress.h"
#include "runtime/formats/reading.h"
#include "runtime/formats/scan/scan.h"
#include "runtime/formats/style.h"

enum { PIECE_BYTES = 16 << 10 };

typedef struct Decoder {
    const df_kernels *kernels;
    uint32_t line_ends[PIECE_BYTES + DF_SCAN_BLOCK];
} Decoder;

static const void *configure(df_arena *arena, df_settings settings, const df_type *row, df_status *status) {
    (void)arena, (void)settings;
    if (row->kind == DF_STRING) return &df_plain_style;
    df_fail(status, DF_BAD_USAGE, "the rows of `lines()` must be of type `string`");
    return NULL;
}

static bool read_preamble(const void *codec, df_arena *arena, df_str text, bool last, df_preamble *preamble,
                          df_status *status) {
    (void)arena;
    if (df_skip_byte_order_mark(text, last, preamble, status)) preamble->layout = codec;
    return status->code == DF_OK;
}

static void *new_decoder(const void *codec) {
    (void)codec;
    Decoder *decoder = df_allocate(sizeof *decoder);
    decoder->kernels = df_choose_kernels();
    return decoder;
}

static void add_line(df_progress *progress, df_str line) {
    if (df_utf8_valid(line)) {
        *(df_str *)df_progress_reserve(progress, 1) = line;
        *df_progress_add_rows(progress, 1) = progress->line;
    } else {
        df_arena *arena = &progress->chunk->arena;
        df_progress_reject(progress, line,
                           df_arena_printf(arena,
                                           "found %s, expected text in UTF-8; convert the input, as with `iconv`",
                                           df_excerpt(arena, line)));
    }
}

static void read_line(df_progress *progress) {
    df_str line = df_str_between(progress->next, df_find_line_end(progress->next, df_progress_horizon(progress)));
    if (!df_progress_allows(progress, line.size)) return;
    const char *next = df_after_line_end(line.data + line.size, progress->end, progress->chunk->last);
    if (!next) {
        progress->stopped = true;
        return;
    }
    add_line(progress, line);
    progress->line += next != line.data + line.size;
    progress->next = next;
}

static void add_lines(df_progress *progress, const df_separators *found) {
    const char *text = progress->next;
    df_str *rows = df_progress_reserve(progress, found->count);
    uint32_t *lines = df_progress_add_rows(progress, found->count);
    uint32_t start = 0, line = progress->line;
    for (size_t i = 0; i < found->count; i++) {
        uint32_t end = found->positions[i];
        bool ends_in_crlf = found->has_returns && end > start && text[end - 1] == '\r';
        rows[i] = (df_str){text + start, end - start - ends_in_crlf};
        lines[i] = line++;
        start = end + 1;
    }
    progress->next += start;
    progress->line = line;
}

static void read_piece(Decoder *decoder, df_progress *progress) {
    df_str piece = df_piece_of(progress->next, progress->end, PIECE_BYTES);
    df_separators found = {.positions = decoder->line_ends};
    decoder->kernels->find_separators(piece, '\n', false, &found);
    piece.size = found.count ? found.positions[found.count - 1] : 0;
    if (found.count && (found.is_ascii || decoder->kernels->is_utf8(piece))) {
        add_lines(progress, &found);
        return;
    }
    do read_line(progress);
    while (df_progress_more(progress) && progress->next < piece.data + piece.size);
}

static void decode(void *decoder, const void *layout, df_chunk *chunk) {
    (void)layout;
    df_progress progress = df_progress_start(chunk, sizeof(df_str));
    while (df_progress_more(&progress)) read_piece(decoder, &progress);
    df_progress_finish(&progress);
}

static bool encode(const void *codec, df_buffer *text, const void *row, df_status *status) {
    (void)codec, (void)status;
    const df_str *line = row;
    return df_end_row(text, df_str_copy(df_buffer_reserve(text, line->size + 1), *line));
}

static bool decode_message(void *decoder, df_str message, uint32_t line, df_chunk *chunk, df_status *status) {
    (void)decoder, (void)status;
    df_progress progress = df_progress_for_message(chunk, sizeof message, line);
    add_line(&progress, message);
    return true;
}

static bool encode_message(const void *codec, df_buffer *message, const void *row, df_status *status) {
    return encode(codec, message, row, status) && df_drop_row_end(message);
}

const df_format df_format_lines = {
    .extension = "txt",
    .configure = configure,
    .read_preamble = read_preamble,
    .find_cut = df_cut_at_line,
    .new_decoder = new_decoder,
    .free_decoder = df_free,
    .decode = decode,
    .encode = encode,
    .decode_message = decode_message,
    .encode_message = encode_message,
};
