/* Expressions that make or search lists and maps. */
#include "compiler/emit_c/scope.h"

static const char arena[] = "&context->arena";

static const char *c_new_list(Emitter *out, const Type *item, const char *count) {
    return c_text(out, "df_list_new(%s, sizeof(%s), %s)", arena, c_type(out, item), count);
}

const char *open_loop(Emitter *out, const char *list) {
    const char *index = c_local(out, "at");
    emit_open(out, "for (int64_t %s = 0; %s < %s.count; %s++)", index, index, list, index);
    return index;
}

const char *write_list(const Scope *scope, const IrExpr *expr) {
    Emitter *out = scope->out;
    const char *count = c_text(out, "%zu", expr->operands.count);
    const char *list = declare_result(scope, expr->type, "list", c_new_list(out, expr->type->item, count));
    for (size_t i = 0; i < expr->operands.count; i++) {
        const char *item = c_bare(out, write_operand(scope, expr, i));
        emit_line(out, "%s = %s;", c_element(out, expr->type, list, c_text(out, "%zu", i)), item);
    }
    return list;
}

const char *write_map(const Scope *scope, const IrExpr *expr) {
    Emitter *out = scope->out;
    const char *map = declare_result(scope, expr->type, "map", "{0}");
    for (size_t i = 0; i < expr->operands.count; i += 2) {
        const char *key = write_operand(scope, expr, i), *value = write_operand(scope, expr, i + 1);
        emit_line(out, "%s->value = %s;", c_map_put(out, expr->type, arena, map, key, false), c_bare(out, value));
    }
    return map;
}

static void define_contains(Emitter *out, const Type *type, const char *name) {
    emit_open(out, "%s bool %s(df_list list, %s item)", c_helper_class(type), name, c_type(out, type->item));
    emit_open(out, "for (int64_t i = 0; i < list.count; i++)");
    const char *is_equal = c_equal(out, type->item, c_element(out, type, "list", "i"), "item");
    emit_line(out, "if (%s) return true;", c_bare(out, is_equal));
    emit_close(out, "");
    emit_line(out, "return false;");
    emit_close(out, "");
}

const char *write_contains(const Scope *scope, const IrExpr *expr) {
    Emitter *out = scope->out;
    const Type *type = expr->operands.items[1]->type;
    const char *item = write_operand(scope, expr, 0), *collection = write_operand(scope, expr, 1);
    if (type->kind == TYPE_MAP) return c_text(out, "(%s != NULL)", c_map_find(out, type, collection, item));
    return c_text(out, "%s(%s, %s)", c_helper(out, "contains", type, define_contains), collection, item);
}

const char *write_listing(const Scope *scope, const IrExpr *expr) {
    Emitter *out = scope->out;
    const char *entry = c_descriptor(out, type_element(out, expr->operands.items[0]->type));
    const char *function = expr->kind == IR_VALUES ? "df_map_values" : "df_map_keys";
    return c_text(out, "%s(%s, %s, %s)", function, arena, write_operand(scope, expr, 0), entry);
}

/* What the loop fills: the result, or for a sort the keys. */
static const char *declare_gathering(const Scope *scope, const IrExpr *expr, const char *items) {
    Emitter *out = scope->out;
    const Type *computed = expr->operands.items[1]->type;
    const char *count = c_text(out, "%s.count", items);
    if (expr->kind == IR_EACH_MAP) return declare_result(scope, expr->type, "mapped", c_new_list(out, computed, count));
    if (expr->kind == IR_EACH_SORT_BY) return emit_variable(out, expr->type, "keys", c_new_list(out, computed, count));
    return declare_result(scope, expr->type, expr->kind == IR_EACH_FILTER ? "kept" : "joined", "{0}");
}

const char *write_each(const Scope *scope, const IrExpr *expr) {
    Emitter *out = scope->out;
    const Type *list = expr->operands.items[0]->type, *computed = expr->operands.items[1]->type;
    const char *items = write_simple_operand(scope, expr, 0), *gathering = declare_gathering(scope, expr, items);
    const char *item_type = c_descriptor(out, expr->type->item);

    const char *index = open_loop(out, items);
    const char *item = emit_variable(out, list->item, expr->local->name, c_element(out, list, items, index));
    emit_bind(out, expr->local, item);
    const char *value = c_bare(out, write_operand(scope, expr, 1));
    if (expr->kind == IR_EACH_FILTER)
        emit_line(out, "if (%s) *(%s *)df_list_push(%s, &%s, %s) = %s;", value, c_type(out, list->item), arena,
                  gathering, item_type, item);
    else if (expr->kind == IR_EACH_FLAT_MAP)
        emit_line(out, "df_list_append(%s, &%s, %s, %s);", arena, gathering, item_type, value);
    else
        emit_line(out, "DF_ITEMS(%s, %s)[%s] = %s;", c_type(out, computed), gathering, index, value);
    emit_close(out, "");

    if (expr->kind != IR_EACH_SORT_BY) return gathering;
    return c_text(out, "df_list_sort(%s, %s, %s, %s, %s)", arena, items, item_type, gathering,
                  c_descriptor(out, computed));
}
