/* Matches fields with the names of a file's columns. An exact name is taken first, then one that differs only in case,
 * and last one that also differs in spaces, underscores and hyphens. No column goes to two fields. */
#pragma once

#include "runtime/formats/name_index.h"
#include "runtime/formats/reading.h"

typedef struct df_name_match {
    uint32_t *columns; /* For each field, or DF_NO_COLUMN. */
    bool *is_taken;    /* For each column. */
    size_t matched_count;
    const df_str *doubled; /* The first field that two columns match equally well, or NULL. */
} df_name_match;

df_name_match df_match_names(df_arena *arena, df_names fields, df_names columns);
bool df_names_are_alike(df_arena *arena, df_str one, df_str other);

/* For the end of a message: "; its columns are ...". There must be one. */
const char *df_list_columns(df_arena *arena, df_names columns);
