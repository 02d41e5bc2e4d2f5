/* Writes pieces and their gaps, with the comments and blank lines in them, and knows where on the line it is. */
#pragma once

#include "compiler/format/pieces.h"

enum { PAGE_WIDTH = 120, PAGE_INDENT = 2 };

typedef struct Page {
    const Pieces *pieces;
    df_buffer *out; /* It stops growing soon after LIMIT_SOURCE_BYTES. */
    const char *line_end;
    size_t column, indent; /* Of the line being written. */
} Page;

Page page_open(const Pieces *pieces, df_buffer *out);
/* The gap before a piece. If it breaks, the piece will stand at `indent`. */
void page_gap(Page *page, size_t at, size_t indent);
void page_piece(Page *page, size_t at);
