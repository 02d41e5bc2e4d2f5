#include "runtime/monitor/diagnosis.h"

#include <dflow/print.h>
#include <dflow/time.h>

#include "runtime/monitor/wording.h"

#define SHORTEST_SPAN (2 * DF_SECOND) /* Of which shares of time mean something. */
#define LONG_SILENCE (5 * DF_SECOND)
#define SATURATED 0.85
#define MOSTLY 0.5
/* A hot key has this share of the rows, and so many times that of the average other key. */
#define HOT_SHARE 0.25
#define HOT_FACTOR 3

enum { MOST_NAME_BYTES = 100 };

typedef struct diagnosis {
    const df_job_plan *job;
    const df_sample *before, *after;
    df_arena *arena;
    df_findings findings;
} diagnosis;

static void add(diagnosis *self, df_finding finding) {
    const char *place = df_printable(self->arena, self->job->stages[finding.stage].place, SIZE_MAX);
    finding.sentence = df_arena_printf(self->arena, "%s: %s", place, finding.sentence);
    self->findings.items[self->findings.count++] = finding;
}

static const char *describe(const diagnosis *self, uint32_t index) {
    const df_stage_plan *stage = &self->job->stages[index];
    const char *name = df_printable(self->arena, stage->name, MOST_NAME_BYTES);
    if (df_is_source(stage) || df_is_sink(stage))
        return df_arena_printf(self->arena, "the %s `%s`", df_is_sink(stage) ? "sink" : "source", name);
    return df_arena_printf(self->arena, "stage %u, `%s`,", index + 1, name);
}

/* The bottleneck. */

typedef struct load {
    uint32_t stage, busiest_instance;
    double busiest, total; /* In threads. */
    double blocking;       /* The most that a stage just before it was blocked. */
    uint32_t blocked_stage;
} load;

static load load_of(const diagnosis *self, uint32_t index) {
    const df_stage_sample *before = &self->before->stages[index], *after = &self->after->stages[index];
    load result = {.stage = index};
    for (uint32_t i = 0; after->is_running && i < after->instance_count; i++) {
        int64_t busy = after->instance_busy[i] - (before->instance_busy ? before->instance_busy[i] : 0);
        double share = (double)busy / (double)(self->after->at - self->before->at);
        result.total += share;
        if (share > result.busiest) result.busiest = share, result.busiest_instance = i;
    }
    return result;
}

static void find_back_pressure(const diagnosis *self, load *receiver) {
    for (const df_edge_plan *edge = self->job->edges; edge < self->job->edges + self->job->edge_count; edge++) {
        double share = edge->to == receiver->stage ? df_blocked_share(self->before, self->after, edge->from) : 0;
        if (share > receiver->blocking) receiver->blocking = share, receiver->blocked_stage = edge->from;
    }
}

static void add_bottleneck(diagnosis *self, uint32_t stage, const char *evidence, const char *hint) {
    if (df_is_sink(&self->job->stages[stage])) hint = "the job can go no faster than the sink's destination takes rows";
    const char *sentence = df_arena_printf(self->arena, "%s is the bottleneck: %s", describe(self, stage), evidence);
    add(self, (df_finding){DF_BOTTLENECK, DF_NOTICE, stage, "", sentence, hint});
}

static void blame_instance(diagnosis *self, load worst) {
    uint32_t count = self->after->stages[worst.stage].instance_count;
    bool is_uneven = count > 1 && worst.busiest > 2 * (worst.total - worst.busiest) / (count - 1);
    const char *who =
        is_uneven ? df_arena_printf(self->arena, "its instance %u of %u", worst.busiest_instance + 1, count) : "it";
    const char *evidence = df_arena_printf(self->arena, "%s is busy %d%% of the time", who, df_percent(worst.busiest));
    if (worst.blocking >= MOSTLY)
        evidence = df_arena_printf(self->arena, "%s, and %s waits for it %d%% of the time", evidence,
                                   describe(self, worst.blocked_stage), df_percent(worst.blocking));
    add_bottleneck(self, worst.stage, evidence,
                   is_uneven ? "its work is unevenly shared, so more parallelism will not help"
                             : "give it more parallelism and cores, or less to do");
}

