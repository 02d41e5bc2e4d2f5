/* Values to and from text. */
#include <dflow/json.h>
#include <dflow/strings.h>

#include "compiler/emit_sql/values/values.h"

static const char number_shape[] = "[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?";

Sql sql_concat(Writer *writer, Sqls parts) {
    Words texts = {0};
    bool may_fault = false;
    vec_each (part, parts) {
        vec_push(writer->arena, &texts, SYNTAX(writer, " $1", *part) + 1);
        may_fault |= part->may_fault;
    }
    return (Sql){parts.count ? join_words(writer, texts, " || ") : "''", writer->string, .may_fault = may_fault};
}

static Sql replace_matches(Writer *writer, Sql text, const char *pattern, const char *replacement) {
    return SQL(writer, writer->string, writer->dialect->replace_matches, text, sql_string(writer, pattern),
               sql_string(writer, replacement));
}

static Sql matches(Writer *writer, Sql text, const char *pattern) {
    return SQL(writer, writer->boolean, writer->dialect->matches, text, sql_string(writer, pattern));
}

Sql sql_require_shape(Writer *writer, Sql text, const char *pattern, const char *message) {
    text = sql_share(writer, SQL(writer, writer->string, writer->dialect->trim, text, sql_string(writer, " \t")));
    sql_guard(writer,
              SQL(writer, writer->boolean, "NOT $1", matches(writer, text, TEXT(writer, "^(?:%s)\\z", pattern))),
              message);
    return text;
}

/* Milliseconds, with no zeros at the end of their fraction. */
static Sql duration_text(Writer *writer, Sql duration) {
    Sql exact = SQL(writer, writer->string, "($1::DECIMAL(38,0) * 0.001)::$T", duration);
    return replace_matches(writer, exact, "[.]?0{1,3}\\z", "");
}

static Sql scalar_text(Writer *writer, Sql value) {
    switch (value.type->kind) {
    case TYPE_FLOAT: return SQL(writer, writer->string, writer->dialect->float_text, value);
    case TYPE_TIMESTAMP: return sql_timestamp_text(writer, value);
    case TYPE_DURATION: return duration_text(writer, value);
    case TYPE_DECIMAL:
        if (value.type->scale < 38) break;
        return SQL(writer, writer->string, "replace(replace($1::$T, '0.', '.'), '.', '0.')", value);
    default: break;
    }
    return SQL(writer, writer->string, "$1::$T", value);
}

Sql sql_bytes_text(Writer *writer, Sql bytes, bool faults) {
    bytes = sql_share(writer, bytes);
    Sql is_binary =
        SQL(writer, writer->boolean, "NOT $1", SQL(writer, writer->boolean, writer->dialect->is_utf8_hex, bytes));
    if (faults)
        sql_guard(writer, is_binary, "the bytes are not UTF-8");
    else
        sql_limit(writer, is_binary, "write bytes that are not UTF-8 into a string");
    return SQL(writer, writer->string, writer->dialect->from_hex, bytes);
}

static Sql parse_milliseconds(Writer *writer, Sql text) {
    text = sql_require_shape(writer, text, number_shape, "the text is not a duration");
    sql_limit(writer, matches(writer, text, "[eE]|[.][0-9]{4}"), "read a duration in this form");
    Sql exact = sql_decimal_of_text(writer, text, type_decimal(writer->types, 3));
    return sql_convert_number(writer, SQL(writer, exact.type, "$1 * 1000", exact), writer->integer);
}

static Sql parse_duration_literal(Writer *writer, Sql text) {
    Sql count = sql_convert(writer, replace_matches(writer, text, "[^0-9-]", ""), writer->integer);
    Sql unit = SQL(writer, writer->integer,
                   "CASE $1 WHEN 'd' THEN 86400000000 WHEN 'h' THEN 3600000000 WHEN 'm' THEN 60000000 "
                   "WHEN 's' THEN 1000000 WHEN 'ms' THEN 1000 ELSE 1 END",
                   replace_matches(writer, text, "[^a-z]", ""));
    return sql_convert_number(writer, SQL(writer, type_decimal(writer->types, 0), "$1::$T * $2", count, unit),
                              writer->integer);
}

static Sql parse_duration(Writer *writer, Sql text) {
    text = sql_share(writer, text);
    sql_open(writer);
    Sql literal = sql_close(writer, parse_duration_literal(writer, text));
    sql_open(writer);
    Sql plain = sql_close(writer, parse_milliseconds(writer, text));
    return sql_choose(writer, matches(writer, text, "^[ \\t]*[+-]?[0-9](?:_?[0-9])*(?:[dhms]|ms|us)[ \\t]*\\z"),
                      literal, plain);
}

