#include "compiler/lsp/rehearse.h"

#include "compiler/checker/build.h"
#include "compiler/checker/closures.h"
#include "compiler/checker/entities.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/names.h"
#include "compiler/checker/resolve.h"
#include "compiler/checker/statements.h"
#include "compiler/checker/streams.h"

static Value stand_in(Checker *checker, const Type *type, Span span) {
    if (!type_is_stream(type) || type->kind == TYPE_WINDOWED) return placeholder_value(checker, type, span);
    Value value = broken_source(checker, type->item);
    Node *node = &value.stream->node;
    node->is_table = type->kind == TYPE_TABLE;
    if (type->key)
        node->key = (IrLambda){new_local(checker, "it", type->item), build_placeholder(checker, type->key, span)};
    return value;
}

/* Each type parameter is the record that constrains it, or else unknown. */
static const Type **stand_in_types(Checker *checker, const Entity *entity) {
    size_t count = entity->ast->generics.count;
    const Type **types = DF_NEW_ARRAY(checker->arena, const Type *, count);
    for (size_t i = 0; i < count; i++) {
        const Type *record = instantiate_type(checker, entity->signature.variables[i]->item, types);
        types[i] = record ? record : scalar(checker, TYPE_ERROR);
    }
    return types;
}

static void rehearse(Checker *checker, Entity *entity) {
    const AstDeclaration *ast = entity->ast;
    Task task = {.entity = entity, .mistakes = checker->mistakes, .is_trial = true};
    checker->task = &task;
    const Type **types = stand_in_types(checker, entity);
    Entered entered = enter_expansion(checker, entity, types, (Span){0});
    for (size_t i = 0; i < ast->parameters.count; i++) {
        AstName name = ast->parameters.items[i].name;
        const Type *type = instantiate_type(checker, entity->signature.parameters[i], types);
        bind_name(checker, name, stand_in(checker, type, name.span), false);
    }
    const Type *result = instantiate_type(checker, entity->signature.result, types);
    if (ast->body)
        check_function_block(checker, ast->body, result, true);
    else
        check_expr(checker, ast->value, result);
    leave_expansion(checker, entered);
    checker->task = NULL;
}

void rehearse_functions(Checker *checker) {
    Diags *diags = checker->diags, unheard = {.arena = checker->arena};
    checker->diags = &unheard;
    vec_each (module, checker->modules) {
        vec_each (entity, (*module)->entities) {
            if ((*entity)->ast->kind == AST_FUNCTION && (*entity)->is_staged) rehearse(checker, *entity);
        }
    }
    checker->diags = diags;
}
