/* The Flink engine: a job's library and the classes of runtime/hosts/flink/jar, packed as a jar or run in a JVM. */
#include <errno.h>
#include <fcntl.h>
#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/engines/engine.h"
#include "compiler/engines/flink_kit.h"
#include "compiler/native/cache.h"
#include "compiler/native/compile.h"
#include "compiler/native/scratch.h"
#include "runtime/base/files.h"

/* Its host keeps only offsets in checkpoints, which cannot say where a snapshot and a log were left. */
static void refuse(const Graph *graph, Diags *diags) {
    vec_each (node, graph->nodes)
        if ((*node)->traits.captures_changes)
            diag_report(diags, RULE_UNSUPPORTED, (*node)->call.span, "Flink cannot run `%s`", (*node)->call.name);
}

static bool is_installed(df_arena *arena, df_status *status) { return flink_kit_find(arena, &(FlinkKit){0}, status); }

static bool prepare(df_arena *arena, FlinkKit *kit, const Graph *graph, const char *scratch, df_status *status) {
    return flink_kit_find(arena, kit, status) && flink_kit_build(arena, kit, graph, scratch, status);
}

static bool emit_jar(df_arena *arena, const Graph *graph, Words arguments, df_buffer *out, df_status *status) {
    (void)arguments;
    const char *scratch = scratch_make(arena, flink_engine.name, status);
    if (!scratch) return false;
    process_defer_stop();
    FlinkKit kit;
    if (prepare(arena, &kit, graph, scratch, status)) {
        const char *jar = df_path_join(arena, scratch, "job.jar");
        Words java = flink_kit_java(arena, &kit);
        words_add(arena, &java, WORDS("dflow.flink.Jar", jar));
        if (flink_kit_run_tool(arena, java, "the jar cannot be written", status) && !df_read_file(jar, out))
            df_fail(status, DF_OUTSIDE, "cannot read %s: %s", jar, strerror(errno));
    }
    scratch_remove(scratch);
    return process_allow_stop(status) && status->code == DF_OK;
}

/* Running. */

static const char *in_base64(df_arena *arena, const char *text) {
    char *encoded = df_arena_zeroed(arena, BASE64_ENCODE_RAW_LENGTH(strlen(text)) + 1);
    base64_encode_raw(encoded, strlen(text), (const uint8_t *)text);
    return encoded;
}

static const char *scratch_file(const EngineRun *run, const char *name) {
    return df_path_join(run->arena, run->scratch, name);
}

/* Most of a short run is the loading of classes, so the first one leaves an archive of them for the rest. */
static const char *archive_path(df_arena *arena, const FlinkKit *kit, df_status *status) {
    return cache_path(arena, "flink-archive", WORDS(kit->classes, flink_kit_tool(arena, kit, "java")), status);
}

static const char *archive_option(const EngineRun *run, const char *archive) {
    if (utimensat(AT_FDCWD, archive, NULL, 0) == 0)
        return df_arena_printf(run->arena, "-XX:SharedArchiveFile=%s", archive);
    if (run->cluster) return "-Xshare:auto";
    return df_arena_printf(run->arena, "-XX:ArchiveClassesAtExit=%s", scratch_file(run, "archive"));
}

static void keep_archive(const EngineRun *run, const char *archive) {
    df_buffer bytes = {0};
    df_status ignored = {0};
    if (df_read_file(scratch_file(run, "archive"), &bytes)) save_file(archive, bytes.data, bytes.size, false, &ignored);
    df_status_clear(&ignored);
    df_buffer_free(&bytes);
}

/* Rows never pass through Java one at a time, so its quickest start is also its quickest run. */
static Words java_command(const EngineRun *run, const FlinkKit *kit, const char *archive) {
    df_arena *arena = run->arena;
    Words java = flink_kit_java(arena, kit);
    words_add(arena, &java,
              WORDS(archive_option(run, archive), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData",
                    "-Xms128m", "-Xss8m", "-Xlog:disable", "-XX:+DisplayVMOutputToStderr",
                    df_arena_printf(arena, "-Djava.io.tmpdir=%s", run->scratch), "-Dlog4j2.level=INFO",
                    "--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-opens=java.base/java.util=ALL-UNNAMED",
                    "dflow.flink.Run", run->scratch, run->cluster ? run->cluster : "", in_base64(arena, run->command)));
    vec_each (argument, run->arguments) vec_push(arena, &java, in_base64(arena, *argument));
    return java;
}

static bool read_status(const EngineRun *run, const Process *java, df_status *status) {
    df_buffer text = {0};
    long code = df_read_file(scratch_file(run, "status"), &text) && text.size ? strtol(text.data, NULL, 10) : -1;
    df_buffer_free(&text);
    if (code >= 0) return code == DF_OK || df_fail(status, (df_code)code, "%s", "");
    if (java->signal) return df_fail(status, DF_OUTSIDE, "Flink's JVM was ended by signal %d", java->signal);
    return df_fail(status, DF_OUTSIDE, "Flink's JVM ended with status %d", java->exit_status);
}

static bool run_job(EngineRun *run, df_status *status) {
    FlinkKit kit;
    if (run->cluster && !*run->cluster) return df_fail(status, DF_BAD_USAGE, "`--cluster` needs an address");
    const char *archive =
        prepare(run->arena, &kit, run->graph, run->scratch, status) ? archive_path(run->arena, &kit, status) : NULL;
    if (!archive) return false;
    Process java = {.command = java_command(run, &kit, archive), .is_in_foreground = true};
    bool has_run = process_run(run->arena, &java, status);
    bool is_submitted = access(scratch_file(run, "submitted"), F_OK) == 0;
    run->has_effects |= is_submitted;
    /* After a signal, the job has said that it stopped, and where it will resume. */
    if (!has_run && access(scratch_file(run, "status"), F_OK) == 0) df_status_clear(status);
    if (status->code) return false;
    bool is_done = read_status(run, &java, status);
    bool has_exited_as_meant = !java.signal && java.exit_status == (int)status->code;
    if (is_submitted && has_exited_as_meant) keep_archive(run, archive);
    return is_done;
}

const Engine flink_engine = {
    .name = "flink",
    .has_clusters = true,
    .refuse = refuse,
    .is_installed = is_installed,
    .emit = emit_jar,
    .extension = ".jar",
    .run = run_job,
};
