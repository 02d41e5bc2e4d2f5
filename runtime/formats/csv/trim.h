/* Narrows the cells that a scan found to their text. */
#pragma once

#include "runtime/formats/csv/csv.h"
#include "runtime/formats/scan/scan.h"

/* Scanned text. The next record has its bounds from `bounds` on: the separator before it, and those after each cell. */
typedef struct df_csv_piece {
    const char *text;
    df_separators found;
    const uint32_t *bounds, *last_bound;
    const uint32_t *quoted_line_end, *quoted_line_ends_end;
    const uint32_t *doubled_quote, *doubled_quotes_end;
} df_csv_piece;

/* `records` are the piece's next ones, with the scan's bounds. If those take in quotes, CR or spaces, or if cells need
 * marks, this gives the records bounds of their own in `storage`. */
void df_csv_trim_cells(const df_csv_codec *codec, const df_csv_layout *layout, df_csv_piece *piece, df_records *records,
                       df_buffer *storage);
