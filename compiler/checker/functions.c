#include "compiler/checker/functions.h"

#include <assert.h>
#include <string.h>

#include "compiler/base/words.h"
#include "compiler/checker/attributes.h"
#include "compiler/checker/build.h"
#include "compiler/checker/closures.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/entities.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/limits.h"
#include "compiler/checker/modules.h"
#include "compiler/checker/names.h"
#include "compiler/checker/resolve.h"
#include "compiler/checker/statements.h"
#include "compiler/checker/substitute.h"

static bool any_has(const Type *const *types, size_t count, uint32_t traits) {
    for (size_t i = 0; i < count; i++) {
        if (types[i]->traits & traits) return true;
    }
    return false;
}

bool can_expand(const Call *call) {
    return !call->callee->is_broken &&
           !any_has(call->type_arguments, call->callee->ast->generics.count, TRAIT_HAS_ERROR);
}

/* What a call gives when its callee or its type arguments have a mistake: a placeholder of the declared result. */
static Value broken_result(Checker *checker, const Call *call) {
    const Type *result = instantiate_type(checker, call->callee->signature.result, call->type_arguments);
    for (size_t i = 0; i < call->argument_count; i++) {
        if (call->arguments[i].value.kind == VALUE_FUNCTION)
            check_closure_for_findings(checker, call->arguments[i].value.closure);
    }
    return result ? placeholder_value(checker, result, call->span) : error_value(checker, call->span);
}

/* Of the function whose expansion is current. */
static Value check_body(Checker *checker, bool is_staged) {
    const Expansion *expansion = checker->scope.expansion;
    const AstDeclaration *ast = expansion->entity->ast;
    const Type *result = instantiate_type(checker, expansion->entity->signature.result, expansion->type_arguments);
    if (ast->body) return check_function_block(checker, ast->body, result, is_staged);
    Value value = result ? check_as(checker, ast->value, result) : check_expr(checker, ast->value, NULL);
    return value.kind == VALUE_DATA ? data_value(settle(checker, value.ir)) : value;
}

/* Instances. */

static void describe_extern(Checker *checker, const Entity *entity, IrFunction *function) {
    const AstAttribute *runtime = find_attribute(entity, "runtime");
    function->result = entity->signature.result ? entity->signature.result : unit_type(checker);
    if (runtime) {
        function->kind = IR_FUNCTION_RUNTIME;
        function->symbol = attribute_text(runtime, NULL);
        function->header = attribute_text(runtime, "header");
        function->faults = attribute_flag(runtime, "faults");
    } else {
        function->kind = IR_FUNCTION_EXTERN;
        function->symbol = function->name;
        function->c_path = path_beside(checker->arena, entity->ast->span.file, entity->ast->text.text);
    }
}

static void bind_parameters(Checker *checker, const Entity *entity, IrFunction *function, const Type **type_arguments) {
    for (size_t i = 0; i < entity->ast->parameters.count; i++) {
        AstName name = entity->ast->parameters.items[i].name;
        const Type *type = instantiate_type(checker, entity->signature.parameters[i], type_arguments);
        const IrLocal *local = new_local(checker, name.text, type);
        vec_push(checker->arena, &function->parameters, local);
        Value value = type_is_data(type) ? data_value(build_local(checker, local, name.span))
                                         : placeholder_value(checker, type, name.span);
        bind_name(checker, name, value, false);
    }
}

