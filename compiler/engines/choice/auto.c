#include "compiler/engines/choice/auto.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/engines/choice/rules.h"
#include "compiler/engines/redirect.h"
#include "compiler/plan/flow.h"
#include "runtime/checkpoint/catalog.h"
#include "runtime/connectors/file/listing.h"
#include "runtime/storage/s3/location.h"

enum { UNKNOWN_SIZE = -1 };

typedef struct Chooser {
    df_arena *arena;
    const EngineRun *run;
    Launch launch;
    EngineRules rules;
    bool is_bounded, has_changes;
    int64_t bytes;
    const Engine *resumer; /* The one whose checkpoints the job would resume from, or NULL. */
} Chooser;

static int64_t size_of_files(df_arena *arena, const char *path) {
    df_listing listing = {0};
    df_status ignored = {0};
    bool is_listed =
        path && !df_is_on_s3(path) && strcmp(path, "-") != 0 && df_list_files(arena, path, &listing, &ignored);
    df_status_clear(&ignored);
    int64_t bytes = 0;
    for (size_t i = 0; i < listing.count; i++) {
        struct stat facts;
        if (stat(listing.paths[i], &facts) != 0 || !S_ISREG(facts.st_mode)) return UNKNOWN_SIZE;
        bytes += facts.st_size;
    }
    return is_listed ? bytes : UNKNOWN_SIZE;
}

static int64_t size_of_source(const Chooser *chooser, const Node *source) {
    const Builtin *call = &source->call;
    if (builtin_is(call, "fromList")) return 0;
    if (!builtin_is(call, "fromSequence"))
        return size_of_files(chooser->arena, launch_text(chooser->arena, &chooser->launch, call, "path"));
    const int64_t *count = fold_value(chooser->launch.folder, builtin_argument(call, "count"), SIZE_MAX);
    return count ? df_least(*count, INT64_C(1) << 50) * (int64_t)sizeof *count : UNKNOWN_SIZE;
}

static void survey_input(Chooser *chooser) {
    chooser->is_bounded = true;
    vec_each (node, chooser->run->graph->nodes) {
        if ((*node)->kind != NODE_SOURCE) continue;
        chooser->is_bounded &= (*node)->traits.bounded;
        chooser->has_changes |= (*node)->is_table;
        int64_t bytes =
            chooser->is_bounded && chooser->bytes != UNKNOWN_SIZE ? size_of_source(chooser, *node) : UNKNOWN_SIZE;
        chooser->bytes = bytes == UNKNOWN_SIZE ? UNKNOWN_SIZE : chooser->bytes + bytes;
    }
}

/* A place that cannot be listed is left to the engine, which may have its own way to it. */
static const Engine *engine_that_wrote(df_arena *arena, const char *place) {
    df_status ignored = {0};
    df_catalog catalog = {0};
    df_storage *storage = df_storage_open(df_checkpoint_place(arena, place, &(int64_t){0}), &ignored);
    const Engine *writer = NULL;
    if (storage && df_catalog_list(&catalog, storage, &ignored))
        writer = df_catalog_is_flinks(&catalog) ? &flink_engine : df_catalog_newest(&catalog) ? &native_engine : NULL;
    df_catalog_free(&catalog);
    if (storage) storage->calls->close(storage);
    df_status_clear(&ignored);
    return writer;
}

static void survey_checkpoints(Chooser *chooser) {
    const Launch *launch = &chooser->launch;
    const char *place =
        launch->flags.checkpoints ?: launch_text(chooser->arena, launch, &chooser->run->graph->job, "checkpoints");
    if (place) chooser->resumer = engine_that_wrote(chooser->arena, place);
    if (!chooser->resumer && launch->flags.from)
        chooser->resumer = engine_that_wrote(chooser->arena, launch->flags.from);
}

static const char *describe_input(const Chooser *chooser) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    if (!chooser->is_bounded) return chooser->has_changes ? "unbounded changes" : "unbounded";
    if (chooser->bytes == UNKNOWN_SIZE) return "bounded, and of unknown size";
    double size = (double)chooser->bytes;
    size_t unit = 0;
    for (; size >= 999.5 && unit + 1 < DF_COUNT(units); unit++) size /= 1000;
    return df_arena_printf(chooser->arena, "bounded, %.3g %s", size, units[unit]);
}

static bool condition_holds(const Chooser *chooser, const Engine *engine, Condition condition) {
    switch (condition.kind) {
    case IF_BOUNDED: return chooser->is_bounded;
    case IF_UNBOUNDED: return !chooser->is_bounded;
    case IF_CHANGES: return chooser->has_changes;
    case IF_CLUSTER: return engine_rules_cluster(&chooser->rules, engine);
    case IF_SIZE_BELOW: return chooser->bytes != UNKNOWN_SIZE && chooser->bytes < condition.bytes;
    default: return chooser->bytes > condition.bytes;
    }
}

static bool rule_holds(const Chooser *chooser, const EngineRule *rule) {
    vec_each (condition, rule->conditions)
        if (!condition_holds(chooser, rule->engine, *condition)) return false;
    return true;
}

static const char *first_line(df_arena *arena, const char *message) {
    return df_arena_text(arena, message, strcspn(message, "\n"));
}

