#include "compiler/cli/options.h"

#include <dflow/buffer.h>
#include <stdio.h>
#include <string.h>

#include "runtime/base/nearest.h"
#include "runtime/base/secrets.h"
#include "runtime/launch/help.h"

enum { HELP_COLUMN = 26 };

typedef struct OptionParser {
    df_arena *arena;
    const Usage *usage;
    const char *command;
    char **next, **end;
    Words *operands;
    bool wants_help;
    df_status status;
} OptionParser;

Option allow_option(Words *allowed) {
    return (Option){"--allow", .value_name = "RULE", .values = allowed,
                    .help = "Silence a warning, or a rule that may be allowed; may be repeated"};
}

static const char *value_text(df_arena *arena, const Option *option) {
    if (!option->choices) return option->value_name ? option->value_name : "";
    const char *text = option->choices[0];
    for (const char *const *choice = option->choices + 1; *choice; choice++)
        text = df_arena_printf(arena, "%s|%s", text, *choice);
    return text;
}

static void print_option(const char *spelling, const char *help) {
    if (strlen(spelling) < HELP_COLUMN)
        printf("  %-*s%s\n", HELP_COLUMN, spelling, help);
    else
        printf("  %s\n  %*s%s\n", spelling, HELP_COLUMN, "", help);
}

static void print_job_flags(void) {
    df_buffer text = {0};
    df_write_flags(&text);
    printf("\nJob flags:\n%.*s", (int)text.size, text.data);
    df_buffer_free(&text);
}

static void print_help(const OptionParser *parser) {
    const Usage *usage = parser->usage;
    printf("Usage: dflow %s %s\n\n%s\n\nOptions:\n", parser->command, usage->operands, usage->description);
    for (size_t i = 0; i < usage->option_count; i++) {
        const Option *option = &usage->options[i];
        const char *spelling = df_arena_printf(parser->arena, "%s %s", option->name, value_text(parser->arena, option));
        if (option->short_name) spelling = df_arena_printf(parser->arena, "%s, %s", option->short_name, spelling);
        print_option(spelling, option->help);
    }
    print_option("-h, --help", "Show this help");
    if (usage->lists_job_flags) print_job_flags();
}

static const Option *find_option(const Usage *usage, const char *name) {
    for (size_t i = 0; i < usage->option_count; i++) {
        const Option *option = &usage->options[i];
        if (!strcmp(name, option->name) || (option->short_name && !strcmp(name, option->short_name))) return option;
    }
    return NULL;
}

static bool refuse_unknown(OptionParser *parser, const char *name) {
    df_nearest nearest = df_nearest_to_text(name);
    for (size_t i = 0; i < parser->usage->option_count; i++)
        df_nearest_offer_text(&nearest, parser->usage->options[i].name);
    df_nearest_offer_text(&nearest, "--help");
    if (!nearest.best) return df_fail(&parser->status, DF_BAD_USAGE, "unknown option `%s`", name);
    return df_fail(&parser->status, DF_BAD_USAGE, "unknown option `%s`; did you mean `%s`?", name, nearest.best);
}

static bool allows(const Option *option, const char *value) {
    if (!option->choices) return true;
    for (const char *const *choice = option->choices; *choice; choice++)
        if (!strcmp(*choice, value)) return true;
    return false;
}

/* `value` is what followed an `=`, or NULL. */
static bool take_option(OptionParser *parser, const Option *option, const char *value) {
    if (option->is_set) {
        *option->is_set = true;
        return !value || df_fail(&parser->status, DF_BAD_USAGE, "`%s` takes no value", option->name);
    }
    if (!value && parser->next != parser->end && strncmp(*parser->next, "--", 2) != 0) value = *parser->next++;
    const char *wanted = value_text(parser->arena, option);
    if (!value || !*value)
        return df_fail(&parser->status, DF_BAD_USAGE, "`%s` needs a value: %s", option->name, wanted);
    if (!allows(option, value))
        return df_fail(&parser->status, DF_BAD_USAGE, "`%s` takes %s, not `%s`", option->name, wanted, value);
    if (option->values)
        vec_push(parser->arena, option->values, value);
    else
        *option->value = value;
    return true;
}

static bool take_argument(OptionParser *parser, const char *argument) {
    size_t name_size = strcspn(argument, "=");
    const char *name = df_arena_text(parser->arena, argument, name_size);
    const Option *option = find_option(parser->usage, name);
    if (option) return take_option(parser, option, argument[name_size] ? argument + name_size + 1 : NULL);

    bool is_help = !strcmp(argument, "--help") || !strcmp(argument, "-h");
    bool looks_like_option = argument[0] == '-' && argument[1];
    if (is_help && !(parser->usage->keeps_unknown && parser->operands->count))
        parser->wants_help = true;
    else if (looks_like_option && !parser->usage->keeps_unknown)
        return refuse_unknown(parser, name);
    else
        vec_push(parser->arena, parser->operands, argument);
    return true;
}

static bool take_arguments(OptionParser *parser) {
    while (parser->next != parser->end && !parser->wants_help) {
        const char *argument = *parser->next++;
        if (strcmp(argument, "--") != 0) {
            if (!take_argument(parser, argument)) return false;
            continue;
        }
        while (parser->next != parser->end) vec_push(parser->arena, parser->operands, *parser->next++);
    }
    return true;
}

static bool count_operands(OptionParser *parser) {
    const Usage *usage = parser->usage;
    const Words *operands = parser->operands;
    if (operands->count < usage->least_operands)
        return df_fail(&parser->status, DF_BAD_USAGE, "too few arguments: dflow %s %s", parser->command,
                       usage->operands);
    if (operands->count > usage->most_operands)
        return df_fail(&parser->status, DF_BAD_USAGE, "unexpected argument `%s`",
                       df_without_password(parser->arena, operands->items[usage->most_operands]));
    return true;
}

bool options_parse(df_arena *arena, const Usage *usage, int argc, char **argv, Words *operands, int *exit_status) {
    OptionParser parser = {
        .arena = arena, .usage = usage, .command = argv[0], .next = argv + 1, .end = argv + argc, .operands = operands};
    *operands = (Words){0};
    if (take_arguments(&parser) && !parser.wants_help && count_operands(&parser)) return true;
    *exit_status = command_finish(&parser.status);
    if (parser.wants_help)
        print_help(&parser);
    else
        fprintf(stderr, "Try `dflow %s --help`.\n", parser.command);
    return false;
}
