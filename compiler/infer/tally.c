#include "compiler/infer/tally.h"

#include <ctype.h>
#include <string.h>

#include <dflow/decimal.h>
#include <dflow/parse.h>
#include <dflow/strings.h>

#include "runtime/formats/reading.h"
#include "runtime/formats/time_patterns.h"
#include "runtime/values/scanner.h"

enum {
    EXACT_FLOAT_DIGITS = 15,   /* A float holds every whole number of so many. */
    PRINTED_FLOAT_DIGITS = 17, /* No float is printed with more. */
    MONEY_SCALE = 2,
    THOUSANDS_DIGITS = 3,
    TELEPHONE_DIGITS = 8,
    ISO_DATE_BYTES = 10,
};

#define YEAR_2001_SECONDS INT64_C(978307200)
#define YEAR_2100_SECONDS INT64_C(4102444800)

typedef struct TimePattern {
    const char *text; /* NULL for ISO 8601, as is the format. */
    const df_time_format *format;
    size_t field_count; /* Of those that it reads. */
} TimePattern;

typedef struct TimeField {
    const Tally *tally;
    Shape *shape;
} TimeField;

/* Values. */

static bool holds(df_str text, char byte) { return memchr(text.data, byte, text.size); }

static int greater(int one, int other) { return one > other ? one : other; }

static void measure_digits(Tally *tally, df_str number) {
    int whole_digits = 0, scale = 0, digits = 0;
    bool is_fraction = false;
    for (const char *at = number.data; at < number.data + number.size && tolower((uint8_t)*at) != 'e'; at++) {
        is_fraction |= *at == '.' || *at == ',';
        if (!isdigit((uint8_t)*at)) continue;
        ++*(is_fraction ? &scale : &whole_digits);
        digits += digits || *at != '0';
    }
    bool is_code = (number.data[0] == '0' && whole_digits > 1) ||
                   (number.data[0] == '+' && !is_fraction && whole_digits >= TELEPHONE_DIGITS);
    if (is_code && !tally->code.size) tally->code = number;
    if (!tally->number_count || scale < tally->least_scale) tally->least_scale = scale;
    tally->most_scale = greater(tally->most_scale, scale);
    tally->most_whole_digits = greater(tally->most_whole_digits, whole_digits);
    tally->most_digits = greater(tally->most_digits, digits);
}

static bool is_in_this_century(int64_t seconds) { return seconds >= YEAR_2001_SECONDS && seconds <= YEAR_2100_SECONDS; }

bool tally_literal(const Census *census, Tally *tally, df_str text) {
    double number;
    int64_t whole;
    bool truth;
    if (df_parse_float(text, census->has_decimal_comma, &number) == DF_READABLE) {
        measure_digits(tally, text);
        bool is_int = df_parse_int(text, &whole) == DF_READABLE;
        tally->has_non_int |= !is_int;
        tally->has_non_seconds |= !is_int || !is_in_this_century(whole);
        tally->has_non_millis |= !is_int || !is_in_this_century(whole / 1000);
        tally->has_exponent |= holds(text, 'e') || holds(text, 'E');
        tally->has_point |= holds(text, '.');
        tally->has_comma |= holds(text, ',');
        tally->number_count++;
    } else if (text.size > 1 && df_parse_bool(text, &truth) == DF_READABLE) { /* A lone `F` is seldom false. */
        tally->bool_count++;
    } else {
        return false;
    }
    tally->count++;
    return true;
}

/* ISO 8601 takes a bare number as milliseconds, which is not meant. */
static bool is_iso(df_str text) {
    return text.size >= ISO_DATE_BYTES && text.data[4] == '-' &&
           df_parse_any_timestamp(text, NULL, &(int64_t){0}) == DF_READABLE;
}

static bool fits(const TimePattern *pattern, df_str text) {
    return pattern->format ? df_time_format_parse(pattern->format, NULL, text, &(int64_t){0}) == DF_READABLE
                           : is_iso(text);
}

static TimePattern *pattern_for(Census *census, const char *text) {
    vec_each (known, census->patterns)
        if (text && (*known)->text ? !strcmp(text, (*known)->text) : text == (*known)->text) return *known;
    df_arena *arena = census->arena;
    TimePattern *pattern = DF_NEW(arena, TimePattern);
    const char *problem = NULL;
    pattern->text = text;
    if (text) pattern->format = df_time_format_compile(arena, df_str_from_text(arena, text), &problem);
    vec_push(arena, &census->patterns, pattern);
    return pattern;
}

