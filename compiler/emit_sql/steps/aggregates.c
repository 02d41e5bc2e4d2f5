/* `aggregate` and `running`. */
#include <inttypes.h>
#include <string.h>

#include "compiler/emit_sql/steps/steps.h"

/* Rows of one time are numbered below half of this. */
static const char peer_room[] = "1000000000000";

static Sql write_output(Step step, Measures measures) {
    Writer *writer = step.writer;
    vec_each (each, measures) {
        Sql value = measure_value(writer, each);
        *sql_local(writer, each->call->value) = value;
    }
    return sql_closed_expr(writer, step.node->aggregation->output);
}

static Sql select_as(Writer *writer, Words *columns, Sql value, const char *stem) {
    const char *name = sql_new_name(writer, stem);
    add_column(writer, columns, value, name);
    return sql_column(name, value.type);
}

static void select_measures(Writer *writer, Words *columns, Measures measures) {
    vec_each (each, measures)
        vec_each (part, each->parts) *part = select_as(writer, columns, *part, each->call->name);
}

static void bind_group(Writer *writer, const Aggregation *aggregation, Sql key, Windows windows) {
    *sql_local(writer, aggregation->key) = key;
    if (!aggregation->window_start) return;
    *sql_local(writer, aggregation->window_start) = windows.start;
    *sql_local(writer, aggregation->window_end) = windows.end;
}

/* One query will do, unless the result needs a lambda: no aggregate may stand in one. */
static Rows write_groups(Step step, Windows windows, Key key, Measures measures) {
    Writer *writer = step.writer;
    Words grouping = {0};
    words_add(writer->arena, &grouping, key.columns);
    words_add(writer->arena, &grouping, windows.columns);
    const char *tail =
        grouping.count ? TEXT(writer, "GROUP BY %s", join_words(writer, grouping, ", ")) : "HAVING count(*) > 0";
    Rows groups = {.type = step.node->row, .has_time = windows.time.text, .has_made_rows = true, .has_ties = true};

    size_t lambdas = writer->lambda_count;
    bind_group(writer, step.node->aggregation, key.value, windows);
    Sql row = write_output(step, measures);
    bool is_direct = lambdas == writer->lambda_count && row.fields;
    Words columns = is_direct ? row_columns(writer, row) : (Words){0};
    if (!is_direct) {
        key.value = select_as(writer, &columns, key.value, "group");
        if (windows.start.text) windows.start = select_as(writer, &columns, windows.start, "start");
        if (windows.end.text) windows.end = select_as(writer, &columns, windows.end, "end");
        select_measures(writer, &columns, measures);
    }
    if (groups.has_time) add_column(writer, &columns, windows.time, "_time");
    groups.query = add_query(step, "groups", columns, "FROM %s\n%s", query_name(writer, windows.rows.query), tail);
    if (is_direct) return groups;
    bind_group(writer, step.node->aggregation, key.value, windows);
    return project(step, "results", groups, write_output(step, measures), "");
}

/* Rows are aggregated once for each pane, and only the panes are copied into each of their windows. */
static Rows write_panes(Step step, Measuring *measuring, Key *key) {
    Writer *writer = step.writer;
    Words columns = {0}, grouping = {0};
    Sqls parts = {0};
    size_t count = key->value.fields ? key->value.type->field_count : 1;
    for (size_t i = 0; i < count; i++)
        vec_push(writer->arena, &parts,
                 select_as(writer, &columns, key->value.fields ? key->value.fields[i] : key->value, "part"));
    words_add(writer->arena, &grouping, key->columns);
    vec_push(writer->arena, &grouping, "_pane");
    key->value = key->value.fields ? sql_record(writer, key->value.type, parts.items) : parts.items[0];
    key->columns = (Words){0};
    vec_each (part, parts) vec_push(writer->arena, &key->columns, part->text);

    Sql start = pane_start(step, step.node->inputs.items[0], measuring->rows);
    Rows rows = with_columns(step, "in_panes", measuring->rows, WORDS(TEXT(writer, "%s AS _pane", start.text)));
    vec_push(writer->arena, &columns, "_pane AS _time");
    words_add(writer->arena, &columns, measuring->partials);
    rows.query = add_query(step, "panes", columns, "FROM %s\nGROUP BY %s", query_name(writer, rows.query),
                           join_words(writer, grouping, ", "));
    return rows;
}

