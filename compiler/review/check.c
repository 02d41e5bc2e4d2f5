#include "compiler/review/check.h"

#include "compiler/checker/elaborate.h"
#include "compiler/review/allow.h"
#include "compiler/review/review.h"

static void run_rules(Review review, bool on_sound_graph) {
    for (size_t i = 0; (review.rule = rule_at(i)); i++) {
        if (review.rule->needs_sound_graph != on_sound_graph) continue;
        if (review.rule->check_graph) review.rule->check_graph(&review);
        if (review.rule->check_node)
            vec_each (node, review.graph->nodes) review.rule->check_node(&review, *node);
    }
}

const Graph *front_end_check(const FrontEnd *front_end, const SourceFile *source) {
    df_arena *arena = front_end->arena;
    Diags found = {.arena = arena};
    const Graph *graph = elaborate_in_editor(arena, source, &found, front_end->editor);
    Review review = {
        .arena = arena,
        .graph = graph,
        .is_sound = !found.error_count,
        .purpose = front_end->purpose,
        .against = front_end->against,
        .diags = &found,
        .folder = folder_new(arena, graph->types),
        .lineages = trace_lineages(arena, graph),
    };
    Allowances allowances = allowances_read(graph, front_end->allowed, &found);
    run_rules(review, false);
    allowances_apply(&allowances, &found);
    if (!found.error_count) {
        run_rules(review, true);
        allowances_apply(&allowances, &found);
    }
    vec_each (diag, found.found) diags_add(front_end->diags, *diag);
    return found.error_count ? NULL : graph;
}
