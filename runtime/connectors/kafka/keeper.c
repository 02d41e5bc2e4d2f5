#include "runtime/connectors/kafka/keeper.h"

#include <stdlib.h>
#include <string.h>

#include <dflow/time.h>

enum { ROUND_MICROS = 200000, ENDS_MICROS = 2000000, LAST_COMMIT_MICROS = 5000000 };
enum { USUAL_TIMEOUT_MS = 2000, LONGEST_TIMEOUT_MS = 16000 };

/* For the job's threads. */

bool df_kafka_keeper_check(const df_kafka_reader *reader, df_status *status) {
    return !reader->has_failed || df_fail(status, reader->failure.code, "%s", reader->failure.message);
}

void df_kafka_keeper_commit(df_kafka_reader *reader, const df_split_mark *marks, size_t count) {
    if (!reader->commits) return;
    rd_kafka_topic_partition_list_t *offsets = df_rdkafka.topic_partition_list_new((int)count);
    for (size_t i = 0; i < count; i++) {
        const df_kafka_partition *partition = marks[i].handle;
        df_rdkafka.topic_partition_list_add(offsets, partition->topic->name.data, partition->number)->offset =
            (int64_t)marks[i].offset;
    }
    pthread_mutex_lock(&reader->lock);
    if (reader->uncommitted) df_rdkafka.topic_partition_list_destroy(reader->uncommitted);
    reader->uncommitted = offsets;
    pthread_cond_signal(&reader->has_work);
    pthread_mutex_unlock(&reader->lock);
}

void df_kafka_keeper_hurry(df_kafka_partition *partition) {
    df_kafka_reader *reader = partition->reader;
    if (!df_rdkafka_is_before(2, 2, 0)) return;
    pthread_mutex_lock(&reader->lock);
    reader->wants_fetch = partition->wants_fetch = true;
    pthread_cond_signal(&reader->has_work);
    pthread_mutex_unlock(&reader->lock);
}

/* Its own thread. */

static void signal_all(df_kafka_reader *reader) {
    pthread_mutex_lock(&reader->lock);
    for (df_kafka_topic_state *topic = reader->topics; topic != reader->topics_end; topic++)
        for (size_t i = 0; i < df_kafka_partition_count(topic); i++)
            if (df_kafka_partition_at(topic, i)->news >= 0) df_kafka_partition_signal(df_kafka_partition_at(topic, i));
    pthread_mutex_unlock(&reader->lock);
}

static df_kafka_error ask_ends(df_kafka_reader *reader, df_kafka_topic_state *topic, int timeout_ms) {
    size_t count = df_kafka_partition_count(topic);
    int64_t *ends = df_allocate(count * sizeof *ends);
    df_kafka_error error =
        df_kafka_ask_offsets(&reader->client, topic->handle, RD_KAFKA_OFFSET_END, timeout_ms, 0, count, ends);
    for (size_t i = 0; !error && i < count; i++) df_kafka_partition_at(topic, i)->latest_end = ends[i];
    df_free(ends);
    return error;
}

/* Fetches tell the ends too, but a job that has fallen behind makes none. A failure is left for `look` to find. */
static void refresh_ends(df_kafka_reader *reader, int64_t *due) {
    if (df_steady_clock() < *due || !atomic_exchange(&reader->wants_ends, false)) return;
    for (df_kafka_topic_state *topic = reader->topics; topic != reader->topics_end; topic++)
        if (reader->is_leaving || ask_ends(reader, topic, USUAL_TIMEOUT_MS)) break;
    *due = df_steady_clock() + ENDS_MICROS;
}

/* Asking for offsets shows that every leader can be reached. */
static df_kafka_error ask_about(df_kafka_reader *reader, df_kafka_topic_state *topic, int timeout_ms) {
    df_buffer leaders = {0};
    df_kafka_error error = df_kafka_ask_leaders(&reader->client, topic->handle, timeout_ms, &leaders);
    if (!error) df_kafka_note_leaders(reader, topic, &leaders);
    if (!error) error = ask_ends(reader, topic, timeout_ms);
    df_buffer_free(&leaders);
    return error;
}

/* A broker answers a connection's requests in turn, so these wait behind a fetch. That takes long over a slow link,
 * under a quota, or with a high `fetch.wait.max.ms`. So while no connection has trouble, it learns to wait longer. */
static bool look_at(df_kafka_reader *reader, df_kafka_topic_state *topic) {
    df_tries tries = df_kafka_first_try("read", topic->name.data);
    for (df_kafka_error error; !reader->is_leaving && (error = ask_about(reader, topic, reader->timeout_ms));) {
        reader->is_cut_off = true;
        if (!df_kafka_try_again(&reader->client, &tries, error, &reader->failure)) return false;
        bool is_slow = error == RD_KAFKA_RESP_ERR__TIMED_OUT && !*reader->client.trouble;
        reader->timeout_ms =
            is_slow ? (int)df_least(2 * (int64_t)reader->timeout_ms, LONGEST_TIMEOUT_MS) : USUAL_TIMEOUT_MS;
    }
    return true;
}

