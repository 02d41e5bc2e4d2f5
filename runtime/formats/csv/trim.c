#include "runtime/formats/csv/trim.h"

#include <string.h>

enum { MANY_QUOTES = 16 };

static bool needs_trimming(const df_csv_codec *codec, const df_csv_layout *layout, const df_csv_piece *piece) {
    if (piece->found.has_quotes || layout->is_spaced || codec->nulls.count) return true;
    for (size_t i = 0; i < codec->field_count; i++) {
        uint32_t column = layout->columns[i];
        if (column == DF_NO_COLUMN || (piece->found.has_returns && column + 1 == layout->column_count)) return true;
    }
    return false;
}

typedef struct Column {
    const char *text;
    const uint32_t *bounds, *end; /* The scan's, for this column. */
    size_t stride;
    uint32_t *cells; /* Its own. */
    size_t cell_stride;
} Column;

/* Inlined for each pair of flags, so that a column pays only for what it may hold. */
DF_INLINE void trim_column(Column column, bool has_returns, bool has_quotes) {
    for (; column.bounds != column.end; column.bounds += column.stride, column.cells += column.cell_stride) {
        uint32_t before = column.bounds[0], end = column.bounds[1];
        uint32_t is_quoted = has_quotes && column.text[(uint32_t)(before + 1)] == '"';
        uint32_t ends_in_return = has_returns && column.text[end - 1] == '\r';
        column.cells[0] = before + is_quoted;
        column.cells[1] = end - ends_in_return - is_quoted;
    }
}

static void trim_spaces(Column column) {
    for (; column.bounds != column.end; column.bounds += column.stride, column.cells += column.cell_stride)
        column.cells[0] += column.text[column.bounds[0] + 1] == ' ';
}

static void mark_nulls(const df_csv_codec *codec, Column column) {
    for (; column.bounds != column.end; column.bounds += column.stride, column.cells += column.cell_stride) {
        uint32_t start = column.cells[0] + 1;
        if (df_csv_is_given_null(codec, (df_str){column.text + start, column.cells[1] - start}))
            column.cells[1] |= DF_CELL_ODD;
    }
}

static void fill_column(const df_csv_codec *codec, const df_csv_layout *layout, const df_csv_piece *piece,
                        Column column, uint32_t number) {
    if (number + 1 == column.stride && piece->found.has_returns)
        trim_column(column, true, true);
    else if (piece->found.has_quotes)
        trim_column(column, false, true);
    else
        trim_column(column, false, false);
    if (layout->is_spaced && number > 0) trim_spaces(column);
    if (codec->nulls.count) mark_nulls(codec, column);
}

/* For a record with so many that to hold each against every cell would take longer. */
static void mark_cells_with_quotes(df_csv_piece *piece, uint32_t record_end, uint32_t *cells, size_t cell_stride) {
    for (uint32_t *cell = cells; cell != cells + cell_stride; cell += 2) {
        uint32_t start = cell[0] + 1;
        if (cell[1] < DF_CELL_ODD && memchr(piece->text + start, '"', cell[1] - start)) cell[1] |= DF_CELL_ODD;
    }
    while (piece->doubled_quote != piece->doubled_quotes_end && *piece->doubled_quote < record_end)
        piece->doubled_quote++;
}

static void mark_doubled_quotes(const df_csv_codec *codec, const df_csv_layout *layout, df_csv_piece *piece,
                                size_t count, uint32_t *cells) {
    const size_t stride = layout->column_count, cell_stride = 2 * codec->field_count;
    const uint32_t *bounds = piece->bounds, end = bounds[count * stride];
    while (piece->doubled_quote != piece->doubled_quotes_end && *piece->doubled_quote < end) {
        uint32_t quote = *piece->doubled_quote++;
        for (; bounds[stride] < quote; bounds += stride) cells += cell_stride;
        if (piece->doubled_quotes_end - piece->doubled_quote > MANY_QUOTES &&
            piece->doubled_quote[MANY_QUOTES] < bounds[stride])
            mark_cells_with_quotes(piece, bounds[stride], cells, cell_stride);
        for (size_t at = 0; at < cell_stride; at += 2)
            cells[at + 1] |= cells[at] < quote && quote < cells[at + 1] ? DF_CELL_ODD : 0;
    }
}

void df_csv_trim_cells(const df_csv_codec *codec, const df_csv_layout *layout, df_csv_piece *piece, df_records *records,
                       df_buffer *storage) {
    if (!needs_trimming(codec, layout, piece)) return;
    const size_t count = records->remaining, stride = records->stride, cell_stride = 2 * codec->field_count;
    uint32_t *places = (uint32_t *)df_buffer_reserve(storage, (count + 1) * cell_stride * sizeof *places);
    uint32_t *cells = places + cell_stride;
    for (size_t i = 0; i < codec->field_count; i++) {
        places[i] = (uint32_t)(2 * i);
        uint32_t number = layout->columns[i];
        if (number == DF_NO_COLUMN) {
            for (size_t at = 2 * i; at < count * cell_stride; at += cell_stride) cells[at] = 0, cells[at + 1] = 1;
            continue;
        }
        const uint32_t *bounds = piece->bounds + number;
        Column column = {piece->text, bounds, bounds + count * stride, stride, cells + 2 * i, cell_stride};
        fill_column(codec, layout, piece, column, number);
    }
    mark_doubled_quotes(codec, layout, piece, count, cells);
    records->bounds = cells;
    records->places = places;
    records->stride = cell_stride;
}
