/* The `main` of a job that is built for the simulator, with `-Ddf_main=df_simulator_main`. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/files.h"
#include "runtime/hosts/sim/memory_storage.h"
#include "runtime/hosts/sim/simulator.h"

typedef struct simulated_launch {
    df_launch launch;
    uint64_t first_seed, seed_count;
    df_log *trace;
} simulated_launch;

static void print_trace(df_level level, const char *message) {
    (void)level;
    fprintf(stderr, "%s\n", message);
}

static void print_part(void *context, const char *place, const char *name, const df_buffer *bytes) {
    (void)context, (void)place;
    if (strstr(name, "part-") && bytes->size) fwrite(bytes->data, 1, bytes->size, stdout);
}

/* `toFile` writes real files. */
static void print_and_remove_files(const df_job_plan *job, df_arena *arena) {
    for (const df_stage_plan *stage = job->stages; stage < job->stages + job->stage_count; stage++) {
        const df_sink_connector *connector = stage->calls == &df_sink_stage ? stage->sink.connector : NULL;
        const char *path =
            connector && connector->restore_attachment ? connector->target(stage->sink.settings, arena) : NULL;
        df_buffer bytes = {0};
        if (path && df_read_file(path, &bytes) && unlink(path) == 0) fwrite(bytes.data, 1, bytes.size, stdout);
        df_buffer_free(&bytes);
    }
}

static bool run_seed(simulated_launch *self, const df_job_plan *job, uint64_t seed) {
    static const char *const modes[] = {
        [DF_ALIGNED] = "aligned", [DF_UNALIGNED] = "unaligned", [DF_AT_LEAST_ONCE] = "at-least-once"};
    df_simulation simulation;
    df_status cause;
    printf("# seed %" PRIu64, seed);
    fflush(stdout);
    if (df_simulate(job, seed, self->trace, &simulation, &cause)) {
        printf(" %s %u lives %u restored %" PRIu64 " checkpoints\n", modes[simulation.mode], simulation.life_count,
               simulation.restored_count, simulation.checkpoint_count);
        print_and_remove_files(job, &self->launch.context.arena);
        if (!df_memory_storage_visit(print_part, NULL)) df_fail(&cause, DF_BAD_DATA, "a part file was replaced");
    }
    if (cause.code) df_fail(&self->launch.status, cause.code, "seed %" PRIu64 ": %s", seed, cause.message);
    df_status_clear(&cause);
    df_memory_storage_reset();
    return !self->launch.status.code;
}

static bool run(df_launch *launch, const df_job_plan *job) {
    simulated_launch *self = (simulated_launch *)launch;
    for (uint64_t i = 0; i < self->seed_count; i++)
        if (!run_seed(self, job, self->first_seed + i)) return false;
    return true;
}

int df_simulator_main(const df_program *program, int argc, char **argv) {
    if (argc < 3) {
        fprintf(stderr, "Usage: %s FIRST_SEED COUNT [trace]\n", argv[0]);
        return DF_BAD_USAGE;
    }
    simulated_launch self = {
        {.run = run}, strtoull(argv[1], NULL, 10), strtoull(argv[2], NULL, 10), argc > 3 ? print_trace : NULL};
    program->launch(&self.launch);
    df_code code = self.launch.status.code;
    if (code != DF_OK) fprintf(stderr, "error: %s\n", self.launch.status.message);
    df_status_clear(&self.launch.status);
    df_context_free(&self.launch.context);
    return (int)code;
}