Rows write_aggregate(Step step) {
    const Node *input = step.node->inputs.items[0];
    Measuring measuring = {step, step.inputs[0], .frame = "", .has_panes = pane_size(step, input)};
    vec_each (call, step.node->aggregation->calls) measuring.has_panes &= aggregator_has_panes(call);
    Key key = find_key(step, &measuring.rows, input->key);
    measuring.key = key.columns;
    Measures measures = measure(&measuring);
    Rows rows = measuring.has_panes ? write_panes(step, &measuring, &key) : measuring.rows;
    Windows windows =
        input->kind == NODE_WINDOW ? assign_windows(step, input, rows, key.columns) : (Windows){.rows = rows};
    return write_groups(step, windows, key, measures);
}

/* A RANGE of time would also take the later rows of the same time, so each row is given a moment of its own. */
static const char *frame_by_time(Step step, Rows *rows, Words key, int64_t length) {
    Writer *writer = step.writer;
    Words peers = {0};
    words_add(writer->arena, &peers, key);
    vec_push(writer->arena, &peers, "_time");
    const char *moment = TEXT(writer, "_time::DECIMAL(38,0) * %s + row_number()%s AS _moment", peer_room,
                              over(writer, peers, arrival_order(writer, *rows), NULL));
    *rows = with_columns(step, "moments", *rows, WORDS(moment));
    const char *range = TEXT(writer, "RANGE BETWEEN %" PRId64 "5%s PRECEDING AND CURRENT ROW", length, peer_room + 2);
    return over(writer, key, WORDS("_moment"), range);
}

/* Out of order, the rows that count are no run of neighbours, and each row must be joined with its own. */
static Rows join_with_frames(Step step, Rows rows, Key key, int64_t length, Measures *measures) {
    Writer *writer = step.writer;
    const char *number =
        TEXT(writer, "row_number()%s AS _number", over(writer, (Words){0}, arrival_order(writer, rows), NULL));
    Rows numbered =
        with_columns(step, "numbered", rows, WORDS(number, TEXT(writer, "%s AS _whole_key", key.value.text)));
    numbered.query->kind = QUERY_TABLE;
    Measuring measuring = {step, numbered, key.columns, .frame = ""};
    *measures = measure(&measuring);
    Query *owners = add_query(step, "owners", WORDS("_number AS _owner", "_time AS _until", "_whole_key AS _owner_key"),
                              "FROM %s", query_name(writer, numbered.query));
    Words columns = {0};
    vec_push(writer->arena, &columns, "_owner");
    select_measures(writer, &columns, *measures);
    Query *frames = add_query(step, "frames", columns,
                              "FROM %s JOIN %s ON _whole_key IS NOT DISTINCT FROM _owner_key AND _number <= _owner\n"
                              "  AND _time BETWEEN _until - %" PRId64 " AND _until\nGROUP BY _owner",
                              query_name(writer, measuring.rows.query), query_name(writer, owners), length);
    rows.query = add_query(step, "so_far", WORDS("*"), "FROM %s JOIN %s ON _number = _owner",
                           query_name(writer, numbered.query), query_name(writer, frames));
    return rows;
}

static Rows measure_frames(Step step, Rows rows, Key key, Measures *measures) {
    Writer *writer = step.writer;
    int64_t length = step_setting(step, &step.node->call, "over", -1),
            last = step_setting(step, &step.node->call, "last", 0);
    if (length >= 0 && !rows.is_by_time) return join_with_frames(step, rows, key, length, measures);
    const char *first = last && last < INT32_MAX ? TEXT(writer, "%" PRId64, last - 1) : "UNBOUNDED";
    const char *frame = length >= 0 ? frame_by_time(step, &rows, key.columns, length)
                                    : over(writer, key.columns, arrival_order(writer, rows),
                                           TEXT(writer, "ROWS BETWEEN %s PRECEDING AND CURRENT ROW", first));
    Measuring measuring = {step, rows, key.columns, .frame = " OVER _so_far"};
    *measures = measure(&measuring);
    if (!measures->count) return measuring.rows;
    Words columns = {0};
    vec_push(writer->arena, &columns, "*");
    select_measures(writer, &columns, *measures);
    rows.query = add_query(step, "so_far", columns, "FROM %s\nWINDOW _so_far AS%s",
                           query_name(writer, measuring.rows.query), frame + strlen(" OVER"));
    return rows;
}

Rows write_running(Step step) {
    Rows rows = step.inputs[0];
    Key key = find_key(step, &rows, step.node->inputs.items[0]->key);
    Measures measures;
    rows = measure_frames(step, rows, key, &measures);
    return project(step, "running", rows, write_output(step, measures), "");
}
