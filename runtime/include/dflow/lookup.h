/* The right side of a `lookup`. One stage fills it, in a pass of its own; after that all threads read it. */
#pragma once

#include <dflow/arena.h>
#include <dflow/table.h>
#include <dflow/value.h>

/* Entries are `struct { uint64_t hash; Key key; df_matches matches; }`. */
typedef struct df_lookup {
    df_table keys;
    df_arena arena;
} df_lookup;

typedef struct df_match {
    struct df_match *next;
    _Alignas(DF_ARENA_ALIGNMENT) char row[];
} df_match;

/* The rows of one key, in the order read if there is such an order, and otherwise by value. */
typedef struct df_matches {
    df_match *first, *last;
} df_matches;

/* Room for one more row. */
DF_INLINE void *df_lookup_add_match(df_lookup *lookup, df_matches *matches, size_t row_size) {
    df_match *match = df_arena_allocate(&lookup->arena, sizeof *match + row_size);
    match->next = NULL;
    *(matches->last ? &matches->last->next : &matches->first) = match;
    matches->last = match;
    return match->row;
}

DF_INLINE const void *df_match_row(const df_match *match) { return match->row; }

/* Too large to stay in the nearest caches while the input streams through them. */
DF_INLINE bool df_lookup_is_large(const df_lookup *lookup) { return lookup->keys.count > 2048; }
/* Starts fetching the entries of those hashes, with their first matches. It overwrites the hashes. */
void df_lookup_fetch(const df_lookup *lookup, size_t entry_size, size_t matches_offset, uint64_t *hashes, size_t count);

typedef struct df_lookup_plan {
    const df_type *row;
    size_t entry_size, matches_offset;
    const struct df_stage_plan *reader; /* The source whose rows fill it in the order read, or NULL. */
} df_lookup_plan;

void df_lookup_sort_matches(df_lookup *lookup, const df_lookup_plan *plan);
