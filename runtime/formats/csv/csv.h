/* What the parts of the CSV format share. Functions without a comment are those of df_format. */
#pragma once

#include "runtime/formats/column_names.h"

typedef struct df_csv_codec {
    df_style style;
    const df_type *row;
    const df_field *fields; /* The row's, or a single one that is the whole row. */
    size_t field_count;
    bool is_record, has_header;
    char delimiter;                             /* Zero if it is to be found in each input. */
    df_list nulls;                              /* The user's, as df_str. */
    const struct df_csv_layout *message_layout; /* A message has no header, so its cells are the fields in order. */
} df_csv_codec;

typedef struct df_csv_layout {
    df_style style;
    char delimiter;
    bool is_spaced; /* The header has a space after each delimiter, so such a space is no part of a cell. */
    uint32_t column_count;
    uint32_t needed_count;   /* Columns after these have no name, so a record may leave them out. */
    const uint32_t *columns; /* For each field. One that is optional may have DF_NO_COLUMN. */
} df_csv_layout;

bool df_csv_read_preamble(const void *codec, df_arena *arena, df_str text, bool last, df_preamble *preamble,
                          df_status *status);
void *df_csv_new_decoder(const void *codec);
void df_csv_free_decoder(void *decoder);
bool df_csv_decode_message(void *decoder, df_str message, uint32_t line, df_chunk *chunk, df_status *status);
void df_csv_write_header(const void *codec, df_buffer *text);
bool df_csv_encode(const void *codec, df_buffer *text, const void *row, df_status *status);

/* Whether the text is one of the user's `nulls`. */
bool df_csv_is_given_null(const df_csv_codec *codec, df_str text);
/* Whether it is blank, or a word such as `NA` that is missing in any field but text. */
bool df_csv_is_usual_null(df_str text);
/* Reads the text of a cell, without its quotes. Text that is kept must be UTF-8 already. */
bool df_csv_read_cell(df_reading *reading, const df_csv_codec *codec, df_str text, const df_type *type, void *value);
