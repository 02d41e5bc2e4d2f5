#include "runtime/engine/sources/positions.h"

#include <stdlib.h>
#include <string.h>

#include <dflow/any.h>
#include <dflow/strings.h>

#include "runtime/collections/typed_list.h"
#include "runtime/state/layout.h"

/* Splits and branches are known by name, and lines without their split's number, since another run may number them
 * otherwise. */

typedef struct saved_branch {
    df_str name;
    int64_t watermark, greatest;
} saved_branch;

typedef struct saved_clock {
    int64_t watermark, line;
} saved_clock;

typedef struct saved_split {
    df_str name, shown_name;
    df_split_position position;
    df_list clocks; /* For each branch. */
    df_optional_str bookmark;
} saved_split;

typedef struct saved_source {
    df_list branches, splits;
} saved_source;

#define NUMBER(Struct, member) DF_MEMBER(Struct, member, &df_int_type)
#define TIME(Struct, member) DF_MEMBER(Struct, member, &df_timestamp_type)
#define TEXT(Struct, member) DF_MEMBER(Struct, member, &df_string_type)
#define RECORD(Struct, ...) DF_RECORD_TYPE(arena, sizeof(Struct), __VA_ARGS__)

static const df_type *source_type(df_arena *arena) {
    const df_type *branch =
        RECORD(saved_branch, TEXT(saved_branch, name), TIME(saved_branch, watermark), TIME(saved_branch, greatest));
    const df_type *clock = RECORD(saved_clock, TIME(saved_clock, watermark), NUMBER(saved_clock, line));
    const df_type *position = RECORD(
        df_split_position, NUMBER(df_split_position, offset), NUMBER(df_split_position, rows),
        NUMBER(df_split_position, lines), NUMBER(df_split_position, rejected_count), NUMBER(df_split_position, version),
        NUMBER(df_split_position, checksum), DF_MEMBER(df_split_position, ended, &df_bool_type),
        DF_MEMBER(df_split_position, bound, df_optional_type(arena, &df_int_type, sizeof(df_bound))));
    const df_type *split =
        RECORD(saved_split, DF_MEMBER(saved_split, name, df_packed_type(arena, NULL)), TEXT(saved_split, shown_name),
               DF_MEMBER(saved_split, position, position), DF_MEMBER(saved_split, clocks, df_list_type(arena, clock)),
               DF_MEMBER(saved_split, bookmark,
                         df_optional_type(arena, df_packed_type(arena, NULL), sizeof(df_optional_str))));
    return RECORD(saved_source, DF_MEMBER(saved_source, branches, df_list_type(arena, branch)),
                  DF_MEMBER(saved_source, splits, df_list_type(arena, split)));
}

df_schema df_describe_source(const df_stage_plan *stage, df_arena *arena) {
    (void)stage;
    return (df_schema){"source", "", .type = source_type(arena)};
}

static const df_source_plan *plan_of(const df_split_set *set) { return &set->source->source; }
static const char *branch_name(const df_branch *branch) { return branch->name ? branch->name : ""; }

static saved_split save_split(df_arena *arena, const df_split *split, uint32_t branch_count) {
    saved_split saved = {df_str_from_text(arena, split->name->name), df_str_from_text(arena, split->name->shown_name),
                         .position = split->position};
    if (split->bookmark.size) saved.bookmark = (df_optional_str){{split->bookmark.data, split->bookmark.size}, true};
    for (uint32_t i = 0; !split->is_foreign && i < branch_count; i++)
        *DF_ADD(arena, &saved.clocks, saved_clock) =
            (saved_clock){split->clocks[i].watermark, (int64_t)df_place_count(split->clocks[i].raised_by)};
    return saved;
}

/* Such a reader held no watermark back. */
static bool has_read_its_share(const df_split_set *set) {
    for (size_t i = 0; i < df_split_count(&set->all); i++)
        if (!df_split_at(&set->all, i)->is_foreign && !df_split_at(&set->all, i)->position.ended) return false;
    return set->share.reader_count > 1 && (!set->watch || set->next_look == DF_END_OF_TIME);
}

