/* Aggregators. Most of the library's have an equal in SQL. For any other, the group's rows are gathered into a list and
 * its own `add` is run over them. */
#include <assert.h>
#include <string.h>

#include "compiler/emit_sql/steps/steps.h"

typedef struct Call {
    Measuring *measuring;
    Writer *writer;
    const AggregatorCall *call;
    Sqls arguments;
    Sql counts; /* Whether a row does. It has no text if all do. */
} Call;

static bool is_library(const AggregatorCall *call, const char *names) {
    return call->is_library && words_include(names, call->name, strlen(call->name));
}

bool aggregator_has_panes(const AggregatorCall *call) { return is_library(call, "count sum avg min max"); }

bool aggregator_needs_order(const AggregatorCall *call) {
    return !call->is_library || is_library(call, "first last collect minBy maxBy top");
}

static Sql value_of(Call call) {
    assert(call.arguments.count);
    return *call.arguments.items;
}

/* Null where the row does not count. */
static Sql counted(Call call, Sql value) {
    if (!call.counts.text) return value;
    return SQL(call.writer, value.type, "CASE WHEN $1 THEN $2 END", call.counts, value);
}

/* The only argument. SQL skips its nulls by itself. */
static Sql input(Call call) {
    Sql value = value_of(call);
    value.type = type_required(value.type);
    return call.call->where ? counted(call, value) : value;
}

/* `merge` puts together what `function` gives for panes. */
static Sql aggregate(Call call, const Type *type, const char *function, Sql value, const char *merge) {
    Writer *writer = call.writer;
    Measuring *measuring = call.measuring;
    Sql whole = SQL(writer, type, "$1($2)$3", sql_syntax(function), value, sql_syntax(measuring->frame));
    if (!measuring->has_panes) return (Sql){whole.text, type, .may_fault = whole.may_fault};
    const char *name = TEXT(writer, "_%s%zu", function, measuring->partials.count + 1);
    add_column(writer, &measuring->partials, whole, name);
    return SQL(writer, type, "$1($2)", sql_syntax(merge), sql_syntax(name));
}

static Sql write_count(Call call) {
    Sql rows = call.arguments.count ? input(call)
               : call.counts.text   ? counted(call, sql_number(call.writer, 1))
                                    : sql_syntax("*");
    Sql count = aggregate(call, call.writer->integer, "count", rows, "sum");
    return call.measuring->has_panes ? SQL(call.writer, count.type, "$1::$T", count) : count;
}

static Sql write_total(Call call, const Type *type) {
    Writer *writer = call.writer;
    Sql value = input(call);
    if (value.type != type) value = SQL(writer, type, "$1::$T", value);
    Sql total = aggregate(call, type, "sum", value, "sum");
    if (call.counts.text) total = SQL(writer, type, "coalesce($1, 0)", total);
    writer->fault_count++;
    return type->kind == TYPE_FLOAT ? total : SQL(writer, type, "$1::$T", total);
}

static Sql gather(Call call, Sql value) {
    Writer *writer = call.writer;
    return SQL(writer, type_list(writer->types, value.type), writer->dialect->collect, value,
               call.counts.text ? call.counts : sql_syntax("true"), sql_syntax(call.measuring->frame));
}

static Sql write_distinct(Call call) {
    const char *frame = call.measuring->frame;
    return SQL(call.writer, call.writer->integer,
               *frame ? call.writer->dialect->count_distinct_over : "count(DISTINCT $1)", input(call),
               sql_syntax(frame));
}

/* Ints that order the rows. Where the stamp's own will not do, the rows gain a column. */
static Words ranks(Call call, Words order, bool is_plain) {
    Writer *writer = call.writer;
    Measuring *measuring = call.measuring;
    if (is_plain) return order;
    const char *name = sql_new_name(writer, "rank");
    const char *rank = TEXT(writer, "row_number()%s AS %s", over(writer, measuring->key, order, NULL), name);
    measuring->rows = with_columns(measuring->step, "ranks", measuring->rows, WORDS(rank));
    Words terms = {0};
    vec_push(writer->arena, &terms, name);
    return terms;
}

/* A record that sorts by `by`, if there is one, and then by the row's place. Its last field is the value. */
static Sql ranked(Call call, bool is_reversed) {
    Writer *writer = call.writer;
    Step step = call.measuring->step;
    bool is_plain;
    Words order = time_order(writer, call.measuring->rows, &step.flows[step.node->inputs.items[0]->id], value_of(call),
                             &is_plain);
    Sqls fields = {0};
    if (call.arguments.count > 1) vec_push(writer->arena, &fields, call.arguments.items[1]);
    order = ranks(call, order, is_plain);
    vec_each (term, order)
        vec_push(writer->arena, &fields,
                 SQL(writer, writer->integer, is_reversed ? "-$1" : "$1", sql_value(*term, writer->integer)));
    vec_push(writer->arena, &fields, value_of(call));
    return sql_record(writer, sql_record_type(writer, fields.count, fields.items, NULL), fields.items);
}

