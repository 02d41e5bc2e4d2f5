/* Finds the delimiter and the header. Each answer rests on whole lines, taken in order, so it is the same however much
 * of the input has been read. */
#include <string.h>

#include "runtime/formats/csv/columns.h"
#include "runtime/formats/csv/title.h"
#include "runtime/formats/line_ends.h"
#include "runtime/formats/style.h"

enum { MOST_TITLE_LINES = 64, MOST_TITLE_BYTES = 64 << 10, MOST_SAMPLE_LINES = 16, USUAL_DELIMITERS = 4 };

typedef struct Survey {
    const df_csv_codec *codec;
    df_status *status;
    df_arena scratch;
    const char *next, *end; /* `next` starts a line. */
    uint32_t line;
    bool last, needs_more;
    char delimiters[USUAL_DELIMITERS + 1]; /* The candidates, the likeliest first. */
    df_csv_record record;
} Survey;

/* Splits the record at `next`. False if the text does not hold all of it. */
static bool split(Survey *survey, char delimiter) {
    df_csv_split(&survey->record, df_str_between(survey->next, survey->end), delimiter);
    df_str raw = survey->record.raw;
    if (raw.size > DF_MAX_RECORD_BYTES)
        return df_fail(survey->status, DF_BAD_DATA, "the record is longer than the limit of 16 MiB");
    survey->needs_more |= !df_after_line_end(raw.data + raw.size, survey->end, survey->last);
    return !survey->needs_more;
}

static void pass_record(Survey *survey) {
    df_str raw = survey->record.raw;
    const char *next = df_after_line_end(raw.data + raw.size, survey->end, true);
    survey->line += df_count_line_ends(df_str_between(survey->next, next));
    survey->next = next;
}

/* False at the end of the text. */
static bool skip_blank_lines(Survey *survey) {
    while (survey->next != survey->end) {
        const char *at = survey->next;
        while (at < survey->end && *at && (*at == ' ' || strchr(survey->delimiters, *at))) at++;
        if (at < survey->end && !df_is_line_end(*at)) return true;
        if (!split(survey, survey->delimiters[0])) return false;
        pass_record(survey);
    }
    survey->needs_more |= !survey->last;
    return false;
}