static bool is_saved(const df_split_set *set, const df_split *split) {
    /* The first reader also names the partitions of the others, without clocks, so that they keep their numbers. */
    if (plan_of(set)->connector->has_partitions) return !split->is_foreign || set->share.reader == 0;
    /* A file that was discovered ends only when it is gone, so it cannot be found again. */
    return !split->is_foreign && !(set->watch && split->position.ended);
}

void df_positions_save(const df_split_set *set, const df_branch_time *times, df_buffer *state) {
    const df_source_plan *plan = plan_of(set);
    df_arena arena = {0};
    saved_source saved = {0};
    for (uint32_t i = 0; i < plan->branch_count; i++)
        *DF_ADD(&arena, &saved.branches, saved_branch) =
            (saved_branch){df_str_from_text(&arena, branch_name(&plan->branches[i])),
                           has_read_its_share(set) ? DF_END_OF_TIME : times[i].watermark, times[i].greatest};
    for (size_t i = 0; i < df_split_count(&set->all); i++) {
        const df_split *split = df_split_at(&set->all, i);
        if (is_saved(set, split))
            *DF_ADD(&arena, &saved.splits, saved_split) = save_split(&arena, split, plan->branch_count);
    }
    df_any_put(state, source_type(&arena), &saved);
    df_arena_free(&arena);
}

typedef struct restorer {
    df_split_set *set;
    df_arena arena;
    int64_t *saved_branches; /* For each branch, its place among the saved ones, or -1. */
    size_t known_count;      /* The splits that the state of other readers has named. */
    df_log *log;
    df_status *status;
} restorer;

/* A source with a single `eventTime` keeps its watermarks even if that has moved to another declaration. */
static int64_t find_branch(const df_source_plan *plan, uint32_t index, df_list saved) {
    const saved_branch *branches = saved.items;
    int64_t timed = -1, timed_count = 0, namesakes = 0;
    const char *name = branch_name(&plan->branches[index]);
    for (uint32_t i = 0; i < index; i++) namesakes += strcmp(branch_name(&plan->branches[i]), name) == 0;
    for (int64_t i = 0; i < saved.count; i++) {
        bool is_named = branches[i].name.size == strlen(name) && memcmp(branches[i].name.data, name, strlen(name)) == 0;
        if (is_named && namesakes-- == 0) return i;
        if (branches[i].name.size) timed = i, timed_count++;
    }
    for (uint32_t i = 0; i < plan->branch_count; i++) timed_count += plan->branches[i].name != NULL;
    return *name && timed_count == 2 ? timed : -1;
}

static int has_name(const void *name, const void *split) {
    return strcmp(name, (*(df_split *const *)split)->name->name);
}

static df_split *find_split(restorer *self, const char *name, const char *shown_name) {
    df_split_set *set = self->set;
    if (!set->watch) {
        df_split *const *found =
            set->all.size ? bsearch(name, set->all.data, df_split_count(&set->all), sizeof *found, has_name) : NULL;
        return found ? *found : NULL;
    }
    for (size_t i = 0; i < self->known_count; i++)
        if (strcmp(df_split_at(&set->all, i)->name->name, name) == 0) return df_split_at(&set->all, i);
    void *handle = plan_of(set)->connector->find_again(set->watch, name, shown_name);
    return handle ? df_split_set_add(set, (df_found_split){name, shown_name, .handle = handle}, self->status) : NULL;
}

static bool refuse(restorer *self, const char *name, const char *problem) {
    return df_fail(
        self->status, DF_BAD_DATA,
        "%s, an input of `%s`, %s\n  hint: put it back as it was, or start afresh with other checkpoints and output",
        name, self->set->source->name, problem);
}

static bool do_without(restorer *self, const saved_split *saved, const char *name) {
    if (self->status->code) return false;
    if (saved->position.ended || !saved->position.offset) return true;
    if (!self->set->watch) return refuse(self, name, "is gone, and had been read only in part");
    df_say(self->log, DF_WARNING,
           "%s is gone, with any rows that it gained while the job was down; "
           "a new file of that name is read from its start",
           name);
    return true;
}

