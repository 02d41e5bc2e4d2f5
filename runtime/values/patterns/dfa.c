/* A state is the set of instructions that the last code point led to, and what kind of neighbour that code point was.
 * A symbol is a range of code points that the program cannot tell apart; one more stands for the end of the text.
 *
 * States lie one after another in a pool of words, each as a header, a transition for each symbol, and its
 * instructions. A state's number is the place of its transitions. When the pool is full it starts afresh. */
#include "runtime/values/patterns/program.h"

#include <dflow/hash.h>
#include <dflow/strings.h>

#include <stdlib.h>

enum { UNKNOWN, MATCHED, FAILED, FIRST_FREE_WORD }; /* The transitions that are not states. */
enum { HEADER_WORDS = 3, CHAINED = -3, BEFORE = -2, SIZE = -1 };
enum { BUCKET_COUNT = 512, FULL_POOL_WORDS = 1 << 18 };

struct df_dfa {
    df_arena *arena;
    const df_program *program;
    df_instruction_set reached, stepped;

    uint32_t symbol_count;   /* Without the end of the text. */
    uint32_t *symbol_starts; /* Ascending, from 0. */
    uint8_t ascii_symbols[DF_ASCII_COUNT];

    uint32_t *pool;
    size_t used, capacity;
    uint32_t start;
    uint32_t buckets[BUCKET_COUNT];
};

static int compare_words(const void *left, const void *right) {
    return (int)*(const uint32_t *)left - (int)*(const uint32_t *)right;
}

static int compare_addresses(const void *left, const void *right) {
    uintptr_t first = df_load64(left), second = df_load64(right);
    return (first > second) - (first < second);
}

static void add_word(df_buffer *words, uint32_t word) { df_buffer_append(words, &word, sizeof word); }

/* A counted repeat uses one set many times, so equal ones are brought together and taken once. */
static void add_set_edges(df_buffer *edges, const df_program *program) {
    const df_char_set **sets = df_allocate(program->count * sizeof *sets);
    size_t count = 0;
    for (uint32_t i = 0; i < program->count; i++)
        if (program->instructions[i].op == DF_OP_CHAR) sets[count++] = program->instructions[i].set;
    qsort(sets, count, sizeof *sets, compare_addresses);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && sets[i] == sets[i - 1]) continue;
        for (const df_char_range *range = sets[i]->ranges; range < sets[i]->ranges + sets[i]->count; range++) {
            add_word(edges, range->first);
            add_word(edges, range->last + 1);
        }
    }
    df_free(sets);
}

static uint32_t find_symbol(const df_dfa *dfa, uint32_t code_point) {
    uint32_t symbol = 0;
    for (uint32_t count = dfa->symbol_count; count > 1; count -= count / 2)
        symbol += dfa->symbol_starts[symbol + count / 2] <= code_point ? count / 2 : 0;
    return symbol;
}

static void find_symbols(df_dfa *dfa) {
    df_buffer edges = {0};
    add_word(&edges, 0);
    for (uint32_t byte = 1; dfa->program->assertions && byte < DF_ASCII_COUNT; byte++)
        if (df_neighbour_of(byte) != df_neighbour_of(byte - 1)) add_word(&edges, byte);
    add_set_edges(&edges, dfa->program);

    uint32_t *starts = (uint32_t *)edges.data, count = 1;
    qsort(starts, edges.size / sizeof *starts, sizeof *starts, compare_words);
    for (size_t i = 1; i < edges.size / sizeof *starts; i++)
        if (starts[i] != starts[count - 1]) starts[count++] = starts[i];
    dfa->symbol_count = count;
    dfa->symbol_starts = memcpy(DF_NEW_ARRAY(dfa->arena, uint32_t, count), starts, count * sizeof *starts);
    df_buffer_free(&edges);
    for (uint32_t byte = 0; byte < DF_ASCII_COUNT; byte++) dfa->ascii_symbols[byte] = (uint8_t)find_symbol(dfa, byte);
}

static size_t transition_count(const df_dfa *dfa) { return (size_t)dfa->symbol_count + 1; }

static uint32_t *take_words(df_dfa *dfa, size_t count) {
    if (dfa->used + count > dfa->capacity) {
        dfa->capacity = 2 * (dfa->used + count);
        uint32_t *larger = DF_NEW_ARRAY(dfa->arena, uint32_t, dfa->capacity);
        if (dfa->pool) memcpy(larger, dfa->pool, dfa->used * sizeof *larger);
        dfa->pool = larger;
    }
    dfa->used += count;
    return memset(dfa->pool + dfa->used - count, 0, count * sizeof *dfa->pool);
}

