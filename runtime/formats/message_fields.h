/* The fields of a row that come from a message but not from its value. */
#pragma once

#include "runtime/formats/messages.h"
#include "runtime/formats/reading.h"

typedef enum df_message_field {
    DF_FROM_VALUE,
    DF_FROM_KEY,
    DF_FROM_HEADERS,
    DF_FROM_TIMESTAMP,
    DF_FROM_TOPIC,
    DF_FROM_PARTITION,
    DF_FROM_OFFSET,
} df_message_field;

df_message_field df_message_field_named(df_str name);

/* Gives a value that means nothing, but is safe to copy, hash and show. */
void df_make_blank(const df_type *type, void *value);

bool df_read_message_field(df_reading *reading, df_message_field kind, const df_delivery *delivery,
                           const df_envelope *envelope, const df_type *type, void *value);
/* Reads the key of a tombstone into the fields that it stands for. */
bool df_read_tombstone_key(df_reading *reading, const df_source_plan *plan, df_str key, void *row);
