#include "compiler/emit_c/program.h"

#include <string.h>

#include "compiler/emit_c/stage_plans.h"
#include "compiler/graph/secrets.h"

static const char *c_text_or_null(Emitter *out, const char *text) {
    return text ? c_string(out, text, strlen(text)) : "NULL";
}

static void emit_param(Emitter *out, const Graph *graph, const IrGlobal *param) {
    emit_open(out, "%s", "");
    emit_line(out, ".name = %s,", c_text_or_null(out, param->name));
    emit_line(out, ".type_name = %s,", c_text_or_null(out, type_name(graph->types, param->type)));
    emit_line(out, ".type = %s,", c_descriptor(out, param->type));
    emit_line(out, ".value = &%s,", c_global(out, param));
    if (param->documentation) emit_line(out, ".documentation = %s,", c_text_or_null(out, param->documentation));
    if (param->environment) emit_line(out, ".environment = %s,", c_text_or_null(out, param->environment));
    if (param_may_be_secret(graph, param)) emit_line(out, ".is_secret = true,");
    if (param->value) {
        Span span = param->value->span;
        emit_line(out, ".default_text = %s,", c_string(out, span.file->text + span.start, span.end - span.start));
    }
    emit_close(out, ",");
}

/* Returns how many there are. */
static size_t emit_params(Emitter *out, const Graph *graph, const char *name) {
    size_t count = 0;
    vec_each (global, graph->globals) {
        if (!(*global)->is_param) continue;
        if (count++ == 0) {
            emit_begin(out);
            emit_open(out, "static df_param %s[] =", name);
        }
        emit_param(out, graph, *global);
    }
    if (!count) return 0;
    emit_close(out, ";");
    emit_end(out);
    return count;
}

static void emit_globals(Emitter *out, const Graph *graph, const char *params) {
    size_t param_index = 0;
    vec_each (each, graph->globals) {
        const IrGlobal *global = *each;
        param_index += global->is_param;
        if (!global->value) continue;
        if (global->is_param) emit_open(out, "if (!%s[%zu].given)", params, param_index - 1);
        const char *value = emit_expr_at(out, global->value, global->span);
        emit_line(out, "%s = %s;", c_global(out, global), value);
        if (global->is_param) emit_close(out, "");
    }
}

/* Those that the compiler could decide have been findings. */
static void emit_requirements(Emitter *out, const Graph *graph, Folder *folder) {
    vec_each (requirement, graph->requirements) {
        if (fold(folder, requirement->condition).outcome == FOLD_VALUE) continue;
        emit_open(out, "if (!%s)", emit_expr_at(out, requirement->condition, requirement->span));
        const char *message = emit_expr_at(out, requirement->message, requirement->span);
        emit_line(out, "return df_launch_refuse(job, %s, %s);", c_place(out, requirement->span), message);
        emit_close(out, "");
    }
}

static const char *emit_launch(Program *program, const char *params) {
    Emitter *out = program->out;
    const Graph *graph = program->plan->graph;
    const char *name = c_name(out, "launch", "job");
    emit_begin(out);
    emit_comment(out, "Computes the constants, describes the stages and the edges between them, and runs the job.");
    emit_open(out, "static bool %s(df_launch *job)", name);
    emit_if_used(out, "context", "df_context *context = &job->context;");
    emit_globals(out, graph, params);
    emit_requirements(out, graph, folder_new(emitter_arena(out), graph->types));
    emit_line(out, "return job->run(job, &%s);", emit_job_plan(program));
    if (emit_fault_label(out)) emit_line(out, "return df_launch_fault(job);");
    emit_close(out, "");
    emit_end(out);
    return name;
}

const char *emit_program(Emitter *out, const Plan *plan) {
    df_arena *arena = emitter_arena(out);
    Program program = {
        .out = out,
        .plan = plan,
        .aggregates = DF_NEW_ARRAY(arena, AggregateNames, plan->stages.count),
        .formats = DF_NEW_ARRAY(arena, const char *, plan->stages.count),
        .lookups = DF_NEW_ARRAY(arena, EntryNames, plan->lookups.count),
    };
    emit_include(out, "dflow/job.h");
    const char *params = c_name(out, "params", "job"), *name = c_name(out, "program", "job");
    size_t param_count = emit_params(out, plan->graph, params);
    const char *launch = emit_launch(&program, params);
    emit_begin(out);
    emit_line(out, "static const df_program %s = {%s, %s, %zu, %s};", name,
              c_text_or_null(out, plan->graph->file->path), param_count ? params : "NULL", param_count, launch);
    emit_end(out);
    return name;
}

void emit_main(Emitter *out, const char *program) {
    emit_begin(out);
    emit_line(out, "int main(int argc, char **argv) { return df_main(&%s, argc, argv); }", program);
    emit_end(out);
}

void emit_export(Emitter *out, const char *program) {
    emit_begin(out);
    emit_line(out, "const df_program *const df_job_program = &%s;", program);
    emit_end(out);
}
