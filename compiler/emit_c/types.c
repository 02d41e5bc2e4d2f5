#include "compiler/emit_c/shapes.h"

#include "compiler/emit_c/writer.h"

enum { LARGEST_INLINED_TYPE = 48 };

static const struct {
    const char *label, *c_type, *kind;
} kinds[] = {
    [TYPE_BOOL] = {"bool", "bool", "DF_BOOL"},
    [TYPE_INT] = {"int", "int64_t", "DF_INT"},
    [TYPE_FLOAT] = {"float", "double", "DF_FLOAT"},
    [TYPE_DECIMAL] = {"decimal", "df_decimal", "DF_DECIMAL"},
    [TYPE_STRING] = {"string", "df_str", "DF_STRING"},
    [TYPE_BYTES] = {"bytes", "df_str", "DF_BYTES"},
    [TYPE_TIMESTAMP] = {"timestamp", "int64_t", "DF_TIMESTAMP"},
    [TYPE_DURATION] = {"duration", "int64_t", "DF_DURATION"},
    [TYPE_JSON] = {"json", "df_str", "DF_JSON"},
    [TYPE_OPTIONAL] = {"optional", NULL, "DF_OPTIONAL"},
    [TYPE_LIST] = {"list", "df_list", "DF_LIST"},
    [TYPE_MAP] = {"map", "df_map", "DF_MAP"},
    [TYPE_RECORD] = {"record", NULL, "DF_RECORD"},
};

bool type_is_text(const Type *type) {
    return type->kind == TYPE_STRING || type->kind == TYPE_BYTES || type->kind == TYPE_JSON;
}

bool type_is_collection(const Type *type) { return type->kind == TYPE_LIST || type->kind == TYPE_MAP; }

static bool has_part(const Type *type, bool (*is_wanted)(const Type *)) {
    type = type_required(type);
    for (size_t i = 0; i < type->field_count; i++)
        if (has_part(type->fields[i].type, is_wanted)) return true;
    return is_wanted(type);
}

bool type_has_collections(const Type *type) { return has_part(type, type_is_collection); }
bool type_has_pointers(const Type *type) { return has_part(type, type_is_text) || type_has_collections(type); }

const Type *type_element(Emitter *out, const Type *collection) {
    return collection->kind == TYPE_LIST ? collection->item : map_entry_type(out->graph->types, collection);
}

const char *c_elements(Emitter *out, const Type *collection, const char *value) {
    return collection->kind == TYPE_LIST ? value : c_text(out, "%s.entries", value);
}

const char *c_element(Emitter *out, const Type *collection, const char *elements, const char *index) {
    return c_text(out, "DF_ITEMS(%s, %s)[%s]", c_type(out, type_element(out, collection)), elements, index);
}

static bool has_capital_alias(const Type *record) {
    return record->alias && record->alias[0] >= 'A' && record->alias[0] <= 'Z';
}

const char *type_label(Emitter *out, const Type *type) {
    const char *label = kinds[type->kind].label;
    if (type->kind == TYPE_OPTIONAL || type_is_collection(type))
        return c_text(out, "%s_%s", label, type_label(out, type->item));
    if (type->kind != TYPE_RECORD) return label;
    if (has_capital_alias(type)) return type->alias;
    if (type->alias) return c_text(out, "record_%s", type->alias);
    if (type->field_count < 2) return c_text(out, "record_%s", type->field_count ? type->fields[0].name : "empty");
    return c_text(out, "record_%s_%s", type->fields[0].name, type->fields[type->field_count - 1].name);
}

const char *c_field(Emitter *out, const Type *record, size_t index) {
    const char ***names = (const char ***)emitter_memory(out, "fields", record);
    if (!*names) {
        Table taken = {0};
        *names = DF_NEW_ARRAY(out->arena, const char *, record->field_count);
        for (size_t i = 0; i < record->field_count; i++) (*names)[i] = c_member(out, &taken, record->fields[i].name);
    }
    return (*names)[index];
}

const char *c_field_of(Emitter *out, const Type *record, const char *value, size_t index) {
    return c_text(out, "%s.%s", value, c_field(out, record, index));
}

const char *c_helper(Emitter *out, const char *role, const Type *type, HelperWriter *define) {
    void **name = emitter_memory(out, role, type);
    if (!*name) {
        *name = (void *)c_name(out, role, type_label(out, type));
        emit_begin_helper(out, *name);
        define(out, type, *name);
        emit_end(out);
    }
    return *name;
}

const char *c_helper_class(const Type *type) { return type->size <= LARGEST_INLINED_TYPE ? "DF_INLINE" : "static"; }

static void define_struct(Emitter *out, const Type *type, const char *name) {
    emit_open(out, "typedef struct");
    if (type->kind == TYPE_OPTIONAL) {
        emit_line(out, "%s value;", c_type(out, type->item));
        emit_line(out, "bool present;");
    }
    for (size_t i = 0; i < type->field_count; i++)
        emit_line(out, "%s %s;", c_type(out, type->fields[i].type), c_field(out, type, i));
    emit_close(out, c_text(out, " %s;", name));
}

const char *c_type(Emitter *out, const Type *type) {
    if (type->kind == TYPE_LIST) emit_include(out, "dflow/list.h");
    if (type->kind == TYPE_MAP) emit_include(out, "dflow/map.h");
    if (kinds[type->kind].c_type) return kinds[type->kind].c_type;
    if (type->kind == TYPE_OPTIONAL && type_is_text(type->item)) return "df_optional_str";
    if (type->kind == TYPE_OPTIONAL && type->item->kind == TYPE_LIST) {
        emit_include(out, "dflow/list.h");
        return "df_optional_list";
    }
    return c_helper(out, "", type, define_struct);
}

static void define_fields(Emitter *out, const Type *record, const char *name) {
    emit_open(out, "static const df_field %s[] =", name);
    for (size_t i = 0; i < record->field_count; i++) {
        const Field *field = &record->fields[i];
        emit_line(out, "{DF_TEXT(%s), %s, offsetof(%s, %s)},",
                  c_string(out, field->name, __builtin_strlen(field->name)), c_descriptor(out, field->type),
                  c_type(out, record), c_field(out, record, i));
    }
    emit_close(out, ";");
}

static void define_descriptor(Emitter *out, const Type *type, const char *name) {
    const char *details = "";
    if (type->kind == TYPE_DECIMAL) details = c_text(out, ", .scale = %d", type->scale);
    if (type->kind == TYPE_OPTIONAL || type_is_collection(type))
        details = c_text(out, ", .item = %s",
                         c_descriptor(out, type->kind == TYPE_MAP ? type_element(out, type) : type->item));
    if (type->field_count)
        details = c_text(out, ", .fields = %s, .field_count = %zu", c_helper(out, "fields_of", type, define_fields),
                         type->field_count);
    emit_line(out, "static const df_type %s = {.kind = %s, .size = sizeof(%s)%s};", name, kinds[type->kind].kind,
              c_type(out, type), details);
}

const char *c_descriptor(Emitter *out, const Type *type) {
    return c_text(out, "&%s", c_helper(out, "type", type, define_descriptor));
}
