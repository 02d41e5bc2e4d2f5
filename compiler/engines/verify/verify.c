#include "compiler/engines/verify/verify.h"

#include <stdio.h>
#include <string.h>

#include "compiler/engines/redirect.h"
#include "compiler/engines/verify/rows.h"
#include "compiler/native/process.h"
#include "compiler/native/scratch.h"
#include "runtime/hosts/threads/watcher.h"

enum { SHOWN_ROWS = 5, LONGEST_SHOWN_ROW = 300 };

typedef struct Outcome {
    const Engine *engine;
    double seconds;
    RowSet *rows; /* By sink. */
} Outcome;

typedef struct Verifier {
    df_arena *arena;
    const EngineRun *run;
    Launch launch;
    const char *folder;
    Nodes sinks;
    Outcome patient; /* A native run in which no row is late. It is made when first needed. */
    df_status *status;
} Verifier;

static bool run_on(Verifier *verifier, const Engine *engine, const Graph *graph, Outcome *outcome) {
    df_arena *arena = verifier->arena;
    EngineRun run = {arena, redirect_sinks(arena, graph, verifier->folder), .command = verifier->run->command};
    words_add(arena, &run.arguments, verifier->run->arguments);
    vec_push(arena, &run.arguments, "--quiet");
    int64_t start = df_wall_clock();
    df_status cause = {0};
    if (!engine_run(engine, &run, &cause))
        df_fail(verifier->status, cause.code, "the run on %s failed%s%s", engine->name, *cause.message ? ": " : "",
                cause.message);
    df_status_clear(&cause);
    *outcome =
        (Outcome){engine, (double)(df_wall_clock() - start) / 1e6, DF_NEW_ARRAY(arena, RowSet, verifier->sinks.count)};
    for (size_t i = 0; !verifier->status->code && i < verifier->sinks.count; i++) {
        const char *path = redirected_path(arena, verifier->folder, verifier->sinks.items[i]);
        row_set_read(arena, path, &outcome->rows[i], verifier->status);
        remove(path);
    }
    return verifier->status->code == DF_OK;
}

/* NULL if it can take part. */
static const char *obstacle(Verifier *verifier, const Engine *engine, df_code *code) {
    df_arena *arena = verifier->arena;
    const char *refusal = engine_refusal(arena, engine, redirect_sinks(arena, verifier->run->graph, verifier->folder));
    *code = DF_BAD_DATA;
    if (refusal) return refusal;
    df_status missing = {0};
    const char *message = engine->is_installed(arena, &missing) ? NULL : df_arena_printf(arena, "%s", missing.message);
    *code = missing.code;
    df_status_clear(&missing);
    return message;
}

static bool choose_engines(Verifier *verifier, Engines *chosen) {
    df_code code;
    vec_each (engine, *chosen) {
        const char *problem = obstacle(verifier, *engine, &code);
        if (problem) return df_fail(verifier->status, code, "%s", problem);
    }
    if (chosen->count) return true;
    for (const Engine *const *engine = engines; *engine; engine++) {
        const char *problem = obstacle(verifier, *engine, &code);
        if (problem) printf("%s is left out: %.*s\n", (*engine)->name, (int)strcspn(problem, "\n"), problem);
        if (!problem) vec_push(verifier->arena, chosen, *engine);
    }
    return chosen->count > 1 || df_fail(verifier->status, DF_BAD_USAGE,
                                        "it takes two engines to compare; `--engines` says how to install one");
}

static void print_counts(const Verifier *verifier, const Outcome *outcomes, size_t count) {
    int width = (int)strlen("seconds");
    vec_each (sink, verifier->sinks) width = (int)df_greatest(width, (int64_t)strlen((*sink)->declaration->name));
    printf("%-*s", width, "");
    for (size_t i = 0; i < count; i++) printf("%12s", outcomes[i].engine->name);
    for (size_t sink = 0; sink < verifier->sinks.count; sink++) {
        printf("\n%-*s", width, verifier->sinks.items[sink]->declaration->name);
        for (size_t i = 0; i < count; i++) printf("%12zu", outcomes[i].rows[sink].count);
    }
    printf("\n%-*s", width, "seconds");
    for (size_t i = 0; i < count; i++) printf("%12.2f", outcomes[i].seconds);
    printf("\n");
}

static void print_rows(RowSet rows, const Engine *engine) {
    for (size_t i = 0; i < rows.count && i < SHOWN_ROWS; i++) {
        df_str row = rows.items[i];
        size_t size = row.size < LONGEST_SHOWN_ROW ? row.size : LONGEST_SHOWN_ROW;
        while (size < row.size && (row.data[size] & 0xc0) == 0x80) size--;
        printf("  only %s: %.*s%s\n", engine->name, (int)size, row.data, size < row.size ? "..." : "");
    }
    if (rows.count > SHOWN_ROWS) printf("  and %zu more only on %s\n", rows.count - SHOWN_ROWS, engine->name);
}

