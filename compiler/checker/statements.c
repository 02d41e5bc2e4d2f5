#include "compiler/checker/statements.h"

#include "compiler/checker/build.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/limits.h"
#include "compiler/checker/names.h"
#include "compiler/checker/narrowing.h"
#include "compiler/checker/operators.h"
#include "compiler/checker/resolve.h"
#include "compiler/checker/substitute.h"

/* A call that stands as a statement, and what it does if it is one of those that change something. */
typedef struct CallStatement {
    const AstExpr *call;
    const IrStatement *effect;
} CallStatement;

/* One pair of braces. */
typedef struct Block {
    Outlets *returns;
    IrStatements statements;
    Table declared; /* Bindings by name. */
    bool has_returned;
} Block;

const Type *finish_outlets(Checker *checker, Outlets *outlets, const char *what) {
    if (outlets->declared || !outlets->statements.count) return outlets->declared;
    const Type *type = scalar(checker, TYPE_UNKNOWN);
    vec_each (each, outlets->statements)
        type = require_common_type(checker, type, (*each)->value->type, what, (*each)->value->span);
    vec_each (each, outlets->statements) {
        (*each)->value = settle(checker, convert(checker, (*each)->value, type));
        type = (*each)->value->type;
    }
    return type;
}

static IrStatement *add(Checker *checker, Block *block, IrStatementKind kind, Span span, const IrExpr *value) {
    IrStatement *statement = new_statement(checker, kind, span, value);
    vec_push(checker->arena, &block->statements, statement);
    return statement;
}

static IrStatement *add_outlet(Checker *checker, Block *block, Outlets *outlets, IrStatementKind kind, Span span,
                               Value value) {
    const Type *declared = outlets->declared;
    const IrExpr *data;
    if (declared && type_is_data(declared)) {
        data = conform(checker, value, declared, span).ir;
    } else {
        /* A stream in each branch of an `if` is one mistake. */
        bool is_known = outlets->statements.count && type_is_error(outlets->statements.items[0]->value->type);
        data = is_known ? build_error(checker, span) : require_data(checker, value, span);
    }
    IrStatement *statement = add(checker, block, kind, span, data);
    vec_push(checker->arena, &outlets->statements, statement);
    return statement;
}

/* Names. */

static const IrExpr *declare_local(Checker *checker, Block *block, AstName name, const IrExpr *value, bool is_mutable) {
    IrLocal *local = new_local(checker, name.text, value->type);
    local->is_mutable = is_mutable;
    add(checker, block, IR_DECLARE, name.span, value)->local = local;
    return build_local(checker, local, name.span);
}

static void declare_name(Checker *checker, Block *block, Binding *binding) {
    const Binding *earlier = table_find_name(&block->declared, binding->name.text);
    if (earlier)
        report_duplicate(checker, "a variable", binding->name, earlier->name.span);
    else
        table_add_name(checker->arena, &block->declared, binding->name.text, binding);
}

/* Hides each `var` behind a constant with its present value, for a stream or a function that outlasts the statement.
 * In a staged block that value is found by running a copy of the statements so far. */
static void freeze_variables(Checker *checker, Block *block, bool is_staged) {
    for (const Binding *binding = checker->scope.bindings; binding; binding = binding->outer) {
        const IrExpr *variable = binding->value.ir;
        bool is_running =
            binding->is_mutable || (is_staged && binding->value.kind == VALUE_DATA && variable->kind == IR_LOCAL);
        if (!is_running || find_value(checker, binding->name.text).binding != binding) continue;
        if (is_staged) {
            Block replay = {0};
            vec_each (statement, block->statements) vec_push(checker->arena, &replay.statements, *statement);
            add(checker, &replay, IR_RETURN, variable->span, variable);
            const IrExpr *last =
                copy_expr(checker, build_block_of(checker, variable->type, variable->span, replay.statements));
            bind_staged(checker, binding->name, data_value(last));
        } else {
            const IrExpr *copy = declare_local(checker, block, binding->name, variable, false);
            bind_name(checker, binding->name, data_value(copy), binding->is_broken);
        }
    }
}

