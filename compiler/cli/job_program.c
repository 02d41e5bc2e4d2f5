#include "compiler/cli/job_program.h"

#include "compiler/cli/front_end.h"
#include "compiler/emit_c/program.h"
#include "compiler/plan/unsupported.h"

int job_program_load(df_arena *arena, const char *path, Words allowed, JobProgram *job) {
    RuleSet rules = 0;
    int exit_status = front_end_allowed_rules(allowed, &rules);
    if (!exit_status) exit_status = front_end_load(arena, path, PURPOSE_BUILD, rules, &job->graph);
    if (exit_status) return exit_status;

    Diags diags = {.arena = arena};
    Folder *folder = folder_new(arena, job->graph->types);
    report_unsupported(&diags, job->graph);
    if (diags.error_count) return front_end_print(&diags);

    Emitter *out = emitter_new(arena, job->graph);
    emit_main(out, emit_program(out, plan_graph(arena, job->graph, folder)));
    job->c = c_program_finish(out, job->graph);
    df_status status = {0};
    c_program_is_complete(&job->c, &status);
    return command_finish(&status);
}
