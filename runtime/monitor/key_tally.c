#include "runtime/monitor/key_tally.h"

#include <dflow/any.h>
#include <dflow/json.h>
#include <dflow/time.h>

#include "runtime/monitor/wording.h"

/* A round goes on until it has seen enough rows, or is given up. */
enum { LEAST_ROWS = 4 * DF_SAMPLED_KEYS, MOST_BYTES_SHOWN = 100 };
#define SHORTEST_ROUND (2 * DF_SECOND)
#define LONGEST_ROUND (10 * DF_SECOND)

typedef struct counted_key {
    uint64_t hash;
    double weight;
    df_str bytes; /* Without data if it is too long. */
} counted_key;

/* Keys of one hash go to one instance, so they are as good as one. */
static bool has_hash(const void *entry, const void *hash) { return df_entry_hash(entry) == *(const uint64_t *)hash; }

static void count_next(df_key_tally *tally, df_cursor *keys, double weight) {
    df_sampled_key head;
    df_cursor_read(keys, &head, sizeof head);
    bool has_bytes = head.size <= DF_LONGEST_SAMPLED_KEY;
    counted_key *key = df_table_find(&tally->keys, sizeof *key, head.hash, has_hash, &head.hash);
    if (!key) {
        key = df_table_add(&tally->keys, sizeof *key, head.hash);
        *key = (counted_key){
            head.hash, 0, {has_bytes ? df_arena_text(&tally->arena, keys->next, head.size) : NULL, head.size}};
    }
    key->weight += weight;
    if (has_bytes) keys->next += head.size;
}

void df_key_tally_collect(df_key_tally *tally, df_key_sample *sample) {
    if (sample->is_wanted) return;
    for (df_cursor keys = df_cursor_over(&sample->keys); df_cursor_more(&keys);)
        count_next(tally, &keys, (double)sample->weight);
    tally->row_count += sample->count;
    sample->count = sample->keys.size = 0;
    sample->is_wanted = true;
}

static const char *describe(df_arena *arena, const df_type *type, df_str bytes) {
    if (!bytes.data) return df_arena_printf(arena, "of %zu bytes", bytes.size);
    if (!bytes.size) return "null"; /* As a join sends it. */
    void *key = df_arena_zeroed(arena, type->size);
    df_any_get(arena, &(df_cursor){bytes.data, bytes.data + bytes.size}, type, key);
    df_buffer json = {0};
    df_json_write(&json, type, key);
    const char *text = df_printable(arena, df_arena_text(arena, json.data, json.size), MOST_BYTES_SHOWN);
    df_buffer_free(&json);
    return text;
}

static df_key_share find_commonest(df_key_tally *tally, const df_type *type) {
    const counted_key *keys = df_table_entry(&tally->keys, sizeof *keys, 0), *commonest = keys;
    double total = 0;
    for (const counted_key *key = keys; key < keys + tally->keys.count; key++) {
        total += key->weight;
        if (key->weight > commonest->weight) commonest = key;
    }
    return (df_key_share){describe(&tally->last_arena, type, commonest->bytes), commonest->weight / total,
                          tally->keys.count};
}

df_key_share df_key_tally_result(df_key_tally *tally, const df_type *key, int64_t now) {
    if (!tally->started_at) tally->started_at = now;
    bool has_enough = tally->row_count >= LEAST_ROWS;
    if (now - tally->started_at < (has_enough ? SHORTEST_ROUND : LONGEST_ROUND)) return tally->last;
    df_arena_reset(&tally->last_arena);
    tally->last = has_enough ? find_commonest(tally, key) : (df_key_share){0};
    df_table_clear(&tally->keys);
    df_arena_reset(&tally->arena);
    tally->row_count = 0;
    tally->started_at = now;
    return tally->last;
}

void df_key_tally_free(df_key_tally *tally) {
    df_table_free(&tally->keys);
    df_arena_free(&tally->arena);
    df_arena_free(&tally->last_arena);
}
