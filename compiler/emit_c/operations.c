/* Equality, order, hashing and copying for each type, and finding keys in maps. Scalars call the runtime, records and
 * optionals get a small function, and whole lists and maps are left to dflow/any.h, which all of these agree with. */
#include "compiler/emit_c/shapes.h"

#include <string.h>

static bool is_scalar(const Type *type) { return type->kind < TYPE_OPTIONAL; }

static void open_binary(Emitter *out, const Type *type, const char *result, const char *name) {
    const char *operand = c_type(out, type);
    emit_open(out, "%s %s %s(%s left, %s right)", c_helper_class(type), result, name, operand, operand);
    emit_declared(out, "left");
    emit_declared(out, "right");
}

static const char *on_fields(Emitter *out, __typeof__(c_equal) *operation, const Type *record, size_t index) {
    const char *left = c_field_of(out, record, "left", index), *right = c_field_of(out, record, "right", index);
    return operation(out, record->fields[index].type, left, right);
}

static void define_equal(Emitter *out, const Type *type, const char *name) {
    open_binary(out, type, "bool", name);
    if (type_is_collection(type)) {
        emit_include(out, "dflow/any.h");
        emit_line(out, "return df_any_equal(%s, &left, &right);", c_descriptor(out, type));
    } else if (type->kind == TYPE_OPTIONAL) {
        emit_line(out, "return left.present == right.present && (!left.present || %s);",
                  c_equal(out, type->item, "left.value", "right.value"));
    } else {
        for (size_t i = 0; i < type->field_count; i++)
            emit_line(out, "if (!%s) return false;", on_fields(out, c_equal, type, i));
        emit_line(out, "return true;");
    }
    emit_close(out, "");
}

const char *c_equal(Emitter *out, const Type *type, const char *left, const char *right) {
    if (strcmp(left, right) == 0) return "true"; /* C warns of comparing a thing with itself. */
    if (type->kind == TYPE_JSON) {
        emit_include(out, "dflow/any.h");
        return c_text(out, "df_json_equal(%s, %s)", left, right);
    }
    if (type_is_text(type)) return c_text(out, "df_str_equal(%s, %s)", left, right);
    if (is_scalar(type)) return c_text(out, "(%s == %s)", left, right);
    return c_text(out, "%s(%s, %s)", c_helper(out, "equal", type, define_equal), left, right);
}

static void define_compare(Emitter *out, const Type *type, const char *name) {
    open_binary(out, type, "int", name);
    if (type_is_collection(type)) {
        emit_line(out, "return df_any_compare(%s, &left, &right);", c_descriptor(out, type));
    } else if (type->kind == TYPE_OPTIONAL) {
        emit_line(out, "if (!left.present || !right.present) return right.present - left.present;");
        emit_line(out, "return %s;", c_compare(out, type->item, "left.value", "right.value"));
    } else {
        emit_line(out, "int order = %s;", type->field_count ? on_fields(out, c_compare, type, 0) : "0");
        for (size_t i = 1; i < type->field_count; i++)
            emit_line(out, "if (!order) order = %s;", on_fields(out, c_compare, type, i));
        emit_line(out, "return order;");
    }
    emit_close(out, "");
}

const char *c_compare(Emitter *out, const Type *type, const char *left, const char *right) {
    if (type_is_text(type)) return c_text(out, "df_str_compare(%s, %s)", left, right);
    if (type->kind == TYPE_DECIMAL) {
        emit_include(out, "dflow/decimal.h");
        return c_text(out, "df_decimal_compare(%s, %d, %s, %d)", left, type->scale, right, type->scale);
    }
    emit_include(out, "dflow/any.h");
    const char *function = type->kind == TYPE_FLOAT ? "df_float_compare"
                           : is_scalar(type)        ? "df_int_compare"
                                                    : c_helper(out, "compare", type, define_compare);
    return c_text(out, "%s(%s, %s)", function, left, right);
}

static void define_hash(Emitter *out, const Type *type, const char *name) {
    emit_open(out, "%s uint64_t %s(%s value)", c_helper_class(type), name, c_type(out, type));
    emit_declared(out, "value");
    if (type_is_collection(type)) {
        emit_line(out, "return df_any_hash(%s, &value);", c_descriptor(out, type));
    } else if (type->kind == TYPE_OPTIONAL) {
        emit_line(out, "return value.present ? %s : DF_HASH_NULL;", c_hash(out, type->item, "value.value"));
    } else {
        for (size_t i = 0; i < type->field_count; i++) {
            const char *part = c_hash(out, type->fields[i].type, c_field_of(out, type, "value", i));
            emit_line(out, i ? "hash = df_hash_combine(hash, %s);" : "uint64_t hash = %s;", part);
        }
        emit_line(out, "return %s;", type->field_count ? "hash" : "df_hash_int(0)");
    }
    emit_close(out, "");
}

