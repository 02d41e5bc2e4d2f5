/* Runs all paths through a program side by side, a code point at a time, in order of preference. Of the paths that
 * reach one instruction only the first goes on. */
#include "runtime/values/patterns/program.h"

#include <dflow/strings.h>

/* Either go on at `instruction`, or put `position` back in the slot `~instruction`. */
typedef struct pending {
    ptrdiff_t instruction, position;
} pending;

typedef struct machine {
    const df_program *program;
    df_str text;
    size_t position;
    df_instruction_set reached; /* At `position`. */
    df_buffer threads;          /* Each is an instruction that reads or matches, then its slots. */
    pending *stack;
} machine;

static size_t slot_bytes(const machine *run) { return run->program->slot_count * sizeof(ptrdiff_t); }

/* Adds the threads that `first` leads to without reading. Leaves `slots` as they were. */
static void add_threads(machine *run, uint32_t first, ptrdiff_t *slots) {
    pending *top = run->stack;
    *top++ = (pending){first, 0};
    while (top > run->stack) {
        pending step = *--top;
        if (step.instruction < 0) slots[~step.instruction] = step.position;
        if (step.instruction < 0 || !df_instruction_set_add(&run->reached, (uint32_t)step.instruction)) continue;

        const df_instruction *at = &run->program->instructions[step.instruction];
        if (at->op == DF_OP_CHAR || at->op == DF_OP_MATCH) {
            df_buffer_append(&run->threads, &step.instruction, sizeof step.instruction);
            df_buffer_append(&run->threads, slots, slot_bytes(run));
            continue;
        }
        if (at->op == DF_OP_ASSERT && !(at->assertion & df_assertions_at(run->text, run->position))) continue;
        if (at->op == DF_OP_SPLIT) *top++ = (pending){at->second, 0};
        if (at->op == DF_OP_SAVE) {
            *top++ = (pending){~(ptrdiff_t)at->slot, slots[at->slot]};
            slots[at->slot] = (ptrdiff_t)run->position;
        }
        *top++ = (pending){at->next, 0};
    }
}

/* Moves `threads` over the next code point. One that has matched fills `slots`, and ends those less preferred. */
static bool step(machine *run, const df_buffer *threads, ptrdiff_t *slots) {
    const char *next = run->text.data + run->position;
    bool ended = run->position == run->text.size;
    uint32_t code_point = ended ? 0 : df_utf8_decode(&next);
    run->position = (size_t)(next - run->text.data) + ended;
    run->reached.count = 0;
    run->threads.size = 0;
    for (size_t offset = 0; offset < threads->size; offset += sizeof(ptrdiff_t) + slot_bytes(run)) {
        ptrdiff_t *thread = (ptrdiff_t *)(threads->data + offset);
        const df_instruction *at = &run->program->instructions[thread[0]];
        if (at->op == DF_OP_MATCH) {
            memcpy(slots, thread + 1, slot_bytes(run));
            return true;
        }
        if (!ended && df_char_set_has(at->set, code_point)) add_threads(run, at->next, thread + 1);
    }
    return false;
}

bool df_pike_search(const df_program *program, df_str text, ptrdiff_t *slots) {
    df_arena scratch = {0};
    machine run = {program, text, .reached = df_instruction_set_new(&scratch, program),
                   .stack = DF_NEW_ARRAY(&scratch, pending, program->count + 1)};
    df_buffer spare = {0};
    bool matched = false;
    memset(slots, -1, slot_bytes(&run));
    while (run.position <= text.size && (!matched || run.threads.size > 0)) {
        if (!matched) add_threads(&run, program->start, slots);
        df_buffer current = run.threads;
        run.threads = spare;
        matched |= step(&run, &current, slots);
        spare = current;
    }
    df_buffer_free(&run.threads);
    df_buffer_free(&spare);
    df_arena_free(&scratch);
    return matched;
}
