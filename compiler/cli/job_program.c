#include "compiler/cli/job_program.h"

#include "compiler/cli/front_end.h"

int job_load(df_arena *arena, const char *path, Words allowed, const Graph **graph) {
    RuleSet rules = 0;
    int exit_status = front_end_allowed_rules(allowed, &rules);
    return exit_status ? exit_status : front_end_load(arena, path, PURPOSE_BUILD, rules, graph);
}

int job_check_engine(df_arena *arena, const Graph *graph, const Engine *engine) {
    Diags diags = {.arena = arena};
    engine_accepts(engine, graph, &diags);
    return front_end_print(&diags);
}
