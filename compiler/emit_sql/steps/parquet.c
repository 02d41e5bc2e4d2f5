/* Between the engines' own types, which they read from Parquet and write to it, and those that a script computes in. */
#include "compiler/emit_sql/steps/steps.h"

/* The engines would lose the unit of the first, and do not put the second in dflow's form. */
static bool is_beyond_engines(const Type *type) { return type->kind == TYPE_DURATION || type->kind == TYPE_JSON; }

static Sql read_items(Writer *writer, Sql list, const Type *type, const char *name) {
    Sql item = sql_parameter(writer, "item", writer->string);
    return sql_transform(writer, list, item, read_parquet_value(writer, item, sql_item_type(writer, type), name));
}

Sql read_parquet_record(Writer *writer, const Sql *stored, const Type *type) {
    Sqls fields = {0};
    for (size_t i = 0; i < type->field_count; i++) {
        const Field *field = &type->fields[i];
        const char *name = sql_column_in_file(writer, type, i);
        Sql column = sql_column(stored ? TEXT(writer, "%s.%s", stored->text, name) : name, writer->string);
        vec_push(writer->arena, &fields, read_parquet_value(writer, column, field->type, field->name));
    }
    return sql_record(writer, type, fields.items);
}

static Sql read_present(Writer *writer, Sql stored, const Type *type, const char *name) {
    const Dialect *dialect = writer->dialect;
    if (is_beyond_engines(type))
        return sql_refuse(writer, type, "read `%s`, a `%s`, from Parquet, in a script that stands alone", name,
                          type_name(writer->types, type));
    switch (type->kind) {
    case TYPE_BYTES: return SQL(writer, type, dialect->to_hex, stored);
    case TYPE_TIMESTAMP: return SQL(writer, type, dialect->files->read_timestamp, stored);
    case TYPE_RECORD: return read_parquet_record(writer, &stored, type);
    case TYPE_LIST: return read_items(writer, stored, type, name);
    case TYPE_MAP:
        return SQL(writer, type, dialect->sort,
                   read_items(writer, SQL(writer, type, "map_entries($1)", stored), type, name));
    default: return SQL(writer, type, "$1::$T", stored);
    }
}

Sql read_parquet_value(Writer *writer, Sql stored, const Type *type, const char *name) {
    const Type *present = type_required(type);
    const char *missing = present->kind == TYPE_FLOAT ? "$1 IS NULL OR isnan($1::DOUBLE)" : "$1 IS NULL";
    Sql is_missing = SQL(writer, writer->boolean, missing, stored);
    sql_open(writer);
    if (type == present) sql_guard(writer, is_missing, TEXT(writer, "`%s` is missing", name));
    Sql value = sql_retyped(sql_close(writer, read_present(writer, stored, present, name)), type);
    bool passes_null_on = present->kind != TYPE_RECORD && present->kind != TYPE_FLOAT;
    return type == present || passes_null_on ? value : sql_choose(writer, is_missing, sql_syntax("NULL"), value);
}

static Sql stored_record(Writer *writer, Sql record) {
    Words fields = {0};
    for (size_t i = 0; i < record.type->field_count; i++)
        vec_push(writer->arena, &fields,
                 SYNTAX(writer, writer->dialect->files->named_field, sql_string(writer, record.type->fields[i].name),
                        parquet_value(writer, sql_field(writer, record, i))));
    return SQL(writer, record.type, writer->dialect->struct_literal, sql_syntax(join_words(writer, fields, ", ")));
}

static Sql stored_items(Writer *writer, Sql collection) {
    Sql item = sql_parameter(writer, "item", sql_item_type(writer, collection.type));
    Sql list = sql_transform(writer, collection, item, parquet_value(writer, item));
    return collection.type->kind == TYPE_MAP ? SQL(writer, collection.type, "map_from_entries($1)", list) : list;
}

Sql parquet_value(Writer *writer, Sql value) {
    const Type *type = type_required(value.type);
    Sql present = sql_retyped(value, type);
    if (is_beyond_engines(type))
        return sql_refuse(writer, type, "write a `%s` to Parquet, in a script that stands alone",
                          type_name(writer->types, type));
    switch (type->kind) {
    case TYPE_BYTES: return SQL(writer, type, "unhex($1)", present);
    case TYPE_TIMESTAMP: return SQL(writer, type, writer->dialect->files->instant, present);
    case TYPE_LIST:
    case TYPE_MAP: return stored_items(writer, present);
    case TYPE_RECORD:
        if (type == value.type) return stored_record(writer, present);
        return SQL(writer, type, "CASE WHEN $1 IS NOT NULL THEN $2 END", value, stored_record(writer, present));
    default: return SQL(writer, type, "$1::$T", present);
    }
}
