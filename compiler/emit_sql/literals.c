/* Constants, and records and lists that are put together from their parts. */
#include <assert.h>
#include <dflow/print.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "compiler/emit_sql/writer.h"

enum { LONGEST_PLAIN_DECIMAL = 36 };

Sql sql_column(const char *name, const Type *type) { return (Sql){name, type, .is_column = true}; }

Sql sql_null(Writer *writer, const Type *type) {
    return sql_value(TEXT(writer, "NULL::%s", sql_type(writer, type)), type);
}

Sql sql_number(Writer *writer, int64_t value) { return sql_value(TEXT(writer, "%" PRId64, value), writer->integer); }

Sql sql_int(Writer *writer, int64_t value) {
    IrExpr *constant = DF_NEW(writer->arena, IrExpr);
    *constant = (IrExpr){IR_CONSTANT, writer->integer, .constant.integer = value};
    return sql_literal(writer, constant);
}

Sql sql_bare(Writer *writer, Sql value) {
    if (!value.constant || value.constant->kind != IR_CONSTANT || value.constant->type->kind == TYPE_TIMESTAMP ||
        strcmp(sql_type(writer, value.type), "BIGINT") != 0)
        return value;
    value.text = sql_number(writer, value.constant->constant.integer).text;
    return value;
}

/* Spark's shell would end a statement at `;`, and put a variable in the place of `${`. */
static const char *quote_with_backslashes(Writer *writer, df_str text) {
    df_buffer out = {0};
    df_buffer_append_text(&out, "'");
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte < ' ' || byte == ';' || (byte == '{' && i && text.data[i - 1] == '$'))
            df_buffer_printf(&out, "\\u%04x", byte);
        else
            df_buffer_printf(&out, "%s%c", byte == '\\' || byte == '\'' ? "\\" : "", byte);
    }
    const char *quoted = TEXT(writer, "%.*s'", (int)out.size, out.data);
    df_buffer_free(&out);
    return quoted;
}

/* Without control characters, no text can look like a line of its own to DuckDB's shell. */
static const char *quote_by_doubling(Writer *writer, df_str text) {
    df_buffer out = {0};
    df_buffer_append_text(&out, "'");
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte < ' ')
            df_buffer_printf(&out, "' || chr(%d) || '", byte);
        else
            df_buffer_printf(&out, "%s%c", byte == '\'' ? "'" : "", byte);
    }
    const char *quoted = TEXT(writer, "%.*s'", (int)out.size, out.data);
    df_buffer_free(&out);
    return quoted;
}

static const char *quote(Writer *writer, df_str text) {
    return (writer->dialect->has_backslash_escapes ? quote_with_backslashes : quote_by_doubling)(writer, text);
}

Sql sql_string(Writer *writer, const char *text) {
    return sql_value(quote(writer, (df_str){text, strlen(text)}), writer->string);
}

static const char *write_bytes(Writer *writer, df_str bytes) {
    char *hex = df_arena_bytes(writer->arena, 2 * bytes.size);
    for (size_t i = 0; i < 2 * bytes.size; i++)
        hex[i] = "0123456789abcdef"[(unsigned char)bytes.data[i / 2] >> (i % 2 ? 0 : 4) & 15];
    return quote(writer, (df_str){hex, 2 * bytes.size});
}

/* Only with an exponent is a number a float. */
static const char *write_float(Writer *writer, double value) {
    if (value == 0 && signbit(value)) return "'-0.0'::DOUBLE";
    char digits[DF_PRINT_ROOM + 1];
    *df_print_float(digits, value) = '\0';
    return TEXT(writer, "%s%s", digits, strchr(digits, 'e') ? "" : "e0");
}

static const char *write_decimal(Writer *writer, const IrExpr *constant) {
    char digits[DF_PRINT_ROOM + 1];
    *df_print_decimal(digits, constant->constant.decimal, constant->type->scale) = '\0';
    const char *form = strlen(digits) > LONGEST_PLAIN_DECIMAL ? "'$1'::$T" : "$1::$T";
    return SQL(writer, constant->type, form, sql_syntax(digits)).text;
}

static const char *write_int(Writer *writer, int64_t value) {
    if (value == INT64_MIN) return "'-9223372036854775808'::BIGINT";
    return SYNTAX(writer, writer->dialect->int_literal, sql_syntax(sql_number(writer, value).text));
}

static const char *write_timestamp(Writer *writer, int64_t value) {
    char text[DF_PRINT_ROOM + 1];
    df_print_timestamp(text, value)[-1] = '\0';
    if (*text < '1') return write_int(writer, value);
    *strchr(text, 'T') = ' ';
    return SYNTAX(writer, writer->dialect->microseconds, sql_syntax(TEXT(writer, "TIMESTAMP '%s'", text)));
}

