/* `aggregate` and `running`. */
#include <string.h>

#include "compiler/checker/aggregators.h"
#include "compiler/checker/build.h"
#include "compiler/checker/closures.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/intrinsics/intrinsics.h"
#include "compiler/checker/streams.h"
#include "compiler/checker/substitute.h"

/* The record that the user wrote, over the values of its aggregator calls. */
static const IrExpr *check_aggregates(Checker *checker, Closure *written, Aggregating *aggregating) {
    if (written->kind != CLOSURE_SHORTHAND || written->syntax->kind != AST_RECORD) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, written->span, "expected a record literal of aggregates");
        diag_hint(diag, "give each result a name, as in `{ rows: count() }`");
        check_closure_for_findings(checker, written);
        return build_error(checker, written->span);
    }
    Scope scope = checker->scope;
    checker->scope = written->scope;
    checker->scope.aggregating = aggregating;
    written->was_applied = true;
    const IrExpr *record = check_settled(checker, written->syntax);
    checker->scope = scope;
    return record;
}

static void add_fields(Checker *checker, RecordBuilder *row, const IrExpr *record) {
    for (size_t i = 0; i < record->type->field_count; i++) {
        const Field *field = &record->type->fields[i];
        record_set(checker, row, field->name, build_field(checker, record, field, record->span));
    }
}

static void report_clash(Checker *checker, const AstExpr *written, const char *name, const char *owner) {
    Span span = written->span;
    vec_each (entry, written->entries) {
        if (entry->name.text && strcmp(entry->name.text, name) == 0) span = entry->name.span;
    }
    Diag *diag =
        report(checker, RULE_DUPLICATE_NAME, span, "the result already has a field `%s`, from %s", name, owner);
    diag_hint(diag, "give this one another name");
}

/* `row`, then the fields that the user wrote. */
static const IrExpr *finish_output(Checker *checker, RecordBuilder *row, const IrExpr *aggregates,
                                   const Closure *written, const char *owner) {
    if (type_is_error(aggregates->type)) return aggregates;
    Lets lets = {0};
    if (aggregates->kind != IR_RECORD) aggregates = lets_add(checker, &lets, "aggregates", aggregates);
    for (size_t i = 0; i < aggregates->type->field_count; i++) {
        const Field *field = &aggregates->type->fields[i];
        if (record_find(row, field->name) >= 0 && !type_is_error(field->type))
            report_clash(checker, written->syntax, field->name, owner);
        record_set(checker, row, field->name,
                   aggregates->kind == IR_RECORD ? aggregates->operands.items[i]
                                                 : build_field(checker, aggregates, field, aggregates->span));
    }
    return lets_around(&lets, record_finish(checker, row, aggregates->span));
}

static Aggregating *start_grouping(Checker *checker, Node *node) {
    const Node *input = node->inputs.items[0];
    Aggregating *aggregating = start_aggregating(checker, input->row);
    aggregating->aggregation.key =
        new_local(checker, "key", input->key.body ? input->key.body->type : unit_type(checker));
    node->aggregation = &aggregating->aggregation;
    return aggregating;
}

static void add_key(Checker *checker, RecordBuilder *row, const Stream *input, const IrExpr *key) {
    if (!input->key_name && key->type->kind == TYPE_RECORD)
        add_fields(checker, row, key);
    else
        record_set(checker, row, input->key_name ? input->key_name : "key", key);
}

static const IrLocal *add_bound(Checker *checker, RecordBuilder *row, const char *name, Span span) {
    const IrLocal *local = new_local(checker, name, scalar(checker, TYPE_TIMESTAMP));
    if (record_find(row, name) >= 0) {
        Diag *diag = report(checker, RULE_DUPLICATE_NAME, span, "the key and the window both give a field `%s`", name);
        diag_hint(diag, "rename it in the key, as in `keyBy({ since: .%s })`", name);
    }
    record_set(checker, row, name, build_local(checker, local, span));
    return local;
}

