/* Blocks and their statements. */
#include "compiler/emit_c/scope.h"

/* For a value that a statement puts in a variable of the current block. */
static Scope scope_for_variable(const Scope *scope) {
    Scope inner = scope_inside(scope);
    const Block *block = scope->block;
    inner.shares_from = block->depth < block->shares_from ? block->depth : block->shares_from;
    return inner;
}

void write_binding(const Scope *scope, const IrLocal *local, const IrExpr *value, bool may_alias) {
    Emitter *out = scope->out;
    Scope inner = *scope;
    inner.hint = &(Hint){.name = local->name};
    const char *text = write_value(&inner, value);
    if (may_alias)
        text = make_simple(out, local->type, local->name, text);
    else if (text != inner.hint->variable)
        text = emit_variable(out, local->type, local->name, text);

    bool starts_empty = (value->kind == IR_LIST || value->kind == IR_MAP) && !value->operands.count;
    if (local->is_mutable && !starts_empty) write_disown(out, local->type, text);
    *binding_of(out, local) = (Binding){text, scope->block ? scope->block->depth : 0};
}

static bool changes(IrStatements statements, const IrLocal *local) {
    vec_each (each, statements) {
        const IrStatement *statement = *each;
        if (statement->place && root_of(statement->place) == local) return true;
        if (statement->kind == IR_EFFECT && statement->effect == IR_CLEAR_STATE && local->is_state) return true;
        if (changes(statement->body, local) || changes(statement->otherwise, local)) return true;
    }
    return false;
}

/* The map variable of a loop that starts `map[item] = ...`, or NULL. */
static const IrLocal *map_filled_by(const IrStatement *loop) {
    const IrExpr *place =
        loop->body.count && loop->body.items[0]->kind == IR_ASSIGN ? loop->body.items[0]->place : NULL;
    if (!place || place->kind != IR_INDEX) return NULL;
    const IrExpr *map = place->operands.items[0], *key = place->operands.items[1];
    bool is_by_item = key->kind == IR_LOCAL && key->local == loop->local;
    return is_by_item && map->kind == IR_LOCAL && map->type->kind == TYPE_MAP ? map->local : NULL;
}

static const char *c_item(Emitter *out, const IrStatement *loop, const Type *walked, const char *elements,
                          const char *index) {
    const char *element = c_element(out, walked, elements, index);
    return loop->value->kind == IR_UNSORTED_KEYS ? c_text(out, "%s.key", element) : element;
}

static void write_for(const Scope *scope, const IrStatement *loop) {
    Emitter *out = scope->out;
    const IrExpr *walked = loop->value->kind == IR_UNSORTED_KEYS ? loop->value->operands.items[0] : loop->value;
    const IrLocal *root = root_of(walked);
    bool is_steady = root && !changes(loop->body, root);

    bool only_looks = is_steady && !type_has_collections(loop->local->type);
    Scope inner = only_looks ? scope_inside(scope) : scope_for_variable(scope);
    const char *collection = write_value(&inner, walked);
    collection = (is_steady ? make_simple : emit_variable)(out, walked->type, "items", collection);

    const char *elements = c_elements(out, walked->type, collection);
    const char *index = open_loop(out, elements), *item = c_item(out, loop, walked->type, elements, index);
    const IrLocal *filled = map_filled_by(loop);
    if (filled) {
        const char *map = binding_of(out, filled)->place, *ahead = c_text(out, "%s + DF_KEYS_AHEAD", index);
        emit_line(out, "if (df_map_is_large(&%s) && %s < %s.count)", map, ahead, elements);
        emit_line(out, "    df_map_prefetch(&%s, %s);", map,
                  c_hash(out, loop->local->type, c_item(out, loop, walked->type, elements, ahead)));
    }
    emit_bind(out, loop->local, emit_variable(out, loop->local->type, loop->local->name, item));
    write_statements(scope, loop->body, false);
    emit_close(out, "");
}

/* All that can fault is in the statements, so the value is dropped. */
static void write_evaluation(const Scope *scope, const IrExpr *value) {
    Scope inner = scope_inside(scope);
    write_value(&inner, value);
}

