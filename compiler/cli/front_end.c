#include "compiler/cli/front_end.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/secrets.h"

int front_end_load(df_arena *arena, const char *path, Purpose purpose, RuleSet allowed, const Graph **graph) {
    const SourceFile *source;
    int exit_status = front_end_read(arena, path, &source);
    if (exit_status != DF_OK) return exit_status;
    Diags diags = {.arena = arena};
    *graph = front_end_check(&(FrontEnd){arena, purpose, allowed, .diags = &diags}, source);
    return front_end_print(&diags);
}

static const char *suggest_extension(df_arena *arena, const char *path) {
    const char *source = df_arena_printf(arena, "%s.dflow", path);
    return access(source, F_OK) == 0 ? df_arena_printf(arena, "; did you mean %s?", source) : "";
}

static bool is_program(const SourceFile *source) { return strncmp(source->text, ELFMAG, SELFMAG) == 0; }

int front_end_read(df_arena *arena, const char *path, const SourceFile **source) {
    *source = source_load(arena, path);
    if (*source && is_program(*source))
        return command_fail(DF_BAD_USAGE, "%s is a built program, not a pipeline%s", path,
                            suggest_extension(arena, path));
    if (*source) return DF_OK;
    int error = errno;
    return command_fail(error == EIO ? DF_OUTSIDE : DF_BAD_USAGE, "cannot read %s: %s%s",
                        df_without_password(arena, path), strerror(error), suggest_extension(arena, path));
}

int front_end_find_rule(const char *name, const Rule **rule) {
    *rule = rule_named(name);
    if (*rule) return DF_OK;
    const char *nearest = rule_nearest(name).best;
    if (nearest) return command_fail(DF_BAD_USAGE, "there is no rule `%s`; did you mean `%s`?", name, nearest);
    return command_fail(DF_BAD_USAGE, "there is no rule `%s`; `dflow explain` lists them", name);
}

int front_end_allowed_rules(Words names, RuleSet *allowed) {
    *allowed = 0;
    vec_each (name, names) {
        const Rule *rule;
        int exit_status = front_end_find_rule(*name, &rule);
        if (exit_status != DF_OK) return exit_status;
        *allowed |= rule_bit(rule);
    }
    return DF_OK;
}
