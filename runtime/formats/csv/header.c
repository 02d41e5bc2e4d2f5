/* Finds the header, and tells a title above it from rows. */
#include "runtime/formats/csv/survey.h"
#include "runtime/formats/line_ends.h"

enum { MOST_TITLE_LINES = 64 };

static size_t count_filled(const df_csv_match *match) {
    size_t count = 0;
    for (uint32_t column = 0; column < match->column_count; column++) count += match->names[column].size != 0;
    return count;
}

typedef struct Header {
    df_csv_match match;
    char delimiter;
    uint32_t line;
} Header;

/* Tries the record at `next` as a header, and leaves it split by the delimiter that does best. */
static bool try_header(df_csv_survey *survey, Header *best) {
    *best = (Header){0};
    for (const char *delimiter = survey->delimiters; *delimiter; delimiter++) {
        if (!df_survey_split(survey, *delimiter)) return false;
        df_csv_match match = df_csv_match_header(&survey->scratch, survey->codec, &survey->record);
        bool is_better = match.matched_count != best->match.matched_count
                             ? match.matched_count > best->match.matched_count
                             : match.column_count > best->match.column_count;
        if (is_better) *best = (Header){match, *delimiter, survey->line};
    }
    return df_survey_split(survey, best->delimiter);
}

/* As in `id, name, price`. */
static bool is_spaced(const df_csv_record *header) {
    for (size_t i = 0; i < header->cell_count; i++) {
        df_csv_cell cell = header->cells[i];
        size_t space_count =
            cell.is_quoted ? i > 0 && cell.text.data[-2] == ' ' : cell.text.size - df_csv_trim(cell.text).size;
        if (space_count != (i > 0) || (i > 0 && !cell.is_quoted && cell.text.data[0] != ' ')) return false;
    }
    return header->cell_count > 1;
}

static bool accept_header(df_csv_survey *survey, const Header *header, df_csv_layout *layout) {
    if (survey->record.has_open_quote) return df_fail(survey->status, DF_BAD_DATA, "a quote is never closed");
    if (survey->record.cell_count > DF_CSV_MAX_COLUMNS)
        return df_fail(survey->status, DF_BAD_DATA, "the header has more than the limit of %d columns",
                       DF_CSV_MAX_COLUMNS);
    const df_csv_match *match = &header->match;
    if (match->doubled) return df_csv_match_fail(&survey->scratch, survey->codec, match, survey->status);
    df_survey_absent_columns(survey, match, header->line);
    *layout = (df_csv_layout){.delimiter = header->delimiter,
                              .is_spaced = header->delimiter != ' ' && is_spaced(&survey->record),
                              .column_count = match->column_count,
                              .needed_count = match->needed_count,
                              .columns = match->columns};
    df_survey_pass_record(survey);
    return true;
}

/* The records above the one that is being tried as a header. */
typedef struct Title {
    const char *start, *end;
    size_t record_count, bytes, widest;
} Title;

static void add_to_title(df_csv_survey *survey, Title *title, const df_csv_match *match) {
    size_t filled = count_filled(match);
    if (filled > title->widest) title->widest = filled;
    title->record_count++;
    title->bytes += survey->record.raw.size;
    df_survey_pass_record(survey);
    title->end = survey->next;
}

/* Whether it has the cells of a row under this header, and fits a field that is not text if there is one. */
static bool resembles_row(df_reading *reading, const df_csv_codec *codec, const df_csv_match *header,
                          const df_csv_record *record) {
    if (record->cell_count < header->needed_count || record->filled_count > header->column_count) return false;
    bool is_all_text = true;
    for (size_t i = 0; i < codec->field_count; i++) {
        const df_type *type = df_without_optional(codec->fields[i].type);
        uint32_t column = header->columns[i];
        if (column == DF_NO_COLUMN || df_is_text(type) || df_is_nested(type)) continue;
        is_all_text = false;
        df_decimal any_scalar;
        if (df_read_scalar(reading, record->cells[column].text, type, &any_scalar)) return true;
    }
    return is_all_text;
}

