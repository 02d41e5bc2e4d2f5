/* A walk over the first records of a CSV input, whose delimiter may not be known yet. Each answer rests on whole lines,
 * taken in order, so it is the same however much of the input has been read. */
#pragma once

#include "runtime/formats/csv/columns.h"
#include "runtime/formats/doubts.h"

enum { DF_USUAL_DELIMITERS = 4, DF_MOST_SURVEYED_BYTES = 64 << 10 };

typedef struct df_csv_survey {
    const df_csv_codec *codec;
    df_status *status;
    df_arena scratch;
    const char *start, *next, *end; /* `next` starts a line. */
    uint32_t line;
    bool last, needs_more;
    char delimiters[DF_USUAL_DELIMITERS + 1]; /* The candidates, the likeliest first. */
    df_csv_record record;
    df_doubter doubter;
} df_csv_survey;

/* Splits the record at `next`. False if the text does not hold all of it. */
bool df_survey_split(df_csv_survey *survey, char delimiter);
void df_survey_pass_record(df_csv_survey *survey);
/* False at the end of the text. */
bool df_survey_skip_blank_lines(df_csv_survey *survey);

/* Passes the header and any title, and sets the layout by it. False after a failure, or if it needs more text. */
bool df_survey_header(df_csv_survey *survey, df_csv_layout *layout);

/* These only raise doubts. The second moves on through the first records. */
void df_survey_absent_columns(df_csv_survey *survey, const df_csv_match *match, uint32_t line);
void df_survey_values(df_csv_survey *survey, const df_csv_layout *layout);
