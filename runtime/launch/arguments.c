#include "runtime/launch/arguments.h"

#include <dflow/print.h>
#include <dflow/strings.h>

#include <stdlib.h>
#include <string.h>

#include "runtime/base/nearest.h"
#include "runtime/launch/param_text.h"

typedef struct reader {
    const df_program *program;
    char **next, **end;
    df_arena *arena;
    df_job_flags *flags;
    df_status *status;
} reader;

static const char *excerpt(reader *self, df_str text) {
    char *shown = df_arena_bytes(self->arena, DF_EXCERPT_ROOM + 1);
    *df_print_excerpt(shown, text) = '\0';
    return shown;
}

static bool is_named(const char *name, const char *text, size_t size) {
    return name && strlen(name) == size && memcmp(name, text, size) == 0;
}

static bool fail_unknown(reader *self, const char *what, const df_nearest *nearest) {
    const char *hint = nearest->best ? df_arena_printf(self->arena, "did you mean `%s`?", nearest->best)
                                     : "`--help` lists the params and flags";
    return df_fail(self->status, DF_BAD_USAGE, "unknown %s `%.*s`\n  hint: %s", what, (int)nearest->typed_size,
                   nearest->typed, hint);
}

/* `value` is what was attached to the flag, if anything. */
static bool apply_flag(reader *self, const df_flag *flag, const char *value) {
    if (flag->value && !value && self->next < self->end && strncmp(*self->next, "--", 2) != 0) value = *self->next++;
    if (flag->value && !value) return df_fail(self->status, DF_BAD_USAGE, "`%s` needs a value", flag->name);
    if (!flag->value && value) return df_fail(self->status, DF_BAD_USAGE, "`%s` takes no value", flag->name);
    return df_set_flag(self->flags, flag, value, self->arena, self->status);
}

static bool read_flag(reader *self, const char *argument) {
    bool is_letter = argument[1] && argument[1] != '-';
    size_t size = is_letter ? 2 : strcspn(argument, "=");
    const char *value = argument[size] ? argument + size + (argument[size] == '=') : NULL;
    df_nearest nearest = df_nearest_to(argument, strcspn(argument, "="));
    for (const df_flag *flag = df_known_flags; flag->name; flag++) {
        bool fits_letter = is_named(flag->letter, argument, size) && (!value || (*value >= '0' && *value <= '9'));
        if (fits_letter || is_named(flag->name, argument, size)) return apply_flag(self, flag, value);
        df_nearest_offer_text(&nearest, flag->name);
    }
    for (size_t i = 0; !is_letter && size > 2 && i < self->program->param_count; i++)
        if (is_named(self->program->params[i].name, argument + 2, size - 2))
            return df_fail(self->status, DF_BAD_USAGE, "unknown flag `%.*s`\n  hint: a param is given as `%s=value`",
                           (int)size, argument, self->program->params[i].name);
    return fail_unknown(self, "flag", &nearest);
}

/* A value from the environment may be a secret, so it is never shown. */
static bool set_param(reader *self, df_param *param, const char *value, bool from_environment) {
    const char *expected = df_read_param(self->arena, param->type, value, param->value);
    param->given = true;
    if (!expected) return true;
    const char *found = from_environment ? df_arena_printf(self->arena, "the value of $%s", param->environment)
                                         : excerpt(self, df_str_from_text(self->arena, value));
    return df_fail(self->status, DF_BAD_USAGE, "param `%s`: found %s, expected %s", param->name, found, expected);
}

static bool read_param(reader *self, const char *argument) {
    size_t size = strcspn(argument, "=");
    df_nearest nearest = df_nearest_to(argument, size);
    if (memmem(argument, size, "://", 3)) /* It is not shown, since it may hold a password. */
        return df_fail(self->status, DF_BAD_USAGE, "an address has no name\n  hint: a param is given as `name=value`");
    if (!argument[size])
        return df_fail(self->status, DF_BAD_USAGE, "unexpected argument %s\n  hint: a param is given as `name=value`",
                       excerpt(self, df_str_from_text(self->arena, argument)));
    for (size_t i = 0; i < self->program->param_count; i++) {
        df_param *param = &self->program->params[i];
        if (is_named(param->name, argument, size)) return set_param(self, param, argument + size + 1, false);
        df_nearest_offer_text(&nearest, param->name);
    }
    return fail_unknown(self, "param", &nearest);
}

static bool fill_default(reader *self, df_param *param) {
    if (param->given || param->default_text) return true;
    const char *value = param->environment ? getenv(param->environment) : NULL;
    if (value) return set_param(self, param, value, true);
    if (param->environment && param->type->kind == DF_OPTIONAL) return true;
    return df_fail(self->status, DF_BAD_USAGE, "param `%s` is required\n  hint: add `%s=<%s>`%s%s", param->name,
                   param->name, param->type_name, param->environment ? ", or set $" : "",
                   param->environment ? param->environment : "");
}

/* These decide how a mistake in an earlier argument is told. */
static void look_ahead(int argc, char **argv, df_job_flags *flags) {
    for (int i = 1; i < argc; i++) {
        flags->help |= strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0;
        flags->version |= strcmp(argv[i], "--version") == 0;
        bool is_apart = strcmp(argv[i - 1], "--log-format") == 0 && strcmp(argv[i], "json") == 0;
        if (is_apart || strcmp(argv[i], "--log-format=json") == 0) flags->log_format = "json";
    }
}

bool df_read_arguments(const df_program *program, int argc, char **argv, df_arena *arena, df_job_flags *flags,
                       df_status *status) {
    look_ahead(argc, argv, flags);
    if (df_is_question(flags)) return true;
    reader self = {program, argv + 1, argv + argc, arena, flags, status};
    while (self.next < self.end) {
        const char *argument = *self.next++;
        if (!(argument[0] == '-' ? read_flag(&self, argument) : read_param(&self, argument))) return false;
    }
    for (size_t i = 0; i < program->param_count; i++)
        if (!fill_default(&self, &program->params[i])) return false;
    return true;
}
