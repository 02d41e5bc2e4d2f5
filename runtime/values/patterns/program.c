/* Compiling works backwards: each node is given what follows it and returns its own first instruction. */
#include "runtime/values/patterns/program.h"

#include <dflow/strings.h>

enum { MOST_INSTRUCTIONS = 100000, MOST_NODE_COPIES = 10 * MOST_INSTRUCTIONS };

typedef struct compiler {
    df_program *program;
    df_buffer instructions;
    size_t node_copies;
} compiler;

static bool too_large(const compiler *out) {
    return out->program->count > MOST_INSTRUCTIONS || out->node_copies > MOST_NODE_COPIES;
}

static uint32_t emit(compiler *out, df_instruction instruction) {
    df_buffer_append(&out->instructions, &instruction, sizeof instruction);
    return out->program->count++;
}

static df_instruction new_split(compiler *out, uint32_t enter, uint32_t leave, bool lazy) {
    return (df_instruction){DF_OP_SPLIT, lazy ? leave : enter, .second = lazy ? enter : leave,
                            .split = out->program->split_count++};
}

static uint32_t compile(compiler *out, const df_pattern_node *node, uint32_t next);

static uint32_t compile_once_or_more(compiler *out, const df_pattern_node *body, bool lazy, uint32_t next) {
    uint32_t loop = emit(out, (df_instruction){0}), start = compile(out, body, loop);
    ((df_instruction *)out->instructions.data)[loop] = new_split(out, start, next, lazy);
    return start;
}

/* `x*` is `(x+)?`, which keeps the order of preference right when `x` can be empty. `x{1,3}` is `x(x(x)?)?`. */
static uint32_t compile_repeat(compiler *out, const df_pattern_node *node, uint32_t next) {
    const df_pattern_node *body = node->first_child;
    bool lazy = node->repeat.lazy;
    int plain_copies = node->repeat.least;
    uint32_t start = next;
    if (node->repeat.most == DF_UNBOUNDED) {
        start = compile_once_or_more(out, body, lazy, next);
        if (plain_copies-- == 0) return emit(out, new_split(out, start, next, lazy));
    }
    for (int i = node->repeat.least; i < node->repeat.most; i++)
        start = emit(out, new_split(out, compile(out, body, start), next, lazy));
    while (plain_copies-- > 0) start = compile(out, body, start);
    return start;
}

static uint32_t compile_choice(compiler *out, const df_pattern_node *node, uint32_t next) {
    uint32_t start = compile(out, node->last_child, next);
    for (const df_pattern_node *child = node->last_child->previous; child; child = child->previous)
        start = emit(out, new_split(out, compile(out, child, next), start, false));
    return start;
}

static uint32_t compile(compiler *out, const df_pattern_node *node, uint32_t next) {
    out->node_copies++;
    if (too_large(out)) return next;
    switch (node->kind) {
    case DF_NODE_CHAR: return emit(out, (df_instruction){DF_OP_CHAR, next, .set = node->set});
    case DF_NODE_ASSERT:
        out->program->assertions |= node->assertion;
        return emit(out, (df_instruction){DF_OP_ASSERT, next, .assertion = node->assertion});
    case DF_NODE_CHOICE: return compile_choice(out, node, next);
    case DF_NODE_REPEAT: return compile_repeat(out, node, next);
    case DF_NODE_GROUP:
        next = emit(out, (df_instruction){DF_OP_SAVE, next, .slot = 2 * node->group + 1});
        return emit(out, (df_instruction){DF_OP_SAVE, compile(out, node->first_child, next), .slot = 2 * node->group});
    default:
        for (const df_pattern_node *child = node->last_child; child; child = child->previous)
            next = compile(out, child, next);
        return next;
    }
}

static void allow_starts(df_program *program, const df_instruction *first) {
    if (first->op == DF_OP_MATCH) memset(program->can_start, true, sizeof program->can_start);
    if (first->op != DF_OP_CHAR || first->set->count == 0) return;
    bool beyond_ascii = first->set->ranges[first->set->count - 1].last >= DF_ASCII_COUNT;
    for (uint32_t byte = 0; byte < DF_COUNT(program->can_start); byte++)
        program->can_start[byte] |= byte < DF_ASCII_COUNT ? df_char_set_has(first->set, byte) : beyond_ascii;
}

static void find_starts(df_program *program) {
    df_arena scratch = {0};
    df_instruction_set reached = df_instruction_set_new(&scratch, program);
    df_instruction_set_add(&reached, program->start);
    df_instruction_set_close(&reached, program, ~(unsigned)DF_TEXT_START);
    program->anchored = true;
    for (uint32_t i = 0; i < reached.count; i++) {
        const df_instruction *first = &program->instructions[reached.members[i]];
        if (first->op == DF_OP_CHAR || first->op == DF_OP_MATCH) program->anchored = false;
    }
    df_instruction_set_close(&reached, program, ~0u);
    for (uint32_t i = 0; i < reached.count; i++) allow_starts(program, &program->instructions[reached.members[i]]);
    memset(program->can_start + 0x80, false, 0x40); /* These continue a code point. */
    df_arena_free(&scratch);
}

/* The runs of single code points that every match passes through. */
typedef struct literal_runs {
    df_buffer text;
    size_t run_start, longest_start, longest_size;
    bool broken;
} literal_runs;

static void find_runs(literal_runs *runs, const df_pattern_node *node) {
    if (node->kind == DF_NODE_SEQUENCE || node->kind == DF_NODE_GROUP) {
        for (const df_pattern_node *child = node->first_child; child; child = child->next) find_runs(runs, child);
    } else if (node->kind == DF_NODE_CHAR && node->set->count == 1 &&
               node->set->ranges->first == node->set->ranges->last) {
        char *end = df_utf8_encode(df_buffer_reserve(&runs->text, 4), node->set->ranges->first);
        runs->text.size = (size_t)(end - runs->text.data);
        if (runs->text.size - runs->run_start <= runs->longest_size) return;
        runs->longest_start = runs->run_start;
        runs->longest_size = runs->text.size - runs->run_start;
    } else {
        runs->run_start = runs->text.size;
        runs->broken = true;
    }
}

static void find_required(df_arena *arena, df_program *program, const df_pattern_node *root) {
    literal_runs runs = {0};
    df_buffer_reserve(&runs.text, 0);
    find_runs(&runs, root);
    program->required =
        (df_str){df_arena_text(arena, runs.text.data + runs.longest_start, runs.longest_size), runs.longest_size};
    program->is_literal = !runs.broken;
    df_buffer_free(&runs.text);
}

const df_program *df_program_compile(df_arena *arena, const df_pattern_tree *tree) {
    df_program *program = DF_NEW(arena, df_program);
    compiler out = {.program = program};
    program->slot_count = 2 * tree->group_count;
    program->start = compile(&out, tree->root, emit(&out, (df_instruction){.op = DF_OP_MATCH}));
    size_t size = out.instructions.size;
    if (!too_large(&out)) program->instructions = memcpy(df_arena_allocate(arena, size), out.instructions.data, size);
    df_buffer_free(&out.instructions);
    if (!program->instructions) return NULL;
    find_starts(program);
    find_required(arena, program, tree->root);
    return program;
}
