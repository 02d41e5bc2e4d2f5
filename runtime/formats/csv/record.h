/* Splits one record into cells, by the full rules.
 *
 * A cell is quoted if a quote is its first character other than a space, and then only spaces may follow the closing
 * quote. In any other cell a quote is an ordinary character. */
#pragma once

#include <dflow/arena.h>
#include <dflow/buffer.h>
#include <dflow/value.h>

typedef struct df_csv_cell {
    df_str text; /* Inside any quotes, with quotes still doubled. */
    bool is_quoted;
} df_csv_cell;

/* A zeroed record is ready, and may be split into again. Free its `storage`. */
typedef struct df_csv_record {
    df_str raw; /* Up to the line end, or to the end of the text. */
    const df_csv_cell *cells;
    size_t cell_count;   /* Of which at most DF_CSV_MAX_COLUMNS are kept. */
    size_t filled_count; /* The cells after these are empty. */
    bool has_quotes, has_open_quote;
    df_str after_quote; /* The first text that follows a closing quote in its cell, or empty. */
    df_buffer storage;
} df_csv_record;

enum { DF_CSV_MAX_COLUMNS = 1 << 18 };

void df_csv_split(df_csv_record *record, df_str text, char delimiter);

/* Delimiters alone. */
DF_INLINE bool df_csv_is_blank(const df_csv_record *record) { return !record->filled_count && !record->has_quotes; }

/* A view, unless it has doubled quotes. */
df_str df_csv_unquote(df_arena *arena, df_csv_cell cell);
/* The delimiter that a first line such as `sep=;` names, as spreadsheets write it. Zero for any other line. */
char df_csv_named_delimiter(df_str line);
/* Without the spaces and tabs around it. */
df_str df_csv_trim(df_str text);
