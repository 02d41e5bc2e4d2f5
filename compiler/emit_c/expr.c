#include "compiler/emit_c/scope.h"

#include <assert.h>
#include <string.h>

/* A longer operand gets a variable of its own, and a longer check gets braces. */
enum { LONGEST_OPERAND = 160, LONGEST_CHECK = 100 };

void scope_enter(Scope *scope, Span span) {
    if (span.file && !span.file->is_library) scope->place = span;
}

Scope scope_new(Emitter *out, Span place) {
    Scope scope = {.out = out, .fault = &out->current->fault, .shares_from = SHARES_NOTHING};
    scope_enter(&scope, place);
    return scope;
}

Scope scope_inside(const Scope *scope) {
    Scope inner = *scope;
    inner.shares_from = SHARES_NOTHING;
    inner.state = NULL;
    inner.hint = NULL;
    return inner;
}

Binding *binding_of(Emitter *out, const IrLocal *local) {
    void **binding = emitter_memory(out, "local", local);
    if (!*binding) *binding = DF_NEW(out->arena, Binding);
    return *binding;
}

void emit_bind(Emitter *out, const IrLocal *local, const char *place) {
    *binding_of(out, local) = (Binding){.place = *place == '*' ? c_text(out, "(%s)", place) : place};
}

const char *emit_variable(Emitter *out, const Type *type, const char *name, const char *value) {
    const char *declared_type = c_type(out, type), *variable = c_local(out, name);
    if (value)
        emit_line(out, "%s %s = %s;", declared_type, variable, c_bare(out, value));
    else
        emit_line(out, "%s %s;", declared_type, variable);
    emit_declared(out, variable);
    return variable;
}

const char *declare_result(const Scope *scope, const Type *type, const char *name, const char *value) {
    const char *variable = emit_variable(scope->out, type, scope->hint ? scope->hint->name : name, value);
    if (scope->hint) scope->hint->variable = variable;
    return variable;
}

const char *declare_out_result(const Scope *scope, const Type *type, const char *name) {
    return declare_result(scope, type, name, c_zero(scope->out, type));
}

const char *make_simple(Emitter *out, const Type *type, const char *name, const char *value) {
    bool is_text_literal = strncmp(value, "DF_STR(\"", 8) == 0 && strcmp(skip_literal(value + 7), ")") == 0;
    return is_text_literal || !strpbrk(value, "([ ") ? value : emit_variable(out, type, name, value);
}

void write_check(const Scope *scope, const char *call) {
    Emitter *out = scope->out;
    scope->fault->is_used = true;
    bool is_caught = scope->fault != &out->current->fault;
    const char *jump = scope->place.file && !is_caught
                           ? c_text(out, "DF_FAULT_AT(context, %s)", c_place(out, scope->place))
                           : c_text(out, "goto %s", scope->fault->name);
    if (call && strlen(call) + strlen(jump) <= LONGEST_CHECK) {
        emit_line(out, "if (!%s) %s;", call, jump);
        return;
    }
    if (call) emit_open(out, "if (!%s)", call);
    emit_line(out, "%s;", jump);
    if (call) emit_close(out, "");
}

bool emit_fault_label(Emitter *out) {
    if (out->current->fault.is_used) emit_line(out, "fault:");
    return out->current->fault.is_used;
}

const char *c_some(Emitter *out, const Type *optional, const char *value) {
    return c_text(out, "(%s){%s, true}", c_type(out, optional), c_bare(out, value));
}

const char *c_null(Emitter *out, const Type *optional) {
    return c_text(out, "(%s){.present = false}", c_type(out, optional));
}

const char *c_zero(Emitter *out, const Type *type) {
    return type->kind < TYPE_OPTIONAL && !type_is_text(type) ? "0" : c_text(out, "(%s){}", c_type(out, type));
}