static Value check_frozen(Checker *checker, Block *block, const AstExpr *expr, const Type *type, bool is_staged) {
    const Binding *bindings = checker->scope.bindings;
    if (!is_staged || block->statements.count) freeze_variables(checker, block, is_staged);
    Value value = check_initializer(checker, expr, type);
    checker->scope.bindings = bindings;
    return value;
}

static void check_let(Checker *checker, Block *block, const AstStatement *let, bool is_staged) {
    size_t mistakes = checker->mistakes;
    const Type *type = let->type ? resolve_type(checker, let->type) : NULL;
    bool is_function = let->value->kind == AST_LAMBDA;
    Value value = is_staged || is_function ? check_frozen(checker, block, let->value, type, is_staged)
                                           : check_initializer(checker, let->value, type);
    if (value.kind == VALUE_FUNCTION && !is_staged && !is_function && checker->mistakes == mistakes)
        value = check_frozen(checker, block, let->value, type, false);

    if (value.kind == VALUE_DATA && !is_staged) value.ir = declare_local(checker, block, let->name, value.ir, false);
    declare_name(checker, block,
                 is_staged ? bind_staged(checker, let->name, value)
                           : bind_name(checker, let->name, value, checker->mistakes != mistakes));
}

static void check_var(Checker *checker, Block *block, const AstStatement *var) {
    size_t mistakes = checker->mistakes;
    const IrExpr *value = var->type ? check_data_as(checker, var->value, resolve_data_type(checker, var->type))
                                    : check_settled(checker, var->value);
    Value local = data_value(declare_local(checker, block, var->name, value, true));
    Binding *binding = bind_name(checker, var->name, local, checker->mistakes != mistakes);
    binding->is_mutable = true;
    declare_name(checker, block, binding);
}

/* Assignment. */

bool require_place(Checker *checker, const IrExpr *place) {
    const IrExpr *root = place;
    while (root->kind == IR_FIELD || root->kind == IR_INDEX || root->kind == IR_NARROWED || root->kind == IR_UNWRAP)
        root = root->operands.items[0];
    if (root->kind == IR_LOCAL && root->local->is_mutable) return true;
    if (root->kind == IR_FAULT) return false;
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, place->span, "%s cannot be changed", quoted(checker, place->span));
    diag_hint(diag, "only a `var` or state can be: copy it into one, as in `var copy = x`");
    return false;
}

static const IrExpr *check_place(Checker *checker, const AstExpr *expr) {
    const IrExpr *place = check_settled(checker, expr);
    if (type_is_error(place->type) || !require_place(checker, place)) return build_error(checker, expr->span);
    return place;
}

static const Type *stored_type(const IrExpr *place) {
    const Type *container = place->kind == IR_INDEX ? place->operands.items[0]->type : NULL;
    return container ? container->item : place->type;
}

static void check_assignment(Checker *checker, Block *block, const AstStatement *assignment) {
    const IrExpr *read = check_place(checker, assignment->place);
    /* Narrowing says what a place holds, not what it may be given. */
    const IrExpr *place = read->kind == IR_NARROWED ? read->operands.items[0] : read;
    const Type *type = stored_type(place);
    const IrExpr *value;
    if (assignment->kind == AST_STATEMENT_ASSIGN) {
        value = check_data_as(checker, assignment->value, type);
    } else {
        IrKind kind = assignment->kind == AST_STATEMENT_ADD_TO ? IR_ADD : IR_SUBTRACT;
        const IrExpr *change = check_loose(checker, assignment->value, type);
        value = apply_arithmetic(checker, kind, copy_expr(checker, read), change, type, assignment->span);
        value = convert(checker, value, type);
    }
    add(checker, block, IR_ASSIGN, assignment->span, value)->place = place;
    forget_place(checker, assignment->place);
}

