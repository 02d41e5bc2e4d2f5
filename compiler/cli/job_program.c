#include "compiler/cli/job_program.h"

#include <string.h>

#include "compiler/cli/front_end.h"
#include "runtime/base/files.h"

int job_load(df_arena *arena, const char *path, Words allowed, const Graph **graph) {
    RuleSet rules = 0;
    int exit_status = front_end_allowed_rules(allowed, &rules);
    return exit_status ? exit_status : front_end_load(arena, path, PURPOSE_BUILD, rules, graph);
}

/* The job's flags and params may stand before it, as in `dflow run -p 2 job.dflow`. */
static const char *const *find_pipeline(Words operands) {
    if (*operands.items[0] != '-' && !strchr(operands.items[0], '=')) return operands.items;
    vec_each (operand, operands)
        if (**operand != '-' && df_path_ends_with(*operand, ".dflow")) return operand;
    return NULL;
}

int job_load_run(df_arena *arena, const char *command, Words operands, Words allowed, EngineRun *run) {
    const char *const *pipeline = find_pipeline(operands);
    if (!pipeline) return command_fail(DF_BAD_USAGE, "no pipeline is named: dflow %s FILE [name=value...]", command);
    *run = (EngineRun){arena, .command = df_arena_printf(arena, "dflow %s %s", command, *pipeline)};
    vec_each (operand, operands)
        if (operand != pipeline) vec_push(arena, &run->arguments, *operand);
    return job_load(arena, *pipeline, allowed, &run->graph);
}

int job_check_engine(df_arena *arena, const Graph *graph, const Engine *engine) {
    Diags diags = {.arena = arena};
    engine_accepts(engine, graph, &diags);
    return front_end_print(&diags);
}
