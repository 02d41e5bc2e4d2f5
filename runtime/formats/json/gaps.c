#include "runtime/formats/json/gaps.h"

#include <dflow/hash.h>
#include <string.h>

#include "runtime/formats/json/fields.h"
#include "runtime/formats/json/syntax.h"

/* Tables grow for wide objects, but within a bound, since keys that are data never repeat. */
enum { PROBES = 4, FIRST_SLOTS = 256, MOST_GROWN_SLOTS = 32 << 10 };

static df_gap_table new_table(df_gap_store *store, size_t size) {
    return (df_gap_table){DF_NEW_ARRAY(&store->arena, df_gap *, size), size};
}

/* The gaps of the old table stay valid, and are learnt again as they are met. */
static void grow(df_gap_store *store, df_gap_table *table) {
    size_t size = 4 * table->size;
    if (store->grown_slots + size > MOST_GROWN_SLOTS) return;
    store->grown_slots += size;
    *table = new_table(store, size);
}

void df_object_shape_start(df_gap_store *store, df_object_shape *object, const df_type *type, int depth) {
    *object = (df_object_shape){.fields = {type, .arena = &store->arena},
                                .depth = depth,
                                .opening = new_table(store, FIRST_SLOTS),
                                .later = new_table(store, FIRST_SLOTS)};
    object->start = (df_gap){.likely_next = &object->start, .size = UINT32_MAX};
}

DF_INLINE bool matches(const df_gap *gap, df_str text) {
    if (!df_gap_head_matches(gap, text.data) || gap->size > text.size) return false;
    return gap->size <= DF_GAP_HEAD_BYTES || (gap->size <= DF_GAP_BYTES && !memcmp(gap->text, text.data, gap->size));
}

/* Ones in the bytes before the first colon or closing brace. */
DF_INLINE uint64_t before_gap_end(uint64_t word) {
    uint64_t found = df_word_find(word, ':') | df_word_find(word, '}');
    return ((found & -found) >> 7) - 1;
}

/* Of the text before the first colon or closing brace, which all belongs to the gap. */
static uint64_t hash_gap(df_str text) {
    uint64_t hash = 0;
    for (size_t at = 0; at < text.size && at < DF_GAP_BYTES; at += 16) {
        uint64_t first = df_load64(text.data + at), second = df_load64(text.data + at + 8);
        uint64_t first_mask = before_gap_end(first), second_mask = before_gap_end(second) & -(first_mask >> 63);
        hash = df_hash_block(hash ^ DF_HASH_ROOT_7, first & first_mask, second & second_mask);
        if (second_mask != UINT64_MAX) break;
    }
    return hash;
}

/* Leaves `key` empty for a closing brace. */
static bool parse_gap(df_json_cursor *cursor, bool is_opening, df_str *key) {
    if (is_opening && !df_json_accept(cursor, '{')) return false;
    if (df_json_accept(cursor, '}')) return true;
    if ((!is_opening && !df_json_accept(cursor, ',')) || !df_json_skip_key(cursor, key)) return false;
    df_json_skip_space(cursor);
    return true;
}

static void name_gap(df_gap_store *store, df_object_shape *object, df_str key, df_gap *gap) {
    size_t field = df_json_find_field(&object->fields, &store->scratch, key);
    bool is_declared = field < object->fields.record->field_count;
    df_arena_reset(&store->scratch);
    gap->declared = is_declared ? object->inner[field] : NULL;
    gap->place = 2 * (is_declared ? object->cells[field] : store->spare_cell);
}

static DF_COLD df_gap *learn(df_gap_store *store, df_object_shape *object, bool is_opening, df_str text,
                             df_gap **slot) {
    df_json_cursor cursor = df_json_cursor_over(text);
    df_str key = {0};
    if (!parse_gap(&cursor, is_opening, &key)) return NULL;

    df_gap *gap = *slot ? *slot : DF_NEW(&store->arena, df_gap);
    *gap = (df_gap){.likely_next = &object->start,
                    .size = (uint32_t)(cursor.next - text.data),
                    .line_ends = cursor.line_ends,
                    .closes = !key.size,
                    .undeclared = gap->undeclared};
    memcpy(gap->text, text.data, gap->size < DF_GAP_BYTES ? gap->size : DF_GAP_BYTES);
    memset(gap->head_mask, 0xff, gap->size < DF_GAP_HEAD_BYTES ? gap->size : DF_GAP_HEAD_BYTES);
    if (key.size) name_gap(store, object, key, gap);
    return *slot = gap;
}

df_gap *df_gap_find(df_gap_store *store, df_object_shape *object, df_gap *previous, df_str text) {
    if (previous->likely_next->size > DF_GAP_HEAD_BYTES && matches(previous->likely_next, text))
        return previous->likely_next;
    bool is_opening = previous == &object->start;
    df_gap_table *table = is_opening ? &object->opening : &object->later;
    df_gap **slot = NULL;
    uint64_t hash = hash_gap(text);
    for (size_t probe = 0; probe < PROBES; probe++) {
        slot = &table->slots[(hash + probe) & (table->size - 1)];
        if (!*slot) break;
        if (matches(*slot, text)) return previous->likely_next = *slot;
    }
    /* A gap that is too long to remember fills its slots by itself. */
    if (*slot && (*slot)->size <= DF_GAP_BYTES) grow(store, table);
    df_gap *gap = learn(store, object, is_opening, text, slot);
    if (gap) previous->likely_next = gap;
    return gap;
}
