#include "runtime/formats/parquet/packing.h"

#include <string.h>

enum { GROUP = 8, MOST_PART_SIZE = 1 << 24 };
/* Some readers count no further. */
enum { MOST_GROUPS_IN_A_RUN = 63 };

/* For a width of up to 56. */
DF_INLINE uint64_t bits_at(const char *packed, uint64_t bit, unsigned width) {
    return df_load64(packed + bit / 8) >> bit % 8 & ((UINT64_C(1) << width) - 1);
}

DF_INLINE void unpack_groups_of(const char *restrict packed, uint32_t *restrict values, size_t count, unsigned width) {
    for (; count; count--, packed += width, values += GROUP) {
#pragma GCC unroll 8
        for (unsigned i = 0; i < GROUP; i++) values[i] = (uint32_t)bits_at(packed, (uint64_t)i * width, width);
    }
}

#define WIDTH(width) \
    case width:      \
        return unpack_groups_of(packed, values, count, width)
#define FOUR_WIDTHS(first) \
    WIDTH(first);          \
    WIDTH(first + 1);      \
    WIDTH(first + 2);      \
    WIDTH(first + 3)

/* With a constant width, each value is a load, a shift and a mask. */
static void unpack_groups(const char *packed, uint32_t *values, size_t count, unsigned width) {
    switch (width) {
        FOUR_WIDTHS(1);
        FOUR_WIDTHS(5);
        FOUR_WIDTHS(9);
        FOUR_WIDTHS(13);
        FOUR_WIDTHS(17);
    default: return unpack_groups_of(packed, values, count, width);
    }
}

static void unpack(parquet_runs *runs, uint32_t *values, size_t count) {
    unsigned width = runs->width;
    uint64_t taken = runs->taken;
    size_t done = 0;
    runs->taken += count;
    for (; done < count && (taken + done) % GROUP; done++)
        values[done] = (uint32_t)bits_at(runs->packed, (taken + done) * width, width);
    size_t groups = (count - done) / GROUP;
    unpack_groups(runs->packed + (taken + done) / GROUP * width, values + done, groups, width);
    for (done += groups * GROUP; done < count; done++)
        values[done] = (uint32_t)bits_at(runs->packed, (taken + done) * width, width);
}

static bool start_run(parquet_runs *runs) {
    uint64_t head;
    df_str bytes;
    if (!df_varint_get(&runs->bytes, &head) || head > UINT32_MAX) return false;
    if (head & 1) {
        /* Some writers leave out the end of the last group. */
        bool is_whole = df_cursor_take(&runs->bytes, head / 2 * runs->width, &bytes);
        runs->left = is_whole || !runs->width ? head / 2 * GROUP : bytes.size * 8 / runs->width;
        runs->packed = bytes.data;
        runs->taken = 0;
        return true;
    }
    if (!df_cursor_take(&runs->bytes, (runs->width + 7) / 8, &bytes)) return false;
    runs->left = head / 2;
    runs->packed = NULL;
    runs->value = (uint32_t)bits_at(bytes.data, 0, 8 * (unsigned)bytes.size);
    return true;
}

bool df_runs_take(parquet_runs *runs, uint32_t *values, size_t count) {
    while (count) {
        if (!runs->left && !start_run(runs)) return false;
        size_t some = count < runs->left ? count : runs->left;
        if (runs->packed) unpack(runs, values, some);
        for (size_t i = 0, value = runs->value, end = runs->packed ? 0 : some; i < end; i++) values[i] = value;
        runs->left -= some;
        values += some;
        count -= some;
    }
    return true;
}

bool df_runs_take_same(parquet_runs *runs, uint32_t value, size_t count) {
    parquet_runs next = *runs;
    if ((!next.left && !start_run(&next)) || next.packed || next.value != value || next.left < count) return false;
    next.left -= count;
    *runs = next;
    return true;
}

static void put_packed(df_buffer *bytes, const uint32_t *values, size_t count, unsigned width) {
    size_t groups = (count + GROUP - 1) / GROUP;
    df_varint_put(bytes, groups << 1 | 1);
    char *to = memset(df_buffer_extend(bytes, groups * width), 0, groups * width);
    uint64_t held = 0;
    for (size_t i = 0, held_bits = 0; i < count; i++) {
        held |= (uint64_t)values[i] << held_bits;
        held_bits += width;
        memcpy(to, &held, sizeof held);
        to += held_bits / 8;
        held >>= held_bits / 8 * 8;
        held_bits %= 8;
    }
}

