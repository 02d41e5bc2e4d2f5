#include <string.h>

#include "compiler/base/table.h"
#include "compiler/base/words.h"
#include "compiler/review/examples.h"
#include "compiler/review/review.h"
#include "runtime/checkpoint/schema.h"

static Table by_id(df_arena *arena, const Version *version) {
    Table states = {0};
    vec_each (state, version->states) table_add_name(arena, &states, state->id, state);
    return states;
}

typedef struct Comparison {
    const Review *review;
    const Version *earlier;
    Version present;
    Table earlier_states, present_states;
    Table heirs; /* By id: the new states that have been offered to a lost one. */
} Comparison;

typedef Vec(const FiledState *) FiledStates;

/* New state that the lost one would fit, since that is what a renaming leaves. */
static const FiledState *find_heir(Comparison *self, const FiledState *lost) {
    df_arena *arena = self->review->arena;
    vec_each (state, self->present.states) {
        if (table_find_name(&self->earlier_states, state->id) || table_find_name(&self->heirs, state->id) ||
            df_schema_problem(arena, lost->schema, state->schema))
            continue;
        table_add_name(arena, &self->heirs, state->id, state);
        return state;
    }
    return NULL;
}

/* An `orderBy` and a table's final rows are named by their sink. */
static bool goes_with_sink(const char *id) {
    const char *role = strrchr(id, ':');
    return role && (strcmp(role, ":orderBy") == 0 || strcmp(role, ":final") == 0);
}

/* Without its role and number. */
static size_t name_size(const char *id) { return strcspn(id, ":#"); }

static bool have_one_name(const char *id, const char *other) {
    return name_size(id) == name_size(other) && strncmp(id, other, name_size(id)) == 0;
}

static const char *uid_for(df_arena *arena, const char *id) {
    return goes_with_sink(id) ? df_arena_printf(arena, "%.*s:sink", (int)(strrchr(id, ':') - id), id) : id;
}

static void hint_dropping(df_arena *arena, Diag *diag, FiledStates states) {
    const char *flags = "";
    vec_each (state, states) flags = df_arena_printf(arena, "%s --drop-state '%s'", flags, (*state)->id);
    diag_hint(diag, "to do without it, allow this rule and start the job with `%s`", flags + 1);
}

static const char *list_ids(df_arena *arena, FiledStates states) {
    Words ids = {0};
    vec_each (state, states) vec_push(arena, &ids, (*state)->id);
    return words_quoted(arena, ids, " and ");
}

/* All that was filed under one name is lost by one mistake. */
static void report_lost(Comparison *self, FiledStates lost) {
    df_arena *arena = self->review->arena;
    const Graph *graph = self->review->graph;
    Span span = graph->nodes.count ? graph->nodes.items[graph->nodes.count - 1]->declaration->span
                                   : (Span){.file = graph->file};
    const char *uids = "";
    vec_each (state, lost) {
        const FiledState *heir = find_heir(self, *state);
        const char *uid = df_arena_printf(arena, "`|> uid(\"%s\")`", uid_for(arena, (*state)->id));
        if (!heir || strstr(uids, uid)) continue;
        if (!*uids) span = heir->span;
        uids = df_arena_printf(arena, "%s%s%s", uids, *uids ? " and " : "", uid);
    }
    Diag *diag = review_report_at(self->review, span, "the state %s of %s has no place in this pipeline",
                                  list_ids(arena, lost), self->earlier->name);
    if (lost.items[0]->span.file) diag_note(diag, lost.items[0]->span, "it was kept here");
    if (*uids) diag_hint(diag, "if this was renamed, keep its state with %s", uids);
    hint_dropping(arena, diag, lost);
}

/* Empty unless `first` is the first of its name that is lost. */
static FiledStates lost_with(const Comparison *self, const FiledState *first) {
    FiledStates lost = {0};
    vec_each (old, self->earlier->states) {
        if (!have_one_name(old->id, first->id) || table_find_name(&self->present_states, old->id)) continue;
        if (old < first) break;
        vec_push(self->review->arena, &lost, old);
    }
    return lost;
}

static void check_fit(const Comparison *self, const FiledState *old, const FiledState *state) {
    df_arena *arena = self->review->arena;
    const char *problem = df_schema_problem(arena, old->schema, state->schema);
    if (!problem) return;
    Diag *diag = review_report_at(self->review, state->span, "the state `%s` of %s does not fit: %s", old->id,
                                  self->earlier->name, problem);
    if (old->span.file) diag_note(diag, old->span, "it was kept here");
    hint_dropping(arena, diag, (FiledStates){.items = &old, .count = 1});
}

static void check_graph(const Review *review) {
    const Version *earlier = review->against;
    if (!earlier) return;
    Comparison self = {review, earlier, .present = version_of_graph(review->arena, review->graph)};
    self.earlier_states = by_id(review->arena, earlier);
    self.present_states = by_id(review->arena, &self.present);
    vec_each (old, earlier->states) {
        const FiledState *state = table_find_name(&self.present_states, old->id);
        FiledStates lost = state ? (FiledStates){0} : lost_with(&self, old);
        if (state) check_fit(&self, old, state);
        if (lost.count) report_lost(&self, lost);
    }
}

const Rule *const RULE_INCOMPATIBLE_STATE = &(const Rule){
    .name = "incompatible-state",
    .may_be_allowed = true,
    .summary = "An earlier version's state would be lost.",
    .explanation =
        "State is filed under the name of the declaration that it stands in, or under its `uid`, so renaming one "
        "leaves its state behind. `dflow check --against` also finds state whose key, window or types have changed, "
        "given the earlier file or its checkpoints. The job would refuse to start from those.",
    .wrong = ORDERS "// This sink was called `totals` when the checkpoint was taken.\n"
                    "sink counts = orders |> keyBy(.country) |> aggregate({ n: count() }) |> print()\n",
    .right =
        ORDERS "// Its state was filed under this uid then, too.\n"
               "sink counts = orders |> keyBy(.country) |> aggregate({ n: count() }) |> uid(\"totals\") |> print()\n",
    .is_beyond_check = true,
    .check_graph = check_graph,
    .needs_sound_graph = true,
};
