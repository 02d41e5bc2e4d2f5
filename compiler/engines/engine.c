#include "compiler/engines/engine.h"

#include <string.h>

#include "compiler/native/process.h"
#include "compiler/native/scratch.h"

const Engine *const engines[] = {
    &native_engine, &duckdb_engine, &spark_engine, &flink_engine, NULL,
};

const Engine *engine_named(const char *name) {
    for (const Engine *const *engine = engines; *engine; engine++)
        if (!strcmp((*engine)->name, name)) return *engine;
    return NULL;
}

const char *engine_refusal(df_arena *arena, const Engine *engine, const Graph *graph) {
    Diags refusals = {.arena = arena};
    if (engine->refuse) engine->refuse(graph, &refusals);
    if (!refusals.found.count) return NULL;
    diags_sort(&refusals);
    const Diag *first = refusals.found.items[0];
    return df_arena_printf(arena, "%s: %s", span_place(arena, first->span), first->message);
}

static const char *able_engines(df_arena *arena, const Graph *graph) {
    Words flags = {0};
    for (const Engine *const *engine = engines; *engine; engine++)
        if (!engine_refusal(arena, *engine, graph))
            vec_push(arena, &flags, df_arena_printf(arena, "--engine %s", (*engine)->name));
    return words_quoted(arena, flags, " or ");
}

bool engine_accepts(const Engine *engine, const Graph *graph, Diags *diags) {
    Diags refusals = {.arena = diags->arena};
    if (engine->refuse) engine->refuse(graph, &refusals);
    if (!refusals.error_count) return true;
    const char *able = able_engines(diags->arena, graph);
    vec_each (refusal, refusals.found) {
        diag_hint(*refusal, "%s can run this pipeline", able);
        diags_add(diags, *refusal);
    }
    return false;
}

static bool run_in_scratch_folder(const Engine *engine, EngineRun *run, df_status *status) {
    run->scratch = scratch_make(run->arena, engine->name, status);
    if (!run->scratch) return false;
    bool ran = engine->run(run, status);
    scratch_remove(run->scratch);
    return ran;
}

bool engine_run(const Engine *engine, EngineRun *run, df_status *status) {
    if (!engine->is_installed(run->arena, status)) return false;
    process_defer_stop();
    bool ran = run_in_scratch_folder(engine, run, status);
    return process_allow_stop(status) && ran;
}
