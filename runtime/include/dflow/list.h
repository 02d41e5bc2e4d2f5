/* Lists, and how values that are "copied, never shared" are changed in place.
 *
 * Copying a list or a map copies only its head. A variable may change the items in place while it owns them, which is
 * while the head's `capacity` is above 0; otherwise it first takes a copy, which it then owns. So a copy of the head
 * that may outlast the next change clears `capacity` in both heads.
 *
 * `capacity` counts only in a variable, and in items that a variable owns. Anywhere else it means nothing and is never
 * written, so threads may share constants. Nothing is freed: old items stay in their arena. */
#pragma once

#include <dflow/context.h>

#define DF_ITEMS(T, list) ((T *)(list).items)

/* An owned list of `count` uninitialised items. */
DF_INLINE df_list df_list_new(df_arena *arena, size_t item_size, int64_t count) {
    return (df_list){df_arena_allocate(arena, item_size * (size_t)count), count, count};
}

DF_INLINE void *df_list_item(df_list list, const df_type *item, int64_t index) {
    return (char *)list.items + item->size * (size_t)index;
}

/* An owned copy with room for `capacity` items. Unless `list` was owned, lists and maps in the items are not. */
df_list df_list_copy(df_arena *arena, df_list list, const df_type *item, int64_t capacity);

/* Call before changing an item. */
DF_INLINE void df_list_own(df_arena *arena, df_list *list, const df_type *item) {
    if (DF_UNLIKELY(!list->capacity)) *list = df_list_copy(arena, *list, item, list->count);
}

/* Adds an uninitialised item and returns it. A zeroed list is empty and ready. */
DF_INLINE void *df_list_push(df_arena *arena, df_list *list, const df_type *item) {
    if (DF_UNLIKELY(list->count >= list->capacity))
        *list = df_list_copy(arena, *list, item, list->count < 2 ? 4 : 2 * list->count);
    return df_list_item(*list, item, list->count++);
}

void df_list_append(df_arena *arena, df_list *list, const df_type *item, df_list more);

/* `range(from, to)`, which faults rather than make more than 100,000,000 ints. */
bool df_list_range(df_context *context, int64_t from, int64_t to, df_list *range);

DF_COLD void df_fault_index(df_context *context, int64_t index, int64_t count);

/* Faults unless the list has that index. */
DF_INLINE bool df_list_check(df_context *context, df_list list, int64_t index) {
    if (DF_LIKELY((uint64_t)index < (uint64_t)list.count)) return true;
    df_fault_index(context, index, list.count);
    return false;
}

/* A new list of the items in the order of `keys`, which has one for each. Stable. */
df_list df_list_sort(df_arena *arena, df_list list, const df_type *item, df_list keys, const df_type *key);
