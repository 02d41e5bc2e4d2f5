/* Comparisons, lists and maps. */
#include <dflow/decimal.h>

#include "compiler/emit_sql/values/values.h"

static bool holds_optional(Writer *writer, const Type *type) {
    if (type->kind == TYPE_LIST || type->kind == TYPE_MAP) return holds_optional(writer, sql_item_type(writer, type));
    for (size_t i = 0; i < type->field_count; i++)
        if (holds_optional(writer, type->fields[i].type)) return true;
    return type->kind == TYPE_OPTIONAL;
}

static bool holds_json(const Type *type) {
    for (size_t i = 0; i < type->field_count; i++)
        if (holds_json(type->fields[i].type)) return true;
    return type->kind == TYPE_JSON || (type->item && holds_json(type->item));
}

Sql sql_sort_key(Writer *writer, Sql value) {
    const Type *type = value.type;
    if (!writer->dialect->sorts_nulls_first || !holds_optional(writer, type)) return value;
    if (type->kind == TYPE_LIST || type->kind == TYPE_MAP) {
        Sql item = sql_parameter(writer, "item", sql_item_type(writer, type));
        sql_open(writer);
        return sql_transform(writer, value, item, sql_close(writer, sql_sort_key(writer, item)));
    }
    value = sql_share(writer, value);
    Sqls parts = {0};
    if (type->kind == TYPE_OPTIONAL) {
        vec_push(writer->arena, &parts, SQL(writer, writer->boolean, "$1 IS NULL", value));
        vec_push(writer->arena, &parts, sql_sort_key(writer, sql_retyped(value, type->item)));
    }
    for (size_t i = 0; i < type->field_count; i++)
        vec_push(writer->arena, &parts,
                 sql_sort_key(writer, sql_retyped(sql_field(writer, value, i), type->fields[i].type)));
    return sql_record(writer, sql_record_type(writer, parts.count, parts.items, NULL), parts.items);
}

static Sql at_scale(Writer *writer, Sql value, int scale) {
    return value.type->scale >= scale ? value : SQL(writer, type_decimal(writer->types, scale), "$1::$T", value);
}

Sql sql_compare(Writer *writer, IrKind comparison, Sql left, Sql right) {
    static const char *const forms[] = {"$1 = $2", "$1 <> $2", "$1 < $2", "$1 <= $2", "$1 > $2", "$1 >= $2"};
    const char *form = forms[comparison - IR_EQUAL];
    if (comparison <= IR_NOT_EQUAL && holds_json(left.type))
        return sql_refuse(writer, writer->boolean, "compare `json` values");
    if (left.type->kind == TYPE_DECIMAL) {
        left = at_scale(writer, left, right.type->scale);
        right = at_scale(writer, right, left.type->scale);
    } else if (comparison <= IR_NOT_EQUAL && holds_optional(writer, left.type)) {
        form = comparison == IR_EQUAL ? "$1 IS NOT DISTINCT FROM $2" : "$1 IS DISTINCT FROM $2";
    } else if (comparison > IR_NOT_EQUAL && left.type->kind == TYPE_OPTIONAL) {
        const Type *box = sql_tentative_type(writer, left.type);
        return sql_compare(writer, comparison, sql_record(writer, box, &left), sql_record(writer, box, &right));
    } else if (comparison > IR_NOT_EQUAL) {
        left = sql_sort_key(writer, left);
        right = sql_sort_key(writer, right);
    }
    return SQL(writer, writer->boolean, form, sql_bare(writer, left), sql_bare(writer, right));
}

Sql sql_length(Writer *writer, Sql list) { return SQL(writer, writer->integer, writer->dialect->length, list); }

Sql sql_item(Writer *writer, Sql list, Sql index) {
    return SQL(writer, sql_item_type(writer, list.type), writer->dialect->item, list, sql_bare(writer, index));
}

