#include "runtime/formats/csv/survey.h"

#include <string.h>

#include "runtime/formats/line_ends.h"
#include "runtime/formats/progress.h"

bool df_survey_split(df_csv_survey *survey, char delimiter) {
    df_csv_split(&survey->record, df_str_between(survey->next, survey->end), delimiter);
    df_str raw = survey->record.raw;
    if (raw.size > DF_MAX_RECORD_BYTES) return df_fail(survey->status, DF_BAD_DATA, DF_RECORD_TOO_LONG);
    survey->needs_more |= !df_after_line_end(raw.data + raw.size, survey->end, survey->last);
    return !survey->needs_more;
}

void df_survey_pass_record(df_csv_survey *survey) {
    df_str raw = survey->record.raw;
    const char *next = df_after_line_end(raw.data + raw.size, survey->end, true);
    survey->line += df_count_line_ends(df_str_between(survey->next, next));
    survey->next = next;
}

bool df_survey_skip_blank_lines(df_csv_survey *survey) {
    while (survey->next != survey->end) {
        const char *at = survey->next;
        while (at < survey->end && *at && (*at == ' ' || strchr(survey->delimiters, *at))) at++;
        if (at < survey->end && !df_is_line_end(*at)) return true;
        /* All of them are held in memory. */
        if (at - survey->start > DF_MAX_RECORD_BYTES)
            return df_fail(survey->status, DF_BAD_DATA, "the blank lines at the start go past the limit of 16 MiB");
        const char *next = df_after_line_end(at, survey->end, survey->last);
        if (!next) break;
        survey->line += next != at;
        survey->next = next;
    }
    survey->needs_more |= !survey->last;
    return false;
}
