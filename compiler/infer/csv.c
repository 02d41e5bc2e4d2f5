/* CSV: its encoding, delimiter and header, and then a tally for each column. */
#include <string.h>

#include <dflow/parse.h>
#include <dflow/strings.h>

#include "compiler/infer/tally.h"
#include "runtime/formats/csv/csv.h"
#include "runtime/formats/csv/record.h"
#include "runtime/formats/line_ends.h"

enum { FIRST_RECORDS = 128, MOST_COLUMNS = 5000, FIRST_YEAR = 1800, LAST_YEAR = 2200 };

typedef struct Column {
    Tally tally;
    bool has_empty, has_null_word;
} Column;

typedef struct Survey {
    Proposal *proposal;
    const Sample *sample;
    df_str text; /* After any byte order mark and `sep=` line. */
    char delimiter;
    size_t width; /* The columns that a usual record fills. */
    Census census;
    df_csv_record record;
} Survey;

/* Takes the next record that is not blank off `rest`. One that the end of the sample cuts short does not count. */
static bool next_record(Survey *survey, df_str *rest) {
    df_csv_record *record = &survey->record;
    const char *end = rest->data + rest->size;
    while (rest->size) {
        df_csv_split(record, *rest, survey->delimiter);
        const char *next = df_after_line_end(record->raw.data + record->raw.size, end, survey->sample->is_whole);
        if (!next) return false;
        *rest = df_str_between(next, end);
        if (!df_csv_is_blank(record) && df_csv_trim(record->raw).size) return true;
    }
    return false;
}

/* How well a delimiter divides the first records. */
typedef struct Fit {
    size_t agreeing_count, cell_count, filled_count;
} Fit;

static Fit measure_fit(Survey *survey, char delimiter) {
    Fit records[FIRST_RECORDS], best = {0};
    size_t count = 0, tried = 0;
    survey->delimiter = delimiter;
    for (df_str rest = survey->text; tried < FIRST_RECORDS && next_record(survey, &rest); tried++)
        if (!survey->record.after_quote.size)
            records[count++] = (Fit){0, survey->record.cell_count, survey->record.filled_count};
    for (size_t i = 0; i < count; i++) {
        Fit fit = records[i];
        for (size_t other = 0; other < count; other++) {
            if (records[other].cell_count != fit.cell_count) continue;
            fit.agreeing_count++;
            if (records[other].filled_count > fit.filled_count) fit.filled_count = records[other].filled_count;
        }
        bool is_tie = fit.agreeing_count == best.agreeing_count;
        if (is_tie ? fit.cell_count > best.cell_count : fit.agreeing_count > best.agreeing_count) best = fit;
    }
    return best;
}

/* The delimiter that a first line such as `sep=;` names, or zero. */
static char take_delimiter_line(Survey *survey) {
    const char *end = survey->text.data + survey->text.size, *line_end = df_find_line_end(survey->text.data, end);
    char delimiter = df_csv_named_delimiter(df_str_between(survey->text.data, line_end));
    if (delimiter) survey->text = df_str_between(line_end, end);
    return delimiter;
}

/* The comma is tried last and loses a tie, since it is the likeliest to stand inside cells. */
static void choose_delimiter(Survey *survey) {
    char named[] = {take_delimiter_line(survey), '\0'}, best = ',';
    const char *rival = NULL;
    size_t most = 0;
    for (const char *each = *named ? named : "\t;|,"; *each; each++) {
        Fit fit = measure_fit(survey, *each);
        if ((fit.cell_count < 2 && !*named) || fit.agreeing_count < most) continue;
        rival = fit.agreeing_count == most ? each : NULL;
        if (!rival) best = *each;
        most = fit.agreeing_count;
    }
    if (rival)
        proposal_note(survey->proposal, "Guess: `%c` would divide the lines as evenly as this delimiter.", *rival);
    survey->width = measure_fit(survey, best).filled_count;
    if (best != ',' || rival) survey->proposal->delimiter = best;
}

/* How many of the cells of the next record are filled, and how many of those are numbers, bools or times. */
typedef struct Filling {
    size_t filled_count, value_count;
} Filling;

static Filling measure_filling(Survey *survey, df_str *rest) {
    Filling filling = {0};
    if (!next_record(survey, rest) || survey->record.cell_count > MOST_COLUMNS) return filling;
    for (size_t i = 0; i < survey->record.cell_count; i++) {
        df_str text = df_csv_trim(survey->record.cells[i].text);
        filling.filled_count += text.size > 0;
        filling.value_count += text.size && tally_any(&survey->census, &(Tally){0}, text);
    }
    return filling;
}

/* Names for groups of columns leave gaps, and stand above a fuller line of names that has values below it. */
static bool starts_with_group_names(Survey *survey, df_str text) {
    Filling groups = measure_filling(survey, &text), names = measure_filling(survey, &text);
    return groups.filled_count < names.filled_count && !names.value_count && measure_filling(survey, &text).value_count;
}

/* Leaves the likely header in `survey->record`, and returns what follows it. */
static df_str pass_title(Survey *survey, size_t *title_count) {
    const df_csv_record *record = &survey->record;
    df_str rest = survey->text;
    for (*title_count = 0; *title_count < FIRST_RECORDS; ++*title_count) {
        bool is_grouping = starts_with_group_names(survey, rest);
        if (!next_record(survey, &rest)) break;
        if (!is_grouping && record->cell_count >= survey->width && 2 * record->filled_count > survey->width)
            return rest;
    }
    *title_count = 0;
    rest = survey->text;
    next_record(survey, &rest);
    return rest;
}