/* Calls. */

Value statement_value(Checker *checker, const AstExpr *call, IrStatement *statement) {
    CallStatement *current = checker->task->statement;
    if (current && current->call == call) {
        current->effect = statement;
        return data_value(build_placeholder(checker, unit_type(checker), statement->span));
    }
    Diag *diag =
        report(checker, RULE_TYPE_MISMATCH, statement->span, "this call changes something, and gives no value");
    diag_hint(diag, "write it as a statement of its own");
    return error_value(checker, statement->span);
}

static void check_call_statement(Checker *checker, Block *block, const AstExpr *call) {
    CallStatement current = {.call = call}, *outer = checker->task->statement;
    checker->task->statement = &current;
    const IrExpr *value = check_settled(checker, call);
    checker->task->statement = outer;
    if (current.effect)
        vec_push(checker->arena, &block->statements, current.effect);
    else
        add(checker, block, IR_EVALUATE, call->span, value);
}

/* Control. */

static void check_statement(Checker *checker, Block *block, const AstStatement *statement);

static Block check_inner_block(Checker *checker, Outlets *returns, const AstBlock *syntax) {
    Block block = {.returns = returns};
    if (!syntax || !descend(checker, syntax->span)) return block;
    const Binding *bindings = checker->scope.bindings;
    vec_each (statement, syntax->statements) check_statement(checker, &block, *statement);
    checker->scope.bindings = bindings;
    checker->depth--;
    return block;
}

static void check_branch(Checker *checker, Block *block, const AstStatement *branch) {
    Task *task = checker->task;
    Condition condition = check_condition(checker, branch->value);
    task->facts = condition.when_true;
    Block body = check_inner_block(checker, block->returns, branch->body);
    const Fact *after_body = task->facts;
    task->facts = condition.when_false;
    Block otherwise = check_inner_block(checker, block->returns, branch->otherwise);
    if (!body.has_returned)
        task->facts = otherwise.has_returned ? after_body : facts_in_common(checker, after_body, task->facts);

    IrStatement *statement = add(checker, block, IR_BRANCH, branch->span, condition.ir);
    statement->body = body.statements;
    statement->otherwise = otherwise.statements;
    block->has_returned |= body.has_returned && otherwise.has_returned;
}

static const Type *item_type(Checker *checker, const IrExpr *list) {
    const Type *type = list->type;
    if (type->kind == TYPE_LIST) return type->item;
    if (type_required(type)->kind == TYPE_LIST) {
        report_maybe_null(checker, list);
    } else if (!type_is_error(type)) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, list->span, "`for` needs a list, but found `%s`",
                            name_of(checker, type));
        diag_hint(diag, "go over a map with `keys(m)` or `values(m)`, and over numbers with `range(from, to)`");
    }
    return scalar(checker, TYPE_ERROR);
}

static void check_for(Checker *checker, Block *block, const AstStatement *loop) {
    const IrExpr *list = check_settled(checker, loop->value);
    IrStatement *statement = add(checker, block, IR_FOR, loop->span, list);
    statement->local = new_local(checker, loop->name.text, item_type(checker, list));
    forget_assigned_in(checker, loop->body);

    const Fact *facts = checker->task->facts;
    const Binding *bindings = checker->scope.bindings;
    bind_name(checker, loop->name, data_value(build_local(checker, statement->local, loop->name.span)), false);
    statement->body = check_inner_block(checker, block->returns, loop->body).statements;
    checker->scope.bindings = bindings;
    checker->task->facts = facts;
}

static const IrExpr *nothing(Checker *checker, Span span) {
    return build_leaf(checker, IR_RECORD, unit_type(checker), span);
}

static void add_return(Checker *checker, Block *block, Value value, Span span) {
    add_outlet(checker, block, block->returns, IR_RETURN, span, value);
    block->has_returned = true;
}

static Value check_returned(Checker *checker, const Block *block, const AstStatement *statement) {
    if (!statement->value) return data_value(nothing(checker, statement->span));
    return check_expr(checker, statement->value, block->returns->declared);
}