Sql sql_pluck(Writer *writer, Sql list, size_t field) {
    Sql item = sql_parameter(writer, "entry", sql_item_type(writer, list.type));
    return sql_transform(writer, list, item, sql_field(writer, item, field));
}

/* The items of a list, or the entries of a map by their keys, that compare so with `wanted`. */
static Sql select_items(Writer *writer, Sql collection, IrKind comparison, Sql wanted) {
    Sql item = sql_parameter(writer, "item", sql_item_type(writer, collection.type));
    Sql compared = collection.type->kind == TYPE_MAP ? sql_field(writer, item, 0) : item;
    wanted = sql_bind(writer, "wanted", sql_retyped(wanted, compared.type));
    sql_open(writer);
    Sql holds = sql_close(writer, sql_compare(writer, comparison, compared, wanted));
    return SQL(writer, collection.type, writer->dialect->filter, collection, sql_lambda(writer, item, holds));
}

static void guard_index(Writer *writer, Sql list, Sql index) {
    Sql length = sql_length(writer, list);
    sql_guard(writer, SQL(writer, writer->boolean, "$1 < 0 OR $1 >= $2", sql_bare(writer, index), length),
              "the index is out of range");
}

Sql sql_index(Writer *writer, Sql collection, Sql index) {
    if (collection.type->kind == TYPE_MAP) {
        Sql found = select_items(writer, collection, IR_EQUAL, index);
        return sql_field(writer, SQL(writer, sql_item_type(writer, found.type), writer->dialect->first_or_null, found),
                         1);
    }
    collection = sql_bind(writer, "list", collection);
    index = sql_share(writer, index);
    guard_index(writer, collection, index);
    return sql_item(writer, collection, index);
}

Sql sql_contains(Writer *writer, Sql item, Sql collection) {
    const Type *type = collection.type->item;
    if (collection.type->kind == TYPE_MAP || holds_optional(writer, type) || holds_json(type))
        return SQL(writer, writer->boolean, "$1 > 0",
                   sql_length(writer, select_items(writer, collection, IR_EQUAL, item)));
    if (!collection.constant || !collection.constant->operands.count || type->kind >= TYPE_JSON)
        return SQL(writer, writer->boolean, writer->dialect->contains, collection, item);
    Words items = {0};
    vec_each (each, collection.constant->operands)
        vec_push(writer->arena, &items, sql_bare(writer, sql_literal(writer, *each)).text);
    return SQL(writer, writer->boolean, "$1 IN ($2)", item, sql_syntax(join_words(writer, items, ", ")));
}

Sql sql_push(Writer *writer, Sql list, Sql item) {
    return SQL(writer, list.type, writer->dialect->concat, list, sql_list(writer, list.type, 1, &item));
}

Sql sql_remove(Writer *writer, Sql map, Sql key) { return select_items(writer, map, IR_NOT_EQUAL, key); }

static Sql transform_numbered(Writer *writer, Sql list, Sql item, Sql place, Sql body) {
    Sql lambda = SQL(writer, NULL, writer->dialect->lambda_of_two, item, place, body);
    return SQL(writer, type_list(writer->types, body.type), writer->dialect->transform, list, lambda);
}

static Sql index_of_place(Writer *writer, Sql place) {
    return SQL(writer, writer->integer, "$1 - $2", place, sql_syntax(writer->dialect->first_index));
}

Sql sql_put(Writer *writer, Sql collection, Sql index, Sql value) {
    const Type *type = collection.type;
    collection = sql_share(writer, collection);
    index = sql_bind(writer, "index", index);
    if (type->kind == TYPE_MAP) {
        Sql entry = sql_record(writer, sql_item_type(writer, type), (Sql[]){index, value});
        Sql front = sql_push(writer, select_items(writer, collection, IR_LESS, index), entry);
        return SQL(writer, type, writer->dialect->concat, front, select_items(writer, collection, IR_GREATER, index));
    }
    value = sql_bind(writer, "value", value);
    guard_index(writer, collection, index);
    Sql item = sql_parameter(writer, "item", type->item), place = sql_parameter(writer, "place", writer->integer);
    Sql body = SQL(writer, type->item, "CASE WHEN $1 = $2 THEN $3 ELSE $4 END", index_of_place(writer, place), index,
                   value, item);
    return transform_numbered(writer, collection, item, place, body);
}

