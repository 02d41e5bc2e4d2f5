/* Making queries. */
#include <stdarg.h>
#include <string.h>

#include "compiler/emit_sql/steps/steps.h"

enum { LONGEST_LINE = 100 };

static bool has_record_column(Writer *writer, const Type *row, const char *name) {
    for (size_t i = 0; row && i < row->field_count; i++)
        if (type_required(row->fields[i].type)->kind == TYPE_RECORD &&
            !strcasecmp(sql_field_name(writer, row, i), name))
            return true;
    return false;
}

/* If a table and a column were both named `a`, then `a.b` would be the table's own `b`. A node's queries may have the
 * columns of its inputs too. */
static bool names_column(Step step, const char *name) {
    vec_each (input, step.node->inputs)
        if (has_record_column(step.writer, (*input)->row, name)) return true;
    return has_record_column(step.writer, step.node->row, name) || !strcmp(name, "value") || !strcmp(name, "row");
}

/* Each name that is taken holds the last number that was put after it. */
const char *unused_name(Step step, const char *wanted) {
    Writer *writer = step.writer;
    const char *stem = sql_plain_name(writer->arena, wanted), *name = stem;
    size_t *last = table_find_name(&writer->query_names, stem) ?: DF_NEW(writer->arena, size_t);
    while (table_find_name(&writer->query_names, name) || names_column(step, name))
        name = TEXT(writer, "%s_%zu", stem, 1 + ++*last);
    table_add_name(writer->arena, &writer->query_names, name, DF_NEW(writer->arena, size_t));
    return sql_identifier(writer, name);
}

const char *query_name(Writer *writer, Query *query) {
    vec_push(writer->arena, &writer->read_queries, query);
    query->is_read = true;
    return query->name;
}

static Query *new_query(Step step, const char *verb, const char *text) {
    Writer *writer = step.writer;
    Query *query = DF_NEW(writer->arena, Query);
    *query = (Query){.node = step.node, .text = text};
    query->name = unused_name(step, TEXT(writer, "%s_%s", step.node->declaration->name, verb));
    vec_each (input, writer->read_queries) vec_push(writer->arena, &query->inputs, *input);
    writer->read_queries.count = 0;
    vec_push(writer->arena, &writer->queries, query);
    return query;
}

Query *add_query(Step step, const char *verb, Words columns, const char *rest, ...) {
    Writer *writer = step.writer;
    va_list arguments;
    va_start(arguments, rest);
    rest = df_arena_vprintf(writer->arena, rest, arguments);
    va_end(arguments);
    const char *list = join_words(writer, columns, ", ");
    if (columns.count > 1 && strlen(list) > LONGEST_LINE)
        return new_query(step, verb, TEXT(writer, "SELECT\n  %s\n%s", join_words(writer, columns, ",\n  "), rest));
    return new_query(step, verb, TEXT(writer, "SELECT %s\n%s", list, rest));
}

void make_statement(Writer *writer, Query *query, const char *form, Sql first, Sql second) {
    const char *place = strstr(form, "$1");
    Sql operands[] = {sql_syntax(""), sql_syntax(first.text), sql_syntax(second.text)};
    query->kind = QUERY_STATEMENT;
    query->before =
        sql_form(writer, NULL, df_arena_text(writer->arena, form, (size_t)(place - form)), 3, operands).text;
    query->after = sql_form(writer, NULL, place + 2, 3, operands).text;
}

Query *add_reader(Step step, const char *form, Sql path, Sql columns, Sql options) {
    Query *query = new_query(step, "input", "");
    query->kind = QUERY_STATEMENT;
    query->before = SYNTAX(step.writer, form, sql_syntax(query->name), sql_syntax(path.text), columns, options);
    query->after = "";
    return query;
}

void add_column(Writer *writer, Words *columns, Sql value, const char *name) {
    vec_push(writer->arena, columns, strcmp(value.text, name) ? TEXT(writer, "%s AS %s", value.text, name) : name);
}

static bool has_own_columns(const Type *row) { return row->kind == TYPE_RECORD && row->field_count; }

Sql row_of(Writer *writer, Rows rows) {
    const Type *type = rows.type;
    if (!has_own_columns(type)) return sql_column("value", type);
    Sqls fields = {0};
    for (size_t i = 0; i < type->field_count; i++)
        vec_push(writer->arena, &fields,
                 sql_column(sql_identifier(writer, sql_field_name(writer, type, i)), type->fields[i].type));
    return sql_record(writer, type, fields.items);
}

Words row_columns(Writer *writer, Sql row) {
    Words columns = {0};
    if (!has_own_columns(row.type)) add_column(writer, &columns, row, "value");
    for (size_t i = 0; i < row.type->field_count; i++)
        add_column(writer, &columns, sql_field(writer, row, i),
                   sql_identifier(writer, sql_field_name(writer, row.type, i)));
    return columns;
}

