/* Making a value whose size is known only afterwards: take the most that it could need, then give back the rest. */
#pragma once

#include <dflow/arena.h>
#include <dflow/value.h>

/* `end` is within the arena's newest allocation. */
DF_INLINE void df_give_back(df_arena *arena, void *end) { arena->next = end; }

DF_INLINE df_str df_finish_text(df_arena *arena, const char *start, char *end) {
    df_give_back(arena, end);
    return (df_str){start, (size_t)(end - start)};
}
