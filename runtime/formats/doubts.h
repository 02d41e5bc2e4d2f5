/* Warnings on input that the rules read without complaint, but probably not as it was meant. They rest on the start of
 * an input alone, so they cost nothing for each row. */
#pragma once

#include "runtime/formats/reading.h"

/* Finding what a name is near to takes a pass over all others, so only so many absent fields are looked into. */
enum { DF_MOST_ABSENCES_EXAMINED = 32 };

typedef struct df_doubter {
    df_preamble *preamble;
    df_arena *arena; /* For the doubts. */
    df_arena *scratch;
    uint32_t line;
} df_doubter;

/* The text follows the name of the field. */
DF_PRINTF(3) void df_doubt_field(df_doubter *doubter, const df_field *field, const char *format, ...);
/* For an optional field that nothing is named after. `what` is "column" or "key". */
void df_doubt_absence(df_doubter *doubter, const df_field *field, const char *what, df_str nearest);
/* For any field: doubts a timestamp that is read as milliseconds but looks like something else. */
void df_examine_time(df_doubter *doubter, const df_style *style, const df_field *field, df_str text);
