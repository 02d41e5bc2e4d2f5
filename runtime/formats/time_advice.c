#include "runtime/formats/time_advice.h"

#include "runtime/values/scanner.h"

enum { MONTHS = 12, FULL_YEAR_DIGITS = 4 };

/* Three numbers with the same mark between them. */
typedef struct Date {
    int numbers[3];
    size_t digit_counts[3];
    char mark;
} Date;

static bool scan_date(df_scanner *in, Date *date) {
    for (int i = 0; i < 3; i++) {
        if (i == 1) date->mark = (char)df_scan_peek(in);
        if (i > 0 && !df_scan_byte(in, date->mark)) return false;
        const char *start = in->next;
        if (!df_scan_number(in, 1, FULL_YEAR_DIGITS, &date->numbers[i])) return false;
        date->digit_counts[i] = df_scan_since(in, start).size;
    }
    return date->mark == '/' || date->mark == '.' || date->mark == '-';
}

static bool scan_marked_number(df_scanner *in, char mark) { return df_scan_byte(in, mark) && df_scan_digits(in).size; }

/* The pattern of all that follows a date, or NULL unless that is a plain time of day. */
static const char *clock_pattern(df_arena *arena, df_scanner in) {
    if (df_scan_ended(&in)) return "";
    if (!scan_marked_number(&in, ' ') || !scan_marked_number(&in, ':')) return NULL;
    const char *seconds = !scan_marked_number(&in, ':') ? "" : scan_marked_number(&in, '.') ? ":%S.%f" : ":%S";
    if (df_scan_ended(&in)) return df_arena_printf(arena, " %%H:%%M%s", seconds);
    df_scan_blanks(&in);
    bool counts_to_12 = df_scan_rest_is(in, "am") || df_scan_rest_is(in, "pm");
    return counts_to_12 ? df_arena_printf(arena, " %%I:%%M%s %%p", seconds) : NULL;
}

/* `order` has a directive's letter for each number. */
static const char *setting(df_arena *arena, const char order[3], char mark, const char *clock) {
    return df_arena_printf(arena, "`timeFormat: \"%%%c%c%%%c%c%%%c%s\"`", order[0], mark, order[1], mark, order[2],
                           clock);
}

static const char *example(df_arena *arena, df_str text) {
    df_scanner in = df_scan_trimmed(text);
    Date date = {0};
    const char *clock = scan_date(&in, &date) ? clock_pattern(arena, in) : NULL;
    if (!clock) return setting(arena, "dmY", '/', "");
    if (date.digit_counts[0] == FULL_YEAR_DIGITS) return setting(arena, "Ymd", date.mark, clock);

    bool has_full_year = date.digit_counts[2] == FULL_YEAR_DIGITS;
    const char *day_first = setting(arena, has_full_year ? "dmY" : "dmy", date.mark, clock);
    const char *month_first = setting(arena, has_full_year ? "mdY" : "mdy", date.mark, clock);
    if (date.numbers[0] > MONTHS) return day_first;
    return date.numbers[1] > MONTHS ? month_first : df_arena_printf(arena, "%s or %s", day_first, month_first);
}

const char *df_time_format_advice(df_arena *arena, df_str text) {
    return df_arena_printf(arena, "; say how dates are written, as in %s", example(arena, text));
}
