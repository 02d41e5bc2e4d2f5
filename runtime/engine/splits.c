#include "runtime/engine/splits.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <dflow/print.h>

enum { MOST_SPLITS = 1 << (64 - DF_PLACE_COUNT_BITS) };

static int by_name(const void *left, const void *right) {
    const df_split_name *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->source > b->source) - (a->source < b->source);
}

/* A path is any bytes, but it ends up in the strings of `rejected`. */
static const char *shown(df_arena *arena, const char *name) {
    if (strcmp(name, "-") == 0) return "<stdin>";
    size_t size = strlen(name);
    df_str padded = {df_arena_text(arena, name, size), size};
    char *text = df_arena_bytes(arena, DF_BYTES_GROWTH * size + 1);
    *df_print_bytes(text, padded) = '\0';
    return text;
}

static bool list_source(df_buffer *names, df_arena *arena, const df_stage_plan *stage, df_status *status) {
    const df_source_connector *connector = stage->source.connector;
    df_listing listing = {(const char *[]){stage->name}, 1};
    if (connector->list && !connector->list(&stage->source, arena, &listing, status)) return false;
    for (size_t i = 0; i < listing.count; i++) {
        df_split_name split = {listing.paths[i], shown(arena, listing.paths[i]), stage, NULL};
        df_buffer_append(names, &split, sizeof split);
    }
    return names->size / sizeof(df_split_name) <= MOST_SPLITS ||
           df_fail(status, DF_BAD_DATA, "`%s` takes the job past its limit of %d files", stage->name, MOST_SPLITS);
}

static bool is_same_split(const df_split_name *split, const df_split_name *other) {
    return split->source->source.connector == other->source->source.connector && strcmp(split->name, other->name) == 0;
}

static bool share_repeated(df_splits *splits, df_status *status) {
    for (uint32_t i = 1; i < splits->count; i++) {
        df_split_name *split = &splits->items[i], *before = split - 1;
        const df_source_connector *connector = split->source->source.connector;
        if (!connector->share || !is_same_split(split, before)) continue;
        if (!before->shared && !connector->share(split->name, &before->shared, status)) return false;
        split->shared = before->shared;
    }
    return true;
}

void df_splits_close(df_splits *splits) {
    for (uint32_t i = 0; i < splits->count; i++) {
        const df_split_name *split = &splits->items[i];
        if (split->shared && (i == 0 || split->shared != split[-1].shared))
            split->source->source.connector->unshare(split->shared);
    }
}

bool df_splits_list(df_splits *splits, df_arena *arena, const df_job_plan *job, df_status *status) {
    df_buffer names = {0};
    bool listed = true;
    for (uint32_t i = 0; listed && i < job->stage_count; i++)
        if (job->stages[i].calls == &df_source_stage) listed = list_source(&names, arena, &job->stages[i], status);
    *splits = (df_splits){df_arena_allocate(arena, names.size), (uint32_t)(names.size / sizeof(df_split_name))};
    if (names.size) memcpy(splits->items, names.data, names.size);
    qsort(splits->items, splits->count, sizeof(df_split_name), by_name);
    df_buffer_free(&names);
    return listed && share_repeated(splits, status);
}

const char *df_splits_describe(const df_splits *splits, df_arena *arena, df_place line) {
    uint32_t split = (uint32_t)(line >> DF_PLACE_COUNT_BITS);
    return df_arena_printf(arena, "%s:%" PRIu64, splits->items[split].shown_name, line - df_place_in(split, 0));
}
