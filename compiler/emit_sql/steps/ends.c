/* Sources and sinks, as far as they are the same whoever reads and writes the files. */
#include <inttypes.h>
#include <string.h>

#include "compiler/emit_sql/steps/steps.h"
#include "runtime/files/listing.h"
#include "runtime/storage/s3/location.h"

const char *sql_staged_path(df_arena *arena, const char *staging, const Node *node) {
    if (node->kind == NODE_REJECTED) return df_arena_printf(arena, "%s/rejected%u", staging, node->inputs.items[0]->id);
    return df_arena_printf(arena, "%s/rows%u", staging, node->id);
}

static Sql staged_path(Step step) {
    return sql_string(step.writer, sql_staged_path(step.writer->arena, step.writer->request.staging, step.node));
}

static const char *staged_type(Writer *writer, const Type *type) {
    return (writer->dialect->reads_decimals_as_text ? sql_type_without_decimals : sql_type)(writer, type);
}

static Sql staged_cast(Writer *writer, Sql value, const char *to) {
    if (!strcmp(staged_type(writer, value.type), sql_type(writer, value.type))) return value;
    return SQL(writer, value.type, "$1::$2", value, sql_syntax(to));
}

static Rows read_staged(Step step) {
    Writer *writer = step.writer;
    const Type *type = step.node->row;
    Query *input = add_reader(step, writer->dialect->read_staged, staged_path(step),
                              sql_syntax(staged_type(writer, type)), sql_syntax(""));
    Sql row = sql_column(sql_identifier(writer, "row"), type);
    Sqls fields = {0};
    for (size_t i = 0; i < type->field_count; i++)
        vec_push(writer->arena, &fields,
                 staged_cast(writer, sql_field(writer, row, i), sql_type(writer, type->fields[i].type)));
    Words columns = row_columns(writer, fields.count ? sql_record(writer, type, fields.items)
                                                     : staged_cast(writer, row, sql_type(writer, type)));
    if (step.keeps_order) add_column(writer, &columns, sql_syntax(sql_identifier(writer, "position")), "_position");
    return (Rows){add_query(step, "rows", columns, "FROM %s", query_name(writer, input)), type,
                  .has_position = step.keeps_order};
}

static Rows write_list(Step step) {
    Writer *writer = step.writer;
    const IrExpr *list = sql_require_constant(
        writer, sql_closed_expr(writer, builtin_argument(&step.node->call, "rows")), "a list of rows");
    if (!list || !list->operands.count) return no_rows(step);
    Rows rows = {.type = step.node->row, .has_position = step.keeps_order};
    Words lines = {0}, names = row_columns(writer, row_of(writer, rows));
    add_stamp(writer, &names, rows);
    vec_each (item, list->operands) {
        Sql row = sql_literal(writer, *item);
        Words cells = {0};
        for (size_t i = 0; i < rows.type->field_count; i++)
            vec_push(writer->arena, &cells, sql_field(writer, row, i).text);
        if (!cells.count) vec_push(writer->arena, &cells, row.text);
        if (rows.has_position) vec_push(writer->arena, &cells, sql_int(writer, (int64_t)lines.count + 1).text);
        vec_push(writer->arena, &lines, TEXT(writer, "(%s)", join_words(writer, cells, ", ")));
    }
    rows.query = add_query(step, "rows", WORDS("*"), "FROM (VALUES\n  %s\n) AS _rows(%s)",
                           join_words(writer, lines, ",\n  "), join_words(writer, names, ", "));
    return rows;
}

static Rows write_sequence(Step step) {
    Words columns = step.keeps_order ? WORDS("value", "value + 1 AS _position") : WORDS("value");
    Query *query = add_query(step, "rows", columns, "FROM range(%" PRId64 ") AS _rows(value)",
                             step_setting(step, &step.node->call, "count", 0));
    return (Rows){query, step.node->row, .has_position = step.keeps_order};
}

Rows write_source(Step step) {
    if (step.writer->request.staging) return read_staged(step);
    if (step.node->kind == NODE_REJECTED) {
        sql_refuse(step.writer, NULL, "tell which records are unreadable, in a script that stands alone");
        return no_rows(step);
    }
    if (builtin_is(&step.node->call, "fromList")) return write_list(step);
    return builtin_is(&step.node->call, "fromSequence") ? write_sequence(step) : read_file(step);
}

bool has_one_split(Step step, const Node *source) {
    const SqlRequest *request = &step.writer->request;
    const char *path = request->has_params ? step_text(step, &source->call, "path", NULL) : NULL;
    /* Writing a script that stands alone asks nothing of the network. */
    if (!path || (!request->staging && df_is_on_s3(path))) return true;
    df_listing files = {0};
    df_status ignored = {0};
    bool has_several = df_list_files(step.writer->arena, path, &files, &ignored) && files.count > 1;
    df_status_clear(&ignored);
    return !has_several;
}

static void write_staged(Step step, Rows rows, const char *order) {
    Writer *writer = step.writer;
    Sql row = row_of(writer, rows);
    Words columns = {0};
    add_column(writer, &columns, staged_cast(writer, row, staged_type(writer, row.type)), "_row");
    if (step.node->partition_by.body) {
        Sql partition = sql_apply(writer, step.node->partition_by, row);
        add_column(writer, &columns, staged_cast(writer, partition, staged_type(writer, partition.type)), "_partition");
    }
    Query *query = add_query(step, "output", columns, "FROM %s%s", query_name(writer, rows.query), order);
    make_statement(writer, query, writer->dialect->write_staged, staged_path(step), sql_syntax(""));
}

void write_sink(Step step) {
    Writer *writer = step.writer;
    Rows rows = step.inputs[0];
    if (step.node->traits.discards) {
        Query *count =
            add_query(step, "count", WORDS("count(*) AS discarded"), "FROM %s", query_name(writer, rows.query));
        return make_statement(writer, count, "$1", sql_syntax(""), sql_syntax(""));
    }
    Words terms = sink_order(writer, step.node, rows);
    if (writer->request.staging)
        write_staged(step, rows, terms.count ? TEXT(writer, "\nORDER BY %s", join_words(writer, terms, ", ")) : "");
    else
        write_file(step, rows, terms);
}
