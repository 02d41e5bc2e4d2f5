#include <dflow/any.h>

#include <dflow/hash.h>
#include <dflow/map.h>
#include <dflow/strings.h>

#define AS(T, value) (*(T *)(value))
#define ORDER(T, left, right) ((AS(T, left) > AS(T, right)) - (AS(T, left) < AS(T, right)))

static void *field_of(const df_field *field, const void *record) { return (char *)record + field->offset; }

static int compare_lists(const df_type *item, df_list left, df_list right) {
    for (int64_t i = 0; i < left.count && i < right.count; i++) {
        int order = df_any_compare(item, df_list_item(left, item, i), df_list_item(right, item, i));
        if (order) return order;
    }
    return ORDER(int64_t, &left.count, &right.count);
}

static int compare_maps(const df_type *entry, df_map left, df_map right) {
    const void **lefts = df_map_sorted(left, entry), **rights = df_map_sorted(right, entry);
    int order = 0;
    for (int64_t i = 0; !order && i < left.entries.count && i < right.entries.count; i++)
        order = df_any_compare(entry, lefts[i], rights[i]);
    df_free(lefts);
    df_free(rights);
    return order ? order : ORDER(int64_t, &left.entries.count, &right.entries.count);
}

static int compare_records(const df_type *record, const void *left, const void *right) {
    for (size_t i = 0; i < record->field_count; i++) {
        const df_field *field = &record->fields[i];
        int order = df_any_compare(field->type, field_of(field, left), field_of(field, right));
        if (order) return order;
    }
    return 0;
}

static int compare_optionals(const df_type *optional, const void *left, const void *right) {
    bool has_left = df_optional_present(optional, left), has_right = df_optional_present(optional, right);
    return has_left && has_right ? df_any_compare(optional->item, left, right) : has_right - has_left;
}

int df_any_compare(const df_type *type, const void *left, const void *right) {
    switch (type->kind) {
    case DF_BOOL: return AS(bool, left) - AS(bool, right);
    case DF_INT:
    case DF_TIMESTAMP:
    case DF_DURATION: return ORDER(int64_t, left, right);
    case DF_FLOAT: return ORDER(double, left, right);
    case DF_DECIMAL: return ORDER(df_decimal, left, right);
    case DF_STRING:
    case DF_BYTES:
    case DF_JSON: return df_str_compare(AS(df_str, left), AS(df_str, right));
    case DF_OPTIONAL: return compare_optionals(type, left, right);
    case DF_LIST: return compare_lists(type->item, AS(df_list, left), AS(df_list, right));
    case DF_MAP: return compare_maps(type->item, AS(df_map, left), AS(df_map, right));
    case DF_RECORD: return compare_records(type, left, right);
    }
    __builtin_unreachable();
}

static bool equal_maps(const df_type *entry, df_map left, df_map right) {
    if (left.entries.count != right.entries.count) return false;
    const df_field *value = &entry->fields[1];
    for (int64_t i = 0; i < left.entries.count; i++) {
        const void *own = df_list_item(left.entries, entry, i), *match = df_map_find(right, entry, own);
        if (!match || !df_any_equal(value->type, field_of(value, own), field_of(value, match))) return false;
    }
    return true;
}

static bool equal_lists(const df_type *item, df_list left, df_list right) {
    bool equal = left.count == right.count;
    for (int64_t i = 0; equal && i < left.count; i++)
        equal = df_any_equal(item, df_list_item(left, item, i), df_list_item(right, item, i));
    return equal;
}

static bool equal_records(const df_type *record, const void *left, const void *right) {
    for (const df_field *field = record->fields; field != record->fields + record->field_count; field++)
        if (!df_any_equal(field->type, field_of(field, left), field_of(field, right))) return false;
    return true;
}

bool df_any_equal(const df_type *type, const void *left, const void *right) {
    switch (type->kind) {
    case DF_OPTIONAL:
        if (df_optional_present(type, left) != df_optional_present(type, right)) return false;
        return !df_optional_present(type, left) || df_any_equal(type->item, left, right);
    case DF_JSON: return df_json_equal(AS(df_str, left), AS(df_str, right));
    case DF_LIST: return equal_lists(type->item, AS(df_list, left), AS(df_list, right));
    case DF_MAP: return equal_maps(type->item, AS(df_map, left), AS(df_map, right));
    case DF_RECORD: return !type->field_count || equal_records(type, left, right);
    default: return df_any_compare(type, left, right) == 0;
    }
}

static uint64_t hash_list(const df_type *item, df_list list) {
    uint64_t hash = df_hash_int(list.count);
    for (int64_t i = 0; i < list.count; i++)
        hash = df_hash_combine(hash, df_any_hash(item, df_list_item(list, item, i)));
    return hash;
}

