/* Container files: a header with the schema, then blocks. A block is a count, a size, that many bytes of records, and
 * the file's sync marker. So a marker shows where to cut, and a position in a file is always between blocks. */
#include <string.h>

#include "runtime/formats/avro/avro.h"

enum { MAGIC_BYTES = sizeof AVRO_MAGIC - 1, MOST_HEADER_BYTES = 16 << 20, MOST_BLOCK_BYTES = 64 << 20 };

typedef struct Layout {
    const avro_step *plan;
    const df_compression *compression;
    char sync[AVRO_SYNC_BYTES];
} Layout;

typedef struct Header {
    df_str schema, codec, sync;
} Header;

static bool get_header(df_cursor *cursor, Header *header) {
    for (int64_t count, size; df_avro_get_long(cursor, &count);) {
        if (!count) return df_cursor_take(cursor, AVRO_SYNC_BYTES, &header->sync);
        if (count < 0 && !df_avro_get_long(cursor, &size)) return false;
        for (df_str key, value; count; count += count < 0 ? 1 : -1) {
            if (!df_avro_get_bytes(cursor, &key) || !df_avro_get_bytes(cursor, &value)) return false;
            if (df_str_equal(key, DF_STR("avro.schema"))) header->schema = value;
            if (df_str_equal(key, DF_STR("avro.codec"))) header->codec = value;
        }
    }
    return false;
}

bool df_avro_find_schema(df_str file, df_str *schema) {
    df_cursor cursor = df_cursor_on(file);
    df_str magic;
    Header header = {.schema = DF_STR("")};
    bool is_whole = df_cursor_take(&cursor, MAGIC_BYTES, &magic) && get_header(&cursor, &header);
    *schema = header.schema;
    return is_whole;
}

static const Layout *make_layout(const avro_codec *codec, df_arena *arena, const Header *header, df_status *status) {
    const avro_packing *packing = df_avro_packing_named(header->codec);
    if (!packing) {
        df_fail(status, DF_BAD_DATA,
                "the file has the codec %s; null, deflate, snappy, zstandard, bzip2 and xz can be read",
                df_excerpt(arena, header->codec));
        return NULL;
    }
    Layout *layout = DF_NEW(arena, Layout);
    layout->compression = packing->compression;
    memcpy(layout->sync, header->sync.data, AVRO_SYNC_BYTES);
    if (!df_prepare_to_expand(layout->compression, status)) return NULL;

    df_reading reading = {.style = &codec->style, .arena = arena};
    df_str text = df_str_keep(arena, header->schema);
    const avro_schema *schema = df_avro_parse(&reading, &text, 1);
    layout->plan = schema ? df_avro_plan_reading(&reading, schema, codec->own, codec->row) : NULL;
    if (layout->plan) return layout;
    df_fail(status, DF_BAD_DATA, "%s%s", schema ? "" : "the file's schema is invalid: ", df_reading_reason(&reading));
    return NULL;
}

bool df_avro_read_header(const void *codec, df_arena *arena, df_str text, bool last, df_preamble *preamble,
                         df_status *status) {
    static const Layout of_empty_file;
    if (last && !text.size) preamble->layout = &of_empty_file;
    if (!text.size) return true;
    df_cursor cursor = df_cursor_on(text);
    df_str magic;
    df_cursor_take(&cursor, MAGIC_BYTES, &magic);
    if (memcmp(magic.data, AVRO_MAGIC, magic.size) != 0)
        return df_fail(status, DF_BAD_DATA, "this is not an Avro container file, which starts with \"Obj\"");
    Header header = {.schema = DF_STR(""), .codec = DF_STR("null")};
    if (!get_header(&cursor, &header)) {
        bool may_go_on = !df_cursor_more(&cursor) && !last && text.size < MOST_HEADER_BYTES;
        return may_go_on || df_fail(status, DF_BAD_DATA, "the header of the Avro file is damaged or cut short");
    }
    preamble->bytes = (size_t)(cursor.next - text.data);
    int64_t count, size;
    if (df_avro_get_long(&cursor, &count) && df_avro_get_long(&cursor, &size) && size > 0 && size <= MOST_BLOCK_BYTES)
        preamble->block_bytes = (size_t)size;
    return (preamble->layout = make_layout(codec, arena, &header, status)) != NULL;
}

size_t df_avro_find_block(const void *layout, df_str text) {
    const char *sync = memmem(text.data, text.size, ((const Layout *)layout)->sync, AVRO_SYNC_BYTES);
    return sync ? (size_t)(sync - text.data) + AVRO_SYNC_BYTES : 0;
}

typedef struct Blocks {
    avro_decoder *decoder;
    const Layout *layout;
    df_decoding decoding; /* Of the block in hand. */
    df_progress progress; /* Its lines count records. */
} Blocks;

static bool abandon(Blocks *blocks, const char *problem) {
    df_progress_abandon(&blocks->progress, df_arena_printf(&blocks->progress.chunk->arena,
                                                           "%s; the rest of the file cannot be read", problem));
    return false;
}

