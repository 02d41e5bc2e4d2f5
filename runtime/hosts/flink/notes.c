#include "runtime/hosts/flink/notes.h"

#include <string.h>

#include <dflow/wire.h>

#include "runtime/engine/sources/sequencer.h"
#include "runtime/operators/late.h"

/* A reader's is followed by a df_reach for each branch. */
typedef struct note {
    int32_t ready_for, wants_checkpoint;
    uint32_t stage, index;
    int64_t pace;
    uint64_t known_splits;
} note;

/* The job ends with the stages that have no outputs: the right side of a lookup may never end. */
static uint32_t phase_ready_for(df_flink_instance *self) {
    if (!self->has_finished && self->task.host.sequencer && !df_pacer_has_caught_up(&self->pacer, self->plan))
        return self->plan->source.wave;
    return self->pacer.last_wave + (self->has_finished || self->task.stage->output_count);
}

void df_flink_write_note(df_flink_instance *self, df_buffer *bytes) {
    note own = {(int32_t)phase_ready_for(self), .stage = self->setup.stage, .index = self->setup.index};
    df_sequencer *sequencer = self->task.host.sequencer;
    df_buffer_extend(bytes, sizeof own);
    if (sequencer) {
        own.wants_checkpoint = df_sequencer_awaits_checkpoint(sequencer);
        own.pace = df_pacer_pace(&self->pacer, self->plan);
        own.known_splits =
            df_sequencer_tell(sequencer, df_buffer_extend(bytes, self->plan->source.branch_count * sizeof(df_reach)));
    }
    memcpy(bytes->data, &own, sizeof own);
}

/* What the readers have said between them. */
typedef struct tidings {
    int64_t slowest_of_pack;
    df_reach *others; /* Of the same source. */
    uint32_t reader_count;
    uint64_t fewest_splits, most_splits;
} tidings;

static void take_note(const df_flink_instance *self, df_cursor *notes, tidings *heard) {
    note other;
    df_cursor_read(notes, &other, sizeof other);
    const df_source_plan *source = &self->job->plan->stages[other.stage].source;
    bool is_same_source = other.stage == self->setup.stage, is_own = is_same_source && other.index == self->setup.index;
    for (uint32_t i = 0; i < source->branch_count; i++) {
        df_reach reach;
        df_cursor_read(notes, &reach, sizeof reach);
        if (!is_same_source || is_own) continue;
        heard->others[i] = (df_reach){df_least(heard->others[i].slowest, reach.slowest),
                                      df_greatest(heard->others[i].greatest, reach.greatest)};
    }
    if (!is_own && source->pack == self->plan->source.pack)
        heard->slowest_of_pack = df_least(heard->slowest_of_pack, other.pace);
    heard->reader_count += is_same_source;
    if (!is_same_source || other.known_splits == SIZE_MAX) return;
    if (other.known_splits < heard->fewest_splits) heard->fewest_splits = other.known_splits;
    if (other.known_splits > heard->most_splits) heard->most_splits = other.known_splits;
}

void df_flink_read_notes(df_flink_instance *self, uint32_t phase, df_str notes) {
    uint32_t branch_count = self->plan->source.branch_count;
    tidings heard = {DF_END_OF_TIME, df_allocate(branch_count * sizeof(df_reach)), .fewest_splits = SIZE_MAX};
    for (uint32_t i = 0; i < branch_count; i++) heard.others[i] = (df_reach){DF_END_OF_TIME, DF_START_OF_TIME};
    for (df_cursor rest = {notes.data, notes.data + notes.size}; df_cursor_more(&rest);) take_note(self, &rest, &heard);
    /* A split that its reader has yet to find holds the watermark back, as any unopened one does. */
    bool is_complete = heard.reader_count == self->instance_count && heard.fewest_splits >= heard.most_splits;
    for (uint32_t i = 0; !is_complete && i < branch_count; i++) heard.others[i].slowest = DF_START_OF_TIME;
    df_sequencer_hear(self->task.host.sequencer, heard.others);
    df_pacer_hear(&self->pacer, phase, heard.slowest_of_pack);
    df_free(heard.others);
}

/* Every process counts the late rows on the way to a lookup table, so only one instance speaks for those. */
static bool speaks_for_tables(const df_flink_instance *self) {
    return self->setup.index == 0 && self->setup.stage && !df_flink_runs_stage(self->job, self->plan - 1);
}

bool df_flink_write_late_counts(const df_flink_instance *self, df_buffer *counts) {
    uint64_t sum = 0;
    df_buffer_extend(counts, sizeof sum);
    for (uint32_t i = 0; i < self->job->plan->late_count; i++) {
        df_late_rows late = self->late_log.totals[i];
        if (speaks_for_tables(self)) df_late_rows_merge(&late, self->job->execution.late_log.totals[i]);
        /* Only its reader knows the name of a split that was discovered. */
        if (late.raised_by >> DF_PLACE_COUNT_BITS >= self->splits.listed_count) late.raised_by = 0;
        df_buffer_append(counts, &late, sizeof late);
        sum += late.count;
    }
    memcpy(counts->data, &sum, sizeof sum);
    return sum;
}

bool df_flink_warn_of_late_rows(df_flink_job *job, df_late_log *totals, df_str counts) {
    memset(totals->totals, 0, job->plan->late_count * sizeof(df_late_rows));
    for (df_cursor rest = {counts.data, counts.data + counts.size}; df_cursor_more(&rest);) {
        df_get_int(&rest);
        for (uint32_t i = 0; i < job->plan->late_count; i++) {
            df_late_rows late;
            df_cursor_read(&rest, &late, sizeof late);
            df_late_rows_merge(&totals->totals[i], late);
        }
    }
    return df_late_log_warn(totals, &job->execution.splits, job->execution.options.log);
}