/* Rows stand above the header in a file that was sorted with it. */
static bool title_has_row(df_arena *arena, const df_csv_codec *codec, df_str title, const df_csv_match *header,
                          char delimiter) {
    df_style style = codec->style;
    style.decimal_comma = delimiter == ';';
    df_reading reading = {.style = &style, .arena = arena};
    df_csv_record record = {0};
    bool has_row = false;
    for (const char *next = title.data, *end = next + title.size; next != end && !has_row;) {
        df_csv_split(&record, df_str_between(next, end), delimiter);
        has_row = !df_csv_is_blank(&record) && resembles_row(&reading, codec, header, &record);
        next = df_after_line_end(record.raw.data + record.raw.size, end, true);
    }
    df_buffer_free(&record.storage);
    return has_row;
}

/* It must be narrower than the header, or set apart by a blank line, or unlike rows, so that no row is lost in it. */
static bool is_title(df_csv_survey *survey, const Title *title, const Header *header) {
    bool is_one_cell = title->record_count == 1 && title->widest == 1, is_set_apart = title->end != survey->next;
    return title->widest < count_filled(&header->match) || is_one_cell || is_set_apart ||
           !title_has_row(&survey->scratch, survey->codec, df_str_between(title->start, title->end), &header->match,
                          header->delimiter);
}

/* The header is the first record that names the fields. A single name below rows is more likely one of their values. */
static bool find_header(df_csv_survey *survey, df_csv_layout *layout) {
    Header header, nearest = {0};
    Title title = {.start = survey->next, .end = survey->next};
    while (title.record_count < MOST_TITLE_LINES && title.bytes < DF_MOST_SURVEYED_BYTES &&
           df_survey_skip_blank_lines(survey)) {
        if (!try_header(survey, &header)) return false;
        if (!df_csv_match_is_complete(survey->codec, &header.match)) {
            if (!nearest.delimiter || header.match.matched_count > nearest.match.matched_count) nearest = header;
        } else if (is_title(survey, &title, &header)) {
            return accept_header(survey, &header, layout);
        } else if (header.match.matched_count > 1) {
            return df_fail(survey->status, DF_BAD_DATA,
                           "the header stands below lines that look like rows; move it to the top, or if they are a "
                           "title, leave a blank line after them");
        }
        add_to_title(survey, &title, &header.match);
    }
    if (survey->needs_more || !nearest.delimiter) return !survey->needs_more;
    survey->line = nearest.line;
    return df_csv_match_fail(&survey->scratch, survey->codec, &nearest.match, survey->status);
}

/* Where the rows are text, there is no telling. */
static bool is_single_value(df_csv_survey *survey) {
    const df_type *type = df_without_optional(survey->codec->row);
    df_reading reading = {.style = &survey->codec->style, .arena = &survey->scratch};
    df_decimal any_scalar;
    return !df_is_text(type) && !df_is_nested(type) &&
           df_read_scalar(&reading, survey->record.cells[0].text, type, &any_scalar);
}

/* Rows that are not records have one column, whatever its name. */
static bool skip_single_header(df_csv_survey *survey) {
    if (!df_survey_skip_blank_lines(survey)) return !survey->needs_more;
    if (!df_survey_split(survey, survey->delimiters[0])) return false;
    if (survey->record.has_open_quote) return df_fail(survey->status, DF_BAD_DATA, "a quote is never closed");
    if (survey->record.filled_count > 1)
        return df_fail(survey->status, DF_BAD_DATA, "the header has %zu columns, so the row type must be a record",
                       survey->record.filled_count);
    if (is_single_value(survey))
        return df_fail(survey->status, DF_BAD_DATA,
                       "found the value %s, expected a header; if the file has none, set `header: false`",
                       df_excerpt(&survey->scratch, survey->record.cells[0].text));
    df_survey_pass_record(survey);
    return true;
}

bool df_survey_header(df_csv_survey *survey, df_csv_layout *layout) {
    return survey->codec->is_record ? find_header(survey, layout) : skip_single_header(survey);
}