static void write_return(const Scope *scope, const IrStatement *statement, bool ends_block) {
    Emitter *out = scope->out;
    Block *block = scope->block;
    Scope inner = scope_inside(scope);
    inner.shares_from = block->shares_from;
    const char *value = statement->value ? c_bare(out, write_value(&inner, statement->value)) : NULL;
    if (block->is_function) {
        vec_push(out->arena, &block->returns, (Return){emit_mark(out), value});
        return;
    }
    if (block->result && value) emit_line(out, "%s = %s;", block->result, value);
    if (ends_block) return;
    if (!block->end.is_used) block->end = (Label){c_local(out, "done"), true};
    emit_line(out, "goto %s;", block->end.name);
}

static void write_branch(const Scope *scope, const IrStatement *branch, bool ends_block, Line *above) {
    Emitter *out = scope->out;
    Scope inner = scope_inside(scope);
    bool has_opened = open_if(out, write_value(&inner, branch->value), above);
    write_statements(scope, branch->body, ends_block);

    IrStatements otherwise = branch->otherwise;
    if (otherwise.count) emit_reopen(out, "else");
    if (otherwise.count == 1 && otherwise.items[0]->kind == IR_BRANCH)
        write_branch(scope, otherwise.items[0], ends_block, emit_mark(out));
    else
        write_statements(scope, otherwise, ends_block);
    if (has_opened) emit_close(out, "");
}

static void write_effect(const Scope *scope, const IrStatement *statement) {
    Emitter *out = scope->out;
    Scope inner = scope_inside(scope);
    const char *value = statement->value ? c_bare(out, write_value(&inner, statement->value)) : NULL;
    switch (statement->effect) {
    case IR_EMIT: emit_line(out, "if (!%s(stage, %s, stamp)) return false;", out->current->effects->emit, value); break;
    case IR_SET_TIMER: write_check(scope, c_text(out, "df_set_timer(handling, %s)", value)); break;
    case IR_SET_CLOCK_TIMER: write_check(scope, c_text(out, "df_set_clock_timer(handling, %s)", value)); break;
    case IR_CANCEL_TIMER: emit_line(out, "df_cancel_timer(handling, %s);", value); break;
    case IR_CLEAR_STATE: emit_line(out, "df_clear_state(handling);"); break;
    }
}

static void renew_ttl(Emitter *out, const IrLocal *written) {
    const Effects *effects = out->current->effects;
    for (size_t i = 0; effects && i < effects->own->states.count; i++)
        if (effects->own->states.items[i].local == written && effects->own->states.items[i].ttl)
            emit_line(out, "df_note_write(handling, %zu);", i);
}

static void write_statement(const Scope *outer, const IrStatement *statement, bool ends_block) {
    Scope scope = scope_for_variable(outer);
    scope_enter(&scope, statement->span);
    switch (statement->kind) {
    case IR_DECLARE: write_binding(&scope, statement->local, statement->value, false); break;
    case IR_ASSIGN:
    case IR_PUSH:
    case IR_REMOVE:
        write_store(&scope, statement);
        renew_ttl(scope.out, root_of(statement->place));
        break;
    case IR_EVALUATE: write_evaluation(&scope, statement->value); break;
    case IR_BRANCH: write_branch(&scope, statement, ends_block, NULL); break;
    case IR_FOR: write_for(&scope, statement); break;
    case IR_RETURN: write_return(&scope, statement, ends_block); break;
    case IR_EFFECT: write_effect(&scope, statement); break;
    }
}

void write_statements(const Scope *scope, IrStatements statements, bool ends_block) {
    for (size_t i = 0; i < statements.count; i++)
        write_statement(scope, statements.items[i], ends_block && i + 1 == statements.count);
}

static void write_inline_block(const Scope *scope, Block block, const IrExpr *expr) {
    Scope inner = scope_inside(scope);
    inner.block = &block;
    write_statements(&inner, expr->statements, true);
    if (block.end.is_used) emit_line(scope->out, "%s:;", block.end.name);
}

const char *write_block(const Scope *scope, const IrExpr *expr) {
    bool gives_nothing = expr->type->kind == TYPE_RECORD && !expr->type->field_count;
    Block block = {.depth = scope->block ? scope->block->depth + 1 : 1, .shares_from = scope->shares_from};
    if (!gives_nothing) block.result = declare_result(scope, expr->type, "outcome", NULL);
    write_inline_block(scope, block, expr);
    return gives_nothing ? c_zero(scope->out, expr->type) : block.result;
}

void emit_block_at(Emitter *out, const IrExpr *block, Span use) {
    Scope scope = scope_new(out, use);
    write_inline_block(&scope, (Block){.shares_from = SHARES_NOTHING}, block);
}
