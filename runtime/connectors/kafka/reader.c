#include "runtime/connectors/kafka/reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <dflow/strings.h>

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
        {DF_KAFKA_LOOK_SETTING, DF_KAFKA_USUAL_LOOK_MS},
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

void df_kafka_note_leaders(df_kafka_reader *reader, df_kafka_topic_state *topic, const df_buffer *leaders) {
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
                .restored_landmark = DF_NO_LANDMARK,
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
    if (is_found) df_kafka_note_leaders(reader, topic, &leaders);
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

void df_kafka_partition_signal(df_kafka_partition *partition) {
    if (!atomic_exchange(&partition->has_news, true)) eventfd_write(partition->news, 1);
}

void df_kafka_reader_close(df_kafka_reader *reader) {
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
