/* What parser.c, which reads the structure of a pattern, shares with classes.c, which reads what matches one code
 * point. Both fail by setting `problem` and returning NULL or false. */
#pragma once

#include "runtime/values/patterns/syntax.h"
#include "runtime/values/scanner.h"

typedef struct df_pattern_flags {
    bool ignore_case, multiline, dot_takes_newline, lazy;
} df_pattern_flags;

/* A group or a Unicode class that the pattern has named. */
typedef struct df_pattern_name {
    const struct df_pattern_name *earlier;
    df_str name;
    const df_char_set *set;
} df_pattern_name;

typedef struct df_pattern_parser {
    df_arena *arena;
    df_scanner in;
    df_pattern_flags flags;
    bool quoting; /* Between \Q and \E. */
    int depth;
    uint32_t group_count;
    size_t range_count;
    const df_pattern_name *groups, *classes;
    const char *problem;
} df_pattern_parser;

/* The problem is the text from `start` to the parser's place, then `complaint`. */
bool df_pattern_fail(df_pattern_parser *parser, const char *start, const char *complaint);

const df_pattern_name *df_pattern_find_name(const df_pattern_name *names, df_str name);
const df_pattern_name *df_pattern_add_name(df_pattern_parser *parser, const df_pattern_name *names, df_str name,
                                           const df_char_set *set);

/* A literal, an escape, a dot or a class in brackets. */
const df_char_set *df_pattern_parse_char(df_pattern_parser *parser);
