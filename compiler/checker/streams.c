#include "compiler/checker/streams.h"

#include "compiler/checker/build.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/entities.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/limits.h"
#include "compiler/checker/substitute.h"

const Type *stream_type(Checker *checker, const Stream *stream) {
    const Node *node = &stream->node;
    Type shape = {.kind = node->is_table ? TYPE_TABLE : TYPE_STREAM, .item = node->row};
    if (node->key.body || node->kind == NODE_WINDOW) {
        shape.kind = node->kind == NODE_WINDOW ? TYPE_WINDOWED : TYPE_KEYED;
        shape.key = node->key.body ? node->key.body->type : unit_type(checker);
    }
    return type_intern(checker->types, shape);
}

void report_windowed(Checker *checker, Span span) {
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, span, "a window feeds only `aggregate`, joins and `late`");
    diag_hint(diag, "follow it with `|> aggregate({ ... })`, or move this before `window`");
}

static bool has_kind(Checker *checker, const Node *node, const Type *type, Span span) {
    if (node->kind == NODE_WINDOW && type->kind != TYPE_WINDOWED) {
        report_windowed(checker, span);
    } else if (type->kind == TYPE_KEYED && !node->key.body) {
        Diag *diag = report(checker, RULE_NEEDS_KEY, span, "this needs a keyed stream, and its input has no key");
        diag_hint(diag, "put `|> keyBy(...)` just before it");
    } else if ((type->kind == TYPE_TABLE && !node->is_table) ||
               (type->kind == TYPE_WINDOWED && node->kind != NODE_WINDOW)) {
        bool wants_table = type->kind == TYPE_TABLE;
        Diag *diag =
            report(checker, RULE_TYPE_MISMATCH, span, "this needs a `%s`, but its input is `%s`",
                   wants_table ? "Table" : "Windowed", name_of(checker, stream_type(checker, (const Stream *)node)));
        diag_hint(diag, wants_table ? "make a table with `latest()`, or with `aggregate` and no window"
                                    : "put `|> window(...)` just before it");
    } else {
        return true;
    }
    return false;
}

static bool part_converts(Checker *checker, const Rule *rule, const char *what, const Type *found, const Type *wanted,
                          Span span) {
    if (type_converts(checker, found, wanted)) return true;
    Diag *diag = report(checker, rule, span, "expected %s of type `%s`, but found `%s`", what, name_of(checker, wanted),
                        name_of(checker, found));
    explain_mismatch(checker, diag, found, wanted);
    return false;
}

Value conform_stream(Checker *checker, Stream *stream, const Type *type, Span span) {
    const Node *node = &stream->node;
    const Type *key = stream_type(checker, stream)->key;
    bool fits = has_kind(checker, node, type, span) &&
                part_converts(checker, RULE_TYPE_MISMATCH, "rows", node->row, type->item, span) &&
                (!type->key || part_converts(checker, RULE_KEY_MISMATCH, "a key", key, type->key, span));
    if (!fits) return error_value(checker, span);
    /* A conversion would lose the key. */
    return stream_value(key || type_has(type->item, TRAIT_HAS_ERROR) ? stream
                                                                     : convert_rows(checker, stream, type->item, span));
}

Builtin builtin_of(Checker *checker, const Call *call, bool with_defaults) {
    Builtin builtin = {.name = callee_name(call), .span = blamed_span(checker, call->span)};
    for (size_t i = 0; i < call->callee->ast->parameters.count; i++) {
        const Actual *argument = &call->arguments[i];
        if (argument->value.kind != VALUE_DATA || (argument->is_default && !with_defaults)) continue;
        const IrExpr *value = argument->value.ir;
        if (value->kind == IR_SOME) value = value->operands.items[0];
        vec_push(checker->arena, &builtin.arguments, (Argument){call_parameter(call, i)->name.text, value});
    }
    return builtin;
}

static Stream *new_stream(Checker *checker, NodeKind kind, Builtin call) {
    Stream *stream = DF_NEW(checker->arena, Stream);
    stream->node = (Node){.kind = kind, .declaration = checker->task->declaration, .call = call};
    return stream;
}

static void add_input(Checker *checker, Stream *stream, const Stream *input) {
    Node *node = &stream->node;
    if (!node->inputs.count) node->row = input->node.row;
    node->is_table |= input->node.is_table;
    vec_push(checker->arena, &node->inputs, &input->node);
}

Stream *start_node(Checker *checker, const Call *call, NodeKind kind) {
    Stream *stream = new_stream(checker, kind, builtin_of(checker, call, true));
    for (size_t i = 0; i < call->argument_count; i++) {
        if (call->arguments[i].value.kind == VALUE_STREAM) add_input(checker, stream, call->arguments[i].value.stream);
    }
    return stream;
}

IrLambda copy_lambda(Checker *checker, IrLambda lambda, const Type *result) {
    if (!lambda.body) return lambda;
    const IrLocal *parameter = new_local(checker, lambda.parameter->name, lambda.parameter->type);
    const IrExpr *row = build_local(checker, parameter, lambda.body->span);
    const IrExpr *body = substitute(checker, lambda.body, (IrLocals){&lambda.parameter, 1, 1}, &row);
    return (IrLambda){parameter, result ? convert(checker, body, result) : body};
}

void keep_key(Checker *checker, Stream *stream) {
    const Stream *input = (const Stream *)stream->node.inputs.items[0];
    stream->node.key = copy_lambda(checker, input->node.key, NULL);
    stream->key_name = input->key_name;
}

static Stream *add_to_graph(Checker *checker, Stream *stream, bool is_broken) {
    Node *node = &stream->node;
    /* A node takes the memory of several expressions. */
    is_broken |= !spend_nodes(checker, checker->task->is_expanding ? 4 : 1, node->call.span);
    is_broken |= !type_is_within_limits(checker, node->row, node->call.span);
    vec_each (input, node->inputs) is_broken |= !((const Stream *)*input)->is_in_graph;
    if (is_broken || !is_building(checker)) return stream;

    stream->is_in_graph = true;
    node->id = (uint32_t)checker->graph->nodes.count;
    vec_push(checker->arena, &checker->graph->nodes, node);
    vec_push(checker->arena, &checker->task->streams_used, stream);
    vec_each (input, node->inputs) vec_push(checker->arena, &((Node *)*input)->consumers, node);
    return stream;
}

Value finish_node(Checker *checker, const Call *call, Stream *stream) {
    add_to_graph(checker, stream, call_is_broken(checker, call));
    return (Value){stream->node.kind == NODE_SINK ? VALUE_SINK : VALUE_STREAM, .stream = stream};
}

Stream *convert_rows(Checker *checker, Stream *input, const Type *row, Span span) {
    if (input->node.row == row) return input;
    size_t mistakes = checker->mistakes;
    Stream *stream = new_stream(checker, NODE_MAP, (Builtin){.name = "map", .span = blamed_span(checker, span)});
    add_input(checker, stream, input);
    const IrLocal *parameter = new_local(checker, "it", input->node.row);
    stream->node.function = (IrLambda){parameter, convert(checker, build_local(checker, parameter, span), row)};
    stream->node.row = row;
    return add_to_graph(checker, stream, checker->mistakes != mistakes || type_has(row, TRAIT_HAS_ERROR));
}

Value broken_source(Checker *checker, const Type *row) {
    Stream *stream = new_stream(checker, NODE_SOURCE, (Builtin){0});
    stream->node.row = row;
    return stream_value(stream);
}