/* What is written as 1.2.30 or 12-10-05 is as likely to be a version or a code. */
static bool may_be_code(const char *pattern) {
    return strstr(pattern, "%y") && !strchr(pattern, '/') && !strstr(pattern, "%b") && !strstr(pattern, "%M");
}

static void find_patterns(Census *census, Tally *tally, df_str text) {
    df_time_guesses guesses =
        is_iso(text) ? (df_time_guesses){.count = 1} : df_guess_time_patterns(census->arena, text);
    for (size_t i = 0; i < guesses.count; i++)
        if (!guesses.patterns[i] || !may_be_code(guesses.patterns[i]))
            vec_push(census->arena, &tally->patterns, pattern_for(census, guesses.patterns[i]));
}

static bool lacks_offset(const TimePattern *pattern, df_str time) {
    if (pattern->text) return holds(time, ':') && !strstr(pattern->text, "%z");
    df_str clock = {time.data + ISO_DATE_BYTES, time.size - ISO_DATE_BYTES};
    return holds(clock, ':') && !holds(clock, '+') && !holds(clock, '-') && !isalpha((uint8_t)time.data[time.size - 1]);
}

bool tally_time(Census *census, Tally *tally, df_str text) {
    if (!tally->count) find_patterns(census, tally, text);
    size_t kept = 0;
    vec_each (pattern, tally->patterns)
        if (fits(*pattern, text)) tally->patterns.items[kept++] = *pattern;
    if (!kept) return false;
    tally->patterns.count = kept;
    tally->lacks_offset |= lacks_offset(tally->patterns.items[0], text);
    tally->time_count++;
    tally->count++;
    return true;
}

void tally_other(Tally *tally, df_str text) {
    if (!tally->other.data) tally->other = text;
    tally->count++;
}

static void scan_ornaments(df_scanner *in) {
    static const char *const ornaments[] = {" ", "\u00a0", "\u202f", "$", "€", "£", "¥", "%", "(", ")", "-", "−"};
    for (size_t i = 0; i < DF_COUNT(ornaments);) i = df_scan_text(in, ornaments[i]) ? 0 : i + 1;
}

static bool scan_group(df_scanner *in) {
    static const char *const separators[] = {",", ".", "'", " ", "\u00a0", "\u202f"};
    for (size_t i = 0; i < DF_COUNT(separators); i++) {
        df_scanner ahead = *in;
        if (!df_scan_text(&ahead, separators[i]) || df_scan_digits(&ahead).size != THOUSANDS_DIGITS) continue;
        *in = ahead;
        return true;
    }
    return false;
}

static bool is_dressed_number(df_str text) {
    df_scanner in = df_scan(text);
    scan_ornaments(&in);
    size_t leading_count = df_scan_digits(&in).size;
    if (!leading_count) return false;
    while (leading_count <= THOUSANDS_DIGITS && scan_group(&in)) continue;
    if (df_scan_byte(&in, '.') || df_scan_byte(&in, ',')) df_scan_digits(&in);
    scan_ornaments(&in);
    return df_scan_ended(&in);
}

bool tally_any(Census *census, Tally *tally, df_str text) {
    if (tally_literal(census, tally, text) || tally_time(census, tally, text)) return true;
    /* After any other text it no longer matters. */
    if (tally->number_count + tally->dressed_count == tally->count) tally->dressed_count += is_dressed_number(text);
    tally_other(tally, text);
    return false;
}

bool tally_is_typed(const Tally *tally) { return tally->count && !tally->other.data; }

/* Types. */

static Shape *decimal_shape(df_arena *arena, int scale, const char *note) {
    Shape *shape = shape_noted(arena, DF_DECIMAL, note);
    shape->scale = scale;
    return shape;
}

