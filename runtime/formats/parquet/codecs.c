#include "runtime/formats/parquet/codecs.h"

#include <string.h>

#include "runtime/formats/binary/varint.h"

static bool take_big_endian(df_cursor *cursor, size_t *number) {
    df_str bytes;
    bool is_there = df_cursor_take(cursor, sizeof(uint32_t), &bytes);
    *number = __builtin_bswap32((uint32_t)df_load64(bytes.data));
    return is_there;
}

/* Hadoop writes the size that some blocks expand to, and then each with its own size before it. */
static bool expand_framed(df_str page, char *to, size_t *size) {
    size_t used = 0, wanted = 0, more;
    df_str block;
    for (df_cursor cursor = df_cursor_on(page); df_cursor_more(&cursor); used += more) {
        if (used == wanted) wanted += take_big_endian(&cursor, &more) ? more : 0;
        if (wanted > *size || !take_big_endian(&cursor, &more) || !df_cursor_take(&cursor, more, &block)) return false;
        more = wanted - used;
        if (df_lz4.expand(block, to + used, &more) != DF_EXPANDED) return false;
    }
    if (used == wanted) *size = used;
    return used == wanted;
}

/* Other writers have used the same number for a bare block. */
static df_expansion expand_old_lz4(df_str page, char *to, size_t *size) {
    return expand_framed(page, to, size) ? DF_EXPANDED : df_lz4.expand(page, to, size);
}

static bool load_lz4(df_status *status) { return df_lz4.load(status); }

static const df_compression old_lz4 = {load_lz4, expand_old_lz4, NULL};

static const parquet_packing packings[] = {
    {0, "UNCOMPRESSED", "none", true, NULL}, {1, "SNAPPY", "snappy", true, &df_snappy},
    {2, "GZIP", "gzip", true, &df_gzip},     {3, "LZO", NULL, false, NULL},
    {4, "BROTLI", NULL, false, NULL},        {5, "LZ4", NULL, true, &old_lz4},
    {6, "ZSTD", "zstd", true, &df_zstd},     {7, "LZ4_RAW", NULL, true, &df_lz4},
};

const parquet_packing *df_parquet_packing(int64_t number) {
    return (uint64_t)number < DF_COUNT(packings) ? &packings[number] : NULL;
}

const parquet_packing *df_parquet_packing_for(df_str setting) {
    for (const parquet_packing *each = packings; each != packings + DF_COUNT(packings); each++)
        if (each->setting && strlen(each->setting) == setting.size &&
            !memcmp(each->setting, setting.data, setting.size))
            return each;
    return NULL;
}
