#include "runtime/connectors/kafka/reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <dflow/strings.h>
#include <dflow/time.h>

enum { ROUND_MICROS = 200000, ENDS_MICROS = 2000000, LOOK_TIMEOUT_MS = 2000, LAST_COMMIT_MICROS = 5000000 };

#define LOOK_SETTING "topic.metadata.refresh.interval.ms"
#define USUAL_LOOK_MS "10000"

/* Each partition has a queue of its own, so these are for each. A partition that was left out of a fetch for being full
 * waits until that fetch is answered, which is why an idle one may not hold it for long. */
static bool open_client(df_kafka_reader *reader, const char *group, df_status *status) {
    const df_kafka_property defaults[] = {
        {"queued.min.messages", "5000"},
        {"queued.max.messages.kbytes", "2048"},
        {"max.partition.fetch.bytes", "524288"},
        /* The library refuses a fetch that is smaller than a message, and left to itself chooses one that fits. */
        {"fetch.max.bytes", df_kafka_setting(&reader->settings, "message.max.bytes") ? NULL : "8388608"},
        {"fetch.min.bytes", "131072"}, /* A fetch for every few messages would cost more than the messages. */
        {"fetch.wait.max.ms", "20"},
        {"fetch.error.backoff.ms", "100"},
        {"fetch.queue.backoff.ms", df_rdkafka_is_before(2, 2, 0) ? NULL : "2"},
        {"auto.offset.reset", "error"},
        {"isolation.level", "read_committed"},
        {LOOK_SETTING, USUAL_LOOK_MS},
        {0},
    };
    const df_kafka_property fixed[] = {
        {"group.id", group},
        {"enable.auto.commit", "false"},
        {"auto.commit.enable", "false"},
        {"enable.auto.offset.store", "false"},
        {"enable.partition.eof", "true"},
        {"transactional.id", NULL},
        {0},
    };
    return df_kafka_open(&reader->client, &reader->settings, RD_KAFKA_CONSUMER, defaults, fixed, status);
}

static void note_leaders(df_kafka_reader *reader, df_kafka_topic_state *topic, const df_buffer *leaders) {
    pthread_mutex_lock(&reader->lock);
    for (size_t i = 0; i < leaders->size / sizeof(int32_t); i++) {
        if (i == df_kafka_partition_count(topic)) {
            df_kafka_partition *added = DF_NEW(&reader->arena, df_kafka_partition);
            *added = (df_kafka_partition){
                reader,
                topic,
                (int32_t)i,
                .news = -1,
                .name = df_arena_printf(&reader->arena, "%s/%zu", topic->name.data, i),
                .latest_end = -1,
                .shown_name = df_arena_printf(&reader->arena, "topic %s, partition %zu", topic->name.data, i)};
            df_buffer_append(&topic->partitions, &added, sizeof added);
        }
        df_kafka_partition_at(topic, i)->leader = ((const int32_t *)leaders->data)[i];
    }
    pthread_mutex_unlock(&reader->lock);
}

static bool add_topic(df_kafka_reader *reader, const char *name, df_status *status) {
    df_kafka_topic_state *topic = reader->topics_end;
    *topic = (df_kafka_topic_state){{name, strlen(name)}, .handle = df_kafka_topic(&reader->client, name, status)};
    if (!topic->handle) return false;
    reader->topics_end++;
    df_buffer leaders = {0};
    bool is_found = df_kafka_find_leaders(&reader->client, topic->handle, "read", &leaders, status);
    if (is_found) note_leaders(reader, topic, &leaders);
    df_buffer_free(&leaders);
    return is_found;
}

