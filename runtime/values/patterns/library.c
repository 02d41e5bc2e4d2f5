#include <dflow/patterns.h>

#include <dflow/strings.h>

#include <assert.h>
#include <inttypes.h>

#include "runtime/values/messages.h"
#include "runtime/values/patterns/program.h"
#include "runtime/values/text_cache.h"

typedef struct matcher {
    const df_program *program;
    df_dfa *dfa;
} matcher;

static const void *make_matcher(df_arena *arena, df_str pattern, const char **problem) {
    df_pattern_tree tree = df_pattern_parse(arena, pattern);
    const df_program *program = tree.root ? df_program_compile(arena, &tree) : NULL;
    if (!program) {
        *problem = df_arena_printf(arena, "bad pattern %s: %s", df_show_text(pattern).text,
                                   tree.root ? "it is too large once its repeats are written out" : tree.problem);
        return NULL;
    }
    matcher *made = DF_NEW(arena, matcher);
    *made = (matcher){program, df_dfa_new(arena, program)};
    return made;
}

static df_made look_up(df_context *context, df_str pattern) {
    return df_text_cache_get(df_text_cache_open(&context->patterns), make_matcher, pattern);
}

/* NULL after a fault. */
static const matcher *find_matcher(df_context *context, df_str pattern) {
    df_made made = look_up(context, pattern);
    if (!made.value) df_fault(context, "%s", made.problem);
    return made.value;
}

static bool has_match(df_context *context, const matcher *found, df_str text) {
    const df_program *program = found->program;
    if (!program->anchored && !df_str_contains(context, text, program->required)) return false;
    return program->is_literal || df_dfa_matches(found->dfa, text);
}

/* NULL if there is no match. */
static const ptrdiff_t *find_slots(df_context *context, const matcher *found, df_str text) {
    if (!has_match(context, found, text)) return NULL;
    ptrdiff_t *slots = df_arena_allocate(&context->arena, found->program->slot_count * sizeof *slots);
    bool agreed = df_backtrack(found->program, text, slots) || df_pike_search(found->program, text, slots);
    assert(agreed);
    return slots;
}

static df_optional_str group_text(df_str text, const ptrdiff_t *slots, int64_t group) {
    if (!slots || slots[2 * group] < 0) return (df_optional_str){DF_STR(""), false};
    return (df_optional_str){{text.data + slots[2 * group], (size_t)(slots[2 * group + 1] - slots[2 * group])}, true};
}

df_optional_str df_pattern_problem(df_context *context, df_str pattern) {
    return df_made_problem(context, look_up(context, pattern));
}

bool df_pattern_matches(df_context *context, df_str text, df_str pattern, bool *result) {
    const matcher *found = find_matcher(context, pattern);
    *result = found && has_match(context, found, text);
    return found != NULL;
}

bool df_pattern_extract(df_context *context, df_str text, df_str pattern, int64_t group, df_optional_str *result) {
    const matcher *found = find_matcher(context, pattern);
    if (!found) return false;
    uint32_t last_group = found->program->slot_count / 2 - 1;
    if (group < 0 || group > last_group)
        return df_fault(context, "the pattern %s has no group %" PRId64 ": its last is %" PRIu32,
                        df_show_text(pattern).text, group, last_group);
    *result = group_text(text, find_slots(context, found, text), group);
    return true;
}

bool df_pattern_captures(df_context *context, df_str text, df_str pattern, df_optional_list *result) {
    const matcher *found = find_matcher(context, pattern);
    if (!found) return false;
    const ptrdiff_t *slots = find_slots(context, found, text);
    int64_t count = slots ? found->program->slot_count / 2 : 0;
    df_str *groups = df_arena_allocate(&context->arena, (size_t)count * sizeof *groups);
    for (int64_t group = 0; group < count; group++) groups[group] = group_text(text, slots, group).value;
    *result = (df_optional_list){{.items = groups, .count = count}, slots != NULL};
    return true;
}
