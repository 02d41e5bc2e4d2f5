/* Reading and changing the parts of variables, by the rules of ownership in dflow/list.h. */
#include "compiler/emit_c/scope.h"

#include <assert.h>
#include <string.h>

static bool is_step(const IrExpr *expr) {
    return expr->kind == IR_FIELD || expr->kind == IR_INDEX || expr->kind == IR_UNWRAP || expr->kind == IR_NARROWED;
}

const IrLocal *root_of(const IrExpr *expr) {
    while (is_step(expr)) expr = expr->operands.items[0];
    return expr->kind == IR_LOCAL ? expr->local : NULL;
}

void write_disown(Emitter *out, const Type *type, const char *place) {
    if (type_is_collection(type)) emit_line(out, "%s.capacity = 0;", c_elements(out, type, place));
    if (type->kind == TYPE_OPTIONAL) write_disown(out, type->item, c_text(out, "%s.value", place));
    for (size_t i = 0; i < type->field_count; i++)
        if (type_has_collections(type->fields[i].type))
            write_disown(out, type->fields[i].type, c_field_of(out, type, place, i));
}

static Scope scope_at(const Scope *scope, const IrExpr *expr) {
    Scope inner = *scope;
    scope_enter(&inner, expr->span);
    return inner;
}

static void check_present(const Scope *scope, const char *present) {
    write_check(scope, c_text(scope->out, "df_check_present(context, %s)", present));
}

static void check_index(const Scope *scope, const char *list, const char *index) {
    write_check(scope, c_text(scope->out, "df_list_check(context, %s, %s)", list, index));
}

static const char *write_index(const Scope *scope, const IrExpr *expr) {
    Scope inner = scope_inside(scope);
    const IrExpr *index = expr->operands.items[1];
    return make_simple(scope->out, index->type, "index", write_value(&inner, index));
}

/* A part of a value that is being read. */
typedef struct Path {
    const char *text;
    bool is_shared;       /* It is in a variable that must give up ownership of what is read. */
    const char *if_owned; /* The test that the variable owns the lists on the way, or NULL if there are none. */
} Path;

static void enter_collection(Emitter *out, Path *path, const Type *type) {
    if (!path->is_shared) return;
    const char *owns = c_text(out, "%s.capacity", c_elements(out, type, path->text));
    path->if_owned = path->if_owned ? c_text(out, "%s && %s", path->if_owned, owns) : owns;
}

static void share(Emitter *out, Path path, const Type *type) {
    if (!path.is_shared || !type_has_collections(type)) return;
    if (path.if_owned) emit_open(out, "if (%s)", path.if_owned);
    write_disown(out, type, path.text);
    if (path.if_owned) emit_close(out, "");
}

static const char *declare_entry(Emitter *out, const Type *map, const char *value) {
    const char *entry_type = c_type(out, type_element(out, map)), *entry = c_local(out, "found");
    emit_line(out, "%s *%s = %s;", entry_type, entry, value);
    return entry;
}

/* The result is a copy, so the path ends here. */
static Path read_entry(const Scope *scope, const IrExpr *expr, Path path) {
    Emitter *out = scope->out;
    const Type *map = expr->operands.items[0]->type;
    const char *entry = declare_entry(out, map, c_map_find(out, map, path.text, write_index(scope, expr)));
    enter_collection(out, &path, map);
    path.text = c_text(out, "%s->value", entry);
    if (path.is_shared) path.if_owned = c_text(out, "%s && %s", entry, path.if_owned);
    share(out, path, map->item);

    const char *present = map->item == expr->type ? path.text : c_some(out, expr->type, path.text);
    const char *value = c_text(out, "%s ? %s : %s", entry, present, c_null(out, expr->type));
    return (Path){.text = emit_variable(out, expr->type, "maybe", value)};
}

static Path read_path(const Scope *outer, const IrExpr *expr) {
    Emitter *out = outer->out;
    if (expr->kind == IR_LOCAL) {
        const Binding *binding = binding_of(out, expr->local);
        assert(binding->place);
        return (Path){binding->place, expr->local->is_mutable && binding->depth >= outer->shares_from, NULL};
    }
    Scope scope = scope_at(outer, expr);
    const IrExpr *whole = expr->operands.items[0];
    Path path = is_step(whole) || whole->kind == IR_LOCAL ? read_path(&scope, whole)
                                                          : (Path){.text = write_simple_operand(&scope, expr, 0)};
    if (expr->kind == IR_FIELD) {
        path.text = c_field_of(out, whole->type, path.text, expr->field);
    } else if (expr->kind != IR_INDEX) {
        if (expr->kind == IR_UNWRAP) check_present(&scope, c_text(out, "%s.present", path.text));
        path.text = c_text(out, "%s.value", path.text);
    } else if (whole->type->kind == TYPE_LIST) {
        const char *index = write_index(&scope, expr);
        check_index(&scope, path.text, index);
        enter_collection(out, &path, whole->type);
        path.text = c_element(out, whole->type, path.text, index);
    } else {
        return read_entry(&scope, expr, path);
    }
    return path;
}

const char *write_access(const Scope *scope, const IrExpr *expr) {
    Path path = read_path(scope, expr);
    share(scope->out, path, expr->type);
    return path.text;
}

/* A statement that changes a place. All that it reads is computed before anything is changed. */
typedef struct Store {
    Scope scope;
    const IrLocal *root;
    const char *arena;
    Texts indexes; /* From the root outwards. */
    size_t next_index;
} Store;

