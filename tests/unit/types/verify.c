#include "tests/unit/types/verify.h"

#include "compiler/base/table.h"
#include "compiler/types/static_type.h"

typedef struct Verifier {
    df_arena *arena;
    const Graph *graph;
    size_t visible_globals;
    IrLocals scope;
    Table declared, functions; /* By id. */
    const Type *block_type;
    bool has_row;
    const char *problem;
} Verifier;

static void expect_at(Verifier *verifier, bool holds, Span span, const char *promise) {
    if (holds || verifier->problem) return;
    verifier->problem = df_arena_printf(verifier->arena, "%s:%u: %s", span.file->path, span_line(span), promise);
}

#define EXPECT(span, condition) expect_at(verifier, condition, span, #condition)

static bool is_concrete(const Type *type) {
    return type->kind <= TYPE_RECORD && !(type->traits & (TRAIT_HAS_ERROR | TRAIT_HAS_LOOSE | TRAIT_HAS_VARIABLE));
}

static void enter(Verifier *verifier, const IrLocal *local) {
    if (local) vec_push(verifier->arena, &verifier->scope, local);
}

static void declare(Verifier *verifier, const IrLocal *local, const Type *type, Span span) {
    bool is_new = !table_find(&verifier->declared, &local->id, sizeof local->id);
    EXPECT(span, is_new && local->type == type);
    if (is_new) table_add(verifier->arena, &verifier->declared, &local->id, sizeof local->id, (void *)local);
    enter(verifier, local);
}

static bool is_in_scope(const Verifier *verifier, const IrLocal *local) {
    for (size_t i = verifier->scope.count; i-- > 0;) {
        if (verifier->scope.items[i] == local) return true;
    }
    return false;
}

static void verify_expr(Verifier *verifier, const IrExpr *expr);

static void verify_as(Verifier *verifier, const IrExpr *expr, const Type *type) {
    if (!expr) return;
    verify_expr(verifier, expr);
    EXPECT(expr->span, !type || expr->type == type);
}

static const Type *of_kind(const Verifier *verifier, TypeKind kind) {
    return type_scalar(verifier->graph->types, kind);
}

static void verify_statements(Verifier *verifier, IrStatements statements);

static void verify_statement(Verifier *verifier, const IrStatement *statement) {
    const IrExpr *place = statement->place, *value = statement->value;
    Span span = statement->span;
    size_t depth = verifier->scope.count;
    verify_as(verifier, place, NULL);
    verify_as(verifier, value, NULL);
    switch (statement->kind) {
    case IR_DECLARE: declare(verifier, statement->local, value->type, span); return;
    case IR_ASSIGN:
        EXPECT(span, value->type == (place->kind == IR_INDEX ? place->operands.items[0]->type->item : place->type));
        break;
    case IR_PUSH: EXPECT(span, place->type->kind == TYPE_LIST && value->type == place->type->item); break;
    case IR_REMOVE: EXPECT(span, value->type == place->type->key); break;
    case IR_BRANCH: EXPECT(span, value->type->kind == TYPE_BOOL); break;
    case IR_FOR: declare(verifier, statement->local, value->type->item, span); break;
    case IR_RETURN: EXPECT(span, value->type == verifier->block_type); break;
    case IR_EVALUATE:
    case IR_EFFECT: break;
    }
    verify_statements(verifier, statement->body);
    verify_statements(verifier, statement->otherwise);
    verifier->scope.count = depth;
}

static void verify_statements(Verifier *verifier, IrStatements statements) {
    size_t depth = verifier->scope.count;
    vec_each (statement, statements) verify_statement(verifier, *statement);
    verifier->scope.count = depth;
}

static void verify_function(Verifier *verifier, const IrFunction *function) {
    if (table_find(&verifier->functions, &function->id, sizeof function->id)) return;
    table_add(verifier->arena, &verifier->functions, &function->id, sizeof function->id, (void *)function);
    IrLocals scope = verifier->scope;
    bool has_row = verifier->has_row;
    verifier->scope = (IrLocals){0};
    verifier->has_row = false;
    vec_each (parameter, function->parameters) enter(verifier, *parameter);
    EXPECT(function->span, function->kind == IR_FUNCTION_DFLOW ? function->body != NULL : function->symbol != NULL);
    verify_as(verifier, function->body, function->result);
    verifier->scope = scope;
    verifier->has_row = has_row;
}

static bool are_alike(const Type *left, const Type *right) {
    return left == right || (left->kind == TYPE_DECIMAL && right->kind == TYPE_DECIMAL);
}

static void verify_members(Verifier *verifier, const IrExpr *expr) {
    const Type *type = expr->type;
    const IrFunction *function = expr->kind == IR_CALL ? expr->function : NULL;
    size_t count = expr->operands.count;
    EXPECT(expr->span,
           function ? count == function->parameters.count : expr->kind != IR_RECORD || count == type->field_count);
    for (size_t i = 0; i < count && !verifier->problem; i++) {
        const Type *wanted = function                  ? function->parameters.items[i]->type
                             : expr->kind == IR_RECORD ? type->fields[i].type
                             : expr->kind == IR_CONCAT ? type
                             : type->key && i % 2 == 0 ? type->key
                                                       : type->item;
        EXPECT(expr->span, expr->operands.items[i]->type == wanted);
    }
}