static Sql parse_text(Writer *writer, Sql text, const Type *type) {
    switch (type->kind) {
    case TYPE_BOOL:
        text = sql_require_shape(writer, text, "(?i)true|fal(?-i:[sS])e|[tf10]", "the text is not true or false");
        return SQL(writer, type, "lower($1) IN ('true', 't', '1')", text);
    case TYPE_INT:
        text = sql_require_shape(writer, text, "[+-]?[0-9]+", "the text is not a whole number");
        return sql_raising(writer, type, "$1::$T", "TRY_CAST($1 AS $T) IS NULL", text, sql_syntax(""));
    case TYPE_FLOAT:
    case TYPE_DECIMAL:
        text = sql_require_shape(writer, text, number_shape, "the text is not a number");
        if (type->kind == TYPE_DECIMAL) return sql_decimal_of_text(writer, text, type);
        return sql_finite(writer, SQL(writer, type, "coalesce(TRY_CAST($1 AS $T), 'Infinity'::$T)", text));
    case TYPE_TIMESTAMP: return sql_parse_timestamp(writer, text, (Zone){.is_fixed = true});
    case TYPE_DURATION: return parse_duration(writer, text);
    default: return SQL(writer, type, writer->dialect->to_hex, text);
    }
}

static Sql json_string(Writer *writer, Sql text) {
    static const char *const escapes[][2] = {
        {"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}, {"\r", "\\r"}, {"\t", "\\t"}};
    text = sql_share(writer, text);
    sql_limit(writer, matches(writer, text, "[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f]"), "write control characters as JSON");
    for (size_t i = 0; i < DF_COUNT(escapes); i++)
        text = SQL(writer, writer->string, "replace($1, $2, $3)", text, sql_string(writer, escapes[i][0]),
                   sql_string(writer, escapes[i][1]));
    return SQL(writer, writer->string, "'\"' || $1 || '\"'", text);
}

static Sql json_entry(Writer *writer, Sql entry) {
    Sql key = sql_share(writer, sql_json_text(writer, sql_field(writer, entry, 0)));
    Sql is_quoted = SQL(writer, writer->boolean, writer->dialect->starts_with, key, sql_string(writer, "\""));
    sql_open(writer);
    key = sql_choose(writer, is_quoted, key, sql_close(writer, json_string(writer, key)));
    return SQL(writer, writer->string, "$1 || ':' || $2", key, sql_json_text(writer, sql_field(writer, entry, 1)));
}

static Sql json_collection(Writer *writer, Sql collection) {
    bool is_map = collection.type->kind == TYPE_MAP;
    Sql item = sql_parameter(writer, "item", sql_item_type(writer, collection.type));
    sql_open(writer);
    Sql texts =
        sql_transform(writer, collection, item, sql_close(writer, (is_map ? json_entry : sql_json_text)(writer, item)));
    Sql joined = SQL(writer, writer->string, writer->dialect->join, texts, sql_string(writer, ","));
    return SQL(writer, writer->string, is_map ? "'{' || $1 || '}'" : "'[' || $1 || ']'", joined);
}

static Sql json_record(Writer *writer, Sql record) {
    const Type *type = record.type;
    if (!type->field_count) return sql_string(writer, "{}");
    record = sql_share(writer, record);
    Sqls parts = {0};
    for (size_t i = 0; i < type->field_count; i++) {
        df_buffer label = {0};
        df_buffer_append_text(&label, i ? "," : "{");
        df_json_write_string(&label, df_str_from_text(writer->arena, type->fields[i].name));
        vec_push(writer->arena, &parts, sql_string(writer, TEXT(writer, "%.*s:", (int)label.size, label.data)));
        df_buffer_free(&label);
        sql_open(writer);
        Sql field = sql_retyped(sql_field(writer, record, i), type->fields[i].type);
        vec_push(writer->arena, &parts, sql_close(writer, sql_json_text(writer, field)));
    }
    vec_push(writer->arena, &parts, sql_string(writer, "}"));
    return sql_concat(writer, parts);
}

static Sql json_optional(Writer *writer, Sql value) {
    value = sql_share(writer, value);
    sql_open(writer);
    Sql present = sql_close(writer, sql_json_text(writer, sql_retyped(value, value.type->item)));
    return sql_choose(writer, SQL(writer, writer->boolean, "$1 IS NULL", value), sql_string(writer, "null"), present);
}

Sql sql_json_text(Writer *writer, Sql value) {
    switch (value.type->kind) {
    case TYPE_JSON: return sql_retyped(value, writer->string);
    case TYPE_STRING: return json_string(writer, value);
    case TYPE_BYTES: return json_string(writer, sql_bytes_text(writer, value, false));
    case TYPE_TIMESTAMP: return SQL(writer, writer->string, "'\"' || $1 || '\"'", scalar_text(writer, value));
    case TYPE_OPTIONAL: return json_optional(writer, value);
    case TYPE_LIST:
    case TYPE_MAP: return json_collection(writer, value);
    case TYPE_RECORD: return json_record(writer, value);
    default: return scalar_text(writer, value);
    }
}

Sql sql_convert(Writer *writer, Sql value, const Type *type) {
    TypeKind from = value.type->kind;
    if (value.type == type) return value;
    if (from == TYPE_JSON)
        return sql_refuse(writer, type, "read a `json` value; declare the fields in the source's type");
    if (type->kind == TYPE_JSON) return sql_json_text(writer, value);
    if (from == TYPE_STRING) return parse_text(writer, value, type);
    if (from == TYPE_BYTES) return sql_bytes_text(writer, value, true);
    return type->kind == TYPE_STRING ? scalar_text(writer, value) : sql_convert_number(writer, value, type);
}
