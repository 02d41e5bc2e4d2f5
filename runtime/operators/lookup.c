#include <dflow/lookup.h>

#include <stdlib.h>

#include <dflow/any.h>

static int by_row(const void *left, const void *right, void *type) {
    return df_any_compare(type, (*(df_match *const *)left)->row, (*(df_match *const *)right)->row);
}

static void sort_matches(df_matches *matches, const df_type *row, df_buffer *room) {
    room->size = 0;
    df_match *match = matches->first;
    do df_buffer_append(room, &match, sizeof match);
    while ((match = match->next));
    df_match **sorted = (df_match **)room->data;
    size_t count = room->size / sizeof *sorted;
    qsort_r(sorted, count, sizeof *sorted, by_row, (void *)row);
    for (size_t i = 0; i < count; i++) sorted[i]->next = i + 1 < count ? sorted[i + 1] : NULL;
    *matches = (df_matches){sorted[0], sorted[count - 1]};
}

void df_lookup_sort_matches(df_lookup *lookup, const df_lookup_plan *plan) {
    df_buffer room = {0};
    for (size_t i = 0; i < lookup->keys.count; i++) {
        char *entry = df_table_entry(&lookup->keys, plan->entry_size, i);
        df_matches *matches = (df_matches *)(entry + plan->matches_offset);
        if (matches->first != matches->last) sort_matches(matches, plan->row, &room);
    }
    df_buffer_free(&room);
}

/* Each pass follows one more pointer. A key's text lies just before its first match, and the row's just after. */
void df_lookup_fetch(const df_lookup *lookup, size_t entry_size, size_t matches_offset, uint64_t *hashes,
                     size_t count) {
    enum { LINE_BYTES = 64 };
    const df_table *keys = &lookup->keys;
    for (size_t i = 0; i < count; i++) df_table_prefetch_slot(keys, hashes[i]);
    for (size_t i = 0; i < count; i++) {
        uint32_t likely = df_table_likely(keys, hashes[i]);
        hashes[i] = likely - (likely > 0);
        __builtin_prefetch(df_table_entry(keys, entry_size, hashes[i]));
    }
    for (size_t i = 0; i < count; i++) {
        const df_matches *matches =
            (const void *)((char *)df_table_entry(keys, entry_size, hashes[i]) + matches_offset);
        for (size_t line = 0; line < 3; line++)
            __builtin_prefetch((const char *)matches->first - LINE_BYTES / 2 + line * LINE_BYTES);
    }
}
