/* A bounded queue of messages from one task to another. A full ring is the back pressure. Each side may move between
 * threads, but only one thread is on a side at a time. */
#pragma once

#include <dflow/stage.h>

#include <stdatomic.h>

/* Its parts take effect in this order, and each may be absent. */
typedef struct df_message {
    df_buffer batch;
    uint64_t chunk;  /* On an edge that is `in_order`; otherwise DF_NO_CHUNK. */
    bool ends_chunk; /* No more of that chunk follows. */
    int64_t watermark;
    bool is_idle;     /* Until further notice, the sender has nothing to read. */
    uint64_t barrier; /* A checkpoint's number, or 0. */
    bool ends;        /* The sender has finished. */
} df_message;

enum { DF_RING_CAPACITY = 4, DF_CACHE_LINE = 64 };

/* A zeroed ring is empty and ready. The slots keep their buffers, so a ring in use allocates nothing. */
typedef struct df_ring {
    df_message slots[DF_RING_CAPACITY];
    atomic_size_t pushed;
    char apart[DF_CACHE_LINE];
    atomic_size_t popped;
} df_ring;

/* The slot to fill before `push`, or NULL if the ring is full. */
static inline df_message *df_ring_back(df_ring *ring) {
    size_t pushed = atomic_load_explicit(&ring->pushed, memory_order_relaxed);
    return pushed - atomic_load(&ring->popped) < DF_RING_CAPACITY ? &ring->slots[pushed % DF_RING_CAPACITY] : NULL;
}

static inline void df_ring_push(df_ring *ring) { atomic_fetch_add(&ring->pushed, 1); }

/* The oldest message, or NULL. */
static inline df_message *df_ring_front(df_ring *ring) {
    size_t popped = atomic_load_explicit(&ring->popped, memory_order_relaxed);
    return popped != atomic_load(&ring->pushed) ? &ring->slots[popped % DF_RING_CAPACITY] : NULL;
}

/* True if the producer may have found the ring full, and so must be woken. */
static inline bool df_ring_pop(df_ring *ring) {
    size_t popped = atomic_fetch_add(&ring->popped, 1);
    return atomic_load(&ring->pushed) - popped >= DF_RING_CAPACITY;
}

static inline void df_ring_free(df_ring *ring) {
    for (size_t i = 0; i < DF_RING_CAPACITY; i++) df_buffer_free(&ring->slots[i].batch);
}

/* A ring and the two tasks that it joins. */
typedef struct df_channel {
    df_ring ring;
    struct df_host *producer, *consumer;
    atomic_bool is_abandoned; /* The consumer has finished without waiting for its end. */
} df_channel;
