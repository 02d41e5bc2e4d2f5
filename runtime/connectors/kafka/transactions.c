#include "runtime/connectors/kafka/transactions.h"

#include <string.h>

#include <dflow/parse.h>
#include <dflow/print.h>
#include <dflow/strings.h>
#include <dflow/time.h>

enum { POLL_MS = 600, LAST_ABORT_MS = 2000 };

typedef enum outcome { SUCCEEDED, MUST_ABORT, FAILED } outcome;

typedef rd_kafka_error_t *transaction_call(rd_kafka_t *handle, int timeout_ms);

/* A call that timed out is still under way, and calling again takes it up. */
static outcome keep_calling(df_kafka *client, transaction_call *call, df_tries *tries, df_status *status) {
    for (rd_kafka_error_t *error; (error = call(client->handle, tries->timeout_ms));) {
        df_kafka_error code = df_rdkafka.error_code(error);
        bool must_abort = df_rdkafka.error_txn_requires_abort(error);
        bool may_pass = must_abort || df_rdkafka.error_is_retriable(error);
        df_rdkafka.error_destroy(error);
        if (!(may_pass ? df_kafka_try_again(client, tries, code, status) : df_kafka_fail(client, tries, code, status)))
            return FAILED;
        if (must_abort) return MUST_ABORT;
    }
    return SUCCEEDED;
}

static bool insist(df_kafka *client, transaction_call *call, df_tries *tries, df_status *status) {
    outcome result;
    do result = keep_calling(client, call, tries, status);
    while (result == MUST_ABORT);
    return result == SUCCEEDED;
}

bool df_kafka_fence(df_kafka_producer *producer, const char *topic, df_status *status) {
    df_tries tries = df_kafka_first_try("write", topic);
    return insist(&producer->client, df_rdkafka.init_transactions, &tries, status);
}

/* Markers. */

static bool open_consumer(df_kafka *client, const df_kafka_settings *settings, const char *isolation,
                          df_status *status) {
    const df_kafka_property fixed[] = {
        {"isolation.level", isolation},
        {"enable.partition.eof", "true"},
        {"fetch.wait.max.ms", "10"},
        {"auto.commit.enable", "false"},
        {"allow.auto.create.topics", "false"},
        {"transactional.id", NULL},
        {0},
    };
    return df_kafka_open(client, settings, RD_KAFKA_CONSUMER, (df_kafka_property[]){{0}}, fixed, status);
}

/* Another sink's open transaction hides all that follows it from a reader of what is committed, even the true end. */
static bool find_true_end(const df_kafka_settings *settings, const char *topic, int64_t *end, df_status *status) {
    df_kafka client;
    bool is_found = open_consumer(&client, settings, "read_uncommitted", status) &&
                    df_kafka_find_offsets(&client, topic, RD_KAFKA_OFFSET_END, end, 1, status);
    df_kafka_close(&client);
    return is_found;
}

static void note_marker(const rd_kafka_message_t *message, const char *id, int64_t *number) {
    if (message->key_len != strlen(id) || memcmp(message->key, id, message->key_len) != 0) return;
    char digits[DF_PRINT_ROOM + DF_PADDING] = {0};
    if (message->len && message->len < DF_PRINT_ROOM) memcpy(digits, message->payload, message->len);
    if (df_parse_any_int((df_str){digits, strlen(digits)}, number) != DF_READABLE) *number = 0;
}

static bool read_up_to(df_kafka *client, rd_kafka_queue_t *queue, df_kafka_lineage lineage, int64_t end,
                       int64_t *number, df_status *status) {
    df_tries tries = df_kafka_first_try("read", lineage.marker_topic);
    int64_t held_until = 0;
    for (int64_t next = 0; next < end;) {
        rd_kafka_message_t *message = df_rdkafka.consume_queue(queue, POLL_MS);
        df_kafka_error error = message ? message->err : RD_KAFKA_RESP_ERR__TIMED_OUT;
        bool is_at_end = error == RD_KAFKA_RESP_ERR__PARTITION_EOF;
        if (!error) note_marker(message, lineage.id, number);
        if (!error || is_at_end) next = message->offset + !error;
        if (message) df_rdkafka.message_destroy(message);
        if (is_at_end && next < end && !held_until)
            df_say(client->settings->log, DF_NOTICE, "waiting for another job's transaction on the topic %s to end",
                   lineage.marker_topic);
        if (is_at_end)
            held_until = df_steady_clock() + df_kafka_transaction_timeout_ms(client->settings) * DF_MILLISECOND;
        if (!error || df_steady_clock() < held_until) tries.outage.since = df_steady_clock();
        if (error && !is_at_end && !df_kafka_try_again(client, &tries, error, status)) return false;
    }
    return true;
}

