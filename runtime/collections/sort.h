/* The one sort behind `sortBy` and the listing of maps. */
#pragma once

#include <dflow/value.h>

/* The addresses of `count` keys that lie `stride` bytes apart, in ascending order. Stable. The caller frees the array
 * with `df_free`. */
const void **df_sort_keys(const void *keys, size_t count, size_t stride, const df_type *key);
