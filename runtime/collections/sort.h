/* The one sort behind `sortBy`, `orderBy` and the listing of maps. */
#pragma once

#include <dflow/value.h>

typedef struct df_order {
    const df_type *key;
    /* NULL to go by the keys alone. Otherwise it agrees with them, and may settle their ties by what follows them. */
    int (*compare)(const void *key, const void *other);
} df_order;

/* The addresses of `count` keys that lie `stride` bytes apart, in ascending order. Stable. The caller frees the array
 * with `df_free`. */
const void **df_sort_keys(const void *keys, size_t count, size_t stride, df_order order);