const char *c_join(Emitter *out, Texts parts, const char *separator) {
    size_t size = 1;
    vec_each (part, parts) size += strlen(*part) + strlen(separator);
    char *joined = df_arena_zeroed(out->arena, size), *end = joined;
    vec_each (part, parts) end = stpcpy(part == parts.items ? end : stpcpy(end, separator), *part);
    return joined;
}

const char *c_global(Emitter *out, const IrGlobal *global) {
    void **name = emitter_memory(out, "global", global);
    if (!*name) {
        *name = (void *)c_name(out, global->is_param ? "param" : "constant", global->name);
        emit_begin(out);
        emit_line(out, "static %s %s;", c_type(out, global->type), (const char *)*name);
        emit_end(out);
    }
    return *name;
}

bool emitter_uses_global(Emitter *out, const IrGlobal *global) { return *emitter_memory(out, "global", global); }

static bool type_holds(const Type *type, const Type *wanted) {
    for (size_t i = 0; i < type->field_count; i++)
        if (type_holds(type->fields[i].type, wanted)) return true;
    return type == wanted || (type->item && type_holds(type->item, wanted)) ||
           (type->key && type_holds(type->key, wanted));
}

/* Whether a list or a map in a value of type `from` could become part of a value of type `to`. */
static bool can_pass(const Type *from, const Type *to) {
    for (size_t i = 0; i < from->field_count; i++)
        if (can_pass(from->fields[i].type, to)) return true;
    return (type_is_collection(from) && type_holds(to, from)) || (from->item && can_pass(from->item, to)) ||
           (from->key && can_pass(from->key, to));
}

static Scope operand_scope(const Scope *scope, const IrExpr *expr, size_t index) {
    Scope inner = scope_inside(scope);
    if (scope->shares_from != SHARES_NOTHING && can_pass(expr->operands.items[index]->type, expr->type))
        inner.shares_from = scope->shares_from;
    inner.state = scope->state;
    return inner;
}

static const char *write_part(const Scope *scope, const IrExpr *part) {
    const char *value = write_value(scope, part);
    return strlen(value) > LONGEST_OPERAND ? declare_result(scope, part->type, "part", value) : value;
}

const char *write_operand(const Scope *scope, const IrExpr *expr, size_t index) {
    Scope inner = operand_scope(scope, expr, index);
    return write_part(&inner, expr->operands.items[index]);
}

const char *write_simple_operand(const Scope *scope, const IrExpr *expr, size_t index) {
    const Type *type = expr->operands.items[index]->type;
    const char *name = type->kind == TYPE_OPTIONAL ? "maybe" : type_is_collection(type) ? "items" : "value";
    return make_simple(scope->out, type, name, write_operand(scope, expr, index));
}

static const char *write_record(const Scope *scope, const IrExpr *expr) {
    Emitter *out = scope->out;
    Texts fields = {0};
    for (size_t i = 0; i < expr->operands.count; i++) {
        Scope inner = operand_scope(scope, expr, i);
        inner.hint = &(Hint){.name = expr->type->fields[i].name};
        const char *value = c_bare(out, write_part(&inner, expr->operands.items[i]));
        vec_push(out->arena, &fields, c_text(out, ".%s = %s", c_field(out, expr->type, i), value));
    }
    return c_text(out, "(%s){%s}", c_type(out, expr->type), c_join(out, fields, ", "));
}

static const char *write_let(const Scope *scope, const IrExpr *expr) {
    Scope inner = operand_scope(scope, expr, 0);
    write_binding(&inner, expr->local, expr->operands.items[0], true);
    return write_value(scope, expr->operands.items[1]);
}

static const char *write_fault(const Scope *scope, const IrExpr *expr) {
    Emitter *out = scope->out;
    emit_line(out, "df_fault_text(context, %s);", write_operand(scope, expr, 0));
    write_check(scope, NULL);
    return c_zero(out, expr->type);
}

static const char *write_length(const Scope *scope, const IrExpr *expr) {
    const char *elements = c_elements(scope->out, expr->operands.items[0]->type, write_operand(scope, expr, 0));
    return c_text(scope->out, "%s.count", elements);
}

