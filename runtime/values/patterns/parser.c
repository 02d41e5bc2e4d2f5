#include "runtime/values/patterns/parser.h"

#include <dflow/strings.h>

#include "runtime/values/messages.h"

enum { MOST_COPIES = 1000, MOST_DEPTH = 1000, MOST_GROUPS = 1000, LONGEST_PATTERN = 64 << 10 };

bool df_pattern_fail(df_pattern_parser *parser, const char *start, const char *complaint) {
    df_shown part = df_show_text(df_scan_since(&parser->in, start));
    parser->problem = df_arena_printf(parser->arena, "%s %s", part.text, complaint);
    return false;
}

static df_pattern_node *fail(df_pattern_parser *parser, const char *start, const char *complaint) {
    df_pattern_fail(parser, start, complaint);
    return NULL;
}

const df_pattern_name *df_pattern_find_name(const df_pattern_name *names, df_str name) {
    while (names && !df_str_equal(names->name, name)) names = names->earlier;
    return names;
}

const df_pattern_name *df_pattern_add_name(df_pattern_parser *parser, const df_pattern_name *names, df_str name,
                                           const df_char_set *set) {
    df_pattern_name *added = DF_NEW(parser->arena, df_pattern_name);
    *added = (df_pattern_name){names, name, set};
    return added;
}

static df_pattern_node *new_node(df_pattern_parser *parser, df_pattern_node contents) {
    df_pattern_node *node = DF_NEW(parser->arena, df_pattern_node);
    *node = contents;
    node->copies = 1;
    return node;
}

/* Returns the parent, or NULL if the child failed. */
static df_pattern_node *adopt(df_pattern_node *parent, df_pattern_node *child) {
    if (!child) return NULL;
    child->previous = parent->last_child;
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
    parent->last_child = child;
    if (child->copies > parent->copies) parent->copies = child->copies;
    return parent;
}

static df_pattern_node *parse_choice(df_pattern_parser *parser);

static df_pattern_node *parse_capture(df_pattern_parser *parser) {
    df_pattern_node *group = new_node(parser, (df_pattern_node){DF_NODE_GROUP, .group = parser->group_count++});
    return adopt(group, parse_choice(parser));
}

/* name: word-character+ ">" */
static bool parse_group_name(df_pattern_parser *parser, const char *start) {
    df_scanner *in = &parser->in;
    const char *first = in->next;
    for (int byte; byte = df_scan_peek(in), df_is_letter(byte) || df_is_digit(byte) || byte == '_';) in->next++;
    df_str name = df_scan_since(in, first);
    if (name.size == 0 || !df_scan_byte(in, '>')) return df_pattern_fail(parser, start, "needs a name and then >");
    if (df_pattern_find_name(parser->groups, name))
        return df_pattern_fail(parser, start, "names a group a second time");
    parser->groups = df_pattern_add_name(parser, parser->groups, name, NULL);
    return true;
}

static bool *find_flag(df_pattern_flags *flags, int letter) {
    switch (letter) {
    case 'i': return &flags->ignore_case;
    case 'm': return &flags->multiline;
    case 's': return &flags->dot_takes_newline;
    case 'U': return &flags->lazy;
    default: return NULL;
    }
}

static bool scan_flag_run(df_scanner *in, df_pattern_flags *flags, bool value) {
    const char *start = in->next;
    for (bool *flag; (flag = find_flag(flags, df_scan_peek(in))); in->next++) *flag = value;
    return in->next > start;
}

/* flags: "(?" [imsU]* ("-" [imsU]+)? closer. Changes nothing unless all of that is there. */
static bool scan_flags(df_pattern_parser *parser, char closer) {
    df_scanner in = parser->in;
    df_pattern_flags flags = parser->flags;
    if (!df_scan_text(&in, "(?")) return false;
    scan_flag_run(&in, &flags, true);
    if ((df_scan_byte(&in, '-') && !scan_flag_run(&in, &flags, false)) || !df_scan_byte(&in, closer)) return false;
    parser->in = in;
    parser->flags = flags;
    return true;
}

static df_pattern_node *parse_group_body(df_pattern_parser *parser, const char *start) {
    df_scanner *in = &parser->in;
    if (scan_flags(parser, ':')) return parse_choice(parser);
    in->next++;
    if (df_scan_text(in, "?=") || df_scan_text(in, "?!") || df_scan_text(in, "?<=") || df_scan_text(in, "?<!"))
        return fail(parser, start, "starts lookaround, which RE2's syntax does not have");
    if (df_scan_text(in, "?P="))
        return fail(parser, start, "starts a backreference, which cannot be matched in linear time");
    if (df_scan_text(in, "?P<") || df_scan_text(in, "?<")) {
        if (!parse_group_name(parser, start)) return NULL;
    } else if (df_scan_byte(in, '?')) {
        return fail(parser, start, "must be followed by a colon, a <name> or flags out of i, m, s and U");
    }
    if (parser->group_count > MOST_GROUPS) return fail(parser, start, "is past the limit of 1000 groups");
    return parse_capture(parser);
}

/* group: ("(" | "(?P<" name | "(?<" name | flags ":") choice ")" */
static df_pattern_node *parse_group(df_pattern_parser *parser) {
    const char *start = parser->in.next;
    df_pattern_flags outer = parser->flags;
    if (++parser->depth > MOST_DEPTH) {
        parser->in.next++;
        return fail(parser, start, "is past the limit of 1000 nested groups");
    }
    df_pattern_node *body = parse_group_body(parser, start);
    parser->depth--;
    parser->flags = outer;
    return !body || df_scan_byte(&parser->in, ')') ? body : fail(parser, start, "has no closing )");
}