/* Records of the wrong width are passed over, and left for the trial to report. */
static Column *tally_columns(Survey *survey, df_str rest, size_t least_count, size_t count) {
    Column *columns = DF_NEW_ARRAY(survey->proposal->arena, Column, count);
    const df_csv_record *record = &survey->record;
    while (next_record(survey, &rest)) {
        if (record->cell_count < least_count || record->filled_count > count) continue;
        for (size_t i = 0; i < count && i < record->cell_count; i++) {
            df_str text = df_csv_trim(record->cells[i].text);
            if (!text.size)
                columns[i].has_empty = true;
            else if (df_csv_is_usual_null(text))
                columns[i].has_null_word = true;
            else
                tally_any(&survey->census, &columns[i].tally, text);
        }
    }
    return columns;
}

static bool are_successive_years(df_str one, df_str other) {
    int64_t year, next;
    return df_parse_any_int(one, &year) == DF_READABLE && df_parse_any_int(other, &next) == DF_READABLE &&
           year >= FIRST_YEAR && year <= LAST_YEAR && next == year + 1;
}

/* A word above a column of numbers or times is proof of a header. Failing that, a value in it suggests a row. */
static bool is_header(Survey *survey, const df_str *names, const Column *columns, size_t count) {
    bool has_value = false, has_years = false;
    for (size_t i = 0; i < count; i++) {
        if (df_csv_is_usual_null(names[i])) continue;
        bool is_value = tally_any(&survey->census, &(Tally){0}, names[i]);
        if (!is_value && tally_is_typed(&columns[i].tally)) return true;
        has_value |= is_value;
        has_years |= i && are_successive_years(names[i - 1], names[i]);
    }
    bool is_likely = !has_value || has_years;
    proposal_note(survey->proposal, is_likely ? "Guess: there is a header. If not, set `header: false`."
                                              : "Guess: there is no header, since the first line looks like a row.");
    return is_likely;
}

static Shape *column_shape(Survey *survey, const Column *column) {
    Shape *shape = census_shape(&survey->census, &column->tally);
    shape->is_optional =
        column->has_empty || !column->tally.count || (column->has_null_word && shape->kind != DF_STRING);
    return shape;
}

static bool survey_columns(Survey *survey) {
    Proposal *proposal = survey->proposal;
    df_arena *arena = proposal->arena;
    size_t title_count;
    df_str body = pass_title(survey, &title_count);
    size_t named_count = survey->record.filled_count, count = named_count > survey->width ? named_count : survey->width;
    if (count > MOST_COLUMNS)
        return df_fail(proposal->status, DF_BAD_DATA, "%s has more columns than the limit of %d for `infer`",
                       survey->sample->stored.name, MOST_COLUMNS);
    df_str *names = DF_NEW_ARRAY(arena, df_str, count);
    for (size_t i = 0; i < count; i++)
        names[i] = i < named_count ? df_csv_trim(df_csv_unquote(arena, survey->record.cells[i])) : DF_STR("");

    Column *columns = tally_columns(survey, body, named_count, count);
    proposal->lacks_header = !is_header(survey, names, columns, count);
    if (proposal->lacks_header) {
        proposal->delimiter = survey->delimiter;
        columns = tally_columns(survey, survey->text, count, count);
        for (size_t i = 0; i < count; i++)
            names[i] = df_str_from_text(arena, df_arena_printf(arena, "column%zu", i + 1));
    } else if (title_count) {
        proposal_note(proposal, "Guess: what stands above the header is a title.");
    }

    for (size_t i = 0; i < count; i++) survey->census.uses_decimal_comma |= columns[i].tally.has_comma;
    Shape *row = proposal->row = shape_new(arena, DF_RECORD);
    for (size_t i = 0; i < count; i++) {
        if (names[i].size)
            vec_push(arena, &row->members, (Member){names[i], column_shape(survey, &columns[i])});
        else if (columns[i].tally.count)
            vec_push(arena, &row->omissions, df_arena_printf(arena, "Left out: column %zu, which has no name.", i + 1));
    }
    shape_simplify_names(arena, row);
    shape_keep_nameable(arena, row);
    census_choose_time_format(&survey->census, proposal);
    return true;
}

/* Text is taken for UTF-8, if perhaps damaged, when its first character outside ASCII is that. */
static bool settle_encoding(Proposal *proposal, Sample *sample) {
    df_str text = sample->text;
    if (memchr(text.data, '\0', text.size < DF_PADDING ? text.size : DF_PADDING))
        return df_fail(proposal->status, DF_BAD_DATA,
                       "%s has zero bytes, so it is not CSV, JSON, Avro or Parquet; if it is UTF-16, save it as UTF-8",
                       sample->stored.name);
    size_t ascii_size = 0;
    while (ascii_size < text.size && !(text.data[ascii_size] & 0x80)) ascii_size++;
    if (ascii_size == text.size || df_utf8_valid_size(text) > ascii_size) return true;
    proposal_note(proposal, "Guess: the encoding. The file is not UTF-8.");
    return sample_load(sample, "windows-1252", proposal->status);
}

bool propose_csv(Proposal *proposal, Sample *sample) {
    if (!settle_encoding(proposal, sample)) return false;
    Survey survey = {proposal, sample, .text = sample_unmarked_text(sample)};
    choose_delimiter(&survey);
    survey.census = (Census){proposal->arena, .has_decimal_comma = survey.delimiter == ';'};
    bool is_proposed = survey_columns(&survey);
    df_buffer_free(&survey.record.storage);
    return is_proposed;
}
