/* What the code for types, operations and expressions shares about types, beyond types.h. */
#pragma once

#include "compiler/emit_c/types.h"

bool type_is_text(const Type *type);
bool type_is_collection(const Type *type);

/* The type of what a list or a map holds in its array: the item, or { key, value }. */
const Type *type_element(Emitter *out, const Type *collection);
/* The `df_list` of those, given the collection. */
const char *c_elements(Emitter *out, const Type *collection, const char *value);
/* One of those, given that `df_list`. */
const char *c_element(Emitter *out, const Type *collection, const char *elements, const char *index);
/* `value.field` */
const char *c_field_of(Emitter *out, const Type *record, const char *value, size_t index);

/* A few words that stand for the type in C's names. */
const char *type_label(Emitter *out, const Type *type);

/* The name of the function that does `role` for the type. The first time, `define` writes it. */
typedef void HelperWriter(Emitter *out, const Type *type, const char *name);
const char *c_helper(Emitter *out, const char *role, const Type *type, HelperWriter *define);
/* How such a function starts: it is inlined unless the type is large. */
const char *c_helper_class(const Type *type);

/* A pointer to the map's entry for the key, or NULL. */
const char *c_map_find(Emitter *out, const Type *type, const char *map, const char *key);
/* The same for a map that may be changed, adding an entry without a value if there is none. With `keeps_key`, a new key
 * is copied into the arena. */
const char *c_map_put(Emitter *out, const Type *type, const char *arena, const char *map, const char *key,
                      bool keeps_key);
