/* dflow's types in C, and the operations that are generated for each on first use. Values are given and returned as C
 * expressions without effects, which may be written more than once. */
#pragma once

#include "compiler/emit_c/emitter.h"

const char *c_type(Emitter *out, const Type *type);
const char *c_field(Emitter *out, const Type *record, size_t index);
/* A constant `const df_type *`. */
const char *c_descriptor(Emitter *out, const Type *type);

/* Whether it is a list or a map, or has one inside. */
bool type_has_collections(const Type *type);
/* Whether values point to memory, and so need `c_keep` to outlive their batch. */
bool type_has_pointers(const Type *type);

const char *c_equal(Emitter *out, const Type *type, const char *left, const char *right);
/* Below, at or above 0, in the order of IR_LESS. */
const char *c_compare(Emitter *out, const Type *type, const char *left, const char *right);
/* The uint64_t of dflow/hash.h, for a key type. An optional that is present hashes as its value does. */
const char *c_hash(Emitter *out, const Type *type, const char *value);
/* A copy that lives wholly in the `df_arena *`. */
const char *c_keep(Emitter *out, const Type *type, const char *arena, const char *value);

/* Appends the value to a `df_buffer *` as bytes without pointers or padding. */
void emit_put(Emitter *out, const Type *type, const char *buffer, const char *value);
/* Reads it back from a `df_cursor *` into `place`. Strings are views into those bytes; lists and maps are built in
 * `context->arena`. */
void emit_get(Emitter *out, const Type *type, const char *cursor, const char *place);
/* The value that a df_str holds. */
const char *c_unpack(Emitter *out, const Type *type, const char *bytes);
