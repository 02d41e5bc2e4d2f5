/* The part of a sample that comes from a source's splits. */
#pragma once

#include "runtime/engine/sources/sequencer.h"
#include "runtime/monitor/sample.h"

typedef struct df_source_survey {
    df_arena *arena; /* The sample's. */
    uint32_t stage;
    df_stage_sample *result;
    int64_t clock, running_for;
    bool wants_progress;
    const uint64_t *split_bytes; /* By the id of a listed split. NULL where the connector cannot tell. */
    df_buffer *lags;             /* Takes each df_partition_lag. NULL if they are not wanted. */
} df_source_survey;

void df_survey_source(df_source_survey *survey, df_sequencer *sequencer);
