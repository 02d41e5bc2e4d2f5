/* A block is its expanded size, and then elements. Each starts with a tag, and is a literal or a copy of what was
 * expanded some distance back. */
#include "runtime/formats/binary/snappy.h"

#include <string.h>

#include "runtime/formats/binary/varint.h"

enum { LITERAL, NEAR_COPY, COPY, FAR_COPY };
enum { LONGEST_SHORT_LITERAL = 60, STEP = 16, HALF_STEP = 8 };
enum { MOST_GROWTH = 22 }; /* Three bytes can copy 64. */

DF_INLINE size_t load_bytes(const char *bytes, size_t count) {
    return df_load64(bytes) & ((UINT64_C(1) << 8 * count) - 1);
}

/* Most elements are short. One that overlaps itself repeats its start. */
DF_INLINE void copy_forwards(char *to, const char *from, size_t size, bool overlaps) {
    if (DF_UNLIKELY(overlaps))
        for (size_t i = 0; i < size; i++) to[i] = from[i];
    else if (size <= HALF_STEP)
        memmove(to, from, HALF_STEP);
    else if (size <= STEP)
        memmove(to, from, STEP);
    else
        memcpy(to, from, size);
}

static bool expand(df_cursor block, char *start, const char *end) {
    char *to = start;
    while (block.next < block.end) {
        size_t tag = (uint8_t)*block.next++, kind = tag & 3, size = (tag >> 2) + 1;
        if (kind == LITERAL) {
            if (DF_UNLIKELY(size > LONGEST_SHORT_LITERAL)) {
                size_t extra = size - LONGEST_SHORT_LITERAL;
                size = load_bytes(block.next, extra) + 1;
                block.next += extra;
            }
            if (DF_UNLIKELY((ptrdiff_t)size > block.end - block.next || size > (size_t)(end - to))) return false;
            copy_forwards(to, block.next, size, false);
            block.next += size;
        } else {
            size_t extra = kind + (kind == FAR_COPY), if_near = -(size_t)(kind == NEAR_COPY);
            size_t distance = load_bytes(block.next, extra) | (tag >> 5 << 8 & if_near);
            size = (size & ~if_near) | (((tag >> 2 & 7) + 4) & if_near);
            if (DF_UNLIKELY(distance - 1 >= (size_t)(to - start) || size > (size_t)(end - to))) return false;
            copy_forwards(to, to - distance, size, distance < size);
            block.next += extra;
        }
        to += size;
    }
    return block.next == block.end && to == end;
}

df_expansion df_snappy_expand(df_str block, char *to, size_t *size) {
    df_cursor cursor = df_cursor_on(block);
    uint64_t stated;
    if (!df_varint_get(&cursor, &stated) || stated > MOST_GROWTH * block.size) return DF_EXPANSION_DAMAGED;
    if (stated > *size) return DF_EXPANSION_TOO_LARGE;
    *size = stated;
    return expand(cursor, to, to + stated) ? DF_EXPANDED : DF_EXPANSION_DAMAGED;
}
