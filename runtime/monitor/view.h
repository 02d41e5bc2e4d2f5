/* What is shown of a job at one moment, in each of its forms. */
#pragma once

#include "runtime/monitor/diagnosis.h"

typedef struct df_view {
    const df_job_facts *job;
    const df_sample *earlier, *recent, *latest; /* The first is for the time left, and the second for rates. */
    df_findings findings;
} df_view;

/* In Prometheus's text format. */
void df_write_metrics(df_buffer *text, const df_view *view);
/* The JSON that the status page polls. */
void df_write_status(df_buffer *text, const df_view *view);
/* A progress bar if the job's progress is known. It is ASCII, no longer than `width`, and lives in the arena. */
const char *df_status_line(df_arena *arena, const df_view *view, size_t width);
