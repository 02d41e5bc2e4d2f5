#include "runtime/collections/sort.h"

#include <string.h>

#include <dflow/any.h>
#include <dflow/list.h>
#include <dflow/words.h>

enum { SHORT_RUN = 8, LEAST_TO_DISTRIBUTE = 48, MOST_DIGIT_BITS = 9, MOST_RANKED_WORDS = 8 };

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

static uint64_t rank_of_text(df_str text, size_t word) {
    if (text.size <= 8 * word) return 0;
    size_t rest = text.size - 8 * word;
    return __builtin_bswap64(df_load64(text.data + 8 * word) & df_prefix_mask(rest < 8 ? rest : 8, 0));
}

/* Text has a rank for each eight bytes, for keys that agree on those before. */
static uint64_t rank_of(const df_type *type, const void *key, size_t word) {
    switch (type->kind) {
    case DF_BOOL: return *(const bool *)key;
    case DF_INT:
    case DF_TIMESTAMP:
    case DF_DURATION: return df_load64(key) ^ SIGN;
    case DF_FLOAT: return rank_of_float(*(const double *)key);
    case DF_DECIMAL: return rank_of_decimal(*(const df_decimal *)key);
    case DF_STRING:
    case DF_BYTES: return rank_of_text(*(const df_str *)key, word);
    case DF_OPTIONAL: return df_optional_present(type, key) ? rank_of(type->item, key, word) : UINT64_MAX;
    default: return type->field_count ? rank_of(type->fields[0].type, key, word) : 0;
    }
}

static bool starts_with_text(const df_type *type) {
    if (type->kind == DF_OPTIONAL) return starts_with_text(type->item);
    return type->field_count ? starts_with_text(type->fields[0].type)
                             : type->kind == DF_STRING || type->kind == DF_BYTES;
}

DF_INLINE bool precedes(const df_order *order, ranked_key left, ranked_key right) {
    if (left.rank != right.rank) return left.rank < right.rank;
    return (order->compare ? order->compare(left.key, right.key) : df_any_compare(order->key, left.key, right.key)) < 0;
}

static void insertion_sort(const df_order *order, ranked_key *keys, size_t count) {
    for (size_t i = 1; i < count; i++) {
        ranked_key moving = keys[i];
        size_t at = i;
        for (; at && precedes(order, moving, keys[at - 1]); at--) keys[at] = keys[at - 1];
        keys[at] = moving;
    }
}

static void merge_sort(const df_order *order, ranked_key *keys, size_t count, ranked_key *spare) {
    if (count <= SHORT_RUN) {
        insertion_sort(order, keys, count);
        return;
    }
    size_t half = count / 2, left = 0, right = half;
    merge_sort(order, keys, half, spare);
    merge_sort(order, keys + half, count - half, spare);
    if (!precedes(order, keys[half], keys[half - 1])) return;

    memcpy(spare, keys, half * sizeof *keys);
    for (ranked_key *next = keys; left < half; next++)
        *next = right < count && precedes(order, keys[right], spare[left]) ? keys[right++] : spare[left++];
}

static void sort(const df_order *order, ranked_key *keys, size_t count, ranked_key *spare, size_t word);

/* Deals the keys into buckets by the highest bits in which their ranks differ, and sorts each. */
static void distribute(const df_order *order, ranked_key *keys, size_t count, ranked_key *spare, size_t word,
                       uint64_t least, uint64_t span) {
    int bits = (int)df_least(MOST_DIGIT_BITS, 63 - __builtin_clzll(count));
    int shift = (int)df_greatest(64 - __builtin_clzll(span) - bits, 0);
    size_t bucket_count = (span >> shift) + 1, *ends = df_allocate((bucket_count + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++) ends[((keys[i].rank - least) >> shift) + 1]++;
    for (size_t bucket = 1; bucket < bucket_count; bucket++) ends[bucket] += ends[bucket - 1];
    for (size_t i = 0; i < count; i++) spare[ends[(keys[i].rank - least) >> shift]++] = keys[i];
    memcpy(keys, spare, count * sizeof *keys);
    for (size_t bucket = 0, start = 0; bucket < bucket_count; start = ends[bucket++])
        if (ends[bucket] - start > 1) sort(order, keys + start, ends[bucket] - start, spare, word);
    df_free(ends);
}

/* The keys are ranked by that word. `spare` has room for as many. */
static void sort(const df_order *order, ranked_key *keys, size_t count, ranked_key *spare, size_t word) {
    uint64_t least = UINT64_MAX, greatest = 0;
    for (size_t i = 0; i < count; i++) {
        least = keys[i].rank < least ? keys[i].rank : least;
        greatest = keys[i].rank > greatest ? keys[i].rank : greatest;
    }
    if (least == greatest && count > SHORT_RUN && word < MOST_RANKED_WORDS && starts_with_text(order->key)) {
        for (size_t i = 0; i < count; i++) keys[i].rank = rank_of(order->key, keys[i].key, word + 1);
        sort(order, keys, count, spare, word + 1);
    } else if (least < greatest && count >= LEAST_TO_DISTRIBUTE) {
        distribute(order, keys, count, spare, word, least, greatest - least);
    } else {
        for (size_t i = 0; least == greatest && i < count && i < LEAST_TO_DISTRIBUTE; i++)
            __builtin_prefetch(keys[i].key);
        merge_sort(order, keys, count, spare);
    }
}

const void **df_sort_keys(const void *keys, size_t count, size_t stride, df_order order) {
    ranked_key *ranked = df_reallocate(NULL, 2 * count * sizeof *ranked);
    for (size_t i = 0; i < count; i++) {
        const void *address = (const char *)keys + i * stride;
        ranked[i] = (ranked_key){rank_of(order.key, address, 0), address};
    }
    sort(&order, ranked, count, ranked + count, 0);

    const void **sorted = df_reallocate(NULL, count * sizeof *sorted);
    for (size_t i = 0; i < count; i++) sorted[i] = ranked[i].key;
    df_free(ranked);
    return sorted;
}

df_list df_list_sort(df_arena *arena, df_list list, const df_type *item, df_list keys, const df_type *key) {
    if (list.count < 2 || !key->size) return df_list_copy(arena, list, item, list.count);
    const void **order = df_sort_keys(keys.items, (size_t)keys.count, key->size, (df_order){key, NULL});
    df_list sorted = df_list_new(arena, item->size, list.count);
    for (int64_t i = 0; i < list.count; i++) {
        int64_t from = ((const char *)order[i] - (const char *)keys.items) / (int64_t)key->size;
        memcpy(df_list_item(sorted, item, i), df_list_item(list, item, from), item->size);
    }
    df_free(order);
    return sorted;
}
