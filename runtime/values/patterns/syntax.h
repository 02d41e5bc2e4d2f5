/* A pattern in RE2's syntax as a tree. Flags are gone: they have been applied to the nodes. */
#pragma once

#include "runtime/values/patterns/char_set.h"

/* What can hold between two code points. Each is one bit. */
typedef enum df_assertion {
    DF_TEXT_START = 1,
    DF_TEXT_END = 2,
    DF_LINE_START = 4,
    DF_LINE_END = 8,
    DF_WORD_BOUNDARY = 16,
    DF_NOT_WORD_BOUNDARY = 32,
} df_assertion;

enum { DF_UNBOUNDED = -1 };

typedef struct df_pattern_node df_pattern_node;

struct df_pattern_node {
    enum { DF_NODE_CHAR, DF_NODE_ASSERT, DF_NODE_SEQUENCE, DF_NODE_CHOICE, DF_NODE_REPEAT, DF_NODE_GROUP } kind;
    df_pattern_node *first_child, *last_child, *previous, *next;
    int copies; /* The greatest product of nested repeat counts from here down. */
    union {
        const df_char_set *set;
        df_assertion assertion;
        uint32_t group;
        struct {
            int least, most;
            bool lazy;
        } repeat;
    };
};

typedef struct df_pattern_tree {
    const df_pattern_node *root; /* Group 0. NULL if the pattern is bad. */
    uint32_t group_count;
    const char *problem;
} df_pattern_tree;

/* All of it lives in the arena. */
df_pattern_tree df_pattern_parse(df_arena *arena, df_str pattern);