static bool scan_assertion(df_pattern_parser *parser, df_assertion *assertion) {
    const struct {
        const char *text;
        df_assertion assertion;
    } spellings[] = {
        {"^", parser->flags.multiline ? DF_LINE_START : DF_TEXT_START},
        {"$", parser->flags.multiline ? DF_LINE_END : DF_TEXT_END},
        {"\\A", DF_TEXT_START},
        {"\\z", DF_TEXT_END},
        {"\\b", DF_WORD_BOUNDARY},
        {"\\B", DF_NOT_WORD_BOUNDARY},
    };
    for (size_t i = 0; i < DF_COUNT(spellings); i++) {
        *assertion = spellings[i].assertion;
        if (df_scan_text(&parser->in, spellings[i].text)) return true;
    }
    return false;
}

/* counts: "*" | "+" | "?" | "{" number ("," number?)? "}". Any other brace stands for itself. */
static bool scan_counts(df_scanner *in, int *least, int *most) {
    *least = df_scan_peek(in) == '+';
    *most = df_scan_peek(in) == '?' ? 1 : DF_UNBOUNDED;
    if (df_scan_byte(in, '*') || df_scan_byte(in, '+') || df_scan_byte(in, '?')) return true;
    df_scanner ahead = *in;
    if (!df_scan_byte(&ahead, '{') || !df_scan_number(&ahead, 1, 9, least)) return false;
    if (df_scan_byte(&ahead, ','))
        df_scan_number(&ahead, 1, 9, most);
    else
        *most = *least;
    if (!df_scan_byte(&ahead, '}')) return false;
    *in = ahead;
    return true;
}

/* atom: group | assertion | char */
static df_pattern_node *parse_atom(df_pattern_parser *parser) {
    const char *start = parser->in.next;
    df_assertion assertion;
    int least, most;
    if (!parser->quoting) {
        if (scan_counts(&parser->in, &least, &most)) return fail(parser, start, "has nothing to repeat");
        if (df_scan_peek(&parser->in) == '(') return parse_group(parser);
        if (scan_assertion(parser, &assertion))
            return new_node(parser, (df_pattern_node){DF_NODE_ASSERT, .assertion = assertion});
    }
    const df_char_set *set = df_pattern_parse_char(parser);
    return set ? new_node(parser, (df_pattern_node){DF_NODE_CHAR, .set = set}) : NULL;
}

/* Moves past any \Q and \E. */
static void scan_quote_marks(df_pattern_parser *parser) {
    while (df_scan_text(&parser->in, parser->quoting ? "\\E" : "\\Q")) parser->quoting = !parser->quoting;
}

/* repeat: atom (counts "?"?)? */
static df_pattern_node *parse_repeat(df_pattern_parser *parser) {
    df_pattern_node *atom = parse_atom(parser);
    if (!atom) return NULL;
    scan_quote_marks(parser);
    const char *start = parser->in.next;
    int least, most;
    if (parser->quoting || !scan_counts(&parser->in, &least, &most)) return atom;
    if (most != DF_UNBOUNDED && most < least) return fail(parser, start, "has its counts the wrong way round");
    int count = most == DF_UNBOUNDED ? least : most;
    if (count > MOST_COPIES / atom->copies) return fail(parser, start, "is past the limit of 1000 repeats");

    bool lazy = df_scan_byte(&parser->in, '?') != parser->flags.lazy;
    df_pattern_node *repeat = new_node(parser, (df_pattern_node){DF_NODE_REPEAT, .repeat = {least, most, lazy}});
    if (count > 0) repeat->copies = count * atom->copies;
    return adopt(repeat, atom);
}

/* sequence: (flags ")" | repeat)* */
static df_pattern_node *parse_sequence(df_pattern_parser *parser) {
    df_pattern_node *sequence = new_node(parser, (df_pattern_node){.kind = DF_NODE_SEQUENCE});
    for (;;) {
        scan_quote_marks(parser);
        int next = df_scan_peek(&parser->in);
        if (next < 0 || (!parser->quoting && (next == '|' || next == ')'))) return sequence;
        if (!parser->quoting && scan_flags(parser, ')')) continue;
        if (!adopt(sequence, parse_repeat(parser))) return NULL;
    }
}

/* choice: sequence ("|" sequence)* */
static df_pattern_node *parse_choice(df_pattern_parser *parser) {
    df_pattern_node *first = parse_sequence(parser);
    if (!first || df_scan_peek(&parser->in) != '|') return first;
    df_pattern_node *choice = adopt(new_node(parser, (df_pattern_node){.kind = DF_NODE_CHOICE}), first);
    while (choice && df_scan_byte(&parser->in, '|')) choice = adopt(choice, parse_sequence(parser));
    return choice;
}

df_pattern_tree df_pattern_parse(df_arena *arena, df_str pattern) {
    if (pattern.size > LONGEST_PATTERN) return (df_pattern_tree){.problem = "it is past the limit of 64 KiB"};
    df_pattern_parser parser = {.arena = arena, .in = df_scan(pattern)};
    const df_pattern_node *root = parse_capture(&parser);
    if (root && df_scan_byte(&parser.in, ')')) root = fail(&parser, parser.in.next - 1, "has no opening (");
    return (df_pattern_tree){root, parser.group_count, parser.problem};
}
