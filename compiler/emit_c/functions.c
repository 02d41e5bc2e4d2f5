/* Calls, and the functions that they need. One that can fault returns false and takes its result last, as the
 * runtime's do; any other returns its value. It takes the context only if it needs it. */
#include "compiler/emit_c/scope.h"

#include <string.h>

typedef struct Callee {
    const char *name;
    bool takes_context, faults;
} Callee;

static Block write_body(Emitter *out, const IrExpr *body) {
    Block block = {.is_function = true, .depth = 1, .shares_from = SHARES_NOTHING};
    Scope scope = scope_new(out, body->span);
    scope.block = &block;
    const IrStatement *only = &(IrStatement){.kind = IR_RETURN, .span = body->span, .value = body};
    write_statements(&scope, body->kind == IR_BLOCK ? body->statements : (IrStatements){.items = &only, .count = 1},
                     true);

    bool may_just_end = body->type->kind == TYPE_RECORD && !body->type->field_count;
    if (may_just_end) vec_push(out->arena, &block.returns, (Return){.mark = emit_mark(out)});
    return block;
}

/* From the last to the first, since two may share a mark. */
static void write_returns(Emitter *out, const Block *block, const Type *type, const char *result) {
    for (size_t i = block->returns.count; i--;) {
        Return exit = block->returns.items[i];
        const char *value = exit.value ? exit.value : c_zero(out, type);
        emit_seek(out, exit.mark);
        if (result) emit_line(out, "*%s = %s;", result, value);
        emit_line(out, "return %s;", result ? "true" : value);
    }
}

static void write_head(Emitter *out, const IrFunction *function, Callee callee, const char *result) {
    const char *type = c_type(out, function->result);
    Texts parameters = {0};
    if (callee.takes_context) vec_push(out->arena, &parameters, "df_context *context");
    vec_each (local, function->parameters)
        vec_push(out->arena, &parameters,
                 c_text(out, "%s %s", c_type(out, (*local)->type), binding_of(out, *local)->place));
    if (result) vec_push(out->arena, &parameters, c_text(out, "%s *%s", type, result));

    emit_seek(out, &out->current->head);
    emit_origin(out, function->span);
    emit_open(out, "static inline %s %s(%s)", result ? "bool" : type, callee.name,
              parameters.count ? c_join(out, parameters, ", ") : "void");
    vec_each (local, function->parameters) emit_declared(out, binding_of(out, *local)->place);
}

static Callee define_function(Emitter *out, const IrFunction *function) {
    Callee callee = {.name = c_name(out, "fn", function->name)};
    emit_begin_helper(out, callee.name);
    vec_each (local, function->parameters) emit_bind(out, *local, c_local(out, (*local)->name));
    Block block = write_body(out, function->body);
    callee.faults = emit_fault_label(out);
    const char *result = callee.faults ? c_local(out, "result") : NULL;
    if (callee.faults) {
        /* No caller reads this, but a C compiler cannot always tell, and would warn. */
        emit_line(out, "*%s = %s;", result, c_zero(out, function->result));
        emit_line(out, "return false;");
    }
    emit_close(out, "");

    write_returns(out, &block, function->result, result);
    Table mentioned = {0};
    collect_mentions(out->arena, out->current, &mentioned);
    callee.takes_context = table_find_name(&mentioned, "context");
    write_head(out, function, callee, result);
    emit_end(out);
    return callee;
}

static Callee declare_extern(Emitter *out, const IrFunction *function) {
    Callee callee = {.name = c_text(out, "df_extern_%s", function->symbol)};
    Texts parameters = {0};
    vec_each (local, function->parameters) vec_push(out->arena, &parameters, c_type(out, (*local)->type));
    emit_begin_helper(out, callee.name);
    emit_comment(out, "Calls `%s` in %s.", function->symbol, function->c_path);
    emit_line(out, "%s %s(%s);", c_type(out, function->result), callee.name,
              parameters.count ? c_join(out, parameters, ", ") : "void");
    emit_end(out);
    vec_push(out->arena, &out->externs, function);
    return callee;
}

static Callee callee_of(Emitter *out, const IrFunction *function) {
    if (function->kind == IR_FUNCTION_RUNTIME) {
        emit_include(out, function->header);
        return (Callee){function->symbol, true, function->faults};
    }
    Callee **callee = (Callee **)emitter_memory(out, "function", function);
    if (!*callee) {
        *callee = DF_NEW(out->arena, Callee);
        **callee =
            function->kind == IR_FUNCTION_EXTERN ? declare_extern(out, function) : define_function(out, function);
    }
    return **callee;
}

static const char *accept_from_extern(const Scope *scope, const IrFunction *function, const char *call) {
    Emitter *out = scope->out;
    const char *result = declare_result(scope, function->result, function->name, call);
    const char *name = c_string(out, function->name, strlen(function->name));
    TypeKind kind = function->result->kind;
    if (kind == TYPE_BYTES) emit_line(out, "df_accept_bytes(context, &%s);", result);
    if (kind == TYPE_STRING || kind == TYPE_FLOAT)
        write_check(scope,
                    c_text(out, "df_accept_%s(context, %s, &%s)", type_label(out, function->result), name, result));
    return result;
}

const char *write_call(const Scope *scope, const IrExpr *expr) {
    Emitter *out = scope->out;
    const IrFunction *function = expr->function;
    Callee callee = callee_of(out, function);
    Texts arguments = {0};
    if (callee.takes_context) vec_push(out->arena, &arguments, "context");
    for (size_t i = 0; i < expr->operands.count; i++)
        vec_push(out->arena, &arguments, c_bare(out, write_operand(scope, expr, i)));
    const char *result = callee.faults ? declare_out_result(scope, expr->type, function->name) : NULL;
    if (result) vec_push(out->arena, &arguments, c_text(out, "&%s", result));

    const char *call = c_text(out, "%s(%s)", callee.name, c_join(out, arguments, ", "));
    if (function->kind == IR_FUNCTION_EXTERN) return accept_from_extern(scope, function, call);
    if (result) write_check(scope, call);
    return result ? result : call;
}
