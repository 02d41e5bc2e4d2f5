#include "runtime/monitor/source_survey.h"

#include <string.h>

#include "runtime/engine/sources/split_set.h"
#include "runtime/monitor/wording.h"

enum { MOST_NAME_BYTES = 300 };

/* Among those that are equally far behind, it is the one that has been quiet the longest. */
static const df_split *find_slowest(const df_split_set *set, uint32_t *tied_count) {
    uint32_t branch = (uint32_t)set->ranking.pacing_branch, count = 0;
    int64_t least = DF_END_OF_TIME;
    const df_split *slowest = NULL;
    for (size_t i = 0; i < df_split_count(&set->open); i++) {
        const df_split *split = df_split_at(&set->open, i);
        int64_t watermark = split->clocks[branch].watermark;
        if (watermark > least || df_split_is_idle(split, &set->source->source.branches[branch])) continue;
        if (watermark < least) least = watermark, count = 0;
        if (!count++ || split->quiet_since < slowest->quiet_since) slowest = split;
    }
    *tied_count = count ? count - 1 : 0;
    return slowest;
}

static df_source_time survey_time(const df_source_survey *survey, const df_split_set *set, int64_t watermark) {
    df_source_time time = {
        .counts = true, .watermark = watermark, .idle = set->source->source.branches[set->ranking.pacing_branch].idle};
    const df_split *slowest = find_slowest(set, &time.tied_count);
    bool has_found_nothing = set->watch && set->next_look != DF_START_OF_TIME && !df_split_count(&set->all);
    if (has_found_nothing) time.quiet_for = survey->running_for;
    if (!slowest) return time;
    time.slowest = df_printable(survey->arena, slowest->name->shown_name, MOST_NAME_BYTES);
    time.quiet_for = survey->clock - df_least(slowest->quiet_since, survey->clock);
    return time;
}

static void survey_watermarks(const df_source_survey *survey, df_reading reading) {
    const df_split_set *set = reading.splits;
    df_stage_sample *result = survey->result;
    result->watermark = reading.has_ended ? DF_END_OF_TIME : DF_START_OF_TIME;
    for (uint32_t i = 0; i < set->source->source.branch_count; i++)
        result->watermark = df_greatest(result->watermark, reading.times[i].watermark);
    if (set->ranking.pacing_branch < 0) return;
    df_branch_time time = reading.times[set->ranking.pacing_branch];
    result->greatest = time.greatest;
    if (!reading.has_ended && !time.is_idle) result->time = survey_time(survey, set, time.watermark);
}

/* Splits count by their bytes, or a topic's partitions by their offsets, or else all alike. */
static double share_read(const df_source_survey *survey, const df_split_set *set) {
    double whole = 0, read = 0;
    for (size_t i = 0; i < df_split_count(&set->all); i++) {
        const df_split *split = df_split_at(&set->all, i);
        df_bound bound = split->position.bound;
        double weight = survey->split_bytes ? (double)survey->split_bytes[split->name->id]
                        : bound.is_set      ? (double)bound.offset
                                            : 1;
        whole += weight;
        read += weight * (split->position.ended ? 1 : split->share_read);
    }
    return whole > 0 ? read / whole : 0;
}

static void survey_lags(const df_source_survey *survey, const df_split_set *set) {
    for (size_t i = 0; i < df_split_count(&set->all); i++) {
        const df_split *split = df_split_at(&set->all, i);
        if (!split->name->handle) continue;
        df_partition_end end = set->source->source.connector->find_end(split->name->handle);
        if (end.offset < 0) continue;
        df_partition_lag lag = {survey->stage, df_arena_text(survey->arena, end.topic, strlen(end.topic)), end.number,
                                (uint64_t)df_greatest(0, end.offset - (int64_t)split->position.offset)};
        df_buffer_append(survey->lags, &lag, sizeof lag);
    }
}

static void inspect(void *context, df_reading reading) {
    const df_source_survey *survey = context;
    df_stage_sample *result = survey->result;
    result->rows_in = reading.row_count;
    result->rejected_count = reading.rejected_count;
    survey_watermarks(survey, reading);
    if (survey->wants_progress) result->share_read = reading.has_ended ? 1 : share_read(survey, reading.splits);
    if (survey->lags && reading.splits->source->source.connector->find_end) survey_lags(survey, reading.splits);
}

void df_survey_source(df_source_survey *survey, df_sequencer *sequencer) {
    df_sequencer_inspect(sequencer, inspect, survey);
}