static void verify_types(Verifier *verifier, const IrExpr *expr) {
    const Type *type = expr->type, *operands[3] = {type, type, type};
    for (size_t i = 0; i < expr->operands.count && i < DF_COUNT(operands); i++)
        operands[i] = expr->operands.items[i]->type;
    const Type *first = operands[0], *second = operands[1];
    Span span = expr->span;
    switch (expr->kind) {
    case IR_CONSTANT: EXPECT(span, type->kind <= TYPE_JSON); break;
    case IR_NULL: EXPECT(span, type->kind == TYPE_OPTIONAL); break;
    case IR_LOCAL: EXPECT(span, is_in_scope(verifier, expr->local) && type == expr->local->type); break;
    case IR_GLOBAL:
        EXPECT(span, expr->global->id < verifier->visible_globals &&
                         verifier->graph->globals.items[expr->global->id] == expr->global);
        break;
    case IR_CALL: verify_function(verifier, expr->function); __attribute__((fallthrough));
    case IR_RECORD:
    case IR_LIST:
    case IR_MAP:
    case IR_CONCAT: verify_members(verifier, expr); break;
    case IR_FIELD: EXPECT(span, expr->field < first->field_count && type == first->fields[expr->field].type); break;
    case IR_INDEX:
        EXPECT(span, first->key ? second == first->key : second->kind == TYPE_INT && type == first->item);
        break;
    case IR_SOME: EXPECT(span, type->kind == TYPE_OPTIONAL && first == type->item); break;
    case IR_IS_NULL: EXPECT(span, first->kind == TYPE_OPTIONAL); break;
    case IR_UNWRAP:
    case IR_NARROWED: EXPECT(span, first->kind == TYPE_OPTIONAL && type == first->item); break;
    case IR_COALESCE:
        EXPECT(span, first->kind == TYPE_OPTIONAL && first->item == type_required(type) && second == type);
        break;
    case IR_TRY: EXPECT(span, type->kind == TYPE_OPTIONAL && first == type); break;
    case IR_IF: EXPECT(span, first->kind == TYPE_BOOL && second == type && operands[2] == type); break;
    case IR_LET: EXPECT(span, second == type); break;
    case IR_ADD ... IR_REMAINDER:
        EXPECT(span, first->kind == second->kind || first->kind == TYPE_DURATION || second->kind == TYPE_DURATION);
        break;
    case IR_EQUAL ... IR_GREATER_EQUAL: EXPECT(span, are_alike(first, second) && type->kind == TYPE_BOOL); break;
    case IR_CONTAINS: EXPECT(span, first == (second->key ? second->key : second->item)); break;
    case IR_CONVERT: EXPECT(span, first->kind != TYPE_OPTIONAL); break;
    case IR_FAULT: EXPECT(span, expr->operands.count == 1); break;
    case IR_ROW_TIME:
    case IR_ROW_POSITION: EXPECT(span, verifier->has_row); break;
    default: break;
    }
}

static void verify_expr(Verifier *verifier, const IrExpr *expr) {
    EXPECT(expr->span, is_concrete(expr->type));
    size_t depth = verifier->scope.count;
    for (size_t i = 0; i < expr->operands.count; i++) {
        const Type *bound = expr->operands.items[0]->type;
        if (i == 1 && expr->kind == IR_LET) declare(verifier, expr->local, bound, expr->span);
        if (i == 1 && expr->kind >= IR_EACH_MAP && expr->kind <= IR_EACH_SORT_BY)
            declare(verifier, expr->local, bound->item, expr->span);
        verify_expr(verifier, expr->operands.items[i]);
    }
    verifier->scope.count = depth;
    verify_types(verifier, expr);
    if (expr->kind != IR_BLOCK) return;
    const Type *outer = verifier->block_type;
    verifier->block_type = expr->type;
    verify_statements(verifier, expr->statements);
    verifier->block_type = outer;
}

/* The graph. */

static void verify_lambda(Verifier *verifier, IrLambda lambda, const Type *parameter, const Type *result) {
    if (!lambda.body) return;
    size_t depth = verifier->scope.count;
    if (lambda.parameter) declare(verifier, lambda.parameter, parameter, lambda.body->span);
    verify_as(verifier, lambda.body, result);
    verifier->scope.count = depth;
}

static void verify_builtin(Verifier *verifier, const Builtin *builtin) {
    vec_each (argument, builtin->arguments) verify_expr(verifier, argument->value);
}