static void look(df_kafka_reader *reader) {
    for (df_kafka_topic_state *topic = reader->topics; topic != reader->topics_end; topic++)
        if (!reader->has_failed && !look_at(reader, topic)) reader->has_failed = true;
    *reader->client.trouble = '\0';
    reader->client.refusal = RD_KAFKA_RESP_ERR_NO_ERROR;
    if (atomic_exchange(&reader->is_cut_off, reader->has_failed)) signal_all(reader);
}

/* Takes the wishes of all partitions that have the same leader as the one that it returns. */
static const df_kafka_partition *take_wish(df_kafka_reader *reader) {
    const df_kafka_partition *first = NULL;
    pthread_mutex_lock(&reader->lock);
    reader->wants_fetch = false;
    for (df_kafka_topic_state *topic = reader->topics; topic != reader->topics_end; topic++)
        for (size_t i = 0; i < df_kafka_partition_count(topic); i++) {
            df_kafka_partition *partition = df_kafka_partition_at(topic, i);
            if (!first && partition->wants_fetch) first = partition;
            partition->wants_fetch &= !first || partition->leader != first->leader;
            reader->wants_fetch |= partition->wants_fetch;
        }
    pthread_mutex_unlock(&reader->lock);
    return first;
}

/* Not with `query_watermark_offsets`, which before 2.3 does not keep to its timeout. */
static void grant_wish(df_kafka_reader *reader) {
    const df_kafka_partition *partition = take_wish(reader);
    if (partition)
        df_kafka_ask_offsets(&reader->client, partition->topic->handle, RD_KAFKA_OFFSET_END, USUAL_TIMEOUT_MS,
                             partition->number, 1, &(int64_t){0});
}

/* The checkpoint has the offsets, so the job can do without. */
static void note_commit(df_kafka_reader *reader, df_kafka_error error) {
    if (error && error != reader->commit_error)
        df_say(reader->settings.log, DF_WARNING, "cannot commit the offsets of the topic %s to its group: %s",
               reader->topics->name.data, df_rdkafka.err2str(error));
    reader->commit_error = error;
}

static void on_commit(rd_kafka_t *handle, df_kafka_error error, rd_kafka_topic_partition_list_t *offsets,
                      void *opaque) {
    (void)handle;
    df_kafka_reader *reader = opaque;
    for (int i = 0; !error && offsets && i < offsets->cnt; i++) error = offsets->elems[i].err;
    note_commit(reader, error);
    reader->commits_in_flight--;
}

static void send_commit(df_kafka_reader *reader) {
    pthread_mutex_lock(&reader->lock);
    rd_kafka_topic_partition_list_t *offsets = reader->uncommitted;
    reader->uncommitted = NULL;
    pthread_mutex_unlock(&reader->lock);
    if (!offsets) return;
    rd_kafka_queue_t *replies = df_rdkafka.queue_get_main(reader->client.handle);
    reader->commits_in_flight += !df_rdkafka.commit_queue(reader->client.handle, offsets, replies, on_commit, reader);
    df_rdkafka.queue_destroy(replies);
    df_rdkafka.topic_partition_list_destroy(offsets);
}

static void finish_commits(df_kafka_reader *reader) {
    int64_t until = df_steady_clock() + LAST_COMMIT_MICROS;
    send_commit(reader);
    while (reader->commits_in_flight && df_steady_clock() < until) df_rdkafka.poll(reader->client.handle, 10);
    if (reader->commits_in_flight) note_commit(reader, RD_KAFKA_RESP_ERR__TIMED_OUT);
}

static void await_work(df_kafka_reader *reader) {
    int64_t until = df_steady_clock() + ROUND_MICROS;
    pthread_mutex_lock(&reader->lock);
    if (!reader->is_leaving && !reader->wants_fetch && !reader->uncommitted)
        df_wait_until(&reader->has_work, &reader->lock, until);
    pthread_mutex_unlock(&reader->lock);
}

static void *work(void *argument) {
    df_kafka_reader *reader = argument;
    const char *setting = df_kafka_setting(&reader->settings, DF_KAFKA_LOOK_SETTING);
    int64_t every = strtoll(setting ? setting : DF_KAFKA_USUAL_LOOK_MS, NULL, 10) * DF_MILLISECOND,
            looked_at = df_steady_clock(), ends_due = 0;
    while (!reader->is_leaving && !reader->has_failed) {
        await_work(reader);
        grant_wish(reader);
        send_commit(reader);
        refresh_ends(reader, &ends_due);
        df_rdkafka.poll(reader->client.handle, 0);
        if (!*reader->client.trouble && (every <= 0 || df_steady_clock() - looked_at < every)) continue;
        look(reader);
        looked_at = df_steady_clock();
    }
    if (!reader->has_failed) finish_commits(reader);
    return NULL;
}

bool df_kafka_keeper_start(df_kafka_reader *reader, df_status *status) {
    reader->timeout_ms = USUAL_TIMEOUT_MS;
    int error = pthread_create(&reader->thread, NULL, work, reader);
    reader->is_running = !error;
    return !error || df_fail(status, DF_OUTSIDE, "cannot start a thread: %s", strerror(error));
}

void df_kafka_keeper_stop(df_kafka_reader *reader) {
    pthread_mutex_lock(&reader->lock);
    reader->is_leaving = true;
    pthread_cond_signal(&reader->has_work);
    pthread_mutex_unlock(&reader->lock);
    if (reader->is_running) pthread_join(reader->thread, NULL);
}
