/* Types as the user would write them. */
#include <dflow/buffer.h>

#include "compiler/base/words.h"
#include "compiler/types/static_type.h"

enum { LONGEST_NAME = 600 };

const char *field_name_as_written(df_arena *arena, const char *name) {
    return is_plain_name(name) ? name : df_arena_printf(arena, "`%s`", name);
}

static const char *const KIND_NAMES[] = {
    [TYPE_BOOL] = "bool",
    [TYPE_INT] = "int",
    [TYPE_FLOAT] = "float",
    [TYPE_STRING] = "string",
    [TYPE_BYTES] = "bytes",
    [TYPE_TIMESTAMP] = "timestamp",
    [TYPE_DURATION] = "duration",
    [TYPE_JSON] = "json",
    [TYPE_LIST] = "list",
    [TYPE_MAP] = "map",
    [TYPE_ERROR] = "_",
    [TYPE_UNKNOWN] = "_",
    [TYPE_INTEGER_LITERAL] = "int",
    [TYPE_FRACTION_LITERAL] = "float",
    [TYPE_SOME_NUMBER] = "Num",
    [TYPE_STREAM] = "Stream",
    [TYPE_TABLE] = "Table",
    [TYPE_KEYED] = "Keyed",
    [TYPE_WINDOWED] = "Windowed",
    [TYPE_FORMAT] = "Format",
    [TYPE_WINDOW] = "Window",
    [TYPE_SINK] = "Sink",
    [TYPE_AGGREGATES] = "Aggregates",
};

static void write_type(df_buffer *text, const Type *type);

static void write_fields(df_buffer *text, const Type *type) {
    for (size_t i = 0; i < type->field_count; i++) {
        if (i) df_buffer_append_text(text, ", ");
        if (text->size > LONGEST_NAME) {
            df_buffer_append_text(text, "...");
            return;
        }
        const char *name = type->fields[i].name;
        if (type->kind == TYPE_RECORD) df_buffer_printf(text, is_plain_name(name) ? "%s: " : "`%s`: ", name);
        write_type(text, type->fields[i].type);
    }
}

static void write_arguments(df_buffer *text, const Type *type) {
    df_buffer_append_text(text, "<");
    if (type->key) {
        write_type(text, type->key);
        df_buffer_append_text(text, ", ");
    }
    write_type(text, type->item);
    df_buffer_append_text(text, ">");
}

static void write_structure(df_buffer *text, const Type *type) {
    switch ((int)type->kind) {
    case TYPE_VARIABLE: df_buffer_append_text(text, type->alias ? type->alias : "_"); break;
    case TYPE_DECIMAL: df_buffer_printf(text, "decimal(%d)", type->scale); break;
    case TYPE_OPTIONAL:
        if (type->item->kind != TYPE_UNKNOWN) write_type(text, type->item);
        df_buffer_append_text(text, type->item->kind == TYPE_UNKNOWN ? "null" : "?");
        break;
    case TYPE_RECORD:
        df_buffer_append_text(text, type->field_count ? "{ " : "{");
        write_fields(text, type);
        df_buffer_append_text(text, type->field_count ? " }" : "}");
        break;
    case TYPE_FUNCTION:
        df_buffer_append_text(text, "fn(");
        write_fields(text, type);
        df_buffer_append_text(text, ") -> ");
        write_type(text, type->item);
        break;
    default:
        df_buffer_append_text(text, KIND_NAMES[type->kind]);
        if (type->item) write_arguments(text, type);
    }
}

static void write_type(df_buffer *text, const Type *type) {
    if (text->size > 2 * LONGEST_NAME)
        df_buffer_append_text(text, "...");
    else if (type->alias)
        df_buffer_append_text(text, type->alias);
    else
        write_structure(text, type);
}

static const char *name_with(Types *types, const Type *type, void (*write)(df_buffer *, const Type *)) {
    df_buffer text = {0};
    write(&text, type);
    const char *name = df_arena_text(types_arena(types), text.data, text.size);
    df_buffer_free(&text);
    return name;
}

const char *type_name(Types *types, const Type *type) { return name_with(types, type, write_type); }
const char *type_name_in_full(Types *types, const Type *type) { return name_with(types, type, write_structure); }