const char *c_hash(Emitter *out, const Type *type, const char *value) {
    emit_include(out, "dflow/any.h");
    const char *function = type_is_text(type)           ? "df_hash_str"
                           : type->kind == TYPE_DECIMAL ? "df_hash_decimal"
                           : type->kind == TYPE_FLOAT   ? "df_hash_float"
                           : is_scalar(type)            ? "df_hash_int"
                                                        : c_helper(out, "hash", type, define_hash);
    return c_text(out, "%s(%s)", function, value);
}

static void define_keep(Emitter *out, const Type *type, const char *name) {
    const char *kept = c_type(out, type);
    emit_open(out, "%s %s %s(df_arena *arena, %s value)", c_helper_class(type), kept, name, kept);
    if (type_is_collection(type)) {
        emit_include(out, "dflow/any.h");
        emit_line(out, "df_any_keep(arena, %s, &value);", c_descriptor(out, type));
    } else if (type->kind == TYPE_OPTIONAL) {
        emit_line(out, "if (value.present) value.value = %s;", c_keep(out, type->item, "arena", "value.value"));
    }
    for (size_t i = 0; i < type->field_count; i++) {
        const Type *part = type->fields[i].type;
        const char *field = c_field_of(out, type, "value", i);
        if (type_has_pointers(part)) emit_line(out, "%s = %s;", field, c_keep(out, part, "arena", field));
    }
    emit_line(out, "return value;");
    emit_close(out, "");
}

const char *c_keep(Emitter *out, const Type *type, const char *arena, const char *value) {
    if (!type_has_pointers(type)) return value;
    const char *function = type_is_text(type) ? "df_str_keep" : c_helper(out, "keep", type, define_keep);
    return c_text(out, "%s(%s, %s)", function, arena, value);
}

/* Returns the entry for `key` in `map`, if there is one. */
static void write_probe(Emitter *out, const Type *type, const char *map, const char *entries) {
    emit_line(out, "df_probe probe = df_probe_for(%s);", c_hash(out, type->key, "key"));
    emit_open(out, "while (df_map_next(%s, &probe))", map);
    emit_line(out, "%s *entry = &%s;", c_type(out, type_element(out, type)),
              c_element(out, type, entries, "probe.index"));
    emit_line(out, "if (%s) return entry;", c_bare(out, c_equal(out, type->key, "entry->key", "key")));
    emit_close(out, "");
}

static void define_find(Emitter *out, const Type *type, const char *name) {
    emit_open(out, "%s %s *%s(%s map, %s key)", c_helper_class(type), c_type(out, type_element(out, type)), name,
              c_type(out, type), c_type(out, type->key));
    write_probe(out, type, "&map", "map.entries");
    emit_line(out, "return NULL;");
    emit_close(out, "");
}

const char *c_map_find(Emitter *out, const Type *type, const char *map, const char *key) {
    return c_text(out, "%s(%s, %s)", c_helper(out, "find_in", type, define_find), map, key);
}

static void write_put(Emitter *out, const Type *type, const char *name, const char *new_key) {
    const Type *entry = type_element(out, type);
    emit_open(out, "%s %s *%s(df_arena *arena, %s *map, %s key)", c_helper_class(type), c_type(out, entry), name,
              c_type(out, type), c_type(out, type->key));
    emit_line(out, "df_map_own(arena, map, %s);", c_descriptor(out, entry));
    write_probe(out, type, "map", "map->entries");
    emit_line(out, "%s *entry = df_map_add(arena, map, %s, probe.hash);", c_type(out, entry), c_descriptor(out, entry));
    emit_line(out, "entry->key = %s;", new_key);
    emit_line(out, "return entry;");
    emit_close(out, "");
}

static void define_put(Emitter *out, const Type *type, const char *name) { write_put(out, type, name, "key"); }

static void define_keeping_put(Emitter *out, const Type *type, const char *name) {
    write_put(out, type, name, c_keep(out, type->key, "arena", "key"));
}

const char *c_map_put(Emitter *out, const Type *type, const char *arena, const char *map, const char *key,
                      bool keeps_key) {
    const char *function =
        keeps_key ? c_helper(out, "keep_in", type, define_keeping_put) : c_helper(out, "put_in", type, define_put);
    return c_text(out, "%s(%s, &%s, %s)", function, arena, map, key);
}
