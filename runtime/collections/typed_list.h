/* Building and walking a df_list whose items have a C type, for code that is not generated. */
#pragma once

#include <string.h>

#include <dflow/list.h>

#define DF_FOR_EACH(T, item, list) \
    for (const T *item = (list).items, *item##_end = item ? item + (list).count : NULL; item != item##_end; item++)

static inline void *df_list_push_zeroed(df_arena *arena, df_list *list, size_t item_size) {
    return memset(df_list_push(arena, list, &(df_type){.kind = DF_RECORD, .size = item_size}), 0, item_size);
}

/* Adds a zeroed item to a list that lives in the arena. */
#define DF_ADD(arena, list, T) ((T *)df_list_push_zeroed(arena, list, sizeof(T)))
