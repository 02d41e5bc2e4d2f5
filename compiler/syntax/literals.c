/* The values of literals. */
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utf8proc.h>

#include <dflow/time.h>

#include "compiler/syntax/builder.h"

static void refuse(Builder *builder, Span span, const char *message, const char *hint) {
    diag_hint(diag_report(&builder->mistake, RULE_SYNTAX, span, "%s", message), "%s", hint);
}

static const char *without_underscores(Builder *builder, Span token) {
    char *text = df_arena_bytes(builder->arena, token.end - token.start + 1), *next = text;
    for (uint32_t at = token.start; at < token.end; at++) {
        if (token.file->text[at] != '_') *next++ = token.file->text[at];
    }
    *next = '\0';
    return text;
}

static AstNumber read_number(const char *text) {
    char *end;
    errno = 0;
    int64_t integer = strtoll(text, &end, 10);
    bool fits_int = errno == 0 && *end == '\0';
    return (AstNumber){text, fits_int ? (double)integer : strtod(text, NULL), fits_int ? integer : 0, fits_int};
}

AstNumber build_number(Builder *builder, Span token) {
    AstNumber number = read_number(without_underscores(builder, token));
    if (isinf(number.real)) refuse(builder, token, "this number is too large", "the largest `float` is about 1.8e308");
    return number;
}

AstNumber build_negative_number(Builder *builder, AstNumber positive) {
    return read_number(df_arena_printf(builder->arena, "-%s", positive.text));
}

int build_scale(Builder *builder, Span token) {
    AstNumber number = build_number(builder, token);
    return number.fits_int && number.integer < INT_MAX ? (int)number.integer : INT_MAX;
}

static int64_t unit_microseconds(const char *unit) {
    switch (unit[0]) {
    case 'u': return 1;
    case 's': return DF_SECOND;
    case 'm': return unit[1] == 's' ? DF_SECOND / 1000 : DF_MINUTE;
    case 'h': return DF_HOUR;
    default: return DF_DAY;
    }
}

int64_t build_duration(Builder *builder, Span token) {
    char *unit;
    errno = 0;
    int64_t count = strtoll(without_underscores(builder, token), &unit, 10), microseconds;
    if (errno == 0 && !__builtin_mul_overflow(count, unit_microseconds(unit), &microseconds)) return microseconds;
    refuse(builder, token, "this duration is too long", "the longest is about 292,000 years");
    return 0;
}

/* Takes a separator and the digits after it. */
static int take_part(const char **text) {
    int part = 0;
    while (*++*text >= '0' && **text <= '9') part = part * 10 + (**text - '0');
    return part;
}

static int64_t take_fraction(const char **text) {
    if (**text != '.') return 0;
    const char *point = *text;
    int64_t microseconds = take_part(text);
    for (ptrdiff_t digits = *text - point - 1; digits < 6; digits++) microseconds *= 10;
    return microseconds;
}

/* `timegm` carries what is out of range into the next larger field, which gives it away. */
static bool seconds_since_epoch(struct tm written, int64_t *seconds) {
    struct tm carried = written;
    *seconds = timegm(&carried);
    return carried.tm_mon == written.tm_mon && carried.tm_mday == written.tm_mday &&
           carried.tm_hour == written.tm_hour && carried.tm_min == written.tm_min;
}

int64_t build_timestamp(Builder *builder, Span token) {
    const char *text = df_arena_text(builder->arena, span_text(token), token.end - token.start);
    struct tm written = {0};
    written.tm_year = take_part(&text) - 1900;
    written.tm_mon = take_part(&text) - 1;
    written.tm_mday = take_part(&text);
    if (*text == 'T') {
        written.tm_hour = take_part(&text);
        written.tm_min = take_part(&text);
        written.tm_sec = take_part(&text);
    }
    int64_t fraction = take_fraction(&text), seconds;
    int sign = (*text == '+') - (*text == '-');
    int hours = sign ? take_part(&text) : 0, minutes = sign ? take_part(&text) : 0;
    if (!seconds_since_epoch(written, &seconds) || hours > 23 || minutes > 59)
        refuse(builder, token, "there is no such date or time",
               "the order is year, month, day: `@2026-12-31T23:59:59Z`");
    return seconds * DF_SECOND + fraction - sign * (hours * DF_HOUR + minutes * DF_MINUTE);
}

static char escaped(char letter) {
    switch (letter) {
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    case '0': return '\0';
    default: return letter;
    }
}

/* Reads the `\u{...}` with which `*rest` starts. Returns how many bytes it wrote. */
static size_t take_code_point(Builder *builder, Span *rest, char *bytes) {
    char *brace;
    utf8proc_int32_t code_point = (utf8proc_int32_t)strtol(span_text(*rest) + strlen("\\u{"), &brace, 16);
    Span escape = {rest->file, rest->start, (uint32_t)(brace + 1 - rest->file->text)};
    rest->start = escape.end;
    if (utf8proc_codepoint_valid(code_point)) return (size_t)utf8proc_encode_char(code_point, (uint8_t *)bytes);
    refuse(builder, escape, "this is not a Unicode character", "code points run to 10FFFF, leaving out D800 to DFFF");
    return 0;
}

df_str build_text(Builder *builder, Span token) {
    char *bytes = df_arena_bytes(builder->arena, token.end - token.start + 1);
    size_t size = 0;
    for (Span rest = token; rest.start < rest.end;) {
        const char *next = span_text(rest);
        if (next[0] != '\\') {
            bytes[size++] = next[0];
            rest.start++;
        } else if (next[1] != 'u') {
            bytes[size++] = escaped(next[1]);
            rest.start += 2;
        } else {
            size += take_code_point(builder, &rest, bytes + size);
        }
    }
    bytes[size] = '\0';
    return (df_str){bytes, size};
}

df_str build_raw_text(Builder *builder, Span token) {
    size_t fence = span_text(token)[1] == '#' ? 2 : 1, size = token.end - token.start - 1 - 2 * fence;
    return (df_str){df_arena_text(builder->arena, span_text(token) + 1 + fence, size), size};
}
