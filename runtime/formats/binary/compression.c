#include "runtime/formats/binary/compression.h"

#include <bzlib.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lzma.h>
#include <snappy-c.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "runtime/base/shared_library.h"
#include "runtime/formats/binary/snappy.h"

enum { FASTEST_LEVEL = 1, GROWTH = 4, MOST_XZ_MEMORY = 128 << 20 };

static df_expansion outcome(bool is_done, bool lacks_room) {
    return is_done ? DF_EXPANDED : lacks_room ? DF_EXPANSION_TOO_LARGE : DF_EXPANSION_DAMAGED;
}

static df_expansion expand_deflate(df_str block, char *to, size_t *size) {
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    if (!state) df_out_of_memory();
    enum libdeflate_result result = libdeflate_deflate_decompress(state, block.data, block.size, to, *size, size);
    libdeflate_free_decompressor(state);
    return outcome(result == LIBDEFLATE_SUCCESS, result == LIBDEFLATE_INSUFFICIENT_SPACE);
}

static void compress_deflate(df_str bytes, df_buffer *block) {
    struct libdeflate_compressor *state = libdeflate_alloc_compressor(FASTEST_LEVEL);
    if (!state) df_out_of_memory();
    size_t room = libdeflate_deflate_compress_bound(state, bytes.size);
    char *to = df_buffer_reserve(block, room);
    block->size += libdeflate_deflate_compress(state, bytes.data, bytes.size, to, room);
    libdeflate_free_compressor(state);
}

const df_compression df_deflate = {NULL, expand_deflate, compress_deflate};

/* It may have several members. */
static df_expansion expand_gzip(df_str block, char *to, size_t *size) {
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    if (!state) df_out_of_memory();
    enum libdeflate_result result = LIBDEFLATE_SUCCESS;
    size_t room = *size;
    *size = 0;
    for (size_t done = 0, read = 0, made = 0; done < block.size && result == LIBDEFLATE_SUCCESS;
         done += read, *size += made)
        result = libdeflate_gzip_decompress_ex(state, block.data + done, block.size - done, to + *size, room - *size,
                                               &read, &made);
    libdeflate_free_decompressor(state);
    return outcome(result == LIBDEFLATE_SUCCESS, result == LIBDEFLATE_INSUFFICIENT_SPACE);
}

static void compress_gzip(df_str bytes, df_buffer *block) {
    struct libdeflate_compressor *state = libdeflate_alloc_compressor(FASTEST_LEVEL);
    if (!state) df_out_of_memory();
    size_t room = libdeflate_gzip_compress_bound(state, bytes.size);
    char *to = df_buffer_reserve(block, room);
    block->size += libdeflate_gzip_compress(state, bytes.data, bytes.size, to, room);
    libdeflate_free_compressor(state);
}

const df_compression df_gzip = {NULL, expand_gzip, compress_gzip};

static df_expansion expand_zstd(df_str block, char *to, size_t *size) {
    *size = ZSTD_decompress(to, *size, block.data, block.size);
    if (ZSTD_getErrorCode(*size) == ZSTD_error_memory_allocation) df_out_of_memory();
    return outcome(!ZSTD_isError(*size), ZSTD_getErrorCode(*size) == ZSTD_error_dstSize_tooSmall);
}

static void compress_zstd(df_str bytes, df_buffer *block) {
    size_t room = ZSTD_compressBound(bytes.size);
    size_t size = ZSTD_compress(df_buffer_reserve(block, room), room, bytes.data, bytes.size, FASTEST_LEVEL);
    if (ZSTD_isError(size)) df_out_of_memory();
    block->size += size;
}

const df_compression df_zstd = {NULL, expand_zstd, compress_zstd};

static struct snappy_calls {
    DF_FUNCTION(snappy_, compress);
    DF_FUNCTION(snappy_, max_compressed_length);
} snappy;

static bool load_snappy(df_status *status) {
    static const df_symbol symbols[] = {DF_SYMBOL(struct snappy_calls, snappy_, compress),
                                        DF_SYMBOL(struct snappy_calls, snappy_, max_compressed_length),
                                        {0}};
    static bool is_loaded;
    df_shared_library library = {"Snappy", "libsnappy1v5", (const char *[]){"libsnappy.so.1", NULL}, symbols};
    return df_shared_library_load_once(&library, &snappy, &is_loaded, status);
}

