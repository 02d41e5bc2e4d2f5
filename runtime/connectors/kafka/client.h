/* One of librdkafka's clients, what has gone wrong with it, and how long to keep trying. */
#pragma once

#include "runtime/connectors/kafka/settings.h"
#include "runtime/connectors/patience.h"

enum { DF_KAFKA_TEXT_ROOM = 512 };

typedef rd_kafka_resp_err_t df_kafka_error;

/* It stays where it is while it is open. Only one thread at a time may poll it, or wait on it. */
typedef struct df_kafka {
    rd_kafka_t *handle;
    const df_kafka_settings *settings;
    /* As of the last poll. */
    char trouble[DF_KAFKA_TEXT_ROOM]; /* With a connection. May be empty. */
    df_kafka_error refusal;           /* Of the login or of TLS, which no retry would mend. */
    df_kafka_error undelivered;       /* Why the first message that a producer gave up on was. */
} df_kafka;

/* Whatever it returns, it may be matched by `close`. So may a zeroed one. */
bool df_kafka_open(df_kafka *client, const df_kafka_settings *settings, rd_kafka_type_t type,
                   const df_kafka_property *defaults, const df_kafka_property *fixed, df_status *status);
void df_kafka_close(df_kafka *client);

/* Some calls that are to the same end:
 *     for (df_tries tries = df_kafka_first_try("read", topic); (error = call(tries.timeout_ms));)
 *         if (!df_kafka_try_again(client, &tries, error, status)) return false; */
typedef struct df_tries {
    const char *verb, *topic;
    df_outage outage;
    int timeout_ms;
} df_tries;

df_tries df_kafka_first_try(const char *verb, const char *topic);
/* Pauses briefly. False, with a failure, if the error is for good or has gone on for too long. */
bool df_kafka_try_again(df_kafka *client, df_tries *tries, df_kafka_error error, df_status *status);
/* Returns false. */
bool df_kafka_fail(df_kafka *client, const df_tries *tries, df_kafka_error error, df_status *status);
