#include "compiler/engines/sql/sql_engine.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "compiler/engines/redirect.h"
#include "compiler/engines/sql/relay.h"
#include "compiler/native/compile.h"
#include "runtime/base/files.h"
#include "runtime/hosts/threads/watcher.h"
#include "runtime/launch/help.h"

const char *line_from(df_arena *arena, const char *start) {
    enum { LONGEST_LINE = 600 };
    return df_arena_text(arena, start, (size_t)df_least((int64_t)strcspn(start, "\n"), LONGEST_LINE));
}

/* Any folder will do for the staging: only a script that stands alone has further limits. */
void sql_engine_refuse(const SqlShell *shell, const Graph *graph, Diags *diags) {
    emit_sql(&(SqlRequest){shell->dialect, graph, folder_new(diags->arena, graph->types), .staging = ""}, NULL, diags);
}

/* What is refused only now turns on the params, or on the script's standing alone. */
static bool write_script(df_arena *arena, const SqlRequest *request, df_buffer *out, df_status *status) {
    Diags diags = {.arena = arena};
    if (emit_sql(request, out, &diags)) return true;
    diags_sort(&diags);
    const Diag *first = diags.found.items[0];
    const char *hint = request->staging ? "`--engine native` can run this pipeline"
                                        : "`dflow run --engine` reads and writes files itself, and has fewer limits";
    return df_fail(status, DF_BAD_DATA, "%s: %s\n  hint: %s", span_place(arena, first->span), first->message, hint);
}

bool sql_engine_emit(const SqlShell *shell, df_arena *arena, const Graph *graph, Words arguments, df_buffer *out,
                     df_status *status) {
    Launch launch;
    return launch_read(arena, graph, arguments, false, &launch, status) &&
           write_script(arena, &(SqlRequest){shell->dialect, graph, launch.folder, .has_params = true}, out, status);
}

static bool check_flags(const SqlShell *shell, const EngineRun *run, const Launch *launch, df_status *status) {
    const df_job_flags *flags = &launch->flags;
    const char *flag = flags->checkpoints ? "--checkpoints"
                       : flags->from      ? "--from"
                       : flags->guarantee ? "--guarantee"
                       : flags->unaligned ? "--unaligned"
                       : flags->restarts  ? "--restarts"
                                          : NULL;
    if (flag)
        return df_fail(status, DF_BAD_USAGE, "`%s` does not go with %s, which keeps no checkpoints", flag,
                       shell->title);
    if (df_native_only_flag(flags))
        return df_fail(status, DF_BAD_USAGE, "`%s` is for native jobs, and does not go with %s",
                       df_native_only_flag(flags), shell->title);
    if (launch_text(run->arena, launch, &run->graph->job, "checkpoints"))
        fprintf(stderr, "warning: %s keeps no checkpoints and resumes from none, so it reads all of the input\n",
                shell->title);
    return true;
}

/* An engine tells neither the row nor always the line. A native job that writes nothing does. */
static bool explain_fault(const SqlShell *shell, const EngineRun *run, const Launch *launch, const char *cause,
                          df_status *status) {
    df_status replayed = {.code = DF_OUTSIDE};
    if (!run->cluster && !find_source_read_once(run->arena, run->graph, launch)) {
        EngineRun replay = {run->arena, redirect_sinks(run->arena, run->graph, NULL), .command = run->command};
        words_add(run->arena, &replay.arguments, run->arguments);
        vec_push(run->arena, &replay.arguments, "--quiet");
        replayed.code = DF_OK;
        native_engine.run(&replay, &replayed);
    }
    if (replayed.code == DF_OK)
        df_fail(status, DF_OUTSIDE, "%s failed on input that a native job takes: %s", shell->title, cause);
    else if (replayed.code == DF_OUTSIDE)
        df_fail(status, DF_BAD_DATA, "%s: %s", shell->title, cause);
    else
        df_fail(status, replayed.code, "%s", replayed.message);
    df_status_clear(&replayed);
    return false;
}

static bool run_shell(const SqlShell *shell, const EngineRun *run, const Launch *launch, const char *script,
                      df_status *status) {
    df_buffer output = {0}, errors = {0};
    Process process = {shell->command(run, launch, script), &output, .errors = &errors};
    bool has_failed = process_run(run->arena, &process, status) && !process_succeeded(&process), is_in_data = false;
    const char *cause = has_failed ? shell->explain(run->arena, errors.size ? errors.data : "", &is_in_data) : "";
    df_buffer_free(&output);
    df_buffer_free(&errors);
    if (!has_failed) return status->code == DF_OK;
    if (process.signal) return df_fail(status, DF_OUTSIDE, "%s was ended by signal %d", shell->title, process.signal);
    if (is_in_data) return explain_fault(shell, run, launch, cause, status);
    return df_fail(status, DF_OUTSIDE, "%s failed with status %d%s%s", shell->title, process.exit_status,
                   *cause ? ": " : "", cause);
}

/* NULL after a failure. */
static const char *save_script(const SqlShell *shell, EngineRun *run, const Launch *launch, df_status *status) {
    const char *path = df_path_join(run->arena, run->scratch, "job.sql");
    df_buffer script = {0};
    run->is_refused =
        !check_flags(shell, run, launch, status) ||
        !write_script(run->arena, &(SqlRequest){shell->dialect, run->graph, launch->folder, true, run->scratch},
                      &script, status);
    bool is_saved = !run->is_refused && save_file(path, script.data, script.size, false, status);
    df_buffer_free(&script);
    return is_saved ? path : NULL;
}

static void print_answer(const EngineRun *run, const Launch *launch) {
    df_buffer text = {0};
    df_write_answer(&text, &launch->program, &launch->flags, run->command);
    fwrite(text.data, 1, text.size, stdout);
    df_buffer_free(&text);
}

bool sql_engine_run(const SqlShell *shell, EngineRun *run, df_status *status) {
    int64_t start = df_wall_clock();
    Launch launch;
    if (!launch_read(run->arena, run->graph, run->arguments, true, &launch, status)) return false;
    if (df_is_question(&launch.flags)) return print_answer(run, &launch), true;
    const char *script = save_script(shell, run, &launch, status);
    if (!script) return false;
    Relay *relay = relay_new(run, &launch, status);
    run->is_refused = !relay;
    if (!relay) return false;

    /* As in a job, a closed pipe or a size limit is an error that the writer can report. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    run->has_effects = find_source_read_once(run->arena, run->graph, &launch);
    if (!relay_sources(relay, status) || !run_shell(shell, run, &launch, script, status) ||
        !relay_check_sinks(relay, status))
        return false;
    run->has_effects = true;
    if (!relay_sinks(relay, status)) return false;
    const char *summary = relay_summary(relay, df_wall_clock() - start);
    if (summary && !launch.flags.quiet) fprintf(stderr, "%s\n", summary);
    return true;
}