void add_stamp(Writer *writer, Words *columns, Rows rows) {
    if (rows.has_time) vec_push(writer->arena, columns, "_time");
    if (rows.has_position) vec_push(writer->arena, columns, "_position");
    if (rows.has_item) vec_push(writer->arena, columns, "_item");
}

Sql time_of(Writer *writer, Rows rows) {
    return rows.has_time ? sql_column("_time", type_scalar(writer->types, TYPE_TIMESTAMP)) : sql_int(writer, 0);
}

Rows with_columns(Step step, const char *verb, Rows rows, Words more) {
    Words columns = {0};
    vec_push(step.writer->arena, &columns, "*");
    words_add(step.writer->arena, &columns, more);
    rows.query = add_query(step, verb, columns, "FROM %s", query_name(step.writer, rows.query));
    return rows;
}

Rows project(Step step, const char *verb, Rows from, Sql row, const char *rest) {
    Writer *writer = step.writer;
    if (has_own_columns(row.type) && !row.fields && !row.is_column) {
        Words columns = {0};
        add_column(writer, &columns, row, "_row");
        add_stamp(writer, &columns, from);
        from.query = add_query(step, "row", columns, "FROM %s%s", query_name(writer, from.query), rest);
        return project(step, verb, from, sql_column("_row", row.type), "");
    }
    Words columns = row_columns(writer, row);
    add_stamp(writer, &columns, from);
    from.query = add_query(step, verb, columns, "FROM %s%s", query_name(writer, from.query), rest);
    from.type = row.type;
    return from;
}

static Sql key_column(Writer *writer, Key *key, Words *added, Sql part) {
    if (!part.is_column) {
        const char *name = TEXT(writer, "_key%zu", added->count + 1);
        add_column(writer, added, part, name);
        part = sql_column(name, part.type);
    }
    vec_push(writer->arena, &key->columns, part.text);
    return part;
}

Key find_key(Step step, Rows *rows, IrLambda lambda) {
    Writer *writer = step.writer;
    Key key = {0};
    if (!lambda.body) return (Key){.value = sql_record(writer, type_record(writer->types, NULL, 0), NULL)};
    Words added = {0};
    Sql whole = sql_apply(writer, lambda, row_of(writer, *rows));
    if (whole.fields && whole.type->kind == TYPE_RECORD) {
        Sqls parts = {0};
        for (size_t i = 0; i < whole.type->field_count; i++)
            vec_push(writer->arena, &parts, key_column(writer, &key, &added, whole.fields[i]));
        key.value = sql_record(writer, whole.type, parts.items);
    } else {
        key.value = key_column(writer, &key, &added, whole);
    }
    if (added.count) *rows = with_columns(step, "keyed", *rows, added);
    return key;
}

const char *over(Writer *writer, Words partition, Words order, const char *frame) {
    Words clauses = {0};
    if (partition.count)
        vec_push(writer->arena, &clauses, TEXT(writer, "PARTITION BY %s", join_words(writer, partition, ", ")));
    if (order.count) vec_push(writer->arena, &clauses, TEXT(writer, "ORDER BY %s", join_words(writer, order, ", ")));
    if (frame) vec_push(writer->arena, &clauses, frame);
    return TEXT(writer, " OVER (%s)", join_words(writer, clauses, " "));
}

const IrExpr *step_constant(Step step, const Builtin *call, const char *name) {
    const IrExpr *argument = builtin_argument(call, name);
    return argument ? sql_require_constant(step.writer, sql_closed_expr(step.writer, argument),
                                           TEXT(step.writer, "a `%s`", name))
                    : NULL;
}

int64_t step_setting(Step step, const Builtin *call, const char *name, int64_t otherwise) {
    const IrExpr *constant = step_constant(step, call, name);
    if (!constant) return otherwise;
    return constant->type->kind == TYPE_BOOL ? constant->constant.boolean : constant->constant.integer;
}

const char *step_text(Step step, const Builtin *call, const char *name, const char *otherwise) {
    const IrExpr *constant = step_constant(step, call, name);
    if (!constant) return otherwise;
    return sql_require_text(step.writer, sql_literal(step.writer, constant), TEXT(step.writer, "a `%s`", name));
}

Zone step_zone(Step step, const Builtin *call) {
    const IrExpr *constant = step_constant(step, call, "zone");
    return constant ? sql_zone(step.writer, sql_literal(step.writer, constant)) : (Zone){.is_fixed = true};
}

bool step_has(Step step, const Builtin *call, const char *name) {
    const IrExpr *argument = builtin_argument(call, name);
    if (!argument) return false;
    Folded folded = fold(step.writer->request.folder, argument);
    return folded.outcome != FOLD_VALUE || folded.value->kind != IR_NULL;
}
