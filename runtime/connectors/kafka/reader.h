/* All that the partitions of one `fromKafka` share: a consumer, and what they and its keeper tell each other. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "runtime/connectors/connector.h"
#include "runtime/connectors/kafka/topics.h"

#define DF_KAFKA_LOOK_SETTING "topic.metadata.refresh.interval.ms"
#define DF_KAFKA_USUAL_LOOK_MS "10000"

typedef struct df_kafka_topic_state {
    df_str name; /* It ends in a zero byte. */
    rd_kafka_topic_t *handle;
    df_buffer partitions; /* Of df_kafka_partition *, by number. */
    bool is_restored;
} df_kafka_topic_state;

/* See landmarks.h. Checkpoints keep these bytes. */
typedef struct df_kafka_landmark {
    int64_t offset, timestamp, checksum;
} df_kafka_landmark;

#define DF_NO_LANDMARK ((df_kafka_landmark){.offset = -1})

/* It lasts as long as its reader. */
typedef struct df_kafka_partition {
    struct df_kafka_reader *reader;
    df_kafka_topic_state *topic;
    int32_t number, leader;
    const char *name, *shown_name;
    bool is_split;              /* The job has been told of it. */
    uint64_t end;               /* When the job started. */
    _Atomic int64_t latest_end; /* Below 0 until it is known. */
    bool wants_fetch;           /* See df_kafka_keeper_hurry. */
    int news;                   /* An eventfd, or -1 until the partition is opened. */
    atomic_bool has_news;
    df_kafka_landmark restored_landmark;
} df_kafka_partition;

typedef struct df_kafka_reader {
    const df_source_plan *plan;
    df_kafka_settings settings;
    df_kafka client;
    df_kafka_topic_state *topics, *topics_end; /* In order of name. */
    bool is_bounded, commits;

    pthread_t thread; /* The keeper. */
    bool is_running;
    atomic_bool is_leaving, is_cut_off, has_failed;
    atomic_bool wants_ends; /* Has `latest_end` brought up to date. */
    df_status failure;      /* Once `has_failed`. */
    int timeout_ms, commits_in_flight;
    df_kafka_error commit_error; /* The last that was reported. */

    /* Guards what follows, the lists of partitions, and their `leader`, `wants_fetch` and `news`. */
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    df_arena arena;
    rd_kafka_topic_partition_list_t *uncommitted;
    bool wants_fetch;
} df_kafka_reader;

/* Connects, and finds the partitions. NULL after a failure. */
df_kafka_reader *df_kafka_reader_open(const df_source_plan *plan, df_log *log, df_status *status);
void df_kafka_reader_close(df_kafka_reader *reader);

static inline size_t df_kafka_partition_count(const df_kafka_topic_state *topic) {
    return topic->partitions.size / sizeof(df_kafka_partition *);
}

static inline df_kafka_partition *df_kafka_partition_at(const df_kafka_topic_state *topic, size_t number) {
    return ((df_kafka_partition **)topic->partitions.data)[number];
}

/* Takes what `df_kafka_ask_leaders` gave, and adds the partitions that are new. */
void df_kafka_note_leaders(df_kafka_reader *reader, df_kafka_topic_state *topic, const df_buffer *leaders);
/* Makes `news` readable. Any thread. */
void df_kafka_partition_signal(df_kafka_partition *partition);
