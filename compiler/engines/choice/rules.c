#include "compiler/engines/choice/rules.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/files.h"

static const char default_rules[] = "use duckdb if bounded and size < 100MB\n"
                                    "use spark if bounded and size > 10GB and cluster\n"
                                    "use flink if unbounded and cluster\n"
                                    "use flink if changes and cluster\n";

typedef struct Line {
    df_arena *arena;
    const char *text, *place;
    Words words;
    size_t next;
    df_status *status;
} Line;

static const char *take(Line *line) { return line->next < line->words.count ? line->words.items[line->next++] : ""; }

static bool expected(const Line *line, const char *what, const char *found) {
    if (!*found) return df_fail(line->status, DF_BAD_USAGE, "%s: expected %s, but the line ends", line->place, what);
    return df_fail(line->status, DF_BAD_USAGE, "%s: expected %s, but found `%s`", line->place, what, found);
}

static bool read_size(Line *line, int64_t *bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    const char *word = take(line);
    char *unit;
    double size = strtod(word, &unit);
    for (size_t i = 0; isdigit((unsigned char)*word) && size < 1e18 && i < DF_COUNT(units); i++, size *= 1000)
        if (!strcasecmp(unit, units[i])) return *bytes = (int64_t)size, true;
    return expected(line, "a size such as `100MB`", word);
}

static bool read_condition(Line *line, Condition *condition) {
    static const char *const names[] = {"bounded", "unbounded", "changes", "cluster"};
    const char *word = take(line);
    for (size_t i = 0; i < DF_COUNT(names); i++)
        if (!strcmp(word, names[i])) return condition->kind = i, true;
    if (strcmp(word, "size") != 0)
        return expected(line, "`bounded`, `unbounded`, `changes`, `cluster` or `size`", word);
    const char *sign = take(line);
    if (strcmp(sign, "<") != 0 && strcmp(sign, ">") != 0) return expected(line, "`<` or `>`", sign);
    condition->kind = *sign == '<' ? IF_SIZE_BELOW : IF_SIZE_ABOVE;
    return read_size(line, &condition->bytes);
}

static bool read_rule(Line *line, EngineRules *rules) {
    const char *name = take(line);
    EngineRule rule = {engine_named(name), .text = line->text, .origin = line->place};
    if (!rule.engine) return expected(line, "`native`, `duckdb`, `spark` or `flink`", name);
    while (line->next < line->words.count) {
        const char *link = take(line), *wanted = rule.conditions.count ? "and" : "if";
        if (strcmp(link, wanted) != 0) return expected(line, df_arena_printf(line->arena, "`%s`", wanted), link);
        Condition condition = {0};
        if (!read_condition(line, &condition)) return false;
        vec_push(line->arena, &rule.conditions, condition);
    }
    vec_push(line->arena, &rules->rules, rule);
    return true;
}

static bool read_cluster(Line *line, EngineRules *rules) {
    const char *name = take(line), *address = take(line), *more = take(line);
    const Engine *engine = engine_named(name);
    if (!engine || !engine->has_clusters) return expected(line, "`spark` or `flink`", name);
    if (!*address) return expected(line, "an address", address);
    if (*more) return expected(line, "the end of the line", more);
    if (engine_rules_cluster(rules, engine))
        return df_fail(line->status, DF_BAD_USAGE, "%s: `%s` already has a cluster", line->place, name);
    vec_push(line->arena, &rules->clusters, (Cluster){engine, address});
    return true;
}

static bool read_line(Line *line, EngineRules *rules) {
    const char *first = take(line);
    if (!strcmp(first, "use")) return read_rule(line, rules);
    if (!strcmp(first, "cluster")) return read_cluster(line, rules);
    return !*first || expected(line, "`use` or `cluster`", first);
}

/* Without a `path` they are the defaults. */
static bool read_text(df_arena *arena, const char *path, const char *text, EngineRules *rules, df_status *status) {
    for (unsigned number = 1; *text; number++) {
        size_t size = strcspn(text, "#\r\n");
        while (size && isspace((unsigned char)text[size - 1])) size--;
        Line line = {arena, df_arena_text(arena, text, size),
                     path ? df_arena_printf(arena, "%s:%u", path, number) : "the defaults", .status = status};
        line.words = words_split(arena, line.text);
        if (!read_line(&line, rules)) return false;
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
    return true;
}

/* NULL if there is none. */
static const char *find_file(df_arena *arena) {
    const char *named = getenv("DFLOW_ENGINES"), *settings = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    if (named && *named) return named;
    if ((!settings || !*settings) && home) settings = df_path_join(arena, home, ".config");
    const char *path = settings ? df_path_join(arena, settings, "dflow/engines.conf") : NULL;
    return path && access(path, F_OK) == 0 ? path : NULL;
}

bool engine_rules_load(df_arena *arena, EngineRules *rules, df_status *status) {
    *rules = (EngineRules){0};
    const char *path = find_file(arena);
    df_buffer text = {0};
    if (path && !df_read_file(path, &text)) df_fail(status, DF_BAD_USAGE, "cannot read %s: %s", path, strerror(errno));
    bool is_read = !status->code && (!path || read_text(arena, path, text.data, rules, status));
    df_buffer_free(&text);
    return is_read && (rules->rules.count || read_text(arena, NULL, default_rules, rules, status));
}

const char *engine_rules_cluster(const EngineRules *rules, const Engine *engine) {
    vec_each (cluster, rules->clusters)
        if (cluster->engine == engine) return cluster->address;
    return NULL;
}
