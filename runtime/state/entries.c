#include "runtime/state/entries.h"

#include <string.h>

#include <dflow/any.h>
#include <dflow/hash.h>
#include <dflow/snapshot.h>

#include "runtime/state/layout.h"
#include "runtime/state/timeline.h"

enum {
    LEAST_BYTES_TO_COMPACT = 1 << 20,
    SPARE_ALARMS = 1024,
    SAMPLED_ENTRIES = 512,
    ENTRIES_AHEAD = 12,
    LINE_BYTES = 64
};

void df_entries_open(df_entries *entries, const df_type *type) {
    *entries = (df_entries){
        .type = type,
        .entry_size = sizeof(df_entry) + df_aligned_size(type->size),
        .compact_at_bytes = LEAST_BYTES_TO_COMPACT,
        .generation = 1,
    };
}

void df_entries_close(df_entries *entries) {
    df_table_free(&entries->table);
    for (size_t kind = 0; kind < DF_TIME_KINDS; kind++) df_buffer_free(&entries->alarms[kind].heap);
    df_arena_free(&entries->arena);
}

void df_entries_clear(df_entries *entries) {
    df_table_clear(&entries->table);
    for (size_t kind = 0; kind < DF_TIME_KINDS; kind++) {
        entries->alarms[kind].heap.size = 0;
        entries->ringing[kind] = (df_ringing){0};
    }
}

static bool has_any_key(const void *entry, const void *wanted) {
    (void)entry, (void)wanted;
    return true;
}

/* Each pass follows one more pointer, which the pass before has fetched. */
void df_entries_prefetch(const df_entries *entries, const uint64_t *hashes, size_t count) {
    const df_timeline *lines[DF_ALARMS_AT_ONCE];
    size_t found = 0, item_size = df_leading_timeline_item_size(entries->type);
    for (size_t i = 0; i < count; i++) df_table_prefetch_slot(&entries->table, hashes[i]);
    for (size_t i = 0; i < count; i++) {
        df_entry *likely = df_table_find(&entries->table, entries->entry_size, hashes[i], has_any_key, NULL);
        if (!likely) continue;
        __builtin_prefetch(likely);
        __builtin_prefetch(lines[found++] = df_entry_state(likely));
    }
    for (size_t i = 0; item_size && i < found; i++)
        if (!df_timeline_is_empty(lines[i]))
            __builtin_prefetch(df_timeline_block(lines[i], lines[i]->blocks.count - 1));
    for (size_t i = 0; item_size && i < found; i++) __builtin_prefetch(df_timeline_last(lines[i], item_size));
}

static bool has_key(const void *entry, const void *wanted) {
    const df_key *key = wanted;
    return df_entry_hash(entry) == key->hash && df_str_equal(df_key_of(entry).bytes, key->bytes);
}

df_entry *df_entries_find(const df_entries *entries, df_key key) {
    return df_table_find(&entries->table, entries->entry_size, key.hash, has_key, &key);
}

void df_entries_reset(const df_entries *entries, df_entry *entry) {
    entry->due[DF_EVENT_TIME] = entry->due[DF_CLOCK_TIME] = entry->expires = DF_END_OF_TIME;
    memset(entry->state, 0, entries->entry_size - sizeof *entry);
}

df_entry *df_entries_add(df_entries *entries, df_key key) {
    df_entry *entry = df_table_add(&entries->table, entries->entry_size, key.hash);
    if (key.bytes.size > DF_SHORT_KEY_BYTES) {
        entry->long_key = df_str_keep(&entries->arena, key.bytes);
        entry->key_size = DF_LONG_KEY;
    } else {
        memcpy(entry->short_key, key.bytes.data, DF_SHORT_KEY_BYTES);
        entry->key_size = (uint8_t)key.bytes.size;
    }
    entry->flags = 0;
    df_entries_reset(entries, entry);
    return entry;
}

df_entry *df_entries_read(df_entries *entries, df_cursor *stored) {
    df_entry_head head = df_get_entry_head(stored);
    df_entry *entry = df_entries_add(entries, head.key);
    for (size_t kind = 0; kind < DF_TIME_KINDS; kind++) df_entries_wake_at(entries, entry, kind, head.due[kind]);
    entry->expires = head.expires;
    df_any_get_kept(&entries->arena, stored, entries->type, entry->state);
    return entry;
}

/* For a walk over all entries that has come to `index`. What they point to is in no order. */
DF_INLINE void prefetch_ahead(const df_entries *entries, size_t index, ptrdiff_t pointer_offset) {
    if (pointer_offset < 0 || index + ENTRIES_AHEAD >= entries->table.count) return;
    const char *held = *(const char *const *)(df_entries_at(entries, index + ENTRIES_AHEAD)->state + pointer_offset);
    if (held) __builtin_prefetch(held), __builtin_prefetch(held + LINE_BYTES);
}

void df_entries_save(const df_entries *entries, df_buffer *key_groups) {
    ptrdiff_t pointer_offset = df_first_pointer_offset(entries->type);
    for (size_t i = 0; i < entries->table.count; i++) {
        prefetch_ahead(entries, i, pointer_offset);
        const df_entry *entry = df_entries_at(entries, i);
        df_buffer *group = &key_groups[df_key_group(entry->hash)];
        df_put_entry(group, entries->type, entry);
        __builtin_prefetch(group->data + group->size + LINE_BYTES, 1);
    }
}

