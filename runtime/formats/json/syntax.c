#include "runtime/formats/json/syntax.h"

#include <dflow/strings.h>
#include <string.h>

#include "runtime/formats/line_ends.h"
#include "runtime/formats/reading.h"

static const char too_deep[] = "nesting within the limit of 256 levels";

bool df_json_expect(df_json_cursor *cursor, const char *expected) {
    cursor->expected = expected;
    return false;
}

const char *df_json_syntax_reason(const df_json_cursor *cursor, df_arena *arena) {
    if (cursor->expected == too_deep) return "the JSON is nested deeper than the limit of 256 levels";
    df_str found = df_str_between(cursor->next, cursor->end);
    if (found.size > DF_JSON_LOOKAHEAD) found.size = DF_JSON_LOOKAHEAD;
    return df_arena_printf(arena, "invalid JSON: found %s, expected %s",
                           found.size ? df_excerpt(arena, found) : "its end", cursor->expected);
}

/* Zero at the end. */
DF_INLINE int peek(const df_json_cursor *cursor) { return cursor->next < cursor->end ? (uint8_t)*cursor->next : 0; }

void df_json_skip_more_space(df_json_cursor *cursor) {
    const char *next = cursor->next;
    for (; next < cursor->end; next++) {
        if (*next == ' ' || *next == '\t') continue;
        if (!df_is_line_end(*next)) break;
        cursor->line_ends += *next == '\n' || next + 1 == cursor->end || next[1] != '\n';
    }
    cursor->next = next;
}

