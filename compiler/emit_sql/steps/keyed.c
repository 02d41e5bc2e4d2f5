/* `ordered`, `dedupe` and `latest`. */
#include <inttypes.h>

#include "compiler/emit_sql/steps/steps.h"

static Words order_in_time(Step step, Rows rows, bool *is_plain) {
    const Flow *flow = &step.flows[step.node->inputs.items[0]->id];
    return time_order(step.writer, rows, flow, row_of(step.writer, rows), is_plain);
}

static Rows numbered(Step step, Rows rows, Words key, Words order) {
    return with_columns(step, "numbered", rows,
                        WORDS(TEXT(step.writer, "row_number()%s AS _number", over(step.writer, key, order, NULL))));
}

/* Later steps change the values that settle ties, so their order is put into `_item` now. That also meets any fault
 * of the key. */
Rows write_ordered(Step step) {
    Writer *writer = step.writer;
    Rows rows = step.inputs[0];
    rows.is_by_time = true;
    bool has_ties = step.keeps_order && (rows.has_made_rows || step.flows[step.node->id].ties_by_value);
    bool may_fault = step.node->key.body && sql_apply(writer, step.node->key, row_of(writer, rows)).may_fault;
    if (!has_ties && !may_fault) return rows;
    Key key = find_key(step, &rows, step.node->key);
    rows = numbered(step, rows, key.columns, order_in_time(step, rows, NULL));
    Words columns = row_columns(writer, row_of(writer, rows));
    rows.has_item = rows.has_ties = false;
    add_stamp(writer, &columns, rows);
    add_column(writer, &columns, extended_item(writer, rows, "_number::BIGINT"), "_item");
    rows.query = add_query(step, "ordered", columns, "FROM %s", query_name(writer, rows.query));
    rows.has_item = true;
    return rows;
}

Rows write_latest(Step step) {
    Writer *writer = step.writer;
    Rows rows = step.inputs[0];
    Key key = find_key(step, &rows, step.node->inputs.items[0]->key);
    Words order = order_in_time(step, rows, NULL);
    vec_each (term, order) *term = TEXT(writer, "%s DESC NULLS FIRST", *term);
    return project(step, "latest", numbered(step, rows, key.columns, order), row_of(writer, rows),
                   "\nWHERE _number = 1");
}

/* Whether a row is kept turns on the last one that was, so each key's times are gone through one by one. */
static Sql kept_numbers(Writer *writer, int64_t within) {
    const Type *numbers = type_list(writer->types, writer->integer);
    Sql pair[] = {sql_value("_number::BIGINT", writer->integer), sql_column("_time", writer->integer)};
    Sql row = sql_record(writer, sql_record_type(writer, 2, pair, (const char *[]){"number", "at"}), pair);
    Sql all = SQL(writer, type_list(writer->types, row.type), writer->dialect->collect, row, sql_syntax("true"),
                  sql_syntax(""));
    Sql state[] = {sql_list(writer, numbers, 0, NULL), sql_int(writer, INT64_MIN)};
    const Type *type = sql_record_type(writer, 2, state, (const char *[]){"kept", "until"});

    Fold fold =
        sql_fold_open(writer, SQL(writer, all.type, writer->dialect->sort, all), sql_record(writer, type, state));
    Sql time = sql_field(writer, fold.item, 1);
    state[0] = sql_push(writer, sql_field(writer, fold.state, 0), sql_field(writer, fold.item, 0));
    state[1] = SQL(writer, writer->integer, "$1 + $2", time, sql_number(writer, within));
    Sql is_due = SQL(writer, writer->boolean, "$1 >= $2", time, sql_field(writer, fold.state, 1));
    return sql_field(
        writer, sql_fold_close(writer, &fold, sql_choose(writer, is_due, sql_record(writer, type, state), fold.state)),
        0);
}

static Rows keep_within(Step step, Rows rows, Key key, int64_t within) {
    Writer *writer = step.writer;
    rows = with_columns(step, "whole_keys", rows, WORDS(TEXT(writer, "%s AS _whole_key", key.value.text)));
    rows.query->kind = QUERY_TABLE;
    Query *lists =
        add_query(step, "kept_lists",
                  WORDS("_whole_key AS _kept_key", TEXT(writer, "%s AS _kept", kept_numbers(writer, within).text)),
                  "FROM %s\nGROUP BY _whole_key", query_name(writer, rows.query));
    Query *kept =
        add_query(step, "kept", WORDS("_kept_key", SYNTAX(writer, writer->dialect->explode, sql_syntax("_kept"))),
                  "FROM %s", query_name(writer, lists));
    rows.query = add_query(step, "kept_rows", WORDS("*"),
                           "FROM %s JOIN %s ON _whole_key IS NOT DISTINCT FROM _kept_key AND _number = _each",
                           query_name(writer, rows.query), query_name(writer, kept));
    return rows;
}

Rows write_dedupe(Step step) {
    Writer *writer = step.writer;
    Rows rows = step.inputs[0];
    Key key = find_key(step, &rows, step.node->inputs.items[0]->key);
    rows = numbered(step, rows, key.columns, arrival_order(writer, rows));
    int64_t within = step_setting(step, &step.node->call, "within", 0);
    if (within) rows = keep_within(step, rows, key, within);
    return project(step, "first", rows, row_of(writer, rows), within ? "" : "\nWHERE _number = 1");
}
