#include "compiler/rules/incompatible_state.h"

#include <string.h>

#include "compiler/plan/schema.h"
#include "compiler/types/table.h"
#include "runtime/checkpoint/schema.h"

Version version_of_graph(df_arena *arena, const Graph *graph) {
    Version version = {.name = graph->file->path};
    Folder *folder = folder_new(arena, graph->types);
    const Plan *plan = plan_graph(arena, graph, folder);
    vec_each (stage, plan->stages) {
        df_schema schema = (*stage)->state_id ? stage_schema(arena, folder, plan, *stage) : (df_schema){0};
        if (schema.kind)
            vec_push(arena, &version.states, (FiledState){(*stage)->state_id, schema, (*stage)->node->call.span});
    }
    return version;
}

static Table by_id(df_arena *arena, const Version *version) {
    Table states = {0};
    vec_each (state, version->states) table_add_name(arena, &states, state->id, state);
    return states;
}

/* New state that the lost one would fit, since that is what a renaming leaves. */
static const FiledState *find_heir(df_arena *arena, const FiledState *lost, const Version *present,
                                   const Table *earlier) {
    vec_each (state, present->states)
        if (!table_find_name(earlier, state->id) && !df_schema_problem(arena, lost->schema, state->schema))
            return state;
    return NULL;
}

static Diag *report_lost(Diags *diags, const Graph *graph, const FiledState *lost, const FiledState *heir,
                         const char *origin) {
    Span span = heir                 ? heir->span
                : graph->nodes.count ? graph->nodes.items[graph->nodes.count - 1]->declaration->span
                                     : (Span){.file = graph->file};
    Diag *diag = diag_report(diags, RULE_INCOMPATIBLE_STATE, span, "the state `%s` of %s has no place in this pipeline",
                             lost->id, origin);
    const char *role = strrchr(lost->id, ':'), *uid = lost->id;
    if (role && (strcmp(role, ":orderBy") == 0 || strcmp(role, ":final") == 0))
        uid = df_arena_printf(diags->arena, "%.*s:sink", (int)(role - uid), uid);
    if (heir) diag_hint(diag, "if this was renamed, keep its state with `|> uid(\"%s\")`", uid);
    return diag;
}

void rule_incompatible_state(const Graph *graph, const Version *earlier, Diags *diags) {
    df_arena *arena = diags->arena;
    Version present = version_of_graph(arena, graph);
    Table present_states = by_id(arena, &present), earlier_states = by_id(arena, earlier);
    vec_each (old, earlier->states) {
        const FiledState *state = table_find_name(&present_states, old->id);
        const char *problem = state ? df_schema_problem(arena, old->schema, state->schema) : NULL;
        if (state && !problem) continue;
        Diag *diag =
            state ? diag_report(diags, RULE_INCOMPATIBLE_STATE, state->span, "the state `%s` of %s does not fit: %s",
                                old->id, earlier->name, problem)
                  : report_lost(diags, graph, old, find_heir(arena, old, &present, &earlier_states), earlier->name);
        if (old->span.file) diag_note(diag, old->span, "it was kept here");
        diag_hint(diag, "to do without it, allow this rule and start the job with `--drop-state '%s'`", old->id);
    }
}
