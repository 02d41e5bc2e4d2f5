#include "runtime/monitor/sample.h"

#include <string.h>

#include <dflow/time.h>

const char *df_phase_name(df_phase phase) {
    static const char *const names[] = {
        [DF_STARTING] = "starting", [DF_RUNNING] = "running", [DF_FINISHING] = "finishing"};
    return names[phase];
}

df_sample df_blank_sample(const df_job_plan *job, df_arena *arena) {
    df_sample sample = {.stages = DF_NEW_ARRAY(arena, df_stage_sample, job->stage_count),
                        .edge_rows = DF_NEW_ARRAY(arena, uint64_t, job->edge_count),
                        .late_counts = DF_NEW_ARRAY(arena, uint64_t, job->late_count)};
    for (uint32_t i = 0; i < job->stage_count; i++)
        sample.stages[i].watermark = sample.stages[i].greatest = DF_START_OF_TIME;
    return sample;
}

/* A source that a lookup needs too is read in several passes, but its rows count once. */
static bool is_outread(const df_job_plan *job, const df_sample *sample, uint32_t index) {
    const df_stage_plan *source = &job->stages[index];
    for (uint32_t i = 0; job->lookup_count && i < job->stage_count; i++) {
        const df_stage_plan *other = &job->stages[i];
        uint64_t rows = sample->stages[i].rows_in, own = sample->stages[index].rows_in;
        if (df_is_source(other) && other->pass != source->pass && (rows > own || (rows == own && i < index)) &&
            strcmp(other->name, source->name) == 0 && strcmp(other->place, source->place) == 0)
            return true;
    }
    return false;
}

df_totals df_sample_totals(const df_job_plan *job, const df_sample *sample) {
    df_totals totals = {0};
    for (uint32_t i = 0; i < job->stage_count; i++) {
        if (df_is_sink(&job->stages[i])) totals.written += sample->stages[i].rows_out;
        if (!df_is_source(&job->stages[i]) || is_outread(job, sample, i)) continue;
        totals.read += sample->stages[i].rows_in;
        totals.rejected += sample->stages[i].rejected_count;
    }
    for (uint32_t i = 0; i < job->late_count; i++) totals.late += sample->late_counts[i];
    return totals;
}

/* Sources count by their bytes. The job is no further on than any source whose bytes are not known. */
double df_sample_progress(const df_job_plan *job, const df_sample *sample) {
    double bytes = 0, bytes_read = 0, least = job->is_endless ? 0 : 1;
    for (uint32_t i = 0; i < job->stage_count; i++) {
        const df_stage_sample *source = &sample->stages[i];
        if (!df_is_source(&job->stages[i])) continue;
        bytes += (double)source->input_bytes;
        bytes_read += (double)source->input_bytes * source->share_read;
        if (!source->input_bytes && source->share_read < least) least = source->share_read;
    }
    return bytes_read < least * bytes ? bytes_read / bytes : least;
}

int64_t df_time_left(const df_job_plan *job, const df_sample *before, const df_sample *after) {
    double start = df_sample_progress(job, before), progress = df_sample_progress(job, after);
    if (progress <= start || progress >= 1) return -1;
    double left = (1 - progress) / (progress - start) * (double)(after->at - before->at);
    return left < 1000.0 * DF_DAY ? (int64_t)left : -1;
}

double df_rate(const df_sample *before, const df_sample *after, uint64_t growth) {
    return after->at > before->at ? (double)growth * DF_SECOND / (double)(after->at - before->at) : 0;
}

static double share_of_time(const df_sample *before, const df_sample *after, uint32_t stage, int64_t micros) {
    double whole = (double)(after->at - before->at) * after->stages[stage].instance_count;
    return whole <= 0 ? 0 : (double)micros < whole ? (double)micros / whole : 1;
}

double df_busy_share(const df_sample *before, const df_sample *after, uint32_t stage) {
    return share_of_time(before, after, stage, after->stages[stage].busy - before->stages[stage].busy);
}

double df_blocked_share(const df_sample *before, const df_sample *after, uint32_t stage) {
    return share_of_time(before, after, stage, after->stages[stage].blocked - before->stages[stage].blocked);
}