static Sql write_chosen(Call call, const char *function, bool is_reversed) {
    Sql row = ranked(call, is_reversed);
    return sql_field(call.writer, aggregate(call, row.type, function, counted(call, row), NULL),
                     row.type->field_count - 1);
}

static Sql write_collect(Call call) {
    Sql row = ranked(call, false), all = gather(call, row);
    return sql_pluck(call.writer, SQL(call.writer, all.type, call.writer->dialect->sort, all),
                     row.type->field_count - 1);
}

/* The state of `top` is its candidates, of which it gives the first `n`. That `n` is written into its `result`. */
static Sql top_count(Call call) {
    const IrExpr *ranking = call.call->result;
    while (ranking->kind != IR_CALL) ranking = ranking->operands.items[0];
    return sql_expr(call.writer, ranking->operands.items[1]);
}

static Sql write_top(Call call) {
    Writer *writer = call.writer;
    const Dialect *dialect = writer->dialect;
    Sql row = ranked(call, true), all = gather(call, row);
    Sql best = SQL(writer, all.type, dialect->reverse, SQL(writer, all.type, dialect->sort, all));
    best = SQL(writer, all.type, dialect->slice, best,
               SQL(writer, writer->integer, "least($1, 1000000000)::INT", sql_bare(writer, top_count(call))));
    return sql_pluck(writer, best, row.type->field_count - 1);
}

static Sql fold_rows(Call call) {
    Writer *writer = call.writer;
    const AggregatorCall *aggregator = call.call;
    Rows rows = call.measuring->rows;
    Sqls fields = {0};
    vec_push(writer->arena, &fields,
             (sql_value(ranks(call, arrival_order(writer, rows), false).items[0], writer->integer)));
    vec_push(writer->arena, &fields, time_of(writer, rows));
    vec_each (argument, call.arguments) vec_push(writer->arena, &fields, *argument);
    fields.items[0] = SQL(writer, writer->integer, "$1::$T", fields.items[0]);
    Sql all = gather(call, sql_record(writer, sql_record_type(writer, fields.count, fields.items, NULL), fields.items));
    Fold fold =
        sql_fold_open(writer, SQL(writer, all.type, writer->dialect->sort, all), sql_expr(writer, aggregator->initial));
    writer->row_time = sql_field(writer, fold.item, 1);
    for (size_t i = 0; i < call.arguments.count; i++) {
        Sql argument = sql_field(writer, fold.item, 2 + i);
        *sql_local(writer, aggregator->parameters.items[i]) = argument;
    }
    *sql_local(writer, aggregator->state) = fold.state;
    return sql_fold_close(writer, &fold, sql_handler(writer, aggregator->add, aggregator->state));
}

/* Each has a scope of its own, since no aggregate may stand in a lambda. */
static void add_part(Writer *writer, Measure *measure, Sql part) {
    vec_push(writer->arena, &measure->parts, sql_close(writer, part));
    sql_open(writer);
}

/* Where SQL has the aggregator itself. */
static Sql write_whole(Call call) {
    const AggregatorCall *aggregator = call.call;
    const Type *type = aggregator->value->type;
    if (is_library(aggregator, "count")) return write_count(call);
    if (is_library(aggregator, "sum") && type->kind != TYPE_FLOAT) return write_total(call, type);
    if (is_library(aggregator, "min max"))
        return aggregate(call, type, aggregator->name, input(call), aggregator->name);
    if (is_library(aggregator, "countDistinct")) return write_distinct(call);
    if (is_library(aggregator, "first minBy")) return write_chosen(call, "min", false);
    if (is_library(aggregator, "last maxBy")) return write_chosen(call, "max", call.arguments.count > 1);
    if (is_library(aggregator, "collect")) return write_collect(call);
    if (is_library(aggregator, "top")) return write_top(call);
    if (!is_library(aggregator, "stddev")) return (Sql){0};
    return aggregate(call, type, "stddev_samp", sql_convert(call.writer, input(call), call.writer->real), NULL);
}

