/* Writing the container files that read_container.c describes. */
#include <nettle/sha2.h>
#include <string.h>

#include "runtime/formats/avro/avro.h"

enum { USUAL_BLOCK_BYTES = 128 << 10 };

/* Not at random, so that a job that is restored goes on with the marker that it began with. */
void df_avro_choose_sync(avro_codec *codec) {
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, codec->schema_text.size, (const uint8_t *)codec->schema_text.data);
    sha256_digest(&hash, AVRO_SYNC_BYTES, (uint8_t *)codec->sync);
}

void df_avro_write_header(const void *memory, df_buffer *text) {
    const avro_codec *codec = memory;
    df_buffer_append_text(text, AVRO_MAGIC);
    df_avro_put_long(text, 2);
    df_avro_put_bytes(text, DF_STR("avro.schema"));
    df_avro_put_bytes(text, codec->schema_text);
    df_avro_put_bytes(text, DF_STR("avro.codec"));
    df_avro_put_bytes(text, (df_str){codec->packing->name, strlen(codec->packing->name)});
    df_avro_put_long(text, 0);
    df_buffer_append(text, codec->sync, AVRO_SYNC_BYTES);
}

/* On its way to the sink, each record has its size before it. */
bool df_avro_encode_row(const void *memory, df_buffer *rows, const void *row, df_status *status) {
    const avro_codec *codec = memory;
    df_arena arena = {0};
    df_reading writing = {.arena = &arena};
    size_t start = df_begin_counted(rows);
    bool is_written =
        df_avro_write(&writing, rows, codec->writing, row) && df_check_record_size(&writing, rows->size - start);
    df_end_counted(rows, start, true);
    return df_end_writing(is_written, &writing, "Avro", status);
}

static void put_block(const avro_codec *codec, df_buffer *text, int64_t count, df_str records) {
    const df_compression *compression = codec->packing->compression;
    df_avro_put_long(text, count);
    if (compression) {
        size_t start = df_begin_counted(text);
        compression->compress(records, text);
        if (compression == &df_snappy)
            df_buffer_append(text, &(uint32_t){df_avro_snappy_checksum(records)}, sizeof(uint32_t));
        df_end_counted(text, start, true);
    } else {
        df_avro_put_bytes(text, records);
    }
    df_buffer_append(text, codec->sync, AVRO_SYNC_BYTES);
}

void df_avro_write_blocks(const void *codec, df_buffer *index, df_buffer *text, df_str rows) {
    (void)index;
    df_buffer records = {0};
    df_buffer_reserve(&records, (size_t)df_least((int64_t)rows.size, USUAL_BLOCK_BYTES));
    for (df_cursor cursor = df_cursor_on(rows); df_cursor_more(&cursor); records.size = 0) {
        int64_t count = 0;
        for (df_str record; records.size < USUAL_BLOCK_BYTES && df_avro_get_bytes(&cursor, &record); count++)
            df_buffer_append(&records, record.data, record.size);
        put_block(codec, text, count, (df_str){records.data, records.size});
    }
    df_buffer_free(&records);
}
