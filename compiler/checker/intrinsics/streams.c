/* Operators on one stream, and `union`. */
#include "compiler/checker/streams.h"

#include <string.h>

#include "compiler/checker/attributes.h"
#include "compiler/checker/build.h"
#include "compiler/checker/closures.h"
#include "compiler/checker/constraints.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/entities.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/intrinsics/intrinsics.h"
#include "compiler/checker/names.h"
#include "compiler/checker/resolve.h"
#include "compiler/graph/nodes.h"

static const Type *stream_of(Checker *checker, TypeKind row) {
    return type_intern(checker->types, (Type){.kind = TYPE_STREAM, .item = scalar(checker, row)});
}

static Value map_in_union(Checker *checker, const Call *call, Stream *stream) {
    Node *node = &stream->node;
    node->function = apply_loosely(checker, function_argument(call, 1), node->row, NULL);
    node->row = node->function.body->type;
    return type_has(node->row, TRAIT_HAS_LOOSE) ? stream_value(stream) : finish_node(checker, call, stream);
}

static Value transform(Checker *checker, Call *call) {
    Stream *stream = start_node(checker, call, call->intrinsic->kind);
    if (call->expected == stream_of(checker, TYPE_UNKNOWN)) return map_in_union(checker, call, stream);
    Node *node = &stream->node;
    const Type *expected = call->expected && type_is_stream(call->expected) ? call->expected->item : NULL;
    if (expected && node->kind == NODE_FLAT_MAP) expected = type_list(checker->types, expected);
    if (expected && node->kind == NODE_FILTER_MAP) expected = type_optional(checker->types, expected);
    node->function = apply_to_each(checker, function_argument(call, 1), node->row, expected);
    if (node->kind == NODE_FILTER_MAP) node->function.body = build_optional(checker, node->function.body);
    const IrExpr *body = node->function.body;
    node->row = node->kind == NODE_FLAT_MAP ? require_list(checker, body)
                : node->kind == NODE_MAP    ? body->type
                                            : type_required(body->type);
    return finish_node(checker, call, stream);
}

static Value filter(Checker *checker, Call *call) {
    Stream *stream = start_node(checker, call, NODE_FILTER);
    stream->node.function =
        apply_to_each(checker, function_argument(call, 1), stream->node.row, scalar(checker, TYPE_BOOL));
    keep_key(checker, stream);
    return finish_node(checker, call, stream);
}

/* A `map` that stands directly in a `union` takes the types of its literals from the other inputs, so it waits for
 * them before it joins the graph. */
static Value check_union_input(Checker *checker, Actual *input) {
    const AstExpr *syntax = input->syntax;
    if (input->is_checked) return input->value;
    input->is_checked = true;
    const Entity *callee = syntax->kind == AST_CALL ? find_callee(checker, syntax->call.callee.text).entity : NULL;
    if (!callee || callee != find_in_library(checker, "map")) return check_expr(checker, syntax, NULL);
    return check_expr(checker, syntax, stream_of(checker, TYPE_UNKNOWN));
}

static Stream *finish_union_input(Checker *checker, const Call *call, Stream *input, const Type *row) {
    Node *node = &input->node;
    if (!type_has(node->row, TRAIT_HAS_LOOSE)) return convert_rows(checker, input, row, call->span);
    node->function.body = settle(checker, convert(checker, node->function.body, row));
    node->row = node->function.body->type;
    return finish_node(checker, call, input).stream;
}

