#include <stdio.h>

#include "compiler/cli/commands.h"
#include "compiler/cli/front_end.h"
#include "compiler/report/explain.h"

static int explain(df_buffer *out, Words operands, bool as_markdown) {
    if (as_markdown && operands.count) return command_fail(DF_BAD_USAGE, "`--markdown` prints every rule; name none");
    if (operands.count == 0) {
        (as_markdown ? explain_manual : explain_list)(out);
        return DF_OK;
    }
    const Rule *rule;
    int exit_status = front_end_find_rule(operands.items[0], &rule);
    if (exit_status == DF_OK) explain_rule(out, rule);
    return exit_status;
}

int command_explain(int argc, char **argv) {
    bool as_markdown = false;
    const Option options[] = {
        {.name = "--markdown", .help = "Print the manual's page on all the rules", .is_set = &as_markdown},
    };
    const Usage usage = {
        .operands = "[RULE]",
        .description = "Describes a rule of `dflow check`, with a wrong and a right example. Without one, lists them.",
        .most_operands = 1,
        .options = options,
        .option_count = DF_COUNT(options),
    };
    df_arena arena = {0};
    df_buffer out = {0};
    Words operands = {0};
    int exit_status;
    if (options_parse(&arena, &usage, argc, argv, &operands, &exit_status))
        exit_status = explain(&out, operands, as_markdown);
    if (out.size) fwrite(out.data, 1, out.size, stdout);
    df_buffer_free(&out);
    df_arena_free(&arena);
    return exit_status;
}