static uint32_t find_state(df_dfa *dfa, df_neighbour before, const uint32_t *members, uint32_t count) {
    size_t bytes = count * sizeof *members;
    uint32_t *bucket = &dfa->buckets[(df_hash_str((df_str){(const char *)members, bytes}) + before) % BUCKET_COUNT];
    for (uint32_t number = *bucket; number != UNKNOWN; number = (dfa->pool + number)[CHAINED]) {
        const uint32_t *state = dfa->pool + number;
        if (state[BEFORE] == before && state[SIZE] == count && !memcmp(state + transition_count(dfa), members, bytes))
            return number;
    }
    uint32_t *state = take_words(dfa, HEADER_WORDS + transition_count(dfa) + count) + HEADER_WORDS;
    state[CHAINED] = *bucket;
    state[BEFORE] = before;
    state[SIZE] = count;
    memcpy(state + transition_count(dfa), members, bytes);
    return *bucket = (uint32_t)(state - dfa->pool);
}

static void forget_states(df_dfa *dfa) {
    memset(dfa->buckets, 0, sizeof dfa->buckets);
    dfa->used = FIRST_FREE_WORD;
    dfa->start = find_state(dfa, DF_BESIDE_EDGE, dfa->stepped.members, 0);
}

df_dfa *df_dfa_new(df_arena *arena, const df_program *program) {
    df_dfa *dfa = DF_NEW(arena, df_dfa);
    dfa->arena = arena;
    dfa->program = program;
    dfa->reached = df_instruction_set_new(arena, program);
    dfa->stepped = df_instruction_set_new(arena, program);
    find_symbols(dfa);
    forget_states(dfa);
    return dfa;
}

/* Fills `reached` with all that can be about to read the next code point. A match may start anywhere. */
static void reach(df_dfa *dfa, const uint32_t *state, df_neighbour after) {
    dfa->reached.count = 0;
    df_instruction_set_add(&dfa->reached, dfa->program->start);
    for (uint32_t i = 0; i < state[SIZE]; i++) df_instruction_set_add(&dfa->reached, state[transition_count(dfa) + i]);
    df_instruction_set_close(&dfa->reached, dfa->program, df_assertions_between(state[BEFORE], after));
}

static uint32_t compute_transition(df_dfa *dfa, uint32_t state, uint32_t symbol) {
    bool ends = symbol == dfa->symbol_count;
    uint32_t code_point = ends ? 0 : dfa->symbol_starts[symbol];
    df_neighbour after = ends                       ? DF_BESIDE_EDGE
                         : dfa->program->assertions ? df_neighbour_of(code_point)
                                                    : DF_BESIDE_OTHER;
    reach(dfa, dfa->pool + state, after);

    df_instruction_set *stepped = &dfa->stepped;
    stepped->count = 0;
    for (uint32_t i = 0; i < dfa->reached.count; i++) {
        const df_instruction *at = &dfa->program->instructions[dfa->reached.members[i]];
        if (at->op == DF_OP_MATCH) return MATCHED;
        if (at->op == DF_OP_CHAR && df_char_set_has(at->set, code_point)) df_instruction_set_add(stepped, at->next);
    }
    if (ends || (stepped->count == 0 && dfa->program->anchored)) return FAILED;
    qsort(stepped->members, stepped->count, sizeof *stepped->members, compare_words);
    return find_state(dfa, after, stepped->members, stepped->count);
}

static DF_COLD uint32_t add_transition(df_dfa *dfa, uint32_t state, uint32_t symbol) {
    uint32_t next = compute_transition(dfa, state, symbol);
    dfa->pool[state + symbol] = next;
    if (next < FIRST_FREE_WORD || dfa->used < FULL_POOL_WORDS) return next;
    df_neighbour before = (dfa->pool + next)[BEFORE];
    forget_states(dfa);
    return find_state(dfa, before, dfa->stepped.members, dfa->stepped.count);
}

bool df_dfa_matches(df_dfa *dfa, df_str text) {
    uint32_t state = dfa->start;
    const uint32_t *pool = dfa->pool;
    for (const char *at = text.data, *end = at + text.size;;) {
        uint32_t symbol = DF_UNLIKELY(at == end)                     ? dfa->symbol_count
                          : DF_LIKELY((uint8_t)*at < DF_ASCII_COUNT) ? dfa->ascii_symbols[(uint8_t)*at++]
                                                                     : find_symbol(dfa, df_utf8_decode(&at));
        uint32_t next = (pool + symbol)[state];
        if (DF_UNLIKELY(next < FIRST_FREE_WORD)) {
            if (next == UNKNOWN) next = add_transition(dfa, state, symbol);
            if (next < FIRST_FREE_WORD) return next == MATCHED;
            pool = dfa->pool;
        }
        state = next;
    }
}
