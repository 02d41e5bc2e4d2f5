/* The text is scanned in pieces that stay in the cache. Records that have just the header's cells, with quotes only
 * where RFC 4180 has them, go to the generated code in runs. Any other is read alone, by the full rules. */
#include "runtime/formats/csv/record.h"
#include "runtime/formats/csv/trim.h"
#include "runtime/formats/line_ends.h"
#include "runtime/formats/progress.h"
#include "runtime/formats/scan/scan.h"

enum { PIECE_BYTES = 16 << 10 };

typedef struct Decoder {
    const df_csv_codec *codec;
    const df_kernels *kernels;
    df_csv_record record;
    df_buffer trimmed;
    int64_t *numbers;

    /* For the current chunk. */
    const df_csv_layout *layout;
    df_convert_function *convert;
    df_progress progress;
    df_reading reading;

    uint32_t positions[1 + PIECE_BYTES + DF_SCAN_BLOCK], quoted_line_ends[PIECE_BYTES],
        doubled_quotes[PIECE_BYTES + DF_SCAN_BLOCK];
} Decoder;

void *df_csv_new_decoder(const void *codec) {
    Decoder *decoder = df_allocate(sizeof *decoder);
    decoder->codec = codec;
    decoder->kernels = df_choose_kernels();
    decoder->numbers = df_allocate((decoder->codec->field_count + 1) * DF_RUN_RECORDS * sizeof(int64_t));
    return decoder;
}

void df_csv_free_decoder(void *memory) {
    Decoder *decoder = memory;
    df_buffer_free(&decoder->record.storage);
    df_buffer_free(&decoder->trimmed);
    df_free(decoder->numbers);
    df_free(decoder);
}

static const char *shape_problem(const Decoder *decoder) {
    const df_csv_record *record = &decoder->record;
    const df_csv_layout *layout = decoder->layout;
    df_arena *arena = decoder->reading.arena;
    if (record->has_open_quote) return "a quote is never closed, so the record runs to the end of the input";
    if (record->after_quote.size)
        return df_arena_printf(arena,
                               "found %s after a closing quote, expected the end of the cell; a quote before it is "
                               "not closed, or not doubled",
                               df_excerpt(arena, record->after_quote));
    bool is_short = record->cell_count < layout->needed_count;
    if (!is_short && record->filled_count <= layout->column_count) return NULL;

    const char *detail = "; a cell that holds the delimiter needs quotes";
    if (is_short) detail = "";
    for (size_t i = 0; is_short && decoder->codec->is_record && !*detail && i < decoder->codec->field_count; i++) {
        df_str name = decoder->codec->fields[i].name;
        if (layout->columns[i] != DF_NO_COLUMN && layout->columns[i] >= record->cell_count)
            detail = df_arena_printf(arena, ", so field `%.*s` has none", (int)name.size, name.data);
    }
    return df_arena_printf(arena, "found %zu %s in %s, expected %u%s", record->cell_count,
                           record->cell_count == 1 ? "cell" : "cells", df_excerpt(arena, record->raw),
                           is_short ? layout->needed_count : layout->column_count, detail);
}

static df_str cell_text(const Decoder *decoder, uint32_t column) {
    df_csv_cell cell = decoder->record.cells[column];
    if (cell.is_quoted) return df_csv_unquote(decoder->reading.arena, cell);
    bool has_space = decoder->layout->is_spaced && column > 0 && cell.text.size && cell.text.data[0] == ' ';
    return (df_str){cell.text.data + has_space, cell.text.size - has_space};
}

static bool read_field(Decoder *decoder, size_t number, char *row) {
    const df_field *field = &decoder->codec->fields[number];
    df_reading *reading = &decoder->reading;
    uint32_t column = decoder->layout->columns[number];
    df_str text = column == DF_NO_COLUMN ? DF_STR("") : cell_text(decoder, column);
    if (df_without_optional(field->type)->kind != DF_BYTES && !df_utf8_valid(text))
        return df_reading_fail(reading, "found %s, expected text in UTF-8; %s", df_excerpt(reading->arena, text),
                               DF_UTF8_ADVICE);
    return df_csv_read_cell(reading, decoder->codec, text, field->type, row + field->offset);
}

/* Whether each of the fields' cells holds its name. */
static bool is_header(const Decoder *decoder) {
    for (size_t i = 0; i < decoder->codec->field_count; i++) {
        uint32_t column = decoder->layout->columns[i];
        if (column != DF_NO_COLUMN &&
            !df_names_are_alike(decoder->reading.arena, decoder->codec->fields[i].name, cell_text(decoder, column)))
            return false;
    }
    return true;
}

static const char *header_advice(const df_csv_codec *codec) {
    return codec->has_header
               ? "found the header again, expected a row; read several files by a glob, and do not join them"
               : "found a header, expected a row; remove `header: false`";
}

