#include "runtime/connectors/kafka/fetching.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/eventfd.h>

#include <dflow/time.h>

#include "runtime/connectors/kafka/keeper.h"
#include "runtime/connectors/kafka/landmarks.h"
#include "runtime/formats/message_fields.h"

/* An empty message counts for something, so that a chunk has a limit. */
enum { MESSAGES_AT_ONCE = 256, MESSAGE_OVERHEAD_BYTES = 16 };

typedef struct kafka_split {
    df_kafka_partition *partition;
    rd_kafka_queue_t *queue;
    size_t chunk_bytes;
    bool wants_headers;
    uint64_t first, offset, bound; /* `offset` is the first that no claim has covered. */
    bool is_at_end;
    df_kafka_landmark landmark;
    rd_kafka_message_t *fetched[MESSAGES_AT_ONCE];
    size_t next, count;
} kafka_split;

static void on_news(rd_kafka_t *handle, void *partition) {
    (void)handle;
    df_kafka_partition_signal(partition);
}

static bool declares_headers(const df_source_plan *plan) {
    for (size_t i = 0; i < plan->row->field_count; i++)
        if (df_message_field_named(plan->row->fields[i].name) == DF_FROM_HEADERS) return true;
    return false;
}

void *df_kafka_split_open(const df_split_request *request, df_status *status) {
    df_kafka_partition *partition = request->handle;
    df_kafka_reader *reader = partition->reader;
    int news = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (news < 0)
        return df_fail(status, DF_OUTSIDE, "cannot read %s: %s", partition->shown_name, strerror(errno)), NULL;
    pthread_mutex_lock(&reader->lock);
    partition->news = news;
    pthread_mutex_unlock(&reader->lock);

    kafka_split *split = df_allocate(sizeof *split);
    *split = (kafka_split){partition,
                           df_rdkafka.queue_new(reader->client.handle),
                           request->chunk_bytes,
                           declares_headers(request->plan),
                           request->offset,
                           request->offset,
                           .bound = UINT64_MAX,
                           .landmark = df_kafka_landmark_in(request->bookmark)};
    if (reader->is_bounded) split->bound = request->bound.is_set ? request->bound.offset : partition->end;
    df_rdkafka.queue_cb_event_enable(split->queue, on_news, partition);
    if (df_rdkafka.consume_start_queue(partition->topic->handle, partition->number, (int64_t)split->offset,
                                       split->queue) == 0)
        return split;
    df_fail(status, DF_OUTSIDE, "cannot read %s: %s", partition->shown_name,
            df_rdkafka.err2str(df_rdkafka.last_error()));
    df_kafka_split_close(split);
    return NULL;
}

void df_kafka_split_close(void *opened) {
    kafka_split *split = opened;
    df_rdkafka.queue_cb_event_enable(split->queue, NULL, NULL);
    df_rdkafka.consume_stop(split->partition->topic->handle, split->partition->number);
    while (split->next < split->count) df_rdkafka.message_destroy(split->fetched[split->next++]);
    df_rdkafka.queue_destroy(split->queue);
    df_free(split);
}

/* Claims. */

static bool refill(kafka_split *split) {
    split->next = 0;
    split->count =
        (size_t)df_greatest(0, df_rdkafka.consume_batch_queue(split->queue, 0, split->fetched, MESSAGES_AT_ONCE));
    return split->count;
}

/* After it has forgotten the news, it looks once more, so that none is missed. */
static rd_kafka_message_t *peek(kafka_split *split) {
    df_kafka_partition *partition = split->partition;
    if (split->next < split->count || refill(split)) return split->fetched[split->next];
    if (!partition->has_news || eventfd_read(partition->news, &(eventfd_t){0}) != 0) return NULL;
    partition->has_news = false;
    return refill(split) ? split->fetched[0] : NULL;
}

static df_claim fail_with(const kafka_split *split, const rd_kafka_message_t *failure, df_status *status) {
    if (failure->err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET)
        df_fail(status, DF_BAD_DATA,
                "%s no longer has offset %" PRIu64
                ": retention has deleted messages that the job had yet to read, or the topic was made anew\n"
                "  hint: to go on without them, put `\"auto.offset.reset\": \"earliest\"` in `config`",
                split->partition->shown_name, split->offset);
    else
        df_fail(status, DF_OUTSIDE, "cannot read %s, offset %" PRIu64 ": %s", split->partition->shown_name,
                split->offset, df_rdkafka.message_errstr(failure));
    return DF_CLAIM_FAILED;
}

/* Transactions leave gaps among the offsets, so the last before the end may never come as a message. A start
 * that is past the bound is fetched too, since only the broker knows whether it is in range. Returns the bytes taken.
 */
static size_t take_messages(kafka_split *split, df_extent *extent) {
    size_t bytes = 0;
    for (rd_kafka_message_t *message;
         bytes < split->chunk_bytes && split->offset != split->bound && (message = peek(split)); split->next++) {
        uint64_t offset = (uint64_t)message->offset;
        bool is_end = message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
        if (message->err && !is_end) break;
        split->is_at_end = is_end;
        if (is_end || offset >= split->bound) {
            split->offset = offset < split->bound ? offset : split->bound;
            df_rdkafka.message_destroy(message);
            continue;
        }
        if (!bytes) extent->start = offset;
        if (offset - extent->start > UINT32_MAX) break;
        df_buffer_append(&extent->storage, &message, sizeof message);
        bytes += message->len + message->key_len + MESSAGE_OVERHEAD_BYTES;
        split->offset = offset + 1;
    }
    return bytes;
}