static void compress_snappy(df_str bytes, df_buffer *block) {
    size_t size = snappy.max_compressed_length(bytes.size);
    snappy.compress(bytes.data, bytes.size, df_buffer_reserve(block, size), &size);
    block->size += size;
}

const df_compression df_snappy = {load_snappy, df_snappy_expand, compress_snappy};

static struct lz4_calls { DF_FUNCTION(LZ4_, decompress_safe); } lz4;

static bool load_lz4(df_status *status) {
    static const df_symbol symbols[] = {DF_SYMBOL(struct lz4_calls, LZ4_, decompress_safe), {0}};
    static bool is_loaded;
    df_shared_library library = {"LZ4", "liblz4-1", (const char *[]){"liblz4.so.1", NULL}, symbols};
    return df_shared_library_load_once(&library, &lz4, &is_loaded, status);
}

/* It does not say why it failed, but a block can grow only so much. */
static df_expansion expand_lz4(df_str block, char *to, size_t *size) {
    enum { MOST_GROWTH = 255 };
    int used = lz4.decompress_safe(block.data, to, (int)block.size, (int)*size);
    if (used >= 0) *size = (size_t)used;
    return outcome(used >= 0, *size < MOST_GROWTH * block.size);
}

const df_compression df_lz4 = {load_lz4, expand_lz4, NULL};

static struct bzip2_calls { DF_FUNCTION(BZ2_, bzBuffToBuffDecompress); } bzip2;

static bool load_bzip2(df_status *status) {
    static const df_symbol symbols[] = {DF_SYMBOL(struct bzip2_calls, BZ2_, bzBuffToBuffDecompress), {0}};
    static bool is_loaded;
    df_shared_library library = {"bzip2", "libbz2-1.0", (const char *[]){"libbz2.so.1", "libbz2.so.1.0", NULL},
                                 symbols};
    return df_shared_library_load_once(&library, &bzip2, &is_loaded, status);
}

static df_expansion expand_bzip2(df_str block, char *to, size_t *size) {
    unsigned used = (unsigned)*size;
    int result = bzip2.bzBuffToBuffDecompress(to, &used, (char *)block.data, (unsigned)block.size, 0, 0);
    *size = used;
    if (result == BZ_MEM_ERROR) df_out_of_memory();
    return outcome(result == BZ_OK, result == BZ_OUTBUFF_FULL);
}

const df_compression df_bzip2 = {load_bzip2, expand_bzip2, NULL};

static struct xz_calls { DF_FUNCTION(lzma_, stream_buffer_decode); } xz;

static bool load_xz(df_status *status) {
    static const df_symbol symbols[] = {DF_SYMBOL(struct xz_calls, lzma_, stream_buffer_decode), {0}};
    static bool is_loaded;
    df_shared_library library = {"xz", "liblzma5", (const char *[]){"liblzma.so.5", NULL}, symbols};
    return df_shared_library_load_once(&library, &xz, &is_loaded, status);
}

static df_expansion expand_xz(df_str block, char *to, size_t *size) {
    uint64_t memory = MOST_XZ_MEMORY;
    size_t read = 0, room = *size;
    *size = 0;
    lzma_ret result = xz.stream_buffer_decode(&memory, 0, NULL, (const uint8_t *)block.data, &read, block.size,
                                              (uint8_t *)to, size, room);
    if (result == LZMA_MEM_ERROR) df_out_of_memory();
    return outcome(result == LZMA_OK, result == LZMA_BUF_ERROR);
}

const df_compression df_xz = {load_xz, expand_xz, NULL};

bool df_prepare_to_expand(const df_compression *compression, df_status *status) {
    return compression == &df_snappy || df_prepare_to_compress(compression, status);
}

bool df_prepare_to_compress(const df_compression *compression, df_status *status) {
    return !compression || !compression->load || compression->load(status);
}

/* Blocks of one input are alike, so the room that the last one needed is usually enough. */
df_expansion df_expand(const df_compression *compression, df_str block, size_t most, df_buffer *bytes) {
    bytes->size = 0;
    size_t room = (size_t)df_greatest((int64_t)bytes->capacity - 1, GROWTH * ((int64_t)block.size + 1));
    for (;; room *= GROWTH) {
        size_t size = room < most ? room : most;
        df_expansion result = compression->expand(block, df_buffer_reserve(bytes, size), &size);
        if (result == DF_EXPANDED) bytes->size = size;
        if (result != DF_EXPANSION_TOO_LARGE || room >= most) return result;
    }
}