static df_verdict verify(restorer *self, const df_split *split) {
    const df_source_connector *connector = plan_of(self->set)->connector;
    df_split_position position = split->position;
    if (!connector->verify || (!position.offset && !position.ended)) return DF_IS_SAME;
    df_split_request request = df_split_set_request(self->set, split);
    return connector->verify(&request, (df_fingerprint){position.version, (uint32_t)position.checksum, position.ended},
                             self->status);
}

static void restore_clocks(const restorer *self, df_split *split, const saved_clock *clocks) {
    for (uint32_t i = 0; i < plan_of(self->set)->branch_count; i++) {
        const saved_clock *clock = self->saved_branches[i] < 0 ? NULL : &clocks[self->saved_branches[i]];
        if (clock)
            split->clocks[i] = (df_split_clock){clock->watermark, df_place_in(split->name->id, (uint64_t)clock->line)};
    }
}

static bool restore_split(restorer *self, const saved_split *saved) {
    const char *name = df_arena_text(&self->arena, saved->shown_name.data, saved->shown_name.size);
    df_split *split = find_split(self, df_arena_text(&self->arena, saved->name.data, saved->name.size), name);
    if (!split) return do_without(self, saved, name);
    if (split->is_foreign || !saved->clocks.count) return true;
    split->position = saved->position;
    if (saved->bookmark.present) df_split_set_bookmark(split, saved->bookmark.value);
    split->fully_claimed = saved->position.ended;
    restore_clocks(self, split, saved->clocks.items);
    df_verdict verdict = verify(self, split);
    if (verdict == DF_IS_SAME || verdict == DF_VERDICT_FAILED) return verdict == DF_IS_SAME;
    if (verdict == DF_CANNOT_REPLAY && saved->position.ended) return true;
    if (verdict == DF_HAS_GROWN) return refuse(self, name, "has grown since it was read to its end");
    if (verdict == DF_HAS_CHANGED && !self->set->watch) return refuse(self, name, "has changed since the checkpoint");
    df_say(self->log, DF_WARNING,
           verdict == DF_HAS_CHANGED ? "%s was emptied or replaced while the job was down, so it is read from its start"
                                     : "%s cannot be read again, so the job goes on with whatever it gives from now on",
           name);
    split->position = (df_split_position){.rows = saved->position.rows};
    return true;
}

static void restore_time(df_split_set *set, uint32_t branch, df_branch_time *time, const saved_branch *saved) {
    if (!set->least_restored) {
        set->least_restored = DF_NEW_ARRAY(&set->arena, int64_t, plan_of(set)->branch_count);
        for (uint32_t i = 0; i < plan_of(set)->branch_count; i++) set->least_restored[i] = DF_END_OF_TIME;
    }
    int64_t least = set->least_restored[branch] = df_least(set->least_restored[branch], saved->watermark);
    time->greatest = df_greatest(time->greatest, saved->greatest);
    time->watermark = least == DF_END_OF_TIME ? time->greatest : least;
}

bool df_positions_restore(df_split_set *set, df_branch_time *times, df_cursor state, df_log *log, df_status *status) {
    const df_source_plan *plan = plan_of(set);
    if (set->is_bystander) return true;
    restorer self = {set, .known_count = df_split_count(&set->all), .log = log, .status = status};
    saved_source saved;
    df_any_get(&self.arena, &state, source_type(&self.arena), &saved);
    self.saved_branches = DF_NEW_ARRAY(&self.arena, int64_t, plan->branch_count);
    for (uint32_t i = 0; i < plan->branch_count; i++) {
        int64_t found = self.saved_branches[i] = find_branch(plan, i, saved.branches);
        const saved_branch *branch = found < 0 ? NULL : (const saved_branch *)saved.branches.items + found;
        if (branch) restore_time(set, i, &times[i], branch);
    }
    bool restored = true;
    DF_FOR_EACH (saved_split, split, saved.splits) restored = restored && restore_split(&self, split);
    df_arena_free(&self.arena);
    return restored;
}
