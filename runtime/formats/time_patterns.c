#include "runtime/formats/time_patterns.h"

#include <dflow/parse.h>
#include <dflow/strings.h>
#include <dflow/time.h>

#include "runtime/values/scanner.h"

enum { MOST_DATE_PARTS = 4, FULL_YEAR_DIGITS = 4, LONGEST_TIME_BYTES = 64 };

/* Seconds since 1970 at the start of those years, and the days that a spreadsheet counts up to them. */
#define YEAR_1990_SECONDS INT64_C(631152000)
#define YEAR_2050_SECONDS INT64_C(2524608000)
enum { YEAR_1990_SERIAL = 32874, YEAR_2050_SERIAL = 54789 };

typedef struct Date {
    char kinds[MOST_DATE_PARTS + 1]; /* For each part: `Y` four digits, `n` other digits, `a` letters. */
    df_str marks[MOST_DATE_PARTS];   /* What follows each. */
} Date;

/* The directives that parts of those kinds may stand for. */
static const struct {
    const char *kinds, *directives;
} orders[] = {{"Ynn", "Ymd"}, {"nnY", "dmY"}, {"nnY", "mdY"}, {"nnn", "dmy"},   {"nnn", "mdy"},  {"naY", "dbY"},
              {"nan", "dby"}, {"anY", "bdY"}, {"Yan", "Ybd"}, {"anaY", "adbY"}, {"aanY", "abdY"}};

static void scan_marks(df_scanner *in) {
    while (df_scan_peek(in) > 0 && strchr("/.-, ", *in->next)) in->next++;
}

static bool starts_clock(df_scanner in) { return df_scan_digits(&in).size && df_scan_byte(&in, ':'); }

static bool scan_date(df_scanner *in, Date *date) {
    for (size_t part = 0; !df_scan_ended(in) && !starts_clock(*in); part++) {
        if (part == MOST_DATE_PARTS) return false;
        const char *start = in->next;
        size_t digit_count = df_scan_digits(in).size;
        while (!digit_count && df_is_letter(df_scan_peek(in))) in->next++;
        if (in->next == start) return false;
        date->kinds[part] = (char)(digit_count == FULL_YEAR_DIGITS ? 'Y' : digit_count ? 'n' : 'a');
        start = in->next;
        if (!digit_count || !df_scan_byte(in, 'T')) scan_marks(in);
        date->marks[part] = df_scan_since(in, start);
    }
    return true;
}

/* Three numbers are a date only with the same mark between them, and nobody writes the month first with points. */
static bool is_usual(const Date *date, const char *directives) {
    if (strchr(date->kinds, 'a')) return true;
    df_str mark = date->marks[0];
    return mark.size == 1 && df_str_equal(mark, date->marks[1]) &&
           strchr(*directives == 'm' ? "/-" : "/-.", *mark.data);
}

static bool scan_marked_number(df_scanner *in, char mark) { return df_scan_byte(in, mark) && df_scan_digits(in).size; }

static const char *clock_pattern(df_arena *arena, df_scanner in) {
    if (!df_scan_digits(&in).size || !scan_marked_number(&in, ':')) return "";
    const char *seconds = !scan_marked_number(&in, ':') ? "" : scan_marked_number(&in, '.') ? ":%S.%f" : ":%S";
    df_scanner ahead = in;
    df_scan_blanks(&ahead);
    bool counts_to_12 = df_scan_word(&ahead, "am") || df_scan_word(&ahead, "pm");
    if (counts_to_12) in = ahead;
    const char *offset = df_scan_ended(&in) ? "" : df_is_blank(*in.next) ? " %z" : "%z";
    return df_arena_printf(arena, counts_to_12 ? "%%I:%%M%s %%p%s" : "%%H:%%M%s%s", seconds, offset);
}

static const char *whole_pattern(df_arena *arena, const Date *date, const char *directives, const char *clock) {
    const char *pattern = clock;
    for (size_t part = strlen(directives); part-- > 0;)
        pattern = df_arena_printf(arena, "%%%c%.*s%s", directives[part], (int)date->marks[part].size,
                                  date->marks[part].data, pattern);
    return pattern;
}

static bool reads(df_arena *scratch, const char *pattern, df_str text, int64_t *instant) {
    const char *problem = NULL;
    const df_time_format *format = df_time_format_compile(scratch, df_str_from_text(scratch, pattern), &problem);
    return format && df_time_format_parse(format, NULL, text, instant) == DF_READABLE;
}

df_time_guesses df_guess_time_patterns(df_arena *arena, df_str text) {
    df_time_guesses guesses = {0};
    df_scanner in = df_scan_trimmed(text);
    Date date = {0};
    if (text.size > LONGEST_TIME_BYTES || !scan_date(&in, &date)) return guesses;
    df_arena scratch = {0};
    for (size_t i = 0; i < DF_COUNT(orders); i++) {
        if (strcmp(orders[i].kinds, date.kinds) != 0 || !is_usual(&date, orders[i].directives)) continue;
        const char *pattern = whole_pattern(&scratch, &date, orders[i].directives, clock_pattern(&scratch, in));
        if (reads(&scratch, pattern, text, &(int64_t){0}))
            guesses.patterns[guesses.count++] = df_arena_text(arena, pattern, strlen(pattern));
    }
    df_arena_free(&scratch);
    return guesses;
}

/* NULL unless the number is a time of these decades by one of the patterns that have no marks. */
static const char *pattern_of_number(df_str number) {
    static const struct {
        const char *pattern;
        size_t size; /* Or 0 for any. */
    } compact[] = {{"%Y%m%d", 8}, {"%Y%m%d%H%M", 12}, {"%Y%m%d%H%M%S", 14}, {"%s", 0}, {"%s.%f", 0}};
    df_arena scratch = {0};
    const char *found = NULL;
    for (size_t i = 0; i < DF_COUNT(compact) && !found; i++) {
        int64_t instant;
        if ((!compact[i].size || compact[i].size == number.size) &&
            reads(&scratch, compact[i].pattern, number, &instant) && instant >= YEAR_1990_SECONDS * DF_SECOND &&
            instant < YEAR_2050_SECONDS * DF_SECOND)
            found = compact[i].pattern;
    }
    df_arena_free(&scratch);
    return found;
}

const char *df_other_reading_of_time(df_arena *arena, df_str text) {
    double number;
    if (df_parse_any_float(text, true, &number) != DF_READABLE) return NULL;
    if (number >= YEAR_1990_SERIAL && number < YEAR_2050_SERIAL)
        return "if it is a spreadsheet's count of days, give the column a date format there and save it again";
    df_scanner in = df_scan_trimmed(text);
    const char *pattern = pattern_of_number(df_scan_rest(&in));
    if (!pattern) return NULL;
    return df_arena_printf(arena, "if it %s, set `timeFormat: \"%s\"`",
                           pattern[1] == 's' ? "counts seconds" : "spells a date", pattern);
}