/* It follows the messages in the extent's storage. */
static void add_bookmark(kafka_split *split, df_extent *extent) {
    df_buffer *storage = &extent->storage;
    if (storage->size)
        split->landmark = df_kafka_landmark_at(((rd_kafka_message_t **)(storage->data + storage->size))[-1]);
    size_t size = split->landmark.offset < 0 ? 0 : sizeof split->landmark;
    df_buffer_append(storage, &split->landmark, size);
    extent->bookmark = size ? (df_str){storage->data + storage->size - size, size} : (df_str){0};
}

static bool is_behind(const kafka_split *split) {
    const df_kafka_partition *partition = split->partition;
    if (partition->reader->is_cut_off || split->is_at_end) return partition->reader->is_cut_off;
    int64_t end = -1;
    df_rdkafka.get_watermark_offsets(partition->reader->client.handle, partition->topic->name.data, partition->number,
                                     &(int64_t){0}, &end);
    return end < 0 || split->offset < (uint64_t)end;
}

df_claim df_kafka_split_claim(void *opened, df_extent *extent, df_status *status) {
    kafka_split *split = opened;
    uint64_t before = extent->start = split->offset;
    extent->storage.size = 0;
    size_t bytes = take_messages(split, extent);
    if (bytes >= split->chunk_bytes / 4) df_kafka_keeper_hurry(split->partition);
    extent->end = split->offset;
    extent->last = split->offset == split->bound;
    if (extent->start < split->first) split->first = extent->start; /* By `auto.offset.reset`. */
    extent->share_read =
        extent->last ? 1 : (double)(split->offset - split->first) / (double)(split->bound - split->first);
    if (bytes || extent->last || split->offset != before) return add_bookmark(split, extent), DF_CLAIMED;
    if (split->next < split->count) return fail_with(split, split->fetched[split->next], status);
    extent->wait = (df_wait){split->partition->news, DF_END_OF_TIME, is_behind(split)};
    return df_kafka_keeper_check(split->partition->reader, status) ? DF_CLAIM_MUST_WAIT : DF_CLAIM_FAILED;
}

/* Reading. */

static df_str copy(df_arena *arena, const void *bytes, size_t size) {
    return bytes ? (df_str){memcpy(df_arena_bytes(arena, size), bytes, size), size} : (df_str){0};
}

static void copy_headers(df_arena *arena, const rd_kafka_message_t *message, df_envelope *envelope) {
    rd_kafka_headers_t *headers;
    if (df_rdkafka.message_headers(message, &headers)) return;
    envelope->header_count = (uint32_t)df_rdkafka.header_cnt(headers);
    df_header *copies = DF_NEW_ARRAY(arena, df_header, envelope->header_count);
    for (uint32_t i = 0; i < envelope->header_count; i++) {
        const char *name;
        const void *value;
        size_t size;
        df_rdkafka.header_get_all(headers, i, &name, &value, &size);
        copies[i] = (df_header){copy(arena, name, strlen(name)), value ? copy(arena, value, size) : DF_STR("")};
    }
    envelope->headers = copies;
}

static void copy_envelope(const kafka_split *split, df_arena *arena, const rd_kafka_message_t *message,
                          df_envelope *envelope) {
    int64_t milliseconds = df_rdkafka.message_timestamp(message, NULL);
    bool has_time = milliseconds >= 0 && milliseconds <= DF_TIME_LIMIT / DF_MILLISECOND;
    envelope->timestamp = has_time ? milliseconds * DF_MILLISECOND : DF_START_OF_TIME;
    envelope->key = copy(arena, message->key, message->key_len);
    if (split->wants_headers) copy_headers(arena, message, envelope);
}

bool df_kafka_split_read(const void *opened, df_extent *extent, df_chunk *chunk, df_status *status) {
    (void)status;
    const kafka_split *split = opened;
    const df_kafka_partition *partition = split->partition;
    rd_kafka_message_t *const *messages = (rd_kafka_message_t *const *)extent->storage.data;
    size_t count = (extent->storage.size - extent->bookmark.size) / sizeof *messages, size = 0;
    for (size_t i = 0; i < count; i++) size += messages[i]->payload ? messages[i]->len + 1 : 0;
    char *text = df_arena_bytes(&chunk->arena, size);
    df_envelope *envelopes = df_arena_allocate(&chunk->arena, count * sizeof *envelopes);
    chunk->text = (df_str){text, size};
    for (size_t i = 0; i < count; i++) {
        rd_kafka_message_t *message = messages[i];
        envelopes[i] = (df_envelope){.line = (uint32_t)((uint64_t)message->offset - extent->start)};
        if (message->payload) {
            envelopes[i].value = (df_str){memcpy(text, message->payload, message->len), message->len};
            text += message->len;
            *text++ = '\n';
        }
        if (df_wants_envelope(partition->reader->plan, !message->payload))
            copy_envelope(split, &chunk->arena, message, &envelopes[i]);
        df_rdkafka.message_destroy(message);
    }
    extent->delivery =
        (df_delivery){partition->topic->name, partition->number, (int64_t)extent->start, envelopes, count};
    return true;
}
