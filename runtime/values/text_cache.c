#include "runtime/values/text_cache.h"

#include <dflow/hash.h>
#include <dflow/strings.h>

enum { BUCKET_COUNT = 1024, MOST_ENTRIES = 4096, MOST_BYTES = 16 << 20 };

typedef struct entry {
    struct entry *next;
    df_maker *make;
    df_str text;
    df_made made;
} entry;

struct df_text_cache {
    df_arena arena;
    size_t entry_count;
    const entry *latest; /* Most jobs ask for the same text row after row. */
    entry *buckets[BUCKET_COUNT];
};

static void free_cache(void *contents) {
    df_text_cache *cache = contents;
    df_arena_free(&cache->arena);
    df_free(cache);
}

df_text_cache *df_text_cache_open(df_cache *slot) {
    df_text_cache *cache = slot->contents;
    if (DF_LIKELY(cache && cache->entry_count < MOST_ENTRIES && cache->arena.reserved_bytes < MOST_BYTES)) return cache;
    if (cache) free_cache(cache);
    *slot = (df_cache){df_allocate(sizeof *cache), free_cache};
    return slot->contents;
}

static bool is_for(const entry *candidate, df_maker *make, df_str text) {
    return candidate->make == make && df_str_equal(candidate->text, text);
}

static const entry *find_or_make(df_text_cache *cache, df_maker *make, df_str text) {
    entry **bucket = &cache->buckets[df_hash_str(text) % BUCKET_COUNT];
    for (const entry *candidate = *bucket; candidate; candidate = candidate->next)
        if (is_for(candidate, make, text)) return candidate;

    entry *added = DF_NEW(&cache->arena, entry);
    *added = (entry){.next = *bucket, .make = make, .text = df_str_keep(&cache->arena, text)};
    added->made.value = make(&cache->arena, added->text, &added->made.problem);
    cache->entry_count++;
    return *bucket = added;
}

df_made df_text_cache_get(df_text_cache *cache, df_maker *make, df_str text) {
    if (!cache->latest || !is_for(cache->latest, make, text)) cache->latest = find_or_make(cache, make, text);
    return cache->latest->made;
}

df_optional_str df_made_problem(df_context *context, df_made made) {
    if (made.value) return (df_optional_str){DF_STR(""), false};
    return (df_optional_str){df_str_from_text(&context->arena, made.problem), true};
}
