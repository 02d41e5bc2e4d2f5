/* Tries the paths through a program in order of preference. A split that has failed at a position would fail there
 * again, so a bit for each pair keeps the time linear. */
#include "runtime/values/patterns/program.h"

#include <dflow/strings.h>

enum { MOST_VISITS = 1 << 18, MOST_RETREATS = 1 << 13 };

/* On failing, either go on at `instruction` and `position`, or put `position` back in the slot `~instruction`. */
typedef struct retreat {
    int32_t instruction, position;
} retreat;

typedef struct search {
    const df_program *program;
    df_str text;
    ptrdiff_t *slots;
    uint64_t visited[MOST_VISITS / 64];
    retreat retreats[MOST_RETREATS];
} search;

typedef enum outcome { MATCHED, FAILED, TOO_DEEP } outcome;

DF_INLINE bool is_first_visit(search *run, uint32_t split, size_t position) {
    size_t bit = split * (run->text.size + 1) + position;
    uint64_t mask = (uint64_t)1 << bit % 64, word = run->visited[bit / 64];
    run->visited[bit / 64] = word | mask;
    return !(word & mask);
}

/* Follows the preferred path until it ends, noting the ways back. */
DF_INLINE outcome advance(search *run, retreat from, retreat **top) {
    const df_instruction *instructions = run->program->instructions;
    const char *start = run->text.data, *end = start + run->text.size, *next = start + from.position;
    for (const df_instruction *at = instructions + from.instruction;; at = instructions + at->next) {
        if (at->op == DF_OP_CHAR) {
            if (next == end || !df_char_set_has(at->set, df_utf8_decode(&next))) return FAILED;
        } else if (*top == run->retreats + MOST_RETREATS) {
            return TOO_DEEP;
        } else if (at->op == DF_OP_SPLIT) {
            if (!is_first_visit(run, at->split, (size_t)(next - start))) return FAILED;
            *(*top)++ = (retreat){(int32_t)at->second, (int32_t)(next - start)};
        } else if (at->op == DF_OP_SAVE) {
            *(*top)++ = (retreat){~(int32_t)at->slot, (int32_t)run->slots[at->slot]};
            run->slots[at->slot] = next - start;
        } else if (at->op == DF_OP_MATCH) {
            return MATCHED;
        } else if (!(at->assertion & df_assertions_at(run->text, (size_t)(next - start)))) {
            return FAILED;
        }
    }
}

static outcome match_from(search *run, size_t position) {
    retreat *top = run->retreats;
    *top++ = (retreat){(int32_t)run->program->start, (int32_t)position};
    outcome result = FAILED;
    while (result == FAILED && top > run->retreats) {
        retreat from = *--top;
        if (from.instruction < 0)
            run->slots[~from.instruction] = from.position;
        else
            result = advance(run, from, &top);
    }
    return result;
}

bool df_backtrack(const df_program *program, df_str text, ptrdiff_t *slots) {
    size_t visits = (program->split_count + 1) * (text.size + 1);
    if (visits >= MOST_VISITS) return false;
    search run;
    run.program = program;
    run.text = text;
    run.slots = memset(slots, -1, program->slot_count * sizeof *slots);
    memset(run.visited, 0, (visits / 64 + 1) * sizeof *run.visited);

    outcome result = FAILED;
    for (size_t position = 0; result == FAILED && position <= text.size; position++)
        if (position == text.size || program->can_start[(uint8_t)text.data[position]])
            result = match_from(&run, position);
    return result == MATCHED;
}