/* A sum, because entries are in no order. */
static uint64_t hash_map(const df_type *entry, df_list entries) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < entries.count; i++)
        sum += df_hash_int((int64_t)df_any_hash(entry, df_list_item(entries, entry, i)));
    return df_hash_int((int64_t)sum);
}

static uint64_t hash_record(const df_type *record, const void *value) {
    uint64_t hash = df_hash_int(0);
    for (size_t i = 0; i < record->field_count; i++) {
        uint64_t next = df_any_hash(record->fields[i].type, field_of(&record->fields[i], value));
        hash = i ? df_hash_combine(hash, next) : next;
    }
    return hash;
}

uint64_t df_any_hash(const df_type *type, const void *value) {
    switch (type->kind) {
    case DF_BOOL: return df_hash_int(AS(bool, value));
    case DF_INT:
    case DF_TIMESTAMP:
    case DF_DURATION: return df_hash_int(AS(int64_t, value));
    case DF_FLOAT: return df_hash_float(AS(double, value));
    case DF_DECIMAL: return df_hash_decimal(AS(df_decimal, value));
    case DF_STRING:
    case DF_BYTES:
    case DF_JSON: return df_hash_str(AS(df_str, value));
    case DF_OPTIONAL: return df_optional_present(type, value) ? df_any_hash(type->item, value) : DF_HASH_NULL;
    case DF_LIST: return hash_list(type->item, AS(df_list, value));
    case DF_MAP: return hash_map(type->item, AS(df_map, value).entries);
    case DF_RECORD: return hash_record(type, value);
    }
    __builtin_unreachable();
}

static bool has_pointers(const df_type *type) {
    if (type->kind == DF_OPTIONAL) return has_pointers(type->item);
    for (size_t i = 0; i < type->field_count; i++)
        if (has_pointers(type->fields[i].type)) return true;
    return type->item || type->kind == DF_STRING || type->kind == DF_BYTES || type->kind == DF_JSON;
}

static void keep_items(df_arena *arena, df_list list, const df_type *item) {
    if (!has_pointers(item)) return;
    for (int64_t i = 0; i < list.count; i++) df_any_keep(arena, item, df_list_item(list, item, i));
}

void df_any_keep(df_arena *arena, const df_type *type, void *value) {
    df_list *list = value;
    df_map *map = value;
    switch (type->kind) {
    case DF_STRING:
    case DF_BYTES:
    case DF_JSON: AS(df_str, value) = df_str_keep(arena, AS(df_str, value)); break;
    case DF_OPTIONAL:
        if (df_optional_present(type, value)) df_any_keep(arena, type->item, value);
        break;
    case DF_LIST:
        *list = list->count ? df_list_copy(arena, *list, type->item, list->count) : (df_list){0};
        keep_items(arena, *list, type->item);
        break;
    case DF_MAP:
        *map = map->entries.count ? df_map_copy(arena, *map, type->item, map->entries.count) : (df_map){0};
        keep_items(arena, map->entries, type->item);
        break;
    default:
        for (size_t i = 0; i < type->field_count; i++)
            df_any_keep(arena, type->fields[i].type, field_of(&type->fields[i], value));
    }
}

static size_t measure_items(df_list list, const df_type *item) {
    size_t size = (size_t)list.count * item->size;
    if (!has_pointers(item)) return size;
    for (int64_t i = 0; i < list.count; i++) size += df_any_measure(item, df_list_item(list, item, i));
    return size;
}

size_t df_any_measure(const df_type *type, const void *value) {
    size_t size = 0;
    switch (type->kind) {
    case DF_STRING:
    case DF_BYTES:
    case DF_JSON: return AS(df_str, value).size;
    case DF_OPTIONAL: return df_optional_present(type, value) ? df_any_measure(type->item, value) : 0;
    case DF_LIST: return measure_items(AS(df_list, value), type->item);
    case DF_MAP:
        return measure_items(AS(df_map, value).entries, type->item) + AS(df_map, value).mask * sizeof(df_map_slot);
    default:
        for (size_t i = 0; i < type->field_count; i++)
            size += df_any_measure(type->fields[i].type, field_of(&type->fields[i], value));
        return size;
    }
}

void df_any_share(const df_type *type, void *value) {
    if (type->kind == DF_LIST) AS(df_list, value).capacity = 0;
    if (type->kind == DF_MAP) AS(df_map, value).entries.capacity = 0;
    if (type->kind == DF_OPTIONAL) df_any_share(type->item, value);
    for (size_t i = 0; i < type->field_count; i++)
        df_any_share(type->fields[i].type, field_of(&type->fields[i], value));
}