/* The body is NULL if what it gives is not data. */
static Instance *new_instance(Checker *checker, Entity *entity, const Type **type_arguments, Span use) {
    const AstDeclaration *ast = entity->ast;
    Instance *instance = DF_NEW(checker->arena, Instance);
    IrFunction *function = &instance->function;
    *function = (IrFunction){.name = ast->name.text, .id = checker->function_count++, .span = ast->name.span};

    Task *outer = checker->task;
    Task task = {.outer = outer,
                 .entity = outer->entity,
                 .mistakes = checker->mistakes,
                 .instance = instance,
                 .is_expanding = outer->is_expanding};
    task.is_trial =
        entity->is_inlined || any_has(type_arguments, ast->generics.count, TRAIT_HAS_VARIABLE | TRAIT_HAS_ERROR);
    checker->task = &task;
    Entered entered = enter_expansion(checker, entity, type_arguments, use);
    bind_parameters(checker, entity, function, type_arguments);
    if (ast->kind == AST_EXTERN) {
        describe_extern(checker, entity, function);
    } else {
        Value value = check_body(checker, false);
        function->body = value.kind == VALUE_DATA ? value.ir : NULL;
        function->result = function->body ? function->body->type : scalar(checker, TYPE_ERROR);
    }
    leave_expansion(checker, entered);
    checker->task = outer;
    vec_each (stream, task.streams_used) vec_push(checker->arena, &outer->streams_used, *stream);
    instance->is_broken = checker->mistakes != task.mistakes;
    return instance;
}

static const Instance *find_instance(Checker *checker, Entity *entity, const Type **type_arguments, Span use) {
    size_t key_size = entity->ast->generics.count * sizeof *type_arguments;
    Instance *instance = table_find(&entity->instances, type_arguments, key_size);
    if (instance) {
        checker->mistakes += instance->is_broken;
        return instance;
    }
    /* An instance takes the memory of several expressions. */
    if (checker->task->is_expanding && use.file) spend_nodes(checker, 8, use);
    instance = new_instance(checker, entity, type_arguments, use);
    table_add(checker->arena, &entity->instances, type_arguments, key_size, instance);
    return instance;
}

static Value call_instance(Checker *checker, const Call *call) {
    const Instance *instance = find_instance(checker, call->callee, call->type_arguments, call->span);
    IrExpr *expr = build_leaf(checker, IR_CALL, instance->function.result, call->span);
    expr->function = &instance->function;
    for (size_t i = 0; i < call->argument_count; i++)
        vec_push(checker->arena, &expr->operands, call->arguments[i].value.ir);
    if (call_is_broken(checker, call)) return data_value(expr);

    IrLocals parameters = instance->function.parameters;
    vec_each (each, instance->requirements) {
        add_requirement(checker, (Requirement){call->span,
                                               substitute(checker, each->condition, parameters, expr->operands.items),
                                               substitute(checker, each->message, parameters, expr->operands.items)});
    }
    return data_value(expr);
}

/* Inlining. */

static Value inline_call(Checker *checker, const Call *call) {
    const Entity *callee = call->callee;
    const Declaration *declaration = checker->task->declaration;
    Lets lets = {0};
    Entered entered = enter_expansion(checker, callee, call->type_arguments, call->span);
    if (!callee->is_staged) checker->task->declaration = NULL;
    for (size_t i = 0; i < call->argument_count; i++) {
        AstName name = call_parameter(call, i)->name;
        Value value = call->arguments[i].value;
        if (value.kind == VALUE_DATA && !callee->is_staged) value.ir = lets_add(checker, &lets, name.text, value.ir);
        bind_staged(checker, name, value);
    }
    Value result = check_body(checker, callee->is_staged);
    if (!callee->is_staged) result = data_value(lets_around(&lets, require_data(checker, result, call->span)));
    checker->task->declaration = declaration;
    leave_expansion(checker, entered);

    for (size_t i = 0; i < call->argument_count; i++) {
        Value value = call->arguments[i].value;
        if (value.kind == VALUE_FUNCTION && !value.closure->was_applied && !call_is_broken(checker, call))
            try_function(checker, value.closure);
    }
    if (result.kind != VALUE_DATA) return result;
    /* Blame for its type goes to the call, not to the body. */
    IrExpr *here = DF_NEW(checker->arena, IrExpr);
    *here = *result.ir;
    if (here->kind == IR_LET || here->kind == IR_BLOCK) here->span = call->span;
    return data_value(here);
}