static int by_name(const void *one, const void *other) {
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static bool add_topics(df_kafka_reader *reader, df_list given, df_status *status) {
    size_t count = (size_t)given.count;
    const char **names = DF_NEW_ARRAY(&reader->arena, const char *, count);
    reader->topics = reader->topics_end = DF_NEW_ARRAY(&reader->arena, df_kafka_topic_state, count);
    for (size_t i = 0; i < count; i++)
        if (!(names[i] = df_argument_text(&reader->arena, "topic", ((const df_str *)given.items)[i], status)))
            return false;
    qsort(names, count, sizeof *names, by_name);
    for (size_t i = 0; i < count; i++)
        if ((i == 0 || strcmp(names[i - 1], names[i]) != 0) && !add_topic(reader, names[i], status)) return false;
    return true;
}

df_kafka_reader *df_kafka_reader_open(const df_source_plan *plan, df_log *log, df_status *status) {
    df_kafka_reader *reader = df_allocate(sizeof *reader);
    const df_str *given_group = DF_SETTING(plan->settings, "group", DF_STRING, df_str);
    bool is_trial = DF_SETTING(plan->settings, "_trial", DF_BOOL, bool); /* As by `dflow verify`. */
    *reader = (df_kafka_reader){plan, .is_bounded = *DF_SETTING(plan->settings, "bounded", DF_BOOL, bool),
                                .commits = given_group && !is_trial, .lock = PTHREAD_MUTEX_INITIALIZER,
                                .has_work = PTHREAD_COND_INITIALIZER};
    const char *group = given_group ? df_argument_text(&reader->arena, "group", *given_group, status) : NULL;
    if (!status->code && df_kafka_settings_read(&reader->settings, &reader->arena, plan->settings, log, status) &&
        open_client(reader, group, status) &&
        add_topics(reader, *DF_SETTING(plan->settings, "topic", DF_LIST, df_list), status))
        return reader;
    df_kafka_reader_close(reader);
    return NULL;
}

/* For the job's threads. */

bool df_kafka_reader_check(const df_kafka_reader *reader, df_status *status) {
    return !reader->has_failed || df_fail(status, reader->failure.code, "%s", reader->failure.message);
}

void df_kafka_reader_commit(df_kafka_reader *reader, const df_split_mark *marks, size_t count) {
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

void df_kafka_reader_hurry(df_kafka_partition *partition) {
    df_kafka_reader *reader = partition->reader;
    if (!df_rdkafka_is_before(2, 2, 0)) return;
    pthread_mutex_lock(&reader->lock);
    reader->wants_fetch = partition->wants_fetch = true;
    pthread_cond_signal(&reader->has_work);
    pthread_mutex_unlock(&reader->lock);
}

void df_kafka_partition_signal(df_kafka_partition *partition) {
    if (!atomic_exchange(&partition->has_news, true)) eventfd_write(partition->news, 1);
}

/* The reader's thread. */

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
        df_kafka_ask_offsets(&reader->client, topic->name.data, RD_KAFKA_OFFSET_END, timeout_ms, ends, count);
    for (size_t i = 0; !error && i < count; i++) df_kafka_partition_at(topic, i)->latest_end = ends[i];
    df_free(ends);
    return error;
}

/* Fetches tell the ends too, but a job that has fallen behind makes none. A failure is left for `look` to find. */
static void refresh_ends(df_kafka_reader *reader, int64_t *due) {
    if (df_steady_clock() < *due || !atomic_exchange(&reader->wants_ends, false)) return;
    for (df_kafka_topic_state *topic = reader->topics; topic != reader->topics_end; topic++)
        if (reader->is_leaving || ask_ends(reader, topic, LOOK_TIMEOUT_MS)) break;
    *due = df_steady_clock() + ENDS_MICROS;
}

/* Asking for offsets shows that every leader can be reached. */
static df_kafka_error ask_about(df_kafka_reader *reader, df_kafka_topic_state *topic, int timeout_ms) {
    df_buffer leaders = {0};
    df_kafka_error error = df_kafka_ask_leaders(&reader->client, topic->handle, timeout_ms, &leaders);
    if (!error) note_leaders(reader, topic, &leaders);
    if (!error) error = ask_ends(reader, topic, timeout_ms);
    df_buffer_free(&leaders);
    return error;
}

static bool look_at(df_kafka_reader *reader, df_kafka_topic_state *topic) {
    df_tries tries = df_kafka_first_try("read", topic->name.data);
    for (df_kafka_error error; !reader->is_leaving && (error = ask_about(reader, topic, LOOK_TIMEOUT_MS));) {
        reader->is_cut_off = true;
        if (!df_kafka_try_again(&reader->client, &tries, error, &reader->failure)) return false;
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

static void grant_wish(df_kafka_reader *reader) {
    const df_kafka_partition *partition = take_wish(reader);
    if (partition)
        df_rdkafka.query_watermark_offsets(reader->client.handle, partition->topic->name.data, partition->number,
                                           &(int64_t){0}, &(int64_t){0}, LOOK_TIMEOUT_MS);
}

/* The checkpoint has the offsets, so the job can do without. */
static void on_commit(rd_kafka_t *handle, df_kafka_error error, rd_kafka_topic_partition_list_t *offsets,
                      void *opaque) {
    (void)handle;
    df_kafka_reader *reader = opaque;
    for (int i = 0; !error && offsets && i < offsets->cnt; i++) error = offsets->elems[i].err;
    if (error && error != reader->commit_error)
        df_say(reader->settings.log, DF_WARNING, "cannot commit the offsets of the topic %s to its group: %s",
               reader->topics->name.data, df_rdkafka.err2str(error));
    reader->commit_error = error;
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

static void await_work(df_kafka_reader *reader) {
    int64_t until = df_steady_clock() + ROUND_MICROS;
    pthread_mutex_lock(&reader->lock);
    if (!reader->is_leaving && !reader->wants_fetch && !reader->uncommitted)
        df_wait_until(&reader->has_work, &reader->lock, until);
    pthread_mutex_unlock(&reader->lock);
}

static void *work(void *argument) {
    df_kafka_reader *reader = argument;
    const char *setting = df_kafka_setting(&reader->settings, LOOK_SETTING);
    int64_t every = strtoll(setting ? setting : USUAL_LOOK_MS, NULL, 10) * DF_MILLISECOND,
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
    if (reader->is_cut_off) return NULL;
    send_commit(reader);
    for (int64_t until = df_steady_clock() + LAST_COMMIT_MICROS;
         reader->commits_in_flight && df_steady_clock() < until;)
        df_rdkafka.poll(reader->client.handle, 10);
    return NULL;
}

bool df_kafka_reader_start(df_kafka_reader *reader, df_status *status) {
    int error = pthread_create(&reader->thread, NULL, work, reader);
    reader->is_running = !error;
    return !error || df_fail(status, DF_OUTSIDE, "cannot start a thread: %s", strerror(error));
}

void df_kafka_reader_close(df_kafka_reader *reader) {
    pthread_mutex_lock(&reader->lock);
    reader->is_leaving = true;
    pthread_cond_signal(&reader->has_work);
    pthread_mutex_unlock(&reader->lock);
    if (reader->is_running) pthread_join(reader->thread, NULL);
    for (df_kafka_topic_state *topic = reader->topics; topic != reader->topics_end; topic++) {
        for (size_t i = 0; i < df_kafka_partition_count(topic); i++)
            if (df_kafka_partition_at(topic, i)->news >= 0) close(df_kafka_partition_at(topic, i)->news);
        df_buffer_free(&topic->partitions);
        df_rdkafka.topic_destroy(topic->handle);
    }
    if (reader->uncommitted) df_rdkafka.topic_partition_list_destroy(reader->uncommitted);
    df_kafka_close(&reader->client);
    pthread_cond_destroy(&reader->has_work);
    pthread_mutex_destroy(&reader->lock);
    df_status_clear(&reader->failure);
    df_arena_free(&reader->arena);
    df_free(reader);
}