static bool abandon_reading(Blocks *blocks) { return abandon(blocks, df_reading_reason(&blocks->decoding.reading)); }

static bool expand(Blocks *blocks, df_str *bytes) {
    const df_compression *compression = blocks->layout->compression;
    if (!compression) return true;
    size_t checksum_size = compression == &df_snappy && bytes->size >= sizeof(uint32_t) ? sizeof(uint32_t) : 0;
    df_str packed = {bytes->data, bytes->size - checksum_size};
    df_buffer *expanded = &blocks->decoder->expanded;
    size_t most = (size_t)df_least(MOST_BLOCK_BYTES, blocks->decoding.allowance);
    df_expansion result = df_expand(compression, packed, most, expanded);
    if (result == DF_EXPANSION_TOO_LARGE) return abandon(blocks, "the block expands to more than the limit of 64 MiB");
    *bytes = (df_str){expanded->data, expanded->size};
    if (result != DF_EXPANDED ||
        (checksum_size && df_avro_snappy_checksum(*bytes) != (uint32_t)df_load64(packed.data + packed.size)))
        return abandon(blocks, "the compressed block is damaged");
    if (!df_spend(&blocks->decoding, 1, bytes->size)) return abandon_reading(blocks);
    *bytes = df_str_keep(blocks->decoding.reading.arena, *bytes);
    return true;
}

/* If the record is sound but does not fit the row type, the next one can still be found. */
static DF_COLD void pass_unreadable(Blocks *blocks, df_cursor *cursor, const char *start) {
    df_decoding *decoding = &blocks->decoding;
    const char *reason = df_reading_reason(&decoding->reading);
    cursor->next = start;
    if (decoding->allowance >= 0 && df_avro_skip(decoding, cursor, blocks->layout->plan->schema, 0) &&
        df_spend(decoding, 4, strlen(reason)))
        df_progress_reject(&blocks->progress, (df_str){start, (size_t)(cursor->next - start)}, reason);
    else
        abandon(blocks, reason);
}

static bool read_records(Blocks *blocks, df_str bytes, int64_t count) {
    df_progress *progress = &blocks->progress;
    df_cursor cursor = df_cursor_on(bytes);
    if (!df_spend(&blocks->decoding, (uint64_t)count, progress->row_size + sizeof(uint32_t)))
        return abandon_reading(blocks);
    for (; count && !progress->stopped; count--, progress->line++) {
        const char *start = cursor.next;
        if (DF_UNLIKELY(
                !df_avro_read(&blocks->decoding, &cursor, blocks->layout->plan, df_progress_reserve(progress, 1))))
            pass_unreadable(blocks, &cursor, start);
        else if (DF_UNLIKELY(cursor.next - start > DF_MAX_RECORD_BYTES))
            abandon(blocks, "the record is longer than the limit of 16 MiB");
        else
            *df_progress_add_rows(progress, 1) = progress->line;
    }
    if (!progress->stopped && df_cursor_more(&cursor))
        abandon(blocks, "the block has more bytes than its records take");
    return !progress->stopped;
}

static bool read_block(Blocks *blocks) {
    df_progress *progress = &blocks->progress;
    df_cursor cursor = {progress->next, progress->end};
    int64_t count, size;
    df_str bytes, sync;
    bool has_head = df_avro_get_long(&cursor, &count) && df_avro_get_long(&cursor, &size);
    if (has_head ? count < 0 || size < 0 : df_cursor_more(&cursor)) return abandon(blocks, "the block is damaged");
    if (has_head && size > MOST_BLOCK_BYTES) return abandon(blocks, "the block is longer than the limit of 64 MiB");
    if (!has_head || !df_cursor_take(&cursor, (uint64_t)size, &bytes) ||
        !df_cursor_take(&cursor, AVRO_SYNC_BYTES, &sync)) {
        if (progress->chunk->last) df_progress_abandon(progress, "the file ends in the middle of a block");
        return false;
    }
    if (memcmp(sync.data, blocks->layout->sync, AVRO_SYNC_BYTES) != 0)
        return abandon(blocks, "the block does not end with the file's sync marker");
    blocks->decoding = df_decoding_of_text(progress->chunk, bytes.size);
    int64_t allowance = blocks->decoding.allowance;
    if (!expand(blocks, &bytes) || !read_records(blocks, bytes, count)) return false;
    progress->effort += (size_t)(allowance - blocks->decoding.allowance);
    progress->next = cursor.next;
    return true;
}

void df_avro_decode_blocks(void *memory, const void *layout, df_chunk *chunk) {
    avro_decoder *decoder = memory;
    Blocks blocks = {decoder, layout, .progress = df_progress_start(chunk, decoder->codec->row->size)};
    while (df_progress_more(&blocks.progress) && read_block(&blocks)) continue;
    df_progress_finish(&blocks.progress);
}
