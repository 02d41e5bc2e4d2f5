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
