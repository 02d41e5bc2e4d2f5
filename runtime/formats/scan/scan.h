/* The loops that look at every byte of the input, or at every number. There are two sets: one for
 * processors with AVX2 and one for the rest. All may read DF_PADDING bytes past the text. */
#pragma once

#include <dflow/codec.h>

enum { DF_SCAN_BLOCK = 64 };

/* Where the cells of some delimited text end. The caller gives each list room for a number per byte, plus a block. */
typedef struct df_separators {
    uint32_t *positions; /* Of delimiters and line ends outside quotes. The position of CRLF is that of its LF. */
    size_t count, line_end_count;
    uint32_t *quoted_line_ends, *doubled_quotes; /* The second of each pair. */
    size_t quoted_line_end_count, doubled_quote_count;
    bool has_quotes, has_returns;
    bool is_ascii; /* It may be false for what follows the text. */
} df_separators;

/* One cell of each record in a run, with bounds as in dflow/codec.h. */
typedef struct df_column {
    const char *text;
    const uint32_t *bounds;
    size_t stride, count;
} df_column;

typedef struct df_kernels {
    /* The text starts a record. If it ends in CR, the byte after it must be the input's. With `quoting`, the scan
     * stops at a quote that neither opens a cell, nor closes one, nor is doubled. */
    void (*find_separators)(df_str text, char delimiter, bool quoting, df_separators *found);
    /* Sets a bit for each quote, backslash and control character, which are what stop a run of plain text in a JSON
     * string, and for the bytes past the end. Writes `text.size / 64 + 3` words. Returns `is_ascii`, as above. */
    bool (*mark_string_stops)(df_str text, uint64_t *bits);
    bool (*is_utf8)(df_str text);
    /* For an int, a float, a decimal or a timestamp with no time format, as in df_records. It may give DF_NO_NUMBER for
     * any cell. */
    void (*parse_numbers)(df_column column, const df_type *type, const df_style *style, int64_t *numbers);
} df_kernels;

/* The fastest that the processor can run, or the portable one where the environment has DFLOW_PORTABLE=1. */
const df_kernels *df_choose_kernels(void);

extern const df_kernels df_portable_kernels;
/* NULL if the processor cannot run it. */
const df_kernels *df_avx2_kernels(void);

/* Fills the numbers of one cell of the records, if its type has any. `numbers` is the storage of `records->numbers`. */
void df_parse_ahead(const df_kernels *kernels, const df_records *records, size_t cell, const df_type *type,
                    int64_t *numbers);
