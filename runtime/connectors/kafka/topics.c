#include "runtime/connectors/kafka/topics.h"

/* How long a topic that has just been made may take to be known. */
enum { APPEARANCE_MICROS = 3000000 };

rd_kafka_topic_t *df_kafka_topic(df_kafka *client, const char *name, df_status *status) {
    rd_kafka_topic_t *topic = df_rdkafka.topic_new(client->handle, name, NULL);
    if (!topic)
        df_fail(status, DF_BAD_USAGE, "cannot use the topic %s: its name, or a topic setting in `config`, is not valid",
                name);
    return topic;
}

df_kafka_error df_kafka_ask_leaders(df_kafka *client, rd_kafka_topic_t *topic, int timeout_ms, df_buffer *leaders) {
    const rd_kafka_metadata_t *metadata;
    df_kafka_error error = df_rdkafka.metadata(client->handle, false, topic, &metadata, timeout_ms);
    if (error) return error;
    const rd_kafka_metadata_topic_t *found = metadata->topic_cnt == 1 ? metadata->topics : NULL;
    error = found ? found->err : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
    if (!error && !found->partition_cnt) error = RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
    leaders->size = 0;
    int32_t count = error ? 0 : found->partition_cnt, *each = df_buffer_extend(leaders, (size_t)count * sizeof *each);
    for (int32_t i = 0; i < count; i++) each[i] = -1;
    for (int32_t i = 0; i < count; i++)
        if (found->partitions[i].id < count) each[found->partitions[i].id] = found->partitions[i].leader;
    df_rdkafka.metadata_destroy(metadata);
    return error;
}

bool df_kafka_find_leaders(df_kafka *client, rd_kafka_topic_t *topic, const char *verb, df_buffer *leaders,
                           df_status *status) {
    df_tries tries = df_kafka_first_try(verb, df_rdkafka.topic_name(topic));
    int64_t unknown_since = INT64_MAX;
    for (df_kafka_error error; (error = df_kafka_ask_leaders(client, topic, tries.timeout_ms, leaders));) {
        int64_t now = df_steady_clock();
        bool is_unknown = error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
        unknown_since = is_unknown ? df_least(unknown_since, now) : INT64_MAX;
        if (is_unknown && now - unknown_since >= APPEARANCE_MICROS)
            return df_fail(status, DF_OUTSIDE, "Kafka at %s has no topic %s", client->settings->brokers, tries.topic);
        if (is_unknown) tries.outage.since = now;
        if (!df_kafka_try_again(client, &tries, error, status)) return false;
    }
    return true;
}

static df_kafka_error refresh_leaders(df_kafka *client, rd_kafka_topic_t *topic, int timeout_ms) {
    df_buffer leaders = {0};
    df_kafka_error error = df_kafka_ask_leaders(client, topic, timeout_ms, &leaders);
    df_buffer_free(&leaders);
    return error;
}

df_kafka_error df_kafka_ask_offsets(df_kafka *client, rd_kafka_topic_t *topic, int64_t when, int timeout_ms,
                                    int32_t first, size_t count, int64_t *offsets) {
    rd_kafka_topic_partition_list_t *list = df_rdkafka.topic_partition_list_new((int)count);
    for (int32_t i = 0; i < (int32_t)count; i++)
        df_rdkafka.topic_partition_list_add(list, df_rdkafka.topic_name(topic), first + i)->offset = when;
    df_kafka_error error = (when == RD_KAFKA_OFFSET_STORED ? df_rdkafka.committed : df_rdkafka.offsets_for_times)(
        client->handle, list, timeout_ms);
    bool is_an_end = when == RD_KAFKA_OFFSET_BEGINNING || when == RD_KAFKA_OFFSET_END;
    for (const rd_kafka_topic_partition_t *each = list->elems; !error && each < list->elems + count; each++) {
        offsets[each->partition - first] = each->offset;
        error = !each->err && is_an_end && each->offset < 0 ? RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE : each->err;
    }
    df_rdkafka.topic_partition_list_destroy(list);
    return error;
}

/* Left to itself, librdkafka before 2.10 may keep asking a broker that no longer leads. */
bool df_kafka_find_offsets(df_kafka *client, rd_kafka_topic_t *topic, int64_t when, size_t count, int64_t *offsets,
                           df_status *status) {
    df_tries tries = df_kafka_first_try("read", df_rdkafka.topic_name(topic));
    for (df_kafka_error error;
         (error = df_kafka_ask_offsets(client, topic, when, tries.timeout_ms, 0, count, offsets));) {
        if (!df_kafka_try_again(client, &tries, error, status)) return false;
        refresh_leaders(client, topic, tries.timeout_ms);
    }
    return true;
}

static df_kafka_error ask_to_make(df_kafka *client, const char *name, int timeout_ms) {
    enum { BROKERS_CHOICE = -1 };
    rd_kafka_NewTopic_t *topic = df_rdkafka.NewTopic_new(name, 1, BROKERS_CHOICE, NULL, 0);
    rd_kafka_queue_t *replies = df_rdkafka.queue_new(client->handle);
    df_rdkafka.NewTopic_set_config(topic, "cleanup.policy", "compact");
    df_rdkafka.CreateTopics(client->handle, &topic, 1, NULL, replies);
    rd_kafka_event_t *reply = df_rdkafka.queue_poll(replies, timeout_ms);
    df_kafka_error error = reply ? df_rdkafka.event_error(reply) : RD_KAFKA_RESP_ERR__TIMED_OUT;
    if (!error) error = df_rdkafka.topic_result_error(*df_rdkafka.CreateTopics_result_topics(reply, &(size_t){0}));
    if (reply) df_rdkafka.event_destroy(reply);
    df_rdkafka.queue_destroy(replies);
    df_rdkafka.NewTopic_destroy(topic);
    return error == RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS ? RD_KAFKA_RESP_ERR_NO_ERROR : error;
}

/* A busy broker may take a while to learn of a topic that the controller has made. */
static df_kafka_error make_and_look(df_kafka *client, const char *name, int timeout_ms) {
    df_kafka_error error = ask_to_make(client, name, timeout_ms);
    rd_kafka_topic_t *topic = error ? NULL : df_rdkafka.topic_new(client->handle, name, NULL);
    if (!topic) return error;
    error = refresh_leaders(client, topic, timeout_ms);
    df_rdkafka.topic_destroy(topic);
    return error;
}

/* Without the right to make topics, it is for the user to have made it. */
bool df_kafka_make_compacted(df_kafka *client, const char *name, df_status *status) {
    df_tries tries = df_kafka_first_try("create", name);
    for (df_kafka_error error; (error = make_and_look(client, name, tries.timeout_ms));) {
        if (error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
            error == RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED)
            break;
        if (!df_kafka_try_again(client, &tries, error, status)) return false;
    }
    return true;
}
