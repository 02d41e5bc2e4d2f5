#include "runtime/connectors/kafka/lookup.h"

bool df_kafka_lookup_open(df_kafka_lookup *lookup, const df_kafka_settings *settings, const char *topic,
                          const char *isolation, const char *reset, df_status *status) {
    const df_kafka_property fixed[] = {
        {"isolation.level", isolation},  {"enable.partition.eof", "true"},
        {"fetch.wait.max.ms", "10"},     {"auto.offset.reset", reset},
        {"auto.commit.enable", "false"}, {"allow.auto.create.topics", "false"},
        {"transactional.id", NULL},      {0},
    };
    return df_kafka_open(&lookup->client, settings, RD_KAFKA_CONSUMER, (df_kafka_property[]){{0}}, fixed, status) &&
           (lookup->topic = df_kafka_topic(&lookup->client, topic, status));
}

void df_kafka_lookup_close(df_kafka_lookup *lookup) {
    if (lookup->topic) df_rdkafka.topic_destroy(lookup->topic);
    df_kafka_close(&lookup->client);
}