static size_t count_same(const uint32_t *values, size_t most) {
    size_t count = 1;
    while (count < most && values[count] == *values) count++;
    return count;
}

/* Only the last group may be incomplete, so a run of one value starts only between groups. */
void df_runs_put(df_buffer *bytes, const uint32_t *values, size_t count, unsigned width) {
    size_t worth_a_run = width > 2 ? GROUP : 4 * GROUP;
    for (size_t start = 0, next = 0; start < count; start = next) {
        size_t same = 0;
        while (next < count && next - start < MOST_GROUPS_IN_A_RUN * GROUP &&
               (same = count_same(values + next, count - next)) < worth_a_run)
            next = next + GROUP < count ? next + GROUP : count;
        if (next > start) put_packed(bytes, values + start, next - start, width);
        if (same < worth_a_run) continue;
        df_varint_put(bytes, same << 1);
        df_buffer_append(bytes, &values[next], (width + 7) / 8);
        next += same;
    }
}

bool df_deltas_start(parquet_deltas *deltas, df_cursor bytes) {
    uint64_t block_size, first;
    *deltas = (parquet_deltas){.bytes = bytes};
    if (!df_varint_get(&deltas->bytes, &block_size) || !df_varint_get(&deltas->bytes, &deltas->part_count) ||
        !df_varint_get(&deltas->bytes, &deltas->left) || !df_varint_get(&deltas->bytes, &first) ||
        !deltas->part_count || block_size % deltas->part_count)
        return false;
    deltas->last = (uint64_t)df_unzigzag(first);
    deltas->taken = deltas->part_size = block_size / deltas->part_count;
    return deltas->part_size && deltas->part_size <= MOST_PART_SIZE && deltas->part_size % GROUP == 0;
}

static bool start_part(parquet_deltas *deltas) {
    df_str bytes;
    if (!df_cursor_more(&deltas->widths)) {
        uint64_t least;
        if (!df_varint_get(&deltas->bytes, &least) || !df_cursor_take(&deltas->bytes, deltas->part_count, &bytes))
            return false;
        deltas->least_delta = (uint64_t)df_unzigzag(least);
        deltas->widths = df_cursor_on(bytes);
    }
    deltas->width = (uint8_t)*deltas->widths.next++;
    deltas->taken = 0;
    df_cursor_take(&deltas->bytes, deltas->part_size / 8 * deltas->width, &bytes);
    deltas->packed = bytes.data;
    uint64_t needed = deltas->left < deltas->part_size ? deltas->left : deltas->part_size;
    return deltas->width <= 64 && needed * deltas->width <= bytes.size * 8;
}

static void take_from_part(parquet_deltas *deltas, int64_t *restrict values, size_t count) {
    unsigned width = deltas->width, low_width = width <= 56 ? width : 32;
    uint64_t last = deltas->last, bit = deltas->taken * width;
    for (size_t i = 0; i < count; i++, bit += width) {
        last += deltas->least_delta + bits_at(deltas->packed, bit, low_width);
        if (width != low_width) last += bits_at(deltas->packed, bit + low_width, width - low_width) << low_width;
        values[i] = (int64_t)last;
    }
    deltas->last = last;
    deltas->taken += count;
}

bool df_deltas_take(parquet_deltas *deltas, int64_t *values, size_t count) {
    if (count > deltas->left) return false;
    for (size_t some; count; values += some, count -= some, deltas->left -= some) {
        if (!deltas->has_begun) {
            deltas->has_begun = true;
            *values = (int64_t)deltas->last;
            some = 1;
            continue;
        }
        if (deltas->taken == deltas->part_size && !start_part(deltas)) return false;
        some = count < deltas->part_size - deltas->taken ? count : deltas->part_size - deltas->taken;
        take_from_part(deltas, values, some);
    }
    return true;
}

bool df_deltas_find_end(parquet_deltas deltas, df_cursor *rest) {
    for (deltas.left -= deltas.left > 0; deltas.left;
         deltas.left -= deltas.left < deltas.part_size ? deltas.left : deltas.part_size)
        if (!start_part(&deltas)) return false;
    *rest = deltas.bytes;
    return true;
}
