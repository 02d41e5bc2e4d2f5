#include "compiler/cli/commands.h"
#include "compiler/cli/options.h"
#include "compiler/lsp/server.h"

int command_lsp(int argc, char **argv) {
    bool is_ignored;
    const Option options[] = {
        {.name = "--stdio", .help = "Changes nothing; some editors pass it", .is_set = &is_ignored},
    };
    const Usage usage = {
        .operands = "",
        .description = "Serves an editor over the Language Server Protocol, on standard input and output.",
        .options = options,
        .option_count = DF_COUNT(options),
    };
    df_arena arena = {0};
    int exit_status;
    if (options_parse(&arena, &usage, argc, argv, &(Words){0}, &exit_status)) exit_status = lsp_serve();
    df_arena_free(&arena);
    return exit_status;
}
