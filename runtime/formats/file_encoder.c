#include "runtime/formats/file_encoder.h"

static df_str contents(const df_buffer *buffer) {
    return buffer->data ? (df_str){buffer->data, buffer->size} : DF_STR("");
}

df_str df_file_encoder_add(df_file_encoder *encoder, df_str rows) {
    if (encoder->held.size + rows.size >= encoder->format->format->block_bytes)
        return df_file_encoder_flush(encoder, rows);
    df_buffer_append(&encoder->held, rows.data, rows.size);
    return DF_STR("");
}

df_str df_file_encoder_flush(df_file_encoder *encoder, df_str rows) {
    const df_format_plan *plan = encoder->format;
    if (encoder->held.size) {
        df_buffer_append(&encoder->held, rows.data, rows.size);
        rows = contents(&encoder->held);
    }
    if (!plan->format->write_blocks || !rows.size) return rows;
    encoder->bytes.size = encoder->held.size = 0;
    plan->format->write_blocks(plan->codec, &encoder->index, &encoder->bytes, rows);
    return contents(&encoder->bytes);
}

df_str df_file_encoder_footer(df_file_encoder *encoder) {
    const df_format_plan *plan = encoder->format;
    encoder->bytes.size = 0;
    if (plan->format->write_footer) plan->format->write_footer(plan->codec, contents(&encoder->index), &encoder->bytes);
    return contents(&encoder->bytes);
}

void df_file_encoder_shrink(df_file_encoder *encoder) {
    df_buffer_free(&encoder->held);
    df_buffer_free(&encoder->bytes);
}

void df_file_encoder_free(df_file_encoder *encoder) {
    df_file_encoder_shrink(encoder);
    df_buffer_free(&encoder->index);
}
