#include "compiler/engines/describe.h"

#include "compiler/engines/engine.h"
#include "compiler/engines/redirect.h"

static const char *remark_on(const View *view, const Engine *engine) {
    const Node *lag = find_lag(view->plan->graph);
    if (!engine->sees_all_input) return NULL;
    if (!lag) return "it sees all the input, so no row is late";
    return df_arena_printf(view->arena, "it sees all the input, so no row is late, whatever the `lag` at %s",
                           view_place(view, lag));
}

void view_engines(View *view) {
    for (const Engine *const *engine = engines; *engine; engine++) {
        Diags refusals = {.arena = view->arena};
        (*engine)->refuse(view->plan->graph, &refusals);
        diags_sort(&refusals);
        ViewEngine described = {(*engine)->name, !refusals.error_count, remark_on(view, *engine)};
        if (!described.can_run) {
            const Diag *first = refusals.found.items[0];
            described.remark =
                df_arena_printf(view->arena, "%s: %s", place_of(view->arena, first->span), first->message);
        }
        vec_push(view->arena, &view->engines, described);
    }
}