static void blame_threads(diagnosis *self, load heaviest, double total) {
    uint32_t count = self->after->thread_count;
    const char *evidence =
        count == 1 ? df_arena_printf(self->arena, "the job's one thread is busy, and it takes %d%% of that time",
                                     df_percent(heaviest.total / total))
                   : df_arena_printf(self->arena, "all %u threads are busy, and it takes %d%% of their time", count,
                                     df_percent(heaviest.total / total));
    add_bottleneck(self, heaviest.stage, evidence, "give the job more parallelism and cores, or this stage less to do");
}

/* Either one instance can go no faster, or the threads have no time to spare. */
static void find_bottleneck(diagnosis *self) {
    if (self->after->at - self->before->at < SHORTEST_SPAN) return;
    load worst = {0}, heaviest = {0};
    double total = 0;
    for (uint32_t i = 0; i < self->job->stage_count; i++) {
        load each = load_of(self, i);
        total += each.total;
        if (each.busiest > worst.busiest) worst = each;
        if (each.total > heaviest.total) heaviest = each;
    }
    find_back_pressure(self, &worst);
    if (worst.busiest >= SATURATED || (worst.busiest >= MOSTLY && worst.blocking >= MOSTLY))
        blame_instance(self, worst);
    else if (total > 0 && total >= SATURATED * self->after->thread_count)
        blame_threads(self, heaviest, total);
}

/* The watermark. */

/* Of the sources whose watermarks reach a stage. */
typedef struct spread {
    int64_t slowest; /* A stage, or DF_NO_STAGE. */
    int64_t furthest;
} spread;

static const df_source_time *time_of(const diagnosis *self, int64_t source) {
    return &self->after->stages[source].time;
}

static bool is_behind(const diagnosis *self, int64_t source, int64_t other) {
    if (source == DF_NO_STAGE || other == DF_NO_STAGE) return source != DF_NO_STAGE;
    const df_source_time *own = time_of(self, source), *others = time_of(self, other);
    return own->watermark != others->watermark ? own->watermark < others->watermark
                                               : own->quiet_for > others->quiet_for;
}

static spread spread_at(const diagnosis *self, const spread *earlier, uint32_t index) {
    const df_stage_sample *stage = &self->after->stages[index];
    spread result = {stage->time.counts ? (int64_t)index : DF_NO_STAGE, stage->greatest};
    for (const df_edge_plan *edge = self->job->edges; edge < self->job->edges + self->job->edge_count; edge++) {
        if (edge->to != index || edge->is_passive) continue;
        if (is_behind(self, earlier[edge->from].slowest, result.slowest)) result.slowest = earlier[edge->from].slowest;
        result.furthest = df_greatest(result.furthest, earlier[edge->from].furthest);
    }
    return result;
}

static bool waits_for_time(const df_stage_plan *stage) {
    if (stage->calls == &df_aggregate_stage) return stage->aggregate.windows.size;
    return stage->calls == &df_keyed_stage && stage->keyed.is_timed;
}

static const char *describe_silence(const diagnosis *self, const df_source_time *time, int64_t furthest) {
    const char *quiet_for = df_rough_duration(self->arena, time->quiet_for);
    if (!time->slowest) return df_arena_printf(self->arena, "it has found nothing to read in %s", quiet_for);
    const char *text = df_arena_printf(self->arena, "it has been quiet for %s", quiet_for);
    if (time->tied_count) text = df_arena_printf(self->arena, "%s, level with %u more", text, time->tied_count);
    if (!df_is_a_time(time->watermark)) return df_arena_printf(self->arena, "%s, and has had no rows", text);
    if (furthest <= time->watermark) return text;
    return df_arena_printf(self->arena, "%s, and other input is %s ahead", text,
                           df_rough_duration(self->arena, furthest - time->watermark));
}

static const char *describe_time(df_arena *arena, int64_t watermark) {
    if (!df_is_a_time(watermark)) return "";
    char text[DF_PRINT_ROOM];
    return df_arena_printf(arena, " at %.*s", (int)(df_print_timestamp(text, watermark) - text), text);
}