static Value aggregate(Checker *checker, Call *call) {
    Stream *stream = start_node(checker, call, NODE_AGGREGATE);
    const Stream *input = stream_argument(call, 0);
    Aggregating *aggregating = start_grouping(checker, &stream->node);
    Aggregation *aggregation = &aggregating->aggregation;
    bool is_windowed = input->node.kind == NODE_WINDOW;
    if (is_windowed && !call->arguments[2].is_default) {
        Diag *diag = report(checker, RULE_BAD_CALL, call->span, "an aggregate after a window takes no `ttl`");
        diag_hint(diag, "remove it: the state goes when the window closes");
    }

    RecordBuilder row = {0};
    add_key(checker, &row, input, build_local(checker, aggregation->key, call->span));
    if (is_windowed && !builtin_is(&input->node.window, "counting")) {
        aggregation->window_start = add_bound(checker, &row, "window_start", call->span);
        aggregation->window_end = add_bound(checker, &row, "window_end", call->span);
    }
    Closure *written = function_argument(call, 1);
    aggregation->output =
        finish_output(checker, &row, check_aggregates(checker, written, aggregating), written, "its key or window");
    bool knows_key = input->key_name || !type_is_error(aggregation->key->type);
    stream->node.row = knows_key ? aggregation->output->type : aggregation->key->type;
    stream->node.is_table = !is_windowed || allows_lateness(&input->node);
    return finish_node(checker, call, stream);
}

/* The input's key, read from rows that have more fields. */
static void keep_key_of_wider_rows(Checker *checker, Stream *stream, const Stream *input, Span span) {
    const IrLambda *key = &input->node.key;
    if (!key->body || type_has(stream->node.row, TRAIT_HAS_ERROR)) return;
    const IrLocal *wide = new_local(checker, "it", stream->node.row);
    RecordBuilder narrow = {0};
    for (size_t i = 0; i < input->node.row->field_count; i++) {
        const Field *field = &wide->type->fields[i];
        record_set(checker, &narrow, field->name, build_field(checker, build_local(checker, wide, span), field, span));
    }
    const IrExpr *row = record_finish(checker, &narrow, span);
    stream->node.key =
        (IrLambda){wide, substitute(checker, key->body, (IrLocals){(const IrLocal **)&key->parameter, 1, 1}, &row)};
    stream->key_name = input->key_name;
}

static Value running(Checker *checker, Call *call) {
    Stream *stream = start_node(checker, call, NODE_RUNNING);
    const Stream *input = stream_argument(call, 0);
    if (input->node.row->kind != TYPE_RECORD) {
        if (type_is_error(input->node.row)) return error_value(checker, call->span);
        Diag *diag =
            report(checker, RULE_TYPE_MISMATCH, call->span, "`running` adds fields to records, and these rows are `%s`",
                   name_of(checker, input->node.row));
        diag_hint(diag, "name the value first, as in `map({ value: it })`");
        return error_value(checker, call->span);
    }
    if (!call->arguments[2].is_default && !call->arguments[3].is_default)
        diag_hint(report(checker, RULE_BAD_CALL, call->span, "`running` takes `last` or `over`, not both"),
                  "remove one of them");

    Aggregating *aggregating = start_grouping(checker, &stream->node);
    Aggregation *aggregation = &aggregating->aggregation;
    RecordBuilder row = {0};
    add_fields(checker, &row, build_local(checker, aggregation->row, call->span));
    Closure *written = function_argument(call, 1);
    aggregation->output =
        finish_output(checker, &row, check_aggregates(checker, written, aggregating), written, "each row");
    stream->node.row = aggregation->output->type;
    stream->node.is_table = false;
    keep_key_of_wider_rows(checker, stream, input, call->span);
    return finish_node(checker, call, stream);
}

const Intrinsic AGGREGATE_INTRINSICS[] = {
    {"aggregate", aggregate, 0, TAKES_WINDOWED},
    {"running", running, 0, 0},
    {0},
};
