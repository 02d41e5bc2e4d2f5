#include "runtime/collections/sort.h"

#include <string.h>

#include <dflow/any.h>
#include <dflow/list.h>
#include <dflow/words.h>

enum { SHORT_RUN = 8 };

/* Keys whose ranks differ are in the order of their ranks, so most comparisons never look at the keys. */
typedef struct ranked_key {
    uint64_t rank;
    const void *key;
} ranked_key;

static const uint64_t SIGN = (uint64_t)1 << 63;

static uint64_t rank_of_float(double value) {
    uint64_t bits = df_load64(&(double){value + 0.0});
    return bits & SIGN ? ~bits : bits | SIGN;
}

static uint64_t rank_of_decimal(df_decimal value) {
    return (uint64_t)(value < INT64_MIN ? INT64_MIN : value > INT64_MAX ? INT64_MAX : value) ^ SIGN;
}

static uint64_t rank_of_text(df_str text) {
    return __builtin_bswap64(df_load64(text.data) & df_prefix_mask(text.size < 8 ? text.size : 8, 0));
}

static uint64_t rank_of(const df_type *type, const void *key) {
    switch (type->kind) {
    case DF_BOOL: return *(const bool *)key;
    case DF_INT:
    case DF_TIMESTAMP:
    case DF_DURATION: return df_load64(key) ^ SIGN;
    case DF_FLOAT: return rank_of_float(*(const double *)key);
    case DF_DECIMAL: return rank_of_decimal(*(const df_decimal *)key);
    case DF_STRING:
    case DF_BYTES: return rank_of_text(*(const df_str *)key);
    case DF_OPTIONAL: return df_optional_present(type, key) ? rank_of(type->item, key) : UINT64_MAX;
    default: return type->field_count ? rank_of(type->fields[0].type, key) : 0;
    }
}

DF_INLINE bool precedes(const df_type *type, ranked_key left, ranked_key right) {
    return left.rank != right.rank ? left.rank < right.rank : df_any_compare(type, left.key, right.key) < 0;
}

static void insertion_sort(const df_type *type, ranked_key *keys, size_t count) {
    for (size_t i = 1; i < count; i++) {
        ranked_key moving = keys[i];
        size_t at = i;
        for (; at && precedes(type, moving, keys[at - 1]); at--) keys[at] = keys[at - 1];
        keys[at] = moving;
    }
}

/* `spare` has room for half the keys. */
static void merge_sort(const df_type *type, ranked_key *keys, size_t count, ranked_key *spare) {
    if (count <= SHORT_RUN) {
        insertion_sort(type, keys, count);
        return;
    }
    size_t half = count / 2, left = 0, right = half;
    merge_sort(type, keys, half, spare);
    merge_sort(type, keys + half, count - half, spare);
    if (!precedes(type, keys[half], keys[half - 1])) return;

    memcpy(spare, keys, half * sizeof *keys);
    for (ranked_key *next = keys; left < half; next++)
        *next = right < count && precedes(type, keys[right], spare[left]) ? keys[right++] : spare[left++];
}

const void **df_sort_keys(const void *keys, size_t count, size_t stride, const df_type *key) {
    ranked_key *ranked = df_reallocate(NULL, (count + count / 2) * sizeof *ranked);
    for (size_t i = 0; i < count; i++) {
        const void *address = (const char *)keys + i * stride;
        ranked[i] = (ranked_key){rank_of(key, address), address};
    }
    merge_sort(key, ranked, count, ranked + count);

    const void **sorted = df_reallocate(NULL, count * sizeof *sorted);
    for (size_t i = 0; i < count; i++) sorted[i] = ranked[i].key;
    df_free(ranked);
    return sorted;
}

df_list df_list_sort(df_arena *arena, df_list list, const df_type *item, df_list keys, const df_type *key) {
    if (list.count < 2 || !key->size) return df_list_copy(arena, list, item, list.count);
    const void **order = df_sort_keys(keys.items, (size_t)keys.count, key->size, key);
    df_list sorted = df_list_new(arena, item->size, list.count);
    for (int64_t i = 0; i < list.count; i++) {
        int64_t from = ((const char *)order[i] - (const char *)keys.items) / (int64_t)key->size;
        memcpy(df_list_item(sorted, item, i), df_list_item(list, item, from), item->size);
    }
    df_free(order);
    return sorted;
}
