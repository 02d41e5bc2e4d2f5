#include "runtime/values/patterns/parser.h"

#include <dflow/strings.h>

enum { MOST_RANGES = 1 << 18 };

static bool is_octal(int byte) { return byte >= '0' && byte <= '7'; }

static bool parse_hex(df_scanner *in, uint32_t *code_point) {
    bool braced = df_scan_byte(in, '{');
    int count = 0;
    for (*code_point = 0; df_hex_value(df_scan_peek(in)) >= 0 && (braced || count < 2); count++) {
        *code_point = *code_point * 16 + (uint32_t)df_hex_value(*in->next++);
        if (*code_point > DF_LAST_CODE_POINT) return false;
    }
    return braced ? count > 0 && df_scan_byte(in, '}') : count == 2;
}

static uint32_t parse_octal(df_scanner *in, uint32_t first_digit) {
    uint32_t code_point = first_digit - '0';
    for (int count = 1; count < 3 && is_octal(df_scan_peek(in)); count++)
        code_point = code_point * 8 + (uint32_t)(*in->next++ - '0');
    return code_point;
}

/* Reads what follows the backslash at `start`. */
static bool parse_escape(df_pattern_parser *parser, const char *start, uint32_t *code_point) {
    static const char controls[DF_ASCII_COUNT] = {
        ['a'] = '\a', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t', ['v'] = '\v'};
    df_scanner *in = &parser->in;
    if (df_scan_ended(in)) return df_pattern_fail(parser, start, "at the end escapes nothing");
    int letter = (int)(*code_point = df_utf8_decode(&in->next));
    if (letter == 'x') return parse_hex(in, code_point) || df_pattern_fail(parser, start, "is not a code point in hex");
    if (letter == '0' || (is_octal(letter) && is_octal(df_scan_peek(in))))
        *code_point = parse_octal(in, *code_point);
    else if (df_is_digit(letter) || letter == 'k' || letter == 'g')
        return df_pattern_fail(parser, start, "is a backreference, which cannot be matched in linear time");
    else if (letter < DF_ASCII_COUNT && controls[letter])
        *code_point = (uint8_t)controls[letter];
    else if (letter >= DF_ASCII_COUNT || df_is_letter(letter))
        return df_pattern_fail(parser, start, "is not an escape");
    return true;
}

static bool parse_code_point(df_pattern_parser *parser, uint32_t *code_point) {
    const char *start = parser->in.next;
    *code_point = df_utf8_decode(&parser->in.next);
    return *code_point != '\\' || parser->quoting || parse_escape(parser, start, code_point);
}

/* Cases are added before negating, so that `(?i)[^a]` leaves out `A`. */
static void apply_case_and_negation(const df_pattern_parser *parser, df_buffer *ranges, bool negated) {
    if (parser->flags.ignore_case) df_ranges_add_cases(ranges);
    if (negated) df_ranges_negate(ranges);
}

/* Listing a category is slow, so each is listed once. */
static const df_char_set *find_unicode_class(df_pattern_parser *parser, df_str name) {
    const df_pattern_name *known = df_pattern_find_name(parser->classes, name);
    if (known) return known->set;
    df_buffer ranges = {0};
    if (!df_ranges_add_unicode_class(&ranges, name)) return NULL;
    parser->classes = df_pattern_add_name(parser, parser->classes, name, df_ranges_finish(&ranges, parser->arena));
    return parser->classes->set;
}

/* Moves past the next `closer`, and gives what stands before it. */
static bool scan_until(df_scanner *in, const char *closer, df_str *name) {
    const char *end = memmem(in->next, df_scan_rest(in).size, closer, strlen(closer));
    if (!end) return false;
    *name = (df_str){in->next, (size_t)(end - in->next)};
    in->next = end + strlen(closer);
    return true;
}

/* Reads what follows `\p`: one letter, or a name in braces. */
static bool parse_unicode_class(df_pattern_parser *parser, df_buffer *ranges, bool *negated) {
    df_scanner *in = &parser->in;
    df_str name = {in->next, 1};
    if (df_scan_byte(in, '{')) {
        *negated ^= df_scan_byte(in, '^');
        if (!scan_until(in, "}", &name)) return false;
    } else {
        if (!df_is_letter(df_scan_peek(in))) return false;
        in->next++;
    }
    const df_char_set *set = find_unicode_class(parser, name);
    if (set) df_ranges_add_set(ranges, set);
    return set != NULL;
}

static bool at_escaped_class(const df_scanner *in) {
    return in->end - in->next >= 2 && in->next[0] == '\\' && in->next[1] && strchr("dswpDSWP", in->next[1]);
}

static bool at_posix_class(df_scanner in) {
    if (!df_scan_text(&in, "[:")) return false;
    df_scan_byte(&in, '^');
    while (df_is_letter(df_scan_peek(&in))) in.next++;
    return df_scan_text(&in, ":]");
}

static bool parse_class_name(df_pattern_parser *parser, df_buffer *ranges, bool *negated) {
    df_scanner *in = &parser->in;
    df_str name;
    if (df_scan_text(in, "[:")) {
        *negated = df_scan_byte(in, '^');
        return scan_until(in, ":]", &name) && name.size > 1 && df_ranges_add_ascii_class(ranges, name);
    }
    char letter = (char)df_ascii_lower(in->next[1]);
    *negated = letter != in->next[1];
    in->next += 2;
    return letter == 'p' ? parse_unicode_class(parser, ranges, negated)
                         : df_ranges_add_ascii_class(ranges, (df_str){&letter, 1});
}

/* Such as `\d`, `\PL` or `[:^alpha:]`. */
static bool parse_named_class(df_pattern_parser *parser, df_buffer *ranges) {
    const char *start = parser->in.next;
    df_buffer own = {0};
    bool negated;
    if (!parse_class_name(parser, &own, &negated)) return df_pattern_fail(parser, start, "is not a known class");
    apply_case_and_negation(parser, &own, negated);
    df_buffer_append(ranges, own.data, own.size);
    parser->range_count += own.size / sizeof(df_char_range);
    df_buffer_free(&own);
    return parser->range_count <= MOST_RANGES || df_pattern_fail(parser, start, "makes the pattern too large");
}

static bool parse_range(df_pattern_parser *parser, df_buffer *ranges) {
    df_scanner *in = &parser->in;
    const char *start = in->next;
    uint32_t first, last;
    if (!parse_code_point(parser, &first)) return false;
    last = first;
    if (in->end - in->next >= 2 && in->next[1] != ']' && df_scan_byte(in, '-') && !parse_code_point(parser, &last))
        return false;
    df_ranges_add(ranges, first, last);
    return first <= last || df_pattern_fail(parser, start, "is a range that runs backwards");
}

/* Reads what follows the `[` at `start`. A `]` that comes first stands for itself. */
static bool parse_brackets(df_pattern_parser *parser, const char *start, df_buffer *ranges) {
    df_scanner *in = &parser->in;
    bool negated = df_scan_byte(in, '^');
    do {
        if (df_scan_ended(in)) return df_pattern_fail(parser, start, "has no closing ]");
        bool named = at_escaped_class(in) || at_posix_class(*in);
        if (!(named ? parse_named_class(parser, ranges) : parse_range(parser, ranges))) return false;
    } while (!df_scan_byte(in, ']'));
    apply_case_and_negation(parser, ranges, negated);
    return true;
}

static bool parse_literal(df_pattern_parser *parser, df_buffer *ranges) {
    uint32_t code_point;
    if (!parse_code_point(parser, &code_point)) return false;
    df_ranges_add(ranges, code_point, code_point);
    apply_case_and_negation(parser, ranges, false);
    return true;
}

static bool parse_ranges(df_pattern_parser *parser, df_buffer *ranges) {
    const char *start = parser->in.next;
    if (parser->quoting) return parse_literal(parser, ranges);
    if (df_scan_byte(&parser->in, '[')) return parse_brackets(parser, start, ranges);
    if (at_escaped_class(&parser->in)) return parse_named_class(parser, ranges);
    if (!df_scan_byte(&parser->in, '.')) return parse_literal(parser, ranges);
    if (!parser->flags.dot_takes_newline) df_ranges_add(ranges, '\n', '\n');
    df_ranges_negate(ranges);
    return true;
}

const df_char_set *df_pattern_parse_char(df_pattern_parser *parser) {
    df_buffer ranges = {0};
    if (parse_ranges(parser, &ranges)) return df_ranges_finish(&ranges, parser->arena);
    df_buffer_free(&ranges);
    return NULL;
}
