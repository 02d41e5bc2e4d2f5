/* Writing values in the format of dflow/wire.h, and reading them back. */
#include "compiler/emit_c/shapes.h"

#include <dflow/wire.h>

/* The `NAME` of `df_put_NAME` and `df_get_NAME`, and the most bytes that it takes apart from text. */
typedef struct WireScalar {
    const char *name;
    size_t bytes;
} WireScalar;

static WireScalar wire_scalar(const Type *type) {
    if (type_is_text(type)) return (WireScalar){"str", DF_MOST_SIZE_BYTES};
    switch (type->kind) {
    case TYPE_BOOL: return (WireScalar){"bool", sizeof(bool)};
    case TYPE_FLOAT: return (WireScalar){"float", sizeof(double)};
    case TYPE_DECIMAL: return (WireScalar){"decimal", sizeof(df_decimal)};
    default: return (WireScalar){"int", sizeof(int64_t)};
    }
}

/* The room that values without lists or maps need: a constant, and terms such as " + value.name.size". */
typedef struct Room {
    size_t bytes;
    const char *terms;
} Room;

static void add_room(Emitter *out, Room *room, const Type *type, const char *value) {
    if (type->kind == TYPE_RECORD) {
        for (size_t i = 0; i < type->field_count; i++)
            add_room(out, room, type->fields[i].type, c_field_of(out, type, value, i));
    } else if (type->kind == TYPE_OPTIONAL) {
        Room inner = {sizeof(bool), ""};
        add_room(out, &inner, type->item, c_text(out, "%s.value", value));
        room->bytes += inner.bytes;
        if (*inner.terms)
            room->terms = c_text(out, "%s + (%s.present ? %s : 0)", room->terms, value, inner.terms + sizeof " +");
    } else {
        room->bytes += wire_scalar(type).bytes;
        if (type_is_text(type)) room->terms = c_text(out, "%s + %s.size", room->terms, value);
    }
}

static void put_into_room(Emitter *out, const Type *type, const char *value) {
    if (type->kind == TYPE_RECORD) {
        for (size_t i = 0; i < type->field_count; i++)
            put_into_room(out, type->fields[i].type, c_field_of(out, type, value, i));
    } else if (type->kind == TYPE_OPTIONAL) {
        emit_line(out, "to = df_put_bool(to, %s.present);", value);
        emit_open(out, "if (%s.present)", value);
        put_into_room(out, type->item, c_text(out, "%s.value", value));
        emit_close(out, "");
    } else {
        emit_line(out, "to = df_put_%s(to, %s);", wire_scalar(type).name, value);
    }
}

/* Puts the fields from `first` up to the next that has a list or a map, with one reservation. Returns that one. */
static size_t put_flat_fields(Emitter *out, const Type *record, size_t first, bool is_first_run) {
    Room room = {0, ""};
    size_t end = first;
    for (; end < record->field_count && !type_has_collections(record->fields[end].type); end++)
        add_room(out, &room, record->fields[end].type, c_field_of(out, record, "value", end));
    emit_line(out, "%sto = df_buffer_reserve(buffer, %zu%s);", is_first_run ? "char *" : "", room.bytes, room.terms);
    for (size_t i = first; i < end; i++)
        put_into_room(out, record->fields[i].type, c_field_of(out, record, "value", i));
    emit_line(out, "df_put_end(buffer, to);");
    return end;
}

static void put_mixed_record(Emitter *out, const Type *record) {
    bool is_first_run = true;
    for (size_t i = 0; i < record->field_count;) {
        if (type_has_collections(record->fields[i].type)) {
            emit_put(out, record->fields[i].type, "buffer", c_field_of(out, record, "value", i));
            i++;
        } else {
            i = put_flat_fields(out, record, i, is_first_run);
            is_first_run = false;
        }
    }
}