static const char *write_scalar(Writer *writer, const IrExpr *scalar) {
    switch (scalar->type->kind) {
    case TYPE_BOOL: return scalar->constant.boolean ? "true" : "false";
    case TYPE_INT:
    case TYPE_DURATION: return write_int(writer, scalar->constant.integer);
    case TYPE_TIMESTAMP: return write_timestamp(writer, scalar->constant.integer);
    case TYPE_FLOAT: return write_float(writer, scalar->constant.real);
    case TYPE_DECIMAL: return write_decimal(writer, scalar);
    case TYPE_BYTES: return write_bytes(writer, scalar->constant.text);
    default: return quote(writer, scalar->constant.text);
    }
}

static Sql write_compound(Writer *writer, const IrExpr *constant) {
    Sqls parts = {0};
    vec_each (operand, constant->operands) vec_push(writer->arena, &parts, sql_literal(writer, *operand));
    if (constant->kind == IR_RECORD) return sql_record(writer, constant->type, parts.items);
    if (constant->kind == IR_LIST) return sql_list(writer, constant->type, parts.count, parts.items);
    Sqls entries = {0};
    for (size_t i = 0; i < parts.count; i += 2)
        vec_push(writer->arena, &entries, sql_record(writer, sql_item_type(writer, constant->type), parts.items + i));
    return sql_list(writer, constant->type, entries.count, entries.items);
}

Sql sql_literal(Writer *writer, const IrExpr *constant) {
    Sql value;
    switch (constant->kind) {
    case IR_SOME:
        value = sql_literal(writer, constant->operands.items[0]);
        value.type = constant->type;
        return value;
    case IR_NULL: value = sql_null(writer, constant->type); break;
    case IR_CONSTANT: value = sql_value(write_scalar(writer, constant), constant->type); break;
    default: value = write_compound(writer, constant);
    }
    value.constant = constant;
    return value;
}

Sql sql_list(Writer *writer, const Type *type, size_t count, const Sql *items) {
    Words texts = {0};
    bool may_fault = false;
    for (size_t i = 0; i < count; i++) {
        vec_push(writer->arena, &texts, items[i].text);
        may_fault |= items[i].may_fault;
    }
    Sql list = SQL(writer, type, writer->dialect->list_literal, sql_syntax(join_words(writer, texts, ", ")));
    list.may_fault = may_fault;
    return count ? list : SQL(writer, type, "$1::$T", list);
}

Sql sql_record(Writer *writer, const Type *type, const Sql *fields) {
    assert(fields || !type->field_count);
    const char *form = writer->dialect->struct_field;
    Words texts = {0};
    Sql *kept = DF_NEW_ARRAY(writer->arena, Sql, type->field_count);
    bool may_fault = false;
    for (size_t i = 0; i < type->field_count; i++) {
        kept[i] = fields[i];
        may_fault |= fields[i].may_fault;
        vec_push(writer->arena, &texts,
                 SYNTAX(writer, form, sql_syntax(sql_field_name(writer, type, i)), sql_syntax(fields[i].text)));
    }
    if (!texts.count) vec_push(writer->arena, &texts, SYNTAX(writer, form, sql_syntax("_"), sql_syntax("true")));
    Sql record = SQL(writer, type, writer->dialect->struct_literal, sql_syntax(join_words(writer, texts, ", ")));
    record.fields = kept;
    record.may_fault = may_fault;
    return record;
}

Sql sql_field(Writer *writer, Sql record, size_t field) {
    if (record.fields) return record.fields[field];
    const Type *type = type_required(record.type);
    Sql name = sql_syntax(sql_identifier(writer, sql_field_name(writer, type, field)));
    Sql value = SQL(writer, type->fields[field].type, "$1.$2", record, name);
    value.is_column = record.is_column;
    value.awaits_params = record.awaits_params;
    return value;
}

const IrExpr *sql_require_constant(Writer *writer, Sql value, const char *what) {
    if (!value.constant && !value.awaits_params)
        sql_refuse(writer, value.type, "take %s that is not a constant or a param", what);
    return value.constant && value.constant->kind != IR_NULL ? value.constant : NULL;
}

const char *sql_require_text(Writer *writer, Sql value, const char *what) {
    const IrExpr *text = sql_require_constant(writer, value, what);
    if (!text) return NULL;
    const char *copy = df_arena_text(writer->arena, text->constant.text.data, text->constant.text.size);
    if (strlen(copy) != text->constant.text.size) sql_refuse(writer, value.type, "take %s with a zero byte", what);
    return copy;
}
