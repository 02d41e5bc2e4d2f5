/* A pattern as a nondeterministic automaton over code points, and the three ways to run one. Each takes time in
 * proportion to the text, and all agree:
 *
 *   the DFA           says whether there is a match, at a table look-up for each code point;
 *   the backtracker   finds the groups quickly, in a short text;
 *   the Pike VM       finds them in any text. */
#pragma once

#include "runtime/values/patterns/syntax.h"
#include "runtime/values/scanner.h"

typedef struct df_instruction {
    enum { DF_OP_CHAR, DF_OP_SPLIT, DF_OP_SAVE, DF_OP_ASSERT, DF_OP_MATCH } op;
    uint32_t next;
    union {
        const df_char_set *set;
        struct {
            uint32_t second; /* Tried if `next` fails. */
            uint32_t split;  /* Dense, from 0. */
        };
        uint32_t slot;
        df_assertion assertion;
    };
} df_instruction;

typedef struct df_program {
    const df_instruction *instructions;
    uint32_t count, start, split_count;
    uint32_t slot_count; /* The start and the end of each group. */
    unsigned assertions; /* All that it makes. */

    bool anchored;       /* It can match only at the start of the text. */
    bool can_start[256]; /* By the first byte of a code point. */
    df_str required;     /* Every match holds this, which may be empty. */
    bool is_literal;     /* Every occurrence of `required` is a match. */
} df_program;

/* NULL if it would be too large. */
const df_program *df_program_compile(df_arena *arena, const df_pattern_tree *tree);

/* What assertions need to know of the code point on one side of a place. */
typedef enum df_neighbour { DF_BESIDE_OTHER, DF_BESIDE_WORD, DF_BESIDE_NEWLINE, DF_BESIDE_EDGE } df_neighbour;

df_neighbour df_neighbour_of(uint32_t code_point);
unsigned df_assertions_between(df_neighbour before, df_neighbour after);
unsigned df_assertions_at(df_str text, size_t position);

/* A set of instructions that lists them in the order added, and is emptied by zeroing `count`. */
typedef struct df_instruction_set {
    uint32_t count;
    uint32_t *members, *places;
} df_instruction_set;

df_instruction_set df_instruction_set_new(df_arena *arena, const df_program *program);

/* False if it was there already. */
DF_INLINE bool df_instruction_set_add(df_instruction_set *set, uint32_t index) {
    if (set->places[index] < set->count && set->members[set->places[index]] == index) return false;
    set->places[index] = set->count;
    set->members[set->count++] = index;
    return true;
}

/* Adds all that the members lead to without reading a code point, where `assertions` hold. */
void df_instruction_set_close(df_instruction_set *set, const df_program *program, unsigned assertions);

/* It builds its states as texts need them, in a bounded amount of the arena. */
typedef struct df_dfa df_dfa;

df_dfa *df_dfa_new(df_arena *arena, const df_program *program);
bool df_dfa_matches(df_dfa *dfa, df_str text);

/* Both fill `slots` for the leftmost match, with -1 for a group that took no part. The backtracker is also false if the
 * text is too long for it. */
bool df_backtrack(const df_program *program, df_str text, ptrdiff_t *slots);
bool df_pike_search(const df_program *program, df_str text, ptrdiff_t *slots);