/* Adds the row of the record that has been split, or gives the reason why there is none. */
static const char *read_record(Decoder *decoder) {
    const char *problem = shape_problem(decoder);
    if (problem) return problem;
    char *row = df_progress_reserve(&decoder->progress, 1);
    for (size_t i = 0; i < decoder->codec->field_count; i++) {
        if (read_field(decoder, i, row)) continue;
        if (is_header(decoder)) return header_advice(decoder->codec);
        if (decoder->codec->is_record) df_reading_in_field(&decoder->reading, decoder->codec->fields[i].name);
        return df_reading_reason(&decoder->reading);
    }
    *df_progress_add_rows(&decoder->progress, 1) = decoder->progress.line;
    return NULL;
}

static void read_in_full(Decoder *decoder) {
    df_progress *progress = &decoder->progress;
    df_csv_record *record = &decoder->record;
    df_csv_split(record, df_str_between(progress->next, df_progress_horizon(progress)), decoder->layout->delimiter);
    if (!df_progress_allows(progress, record->raw.size)) return;
    const char *end = record->raw.data + record->raw.size;
    const char *next = df_after_line_end(end, progress->end, progress->chunk->last);
    if (!next) {
        progress->stopped = true;
        return;
    }
    bool is_spaces = decoder->layout->column_count > 1 && record->cell_count == 1 && !df_csv_trim(record->raw).size;
    const char *reason = is_spaces || df_csv_is_blank(record) ? NULL : read_record(decoder);
    df_str raw = record->raw;
    while (raw.size && df_is_line_end(raw.data[raw.size - 1])) raw.size--;
    if (reason) df_progress_reject(progress, raw, reason);
    progress->line += (record->has_quotes ? df_count_line_ends(record->raw) : 0) + (next != end);
    progress->next = next;
}

static bool read_cell(void *memory, size_t number, df_str cell, void *field) {
    Decoder *decoder = memory;
    if (cell.size >= DF_CELL_ODD)
        cell = df_csv_unquote(decoder->reading.arena, (df_csv_cell){{cell.data, cell.size - DF_CELL_ODD}, true});
    return df_csv_read_cell(&decoder->reading, decoder->codec, cell, decoder->codec->fields[number].type, field);
}

static void add_rows(Decoder *decoder, df_csv_piece *piece, size_t count) {
    df_progress *progress = &decoder->progress;
    const size_t stride = decoder->layout->column_count;
    uint32_t *lines = df_progress_add_rows(progress, count), line = progress->line;
    if (piece->quoted_line_end == piece->quoted_line_ends_end) {
        for (size_t i = 0; i < count; i++) lines[i] = line++;
    } else {
        for (size_t i = 0; i < count; i++) {
            lines[i] = line++;
            for (uint32_t end = piece->bounds[(i + 1) * stride];
                 piece->quoted_line_end != piece->quoted_line_ends_end && *piece->quoted_line_end < end; line++)
                piece->quoted_line_end++;
        }
    }
    piece->bounds += count * stride;
    progress->next = piece->text + (uint32_t)(*piece->bounds + 1);
    progress->line = line;
}

static void read_irregular(Decoder *decoder, df_csv_piece *piece) {
    read_in_full(decoder);
    uint32_t offset = (uint32_t)(decoder->progress.next - piece->text);
    while (piece->bounds != piece->last_bound && piece->bounds[1] < offset) piece->bounds++;
    while (piece->quoted_line_end != piece->quoted_line_ends_end && *piece->quoted_line_end < offset)
        piece->quoted_line_end++;
}

static void convert_run(Decoder *decoder, df_csv_piece *piece, size_t count) {
    df_records records = {.text = piece->text,
                          .bounds = piece->bounds,
                          .places = decoder->layout->columns,
                          .stride = decoder->layout->column_count,
                          .remaining = count,
                          .numbers = decoder->numbers,
                          .row = decoder->codec->row,
                          .style = &decoder->layout->style,
                          .read = read_cell,
                          .decoder = decoder};
    df_csv_trim_cells(decoder->codec, decoder->layout, piece, &records, &decoder->trimmed);
    for (size_t i = 0; i < decoder->codec->field_count; i++)
        df_parse_ahead(decoder->kernels, &records, i, decoder->codec->fields[i].type, decoder->numbers);
    for (; records.remaining && !decoder->progress.stopped; df_next_record(&records)) {
        size_t remaining = decoder->convert(records, df_progress_reserve(&decoder->progress, records.remaining));
        add_rows(decoder, piece, records.remaining - remaining);
        if (!remaining) return;
        while (records.remaining > remaining) df_next_record(&records);
        read_irregular(decoder, piece);
    }
}

static void convert_regular(Decoder *decoder, df_csv_piece *piece, size_t count) {
    for (size_t done = 0; done < count && !decoder->progress.stopped; done += DF_RUN_RECORDS)
        convert_run(decoder, piece, count - done < DF_RUN_RECORDS ? count - done : DF_RUN_RECORDS);
}

