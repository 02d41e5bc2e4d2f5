/* Generates the function that writes a row. It reserves room once, and then writes through the pointer `to`. */
#include <dflow/json.h>
#include <dflow/strings.h>
#include <string.h>

#include "compiler/emit_c/codecs.h"
#include "compiler/emit_c/row_width.h"
#include "compiler/emit_c/types.h"

typedef struct Value {
    const Type *type;
    const char *place;
} Value;

static Value field_of(Emitter *out, Value record, size_t index) {
    const char *field = c_field(out, record.type, index);
    bool is_row = strcmp(record.place, "row[0]") == 0;
    return (Value){record.type->fields[index].type,
                   is_row ? c_text(out, "row->%s", field) : c_text(out, "%s.%s", record.place, field)};
}

static Value inside(Emitter *out, Value optional) {
    return (Value){optional.type->item, c_text(out, "%s.value", optional.place)};
}

/* NULL for the types that print.h does not write at a bounded size. */
static const char *c_print(Emitter *out, Value value) {
    static const char *const printers[TYPE_RECORD + 1] = {[TYPE_BOOL] = "bool",
                                                          [TYPE_INT] = "int",
                                                          [TYPE_FLOAT] = "float",
                                                          [TYPE_DURATION] = "duration",
                                                          [TYPE_TIMESTAMP] = "timestamp"};
    const Type *type = value.type;
    if (type->kind == TYPE_DECIMAL) return c_text(out, "df_print_decimal(to, %s, %d)", value.place, type->scale);
    return printers[type->kind] ? c_text(out, "df_print_%s(to, %s)", printers[type->kind], value.place) : NULL;
}

/* ` + size` for each string in the value. */
static const char *c_string_sizes(Emitter *out, Value value) {
    if (value.type->kind == TYPE_STRING) return c_text(out, " + %s.size", value.place);
    if (value.type->kind == TYPE_OPTIONAL) {
        const char *sizes = c_string_sizes(out, inside(out, value));
        return *sizes ? c_text(out, " + (%s.present ? %s : 0)", value.place, sizes + strlen(" + ")) : "";
    }
    const char *sizes = "";
    for (size_t i = 0; i < value.type->field_count; i++)
        sizes = c_text(out, "%s%s", sizes, c_string_sizes(out, field_of(out, value, i)));
    return sizes;
}

static size_t count_name_bytes(const Type *type) {
    type = type_required(type);
    size_t size = 0;
    for (size_t i = 0; i < type->field_count; i++)
        size += strlen(type->fields[i].name) + count_name_bytes(type->fields[i].type);
    return size;
}

/* No value fills DF_PRINT_ROOM, so the punctuation around it fits there too. */
static void emit_reserve(Emitter *out, Value row, const char *growth, size_t name_bytes) {
    const char *sizes =
        c_text(out, "%s%s", name_bytes ? c_text(out, " + %zu", name_bytes) : "", c_string_sizes(out, row));
    emit_line(out, "size_t room = %zu * DF_PRINT_ROOM%s;", row_width(row.type) + 1,
              *sizes ? c_text(out, " + %s * (%s)", growth, sizes + strlen(" + ")) : "");
    emit_line(out, "char *to = df_buffer_reserve(text, room);");
}

static void emit_json_value(Emitter *out, Value value);

static void emit_json_record(Emitter *out, Value record) {
    df_buffer gap = {0};
    for (size_t i = 0; i < record.type->field_count; i++) {
        gap.size = 0;
        df_buffer_append_text(&gap, i ? "," : "{");
        df_json_write_string(&gap, df_str_from_text(emitter_arena(out), record.type->fields[i].name));
        df_buffer_append_text(&gap, ":");
        emit_line(out, "to = DF_PUT(to, %s);", c_string(out, gap.data, gap.size));
        emit_json_value(out, field_of(out, record, i));
    }
    emit_line(out, "to = DF_PUT(to, \"%s\");", record.type->field_count ? "}" : "{}");
    df_buffer_free(&gap);
}

