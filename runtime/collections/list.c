#include <dflow/list.h>

#include <inttypes.h>
#include <string.h>

#include <dflow/any.h>

enum { LONGEST_RANGE = 100000000 };

static bool has_collections(const df_type *type) {
    if (type->kind == DF_OPTIONAL) return has_collections(type->item);
    for (size_t i = 0; i < type->field_count; i++)
        if (has_collections(type->fields[i].type)) return true;
    return type->kind == DF_LIST || type->kind == DF_MAP;
}

df_list df_list_copy(df_arena *arena, df_list list, const df_type *item, int64_t capacity) {
    df_list copy = df_list_new(arena, item->size, capacity);
    copy.count = list.count;
    if (list.count) memcpy(copy.items, list.items, item->size * (size_t)list.count);
    if (!list.capacity && has_collections(item))
        for (int64_t i = 0; i < copy.count; i++) df_any_share(item, df_list_item(copy, item, i));
    return copy;
}

void df_list_append(df_arena *arena, df_list *list, const df_type *item, df_list more) {
    if (!more.count) return;
    int64_t count = list->count + more.count;
    if (count > list->capacity) *list = df_list_copy(arena, *list, item, count + list->count);
    memcpy(df_list_item(*list, item, list->count), more.items, item->size * (size_t)more.count);
    list->count = count;
}

bool df_list_range(df_context *context, int64_t from, int64_t to, df_list *range) {
    uint64_t count = to > from ? (uint64_t)to - (uint64_t)from : 0;
    if (count > LONGEST_RANGE)
        return df_fault(context, "range(%" PRId64 ", %" PRId64 ") has more than %d items", from, to, LONGEST_RANGE);
    int64_t *items = df_arena_allocate(&context->arena, count * sizeof *items);
    for (uint64_t i = 0; i < count; i++) items[i] = from + (int64_t)i;
    *range = (df_list){.items = items, .count = (int64_t)count};
    return true;
}

void df_fault_index(df_context *context, int64_t index, int64_t count) {
    df_fault(context, "index %" PRId64 " is out of range for a list of %" PRId64 " item%s", index, count,
             count == 1 ? "" : "s");
}
