#include "runtime/connectors/kafka/settings.h"

#include <stdlib.h>
#include <string.h>

#include <dflow/map.h>

#include "runtime/base/secrets.h"

static const df_kafka_property common_defaults[] = {
    {"client.id", "dflow"},
    {"socket.nagle.disable", "true"},
    {"socket.keepalive.enable", "true"},
    {"reconnect.backoff.max.ms", "1000"},
    {"check.crcs", "true"}, /* A broker sends what is on its disk unchecked. */
    {0},
};

/* What each must be left to. */
static const df_kafka_property reserved[] = {
    {"bootstrap.servers", "`brokers`"},
    {"metadata.broker.list", "`brokers`"},
    {"group.id", "`group`"},
    {"enable.auto.commit", "checkpoints"},
    {"auto.commit.enable", "checkpoints"},
    {"enable.auto.offset.store", "checkpoints"},
    {0},
};

/* The end of the list, if it has none of that name. */
static const df_kafka_property *find(const df_kafka_property *properties, const char *name) {
    while (properties->name && strcmp(properties->name, name) != 0) properties++;
    return properties;
}

const char *df_kafka_setting(const df_kafka_settings *settings, const char *name) {
    return find(settings->config, name)->value;
}

int64_t df_kafka_number(const df_kafka_settings *settings, const char *name, int64_t otherwise) {
    const char *given = df_kafka_setting(settings, name);
    return given ? strtoll(given, NULL, 0) : otherwise;
}

bool df_kafka_settings_read(df_kafka_settings *read, df_arena *arena, df_settings settings, df_log *log,
                            df_status *status) {
    df_list entries = DF_SETTING(settings, "config", DF_MAP, df_map)->entries;
    const struct { df_str name, value; } *given = entries.items;
    df_kafka_property *config = DF_NEW_ARRAY(arena, df_kafka_property, (size_t)entries.count + 1);
    for (int64_t i = 0; i < entries.count; i++) {
        config[i] = (df_kafka_property){df_argument_text(arena, "config", given[i].name, status),
                                        df_argument_text(arena, "config", given[i].value, status)};
        if (!config[i].name || !config[i].value) return false;
        const char *owner = find(reserved, config[i].name)->value;
        if (owner)
            return df_fail(status, DF_BAD_USAGE, "`config` cannot set `%s`: leave that to %s", config[i].name, owner);
    }
    *read = (df_kafka_settings){
        df_argument_text(arena, "brokers", *DF_SETTING(settings, "brokers", DF_STRING, df_str), status),
        *DF_SETTING(settings, "retryFor", DF_DURATION, int64_t), config, log};
    return read->brokers && df_rdkafka_load(status);
}

/* The library's own message would show the value. */
static bool set(rd_kafka_conf_t *conf, df_kafka_property property, df_status *status) {
    char unshown[128];
    rd_kafka_conf_res_t result = property.value
                                     ? df_rdkafka.conf_set(conf, property.name, property.value, unshown, sizeof unshown)
                                     : RD_KAFKA_CONF_OK;
    if (result == RD_KAFKA_CONF_UNKNOWN)
        return df_fail(status, DF_BAD_USAGE, "`config`: librdkafka %s has no setting `%s`", df_rdkafka.version_str(),
                       property.name);
    return result == RD_KAFKA_CONF_OK ||
           df_fail(status, DF_BAD_USAGE, "`config`: librdkafka %s does not take that value for `%s`",
                   df_rdkafka.version_str(), property.name);
}

rd_kafka_conf_t *df_kafka_configure(const df_kafka_settings *settings, const df_kafka_property *defaults,
                                    const df_kafka_property *fixed, df_status *status) {
    rd_kafka_conf_t *conf = df_rdkafka.conf_new();
    const df_kafka_property *layers[] = {common_defaults, defaults, settings->config, fixed};
    bool is_set = set(conf, (df_kafka_property){"bootstrap.servers", settings->brokers}, status);
    for (size_t i = 0; i < DF_COUNT(layers); i++)
        for (const df_kafka_property *each = layers[i]; is_set && each->name; each++)
            is_set = (layers[i] != fixed && find(fixed, each->name)->name) || set(conf, *each, status);
    if (!is_set) df_rdkafka.conf_destroy(conf);
    return is_set ? conf : NULL;
}

static size_t secret_at(const df_kafka_settings *settings, const char *text) {
    for (const df_kafka_property *each = settings->config; each->name; each++) {
        size_t size = strlen(each->value);
        if (size && strncmp(text, each->value, size) == 0 &&
            df_is_secret_setting((df_str){each->name, strlen(each->name)}))
            return size;
    }
    return 0;
}

void df_kafka_scrub(const df_kafka_settings *settings, char *to, size_t room, const char *text) {
    for (; *text && room > 1; room--) {
        size_t secret_size = secret_at(settings, text);
        *to++ = (char)(secret_size ? '*' : *text);
        text += secret_size ? secret_size : 1;
    }
    *to = '\0';
}