/* Negative unless there are four hexadecimal digits. */
DF_INLINE int32_t read_hex(const char *text) {
    /* One more than each digit's value, so that all else is zero. */
    static const uint8_t digits[256] = {['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
                                        12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
    uint32_t value = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) value = value << 4 | (digits[(uint8_t)text[i]] - 1u);
    return (int32_t)value;
}

/* What a backslash and this letter stand for, or zero. */
static char short_escape(char letter) {
    static const char meanings[256] = {
        ['"'] = '"', ['\\'] = '\\', ['/'] = '/', ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'};
    return meanings[(uint8_t)letter];
}

size_t df_json_escape_size(const char *escape) {
    if (escape[1] == 'u') return read_hex(escape + 2) < 0 ? 0 : 6;
    return short_escape(escape[1]) ? 2 : 0;
}

static bool skip_escape(df_json_cursor *cursor) {
    size_t size = df_json_escape_size(cursor->next);
    if (!size || size > (size_t)(cursor->end - cursor->next))
        return df_json_expect(cursor, "an escape such as \\n, \\\\ or \\u00e9");
    cursor->next += size;
    return true;
}

DF_INLINE const char *find_string_stop(const char *text, const char *end) {
    for (; text < end; text += sizeof(uint64_t)) {
        uint64_t stops = df_json_string_stops(df_load64(text));
        if (stops) return df_word_place(text, stops, end);
    }
    return end;
}

DF_INLINE bool skip_string(df_json_cursor *cursor) {
    cursor->next++;
    for (;;) {
        cursor->next = find_string_stop(cursor->next, cursor->end);
        if (peek(cursor) == '"') break;
        if (cursor->next == cursor->end) return df_json_expect(cursor, "a closing quote");
        if (*cursor->next != '\\') return df_json_expect(cursor, "a closing quote, or an escape for this character");
        if (!skip_escape(cursor)) return false;
    }
    cursor->next++;
    return true;
}

DF_INLINE bool skip_digits(df_json_cursor *cursor) {
    const char *start = cursor->next, *next = start;
    while (next < cursor->end && (uint8_t)(*next - '0') <= 9) next++;
    cursor->next = next;
    return next != start || df_json_expect(cursor, "a digit");
}

static bool skip_number(df_json_cursor *cursor) {
    cursor->next += *cursor->next == '-';
    if (peek(cursor) == '0')
        cursor->next++;
    else if (!skip_digits(cursor))
        return false;
    if (peek(cursor) == '.') {
        cursor->next++;
        if (!skip_digits(cursor)) return false;
    }
    if ((peek(cursor) | 0x20) != 'e') return true;
    cursor->next++;
    cursor->next += peek(cursor) == '+' || peek(cursor) == '-';
    return skip_digits(cursor);
}

DF_INLINE bool skip_word(df_json_cursor *cursor, const char *word) {
    size_t size = strlen(word);
    if (size > (size_t)(cursor->end - cursor->next) || memcmp(cursor->next, word, size) != 0)
        return df_json_expect(cursor, "a value");
    cursor->next += size;
    return true;
}

bool df_json_skip_key(df_json_cursor *cursor, df_str *key) {
    df_json_skip_space(cursor);
    const char *start = cursor->next;
    if (peek(cursor) != '"') return df_json_expect(cursor, "a key in double quotes");
    if (!skip_string(cursor)) return false;
    *key = df_str_between(start, cursor->next);
    return df_json_accept(cursor, ':') || df_json_expect(cursor, "`:`");
}

static bool skip_container(df_json_cursor *cursor, bool is_object) {
    if (cursor->depth == DF_MAX_JSON_DEPTH) return df_json_expect(cursor, too_deep);
    char closer = is_object ? '}' : ']';
    cursor->next++;
    if (df_json_accept(cursor, closer)) return true;
    cursor->depth++;
    do {
        df_str part;
        if ((is_object && !df_json_skip_key(cursor, &part)) || !df_json_skip_value(cursor, &part)) return false;
    } while (df_json_accept(cursor, ','));
    cursor->depth--;
    return df_json_accept(cursor, closer) || df_json_expect(cursor, is_object ? "`,` or `}`" : "`,` or `]`");
}

DF_INLINE bool skip_any(df_json_cursor *cursor) {
    int first = peek(cursor);
    if (first == '"') return skip_string(cursor);
    if (first == '-' || (first >= '0' && first <= '9')) return skip_number(cursor);
    if (first == '{' || first == '[') return skip_container(cursor, first == '{');
    if (first == 't') return skip_word(cursor, "true");
    return first == 'f' ? skip_word(cursor, "false") : skip_word(cursor, "null");
}

bool df_json_skip_value(df_json_cursor *cursor, df_str *value) {
    df_json_skip_space(cursor);
    const char *start = cursor->next;
    bool valid = skip_any(cursor);
    *value = df_str_between(start, cursor->next);
    return valid;
}

bool df_json_skip_whole(df_json_cursor *cursor, df_str *value) {
    if (!df_json_skip_value(cursor, value)) return false;
    df_json_skip_space(cursor);
    return cursor->next == cursor->end || df_json_expect(cursor, "nothing after the value");
}

/* Passes the opening bracket or a comma. False at the closing bracket. */
static bool step_inside(df_json_cursor *cursor) {
    df_json_skip_space(cursor);
    char separator = *cursor->next++;
    if (separator == ']' || separator == '}') return false;
    df_json_skip_space(cursor);
    return *cursor->next != ']' && *cursor->next != '}';
}

bool df_json_next_item(df_json_cursor *cursor, df_str *item) {
    return step_inside(cursor) && df_json_skip_value(cursor, item);
}

bool df_json_next_member(df_json_cursor *cursor, df_str *key, df_str *value) {
    return step_inside(cursor) && df_json_skip_key(cursor, key) && df_json_skip_value(cursor, value);
}

DF_INLINE uint32_t decode_escape(const char **next) {
    const char *escape = *next;
    if (escape[1] != 'u') {
        *next += 2;
        return (uint8_t)short_escape(escape[1]);
    }
    *next += 6;
    uint32_t high = (uint32_t)read_hex(escape + 2);
    if (high >> 10 != 0xd800 >> 10 || escape[6] != '\\' || escape[7] != 'u') return high;
    uint32_t low = (uint32_t)read_hex(escape + 8);
    if (low >> 10 != 0xdc00 >> 10) return high;
    *next += 6;
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

uint32_t df_json_decode_escape(const char **next) { return decode_escape(next); }

bool df_json_unquote(df_arena *arena, df_str string, df_str *text) {
    const char *next = string.data + 1, *end = string.data + string.size - 1;
    const char *escape = find_string_stop(next, end);
    *text = df_str_between(next, end);
    if (escape == end) return true;

    char *start = df_arena_bytes(arena, text->size), *to = start;
    for (; escape != end; escape = *next == '\\' ? next : find_string_stop(next, end)) {
        to = df_str_copy(to, df_str_between(next, escape));
        next = escape;
        uint32_t code_point = decode_escape(&next);
        if (df_is_surrogate(code_point)) return false;
        *to = (char)code_point;
        to = code_point < 0x80 ? to + 1 : df_utf8_encode(to, code_point);
    }
    *text = df_str_between(start, df_str_copy(to, df_str_between(next, end)));
    return true;
}
