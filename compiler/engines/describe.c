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
        const char *refusal = engine_refusal(view->arena, *engine, view->plan->graph);
        vec_push(view->arena, &view->engines,
                 (ViewEngine){(*engine)->name, !refusal, refusal ?: remark_on(view, *engine)});
    }
}