/* An alarm stays in its queue when its entry goes or gets an earlier one, so those are cleared out now and then. */
static void requeue_all(df_entries *entries, df_time_kind kind) {
    entries->alarms[kind].heap.size = 0;
    for (size_t i = 0; i < entries->table.count; i++) {
        const df_entry *entry = df_entries_at(entries, i);
        if (entry->due[kind] != DF_END_OF_TIME)
            df_alarms_add(&entries->alarms[kind], (df_alarm){entry->due[kind], entry->hash});
    }
}

void df_entries_wake_at(df_entries *entries, df_entry *entry, df_time_kind kind, int64_t at) {
    if (at >= entry->due[kind]) return;
    entry->due[kind] = at;
    df_alarms_add(&entries->alarms[kind], (df_alarm){at, entry->hash});
    if (df_alarms_count(&entries->alarms[kind]) > 3 * (size_t)entries->table.count + SPARE_ALARMS)
        requeue_all(entries, kind);
}

int64_t df_entries_next_due(const df_entries *entries, df_time_kind kind) {
    const df_alarm *first = df_alarms_first(&entries->alarms[kind]);
    return first ? first->at : DF_END_OF_TIME;
}

static bool ring_more(df_entries *entries, df_time_kind kind, int64_t now) {
    df_ringing *ringing = &entries->ringing[kind];
    uint64_t hashes[DF_ALARMS_AT_ONCE];
    size_t count = 0;
    for (; count < DF_ALARMS_AT_ONCE && df_entries_next_due(entries, kind) <= now; count++) {
        ringing->alarms[count] = df_alarms_take_first(&entries->alarms[kind]);
        hashes[count] = ringing->alarms[count].hash;
    }
    ringing->next = 0;
    ringing->count = count;
    if (count) df_entries_prefetch(entries, hashes, count);
    return count;
}

typedef struct rung {
    df_alarm alarm;
    df_time_kind kind;
} rung;

static bool has_alarm(const void *candidate, const void *wanted) {
    const df_entry *entry = candidate;
    const rung *sought = wanted;
    return entry->hash == sought->alarm.hash && entry->due[sought->kind] == sought->alarm.at;
}

df_entry *df_entries_find_due(df_entries *entries, df_time_kind kind, int64_t now) {
    df_ringing *ringing = &entries->ringing[kind];
    while (ringing->next < ringing->count || ring_more(entries, kind, now)) {
        rung sought = {ringing->alarms[ringing->next++], kind};
        df_entry *entry = df_table_find(&entries->table, entries->entry_size, sought.alarm.hash, has_alarm, &sought);
        if (entry) return entry;
    }
    return NULL;
}

/* From a sample, since each state that is looked at costs a few cache misses. A wrong guess only moves the next
 * compaction: the sample is another one each time. */
static size_t estimate_used_bytes(const df_entries *entries) {
    size_t size = 0, step = entries->table.count / SAMPLED_ENTRIES + 1;
    for (size_t i = df_hash_int((int64_t)entries->compact_at_bytes) % step; i < entries->table.count; i += step) {
        const df_entry *entry = df_entries_at(entries, i);
        size +=
            df_any_measure(entries->type, entry->state) + (entry->key_size == DF_LONG_KEY ? entry->long_key.size : 0);
    }
    return size * step;
}

static void plan_next_look(df_entries *entries) {
    entries->compact_at_bytes = 2 * df_arena_used_bytes(&entries->arena) +
                                entries->table.count * entries->entry_size / 2 + LEAST_BYTES_TO_COMPACT;
}

void df_entries_compact(df_entries *entries) {
    df_arena fresh = {0};
    ptrdiff_t pointer_offset = df_first_pointer_offset(entries->type);
    for (size_t i = 0; i < entries->table.count; i++) {
        prefetch_ahead(entries, i, pointer_offset);
        df_entry *entry = df_entries_at(entries, i);
        if (entry->key_size == DF_LONG_KEY) entry->long_key = df_str_keep(&fresh, entry->long_key);
        if (!(entry->flags & DF_IS_REMOVED)) df_any_keep(&fresh, entries->type, entry->state);
    }
    df_arena_free(&entries->arena);
    entries->arena = fresh;
    entries->generation++;
    plan_next_look(entries);
}

/* Nothing in the arena is freed on its own. Each time it has grown enough to pay for a look, what is still used moves
 * out, unless that is most of it. */
void df_entries_compact_if_due(df_entries *entries) {
    size_t used = df_arena_used_bytes(&entries->arena);
    if (used < entries->compact_at_bytes) return;
    if (estimate_used_bytes(entries) < used / 2)
        df_entries_compact(entries);
    else
        plan_next_look(entries);
}

size_t df_entries_bytes(const df_entries *entries) {
    size_t each = entries->entry_size + 4 * sizeof(df_slot) + sizeof(df_alarm);
    return entries->table.count * each + df_arena_used_bytes(&entries->arena);
}
