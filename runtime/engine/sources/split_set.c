#include "runtime/engine/sources/split_set.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/checksum.h"

/* Splits that never end must all be open at once. */
enum { MOST_OPEN_BOUNDED_SPLITS = 64 };

static const df_source_plan *plan_of(const df_split_set *set) { return &set->source->source; }

/* Listed splits are dealt out in turn. So are a topic's partitions, but by name, as readers may find them in different
 * orders. Files that are followed have names that only one machine knows. */
static uint32_t reader_of(const df_split_set *set, const char *name) {
    if (set->share.reader_count <= 1 || (set->watch && !plan_of(set)->connector->has_partitions)) return 0;
    if (!set->watch && set->share.keeps_order) return 0;
    if (!set->watch) return (uint32_t)(df_split_count(&set->all) % set->share.reader_count);
    size_t stem = strlen(name);
    while (stem && name[stem - 1] >= '0' && name[stem - 1] <= '9') stem--;
    return (uint32_t)((df_checksum(0, name, stem) + strtoull(name + stem, NULL, 10)) % set->share.reader_count);
}

static df_split *add_split(df_split_set *set, const df_split_name *name) {
    df_split *split = df_split_new(&set->arena, name);
    split->is_foreign = reader_of(set, name->name) != set->share.reader;
    df_buffer_append(&set->all, &split, sizeof split);
    return split;
}

df_split *df_split_set_add(df_split_set *set, df_found_split found, df_status *status) {
    const df_split_name *name = df_splits_add(set->names, set->source, found, status);
    if (!name) return NULL;
    df_split *split = add_split(set, name);
    split->position = (df_split_position){.offset = found.offset, .bound = found.bound};
    df_split_set_bookmark(split, found.bookmark);
    return split;
}

df_split_request df_split_set_request(const df_split_set *set, const df_split *split) {
    const df_split_name *name = split->name;
    return (df_split_request){plan_of(set),
                              name->name,
                              name->shown_name,
                              name->handle,
                              split->position.offset,
                              set->chunk_bytes,
                              set->watch != NULL,
                              split->position.bound,
                              {split->bookmark.data, split->bookmark.size},
                              set->is_kept};
}

bool df_split_set_open(df_split_set *set, const df_sequencer_setup *setup, df_status *status) {
    df_splits *names = setup->splits;
    *set = (df_split_set){setup->source, names,          setup->chunk_bytes,
                          setup->share,  setup->is_kept, .next_look = DF_START_OF_TIME};
    const df_source_plan *plan = plan_of(set);
    df_ranking_open(&set->ranking, plan);
    for (uint32_t i = 0; i < names->listed_count; i++)
        if (names->listed[i].source == set->source) add_split(set, &names->listed[i]);
    if (plan->connector->watch && !plan->connector->watch(plan, setup->log, &set->watch, status)) return false;
    set->is_bystander = set->watch && set->share.reader && !plan->connector->has_partitions;
    if (!set->is_bystander) return true;
    plan->connector->unwatch(set->watch);
    set->watch = NULL;
    return true;
}

void df_split_set_close_split(df_split_set *set, df_split *split) {
    df_split **open = (df_split **)set->open.data, *last = open[df_split_count(&set->open) - 1];
    last->open_index = split->open_index;
    open[last->open_index] = last;
    set->open.size -= sizeof split;
    plan_of(set)->connector->close(split->connection);
    split->connection = NULL;
    df_buffer_free(&split->rest);
}

void df_split_set_close(df_split_set *set) {
    while (set->open.size) df_split_set_close_split(set, df_split_at(&set->open, 0));
    if (set->watch) plan_of(set)->connector->unwatch(set->watch);
    for (size_t i = 0; i < df_split_count(&set->all); i++) df_buffer_free(&df_split_at(&set->all, i)->bookmark);
    df_buffer_free(&set->all);
    df_buffer_free(&set->open);
    df_ranking_close(&set->ranking);
    df_arena_free(&set->arena);
}

bool df_split_set_discover(df_split_set *set, int64_t now, df_status *status) {
    if (!set->watch || now < set->next_look) return true;
    df_buffer found = {0};
    bool succeeded = plan_of(set)->connector->discover(set->watch, now, &found, &set->next_look, status);
    for (size_t i = 0; succeeded && i < found.size / sizeof(df_found_split); i++)
        succeeded = df_split_set_add(set, ((df_found_split *)found.data)[i], status);
    df_buffer_free(&found);
    return succeeded;
}

df_split *df_split_set_unopened(df_split_set *set) {
    for (; set->first_unopened < df_split_count(&set->all); set->first_unopened++) {
        df_split *split = df_split_at(&set->all, set->first_unopened);
        if (!split->position.ended && !split->is_foreign) return split;
    }
    return NULL;
}

bool df_split_set_is_fully_claimed(df_split_set *set) {
    for (size_t i = 0; i < df_split_count(&set->open); i++)
        if (!df_split_at(&set->open, i)->fully_claimed) return false;
    return (!set->watch || set->next_look == DF_END_OF_TIME) && !df_split_set_unopened(set);
}

/* Unless they are read in sequence, an unopened split is behind all others. */
df_split *df_split_set_choose(df_split_set *set, df_search search) {
    bool may_open = set->watch || df_split_count(&set->open) < MOST_OPEN_BOUNDED_SPLITS;
    df_split *unopened = may_open ? df_split_set_unopened(set) : NULL;
    if (unopened && !df_ranking_is_in_sequence(&set->ranking)) return unopened;
    df_split *chosen = df_ranking_choose(&set->ranking, search);
    return chosen ? chosen : unopened;
}

bool df_split_set_open_split(df_split_set *set, df_split *split, df_status *status) {
    df_split_request request = df_split_set_request(set, split);
    split->connection = plan_of(set)->connector->open(&request, status);
    if (!split->connection) return false;
    set->first_unopened++;
    split->open_index = df_split_count(&set->open);
    df_buffer_append(&set->open, &split, sizeof split);
    df_ranking_add(&set->ranking, split);
    return true;
}

static int64_t next_alarm_of(const df_split *split, const df_source_plan *plan, int64_t now) {
    if (split->quiet_since == DF_END_OF_TIME) return DF_END_OF_TIME;
    int64_t next = split->wait.until > now ? split->wait.until : DF_END_OF_TIME;
    for (uint32_t i = 0; i < plan->branch_count; i++) {
        int64_t idle_at = split->quiet_since + plan->branches[i].idle;
        if (idle_at > now) next = df_least(next, idle_at);
    }
    return next;
}

int64_t df_split_set_next_alarm(const df_split_set *set, int64_t now) {
    int64_t next = set->watch ? set->next_look : DF_END_OF_TIME;
    for (size_t i = 0; i < df_split_count(&set->open); i++)
        next = df_least(next, next_alarm_of(df_split_at(&set->open, i), plan_of(set), now));
    return next;
}
