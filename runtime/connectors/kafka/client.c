#include "runtime/connectors/kafka/client.h"

#include <string.h>

enum { FIRST_TIMEOUT_MS = 500, LONGEST_TIMEOUT_MS = 4000, PAUSE_MS = 50 };

/* Of the library's log, users see what they asked for with `debug`, and that messages were passed over. */
static void on_log(const rd_kafka_t *handle, int level, const char *facility, const char *message) {
    enum { WARNING_LEVEL = 4 };
    const df_kafka_settings *settings = ((const df_kafka *)df_rdkafka.opaque(handle))->settings;
    bool is_reset = level <= WARNING_LEVEL && strcmp(facility, "OFFSET") == 0;
    if (!is_reset && !df_kafka_setting(settings, "debug")) return;
    char text[DF_KAFKA_TEXT_ROOM];
    df_kafka_scrub(settings, text, sizeof text, message);
    df_say(settings->log, is_reset ? DF_WARNING : DF_NOTICE, "librdkafka: %s", text);
}

/* A broker that goes away in the middle of a login has not refused it. */
static bool is_refusal(df_kafka_error error, const char *reason) {
    if (error == RD_KAFKA_RESP_ERR__SSL) return strstr(reason, "certificate");
    return error == RD_KAFKA_RESP_ERR__AUTHENTICATION && !strstr(reason, "transport failure") &&
           !strstr(reason, "Timed out");
}

static void on_error(rd_kafka_t *handle, int error, const char *reason, void *opaque) {
    (void)handle;
    df_kafka *client = opaque;
    if (client->refusal || error == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) return;
    df_kafka_scrub(client->settings, client->trouble, sizeof client->trouble, reason);
    if (is_refusal(error, reason)) client->refusal = error;
}

static void on_delivery(rd_kafka_t *handle, const rd_kafka_message_t *message, void *opaque) {
    (void)handle;
    df_kafka *client = opaque;
    if (!client->undelivered) client->undelivered = message->err;
}

bool df_kafka_open(df_kafka *client, const df_kafka_settings *settings, rd_kafka_type_t type,
                   const df_kafka_property *defaults, const df_kafka_property *fixed, df_status *status) {
    *client = (df_kafka){.settings = settings};
    rd_kafka_conf_t *conf = df_kafka_configure(settings, defaults, fixed, status);
    if (!conf) return false;
    df_rdkafka.conf_set_opaque(conf, client);
    df_rdkafka.conf_set_log_cb(conf, on_log);
    df_rdkafka.conf_set_error_cb(conf, on_error);
    if (type == RD_KAFKA_PRODUCER) df_rdkafka.conf_set_dr_msg_cb(conf, on_delivery);
    char reason[DF_KAFKA_TEXT_ROOM];
    if ((client->handle = df_rdkafka.new(type, conf, reason, sizeof reason))) return true;
    df_rdkafka.conf_destroy(conf);
    df_kafka_scrub(settings, client->trouble, sizeof client->trouble, reason);
    return df_fail(status, DF_BAD_USAGE, "`config`: %s", client->trouble);
}

void df_kafka_close(df_kafka *client) {
    if (client->handle) df_rdkafka.destroy_flags(client->handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
    client->handle = NULL;
}

/* Failures. */

static bool is_fenced(df_kafka_error error) {
    return error == RD_KAFKA_RESP_ERR__FENCED || error == RD_KAFKA_RESP_ERR_PRODUCER_FENCED ||
           error == RD_KAFKA_RESP_ERR_INVALID_PRODUCER_EPOCH;
}

static bool is_too_large(df_kafka_error error) {
    return error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE || error == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE;
}

static bool is_for_good(df_kafka_error error) {
    switch (error) {
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION:
    case RD_KAFKA_RESP_ERR_POLICY_VIOLATION:
    case RD_KAFKA_RESP_ERR__BAD_MSG: /* After these two, a consumer would pass over the messages. */
    case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
    case RD_KAFKA_RESP_ERR_INVALID_RECORD: return true;
    default: return is_too_large(error);
    }
}

static bool fail_refused(const df_kafka *client, df_status *status) {
    const char *mechanism = df_kafka_setting(client->settings, "sasl.mechanism");
    if (!mechanism) mechanism = df_kafka_setting(client->settings, "sasl.mechanisms");
    if (client->refusal == RD_KAFKA_RESP_ERR__SSL)
        return df_fail(status, DF_OUTSIDE, "cannot set up TLS with Kafka at %s: %s", client->settings->brokers,
                       client->trouble);
    bool repeats_nonce = mechanism && strstr(mechanism, "SCRAM") && df_rdkafka_is_before(2, 6, 1);
    return df_fail(
        status, DF_OUTSIDE, "Kafka at %s refused the login: %s%s%s", client->settings->brokers, client->trouble,
        repeats_nonce
            ? "\n  hint: Kafka 4 refuses SCRAM from librdkafka before 2.6.1 whatever the password, and this is "
            : "",
        repeats_nonce ? df_rdkafka.version_str() : "");
}

static const char *advice_for(df_kafka_error error) {
    if (is_too_large(error))
        return "\n  hint: raise the topic's `max.message.bytes`, or if no one message is that large, lower "
               "`batch.size` in `config`";
    return error == RD_KAFKA_RESP_ERR_INVALID_RECORD
               ? "\n  hint: a compacted topic takes only messages that have a `key`"
               : "";
}

bool df_kafka_fail(df_kafka *client, const df_tries *tries, df_kafka_error error, df_status *status) {
    char reason[DF_KAFKA_TEXT_ROOM];
    df_kafka_error fatal = df_rdkafka.fatal_error(client->handle, reason, sizeof reason);
    if (client->refusal) return fail_refused(client, status);
    /* It is not worth a retry, which would only fence the newer copy in turn. */
    if (is_fenced(fatal))
        return df_fail(status, DF_BAD_DATA,
                       "a newer copy of this job has taken over writing the topic %s, so this one stops\n"
                       "  hint: if there is none, this one stalled for longer than `transaction.timeout.ms`, and can "
                       "be started again",
                       tries->topic);
    return df_fail(status, is_too_large(error) || error == RD_KAFKA_RESP_ERR_INVALID_RECORD ? DF_BAD_DATA : DF_OUTSIDE,
                   "cannot %s the topic %s at %s: %s%s", tries->verb, tries->topic, client->settings->brokers,
                   df_rdkafka.err2str(fatal ? fatal : error), advice_for(error));
}

df_tries df_kafka_first_try(const char *verb, const char *topic) {
    return (df_tries){verb, topic, df_outage_from_now(), FIRST_TIMEOUT_MS};
}

bool df_kafka_try_again(df_kafka *client, df_tries *tries, df_kafka_error error, df_status *status) {
    const df_kafka_settings *settings = client->settings;
    df_rdkafka.poll(client->handle, error == RD_KAFKA_RESP_ERR__QUEUE_FULL ? 1 : PAUSE_MS);
    if (is_for_good(client->undelivered)) error = client->undelivered;
    if (client->refusal || is_for_good(error) || df_rdkafka.fatal_error(client->handle, (char[1]){0}, 1))
        return df_kafka_fail(client, tries, error, status);

    tries->timeout_ms = (int)df_least(2 * (int64_t)tries->timeout_ms, LONGEST_TIMEOUT_MS);
    return df_outage_bear(&tries->outage, settings->patience, settings->log,
                          *client->trouble ? client->trouble : df_rdkafka.err2str(error), status,
                          "%s the topic %s at %s", tries->verb, tries->topic, settings->brokers);
}