static void emit_json_optional(Emitter *out, Value optional) {
    emit_line(out, "if (!%s.present) to = DF_PUT(to, \"null\");", optional.place);
    emit_open(out, "if (%s.present)", optional.place);
    emit_json_value(out, inside(out, optional));
    emit_close(out, "");
}

static void emit_json_value(Emitter *out, Value value) {
    const char *print = c_print(out, value);
    if (value.type->kind == TYPE_OPTIONAL) {
        emit_json_optional(out, value);
    } else if (value.type->kind == TYPE_RECORD) {
        emit_json_record(out, value);
    } else if (value.type->kind == TYPE_STRING) {
        emit_line(out, "to = df_json_put_string(to, %s);", value.place);
    } else if (value.type->kind == TYPE_TIMESTAMP) {
        emit_line(out, "to = df_json_put_timestamp(to, %s);", value.place);
    } else if (print) {
        emit_line(out, "to = %s;", print);
    } else {
        emit_line(out, "to = df_json_put_any(to, &%s, %s, text, room);", value.place, c_descriptor(out, value.type));
    }
}

static void emit_csv_cell(Emitter *out, Value value) {
    bool is_optional = value.type->kind == TYPE_OPTIONAL;
    const char *test = is_optional ? c_text(out, "if (%s.present) ", value.place) : "";
    if (is_optional) value = inside(out, value);
    const char *print = c_print(out, value);
    emit_line(out, "%sto = %s;", test, print ? print : c_text(out, "df_csv_put_string(to, %s, codec)", value.place));
}

static void emit_csv_record(Emitter *out, Value row, const char *by_description) {
    bool may_be_blank = true;
    emit_line(out, "char delimiter = ((const df_style *)codec)->delimiter;");
    for (size_t i = 0; i < row.type->field_count; i++) {
        Value field = field_of(out, row, i);
        may_be_blank &= field.type->kind == TYPE_OPTIONAL || field.type->kind == TYPE_STRING;
        emit_csv_cell(out, field);
        emit_line(out, "*to++ = delimiter;");
    }
    if (may_be_blank)
        emit_line(out, "if (to == text->data + text->size + %zu) return %s;", row.type->field_count, by_description);
    emit_line(out, "return df_end_row(text, to - 1);");
}

static bool is_flat_record(Emitter *out, const Type *row) {
    for (size_t i = 0; i < row->field_count; i++) {
        const Type *type = type_required(row->fields[i].type);
        if (type->kind != TYPE_STRING && !c_print(out, (Value){type, ""})) return false;
    }
    return row->field_count > 0;
}

static void emit_body(Emitter *out, const Builtin *format, const Type *type) {
    const char *by_description = c_text(out, "%s.encode(codec, text, row, status)", format->symbol);
    bool is_json = format->text == TEXT_JSON;
    bool is_csv = format->text == TEXT_CSV && is_flat_record(out, type);
    if (!(is_json || is_csv) || is_wide_row(type)) {
        emit_line(out, "return %s;", by_description);
        return;
    }
    emit_line(out, "(void)codec, (void)status, (void)row;");
    if (builtin_argument(format, "timeFormat") || builtin_argument(format, "delimiter"))
        emit_line(out, "if (((const df_style *)codec)->is_unusual) return %s;", by_description);
    Value row = {type, "row[0]"};
    if (is_csv) {
        emit_reserve(out, row, "DF_CSV_GROWTH", 0);
        emit_csv_record(out, row, by_description);
    } else {
        emit_reserve(out, row, "DF_JSON_GROWTH", count_name_bytes(type));
        emit_json_value(out, row);
        emit_line(out, "return df_end_row(text, to);");
    }
}

const char *emit_encoder(Emitter *out, const Node *sink, const Type *row) {
    const char *name = c_name(out, "encode", sink->declaration->name);
    emit_include(out, "dflow/codec.h");
    emit_begin(out);
    emit_open(out, "static inline bool %s(const void *codec, df_buffer *text, const %s *row, df_status *status)", name,
              c_type(out, row));
    emit_body(out, &sink->format, row);
    emit_close(out, "");
    emit_end(out);
    return name;
}

bool format_writes_lines(const Builtin *format) { return format->text == TEXT_JSON || format->text == TEXT_CSV; }