static const char *write_hash(const Scope *scope, const IrExpr *expr) {
    const char *hash = c_hash(scope->out, expr->operands.items[0]->type, write_operand(scope, expr, 0));
    return c_text(scope->out, "((int64_t)%s)", hash);
}

static const char *write_computation(const Scope *scope, const IrExpr *expr) {
    Emitter *out = scope->out;
    switch (expr->kind) {
    case IR_CONSTANT: break; /* Always folded. */
    case IR_NULL: return c_null(out, expr->type);
    case IR_GLOBAL: return c_global(out, expr->global);
    case IR_RECORD: return write_record(scope, expr);
    case IR_LIST: return write_list(scope, expr);
    case IR_MAP: return write_map(scope, expr);
    case IR_LOCAL:
    case IR_FIELD:
    case IR_INDEX:
    case IR_UNWRAP:
    case IR_NARROWED: return write_access(scope, expr);
    case IR_SOME: return c_some(out, expr->type, write_operand(scope, expr, 0));
    case IR_IS_NULL: return c_text(out, "(!%s.present)", write_operand(scope, expr, 0));
    case IR_COALESCE: return write_coalesce(scope, expr);
    case IR_TRY: return write_try(scope, expr);
    case IR_IF: return write_if(scope, expr);
    case IR_AND:
    case IR_OR:
    case IR_NOT: return write_logic(scope, expr);
    case IR_NEGATE ... IR_ROUND: return write_primitive(scope, expr);
    case IR_EQUAL ... IR_GREATER_EQUAL: return write_comparison(scope, expr);
    case IR_CONTAINS: return write_contains(scope, expr);
    case IR_CONVERT: return write_conversion(scope, expr);
    case IR_CONCAT: return write_concat(scope, expr);
    case IR_HASH: return write_hash(scope, expr);
    case IR_LENGTH: return write_length(scope, expr);
    case IR_KEYS:
    case IR_VALUES:
    case IR_UNSORTED_KEYS: return write_listing(scope, expr);
    case IR_EACH_MAP ... IR_EACH_SORT_BY: return write_each(scope, expr);
    case IR_CALL: return write_call(scope, expr);
    case IR_LET: return write_let(scope, expr);
    case IR_BLOCK: return write_block(scope, expr);
    case IR_FAULT: return write_fault(scope, expr);
    case IR_ROW_TIME: return "stamp.time";
    case IR_ROW_POSITION: return "stamp.position";
    }
    assert(!"an expression of no known kind");
    return NULL;
}

/* What is already in the state is not copied, so a value that is put together from parts is copied part by part. */
static const char *write_for_state(Scope *scope, const IrExpr *expr) {
    if (expr->kind == IR_RECORD || expr->kind == IR_SOME || expr->kind == IR_IF) return write_computation(scope, expr);
    bool is_there = root_of(expr) == scope->state;
    scope->state = NULL;
    if (is_there) return write_computation(scope, expr);
    *scope = scope_inside(scope);
    return c_keep(scope->out, expr->type, "state_arena", write_computation(scope, expr));
}

const char *write_value(const Scope *scope, const IrExpr *expr) {
    Scope inner = *scope;
    scope_enter(&inner, expr->span);
    if (inner.shares_from != SHARES_NOTHING && !type_has_collections(expr->type)) inner.shares_from = SHARES_NOTHING;
    if (inner.state && !type_has_pointers(expr->type)) inner.state = NULL;

    const char *folded = write_folded(&inner, expr);
    if (folded) return folded;
    return inner.state ? write_for_state(&inner, expr) : write_computation(&inner, expr);
}

const char *emit_expr_at(Emitter *out, const IrExpr *expr, Span use) {
    Scope scope = scope_new(out, use);
    return write_value(&scope, expr);
}

const char *emit_expr(Emitter *out, const IrExpr *expr) { return emit_expr_at(out, expr, expr->span); }
