/* Looks over the start of a CSV input for columns that nearly name a field, times in another unit, and numbers such as
 * 1.200 where either mark may start a fraction. */
#include "runtime/formats/csv/survey.h"
#include "runtime/formats/line_ends.h"
#include "runtime/values/scanner.h"

enum { MOST_EXAMINED_RECORDS = 128, GROUP_DIGITS = 3 };

/* How a point, or a comma, has been used in numbers. */
typedef struct Mark {
    bool starts_fractions;
    /* The first number in which it may as well set off thousands. */
    const df_field *field;
    df_str number;
    uint32_t line;
} Mark;

void df_survey_absent_columns(df_csv_survey *survey, const df_csv_match *match, uint32_t line) {
    const df_csv_codec *codec = survey->codec;
    survey->doubter.line = line;
    for (size_t i = 0, examined = 0; i < codec->field_count && examined < DF_MOST_ABSENCES_EXAMINED; i++) {
        if (match->columns[i] != DF_NO_COLUMN) continue;
        examined++;
        df_str nearest = df_csv_nearest_column(match, codec->fields[i].name);
        if (nearest.data) df_doubt_absence(&survey->doubter, &codec->fields[i], "column", nearest);
    }
}

/* `marks` are the point and the comma. */
static void note_mark(Mark marks[2], const df_field *field, df_str cell, uint32_t line) {
    df_kind kind = df_without_optional(field->type)->kind;
    if (kind != DF_FLOAT && kind != DF_DECIMAL) return;
    df_scanner in = df_scan_trimmed(cell);
    df_scan_minus(&in);
    df_str whole = df_scan_digits(&in);
    bool is_comma = df_scan_byte(&in, ',');
    if (!is_comma && !df_scan_byte(&in, '.')) return;
    Mark *mark = &marks[is_comma];
    size_t fraction_size = df_scan_digits(&in).size;
    if (!df_scan_ended(&in)) return;
    if (fraction_size != GROUP_DIGITS || !whole.size || whole.size > GROUP_DIGITS || whole.data[0] == '0')
        mark->starts_fractions = true;
    else if (!mark->field)
        *mark = (Mark){mark->starts_fractions, field, cell, line};
}

static void examine_mark(df_doubter *doubter, const Mark *mark, const Mark *other, char byte) {
    if (!mark->field || mark->starts_fractions) return;
    const df_type *type = df_without_optional(mark->field->type);
    if (!other->starts_fractions && (type->kind != DF_DECIMAL || type->scale >= GROUP_DIGITS)) return;
    doubter->line = mark->line;
    df_doubt_field(doubter, mark->field,
                   ": the `%c` in %s is read as a decimal mark; if it sets off thousands, save the file without those "
                   "separators",
                   byte, df_excerpt(doubter->scratch, mark->number));
}

/* False if the text has no further whole record. */
static bool split_next(df_csv_survey *survey, char delimiter) {
    if (survey->next == survey->end) return false;
    df_csv_split(&survey->record, df_str_between(survey->next, survey->end), delimiter);
    return df_after_line_end(survey->record.raw.data + survey->record.raw.size, survey->end, survey->last);
}

void df_survey_values(df_csv_survey *survey, const df_csv_layout *layout) {
    const df_csv_codec *codec = survey->codec;
    const df_csv_record *record = &survey->record;
    Mark marks[2] = {0};
    bool is_first = true;
    for (int count = 0; count < MOST_EXAMINED_RECORDS && (is_first || layout->style.decimal_comma) &&
                        split_next(survey, layout->delimiter);
         count++, df_survey_pass_record(survey)) {
        if (df_csv_is_blank(record)) continue;
        survey->doubter.line = survey->line;
        for (size_t i = 0; i < codec->field_count; i++) {
            if (layout->columns[i] >= record->cell_count || layout->columns[i] >= DF_CSV_MAX_COLUMNS) continue;
            df_str cell = record->cells[layout->columns[i]].text;
            if (is_first) df_examine_time(&survey->doubter, &layout->style, &codec->fields[i], cell);
            if (layout->style.decimal_comma) note_mark(marks, &codec->fields[i], cell, survey->line);
        }
        is_first = false;
    }
    examine_mark(&survey->doubter, &marks[0], &marks[1], '.');
    examine_mark(&survey->doubter, &marks[1], &marks[0], ',');
}