static Shape *number_shape(const Census *census, const Tally *tally) {
    df_arena *arena = census->arena;
    if (tally->code.size)
        return shape_noted(arena, DF_STRING,
                           df_arena_printf(arena, "Text, to keep %s as it is.", df_excerpt(arena, tally->code)));
    if (!tally->has_non_millis)
        return shape_noted(arena, DF_INT, "If these are milliseconds since 1970, say `timestamp`.");
    if (!tally->has_non_seconds)
        return shape_noted(arena, DF_INT, "If these are seconds since 1970, `fromSeconds` gives their time.");
    if (!tally->has_non_int) return shape_new(arena, DF_INT);
    if (tally->has_point && census->uses_decimal_comma && tally->most_scale == THOUSANDS_DIGITS)
        return shape_noted(arena, DF_STRING, "Text, since `.` may mark thousands where `,` starts a fraction.");
    if (census->has_decimal_comma && tally->most_scale == THOUSANDS_DIGITS && !tally->has_exponent)
        return shape_noted(arena, DF_FLOAT,
                           df_arena_printf(arena, "Guess: `%c` starts a fraction, and does not mark thousands.",
                                           tally->has_comma ? ',' : '.'));
    if (tally->has_exponent) return shape_new(arena, DF_FLOAT);

    bool fits_decimal = tally->most_whole_digits + tally->most_scale <= DF_DECIMAL_DIGITS;
    if (tally->most_whole_digits > EXACT_FLOAT_DIGITS || tally->most_digits > PRINTED_FLOAT_DIGITS) {
        if (!fits_decimal) return shape_noted(arena, DF_STRING, "Too many digits for any type of number.");
        return decimal_shape(arena, tally->most_scale, "Too many digits for a `float`.");
    }
    if (tally->least_scale == MONEY_SCALE && tally->most_scale == MONEY_SCALE)
        return decimal_shape(arena, MONEY_SCALE, "Guess: no value will have more than 2 fraction digits.");
    return shape_new(arena, DF_FLOAT);
}

static const char *text_note(df_arena *arena, const Tally *tally) {
    if (!tally->other.data) return "Values of several types, read as text.";
    if (tally->number_count + tally->dressed_count == tally->count)
        return df_arena_printf(arena, "Text, since %s has marks that a number cannot. `replace` them, then `as float`.",
                               df_excerpt(arena, tally->other));
    const char *most = 2 * tally->number_count >= tally->count ? "numbers"
                       : 2 * tally->bool_count >= tally->count ? "bools"
                       : 2 * tally->time_count >= tally->count ? "times"
                                                               : NULL;
    return most ? df_arena_printf(arena, "Would be %s, but for values such as %s.", most,
                                  df_excerpt(arena, tally->other))
                : NULL;
}

Shape *census_shape(Census *census, const Tally *tally) {
    df_arena *arena = census->arena;
    if (!tally->count) return shape_noted(arena, DF_STRING, "Guess: the sample has no value here.");
    if (tally->number_count == tally->count) return number_shape(census, tally);
    if (tally->bool_count == tally->count) return shape_new(arena, DF_BOOL);
    if (tally->time_count != tally->count) return shape_noted(arena, DF_STRING, text_note(arena, tally));
    Shape *shape = shape_new(arena, DF_TIMESTAMP);
    vec_push(arena, &census->time_fields, (TimeField){tally, shape});
    return shape;
}

/* The time format. */

static bool allows(const Tally *tally, const TimePattern *pattern) {
    vec_each (allowed, tally->patterns)
        if (*allowed == pattern) return true;
    return false;
}

/* ISO 8601 wins a tie, and otherwise the first. NULL if there are no times. */
static const TimePattern *commonest_pattern(const Census *census) {
    vec_each (field, census->time_fields)
        vec_each (pattern, field->tally->patterns) (*pattern)->field_count++;
    const TimePattern *best = NULL;
    vec_each (field, census->time_fields)
        vec_each (pattern, field->tally->patterns)
            if (!best || (*pattern)->field_count + !(*pattern)->text > best->field_count) best = *pattern;
    return best;
}

static void leave_as_text(df_arena *arena, const TimeField *field) {
    const char *pattern = field->tally->patterns.items[0]->text;
    field->shape->kind = DF_STRING;
    field->shape->note = pattern
                             ? df_arena_printf(arena, "A row has one time format. `parseTime` reads these by \"%s\"%s.",
                                               pattern, field->tally->patterns.count > 1 ? ", at a guess" : "")
                             : "A row has one time format. `as timestamp` reads these.";
}

void census_choose_time_format(Census *census, Proposal *proposal) {
    const TimePattern *best = commonest_pattern(census), *rival = NULL;
    if (!best) return;
    bool needs_zone = false;
    vec_each (field, census->time_fields) {
        if (!allows(field->tally, best)) {
            leave_as_text(census->arena, field);
            continue;
        }
        needs_zone |= field->tally->lacks_offset;
        vec_each (other, field->tally->patterns)
            if (*other != best && (*other)->field_count == best->field_count) rival = *other;
    }
    proposal->time_format = best->text;
    if (rival) proposal_note(proposal, "Guess: the day comes first. \"%s\" fits the sample too.", rival->text);
    if (best->text && strstr(best->text, "%y")) proposal_note(proposal, "Guess: years are from 1969 to 2068.");
    if (needs_zone) proposal_note(proposal, "Guess: times without an offset are in UTC. If not, set `zone:`.");
}