static Value union_of(Checker *checker, Call *call) {
    const Type *row = scalar(checker, TYPE_UNKNOWN);
    for (size_t i = 0; i < call->argument_count; i++) {
        Actual *input = &call->arguments[i];
        input->value = conform(checker, check_union_input(checker, input), stream_of(checker, TYPE_ERROR), call->span);
        if (input->value.kind != VALUE_STREAM) return input->value;
        row = require_common_type(checker, row, input->value.stream->node.row, "the rows of `union`", call->span);
    }
    if (!type_has(row, TRAIT_HAS_UNKNOWN)) row = settled_type(checker, row);
    for (size_t i = 0; i < call->argument_count; i++) {
        Stream *input = finish_union_input(checker, call, stream_argument(call, i), row);
        call->arguments[i].value.stream = input;
        row = call_is_broken(checker, call) ? scalar(checker, TYPE_ERROR) : input->node.row;
    }
    return finish_node(checker, call, start_node(checker, call, NODE_UNION));
}

/* Time. */

static Value event_time(Checker *checker, Call *call) {
    Stream *stream = start_node(checker, call, NODE_EVENT_TIME);
    const Node *before = stream->node.inputs.items[0];
    while (node_is_transform(before)) before = before->inputs.items[0];
    if (before->kind != NODE_SOURCE) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, call->span, "`%s` cannot follow `%s`", callee_name(call),
                            before->call.name);
        diag_hint(diag, "give rows their time once, after each source; only `map`, `filter`, `filterMap` and `flatMap` "
                        "may stand between");
    } else if (before->table_key.body) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, call->span, "`%s` cannot follow a table that is read by `key`",
                            callee_name(call));
        diag_hint(diag, "its deletions have no time; have the database log whole rows, and leave `key` out");
    }
    if (call->argument_count > 1)
        stream->node.function =
            apply_to_each(checker, function_argument(call, 1), stream->node.row, scalar(checker, TYPE_TIMESTAMP));
    return finish_node(checker, call, stream);
}

static Value window_kind(Checker *checker, Call *call) {
    Setting *setting = DF_NEW(checker->arena, Setting);
    *setting = (Setting){builtin_of(checker, call, true), call->callee};
    return (Value){VALUE_WINDOW, .setting = setting};
}

static Value window(Checker *checker, Call *call) {
    Stream *stream = start_node(checker, call, NODE_WINDOW);
    stream->node.window = call->arguments[1].value.setting->builtin;
    stream->node.is_table = false;
    keep_key(checker, stream);
    if (!call->arguments[2].is_default && builtin_is(&stream->node.window, "counting")) {
        Diag *diag = report(checker, RULE_BAD_CALL, call->span, "a counting window has no lateness to allow");
        diag_hint(diag, "remove `allowedLateness`");
    }
    return finish_node(checker, call, stream);
}

/* Keys. */

/* The last name of the field path that a function is, or NULL. */
static const char *path_name(Checker *checker, const Closure *closure) {
    while (closure && closure->kind == CLOSURE_TYPED) closure = closure->inner;
    if (!closure || closure->kind == CLOSURE_NAMED) return NULL;
    const AstExpr *body = closure->kind == CLOSURE_LAMBDA ? closure->syntax->lambda.body : closure->syntax;
    if (body->kind == AST_FIELD || body->kind == AST_MAYBE_FIELD) return body->field.name.text;
    if (body->kind != AST_NAME || closure->kind == CLOSURE_LAMBDA) return NULL;

    /* A function that was passed on by name. */
    Scope scope = checker->scope;
    checker->scope = closure->scope;
    Meaning meaning = find_value(checker, body->name.text);
    checker->scope = scope;
    Value named = meaning.binding ? meaning.binding->value : meaning.entity ? meaning.entity->value : (Value){0};
    return named.kind == VALUE_FUNCTION ? path_name(checker, named.closure) : NULL;
}

static Value key_by(Checker *checker, Call *call) {
    Stream *stream = start_node(checker, call, NODE_KEY_BY);
    const Type *expected = call->expected && call->expected->kind == TYPE_KEYED ? call->expected->key : NULL;
    stream->node.key = apply_to_each(checker, function_argument(call, 1), stream->node.row, expected);
    stream->key_name = path_name(checker, function_argument(call, 1));
    size_t mistakes = checker->mistakes;
    require_key(checker, stream->node.key.body->type, call->span);
    if (checker->mistakes != mistakes) stream->node.key.body = build_error(checker, call->span);
    return finish_node(checker, call, stream);
}

