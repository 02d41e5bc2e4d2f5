/* The arguments that `fromKafka` and `toKafka` share, and librdkafka's configuration from them. */
#pragma once

#include <dflow/arena.h>
#include <dflow/settings.h>

#include "runtime/base/log.h"
#include "runtime/connectors/kafka/library.h"

typedef struct df_kafka_property {
    const char *name, *value;
} df_kafka_property;

/* Read-only, and shared by all clients of a source or sink. */
typedef struct df_kafka_settings {
    const char *brokers;
    int64_t patience;                /* `retryFor` */
    const df_kafka_property *config; /* Like all lists of these, it ends in one without a name. */
    df_log *log;
} df_kafka_settings;

/* Also loads the library. */
bool df_kafka_settings_read(df_kafka_settings *read, df_arena *arena, df_settings settings, df_log *log,
                            df_status *status);

/* What `config:` gives it, or NULL. */
const char *df_kafka_setting(const df_kafka_settings *settings, const char *name);
int64_t df_kafka_number(const df_kafka_settings *settings, const char *name, int64_t otherwise);

/* `config:` overrides the defaults, and not what is fixed. A property whose value is NULL is left out. NULL after a
 * failure. */
rd_kafka_conf_t *df_kafka_configure(const df_kafka_settings *settings, const df_kafka_property *defaults,
                                    const df_kafka_property *fixed, df_status *status);

/* Copies what the library has said, without any secret of `config:`. */
void df_kafka_scrub(const df_kafka_settings *settings, char *to, size_t room, const char *text);
