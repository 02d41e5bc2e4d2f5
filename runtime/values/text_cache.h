/* Remembers what was made from a text, such as a compiled pattern, or why nothing could be. All of it lives in one
 * arena, which is emptied when it grows past a bound. */
#pragma once

#include <dflow/context.h>

typedef struct df_text_cache df_text_cache;

/* Returns NULL and sets `*problem` if the text is bad. What it makes may go on allocating from the arena. */
typedef const void *df_maker(df_arena *arena, df_str text, const char **problem);

typedef struct df_made {
    const void *value;
    const char *problem;
} df_made;

/* Ends the life of what the cache gave before. */
df_text_cache *df_text_cache_open(df_cache *slot);
df_made df_text_cache_get(df_text_cache *cache, df_maker *make, df_str text);

/* The problem as a library function returns it. */
df_optional_str df_made_problem(df_context *context, df_made made);
