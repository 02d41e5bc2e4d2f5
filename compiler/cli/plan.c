#include <stdio.h>
#include <string.h>

#include "compiler/cli/commands.h"
#include "compiler/cli/job_program.h"
#include "compiler/engines/describe.h"
#include "runtime/base/cores.h"

static const char *const format_names[] = {"text", "json", "dot", "mermaid", NULL};
static void (*const writers[])(df_buffer *, const View *) = {write_plan_text, write_plan_json, write_plan_dot,
                                                             write_plan_mermaid};

static int print_plan(df_arena *arena, const char *path, const char *format, Words allowed_names) {
    const Graph *graph;
    int exit_status = job_load(arena, path, allowed_names, &graph);
    if (exit_status != DF_OK) return exit_status;

    size_t chosen = 0;
    while (format_names[chosen + 1] && strcmp(format_names[chosen], format) != 0) chosen++;
    Folder *folder = folder_new(arena, graph->types);
    df_buffer out = {0};
    View *view = view_plan(arena, plan_graph(arena, graph, folder), folder, df_core_count());
    view_engines(view);
    writers[chosen](&out, view);
    fwrite(out.data, 1, out.size, stdout);
    df_buffer_free(&out);
    return DF_OK;
}

int command_plan(int argc, char **argv) {
    const char *format = "text";
    Words allowed_names = {0}, operands = {0};
    const Option options[] = {
        {.name = "--format", .choices = format_names, .help = "How to write the plan", .value = &format},
        allow_option(&allowed_names),
    };
    const Usage usage = {
        .operands = "FILE",
        .description =
            "Shows a pipeline's stages, partitioners and state, each sink's guarantees, and where rows can be dropped.",
        .least_operands = 1,
        .most_operands = 1,
        .options = options,
        .option_count = DF_COUNT(options),
    };
    df_arena arena = {0};
    int exit_status;
    if (options_parse(&arena, &usage, argc, argv, &operands, &exit_status))
        exit_status = print_plan(&arena, operands.items[0], format, allowed_names);
    df_arena_free(&arena);
    return exit_status;
}
