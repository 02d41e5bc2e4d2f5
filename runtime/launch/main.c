/* The `main` of a native job. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/cores.h"
#include "runtime/hosts/threads/threads.h"
#include "runtime/launch/arguments.h"

typedef struct native_launch {
    df_launch launch;
    df_job_flags flags;
} native_launch;

/* Tests cut small inputs into many chunks with this. */
static size_t chunk_bytes(void) {
    const char *setting = getenv("DFLOW_CHUNK_BYTES");
    long bytes = setting ? strtol(setting, NULL, 10) : 0;
    return bytes > 0 && bytes <= DF_MAX_RECORD_BYTES ? (size_t)bytes : DF_DEFAULT_CHUNK_BYTES;
}

static uint32_t parallelism(const native_launch *self, const df_job_plan *plan) {
    int64_t count = self->flags.parallelism ? self->flags.parallelism : plan->parallelism;
    if (!count) count = df_core_count();
    return count < DF_KEY_GROUPS ? (uint32_t)count : DF_KEY_GROUPS;
}

static bool has_output_to_publish(const df_job_plan *plan) {
    for (const df_stage_plan *stage = plan->stages; stage < plan->stages + plan->stage_count; stage++)
        if (stage->calls == &df_sink_stage && stage->sink.connector->commit) return true;
    return false;
}

static void print_warnings(const df_buffer *text) { fwrite(text->data, 1, text->size, stderr); }

static bool run(df_launch *launch, const df_job_plan *plan) {
    native_launch *self = (native_launch *)launch;
    df_threads_options options = {
        .execution = {.parallelism = parallelism(self, plan), .chunk_bytes = chunk_bytes()},
        .most_threads = df_core_count(),
        .warn = print_warnings,
    };
    if (df_run_on_threads(plan, options, &launch->status)) return true;
    if (launch->status.code != DF_OUTPUT_CLOSED) return false;
    /* As in `job | head`. That is a failure only if it costs another sink its rows. */
    if (has_output_to_publish(plan))
        launch->status.code = DF_OUTSIDE;
    else
        df_status_clear(&launch->status);
    return launch->status.code == DF_OK;
}

static void print_help(const df_program *program, const char *command) {
    df_buffer text = {0};
    df_write_help(&text, program, command);
    fwrite(text.data, 1, text.size, stdout);
    df_buffer_free(&text);
}

int df_main(const df_program *program, int argc, char **argv) {
    /* A closed pipe or a size limit is then an error that the writer can report. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    native_launch self = {.launch.run = run};
    df_launch *launch = &self.launch;
    if (df_read_arguments(program, argc, argv, &launch->context.arena, &self.flags, &launch->status)) {
        if (self.flags.help)
            print_help(program, argv[0]);
        else
            program->launch(launch);
    }
    df_code code = launch->status.code;
    if (code != DF_OK) fprintf(stderr, "error: %s\n", launch->status.message);
    df_status_clear(&launch->status);
    df_context_free(&launch->context);
    return (int)code;
}
