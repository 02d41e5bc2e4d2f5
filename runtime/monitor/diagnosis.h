/* Why a job is slow or silent, in sentences. It is a function of the plan and two samples, and of nothing else. */
#pragma once

#include "runtime/base/log.h"
#include "runtime/monitor/sample.h"

typedef enum df_finding_kind {
    DF_BOTTLENECK,
    DF_HELD_WATERMARK,
    DF_QUIET_INPUT, /* The watermark stands still, but no input is ahead of it. */
    DF_HOT_KEY,
    DF_FINDING_KINDS,
} df_finding_kind;

typedef struct df_finding {
    df_finding_kind kind;
    df_level level;
    uint32_t stage;
    const char *subject; /* The split or the key, or "". */
    const char *sentence, *hint;
} df_finding;

/* A stage has at most one of each kind. */
typedef struct df_findings {
    df_finding *items;
    size_t count;
} df_findings;

/* `before` is some seconds before `after`. The result lives in the arena, and points into `after`. */
df_findings df_diagnose(const df_job_plan *job, const df_sample *before, const df_sample *after, df_arena *arena);

const char *df_finding_kind_name(df_finding_kind kind);
/* As members of a JSON object, each after a comma: what it is about. */
const char *df_finding_fields(const df_job_plan *job, const df_finding *finding, df_arena *arena);
