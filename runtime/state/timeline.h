/* A sequence within a key's state, such as its waiting rows or its timers. Each item starts with an int64_t time.
 *
 * Items lie in blocks of a few dozen, so taking the first, adding a last and putting one in between all stay cheap
 * however long it grows. Every call takes the size of an item. A zeroed timeline is empty and ready. */
#pragma once

#include <dflow/arena.h>
#include <dflow/value.h>

typedef struct df_block {
    df_list items; /* Never empty. */
    /* A cache of something that follows from the items. A change to them zeroes `generation`. */
    uint64_t generation;
    void *summary;
} df_block;

typedef struct df_timeline {
    df_list blocks;
} df_timeline;

/* Where an item is, until the timeline changes. The spot after the last is {the number of blocks, 0}. */
typedef struct df_spot {
    int64_t block, index;
} df_spot;

#define DF_FIRST_SPOT ((df_spot){0, 0})

const df_type *df_timeline_type(df_arena *arena, const df_type *item);
/* The size of an item of the timeline that a struct of that type starts with, or 0 if it starts with none. */
size_t df_leading_timeline_item_size(const df_type *type);

static inline df_block *df_timeline_block(const df_timeline *line, int64_t index) {
    return (df_block *)line->blocks.items + index;
}

static inline bool df_timeline_is_empty(const df_timeline *line) { return !line->blocks.count; }
static inline df_spot df_timeline_end(const df_timeline *line) { return (df_spot){line->blocks.count, 0}; }
static inline bool df_spot_equal(df_spot one, df_spot other) {
    return one.block == other.block && one.index == other.index;
}

/* NULL at the end. */
static inline void *df_timeline_at(const df_timeline *line, size_t size, df_spot spot) {
    if (spot.block == line->blocks.count) return NULL;
    return (char *)df_timeline_block(line, spot.block)->items.items + (size_t)spot.index * size;
}

static inline df_spot df_timeline_next(const df_timeline *line, df_spot spot) {
    bool ends_block = spot.index + 1 == df_timeline_block(line, spot.block)->items.count;
    return ends_block ? (df_spot){spot.block + 1, 0} : (df_spot){spot.block, spot.index + 1};
}

static inline df_spot df_timeline_previous(const df_timeline *line, df_spot spot) {
    if (spot.index) return (df_spot){spot.block, spot.index - 1};
    return (df_spot){spot.block - 1, df_timeline_block(line, spot.block - 1)->items.count - 1};
}

/* The item before the spot, or NULL. */
static inline void *df_timeline_before(const df_timeline *line, size_t size, df_spot spot) {
    return df_spot_equal(spot, DF_FIRST_SPOT) ? NULL : df_timeline_at(line, size, df_timeline_previous(line, spot));
}

static inline void *df_timeline_first(const df_timeline *line) { return df_timeline_at(line, 0, DF_FIRST_SPOT); }
static inline void *df_timeline_last(const df_timeline *line, size_t size) {
    return df_timeline_before(line, size, df_timeline_end(line));
}

/* INT64_MAX if there is no item. */
static inline int64_t df_timeline_first_time(const df_timeline *line) {
    return df_timeline_is_empty(line) ? INT64_MAX : *(const int64_t *)df_timeline_first(line);
}

typedef bool df_is_before(const void *item, const void *sought);

/* The first item that is not before what is sought, where all that are come first. */
df_spot df_timeline_seek(const df_timeline *line, size_t size, df_is_before *is_before, const void *sought);
/* The first item at or after the time, where items are in order of time. */
df_spot df_timeline_from(const df_timeline *line, size_t size, int64_t time);

/* Makes room for an item before `*spot`, which then says where it is. The room is uninitialised. */
void *df_timeline_insert(df_arena *arena, df_timeline *line, size_t size, df_spot *spot);
void *df_timeline_append(df_arena *arena, df_timeline *line, size_t size);
/* Returns the spot of the item that followed. The first item stays readable where it was. */
df_spot df_timeline_remove(df_timeline *line, size_t size, df_spot spot);
