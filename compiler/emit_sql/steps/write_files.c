/* Sinks by the engine's own writers. */
#include <string.h>

#include "compiler/emit_sql/steps/steps.h"

static Sql shown_present(Step step, Sql value, bool is_csv) {
    Writer *writer = step.writer;
    const Builtin *format = &step.node->format;
    const char *pattern = step_text(step, format, "timeFormat", NULL);
    switch (value.type->kind) {
    case TYPE_TIMESTAMP:
        return pattern ? sql_format_time(writer, value, pattern, step_zone(step, format))
                       : sql_timestamp_text(writer, value);
    case TYPE_STRING:
        if (!is_csv || !step_setting(step, format, "guardFormulas", true)) return value;
        return SQL(writer, value.type, "CASE WHEN ascii($1) IN (9, 13, 43, 45, 61, 64) THEN chr(39) || $1 ELSE $1 END",
                   value);
    case TYPE_BYTES: return sql_bytes_text(writer, value, false);
    case TYPE_DURATION:
        return is_csv ? sql_convert(writer, value, writer->string) : SQL(writer, writer->real, "$1 / 1e3", value);
    default: return value.type->kind < TYPE_JSON ? value : sql_json_text(writer, value);
    }
}

static Sql shown(Step step, Sql value, bool is_csv) {
    Writer *writer = step.writer;
    sql_open(writer);
    Sql present = sql_close(writer, shown_present(step, sql_retyped(value, type_required(value.type)), is_csv));
    if (value.type->kind != TYPE_OPTIONAL || present.is_column) return present;
    return sql_choose(writer, SQL(writer, writer->boolean, "$1 IS NULL", value), sql_syntax("NULL"), present);
}

/* The engines' JSON is like dflow's only for a record of scalars. */
static bool is_flat(Writer *writer, const Type *row) {
    for (size_t i = 0; i < row->field_count; i++) {
        bool is_renamed = strcmp(sql_field_name(writer, row, i), row->fields[i].name) != 0;
        if (is_renamed || type_required(row->fields[i].type)->kind >= TYPE_JSON) return false;
    }
    return row->field_count;
}

static Words shown_columns(Step step, Sql row, bool is_csv) {
    Writer *writer = step.writer;
    Words columns = {0};
    for (size_t i = 0; i < row.type->field_count; i++)
        add_column(writer, &columns, shown(step, row.fields[i], is_csv), sql_column_in_file(writer, row.type, i));
    if (!columns.count) add_column(writer, &columns, shown(step, row, is_csv), "value");
    return columns;
}

static Words parquet_columns(Writer *writer, Sql row) {
    Words columns = {0};
    for (size_t i = 0; i < row.type->field_count; i++) {
        sql_open(writer);
        add_column(writer, &columns, sql_close(writer, parquet_value(writer, row.fields[i])),
                   sql_column_in_file(writer, row.type, i));
    }
    return columns;
}

static const char *statement_form(Step step) {
    const FileAccess *files = step.writer->dialect->files;
    if (builtin_is(&step.node->call, "print")) return files->print;
    if (builtin_is(&step.node->call, "toFile")) return files->write_file;
    if (files->write_directory && !step.node->partition_by.body) return files->write_directory;
    sql_refuse(step.writer, NULL, "write %s, in a script that stands alone",
               files->write_directory ? "partitions" : "`toDirectory`");
    return files->print;
}

/* The terms get columns of their own, since what is shown takes the names of the fields. */
static const char *order_clause(Step step, Rows *rows, Words terms) {
    Writer *writer = step.writer;
    Words added = {0}, names = {0};
    vec_each (term, terms) {
        bool is_stamp = **term == '_';
        vec_push(writer->arena, &names, is_stamp ? *term : TEXT(writer, "_order%zu", added.count + 1));
        if (!is_stamp) add_column(writer, &added, sql_syntax(*term), names.items[names.count - 1]);
    }
    if (added.count) *rows = with_columns(step, "order", *rows, added);
    return names.count ? TEXT(writer, "\nORDER BY %s", join_words(writer, names, ", ")) : "";
}

void write_file(Step step, Rows rows, Words terms) {
    Writer *writer = step.writer;
    const FileAccess *files = writer->dialect->files;
    const Builtin *format = &step.node->format;
    const char *form = statement_form(step), *order = order_clause(step, &rows, terms), *options = files->lines_options;
    Sql row = row_of(writer, rows);
    Words columns = {0};
    bool is_json = format->text == TEXT_JSON;
    if (format->text == TEXT_CSV) {
        columns = shown_columns(step, row, true);
        options = SYNTAX(writer, files->csv_options,
                         sql_syntax(step_setting(step, format, "header", true) ? "true" : "false"),
                         sql_string(writer, step_text(step, format, "delimiter", ",")));
    } else if (builtin_is(format, "parquet")) {
        columns = parquet_columns(writer, row);
        const char *codec = step_text(step, format, "compression", "zstd");
        options = SYNTAX(writer, files->parquet_options,
                         sql_string(writer, strcmp(codec, "none") != 0 ? codec : "uncompressed"));
    } else if (is_json && is_flat(writer, row.type) && !(form == files->print && files->print_json)) {
        columns = shown_columns(step, row, false);
        options = files->json_options;
    } else if (is_json && is_flat(writer, row.type)) {
        const char *fields = join_words(writer, shown_columns(step, row, false), ",\n  ");
        add_column(writer, &columns, SQL(writer, NULL, files->print_json, sql_syntax(fields)), "line");
    } else {
        if (step_has(step, format, "timeFormat"))
            sql_refuse(writer, NULL, "write nested rows with a `timeFormat`, in a script that stands alone");
        sql_open(writer);
        add_column(writer, &columns, sql_close(writer, is_json ? sql_json_text(writer, row) : row), "line");
    }
    Query *query = add_query(step, "output", columns, "FROM %s%s", query_name(writer, rows.query), order);
    make_statement(writer, query, form, sql_string(writer, step_text(step, &step.node->call, "path", "")),
                   sql_syntax(options));
}