bool df_kafka_read_marker(const df_kafka_settings *settings, df_kafka_lineage lineage, int64_t *number,
                          df_status *status) {
    int64_t end;
    df_kafka client = {0};
    *number = 0;
    bool is_read = find_true_end(settings, lineage.marker_topic, &end, status) &&
                   open_consumer(&client, settings, "read_committed", status);
    rd_kafka_topic_t *topic = is_read ? df_kafka_topic(&client, lineage.marker_topic, status) : NULL;
    if (topic) {
        rd_kafka_queue_t *queue = df_rdkafka.queue_new(client.handle);
        df_rdkafka.consume_start_queue(topic, 0, RD_KAFKA_OFFSET_BEGINNING, queue);
        is_read = read_up_to(&client, queue, lineage, end, number, status);
        df_rdkafka.consume_stop(topic, 0);
        df_rdkafka.queue_destroy(queue);
        df_rdkafka.topic_destroy(topic);
    }
    df_kafka_close(&client);
    return topic && is_read;
}

/* Parcels. */

static rd_kafka_error_t *begin(rd_kafka_t *handle, int timeout_ms) {
    (void)timeout_ms;
    return df_rdkafka.begin_transaction(handle);
}

static df_kafka_error enqueue_marker(df_kafka_producer *producer, df_kafka_lineage lineage, int64_t number,
                                     df_status *status) {
    char digits[DF_PRINT_ROOM];
    rd_kafka_topic_t *topic = df_kafka_topic(&producer->client, lineage.marker_topic, status);
    if (!topic) return RD_KAFKA_RESP_ERR__INVALID_ARG;
    df_kafka_error error = df_kafka_enqueue(producer, topic, 0, (df_str){lineage.id, strlen(lineage.id)},
                                            (df_str){digits, (size_t)(df_print_int(digits, number) - digits)}, status);
    df_rdkafka.topic_destroy(topic);
    return error;
}

static outcome try_parcel(df_kafka_producer *producer, df_kafka_lineage lineage, int64_t number, df_cursor messages,
                          df_tries *tries, df_status *status) {
    df_kafka *client = &producer->client;
    client->undelivered = RD_KAFKA_RESP_ERR_NO_ERROR;
    if (!insist(client, begin, tries, status)) return FAILED;
    df_kafka_error error = df_kafka_enqueue_all(producer, messages, status);
    if (!error) error = enqueue_marker(producer, lineage, number, status);
    if (!error) return keep_calling(client, df_rdkafka.commit_transaction, tries, status);
    return !status->code && df_kafka_try_again(client, tries, error, status) ? MUST_ABORT : FAILED;
}

/* An open transaction would hold up the topic's readers until it timed out. */
static bool give_up(df_kafka *client) {
    rd_kafka_error_t *error = df_rdkafka.abort_transaction(client->handle, LAST_ABORT_MS);
    if (error) df_rdkafka.error_destroy(error);
    return false;
}

/* A commit may have gone through though its answer was lost, so only the marker says whether to send again. */
bool df_kafka_send_parcel(df_kafka_producer *producer, df_kafka_lineage lineage, int64_t number, df_cursor messages,
                          df_status *status) {
    df_kafka *client = &producer->client;
    df_tries tries = df_kafka_first_try("write", df_rdkafka.topic_name(producer->topic));
    for (int64_t arrived = 0; arrived < number;) {
        outcome result = try_parcel(producer, lineage, number, messages, &tries, status);
        if (result != MUST_ABORT) return result == SUCCEEDED || give_up(client);
        if (!insist(client, df_rdkafka.abort_transaction, &tries, status) ||
            !df_kafka_read_marker(client->settings, lineage, &arrived, status))
            return false;
    }
    return true;
}
