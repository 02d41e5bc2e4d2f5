/* A bounded queue of messages from one task to another. A full ring is the back pressure. Each side may move between
 * threads, but only one thread is on a side at a time. */
#pragma once

#include <dflow/stage.h>

#include <stdatomic.h>

/* Its parts take effect in this order, and each may be absent. */
typedef struct df_message {
    df_buffer batch;
    uint64_t row_count; /* In the batches that one call made for all receivers. For monitoring only. */
    uint64_t chunk;     /* On an edge that is `in_order`; otherwise DF_NO_CHUNK. */
    bool ends_chunk;    /* No more of that chunk follows. */
    int64_t watermark;
    bool is_idle;     /* Until further notice, the sender has nothing to read. */
    uint64_t barrier; /* A checkpoint's number, or 0. */
    bool ends;        /* The sender has finished. */
} df_message;

enum { DF_USUAL_RING_LIMIT = 4, DF_OVERDRAWN_RING_LIMIT = 64, DF_CACHE_LINE = 64 };

/* The slots keep their buffers, so a ring in use allocates nothing. */
typedef struct df_ring {
    df_message *slots;
    /* It is full at `limit`. A task that must finish its call to take an unaligned snapshot may go on up to `capacity`.
     */
    size_t limit, capacity;
    atomic_size_t pushed;
    char apart[DF_CACHE_LINE];
    atomic_size_t popped;
} df_ring;

static inline void df_ring_open(df_ring *ring, size_t limit, size_t capacity) {
    *ring = (df_ring){df_allocate(capacity * sizeof(df_message)), limit, .capacity = capacity};
}

static inline void df_ring_close(df_ring *ring) {
    for (size_t i = 0; i < ring->capacity; i++) df_buffer_free(&ring->slots[i].batch);
    df_free(ring->slots);
}

/* Messages are numbered from 0. */
static inline df_message *df_ring_at(const df_ring *ring, size_t number) {
    return &ring->slots[number % ring->capacity];
}

static inline size_t df_ring_count(const df_ring *ring) {
    size_t popped = ring->popped;
    return ring->pushed - popped;
}

/* The slot to fill before `push`, or NULL if the ring is full. */
static inline df_message *df_ring_back(df_ring *ring, bool overdraws) {
    size_t popped = ring->popped, pushed = atomic_load_explicit(&ring->pushed, memory_order_relaxed);
    if (pushed - popped >= (overdraws ? ring->capacity : ring->limit)) return NULL;
    df_message *slot = df_ring_at(ring, pushed);
    /* Buffers move along with the messages, rather than every spare slot growing one. */
    for (size_t i = popped; !slot->batch.data && i > 0 && i + ring->capacity > pushed + 1; i--) {
        slot->batch = df_ring_at(ring, i - 1)->batch;
        df_ring_at(ring, i - 1)->batch = (df_buffer){0};
    }
    return slot;
}

static inline void df_ring_push(df_ring *ring) { atomic_fetch_add(&ring->pushed, 1); }

/* The oldest message, or NULL. */
static inline df_message *df_ring_front(df_ring *ring) {
    size_t popped = atomic_load_explicit(&ring->popped, memory_order_relaxed);
    return popped != atomic_load(&ring->pushed) ? df_ring_at(ring, popped) : NULL;
}

/* True if the producer may have found the ring full, and so must be woken. */
static inline bool df_ring_pop(df_ring *ring) {
    size_t popped = atomic_fetch_add(&ring->popped, 1);
    return atomic_load(&ring->pushed) - popped >= ring->limit;
}

/* A ring and the two tasks that it joins. */
typedef struct df_channel {
    df_ring ring;
    struct df_host *producer, *consumer;
    atomic_bool is_abandoned; /* The consumer has finished without waiting for its end. */
    /* An unaligned barrier passes beside the ring. The producer's snapshot for checkpoint `cut_for` came after so many
     * messages. */
    atomic_size_t cut_after;
    _Atomic uint64_t cut_for;
} df_channel;
