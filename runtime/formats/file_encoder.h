/* Makes the bytes of one file, after its header, from whole rows as its format's `encode` left them. Each result lasts
 * until the next call, or as long as the rows that were given. */
#pragma once

#include <dflow/source.h>

/* The rest starts as zero. */
typedef struct df_file_encoder {
    const df_format_plan *format;
    df_buffer index; /* As in df_format. */
    df_buffer held;  /* Rows that wait for their block to fill. */
    df_buffer bytes;
} df_file_encoder;

/* May hold the rows back. */
df_str df_file_encoder_add(df_file_encoder *encoder, df_str rows);
/* Gives all rows: those held back, and then these. */
df_str df_file_encoder_flush(df_file_encoder *encoder, df_str rows);
/* What ends the file, once it is flushed. */
df_str df_file_encoder_footer(df_file_encoder *encoder);

/* Frees the memory that a flushed encoder can do without. */
void df_file_encoder_shrink(df_file_encoder *encoder);
void df_file_encoder_free(df_file_encoder *encoder);
