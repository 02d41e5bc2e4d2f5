#include "compiler/engines/launch.h"

#include <string.h>

#include "compiler/graph/secrets.h"
#include "runtime/launch/arguments.h"

static const char *as_text(df_arena *arena, Folded folded) {
    const IrExpr *value = folded.value;
    if (value && value->kind == IR_SOME) value = value->operands.items[0];
    return value && value->kind == IR_CONSTANT
               ? df_arena_text(arena, value->constant.text.data, value->constant.text.size)
               : NULL;
}

const char *launch_text(df_arena *arena, const Launch *launch, const Builtin *call, const char *name) {
    const IrExpr *argument = builtin_argument(call, name);
    return argument ? as_text(arena, fold(launch->folder, argument)) : NULL;
}

static df_param describe_param(df_arena *arena, const Graph *graph, Folder *folder, const IrGlobal *global) {
    const df_type *layout = fold_layout(folder, global->type);
    df_param param = {global->name, type_name(graph->types, global->type), global->documentation,
                      layout,       df_arena_zeroed(arena, layout->size),  .environment = global->environment};
    param.is_secret = param_may_be_secret(graph, global);
    if (global->value)
        param.default_text =
            df_arena_text(arena, span_text(global->value->span), global->value->span.end - global->value->span.start);
    return param;
}

static bool report_fault(df_arena *arena, Folded folded, df_status *status) {
    return folded.outcome != FOLD_FAULT ||
           df_fail(status, DF_BAD_DATA, "%s: %s", span_place(arena, folded.fault_span), folded.fault);
}

static bool compute_globals(df_arena *arena, const Graph *graph, const Launch *launch, df_status *status) {
    const df_param *param = launch->program.params;
    vec_each (each, graph->globals) {
        const IrGlobal *global = *each;
        if (global->is_param) {
            folder_set_param(launch->folder, global, param->given || !global->value ? param->value : NULL);
            param++;
        }
        IrExpr reading = {IR_GLOBAL, global->type, global->span, .global = global};
        if (!report_fault(arena, fold(launch->folder, &reading), status)) return false;
    }
    return true;
}

static bool check_requirements(df_arena *arena, const Graph *graph, Folder *folder, df_status *status) {
    vec_each (requirement, graph->requirements) {
        Folded holds = fold(folder, requirement->condition);
        if (!report_fault(arena, holds, status)) return false;
        if (!holds.value || holds.value->constant.boolean) continue;
        const char *message = as_text(arena, fold(folder, requirement->message));
        return df_fail(status, DF_BAD_USAGE, "%s: %s", span_place(arena, requirement->span),
                       message ? message : "a bad argument");
    }
    return true;
}

bool launch_read(df_arena *arena, const Graph *graph, Words arguments, bool reads_environment, Launch *launch,
                 df_status *status) {
    *launch = (Launch){.program.file = graph->file->path, .flags = DF_NO_FLAGS, folder_new(arena, graph->types)};
    launch->program.params = DF_NEW_ARRAY(arena, df_param, graph->globals.count);
    vec_each (global, graph->globals) {
        if (!(*global)->is_param) continue;
        df_param param = describe_param(arena, graph, launch->folder, *global);
        if (!reads_environment) param.environment = NULL;
        launch->program.params[launch->program.param_count++] = param;
    }
    Words command = {0};
    vec_push(arena, &command, "");
    words_add(arena, &command, arguments);
    if (!df_read_arguments(&launch->program, (int)command.count, (char **)command.items, arena, &launch->flags, status))
        return false;
    return df_is_question(&launch->flags) ||
           (compute_globals(arena, graph, launch, status) && check_requirements(arena, graph, launch->folder, status));
}