static const char *how_rows_could_change(const Chooser *chooser) {
    const Graph *graph = chooser->run->graph;
    const Node *lag = find_lag(graph);
    if (lag)
        return df_arena_printf(chooser->arena, "it would keep rows that the `lag` at %s makes late",
                               span_place(chooser->arena, lag->call.span));
    bool has_checkpoints =
        chooser->launch.flags.checkpoints || chooser->launch.flags.from || builtin_argument(&graph->job, "checkpoints");
    return has_checkpoints ? "it would not resume from a checkpoint" : NULL;
}

static bool goes_row_by_row(const Node *node, const Flow *flows) {
    for (size_t i = 0; node->aggregation && i < node->aggregation->calls.count; i++)
        if (!node->aggregation->calls.items[i].is_library) return true;
    if (node->kind == NODE_RUNNING) return builtin_argument(&node->call, "over") && !flows[node->id].in_time_order;
    return node->kind == NODE_DEDUPE && builtin_argument(&node->call, "within");
}

/* SQL can do these, but may take hours where a native job takes seconds. */
static const char *why_it_could_crawl(const Chooser *chooser) {
    const Flow *flows = trace_flows(chooser->arena, chooser->run->graph);
    vec_each (node, chooser->run->graph->nodes)
        if (goes_row_by_row(*node, flows))
            return df_arena_printf(chooser->arena,
                                   "the `%s` at %s could take time that grows with the square of a key's rows",
                                   (*node)->call.name, span_place(chooser->arena, (*node)->call.span));
    return NULL;
}

static const char *what_it_could_not_read(const Chooser *chooser, const Engine *engine) {
    if (chooser->resumer && chooser->resumer != engine)
        return df_arena_printf(chooser->arena, "the checkpoints are those of the %s engine", chooser->resumer->name);
    const Node *piped = find_source_read_once(chooser->arena, chooser->run->graph, &chooser->launch);
    if (!piped || !engine_rules_cluster(&chooser->rules, engine)) return NULL;
    return df_arena_printf(chooser->arena, "a cluster cannot read the pipe at %s",
                           span_place(chooser->arena, piped->call.span));
}

/* NULL if nothing speaks against it. */
static const char *objection_to(const Chooser *chooser, const Engine *engine) {
    const char *flag = df_native_only_flag(&chooser->launch.flags);
    if (flag && engine != &native_engine) return df_arena_printf(chooser->arena, "`%s` is for native jobs", flag);
    const char *refusal = engine_refusal(chooser->arena, engine, chooser->run->graph);
    if (refusal) return refusal;
    const char *objection = engine->sees_all_input ? how_rows_could_change(chooser) ?: why_it_could_crawl(chooser)
                                                   : what_it_could_not_read(chooser, engine);
    df_status missing = {0};
    if (!objection && !engine->is_installed(chooser->arena, &missing))
        objection = first_line(chooser->arena, missing.message);
    df_status_clear(&missing);
    return objection;
}

static bool keeps_quiet(const df_job_flags *flags) { return flags->quiet || df_logs_as_json(flags); }

#define SAY(chooser, ...) (keeps_quiet(&(chooser)->launch.flags) ? 0 : fprintf(stderr, __VA_ARGS__))

/* False if the next engine is to have a go. */
static bool settles_it(const Chooser *chooser, const Engine *engine, df_status *status) {
    EngineRun run = *chooser->run;
    run.cluster = engine_rules_cluster(&chooser->rules, engine);
    run.has_effects = engine == chooser->resumer; /* Those of its earlier runs. */
    if (engine_run(engine, &run, status) || run.has_effects || (status->code != DF_OUTSIDE && !run.is_refused))
        return true;
    const char *cause = first_line(chooser->arena, status->message);
    if (run.is_refused)
        SAY(chooser, "not %s after all: %s\n", engine->name, cause);
    else
        fprintf(stderr, "warning: %s failed before it wrote anything, so the next engine takes over%s%s\n",
                engine->name, *cause ? ": " : "", cause);
    df_status_clear(status);
    return false;
}

static bool was_tried(const Chooser *chooser, const EngineRule *rule) {
    for (const EngineRule *earlier = chooser->rules.rules.items; earlier < rule; earlier++)
        if (earlier->engine == rule->engine && rule_holds(chooser, earlier)) return true;
    return false;
}

bool run_automatically(const EngineRun *run, bool *is_left_to_native, df_status *status) {
    Chooser chooser = {run->arena, .run = run};
    *is_left_to_native = false;
    if (!engine_rules_load(run->arena, &chooser.rules, status) ||
        !launch_read(run->arena, run->graph, run->arguments, true, &chooser.launch, status))
        return false;
    *is_left_to_native = df_is_question(&chooser.launch.flags);
    if (*is_left_to_native) return true;
    survey_input(&chooser);
    survey_checkpoints(&chooser);
    const char *input = describe_input(&chooser);
    vec_each (rule, chooser.rules.rules) {
        if (!rule_holds(&chooser, rule) || was_tried(&chooser, rule)) continue;
        const char *objection = objection_to(&chooser, rule->engine);
        if (objection) {
            SAY(&chooser, "not %s: %s\n", rule->engine->name, objection);
            continue;
        }
        SAY(&chooser, "engine: %s, by `%s` in %s; the input is %s\n", rule->engine->name, rule->text, rule->origin,
            input);
        if (rule->engine == &native_engine) return *is_left_to_native = true;
        if (settles_it(&chooser, rule->engine, status)) return status->code == DF_OK;
    }
    SAY(&chooser, "engine: native, since no other is left by the rules; the input is %s\n", input);
    return *is_left_to_native = true;
}
