#include "runtime/values/time/duration.h"

#include <dflow/print.h>
#include <dflow/time.h>

#include "runtime/values/numbers/numeral.h"
#include "runtime/values/scanner.h"

enum { MILLISECOND_DIGITS = 3 };

static const struct unit {
    const char *name;
    int64_t size;
} units[] = {{"d", DF_DAY}, {"h", DF_HOUR}, {"m", DF_MINUTE}, {"s", DF_SECOND}, {"ms", DF_MILLISECOND}, {"us", 1}};

static const struct unit *find_unit(df_str name) {
    for (const struct unit *unit = units; unit < units + DF_COUNT(units); unit++)
        if (name.size == strlen(unit->name) && memcmp(name.data, unit->name, name.size) == 0) return unit;
    return NULL;
}

df_text_problem df_parse_duration_literal(df_str text, int64_t *value) {
    df_scanner in = df_scan_trimmed(text);
    int sign = df_scan_minus(&in) ? -1 : 1;
    int64_t count = 0;
    bool overflowed = false;
    do {
        int digit;
        if (!df_scan_number(&in, 1, 1, &digit)) return DF_TEXT_MALFORMED;
        overflowed |= __builtin_mul_overflow(count, 10, &count) || __builtin_add_overflow(count, sign * digit, &count);
    } while (df_scan_byte(&in, '_') || df_is_digit(df_scan_peek(&in)));

    const struct unit *unit = find_unit(df_scan_rest(&in));
    if (!unit) return DF_TEXT_MALFORMED;
    return overflowed || __builtin_mul_overflow(count, unit->size, value) ? DF_TEXT_OUT_OF_RANGE : DF_READABLE;
}

df_text_problem df_parse_duration(df_str text, bool comma, int64_t *value) {
    df_text_problem problem = df_parse_scaled_int(text, MILLISECOND_DIGITS, comma, value);
    return problem == DF_TEXT_MALFORMED ? df_parse_duration_literal(text, value) : problem;
}

char *df_print_duration(char *to, int64_t value) {
    if (value % DF_MILLISECOND == 0) return df_print_int(to, value / DF_MILLISECOND);
    char *end = df_print_decimal(to, value, MILLISECOND_DIGITS);
    while (end[-1] == '0') end--;
    return end;
}

char *df_print_duration_literal(char *to, int64_t value) {
    if (value == 0) return stpcpy(to, "0s");
    const struct unit *unit = units;
    while (value % unit->size) unit++;
    return stpcpy(df_print_int(to, value / unit->size), unit->name);
}
