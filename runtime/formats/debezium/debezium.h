/* What the parts of `debezium()` share. format.c has its settings and finds each record, and events.c reads one. */
#pragma once

#include "runtime/formats/debezium/columns.h"
#include "runtime/formats/json/framing.h"

typedef struct debezium_codec {
    df_json_codec json;
    debezium_spelling *spellings; /* For each field, as is the next. */
    bool *is_in_key;
    size_t key_count;
} debezium_codec;

typedef struct debezium_decoder {
    const debezium_codec *codec;
    df_buffer schema; /* The last that was met, which is most likely the next too. */
    debezium_spelling *described;
    df_str *before, *after; /* The values of each image. */

    /* For the current event. */
    const debezium_spelling *spellings;
    df_reading reading;
    df_progress *progress;
} debezium_decoder;

/* Adds the rows of one event, which is valid JSON, to `decoder->progress`; or fails, and adds none. */
bool df_debezium_read_event(debezium_decoder *decoder, df_str json);
/* Fills in the key of `row` from that of a message, which is any UTF-8. */
bool df_debezium_read_key(debezium_decoder *decoder, df_str key, char *row);
