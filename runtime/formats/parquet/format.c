/* parquet(): the format's table and its settings. */
#include <dflow/any.h>

#include "runtime/formats/binary/writing.h"
#include "runtime/formats/parquet/parquet.h"
#include "runtime/formats/style.h"

enum { GROUP_OF_ROWS_BYTES = 16 << 20 };

static const void *configure(df_arena *arena, df_settings settings, const df_type *row, df_status *status) {
    parquet_codec *codec = DF_NEW(arena, parquet_codec);
    const df_str *compression = DF_SETTING(settings, "compression", DF_STRING, df_str);
    *codec = (parquet_codec){df_plain_style, row, DF_NEW(arena, atomic_size_t),
                             .packing = df_parquet_packing_for(compression ? *compression : DF_STR("zstd"))};
    if (!codec->packing) df_fail(status, DF_BAD_USAGE, "Parquet has no such `compression`");
    if (!codec->packing || !df_prepare_to_compress(codec->packing->compression, status)) return NULL;
    df_reading writing = {.style = &codec->style, .arena = arena};
    if (!df_parquet_lay_out(&writing, row, &codec->layout)) codec->misfit = df_reading_reason(&writing);
    return codec;
}

static bool can_write(const void *memory, df_status *status) {
    const parquet_codec *codec = memory;
    return !codec->misfit || df_fail(status, DF_BAD_USAGE, "the rows cannot be written as Parquet: %s", codec->misfit);
}

static void write_header(const void *codec, df_buffer *text) {
    (void)codec;
    df_buffer_append_text(text, PARQUET_MAGIC);
}

/* On their way to the sink, rows are in the format of dflow/wire.h. */
static bool encode(const void *memory, df_buffer *rows, const void *row, df_status *status) {
    df_arena arena = {0};
    df_reading writing = {.arena = &arena};
    size_t start = rows->size;
    df_any_put(rows, ((const parquet_codec *)memory)->row, row);
    return df_end_writing(df_check_record_size(&writing, rows->size - start), &writing, "Parquet", status);
}

const df_format df_format_parquet = {
    .extension = "parquet",
    .is_binary = true,
    .configure = configure,
    .indexed = &df_parquet_reading,
    .can_write = can_write,
    .write_header = write_header,
    .encode = encode,
    .write_blocks = df_parquet_write_group,
    .block_bytes = GROUP_OF_ROWS_BYTES,
    .write_footer = df_parquet_write_footer,
    .fits_index = df_parquet_fits_index,
};