/* Spreadsheets name their delimiter in a first line such as `sep=;`. */
static void read_delimiter_line(Survey *survey) {
    df_str line = df_str_between(survey->next, df_find_line_end(survey->next, survey->end));
    if (line.size == 7 && line.data[0] == '"' && line.data[6] == '"') line = (df_str){line.data + 1, 5};
    if (line.size != 5 || strncasecmp(line.data, "sep=", 4) != 0) return;
    char delimiter = line.data[4];
    if (delimiter == '"' || (signed char)delimiter <= 0 || !split(survey, delimiter)) return;
    pass_record(survey);
    if (!survey->codec->delimiter) memcpy(survey->delimiters, (char[]){delimiter, '\0'}, 2);
}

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
static bool try_header(Survey *survey, Header *best) {
    *best = (Header){0};
    for (const char *delimiter = survey->delimiters; *delimiter; delimiter++) {
        if (!split(survey, *delimiter)) return false;
        df_csv_match match = df_csv_match_header(&survey->scratch, survey->codec, &survey->record);
        bool is_better = match.matched_count != best->match.matched_count
                             ? match.matched_count > best->match.matched_count
                             : match.column_count > best->match.column_count;
        if (is_better) *best = (Header){match, *delimiter, survey->line};
    }
    return split(survey, best->delimiter);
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

static bool accept_header(Survey *survey, const Header *header, df_csv_layout *layout) {
    if (survey->record.has_open_quote) return df_fail(survey->status, DF_BAD_DATA, "a quote is never closed");
    if (survey->record.cell_count > DF_CSV_MAX_COLUMNS)
        return df_fail(survey->status, DF_BAD_DATA, "the header has more than the limit of %d columns",
                       DF_CSV_MAX_COLUMNS);
    const df_csv_match *match = &header->match;
    if (match->doubled) return df_csv_match_fail(&survey->scratch, survey->codec, match, survey->status);
    *layout = (df_csv_layout){.delimiter = header->delimiter,
                              .is_spaced = header->delimiter != ' ' && is_spaced(&survey->record),
                              .column_count = match->column_count,
                              .needed_count = match->needed_count,
                              .columns = match->columns};
    pass_record(survey);
    return true;
}

/* The records above the one that is being tried as a header. */
typedef struct Title {
    const char *start, *end;
    size_t record_count, bytes, widest;
} Title;

static void add_to_title(Survey *survey, Title *title, const df_csv_match *match) {
    size_t filled = count_filled(match);
    if (filled > title->widest) title->widest = filled;
    title->record_count++;
    title->bytes += survey->record.raw.size;
    pass_record(survey);
    title->end = survey->next;
}

/* It must be narrower than the header, or set apart by a blank line, or unlike rows, so that no row is lost in it. */
static bool is_title(Survey *survey, const Title *title, const Header *header) {
    bool is_one_cell = title->record_count == 1 && title->widest == 1, is_set_apart = title->end != survey->next;
    return title->widest < count_filled(&header->match) || is_one_cell || is_set_apart ||
           !df_csv_title_has_row(&survey->scratch, survey->codec, df_str_between(title->start, title->end),
                                 &header->match, header->delimiter);
}

/* The header is the first record that names the fields. A single name below rows is more likely one of their values. */
static bool find_header(Survey *survey, df_csv_layout *layout) {
    Header header, nearest = {0};
    Title title = {.start = survey->next, .end = survey->next};
    while (title.record_count < MOST_TITLE_LINES && title.bytes < MOST_TITLE_BYTES && skip_blank_lines(survey)) {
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
static bool is_single_value(Survey *survey) {
    const df_type *type = df_without_optional(survey->codec->row);
    df_reading reading = {.style = &survey->codec->style, .arena = &survey->scratch};
    df_decimal any_scalar;
    return !df_is_text(type) && !df_is_nested(type) &&
           df_read_scalar(&reading, survey->record.cells[0].text, type, &any_scalar);
}

/* Rows that are not records have one column, whatever its name. */
static bool skip_single_header(Survey *survey) {
    if (!skip_blank_lines(survey)) return !survey->needs_more;
    if (!split(survey, survey->delimiters[0])) return false;
    if (survey->record.has_open_quote) return df_fail(survey->status, DF_BAD_DATA, "a quote is never closed");
    if (survey->record.filled_count > 1)
        return df_fail(survey->status, DF_BAD_DATA, "the header has %zu columns, so the row type must be a record",
                       survey->record.filled_count);
    if (is_single_value(survey))
        return df_fail(survey->status, DF_BAD_DATA,
                       "found the value %s, expected a header; if the file has none, set `header: false`",
                       df_excerpt(&survey->scratch, survey->record.cells[0].text));
    pass_record(survey);
    return true;
}

/* A column for each field, but there may be more, and none for optional fields at the end. */
static void take_first_record(Survey *survey, df_csv_layout *layout) {
    size_t most = 0, count = survey->codec->field_count;
    for (const char *delimiter = survey->delimiters; *delimiter && split(survey, *delimiter); delimiter++) {
        if (survey->record.cell_count <= most) continue;
        most = survey->record.cell_count;
        layout->delimiter = *delimiter;
    }
    while (count > most && survey->codec->fields[count - 1].type->kind == DF_OPTIONAL) count--;
    if (most > count && most <= DF_CSV_MAX_COLUMNS) count = most;
    layout->column_count = layout->needed_count = (uint32_t)count;
}

/* Drops the candidates that do not give this record a cell for each field, unless none does. Returns how many do. */
static size_t keep_fitting_delimiters(Survey *survey) {
    size_t kept = 0;
    for (const char *delimiter = survey->delimiters; *delimiter && split(survey, *delimiter); delimiter++)
        if (survey->record.cell_count == survey->codec->field_count) survey->delimiters[kept++] = *delimiter;
    if (kept) survey->delimiters[kept] = '\0';
    return kept;
}

/* Without a header, the delimiter is the one that gives records a cell for each field. */
static bool find_delimiter(Survey *survey, df_csv_layout *layout) {
    if (!skip_blank_lines(survey)) return !survey->needs_more;
    df_csv_layout by_first = *layout;
    take_first_record(survey, &by_first);
    const char *first = survey->next;
    uint32_t first_line = survey->line;
    size_t fitting = 0;
    for (int tried = 0; tried < MOST_SAMPLE_LINES && fitting != 1 && skip_blank_lines(survey); tried++) {
        size_t kept = keep_fitting_delimiters(survey);
        if (survey->needs_more || survey->status->code != DF_OK) return false;
        fitting = kept ? kept : fitting;
        pass_record(survey);
    }
    if (survey->needs_more) return false;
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

static bool survey_input(Survey *survey, df_csv_layout *layout) {
    const df_csv_codec *codec = survey->codec;
    bool is_positional = !codec->has_header || !codec->is_record;
    if (codec->delimiter) survey->delimiters[0] = codec->delimiter;
    if (codec->delimiter || (is_positional && codec->field_count < 2)) survey->delimiters[1] = '\0';
    read_delimiter_line(survey);

    uint32_t count = codec->field_count ? (uint32_t)codec->field_count : 1;
    *layout = (df_csv_layout){.delimiter = survey->delimiters[0], .column_count = count, .needed_count = count};
    if (survey->needs_more) return false;
    if (codec->has_header) return codec->is_record ? find_header(survey, layout) : skip_single_header(survey);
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
    Survey survey = {.codec = codec,
                     .status = status,
                     .next = text.data + preamble->bytes,
                     .end = text.data + text.size,
                     .last = last,
                     .delimiters = ",;\t|"};
    df_csv_layout layout;
    if (survey_input(&survey, &layout) && status->code == DF_OK) preamble->layout = keep_layout(arena, codec, &layout);
    preamble->bytes = (size_t)(survey.next - text.data);
    preamble->lines = survey.line;
    df_arena_free(&survey.scratch);
    df_buffer_free(&survey.record.storage);
    return status->code == DF_OK;
}
