#include <stdio.h>

#include "compiler/cli/commands.h"
#include "compiler/cli/options.h"
#include "compiler/infer/infer.h"

static int infer(const char *path) {
    df_buffer out = {0};
    df_status status = {0};
    infer_pipeline(path, &out, &status);
    if (out.size) fwrite(out.data, 1, out.size, stdout);
    df_buffer_free(&out);
    return command_finish(&status);
}

int command_infer(int argc, char **argv) {
    const Usage usage = {
        .operands = "SAMPLE",
        .description =
            "Prints a pipeline that reads a file of CSV, JSON, Avro or Parquet, with a comment at each guess.",
        .least_operands = 1,
        .most_operands = 1,
    };
    df_arena arena = {0};
    Words operands = {0};
    int exit_status;
    if (options_parse(&arena, &usage, argc, argv, &operands, &exit_status)) exit_status = infer(operands.items[0]);
    df_arena_free(&arena);
    return exit_status;
}
