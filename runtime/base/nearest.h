/* Finds the name that a mistyped one most likely meant. Offer it every candidate, then read `best`. */
#pragma once

#include <dflow/base.h>

typedef struct df_nearest {
    const char *typed;
    size_t typed_size;
    const char *best; /* The first of the closest candidates, not copied. NULL while none is close enough. */
    size_t best_size;
    size_t distance; /* A candidate must be closer than this. */
} df_nearest;

/* A candidate is close within one edit for every three bytes typed. Case alone counts for less than any edit. */
df_nearest df_nearest_to(const char *typed, size_t size);
/* True if `candidate` is now the best. */
bool df_nearest_offer(df_nearest *nearest, const char *candidate, size_t size);

/* The same for strings that end in a zero byte. */
DF_INLINE df_nearest df_nearest_to_text(const char *typed) { return df_nearest_to(typed, __builtin_strlen(typed)); }

DF_INLINE bool df_nearest_offer_text(df_nearest *nearest, const char *candidate) {
    return df_nearest_offer(nearest, candidate, __builtin_strlen(candidate));
}