/* As `sql_transform`, for a body that may be tentative. */
static Sql transform_settled(Writer *writer, Sql list, Sql item, Sql body) {
    Sql results = sql_transform(writer, list, item, body);
    if (!body.is_tentative) return results;
    results = sql_share(writer, results);
    sql_guard(writer, SQL(writer, writer->boolean, writer->dialect->has_null, results), NULL);
    return body.type->kind == TYPE_OPTIONAL ? sql_pluck(writer, results, 0) : results;
}

/* Each key is paired with its place, which keeps equal ones in order. */
static Sql sort_by(Writer *writer, Sql list, Sql keys) {
    Sql key = sql_parameter(writer, "key", keys.type->item), place = sql_parameter(writer, "place", writer->integer);
    sql_open(writer);
    Sql parts[] = {sql_sort_key(writer, key), index_of_place(writer, place)};
    Sql pair = sql_close(
        writer, sql_record(writer, sql_record_type(writer, 2, parts, (const char *[]){"key", "place"}), parts));
    Sql pairs = transform_numbered(writer, keys, key, place, pair);
    Sql sorted = sql_parameter(writer, "pair", pair.type);
    return sql_transform(writer, SQL(writer, pairs.type, writer->dialect->sort, pairs), sorted,
                         sql_item(writer, list, sql_field(writer, sorted, 1)));
}

Sql sql_each(Writer *writer, const IrExpr *expr) {
    Sql list = sql_expr(writer, expr->operands.items[0]),
        item = sql_parameter(writer, expr->local->name, expr->local->type);
    if (expr->kind == IR_EACH_SORT_BY) list = sql_share(writer, list);
    *sql_local(writer, expr->local) = item;
    sql_open(writer);
    Sql body = sql_expr(writer, expr->operands.items[1]);
    if (expr->kind == IR_EACH_FILTER && !sql_scope_has_guards(writer))
        return SQL(writer, expr->type, writer->dialect->filter, list,
                   sql_lambda(writer, item, sql_close(writer, body)));
    if (expr->kind == IR_EACH_FILTER)
        body = sql_choose(writer, body, sql_list(writer, expr->type, 1, &item), sql_list(writer, expr->type, 0, NULL));
    Sql results = transform_settled(writer, list, item, sql_close(writer, body));
    if (expr->kind == IR_EACH_MAP) return results;
    return expr->kind == IR_EACH_SORT_BY ? sort_by(writer, list, results)
                                         : SQL(writer, expr->type, "flatten($1)", results);
}

/* Inside a `try`, a state of NULL stands for a fault. No state is optional. */
Fold sql_fold_open(Writer *writer, Sql list, Sql initial) {
    const Type *item = sql_item_type(writer, list.type);
    Fold fold = {.list = list, initial, sql_parameter(writer, "state", NULL), sql_parameter(writer, "item", NULL)};
    fold.state = SQL(writer, initial.type, writer->dialect->fold_state, fold.state_name);
    fold.item = SQL(writer, item, writer->dialect->fold_item, fold.item_name);
    sql_open(writer);
    if (writer->try_depth) sql_guard(writer, SQL(writer, writer->boolean, "$1 IS NULL", fold.state), NULL);
    return fold;
}

Sql sql_fold_close(Writer *writer, const Fold *fold, Sql next) {
    next = sql_close(writer, next);
    Sql last = SQL(writer, fold->initial.type, writer->dialect->fold, fold->list, fold->initial, fold->state_name,
                   fold->item_name, next, sql_syntax(sql_type(writer, fold->item.type)));
    last.is_tentative = next.is_tentative;
    return sql_settle(writer, last);
}
