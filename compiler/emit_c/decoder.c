/* Generates the function that converts a format's cells into rows. dflow/codec.h says how cells are numbered. */
#include <string.h>

#include "compiler/emit_c/codecs.h"
#include "compiler/emit_c/row_width.h"
#include "compiler/emit_c/types.h"
#include "runtime/formats/message_fields.h"

typedef struct Converter {
    Emitter *out;
    bool has_nested_cells;
    size_t cell_count;
} Converter;

static const char *taker_name(const Type *type) {
    static const char *const names[TYPE_RECORD + 1] = {
        [TYPE_BOOL] = "bool",          [TYPE_INT] = "int",         [TYPE_FLOAT] = "float",
        [TYPE_STRING] = "string",      [TYPE_DECIMAL] = "decimal", [TYPE_DURATION] = "duration",
        [TYPE_TIMESTAMP] = "timestamp"};
    return names[type->kind] ? names[type->kind] : "any";
}

static void emit_cell(Converter *converter, const Type *type, const char *place);

static void emit_fields(Converter *converter, const Type *record, const char *prefix) {
    for (size_t i = 0; i < record->field_count; i++)
        emit_cell(converter, record->fields[i].type,
                  c_text(converter->out, "%s%s", prefix, c_field(converter->out, record, i)));
}

static void emit_fields_of_value(Converter *converter, const Node *source) {
    for (size_t i = 0; i < source->row->field_count; i++) {
        const Field *field = &source->row->fields[i];
        if (!source->traits.has_message_fields ||
            df_message_field_named((df_str){field->name, strlen(field->name)}) == DF_FROM_VALUE)
            emit_cell(converter, field->type,
                      c_text(converter->out, "row->%s", c_field(converter->out, source->row, i)));
    }
}

static void emit_present(Converter *converter, size_t cell, const Type *type, const char *place) {
    Emitter *out = converter->out;
    if (type->kind == TYPE_RECORD && converter->has_nested_cells) {
        emit_line(out, "if (!df_cell_is_object(&records, %zu)) break;", cell);
        emit_fields(converter, type, c_text(out, "%s.", place));
        return;
    }
    const char *scale = type->kind == TYPE_DECIMAL ? c_text(out, ", %d", type->scale) : "";
    emit_line(out, "if (!df_take_%s(&records, %zu, &%s%s)) break;", taker_name(type), cell, place, scale);
}

static void emit_cell(Converter *converter, const Type *type, const char *place) {
    Emitter *out = converter->out;
    size_t cell = converter->cell_count++;
    if (type->kind != TYPE_OPTIONAL) {
        emit_present(converter, cell, type, place);
        return;
    }
    emit_line(out, "%s = (%s){.present = !df_cell_is_missing(&records, %zu)};", place, c_type(out, type), cell);
    emit_open(out, "if (%s.present)", place);
    emit_present(converter, cell, type->item, c_text(out, "%s.value", place));
    emit_close(out, "");
}

static const char *emit_converter(Emitter *out, const Node *source, bool has_nested_cells) {
    if (is_wide_row(source->row)) return "df_convert_described";
    const char *name = c_name(out, "convert", source->declaration->name), *row = c_type(out, source->row);
    Converter converter = {.out = out, .has_nested_cells = has_nested_cells};
    emit_begin(out);
    emit_open(out, "static size_t %s(df_records records, void *rows)", name);
    emit_open(out, "for (%s *row = rows; records.remaining; df_next_record(&records), row++)", row);
    if (source->row->kind == TYPE_RECORD)
        emit_fields_of_value(&converter, source);
    else
        emit_cell(&converter, source->row, "row[0]");
    emit_close(out, "");
    emit_line(out, "return records.remaining;");
    emit_close(out, "");
    emit_end(out);
    return name;
}

const char *emit_decoder(Emitter *out, const Node *source) {
    bool is_csv = source->format.text == TEXT_CSV;
    bool has_cells = is_csv || (source->format.text == TEXT_JSON && source->row->kind == TYPE_RECORD);
    if (!has_cells) return c_text(out, "%s.decode", source->format.symbol);
    emit_include(out, "dflow/codec.h");
    const char *converter = emit_converter(out, source, !is_csv);
    const char *name = c_name(out, "decode", source->declaration->name);
    emit_begin(out);
    emit_open(out, "static void %s(void *decoder, const void *layout, df_chunk *chunk)", name);
    emit_line(out, "df_%s_decode(decoder, layout, chunk, %s);", is_csv ? "csv" : "json", converter);
    emit_close(out, "");
    emit_end(out);
    return name;
}
