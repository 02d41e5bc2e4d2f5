/* `fromFile` by the engine's own readers. Those of text formats are asked for text, which is converted here. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/emit_sql/steps/steps.h"
#include "runtime/base/files.h"

typedef struct Reader {
    Step step;
    Writer *writer;
    const FileAccess *files;
    bool is_json;
    const char *time_format;
    Zone zone;
} Reader;

static const char *raw_type(Reader reader, const Type *type) {
    Writer *writer = reader.writer;
    const Dialect *dialect = writer->dialect;
    type = type_required(type);
    if (!reader.is_json) return dialect->string_type;
    if (type->kind <= TYPE_FLOAT) return sql_type(writer, type);
    if (type->kind == TYPE_LIST) return SYNTAX(writer, dialect->list_type, sql_syntax(raw_type(reader, type->item)));
    Words fields = {0};
    for (size_t i = 0; i < type->field_count; i++)
        vec_push(writer->arena, &fields,
                 SYNTAX(writer, dialect->struct_field_type, sql_syntax(sql_identifier(writer, type->fields[i].name)),
                        sql_syntax(raw_type(reader, type->fields[i].type))));
    if (!fields.count) return dialect->string_type;
    return SYNTAX(writer, dialect->struct_type, sql_syntax(join_words(writer, fields, ", ")));
}

static Sql read_timestamp(Reader reader, Sql text, const Type *type) {
    Writer *writer = reader.writer;
    if (reader.time_format) return sql_parse_time(writer, text, reader.time_format, reader.zone);
    if (!reader.zone.is_fixed || reader.zone.offset) return sql_parse_timestamp(writer, text, reader.zone);
    return SQL(writer, type, "coalesce(TRY_CAST($1 AS BIGINT) * 1000, $2)", text,
               SQL(writer, type, reader.files->read_timestamp, text));
}

static Sql read_value(Reader reader, Sql raw, const Type *type, const char *name);

static Sql read_record(Reader reader, const Sql *raw, const Type *type) {
    Writer *writer = reader.writer;
    Sqls fields = {0};
    for (size_t i = 0; i < type->field_count; i++) {
        const Field *field = &type->fields[i];
        const char *name = sql_column_in_file(writer, type, i);
        Sql cell = sql_column(raw ? TEXT(writer, "%s.%s", raw->text, name) : name, writer->string);
        vec_push(writer->arena, &fields, read_value(reader, cell, field->type, field->name));
    }
    return sql_record(writer, type, fields.items);
}

static Sql read_present(Reader reader, Sql raw, const Type *type, const char *name) {
    Writer *writer = reader.writer;
    switch (type->kind) {
    case TYPE_STRING: return raw;
    case TYPE_BOOL ... TYPE_DECIMAL:
        return reader.is_json && type->kind != TYPE_DECIMAL ? raw : SQL(writer, type, "$1::$T", raw);
    case TYPE_TIMESTAMP: return read_timestamp(reader, raw, type);
    case TYPE_DURATION: return sql_convert(writer, raw, type);
    default: break;
    }
    if (reader.is_json && type->kind == TYPE_RECORD) return read_record(reader, &raw, type);
    if (!reader.is_json || type->kind != TYPE_LIST)
        return sql_refuse(writer, type, "read `%s`, a `%s`, in a script that stands alone", name,
                          type_name(writer->types, type));
    Sql item = sql_parameter(writer, "item", writer->string);
    return sql_transform(writer, raw, item, read_value(reader, item, type->item, name));
}

static Sql is_missing(Reader reader, Sql raw, const Type *type) {
    Writer *writer = reader.writer;
    Words words = {0};
    if (!reader.is_json && type->kind != TYPE_STRING)
        words_add(writer->arena, &words,
                  WORDS("'NA'", "'N/A'", "'NaN'", "'null'", "'NULL'", sql_string(writer, "\\N").text));
    const IrExpr *nulls = step_constant(reader.step, &reader.step.node->format, "nulls");
    for (size_t i = 0; nulls && i < nulls->operands.count; i++)
        vec_push(writer->arena, &words, sql_literal(writer, nulls->operands.items[i]).text);
    return SQL(writer, writer->boolean, words.count ? "$1 IS NULL OR $1 IN ($2)" : "$1 IS NULL", raw,
               sql_syntax(join_words(writer, words, ", ")));
}

static Sql read_value(Reader reader, Sql raw, const Type *type, const char *name) {
    Writer *writer = reader.writer;
    if (type->kind == TYPE_STRING && !reader.is_json) return SQL(writer, type, "coalesce($1, '')", raw);
    sql_open(writer);
    if (type->kind != TYPE_OPTIONAL)
        sql_guard(writer, SQL(writer, writer->boolean, "$1 IS NULL", raw), TEXT(writer, "`%s` is missing", name));
    Sql value = sql_retyped(sql_close(writer, read_present(reader, raw, type_required(type), name)), type);
    if (type->kind != TYPE_OPTIONAL || (value.is_column && reader.is_json)) return value;
    return sql_choose(writer, is_missing(reader, raw, type->item), sql_syntax("NULL"), value);
}

static Sql column_list(Reader reader, const Type *record) {
    Writer *writer = reader.writer;
    Words columns = {0};
    for (size_t i = 0; i < record->field_count; i++) {
        const char *name = record->fields[i].name, *type = raw_type(reader, record->fields[i].type);
        vec_push(writer->arena, &columns,
                 SYNTAX(writer, reader.files->column, sql_string(writer, name), sql_string(writer, type),
                        sql_syntax(sql_identifier(writer, name)), sql_syntax(type)));
    }
    return sql_syntax(join_words(writer, columns, ", "));
}

/* What is there when the script is written is the best guess at what will be. */
static const char *path_to_read(Reader reader, const char *path) {
    struct stat facts;
    if (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode))
        return SYNTAX(reader.writer, reader.files->whole_directory, sql_syntax(path));
    if (strcmp(path, "-") != 0) return path;
    return reader.files->standard_input
               ?: sql_refuse(reader.writer, NULL, "read standard input, in a script that stands alone").text;
}

