/* Values that are known at compile time, as literals and static data. */
#include "compiler/emit_c/scope.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <dflow/map.h>

/* A value may be this much heavier than the expression that gives it, and still be written in its place. */
enum { EXTRA_WEIGHT = 256 };

static const size_t NOT_CONSTANT = SIZE_MAX;

static size_t weigh(Emitter *out, const IrExpr *expr);

static size_t weigh_operands(Emitter *out, const IrExpr *expr) {
    size_t weight = 1;
    vec_each (operand, expr->operands) {
        size_t part = weigh(out, *operand);
        if (part == NOT_CONSTANT || __builtin_add_overflow(weight, part, &weight)) return NOT_CONSTANT;
    }
    return weight;
}

/* The size of an expression, in the folder's measure, or NOT_CONSTANT if it plainly needs what is not known yet. */
static size_t weigh(Emitter *out, const IrExpr *expr) {
    switch (expr->kind) {
    case IR_CONSTANT: return 1 + (type_is_text(expr->type) ? expr->constant.text.size / FOLD_BYTES_PER_WEIGHT : 0);
    case IR_GLOBAL: return expr->global->is_param ? NOT_CONSTANT : 1;
    case IR_LOCAL:
    case IR_BLOCK:
    case IR_ROW_TIME:
    case IR_ROW_POSITION: return NOT_CONSTANT;
    default: break;
    }
    void **weight = emitter_memory(out, "weight", expr);
    if (!*weight) {
        *weight = DF_NEW(out->arena, size_t);
        *(size_t *)*weight = weigh_operands(out, expr);
    }
    return *(size_t *)*weight;
}

static const char *c_integer(Emitter *out, df_decimal value) {
    if (value == INT64_MIN) return "INT64_MIN";
    if (value == (int64_t)value) return c_text(out, "%" PRId64, (int64_t)value);
    return c_text(out, "DF_DECIMAL(0x%" PRIx64 "u, 0x%" PRIx64 "u)", (uint64_t)(value >> 64), (uint64_t)value);
}

static const char *c_float(Emitter *out, double value) {
    const char *text = c_text(out, "%.15g", value);
    if (strtod(text, NULL) != value) text = c_text(out, "%.17g", value);
    return strpbrk(text, ".e") ? text : c_text(out, "%s.0", text);
}

static const char *c_initializer(Emitter *out, const Type *type, const void *value);

static const char *c_elements_initializer(Emitter *out, const Type *collection, df_list list) {
    const Type *element = type_element(out, collection);
    const df_type *layout = fold_layout(out->folder, element);
    const char *name = c_name(out, collection->kind == TYPE_LIST ? "items" : "entries", type_label(out, element));
    Texts items = {0};
    for (int64_t i = 0; i < list.count; i++)
        vec_push(out->arena, &items, c_initializer(out, element, df_list_item(list, layout, i)));

    emit_begin_helper(out, name);
    if (element->kind == TYPE_RECORD) {
        emit_open(out, "static const %s %s[] =", c_type(out, element), name);
        vec_each (item, items) emit_line(out, "%s,", *item);
        emit_close(out, ";");
    } else {
        emit_line(out, "static const %s %s[] = {%s};", c_type(out, element), name, c_join(out, items, ", "));
    }
    emit_end(out);
    return c_text(out, "{(void *)%s, %" PRId64 ", 0}", name, list.count);
}

/* The hash never changes, so the folder's table is the job's. */
static const char *c_map_initializer(Emitter *out, const Type *type, const df_map *map) {
    Texts slots = {0};
    for (size_t i = 0; i <= map->mask; i++) {
        df_map_slot slot = map->slots[i];
        if (slot.entry) vec_push(out->arena, &slots, c_text(out, "[%zu] = {0x%08x, %u}", i, slot.hash, slot.entry));
    }
    const char *entries = c_elements_initializer(out, type, map->entries);
    const char *name = c_name(out, "slots", type_label(out, type));
    emit_begin_helper(out, name);
    emit_line(out, "static const df_map_slot %s[%u] = {%s};", name, map->mask + 1, c_join(out, slots, ", "));
    emit_end(out);
    return c_text(out, "{%s, (df_map_slot *)%s, %u}", entries, name, map->mask);
}

static const char *c_record_initializer(Emitter *out, const Type *record, const char *value) {
    const df_field *layout = fold_layout(out->folder, record)->fields;
    Texts fields = {0};
    for (size_t i = 0; i < record->field_count; i++) {
        const char *field = c_initializer(out, record->fields[i].type, value + layout[i].offset);
        vec_push(out->arena, &fields, c_text(out, ".%s = %s", c_field(out, record, i), field));
    }
    return c_text(out, "{%s}", c_join(out, fields, ", "));
}

static const char *c_quoted(Emitter *out, const df_str *text) { return c_string(out, text->data, text->size); }

static const char *c_initializer(Emitter *out, const Type *type, const void *value) {
    const df_list *elements = value;
    switch (type->kind) {
    case TYPE_BOOL: return *(const bool *)value ? "true" : "false";
    case TYPE_FLOAT: return c_float(out, *(const double *)value);
    case TYPE_DECIMAL: return c_integer(out, *(const df_decimal *)value);
    case TYPE_STRING:
    case TYPE_BYTES:
    case TYPE_JSON: return c_text(out, "DF_TEXT(%s)", c_quoted(out, value));
    case TYPE_OPTIONAL:
        if (!df_optional_present(fold_layout(out->folder, type), value)) return "{.present = false}";
        return c_text(out, "{%s, true}", c_initializer(out, type->item, value));
    case TYPE_LIST: return elements->count ? c_elements_initializer(out, type, *elements) : "{.count = 0}";
    case TYPE_MAP: return elements->count ? c_map_initializer(out, type, value) : "{.slots = NULL}";
    case TYPE_RECORD: return c_record_initializer(out, type, value);
    default: return c_integer(out, *(const int64_t *)value);
    }
}

static const char *c_literal(Emitter *out, const Type *type, const void *value) {
    if (type_is_text(type)) return c_text(out, "DF_STR(%s)", c_quoted(out, value));
    const char *text = c_initializer(out, type, value);
    if (*text == '{') return c_text(out, "(%s)%s", c_type(out, type), text);
    return *text == '-' ? c_text(out, "(%s)", text) : text;
}

/* A large constant is not written again at each use. */
static bool is_worth_folding(const Scope *scope, const IrExpr *expr) {
    if (expr->kind == IR_GLOBAL) return expr->type->kind < TYPE_OPTIONAL;
    return !scope->is_unfoldable || expr->kind == IR_LIST || expr->kind == IR_MAP;
}

const char *write_folded(Scope *scope, const IrExpr *expr) {
    Emitter *out = scope->out;
    if (expr->kind == IR_CONSTANT) return c_literal(out, expr->type, &expr->constant);
    size_t weight = is_worth_folding(scope, expr) ? weigh(out, expr) : NOT_CONSTANT;
    if (weight == NOT_CONSTANT) return NULL;
    const void *value = fold_value(out->folder, expr, weight + EXTRA_WEIGHT);
    if (!value) scope->is_unfoldable = true;
    return value ? c_literal(out, expr->type, value) : NULL;
}