static void verify_aggregator(Verifier *verifier, const AggregatorCall *call, const IrLocal *row) {
    verify_as(verifier, call->initial, call->state->type);
    verify_as(verifier, call->empty, call->value->type);
    enter(verifier, row);
    verify_as(verifier, call->where, of_kind(verifier, TYPE_BOOL));
    EXPECT(call->span, call->add && call->merge && call->arguments.count == call->parameters.count &&
                           (call->empty || !call->where));
    for (size_t i = 0; i < call->arguments.count; i++) {
        const Type *given = call->arguments.items[i]->type, *wanted = call->parameters.items[i]->type;
        verify_expr(verifier, call->arguments.items[i]);
        EXPECT(call->span, given == wanted || (given->item == wanted && call->empty));
    }
    verifier->scope.items[0] = call->state;
    verify_as(verifier, call->result, call->value->type);
    enter(verifier, call->other);
    verify_as(verifier, call->merge, NULL);
    verifier->scope.count = 1;
    vec_each (parameter, call->parameters) enter(verifier, *parameter);
    verify_as(verifier, call->remove, NULL);
    verifier->has_row = true;
    verify_as(verifier, call->add, NULL);
    verifier->has_row = false;
    verifier->scope.count = 0;
}

static void verify_aggregation(Verifier *verifier, const Node *node) {
    const Aggregation *aggregation = node->aggregation;
    vec_each (call, aggregation->calls) verify_aggregator(verifier, call, aggregation->row);
    vec_each (call, aggregation->calls) enter(verifier, call->value);
    enter(verifier, node->kind == NODE_RUNNING ? aggregation->row : aggregation->key);
    enter(verifier, aggregation->window_start);
    enter(verifier, aggregation->window_end);
    verify_as(verifier, aggregation->output, node->row);
    verifier->scope.count = 0;
}

static void verify_operator(Verifier *verifier, const Node *node) {
    const Operator *user = node->user_operator;
    for (size_t i = 0; i < user->keys.count; i++)
        verify_lambda(verifier, user->keys.items[i], node->inputs.items[i]->row, user->key->type);
    vec_each (state, user->states) {
        verify_as(verifier, state->initial, state->local->type);
        verify_as(verifier, state->ttl, of_kind(verifier, TYPE_DURATION));
    }
    vec_each (state, user->states) enter(verifier, state->local);
    enter(verifier, user->key);
    enter(verifier, user->watermark);
    verifier->has_row = true;
    for (size_t i = 0; i < node->inputs.count; i++)
        verify_lambda(verifier, user->on_row.items[i], node->inputs.items[i]->row, NULL);
    IrLambda events[] = {user->on_timer, user->on_clock, user->on_watermark, user->on_open, user->on_close};
    for (size_t i = 0; i < DF_COUNT(events); i++)
        verify_lambda(verifier, events[i], of_kind(verifier, TYPE_TIMESTAMP), NULL);
    verifier->has_row = false;
    verifier->scope.count = 0;
}

static void verify_node(Verifier *verifier, const Node *node) {
    Span span = node->call.span;
    EXPECT(span, is_concrete(node->row) && node->declaration && !span.file->is_library);
    vec_each (input, node->inputs) {
        EXPECT(span, (*input)->id < node->id && verifier->graph->nodes.items[(*input)->id] == *input);
        EXPECT(span, node->kind != NODE_UNION || (*input)->row == node->row);
    }
    const Type *input = node->inputs.count ? node->inputs.items[0]->row : NULL;
    verify_lambda(verifier, node->key, node->row, NULL);
    verify_lambda(verifier, node->function, input, node->kind == NODE_MAP ? node->row : NULL);
    verify_lambda(verifier, node->sink_key, input, NULL);
    verify_lambda(verifier, node->partition_by, input, NULL);
    if (node->right_key.body) {
        verify_lambda(verifier, node->right_key, node->inputs.items[1]->row, NULL);
        EXPECT(span, type_required(node->right_key.body->type) == type_required(node->function.body->type));
    }
    verify_builtin(verifier, &node->call);
    verify_builtin(verifier, &node->window);
    verify_builtin(verifier, &node->format);
    verify_as(verifier, node->parallelism, of_kind(verifier, TYPE_INT));
    if (node->aggregation) verify_aggregation(verifier, node);
    if (node->user_operator) verify_operator(verifier, node);
}

static void verify_step(Verifier *verifier, const TestStep *step) {
    verify_as(verifier, step->value, step->param ? step->param->type : NULL);
    if (step->kind == TEST_EXPECT) verify_lambda(verifier, step->written, step->node->row, step->value->type->item);
}

const char *verify_graph(df_arena *arena, const Graph *graph) {
    Verifier verifier = {.arena = arena, .graph = graph};
    vec_each (global, graph->globals) {
        verify_as(&verifier, (*global)->value, (*global)->type);
        verifier.visible_globals++;
    }
    vec_each (node, graph->nodes) verify_node(&verifier, *node);
    vec_each (requirement, graph->requirements) {
        verify_as(&verifier, requirement->condition, of_kind(&verifier, TYPE_BOOL));
        verify_as(&verifier, requirement->message, of_kind(&verifier, TYPE_STRING));
    }
    verify_builtin(&verifier, &graph->job);
    vec_each (test, graph->tests) {
        vec_each (step, test->steps) verify_step(&verifier, step);
    }
    return verifier.problem;
}
