/* A client of Confluent's schema registry, and the frame that it puts before a message: a zero byte, then the id of a
 * schema in four bytes, the highest first. Any threads at once. No message shows the credentials in the address. */
#pragma once

#include <dflow/arena.h>
#include <dflow/buffer.h>
#include <dflow/status.h>
#include <dflow/value.h>

#include "runtime/base/url.h"

enum { DF_FRAME_BYTES = 5 };

DF_INLINE bool df_has_frame(df_str message) { return message.size >= DF_FRAME_BYTES && message.data[0] == 0; }
DF_INLINE uint32_t df_frame_id(df_str message) { return __builtin_bswap32((uint32_t)df_load64(message.data + 1)); }

DF_INLINE void df_put_frame(df_buffer *message, uint32_t id) {
    char *frame = df_buffer_extend(message, DF_FRAME_BYTES);
    id = __builtin_bswap32(id);
    frame[0] = 0;
    __builtin_memcpy(frame + 1, &id, sizeof id);
}

typedef df_url df_registry;

/* Makes no connection. */
const df_registry *df_registry_at(df_arena *arena, df_str address, df_status *status);

typedef struct df_registered {
    const char *kind; /* "AVRO", "PROTOBUF" or "JSON". NULL if the registry has no such id. */
    df_buffer texts;  /* Of df_str: the schemas that it refers to, each after its own, and last itself. */
} df_registered;

typedef struct df_registry_schema {
    const char *kind; /* NULL for Avro. */
    const char *name; /* By which others refer to it, and so its subject. */
    df_str text;
    const struct df_registry_schema **references;
    size_t reference_count;
} df_registry_schema;

/* These try again for some seconds while the registry is out of reach. The caller frees `texts`. */
bool df_registry_fetch(const df_registry *registry, df_arena *arena, uint32_t id, df_registered *found,
                       df_status *status);
/* Adds it, after what it refers to, unless the subject has it already. */
bool df_registry_add(const df_registry *registry, const char *subject, const df_registry_schema *schema, uint32_t *id,
                     df_status *status);
