/* Matches the fields of a row type with the names in a header. */
#pragma once

#include "runtime/formats/csv/csv.h"
#include "runtime/formats/csv/record.h"

/* All of it lives in the arena that it was made in. */
typedef struct df_csv_match {
    const df_str *names; /* Of the columns. */
    uint32_t column_count, needed_count;
    uint32_t *columns;    /* As in df_csv_layout. */
    const bool *is_taken; /* For each column. */
    size_t matched_count;
    const df_field *missing; /* The first that is not optional and has no column, or NULL. */
    const df_field *doubled; /* The first that two columns match equally well, or NULL. */
} df_csv_match;

df_csv_match df_csv_match_header(df_arena *arena, const df_csv_codec *codec, const df_csv_record *header);

DF_INLINE bool df_csv_match_is_complete(const df_csv_codec *codec, const df_csv_match *match) {
    return !match->missing && (match->matched_count || !codec->field_count);
}

/* The column that no field takes and that is nearly `name`. Its data is NULL if there is none. */
df_str df_csv_nearest_column(const df_csv_match *match, df_str name);

/* Says what is wrong with a match that is incomplete or has a doubled column. Returns false. */
bool df_csv_match_fail(df_arena *arena, const df_csv_codec *codec, const df_csv_match *match, df_status *status);