/* The value of a key or an item for the store, which no change to the root can alter. */
static const char *write_settled(const Store *store, const Scope *scope, const IrExpr *expr, const char *name) {
    const char *value = make_simple(scope->out, expr->type, name, write_value(scope, expr));
    if (!strstr(value, binding_of(scope->out, store->root)->place)) return value;
    return emit_variable(scope->out, expr->type, name, value);
}

static void write_indexes(Store *store, const IrExpr *place) {
    if (place->kind == IR_LOCAL) return;
    write_indexes(store, place->operands.items[0]);
    if (place->kind != IR_INDEX) return;
    Scope scope = store->scope;
    scope.state = NULL;
    vec_push(scope.out->arena, &store->indexes, write_settled(store, &scope, place->operands.items[1], "index"));
}

static const char *own_place(Store *store, const IrExpr *place);

/* The value of an entry that is changed in part, and so must be there. */
static const char *own_entry(Store *store, const Scope *scope, const IrExpr *place) {
    Emitter *out = scope->out;
    const Type *type = place->operands.items[0]->type;
    const char *map = own_place(store, place->operands.items[0]), *key = store->indexes.items[store->next_index++];
    emit_line(out, "df_map_own(%s, &%s, %s);", store->arena, map, c_descriptor(out, type_element(out, type)));
    const char *entry = declare_entry(out, type, c_map_find(out, type, map, key));
    check_present(scope, c_text(out, "%s != NULL", entry));
    return c_text(out, "%s->value", entry);
}

static bool is_entry(const IrExpr *place) {
    return place->kind == IR_INDEX && place->operands.items[0]->type->kind == TYPE_MAP;
}

/* Makes the root own each list and map on the way to the place, and returns the place. */
static const char *own_place(Store *store, const IrExpr *place) {
    Scope scope = scope_at(&store->scope, place);
    Emitter *out = scope.out;
    if (place->kind == IR_LOCAL) return binding_of(out, place->local)->place;
    if (is_entry(place)) return own_entry(store, &scope, place);

    const IrExpr *whole = place->operands.items[0];
    const char *text = own_place(store, whole);
    if (place->kind == IR_FIELD) return c_field_of(out, whole->type, text, place->field);
    if (place->kind == IR_INDEX) {
        const char *index = store->indexes.items[store->next_index++];
        check_index(&scope, text, index);
        emit_line(out, "df_list_own(%s, &%s, %s);", store->arena, text, c_descriptor(out, whole->type->item));
        return c_element(out, whole->type, text, index);
    }
    if (is_entry(whole) && whole->operands.items[0]->type->item != whole->type) return text;
    if (place->kind == IR_UNWRAP || is_entry(whole)) check_present(&scope, c_text(out, "%s.present", text));
    return c_text(out, "%s.value", text);
}

static bool has_index(const IrExpr *place) {
    for (; place->kind != IR_LOCAL; place = place->operands.items[0])
        if (place->kind == IR_INDEX) return true;
    return false;
}

/* The value to store. It owns nothing. */
static const char *write_stored(const Store *store, const IrStatement *statement) {
    const IrExpr *value = statement->value;
    Emitter *out = store->scope.out;
    if (type_has_collections(value->type)) {
        const char *copy = emit_variable(out, value->type, "stored", write_value(&store->scope, value));
        write_disown(out, value->type, copy);
        return copy;
    }
    if (statement->kind == IR_ASSIGN && !has_index(statement->place)) return write_value(&store->scope, value);
    return write_settled(store, &store->scope, value, "stored");
}

static void write_remove(Store *store, const IrStatement *statement) {
    Scope scope = scope_inside(&store->scope);
    Emitter *out = scope.out;
    const char *key = emit_variable(out, statement->value->type, "removed", write_value(&scope, statement->value));
    const char *entry = c_descriptor(out, type_element(out, statement->place->type));
    emit_line(out, "df_map_remove(%s, &%s, %s, &%s);", store->arena, own_place(store, statement->place), entry, key);
}

void write_store(const Scope *scope, const IrStatement *statement) {
    Emitter *out = scope->out;
    const IrExpr *place = statement->place;
    Store store = {.scope = *scope, .root = root_of(place)};
    assert(store.root);
    store.arena = store.root->is_state ? "state_arena" : "&context->arena";
    store.scope.state = store.root->is_state ? store.root : NULL;
    write_indexes(&store, place);
    if (statement->kind == IR_REMOVE) {
        write_remove(&store, statement);
        return;
    }

    const char *value = c_bare(out, write_stored(&store, statement));
    if (statement->kind == IR_PUSH) {
        const Type *item = place->type->item;
        emit_line(out, "*(%s *)df_list_push(%s, &%s, %s) = %s;", c_type(out, item), store.arena,
                  own_place(&store, place), c_descriptor(out, item), value);
    } else if (is_entry(place)) {
        const IrExpr *whole = place->operands.items[0];
        const char *map = own_place(&store, whole), *key = store.indexes.items[store.next_index];
        emit_line(out, "%s->value = %s;", c_map_put(out, whole->type, store.arena, map, key, store.root->is_state),
                  value);
    } else {
        const char *target = own_place(&store, place);
        if (strcmp(target, value) != 0) emit_line(out, "%s = %s;", target, value);
    }
}
