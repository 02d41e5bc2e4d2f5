/* Operators that look at one row at a time. */
#include <dflow/stamp.h>

#include "compiler/emit_sql/steps/steps.h"

static Rows write_filter(Step step, Rows rows, Sql holds) {
    rows.query =
        add_query(step, "filter", WORDS("*"), "FROM %s\nWHERE %s", query_name(step.writer, rows.query), holds.text);
    return rows;
}

static Rows write_filter_map(Step step, Rows rows, Sql row) {
    Words columns = {0};
    add_column(step.writer, &columns, row, "_found");
    add_stamp(step.writer, &columns, rows);
    rows.query = add_query(step, "found", columns, "FROM %s", query_name(step.writer, rows.query));
    return project(step, "present", rows, sql_column("_found", step.node->row), "\nWHERE _found IS NOT NULL");
}

static Rows write_flat_map(Step step, Rows rows, Sql list) {
    Writer *writer = step.writer;
    Words columns = {0};
    if (step.keeps_order && !list.is_column) {
        add_column(writer, &columns, list, "_list");
        rows = with_columns(step, "lists", rows, columns);
        list = sql_column("_list", list.type);
        columns.count = 0;
    }
    const char *form = step.keeps_order ? writer->dialect->explode_numbered : writer->dialect->explode;
    vec_push(writer->arena, &columns, SYNTAX(writer, form, list));
    add_stamp(writer, &columns, rows);
    Query *items = add_query(step, "items", columns, "FROM %s", query_name(writer, rows.query));

    columns = row_columns(writer, sql_column("_each", step.node->row));
    add_stamp(writer, &columns, (Rows){.has_time = rows.has_time, .has_position = rows.has_position});
    if (step.keeps_order) add_column(writer, &columns, extended_item(writer, rows, "_index::BIGINT"), "_item");
    rows.query = add_query(step, "flat", columns, "FROM %s", query_name(writer, items));
    rows.type = step.node->row;
    rows.has_item = step.keeps_order;
    return rows;
}

Sql extended_item(Writer *writer, Rows rows, const char *last) {
    const Type *type = type_list(writer->types, writer->integer);
    Sql number = sql_value(last, writer->integer);
    return rows.has_item ? sql_push(writer, sql_column("_item", type), number) : sql_list(writer, type, 1, &number);
}

static Rows write_event_time(Step step, Rows rows) {
    Writer *writer = step.writer;
    *sql_local(writer, step.node->function.parameter) = row_of(writer, rows);
    sql_open(writer);
    Sql time = sql_share(writer, sql_expr(writer, step.node->function.body));
    if (!time.is_column || step.node->inputs.items[0]->kind != NODE_SOURCE)
        sql_guard(writer,
                  SQL(writer, writer->boolean, "$1 NOT BETWEEN -$2 AND $2", time, sql_number(writer, DF_TIME_LIMIT)),
                  "the event time is more than 36,000 years from 1970");
    Words columns = {0};
    add_column(writer, &columns, sql_close(writer, time), "_time");
    rows.has_time = true;
    return with_columns(step, "timed", rows, columns);
}

Rows write_stateless(Step step) {
    Rows rows = step.inputs[0];
    if (step.node->kind == NODE_EVENT_TIME) return write_event_time(step, rows);
    Sql value = sql_apply(step.writer, step.node->function, row_of(step.writer, rows));
    switch (step.node->kind) {
    case NODE_FILTER: return write_filter(step, rows, value);
    case NODE_FILTER_MAP: return write_filter_map(step, rows, value);
    case NODE_FLAT_MAP: return write_flat_map(step, rows, value);
    default: return project(step, "map", rows, value, "");
    }
}

static Words union_columns(Writer *writer, Rows all, Rows one) {
    Words columns = row_columns(writer, row_of(writer, one));
    Sql no_item = sql_list(writer, type_list(writer->types, writer->integer), 0, NULL);
    if (all.has_time) add_column(writer, &columns, time_of(writer, one), "_time");
    if (all.has_position)
        add_column(writer, &columns, one.has_position ? sql_syntax("_position") : sql_int(writer, 0), "_position");
    if (all.has_item) add_column(writer, &columns, one.has_item ? sql_syntax("_item") : no_item, "_item");
    return columns;
}

Rows write_union(Step step) {
    Writer *writer = step.writer;
    const Rows *first = step.inputs, *end = first + step.node->inputs.count;
    Rows all = {.type = step.node->row, .has_ties = step.flows[step.node->id].ties_by_value};
    for (const Rows *one = first; one < end; one++) {
        all.has_time |= one->has_time;
        all.has_position |= one->has_position;
        all.has_item |= one->has_item;
        all.has_made_rows |= one->has_made_rows;
        all.has_ties |= one->has_ties || one->has_made_rows;
    }
    Words parts = {0};
    vec_push(writer->arena, &parts, query_name(writer, first->query));
    for (const Rows *one = first + 1; one < end; one++)
        vec_push(writer->arena, &parts,
                 TEXT(writer, "SELECT %s\nFROM %s", join_words(writer, union_columns(writer, all, *one), ", "),
                      query_name(writer, one->query)));
    all.query = add_query(step, "union", union_columns(writer, all, *first), "FROM %s",
                          join_words(writer, parts, "\nUNION ALL\n"));
    return all;
}

Rows no_rows(Step step) {
    Writer *writer = step.writer;
    const Type *type = step.node->row;
    Sqls fields = {0};
    for (size_t i = 0; i < type->field_count; i++)
        vec_push(writer->arena, &fields, sql_null(writer, type->fields[i].type));
    Words columns = row_columns(writer, fields.count ? sql_record(writer, type, fields.items) : sql_null(writer, type));
    bool has_time = step.node->kind == NODE_LATE;
    if (has_time) add_column(writer, &columns, sql_int(writer, 0), "_time");
    return (Rows){add_query(step, "none", columns, "WHERE false"), type, has_time, .has_made_rows = true,
                  .has_ties = true};
}
