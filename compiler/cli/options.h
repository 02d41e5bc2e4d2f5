/* The command line of one command: `--name value`, `--name=value` and operands in any order, with `--` to end the
 * options. One description gives the parser, the help and the messages for mistakes. */
#pragma once

#include <dflow/status.h>

#include "compiler/base/words.h"
#include "compiler/cli/messages.h"

typedef struct Option {
    const char *name, *short_name; /* "--output", and "-o" or NULL. */
    const char *value_name;        /* For the help: "FILE". NULL for a switch, or with `choices`. */
    const char *const *choices;    /* The only values allowed, ending in NULL. */
    const char *help;

    /* Exactly one of these says where the option goes. It is left as it was if the option is not given. */
    bool *is_set;
    const char **value;
    Words *values; /* Of an option that may be repeated. */
} Option;

/* `--allow`, which every command that checks a pipeline takes. */
Option allow_option(Words *allowed);

typedef struct Usage {
    const char *operands; /* For the help: "PATH...". */
    const char *description;
    size_t least_operands, most_operands;
    const Option *options;
    size_t option_count;
    bool keeps_unknown;   /* Unknown options count as operands, as does a `--help` that is not the first argument. */
    bool lists_job_flags; /* In the help. */
} Usage;

/* False if the command has nothing more to do, because help or a mistake was printed: it then returns `*exit_status`.
 */
bool options_parse(df_arena *arena, const Usage *usage, int argc, char **argv, Words *operands, int *exit_status);
