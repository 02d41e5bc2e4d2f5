#include "runtime/connectors/kafka/library.h"

#define SYMBOL(name) DF_SYMBOL(df_rdkafka_calls, rd_kafka_, name),

static const df_shared_library library = {
    .needed_for = "Kafka",
    .package = "librdkafka1",
    .sonames = (const char *const[]){"librdkafka.so.1", NULL},
    .symbols = (const df_symbol[]){DF_RDKAFKA_FUNCTIONS(SYMBOL){0}},
};

df_rdkafka_calls df_rdkafka;

bool df_rdkafka_load(df_status *status) {
    static bool is_loaded;
    if (!df_shared_library_load_once(&library, &df_rdkafka, &is_loaded, status)) return false;
    bool repeats_messages =
        !df_rdkafka_is_before(2, 1, 0) && df_rdkafka_is_before(2, 1, 1); /* When a leader changes. */
    return (!df_rdkafka_is_before(2, 0, 2) && !repeats_messages) ||
           df_fail(status, DF_OUTSIDE, "Kafka needs librdkafka 2.0.2, or 2.1.1 or later, and this is %s",
                   df_rdkafka.version_str());
}