static const char *json_options(Reader reader, const char *path) {
    enum { LONGEST_LINE = 16384 };
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "r") : NULL;
    if (!file) return "";
    char line[LONGEST_LINE];
    if (!fgets(line, sizeof line, file)) *line = '\0';
    fclose(file);
    if (*line == '[') return reader.files->json_array_option;
    return *line == '{' && df_path_ends_with(line, "}\n") ? reader.files->json_lines_option : "";
}

static Query *add_file_reader(Reader reader, const Type *record) {
    Step step = reader.step;
    const Builtin *format = &step.node->format;
    const char *path = step_text(step, &step.node->call, "path", ""),
               *delimiter = step_text(step, format, "delimiter", NULL);
    const char *form = reader.is_json ? reader.files->read_json : reader.files->read_lines, *options = "";
    if (builtin_is(format, "parquet")) form = reader.files->read_parquet;
    if (format->text == TEXT_CSV)
        form = step_setting(step, format, "header", true) ? reader.files->read_csv : reader.files->read_bare_csv;
    if (delimiter) options = SYNTAX(step.writer, reader.files->delimiter, sql_string(step.writer, delimiter));
    if (reader.is_json) options = json_options(reader, path);
    return add_reader(step, form, sql_string(step.writer, path_to_read(reader, path)), column_list(reader, record),
                      sql_syntax(options));
}

Rows read_file(Step step) {
    Writer *writer = step.writer;
    const Builtin *format = &step.node->format;
    const Type *type = step.node->row;
    Reader reader = {step,
                     writer,
                     writer->dialect->files,
                     format->text == TEXT_JSON,
                     step_text(step, format, "timeFormat", NULL),
                     step_zone(step, format)};
    bool is_lines = format->text == TEXT_LINES;
    if (step_has(step, format, "encoding"))
        sql_refuse(writer, NULL, "take an `encoding`, in a script that stands alone");
    if (!is_lines && !type->field_count)
        sql_refuse(writer, NULL, "read rows that have no fields, in a script that stands alone");

    const Type *record = is_lines ? type_record(writer->types, &(Field){"value", type}, 1) : type;
    Query *input = add_file_reader(reader, record);
    if (step.keeps_order && reader.files->row_order)
        input = add_query(step, "read", WORDS("*", reader.files->row_order), "FROM %s", query_name(writer, input));
    Sql row =
        builtin_is(format, "parquet") ? read_parquet_record(writer, NULL, record) : read_record(reader, NULL, record);
    Words columns = row_columns(writer, is_lines ? row.fields[0] : row);
    if (step.keeps_order)
        add_column(writer, &columns, SQL(writer, writer->integer, "($1)::$T", sql_syntax(reader.files->row_number)),
                   "_position");
    return (Rows){add_query(step, "rows", columns, "FROM %s", query_name(writer, input)), type,
                  .has_position = step.keeps_order};
}