static size_t size_of(Difference difference) { return difference.missing.count + difference.extra.count; }

static void print_difference(const char *sink, const char *why, Difference difference, const Engine *first,
                             const Engine *second) {
    if (!size_of(difference)) return;
    printf("\n`%s` differs between %s and %s in %zu row%s%s\n", sink, first->name, second->name, size_of(difference),
           size_of(difference) == 1 ? "" : "s", why);
    print_rows(difference.missing, first);
    print_rows(difference.extra, second);
}

/* Where only one of the two can find rows late, its place is taken by a run that finds none. What is then left over is
 * not down to lateness. Returns whether there is any. */
static bool compare_sink(Verifier *verifier, size_t sink, const Outcome *first, const Outcome *second) {
    df_arena *arena = verifier->arena;
    const Graph *graph = verifier->run->graph;
    const char *name = verifier->sinks.items[sink]->declaration->name;
    const df_type *type = fold_layout(verifier->launch.folder, verifier->sinks.items[sink]->inputs.items[0]->row);
    Difference all = row_set_compare(arena, type, first->rows[sink], second->rows[sink]);
    if (all.close_count)
        printf("\n`%s` differs between %s and %s in the last digits of floats, in %zu row%s\n", name,
               first->engine->name, second->engine->name, all.close_count, all.close_count == 1 ? "" : "s");
    if (!size_of(all) || first->engine->sees_all_input == second->engine->sees_all_input || !find_lag(graph)) {
        print_difference(name, "", all, first->engine, second->engine);
        return size_of(all);
    }
    if (!verifier->patient.rows && !run_on(verifier, &native_engine, without_lags(arena, graph), &verifier->patient))
        return true;
    const Outcome *patient = &verifier->patient;
    Difference rest = row_set_compare(arena, type, (first->engine->sees_all_input ? first : patient)->rows[sink],
                                      (second->engine->sees_all_input ? second : patient)->rows[sink]);
    print_difference(name, size_of(rest) ? "" : ", which lateness explains", all, first->engine, second->engine);
    print_difference(name, " even when no row is late", rest, first->engine, second->engine);
    return size_of(rest);
}

static bool run_and_compare(Verifier *verifier, Engines chosen) {
    if (!choose_engines(verifier, &chosen)) return false;
    fflush(stdout);
    Outcome *outcomes = DF_NEW_ARRAY(verifier->arena, Outcome, chosen.count);
    for (size_t i = 0; i < chosen.count; i++)
        if (!run_on(verifier, chosen.items[i], verifier->run->graph, &outcomes[i])) return false;
    print_counts(verifier, outcomes, chosen.count);
    bool differs = false;
    for (size_t sink = 0; sink < verifier->sinks.count; sink++)
        for (size_t i = 1; i < chosen.count && !verifier->status->code; i++)
            differs |= compare_sink(verifier, sink, outcomes, &outcomes[i]);
    if (!differs) printf("\nThe engines agree%s.\n", verifier->patient.rows ? ", but for late rows" : "");
    fflush(stdout);
    return !differs || df_fail(verifier->status, DF_BAD_DATA, "the engines do not agree");
}

static bool check_input(Verifier *verifier) {
    df_arena *arena = verifier->arena;
    const Graph *graph = verifier->run->graph;
    const df_job_flags *flags = &verifier->launch.flags;
    if (df_is_question(flags) || flags->checkpoints || flags->from)
        return df_fail(verifier->status, DF_BAD_USAGE, "`verify` takes no `%s`",
                       flags->help      ? "--help` after `FILE"
                       : flags->version ? "--version"
                       : flags->from    ? "--from"
                                        : "--checkpoints");
    const Node *source = find_source_read_once(arena, graph, &verifier->launch);
    vec_each (node, graph->nodes) {
        if ((*node)->kind == NODE_SINK) vec_push(arena, &verifier->sinks, *node);
        if ((*node)->kind == NODE_SOURCE && !(*node)->traits.bounded) source = *node;
    }
    return !source || df_fail(verifier->status, DF_BAD_USAGE,
                              "%s: `verify` needs input that ends and can be read again, which `%s` is not",
                              span_place(arena, source->call.span), source->declaration->name);
}

bool verify(const EngineRun *run, Engines chosen, df_status *status) {
    Verifier verifier = {run->arena, run, .status = status};
    if (!launch_read(run->arena, run->graph, run->arguments, true, &verifier.launch, status) || !check_input(&verifier))
        return false;
    process_defer_stop();
    verifier.folder = scratch_make(run->arena, native_engine.name, status);
    if (verifier.folder) {
        run_and_compare(&verifier, chosen);
        scratch_remove(verifier.folder);
    }
    return process_allow_stop(status) && status->code == DF_OK;
}
