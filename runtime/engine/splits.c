#include "runtime/engine/splits.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <dflow/print.h>
#include <dflow/wire.h>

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

static bool fail_too_many(const df_stage_plan *source, df_status *status) {
    return df_fail(status, DF_BAD_DATA, "`%s` takes the job past its limit of %d files", source->name, MOST_SPLITS);
}

static df_listing load_listing(df_arena *arena, df_cursor *saved) {
    size_t count = (size_t)df_get_int(saved);
    const char **paths = DF_NEW_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        paths[i] = df_arena_text(arena, saved->next, strlen(saved->next));
        saved->next += strlen(paths[i]) + 1;
    }
    return (df_listing){paths, count};
}

void df_splits_save(const df_splits *splits, const df_job_plan *job, df_buffer *saved) {
    const df_split_name *end = splits->listed + splits->listed_count;
    for (const df_stage_plan *stage = job->stages; stage < job->stages + job->stage_count; stage++) {
        if (stage->calls != &df_source_stage) continue;
        int64_t count = 0;
        for (const df_split_name *split = splits->listed; split < end; split++) count += split->source == stage;
        df_buffer_append(saved, &count, sizeof count);
        for (const df_split_name *split = splits->listed; split < end; split++)
            if (split->source == stage) df_buffer_append(saved, split->name, strlen(split->name) + 1);
    }
}

static bool list_source(df_buffer *names, df_arena *arena, const df_stage_plan *stage, df_cursor *saved,
                        df_status *status) {
    const df_source_connector *connector = stage->source.connector;
    df_listing listing = {(const char *[]){stage->name}, 1};
    if (saved) listing = load_listing(arena, saved);
    if (!saved && connector->list && !connector->list(&stage->source, arena, &listing, status)) return false;
    for (size_t i = 0; i < listing.count; i++) {
        df_split_name split = {0, listing.paths[i], shown(arena, listing.paths[i]), stage, NULL};
        df_buffer_append(names, &split, sizeof split);
    }
    return names->size / sizeof(df_split_name) <= MOST_SPLITS || fail_too_many(stage, status);
}

static bool is_same_split(const df_split_name *split, const df_split_name *other) {
    return split->source->source.connector == other->source->source.connector && strcmp(split->name, other->name) == 0;
}

static bool share_repeated(df_splits *splits, df_status *status) {
    for (uint32_t i = 1; i < splits->listed_count; i++) {
        df_split_name *split = &splits->listed[i], *before = split - 1;
        const df_source_connector *connector = split->source->source.connector;
        if (!connector->share || !is_same_split(split, before)) continue;
        if (!before->handle && !connector->share(split->name, &before->handle, status)) return false;
        split->handle = before->handle;
    }
    return true;
}

bool df_splits_list(df_splits *splits, const df_job_plan *job, df_cursor *saved, df_status *status) {
    *splits = (df_splits){.lock = PTHREAD_MUTEX_INITIALIZER};
    df_buffer names = {0};
    bool listed = true;
    for (uint32_t i = 0; listed && i < job->stage_count; i++)
        if (job->stages[i].calls == &df_source_stage)
            listed = list_source(&names, &splits->arena, &job->stages[i], saved, status);
    splits->listed = df_arena_allocate(&splits->arena, names.size);
    splits->listed_count = (uint32_t)(names.size / sizeof(df_split_name));
    if (names.size) memcpy(splits->listed, names.data, names.size);
    qsort(splits->listed, splits->listed_count, sizeof(df_split_name), by_name);
    for (uint32_t i = 0; i < splits->listed_count; i++) splits->listed[i].id = i;
    df_buffer_free(&names);
    return listed && share_repeated(splits, status);
}

void df_splits_open_view(df_splits *view, const df_splits *whole, const df_job_plan *job, uint32_t source) {
    *view =
        (df_splits){whole->listed, whole->listed_count, PTHREAD_MUTEX_INITIALIZER,
                    .skipped_ids = (MOST_SPLITS - whole->listed_count) / job->stage_count * source, .is_view = true};
}

void df_splits_close(df_splits *splits) {
    for (uint32_t i = 0; !splits->is_view && i < splits->listed_count; i++) {
        const df_split_name *split = &splits->listed[i];
        if (split->handle && (i == 0 || split->handle != split[-1].handle))
            split->source->source.connector->unshare(split->handle);
    }
    pthread_mutex_destroy(&splits->lock);
    df_buffer_free(&splits->discovered);
    df_arena_free(&splits->arena);
}

const df_split_name *df_splits_add(df_splits *splits, const df_stage_plan *source, df_found_split found,
                                   df_status *status) {
    pthread_mutex_lock(&splits->lock);
    df_split_name *split = DF_NEW(&splits->arena, df_split_name);
    *split =
        (df_split_name){splits->listed_count + splits->skipped_ids + (uint32_t)(splits->discovered.size / sizeof split),
                        df_arena_text(&splits->arena, found.name, strlen(found.name)),
                        shown(&splits->arena, found.shown_name), source, found.handle};
    df_buffer_append(&splits->discovered, &split, sizeof split);
    pthread_mutex_unlock(&splits->lock);
    return split->id < MOST_SPLITS || fail_too_many(source, status) ? split : NULL;
}

bool df_splits_has_one(const df_splits *splits, const df_stage_plan *source) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < splits->listed_count; i++) count += splits->listed[i].source == source;
    return count == 1;
}

const char *df_splits_describe(df_splits *splits, df_arena *arena, df_place line) {
    uint32_t id = (uint32_t)(line >> DF_PLACE_COUNT_BITS);
    pthread_mutex_lock(&splits->lock);
    const df_split_name *split =
        id < splits->listed_count
            ? &splits->listed[id]
            : ((df_split_name **)splits->discovered.data)[id - splits->listed_count - splits->skipped_ids];
    pthread_mutex_unlock(&splits->lock);
    if (split->source->source.connector->has_partitions)
        return df_arena_printf(arena, "%s, offset %" PRIu64, split->shown_name, df_place_count(line) - 1);
    if (!split->source->source.format.format)
        return df_arena_printf(arena, "index %" PRIu64 " of `%s`", df_place_count(line) - 1, split->shown_name);
    return df_arena_printf(arena, "%s:%" PRIu64, split->shown_name, df_place_count(line));
}