/* `ordered`, `dedupe` and `newChain`. */
static Value keeping_key(Checker *checker, Call *call) {
    Stream *stream = start_node(checker, call, call->intrinsic->kind);
    if (stream->node.kind != NODE_PARTITION) stream->node.is_table = false;
    keep_key(checker, stream);
    return finish_node(checker, call, stream);
}

static Value repartition(Checker *checker, Call *call) {
    return finish_node(checker, call, start_node(checker, call, NODE_PARTITION));
}

/* Tables. */

static Value latest(Checker *checker, Call *call) {
    Stream *stream = start_node(checker, call, NODE_LATEST);
    stream->node.is_table = true;
    return finish_node(checker, call, stream);
}

static Value changes(Checker *checker, Call *call) {
    Stream *stream = start_node(checker, call, NODE_CHANGES);
    stream->node.row =
        type_record(checker->types, (Field[]){{"op", scalar(checker, TYPE_STRING)}, {"row", stream->node.row}}, 2);
    stream->node.is_table = false;
    return finish_node(checker, call, stream);
}

/* Settings of the operator before. */

static bool can_set(Checker *checker, const Call *call, bool is_set) {
    if (call_is_broken(checker, call) || !is_building(checker)) return false;
    if (!is_set) return true;
    Diag *diag =
        report(checker, RULE_BAD_CALL, call->span, "the operator before this already has its `%s`", callee_name(call));
    diag_hint(diag, "set it once, where that operator is written");
    return false;
}

static Value parallelism(Checker *checker, Call *call) {
    Node *node = &stream_argument(call, 0)->node;
    if (can_set(checker, call, node->parallelism)) {
        node->parallelism = data_argument(call, 1);
        node->parallelism_span = blamed_span(checker, call->span);
    }
    return call->arguments[0].value;
}

static Value uid(Checker *checker, Call *call) {
    Node *node = &stream_argument(call, 0)->node;
    if (!can_set(checker, call, node->uid)) return call->arguments[0].value;
    const IrExpr *name = constant_value(checker, data_argument(call, 1));
    if (!name) {
        Diag *diag = report(checker, RULE_BAD_PARAMETER, call->span, "a `uid` must be known when the job is built");
        diag_hint(diag, "make it from literals and constants, not from params");
        return call->arguments[0].value;
    }
    node->uid = df_arena_text(checker->arena, name->constant.text.data, name->constant.text.size);
    const Node *earlier = table_find_name(&checker->uids, node->uid);
    if (earlier)
        report_duplicate(checker, "a uid", (AstName){node->uid, call->span}, earlier->call.span);
    else
        table_add_name(checker->arena, &checker->uids, node->uid, node);
    return call->arguments[0].value;
}

const Intrinsic STREAM_INTRINSICS[] = {
    {"map", transform, NODE_MAP, 0},
    {"filter", filter, 0, 0},
    {"flatMap", transform, NODE_FLAT_MAP, 0},
    {"filterMap", transform, NODE_FILTER_MAP, 0},
    {"union", union_of, 0, CHECKS_ARGUMENTS | IS_VARIADIC},
    {"eventTime", event_time, 0, 0},
    {"windowKind", window_kind, 0, 0},
    {"window", window, 0, 0},
    {"keyBy", key_by, 0, 0},
    {"ordered", keeping_key, NODE_ORDERED, 0},
    {"dedupe", keeping_key, NODE_DEDUPE, 0},
    {"newChain", keeping_key, NODE_PARTITION, 0},
    {"repartition", repartition, 0, 0},
    {"latest", latest, 0, 0},
    {"changes", changes, 0, 0},
    {"parallelism", parallelism, 0, TAKES_WINDOWED | TAKES_SINK},
    {"uid", uid, 0, TAKES_WINDOWED | TAKES_SINK},
    {0},
};