/* For a record with all its cells, whose bounds are `before` and `end`. */
DF_INLINE bool is_blank(const char *text, uint32_t before, uint32_t end, size_t cell_count) {
    uint32_t size = end - before - 1;
    return DF_UNLIKELY(size <= cell_count) && (size < cell_count || text[end - 1] == '\r');
}

/* If every record's line end is where it should be, their count shows that there are no others. */
static bool is_all_regular(const df_csv_piece *piece, size_t stride, char delimiter) {
    if ((size_t)(piece->last_bound - piece->bounds) != piece->found.line_end_count * stride) return false;
    for (const uint32_t *bounds = piece->bounds; bounds != piece->last_bound; bounds += stride)
        if (piece->text[bounds[stride]] == delimiter || is_blank(piece->text, bounds[0], bounds[stride], stride))
            return false;
    return true;
}

static size_t count_regular(const df_csv_piece *piece, size_t stride, char delimiter) {
    size_t count = 0;
    for (const uint32_t *bounds = piece->bounds; bounds != piece->last_bound; bounds += stride, count++) {
        size_t cell_count = 1;
        while (piece->text[bounds[cell_count]] == delimiter) cell_count++;
        if (cell_count != stride || is_blank(piece->text, bounds[0], bounds[stride], stride)) break;
    }
    return count;
}

/* Ends the piece with its last whole record. */
static df_csv_piece scan_piece(Decoder *decoder) {
    df_str text = df_piece_of(decoder->progress.next, decoder->progress.end, PIECE_BYTES);
    df_csv_piece piece = {.text = text.data, .bounds = decoder->positions};
    piece.found = (df_separators){.positions = decoder->positions + 1,
                                  .quoted_line_ends = decoder->quoted_line_ends,
                                  .doubled_quotes = decoder->doubled_quotes};
    decoder->positions[0] = UINT32_MAX;
    decoder->kernels->find_separators(text, decoder->layout->delimiter, true, &piece.found);
    piece.last_bound = piece.bounds + piece.found.count;
    while (piece.last_bound != piece.bounds && text.data[*piece.last_bound] == decoder->layout->delimiter)
        piece.last_bound--;
    piece.quoted_line_end = decoder->quoted_line_ends;
    piece.quoted_line_ends_end = decoder->quoted_line_ends + piece.found.quoted_line_end_count;
    piece.doubled_quote = decoder->doubled_quotes;
    piece.doubled_quotes_end = decoder->doubled_quotes + piece.found.doubled_quote_count;
    return piece;
}

static void read_piece(Decoder *decoder) {
    const size_t stride = decoder->layout->column_count;
    const char delimiter = decoder->layout->delimiter;
    df_csv_piece piece = scan_piece(decoder);
    if (piece.bounds == piece.last_bound) {
        read_in_full(decoder);
        return;
    }
    bool is_utf8 = piece.found.is_ascii || decoder->kernels->is_utf8((df_str){piece.text, *piece.last_bound});
    if (is_utf8 && is_all_regular(&piece, stride, delimiter))
        convert_regular(decoder, &piece, piece.found.line_end_count);
    while (piece.bounds != piece.last_bound && !decoder->progress.stopped) {
        size_t count = is_utf8 ? count_regular(&piece, stride, delimiter) : 0;
        if (count)
            convert_regular(decoder, &piece, count);
        else
            read_irregular(decoder, &piece);
    }
}

void df_csv_decode(void *memory, const void *layout, df_chunk *chunk, df_convert_function *convert) {
    Decoder *decoder = memory;
    decoder->layout = layout;
    decoder->convert = convert;
    decoder->progress = df_progress_start(chunk, decoder->codec->row->size);
    decoder->reading = (df_reading){.style = &decoder->layout->style, .arena = &chunk->arena};
    while (df_progress_more(&decoder->progress)) {
        if (convert)
            read_piece(decoder);
        else
            read_in_full(decoder);
    }
    df_progress_finish(&decoder->progress);
}

bool df_csv_decode_message(void *memory, df_str message, uint32_t line, df_chunk *chunk, df_status *status) {
    (void)status;
    Decoder *decoder = memory;
    decoder->layout = decoder->codec->message_layout;
    decoder->progress = df_progress_for_message(chunk, decoder->codec->row->size, line);
    decoder->reading = (df_reading){.style = &decoder->layout->style, .arena = &chunk->arena};
    df_csv_split(&decoder->record, message, decoder->layout->delimiter);
    const char *end = message.data + message.size, *rest = message.data + decoder->record.raw.size;
    while (rest < end && df_is_line_end(*rest)) rest++;
    const char *reason = rest < end ? "found more than one line, expected one record" : read_record(decoder);
    if (reason) df_progress_reject(&decoder->progress, message, reason);
    return true;
}
