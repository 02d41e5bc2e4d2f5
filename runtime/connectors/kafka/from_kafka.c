/* `fromKafka`: each partition is a split. It is read from an offset that dflow chooses, and never as a member of the
 * group, whose rebalances would move partitions away from their state. */
#include <string.h>

#include <dflow/parse.h>
#include <dflow/strings.h>
#include <dflow/time.h>

#include "runtime/connectors/kafka/fetching.h"
#include "runtime/connectors/kafka/keeper.h"
#include "runtime/connectors/kafka/landmarks.h"

enum { DISCOVERY_MICROS = 250000 };

static bool list_nothing(const df_source_plan *plan, df_arena *arena, df_listing *splits, df_status *status) {
    (void)arena;
    *splits = (df_listing){0};
    return plan->format.format->decode_message ||
           df_fail(status, DF_BAD_USAGE, "`fromKafka` cannot read messages in that format");
}

static bool watch(const df_source_plan *plan, df_log *log, void **reader, df_status *status) {
    return (*reader = df_kafka_reader_open(plan, log, status)) != NULL;
}

static void unwatch(void *reader) {
    df_kafka_keeper_stop(reader);
    df_kafka_reader_close(reader);
}

static void *find_again(void *watched, const char *name, const char *shown_name) {
    (void)shown_name;
    df_kafka_reader *reader = watched;
    for (df_kafka_topic_state *topic = reader->topics; topic != reader->topics_end; topic++)
        for (size_t i = 0; i < df_kafka_partition_count(topic); i++) {
            df_kafka_partition *partition = df_kafka_partition_at(topic, i);
            if (strcmp(partition->name, name) != 0) continue;
            topic->is_restored = partition->is_split = true;
            return partition;
        }
    return NULL;
}

/* The first `discover` checks the landmarks, of all partitions at once. */
static df_verdict verify(const df_split_request *request, df_fingerprint fingerprint, df_status *status) {
    df_kafka_partition *partition = request->handle;
    if (!fingerprint.has_ended) partition->restored_landmark = df_kafka_landmark_in(request->bookmark);
    if (!fingerprint.has_ended || partition->reader->is_bounded) return DF_IS_SAME;
    df_fail(status, DF_BAD_DATA,
            "%s was read to its end by a `bounded` job, so it cannot be read any further\n"
            "  hint: keep `bounded`, or start afresh with other checkpoints",
            request->shown_name);
    return DF_VERDICT_FAILED;
}

static void report(df_kafka_partition *partition, int64_t offset, df_buffer *found) {
    df_found_split split = {partition->name, partition->shown_name, partition, (uint64_t)offset,
                            .bound = {partition->end, partition->reader->is_bounded}};
    df_buffer_append(found, &split, sizeof split);
    partition->is_split = true;
}

/* As `when` for df_kafka_find_offsets. */
static int64_t start_of(const df_kafka_reader *reader) {
    df_str start = *DF_SETTING(reader->plan->settings, "start", DF_STRING, df_str);
    if (df_str_equal(start, DF_STR("latest"))) return RD_KAFKA_OFFSET_END;
    if (df_str_equal(start, DF_STR("group"))) return RD_KAFKA_OFFSET_STORED;
    int64_t time;
    bool is_time = df_parse_any_timestamp(start, NULL, &time) == DF_READABLE && time > 0;
    return is_time ? (time + DF_MILLISECOND - 1) / DF_MILLISECOND : RD_KAFKA_OFFSET_BEGINNING;
}

/* The ends are found first, so that a partition with no message as late as the start misses none that comes. */
static bool report_start(df_kafka_reader *reader, df_kafka_topic_state *topic, df_buffer *found, df_status *status) {
    size_t count = df_kafka_partition_count(topic);
    int64_t when = start_of(reader), *ends = df_allocate(3 * count * sizeof *ends), *beginnings = ends + count,
            *starts = beginnings + count;
    df_kafka *client = &reader->client;
    bool is_found = df_kafka_find_offsets(client, topic->handle, RD_KAFKA_OFFSET_END, count, ends, status);
    if (is_found && !topic->is_restored)
        is_found = df_kafka_find_offsets(client, topic->handle, when, count, starts, status) &&
                   (when != RD_KAFKA_OFFSET_STORED ||
                    df_kafka_find_offsets(client, topic->handle, RD_KAFKA_OFFSET_BEGINNING, count, beginnings, status));
    for (size_t i = 0; is_found && i < count; i++) {
        df_kafka_partition_at(topic, i)->end = (uint64_t)ends[i];
        if (starts[i] < 0) starts[i] = when == RD_KAFKA_OFFSET_STORED ? beginnings[i] : ends[i];
        if (!topic->is_restored) report(df_kafka_partition_at(topic, i), starts[i], found);
    }
    df_free(ends);
    return is_found;
}

/* Whatever `start` says, all that they hold came after the job first started. */
static void report_added(df_kafka_reader *reader, df_buffer *found) {
    pthread_mutex_lock(&reader->lock);
    for (df_kafka_topic_state *topic = reader->topics; topic != reader->topics_end; topic++)
        for (size_t i = 0; i < df_kafka_partition_count(topic); i++)
            if (!df_kafka_partition_at(topic, i)->is_split) report(df_kafka_partition_at(topic, i), 0, found);
    pthread_mutex_unlock(&reader->lock);
}

static bool discover(void *watched, int64_t now, df_buffer *found, int64_t *next_look, df_status *status) {
    df_kafka_reader *reader = watched;
    for (df_kafka_topic_state *topic = reader->topics; !reader->is_running && topic != reader->topics_end; topic++)
        if (!df_kafka_check_landmarks(reader, topic, status) || !report_start(reader, topic, found, status))
            return false;
    if (!reader->is_running && !df_kafka_keeper_start(reader, status)) return false;
    if (!reader->is_bounded) report_added(reader, found);
    *next_look = reader->is_bounded ? DF_END_OF_TIME : now + DISCOVERY_MICROS;
    return df_kafka_keeper_check(reader, status);
}

static void acknowledge(void *reader, const df_split_mark *marks, size_t count) {
    df_kafka_keeper_commit(reader, marks, count);
}

static bool reads_in_claim(const void *split) {
    (void)split;
    return true;
}

static df_partition_end find_end(void *handle) {
    df_kafka_partition *partition = handle;
    partition->reader->wants_ends = true;
    return (df_partition_end){partition->topic->name.data, partition->number, partition->latest_end};
}

const df_source_connector df_from_kafka = {
    .has_partitions = true,
    .list = list_nothing,
    .watch = watch,
    .discover = discover,
    .acknowledge = acknowledge,
    .unwatch = unwatch,
    .find_again = find_again,
    .verify = verify,
    .open = df_kafka_split_open,
    .reads_in_claim = reads_in_claim,
    .claim = df_kafka_split_claim,
    .read = df_kafka_split_read,
    .close = df_kafka_split_close,
    .find_end = find_end,
};
