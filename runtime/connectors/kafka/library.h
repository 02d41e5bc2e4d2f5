/* The functions of librdkafka. It is built against 2.0.2, and runs with later versions. */
#pragma once

#include <librdkafka/rdkafka.h>

#include "runtime/base/shared_library.h"

#define DF_RDKAFKA_FUNCTIONS(EACH)     \
    EACH(version)                      \
    EACH(version_str)                  \
    EACH(err2str)                      \
    EACH(last_error)                   \
    EACH(conf_new)                     \
    EACH(conf_destroy)                 \
    EACH(conf_set)                     \
    EACH(conf_set_opaque)              \
    EACH(conf_set_log_cb)              \
    EACH(conf_set_error_cb)            \
    EACH(conf_set_dr_msg_cb)           \
    EACH(new)                          \
    EACH(destroy_flags)                \
    EACH(opaque)                       \
    EACH(poll)                         \
    EACH(fatal_error)                  \
    EACH(topic_new)                    \
    EACH(topic_destroy)                \
    EACH(topic_name)                   \
    EACH(metadata)                     \
    EACH(metadata_destroy)             \
    EACH(topic_partition_list_new)     \
    EACH(topic_partition_list_add)     \
    EACH(topic_partition_list_destroy) \
    EACH(offsets_for_times)            \
    EACH(committed)                    \
    EACH(commit_queue)                 \
    EACH(get_watermark_offsets)        \
    EACH(queue_new)                    \
    EACH(queue_get_main)               \
    EACH(queue_destroy)                \
    EACH(queue_poll)                   \
    EACH(queue_cb_event_enable)        \
    EACH(consume_start_queue)          \
    EACH(consume_stop)                 \
    EACH(consume_batch_queue)          \
    EACH(consume_queue)                \
    EACH(message_destroy)              \
    EACH(message_errstr)               \
    EACH(message_timestamp)            \
    EACH(message_headers)              \
    EACH(header_cnt)                   \
    EACH(header_get_all)               \
    EACH(produce)                      \
    EACH(flush)                        \
    EACH(init_transactions)            \
    EACH(begin_transaction)            \
    EACH(commit_transaction)           \
    EACH(abort_transaction)            \
    EACH(error_code)                   \
    EACH(error_is_retriable)           \
    EACH(error_txn_requires_abort)     \
    EACH(error_destroy)                \
    EACH(NewTopic_new)                 \
    EACH(NewTopic_set_config)          \
    EACH(NewTopic_destroy)             \
    EACH(CreateTopics)                 \
    EACH(CreateTopics_result_topics)   \
    EACH(topic_result_error)           \
    EACH(event_error)                  \
    EACH(event_destroy)

typedef struct df_rdkafka_calls {
#define DF_DECLARE(name) DF_FUNCTION(rd_kafka_, name);
    DF_RDKAFKA_FUNCTIONS(DF_DECLARE)
#undef DF_DECLARE
} df_rdkafka_calls;

/* Ready once `df_rdkafka_load` has succeeded. */
extern df_rdkafka_calls df_rdkafka;

/* Only while the job starts, which it does on one thread. */
bool df_rdkafka_load(df_status *status);

static inline bool df_rdkafka_is_before(int major, int minor, int patch) {
    return df_rdkafka.version() < (major << 24 | minor << 16 | patch << 8);
}
