#include "runtime/engine/preflight.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/base/files.h"
#include "runtime/connectors/connector.h"

static bool check_parallelism(const df_job_plan *job, df_status *status) {
    for (const df_stage_plan *stage = job->stages; stage < job->stages + job->stage_count; stage++) {
        if (stage->parallelism > DF_KEY_GROUPS)
            return df_fail(status, DF_BAD_USAGE, "`%s` has a parallelism of %" PRId64 ", above its limit of %d",
                           stage->name, stage->parallelism, DF_KEY_GROUPS);
    }
    return true;
}

/* A directory marks itself as another's, but a prefix on S3 cannot. */
static bool overlaps(const char *one, const char *other) {
    size_t size = strlen(one) < strlen(other) ? strlen(one) : strlen(other);
    char next = (char)(one[size] | other[size]);
    return strncmp(one, other, size) == 0 && (!next || (strstr(one, "://") && (next == '/' || one[size - 1] == '/')));
}

static bool check_targets(const df_job_plan *job, const char *checkpoints, df_arena *arena, df_status *status) {
    const char **targets = DF_NEW_ARRAY(arena, const char *, job->stage_count);
    for (uint32_t i = 0; i < job->stage_count; i++) {
        const df_stage_plan *stage = &job->stages[i];
        if (stage->calls != &df_sink_stage || !stage->sink.connector->target) continue;
        targets[i] = stage->sink.connector->target(stage->sink.settings, arena);
        if (targets[i] && checkpoints &&
            (overlaps(targets[i], checkpoints) || df_is_same_file(targets[i], checkpoints)))
            return df_fail(status, DF_BAD_USAGE,
                           "the sink `%s` writes %s, so the checkpoints need a place apart from it", stage->name,
                           targets[i]);
        for (uint32_t j = 0; targets[i] && j < i; j++)
            if (targets[j] && overlaps(targets[i], targets[j]))
                return df_fail(status, DF_BAD_USAGE,
                               "the sinks `%s` and `%s` both write %s, so one would replace the other",
                               job->stages[j].name, stage->name, targets[i]);
    }
    return true;
}

bool df_preflight(const df_job_plan *job, const char *checkpoints, df_status *status) {
    df_arena arena = {0};
    bool is_sound = check_parallelism(job, status) && check_targets(job, checkpoints, &arena, status);
    df_arena_free(&arena);
    return is_sound;
}