static void blame_split(diagnosis *self, spread spread, uint32_t waiter) {
    uint32_t source = (uint32_t)spread.slowest;
    const df_source_time *time = time_of(self, source);
    df_finding finding = {DF_HELD_WATERMARK,
                          DF_WARNING,
                          source,
                          time->slowest ? time->slowest : "",
                          NULL,
                          "with `idle` in its `eventTime`, time goes on without input that stays quiet so long"};
    finding.sentence = df_arena_printf(self->arena, "%s holds the watermark back%s, so `%s` waits: %s",
                                       time->slowest ? time->slowest : describe(self, source),
                                       describe_time(self->arena, time->watermark),
                                       df_printable(self->arena, self->job->stages[waiter].name, MOST_NAME_BYTES),
                                       describe_silence(self, time, spread.furthest));
    if (spread.furthest <= time->watermark) {
        finding.kind = DF_QUIET_INPUT;
        finding.level = DF_NOTICE;
        finding.hint = "no other input is ahead, and only a later row moves time on";
    } else if (time->idle) {
        finding.level = DF_NOTICE;
        finding.hint =
            df_arena_printf(self->arena, "time goes on without it once it has been quiet for its `idle` of %s",
                            df_rough_duration(self->arena, time->idle));
    }
    add(self, finding);
}

/* A source that is blocked does not look at its input, which may not be quiet at all. */
static bool holds_back(const diagnosis *self, spread spread) {
    return spread.slowest != DF_NO_STAGE && df_is_a_time(spread.furthest) &&
           time_of(self, spread.slowest)->quiet_for >= LONG_SILENCE &&
           df_blocked_share(self->before, self->after, (uint32_t)spread.slowest) < MOSTLY;
}

/* Each source is named once, with the waiting stage at which other input is furthest ahead of it. */
static void find_held_watermarks(diagnosis *self) {
    uint32_t count = self->job->stage_count;
    spread *spreads = DF_NEW_ARRAY(self->arena, spread, count);
    uint32_t *waiters = DF_NEW_ARRAY(self->arena, uint32_t, count); /* By source. The first stage never waits. */
    for (uint32_t i = 0; i < count; i++) {
        spreads[i] = spread_at(self, spreads, i);
        if (!waits_for_time(&self->job->stages[i]) || !holds_back(self, spreads[i])) continue;
        uint32_t *waiter = &waiters[spreads[i].slowest];
        if (!*waiter || spreads[i].furthest > spreads[*waiter].furthest) *waiter = i;
    }
    for (uint32_t i = 0; i < count; i++)
        if (waiters[i]) blame_split(self, spreads[waiters[i]], waiters[i]);
}

/* Keys. */

static bool is_hot(df_key_share keys) {
    if (!keys.commonest || keys.share < HOT_SHARE) return false;
    return keys.key_count == 1 || keys.share >= HOT_FACTOR * (1 - keys.share) / (keys.key_count - 1);
}

static void find_hot_keys(diagnosis *self) {
    for (uint32_t i = 0; i < self->job->stage_count; i++) {
        const df_stage_sample *stage = &self->after->stages[i];
        if (stage->instance_count < 2 || !is_hot(stage->keys)) continue;
        const char *sentence = df_arena_printf(
            self->arena, "the key %s is hot: %s gets %d%% of its input under that key, all on one of its %u instances",
            stage->keys.commonest, describe(self, i), df_percent(stage->keys.share), stage->instance_count);
        add(self, (df_finding){DF_HOT_KEY, DF_NOTICE, i, stage->keys.commonest, sentence,
                               "filter it out if it stands for a missing value, or add a field to the key"});
    }
}

df_findings df_diagnose(const df_job_plan *job, const df_sample *before, const df_sample *after, df_arena *arena) {
    /* Besides the one bottleneck, only a source or a keyed stage has a finding, and then one. */
    diagnosis self = {job, before, after, arena, {DF_NEW_ARRAY(arena, df_finding, job->stage_count + 1), 0}};
    if (after->phase != DF_RUNNING) return self.findings;
    find_held_watermarks(&self);
    find_bottleneck(&self);
    find_hot_keys(&self);
    return self.findings;
}

const char *df_finding_kind_name(df_finding_kind kind) {
    static const char *const names[] = {[DF_BOTTLENECK] = "bottleneck",
                                        [DF_HELD_WATERMARK] = "held_watermark",
                                        [DF_QUIET_INPUT] = "quiet_input",
                                        [DF_HOT_KEY] = "hot_key"};
    return names[kind];
}

const char *df_finding_fields(const df_job_plan *job, const df_finding *finding, df_arena *arena) {
    const char *fields = df_arena_printf(arena, ",\"stage\":%u,\"name\":%s", finding->stage + 1,
                                         df_json_quoted(arena, job->stages[finding->stage].name));
    if (!*finding->subject) return fields;
    return df_arena_printf(arena, "%s,\"%s\":%s", fields, finding->kind == DF_HOT_KEY ? "key" : "split",
                           df_json_quoted(arena, finding->subject));
}
