#include "runtime/connectors/kafka/transactions.h"

enum { LAST_ABORT_MS = 2000 };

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

static rd_kafka_error_t *begin(rd_kafka_t *handle, int timeout_ms) {
    (void)timeout_ms;
    return df_rdkafka.begin_transaction(handle);
}

static outcome try_parcel(df_kafka_producer *producer, df_kafka_lineage lineage, int64_t number, df_cursor messages,
                          df_tries *tries, df_status *status) {
    df_kafka *client = &producer->client;
    client->undelivered = RD_KAFKA_RESP_ERR_NO_ERROR;
    if (!insist(client, begin, tries, status)) return FAILED;
    df_kafka_error error = df_kafka_enqueue_all(producer, messages, status);
    if (!error) error = df_kafka_enqueue_marker(producer, lineage, number, status);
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
