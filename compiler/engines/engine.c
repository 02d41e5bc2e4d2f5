#include "compiler/engines/engine.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/native/process.h"
#include "runtime/base/files.h"

const Engine *const engines[] = {
    &native_engine, &duckdb_engine, &spark_engine, &flink_engine, NULL,
};

const Engine *engine_named(const char *name) {
    for (const Engine *const *engine = engines; *engine; engine++)
        if (!strcmp((*engine)->name, name)) return *engine;
    return NULL;
}

/* NULL if there is none. */
static const char *able_engines(df_arena *arena, const Graph *graph) {
    const char *names = NULL;
    for (const Engine *const *engine = engines; *engine; engine++) {
        Diags refusals = {.arena = arena};
        (*engine)->refuse(graph, &refusals);
        if (refusals.error_count) continue;
        names = df_arena_printf(arena, "%s%s`--engine %s`", names ? names : "", names ? " or " : "", (*engine)->name);
    }
    return names;
}

bool engine_accepts(const Engine *engine, const Graph *graph, Diags *diags) {
    Diags refusals = {.arena = diags->arena};
    engine->refuse(graph, &refusals);
    if (!refusals.error_count) return true;
    const char *able = able_engines(diags->arena, graph);
    vec_each (refusal, refusals.found) {
        if (able) diag_hint(*refusal, "%s can run this pipeline", able);
        diags_add(diags, *refusal);
    }
    return false;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    remove(path);
    return 0;
}

const char *engine_make_scratch(df_arena *arena, const Engine *engine, df_status *status) {
    char *scratch = df_arena_printf(arena, "%s/dflow-%s-XXXXXX", df_temporary_folder(), engine->name);
    if (mkdtemp(scratch)) return scratch;
    df_fail(status, DF_OUTSIDE, "cannot make a folder in %s: %s", df_temporary_folder(), strerror(errno));
    return NULL;
}

void engine_remove_scratch(const char *scratch) {
    enum { OPEN_FOLDERS = 16 };
    nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static bool run_in_scratch_folder(const Engine *engine, EngineRun *run, df_status *status) {
    run->scratch = engine_make_scratch(run->arena, engine, status);
    if (!run->scratch) return false;
    bool ran = engine->run(run, status);
    engine_remove_scratch(run->scratch);
    return ran;
}

bool engine_run(const Engine *engine, EngineRun *run, df_status *status) {
    if (!engine->is_installed(run->arena, status)) return false;
    process_defer_stop();
    bool ran = run_in_scratch_folder(engine, run, status);
    return process_allow_stop(status) && ran;
}
