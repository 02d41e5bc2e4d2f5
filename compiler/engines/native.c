#include "compiler/engines/native.h"

#include "compiler/emit_c/program.h"
#include "compiler/native/cache.h"
#include "compiler/native/compile.h"

bool native_program(df_arena *arena, const Graph *graph, CProgram *program, df_status *status) {
    Emitter *out = emitter_new(arena, graph);
    emit_main(out, emit_program(out, plan_graph(arena, graph, folder_new(arena, graph->types))));
    *program = c_program_finish(out, graph);
    return c_program_is_complete(program, status);
}

const char *native_binary(df_arena *arena, const Graph *graph, df_status *status) {
    CProgram program;
    return native_program(arena, graph, &program, status) ? cached_binary(arena, &program, status) : NULL;
}

/* A missing C compiler shows when it is needed: the binary may be in the cache. */
static bool is_installed(df_arena *arena, df_status *status) {
    (void)arena, (void)status;
    return true;
}

static bool run_binary(EngineRun *run, df_status *status) {
    const char *binary = native_binary(run->arena, run->graph, status);
    if (!binary) return false;
    Process job = {.is_in_foreground = true};
    vec_push(run->arena, &job.command, binary);
    words_add(run->arena, &job.command, run->arguments);
    run->has_effects = true;
    if (!process_run(run->arena, &job, status)) return false;
    if (job.signal) return df_fail(status, DF_OUTSIDE, "the job was ended by signal %d", job.signal);
    return !job.exit_status || df_fail(status, job.exit_status, "%s", "");
}

const Engine native_engine = {.name = "native", .is_installed = is_installed, .run = run_binary};