static void put_collection(Emitter *out, const Type *type) {
    const char *elements = c_elements(out, type, "value");
    emit_line(out, "df_put_end(buffer, df_put_size(df_buffer_reserve(buffer, DF_MOST_SIZE_BYTES), %s.count));",
              elements);
    emit_open(out, "for (int64_t i = 0; i < %s.count; i++)", elements);
    emit_put(out, type_element(out, type), "buffer", c_element(out, type, elements, "i"));
    emit_close(out, "");
}

static void define_put(Emitter *out, const Type *type, const char *name) {
    emit_open(out, "%s void %s(df_buffer *buffer, %s value)", c_helper_class(type), name, c_type(out, type));
    emit_declared(out, "value");
    if (!type_has_collections(type)) {
        Room room = {0, ""};
        add_room(out, &room, type, "value");
        emit_line(out, "char *to = df_buffer_reserve(buffer, %zu%s);", room.bytes, room.terms);
        put_into_room(out, type, "value");
        emit_line(out, "df_put_end(buffer, to);");
    } else if (type->kind == TYPE_OPTIONAL) {
        emit_line(out, "df_put_bool(df_buffer_extend(buffer, 1), value.present);");
        emit_open(out, "if (value.present)");
        emit_put(out, type->item, "buffer", "value.value");
        emit_close(out, "");
    } else if (type->kind == TYPE_RECORD) {
        put_mixed_record(out, type);
    } else {
        put_collection(out, type);
    }
    emit_close(out, "");
}

void emit_put(Emitter *out, const Type *type, const char *buffer, const char *value) {
    emit_include(out, "dflow/wire.h");
    emit_line(out, "%s(%s, %s);", c_helper(out, "put", type, define_put), buffer, value);
}

static const char *c_get(Emitter *out, const Type *type, const char *cursor);

static void get_collection(Emitter *out, const Type *type) {
    const Type *element = type_element(out, type);
    emit_line(out, "df_list items = df_list_new(&context->arena, sizeof(%s), df_get_size(cursor));",
              c_type(out, element));
    emit_line(out, "for (int64_t i = 0; i < items.count; i++) %s = %s;", c_element(out, type, "items", "i"),
              c_get(out, element, "cursor"));
    if (type->kind == TYPE_LIST)
        emit_line(out, "return items;");
    else
        emit_line(out, "return df_map_of(&context->arena, items, %s);", c_descriptor(out, element));
}

static void define_get(Emitter *out, const Type *type, const char *name) {
    emit_open(out, "%s %s %s(%sdf_cursor *cursor)", c_helper_class(type), c_type(out, type), name,
              type_has_collections(type) ? "df_context *context, " : "");
    emit_declared(out, "cursor");
    if (type_is_collection(type)) {
        get_collection(out, type);
    } else if (type->kind == TYPE_OPTIONAL) {
        emit_line(out, "if (!df_get_bool(cursor)) return (%s){.present = false};", c_type(out, type));
        emit_line(out, "return (%s){%s, true};", c_type(out, type), c_get(out, type->item, "cursor"));
    } else {
        emit_line(out, "%s value;", c_type(out, type));
        for (size_t i = 0; i < type->field_count; i++)
            emit_get(out, type->fields[i].type, "cursor", c_field_of(out, type, "value", i));
        emit_line(out, "return value;");
    }
    emit_close(out, "");
}

static const char *c_get(Emitter *out, const Type *type, const char *cursor) {
    emit_include(out, "dflow/wire.h");
    if (type->kind < TYPE_OPTIONAL) return c_text(out, "df_get_%s(%s)", wire_scalar(type).name, cursor);
    return c_text(out, "%s(%s%s)", c_helper(out, "get", type, define_get),
                  type_has_collections(type) ? "context, " : "", cursor);
}

void emit_get(Emitter *out, const Type *type, const char *cursor, const char *place) {
    emit_line(out, "%s = %s;", place, c_get(out, type, cursor));
}

const char *c_unpack(Emitter *out, const Type *type, const char *bytes) {
    return c_get(out, type, c_text(out, "DF_CURSOR_OVER(%s)", bytes));
}