/* Otherwise SQL gives the fields of its state, for its own `result` to finish. */
static Measure write_measure(Call call) {
    Writer *writer = call.writer;
    const AggregatorCall *aggregator = call.call;
    const Type *state = aggregator->state->type;
    Measure measure = {.call = aggregator};
    Sql whole = write_whole(call);
    if (whole.text) {
        measure.kind = MEASURE_WHOLE;
        add_part(writer, &measure, sql_retyped(whole, aggregator->value->type));
        return measure;
    }
    measure.kind = MEASURE_FIELDS;
    if (is_library(aggregator, "sum avg")) add_part(writer, &measure, write_total(call, state->fields[0].type));
    if (is_library(aggregator, "avg")) add_part(writer, &measure, write_count(call));
    if (is_library(aggregator, "percentile"))
        add_part(writer, &measure,
                 gather(call, sql_convert(writer, sql_retyped(value_of(call), aggregator->parameters.items[0]->type),
                                          writer->real)));
    if (!measure.parts.count) {
        measure.kind = MEASURE_STATE;
        add_part(writer, &measure, fold_rows(call));
    }
    if (!aggregator->empty) return measure;
    call.arguments.count = 0;
    add_part(writer, &measure, write_count(call));
    return measure;
}

/* An argument that is more than a column gets one, so that it is computed once and can be repeated freely. */
static Sql as_column(Measuring *measuring, Words *added, Sql value) {
    enum { LONGEST_REPEATED = 60 };
    Writer *writer = measuring->step.writer;
    if (value.is_column || (value.fields && !value.may_fault) ||
        (!value.may_fault && strlen(value.text) <= LONGEST_REPEATED))
        return value;
    const char *name = sql_new_name(writer, "value");
    add_column(writer, added, value, name);
    return sql_column(name, value.type);
}

static Call prepare(Measuring *measuring, const AggregatorCall *aggregator, Words *added) {
    Writer *writer = measuring->step.writer;
    Call call = {measuring, writer, .call = aggregator};
    Sql wanted = {0};
    if (aggregator->where)
        call.counts = wanted = as_column(measuring, added, sql_closed_expr(writer, aggregator->where));
    for (size_t i = 0; i < aggregator->arguments.count; i++) {
        const Type *type = aggregator->parameters.items[i]->type;
        Sql argument = sql_closed_expr(writer, aggregator->arguments.items[i]);
        if (wanted.text && argument.may_fault)
            argument = SQL(writer, argument.type, "CASE WHEN $1 THEN $2 END", wanted, argument);
        argument = as_column(measuring, added, argument);
        vec_push(writer->arena, &call.arguments, sql_retyped(argument, type));
        if (argument.type->kind != TYPE_OPTIONAL || type->kind == TYPE_OPTIONAL) continue;
        Sql is_there = SQL(writer, writer->boolean, "$1 IS NOT NULL", argument);
        call.counts = call.counts.text ? SQL(writer, writer->boolean, "$1 AND $2", call.counts, is_there) : is_there;
    }
    return call;
}

Measures measure(Measuring *measuring) {
    Writer *writer = measuring->step.writer;
    const Aggregation *aggregation = measuring->step.node->aggregation;
    Sql row = row_of(writer, measuring->rows);
    *sql_local(writer, aggregation->row) = row;
    Vec(Call) calls = {0};
    Words added = {0};
    vec_each (aggregator, aggregation->calls) vec_push(writer->arena, &calls, prepare(measuring, aggregator, &added));
    if (added.count) measuring->rows = with_columns(measuring->step, "values", measuring->rows, added);
    Measures measures = {0};
    vec_each (call, calls) {
        writer->span = call->call->span;
        sql_open(writer);
        vec_push(writer->arena, &measures, write_measure(*call));
        sql_close(writer, sql_int(writer, 0));
    }
    writer->span = measuring->step.node->call.span;
    return measures;
}

static Sql write_result(Writer *writer, const Measure *measure) {
    const AggregatorCall *aggregator = measure->call;
    const Type *type = aggregator->state->type;
    Sqls fields = {0};
    for (size_t i = 0; measure->kind == MEASURE_FIELDS && i < type->field_count; i++) {
        Sql part = measure->parts.items[i];
        vec_push(writer->arena, &fields, part.type->kind == TYPE_FLOAT ? sql_finite(writer, part) : part);
    }
    Sql state = measure->kind == MEASURE_FIELDS ? sql_record(writer, type, fields.items) : measure->parts.items[0];
    state = sql_share(writer, state);
    *sql_local(writer, aggregator->state) = state;
    return sql_expr(writer, aggregator->result);
}

Sql measure_value(Writer *writer, const Measure *measure) {
    const AggregatorCall *aggregator = measure->call;
    if (measure->kind == MEASURE_WHOLE) return measure->parts.items[0];
    Span outer = writer->span;
    writer->span = aggregator->span;
    sql_open(writer);
    Sql value = sql_close(writer, write_result(writer, measure));
    if (aggregator->empty) {
        Sql is_empty = SQL(writer, writer->boolean, "$1 = 0", measure->parts.items[measure->parts.count - 1]);
        value = sql_choose(writer, is_empty, sql_closed_expr(writer, aggregator->empty), value);
    }
    writer->span = outer;
    return value;
}
