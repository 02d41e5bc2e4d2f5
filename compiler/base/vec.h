/* Growing arrays in an arena. A zeroed one is empty. Pushing may move the items. */
#pragma once

#include <dflow/arena.h>

#define Vec(T)                  \
    struct {                    \
        T *items;               \
        size_t count, capacity; \
    }

#define vec_push(arena, vec, ...)                                                                            \
    ({                                                                                                       \
        __auto_type vec_ = (vec);                                                                            \
        __typeof__(*vec_->items) item_ = (__VA_ARGS__);                                                      \
        vec_->items = vec_make_room(arena, (void *)vec_->items, vec_->count, &vec_->capacity, sizeof item_); \
        vec_->items[vec_->count++] = item_;                                                                  \
    })

/* `item` points to each item in turn. */
#define vec_each(item, vec) \
    for (__auto_type item = (vec).items; (vec).count && item != (vec).items + (vec).count; item++)

static inline void *vec_make_room(df_arena *arena, void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity) return items;
    *capacity = count ? 2 * count : 4;
    void *larger = df_arena_allocate(arena, *capacity * item_size);
    return count ? __builtin_memcpy(larger, items, count * item_size) : larger;
}
