/* The start of a CSV input: its delimiter, and which column each field has. */
#include <string.h>

#include "runtime/formats/csv/survey.h"
#include "runtime/formats/line_ends.h"
#include "runtime/formats/style.h"

enum { MOST_SAMPLE_LINES = 16 };

static void read_delimiter_line(df_csv_survey *survey) {
    char delimiter = df_csv_named_delimiter(df_str_between(survey->next, df_find_line_end(survey->next, survey->end)));
    if (!delimiter || !df_survey_split(survey, delimiter)) return;
    df_survey_pass_record(survey);
    if (!survey->codec->delimiter) memcpy(survey->delimiters, (char[]){delimiter, '\0'}, 2);
}

/* A column for each field, but there may be more, and none for optional fields at the end. */
static void take_first_record(df_csv_survey *survey, df_csv_layout *layout) {
    size_t most = 0, count = survey->codec->field_count;
    for (const char *delimiter = survey->delimiters; *delimiter && df_survey_split(survey, *delimiter); delimiter++) {
        if (survey->record.cell_count <= most) continue;
        most = survey->record.cell_count;
        layout->delimiter = *delimiter;
    }
    while (count > most && survey->codec->fields[count - 1].type->kind == DF_OPTIONAL) count--;
    if (most > count && most <= DF_CSV_MAX_COLUMNS) count = most;
    layout->column_count = layout->needed_count = (uint32_t)count;
}

/* Drops the candidates that do not give this record a cell for each field, unless none does. Returns how many do. */
static size_t keep_fitting_delimiters(df_csv_survey *survey) {
    size_t kept = 0;
    for (const char *delimiter = survey->delimiters; *delimiter && df_survey_split(survey, *delimiter); delimiter++)
        if (survey->record.cell_count == survey->codec->field_count) survey->delimiters[kept++] = *delimiter;
    if (kept) survey->delimiters[kept] = '\0';
    return kept;
}

/* Without a header, the delimiter is the one that gives records a cell for each field. */
static bool find_delimiter(df_csv_survey *survey, df_csv_layout *layout) {
    if (!df_survey_skip_blank_lines(survey)) return !survey->needs_more;
    df_csv_layout by_first = *layout;
    take_first_record(survey, &by_first);
    const char *first = survey->next;
    uint32_t first_line = survey->line;
    size_t fitting = 0;
    for (int tried = 0; tried < MOST_SAMPLE_LINES && fitting != 1 && df_survey_skip_blank_lines(survey); tried++) {
        size_t kept = keep_fitting_delimiters(survey);
        if (survey->needs_more || survey->status->code != DF_OK) return false;
        fitting = kept ? kept : fitting;
        df_survey_pass_record(survey);
        if (survey->next - first > DF_MOST_SURVEYED_BYTES) break;
    }
    if (survey->needs_more || survey->status->code != DF_OK) return false;
    survey->next = first;
    survey->line = first_line;
    if (fitting > 1)
        return df_fail(survey->status, DF_BAD_DATA,
                       "either `%c` or `%c` could separate the cells; name the right one with `delimiter:`",
                       survey->delimiters[0], survey->delimiters[1]);
    layout->delimiter = survey->delimiters[0];
    if (!fitting) *layout = by_first;
    return true;
}

static bool survey_input(df_csv_survey *survey, df_csv_layout *layout) {
    const df_csv_codec *codec = survey->codec;
    bool is_positional = !codec->has_header || !codec->is_record;
    if (codec->delimiter) survey->delimiters[0] = codec->delimiter;
    if (codec->delimiter || (is_positional && codec->field_count < 2)) survey->delimiters[1] = '\0';
    read_delimiter_line(survey);

    uint32_t count = codec->field_count ? (uint32_t)codec->field_count : 1;
    *layout = (df_csv_layout){.delimiter = survey->delimiters[0], .column_count = count, .needed_count = count};
    if (survey->needs_more) return false;
    if (codec->has_header) return df_survey_header(survey, layout);
    return !codec->is_record || find_delimiter(survey, layout);
}

static const df_csv_layout *keep_layout(df_arena *arena, const df_csv_codec *codec, const df_csv_layout *found) {
    uint32_t *columns = DF_NEW_ARRAY(arena, uint32_t, codec->field_count);
    for (uint32_t i = 0; i < codec->field_count; i++) {
        uint32_t by_position = i < found->column_count ? i : DF_NO_COLUMN;
        columns[i] = found->columns ? found->columns[i] : by_position;
    }
    df_csv_layout *layout = DF_NEW(arena, df_csv_layout);
    *layout = *found;
    layout->columns = columns;
    layout->style = codec->style;
    layout->style.decimal_comma = layout->delimiter == ';';
    return layout;
}

bool df_csv_read_preamble(const void *codec, df_arena *arena, df_str text, bool last, df_preamble *preamble,
                          df_status *status) {
    if (!df_skip_byte_order_mark(text, last, preamble, status)) return status->code == DF_OK;
    df_csv_survey survey = {.codec = codec,
                            .status = status,
                            .start = text.data,
                            .next = text.data + preamble->bytes,
                            .end = text.data + text.size,
                            .last = last,
                            .delimiters = ",;\t|",
                            .doubter = {preamble, arena, .scratch = &survey.scratch}};
    df_csv_layout layout;
    if (survey_input(&survey, &layout) && status->code == DF_OK) preamble->layout = keep_layout(arena, codec, &layout);
    preamble->bytes = (size_t)(survey.next - text.data);
    preamble->lines = survey.line;
    if (preamble->layout) df_survey_values(&survey, preamble->layout);
    df_arena_free(&survey.scratch);
    df_buffer_free(&survey.record.storage);
    return status->code == DF_OK;
}