Value call_function(Checker *checker, Call *call) {
    const Entity *callee = call->callee;
    bool is_abstract = any_has(call->type_arguments, callee->ast->generics.count, TRAIT_HAS_VARIABLE);
    if (!can_expand(call) || (is_abstract && callee->signature.result && !callee->is_inlined))
        return broken_result(checker, call);
    return callee->is_inlined ? inline_call(checker, call) : call_instance(checker, call);
}

/* Definitions. */

static bool is_c_name(const char *name) {
    static const char *const KEYWORDS[] = {
        "auto",  "bool",     "break",  "case",   "char",   "const",  "continue", "default", "do",       "double",
        "enum",  "extern",   "float",  "goto",   "inline", "int",    "long",     "main",    "register", "restrict",
        "short", "signed",   "sizeof", "static", "struct", "switch", "typedef",  "typeof",  "union",    "unsigned",
        "void",  "volatile", "while",  "asm",    "else",   "for",    "if",       "return",
    };
    for (size_t i = 0; i < DF_COUNT(KEYWORDS); i++) {
        if (strcmp(name, KEYWORDS[i]) == 0) return false;
    }
    return is_plain_name(name) && strncmp(name, "df_", 3) != 0;
}

static void require_c_type(Checker *checker, const Type *type, Span span) {
    if (type->kind < TYPE_JSON || type_is_error(type)) return;
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, span, "`%s` cannot pass to or from C", name_of(checker, type));
    diag_hint(diag, "an `extern fn` takes and gives numbers, `bool`, `string`, `bytes`, `timestamp` and `duration`");
}

static void require_c_file(Checker *checker, const AstDeclaration *ast) {
    const char *path = path_beside(checker->arena, ast->span.file, ast->text.text);
    const char *problem = why_unreadable(path);
    if (!problem) return;
    Diag *diag = report(checker, RULE_UNKNOWN_NAME, ast->text.span, "cannot read `%s`: %s", path, problem);
    diag_hint(diag, "write the path from the folder of this file");
}

static void define_extern(Checker *checker, const Entity *entity) {
    const AstDeclaration *ast = entity->ast;
    if (!ast->text.text || !ast->type || ast->generics.count) {
        Diag *diag = report(checker, RULE_SYNTAX, ast->name.span,
                            "an `extern fn` needs a result and a C file, and is not generic");
        diag_hint(diag, "write `extern fn %s(x: int) -> int from \"file.c\"`", ast->name.text);
        return;
    }
    require_c_file(checker, ast);
    if (!is_c_name(ast->name.text)) {
        Diag *diag =
            report(checker, RULE_TYPE_MISMATCH, ast->name.span, "`%s` cannot name a function in C", ast->name.text);
        diag_hint(diag, "use ASCII letters, digits and `_`, and neither a keyword of C nor the prefix `df_`");
    }
    for (size_t i = 0; i < ast->parameters.count; i++)
        require_c_type(checker, entity->signature.parameters[i], ast->parameters.items[i].type->span);
    assert(entity->signature.result);
    require_c_type(checker, entity->signature.result, ast->type->span);
}

static bool mentions_graph(const Type *type) {
    if (type->kind != TYPE_FUNCTION) return !type_is_data(type);
    bool mentions = mentions_graph(type->item);
    for (size_t i = 0; i < type->field_count; i++) mentions |= mentions_graph(type->fields[i].type);
    return mentions;
}

void define_function(Checker *checker, Entity *entity) {
    const Signature *signature = &entity->signature;
    entity->is_inlined = entity->is_staged = signature->result && !type_is_data(signature->result);
    for (size_t i = 0; i < entity->ast->parameters.count; i++) {
        entity->is_inlined |= !type_is_data(signature->parameters[i]);
        entity->is_staged |= mentions_graph(signature->parameters[i]);
    }
    if (entity->module->is_library) return;
    if (entity->ast->kind == AST_EXTERN)
        define_extern(checker, entity);
    else if (!find_instance(checker, entity, signature->variables, (Span){0})->function.body)
        entity->is_inlined = entity->is_staged = true;
}