static void check_emit(Checker *checker, Block *block, const AstStatement *emit) {
    Outlets *emits = checker->scope.handler ? checker->scope.handler->emits : NULL;
    Value row = check_expr(checker, emit->value, emits ? emits->declared : NULL);
    if (emits) {
        add_outlet(checker, block, emits, IR_EFFECT, emit->span, row)->effect = IR_EMIT;
        return;
    }
    Diag *diag = report(checker, RULE_SYNTAX, emit->span, "`emit` stands only in the handlers of an `operator`");
    diag_hint(diag, "a function gives its value with `return`");
    block->has_returned = true;
}

static void check_statement(Checker *checker, Block *block, const AstStatement *statement) {
    switch (statement->kind) {
    case AST_STATEMENT_LET: check_let(checker, block, statement, false); break;
    case AST_STATEMENT_VAR: check_var(checker, block, statement); break;
    case AST_STATEMENT_ASSIGN:
    case AST_STATEMENT_ADD_TO:
    case AST_STATEMENT_TAKE_FROM: check_assignment(checker, block, statement); break;
    case AST_STATEMENT_CALL: check_call_statement(checker, block, statement->value); break;
    case AST_STATEMENT_IF: check_branch(checker, block, statement); break;
    case AST_STATEMENT_FOR: check_for(checker, block, statement); break;
    case AST_STATEMENT_RETURN:
        add_return(checker, block, check_returned(checker, block, statement), statement->span);
        break;
    case AST_STATEMENT_EMIT: check_emit(checker, block, statement); break;
    }
}

/* Bodies. */

static const IrExpr *finish_body(Checker *checker, const Block *block, Span span) {
    const Type *type = finish_outlets(checker, block->returns, "the results");
    if (!type) type = unit_type(checker);
    if (!block->has_returned && type != unit_type(checker) && !type_is_error(type)) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, (Span){span.file, span.end - 1, span.end},
                            "the function can end here without returning `%s`", name_of(checker, type));
        diag_hint(diag, "end it with `return`");
    }
    return type_is_data(type) ? build_block_of(checker, type, span, block->statements) : build_error(checker, span);
}

/* Only a `let` or a `return` at the top of a staged block can add to the graph. */
static void check_outside_graph(Checker *checker, Block *block, const AstStatement *statement) {
    const Declaration *declaration = checker->task->declaration;
    checker->task->declaration = NULL;
    check_statement(checker, block, statement);
    checker->task->declaration = declaration;
}

Value check_function_block(Checker *checker, const AstBlock *syntax, const Type *result, bool is_staged) {
    Outlets returns = {.declared = result};
    Block block = {.returns = &returns};
    vec_each (each, syntax->statements) {
        const AstStatement *statement = *each;
        if (statement->kind == AST_STATEMENT_LET) {
            check_let(checker, &block, statement, is_staged && !returns.statements.count);
        } else if (statement->kind == AST_STATEMENT_RETURN && !returns.statements.count) {
            if (is_staged && block.statements.count) freeze_variables(checker, &block, true);
            Value value = check_returned(checker, &block, statement);
            if (result && !type_is_data(result)) return conform(checker, value, result, statement->span);
            if (!result && value.kind != VALUE_DATA) return value;
            add_return(checker, &block, value, statement->span);
        } else {
            check_outside_graph(checker, &block, statement);
        }
    }
    return data_value(finish_body(checker, &block, syntax->span));
}

const IrExpr *check_handler_block(Checker *checker, const AstBlock *syntax, Handler *handler) {
    Outlets returns = {.declared = unit_type(checker)};
    const Fact *facts = checker->task->facts;
    checker->scope.handler = handler;
    Block block = check_inner_block(checker, &returns, syntax);
    checker->scope.handler = NULL;
    checker->task->facts = facts;
    return build_block_of(checker, returns.declared, syntax->span, block.statements);
}
