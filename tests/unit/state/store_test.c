/* A store in RocksDB, with a cache of a few dozen entries, must behave as an array does. */
#include "tests/unit/unit.h"

#include <string.h>
#include <unistd.h>

#include <dflow/hash.h>

#include "runtime/state/disk.h"
#include "runtime/state/hash_filter.h"
#include "runtime/state/layout.h"
#include "runtime/state/store.h"

enum { KEYS = 300, BUDGET_BYTES = 32 << 10, STEPS = 30000 };

/* A state is the digits of a number, so a merge that is out of order, lost or repeated shows. */
typedef struct digits {
    uint64_t value, scale; /* `scale` is less 1, so that a zeroed state has no digits. */
} digits;

static size_t merge_count;

static bool append_digits(df_stage *stage, void *state, const void *later) {
    (void)stage;
    digits *own = state;
    const digits *more = later;
    *own = (digits){own->value * (more->scale + 1) + more->value, (own->scale + 1) * (more->scale + 1) - 1};
    return true;
}

static bool count_merge(df_stage *stage, void *state, const void *later) {
    merge_count++;
    return append_digits(stage, state, later);
}

typedef struct expected {
    bool exists;
    digits state;
    int64_t due;
} expected;

static struct {
    df_arena types;
    df_disk_site *disk;
    df_stage stage;
    df_store store;
    expected keys[KEYS];
} trial;

static int open_store(void **state) {
    (void)state;
    memset(&trial, 0, sizeof trial);
    merge_count = 0;
    trial.disk = df_disk_site_open(NULL, (df_disk_budget){BUDGET_BYTES, .store_count = 1}, &trial.stage.status);
    assert_non_null(trial.disk);
    const df_type *type = DF_RECORD_TYPE(&trial.types, sizeof(digits), DF_MEMBER(digits, value, &df_int_type),
                                         DF_MEMBER(digits, scale, &df_int_type));
    assert_true(df_store_open(&trial.store, &trial.stage, type, (df_store_site){trial.disk, "run"}));
    trial.store.merge = count_merge;
    return 0;
}

static int close_store(void **state) {
    (void)state;
    df_store_close(&trial.store);
    df_disk_site_close(trial.disk);
    df_arena_free(&trial.types);
    return 0;
}

/* Keys share their hashes in pairs. */
static df_key key_of(size_t index) {
    static uint64_t padded[1 + DF_PADDING / sizeof(uint64_t)];
    padded[0] = index;
    return (df_key){df_hash_int((int64_t)index / 2), {(char *)padded, sizeof *padded}};
}

static expected *assert_as_expected(df_entry *entry) {
    expected *wanted = &trial.keys[df_load64(df_key_of(entry).bytes.data)];
    assert_true(wanted->exists);
    assert_memory_equal(df_entry_state(entry), &wanted->state, sizeof(digits));
    return wanted;
}

static void add_digit(df_entry *entry, size_t index, uint64_t digit, int64_t due) {
    expected *wanted = &trial.keys[index];
    if (!wanted->exists) *wanted = (expected){.exists = true, .due = DF_END_OF_TIME};
    append_digits(NULL, df_entry_state(entry), &(digits){digit, 6});
    append_digits(NULL, &wanted->state, &(digits){digit, 6});
    df_store_wake_at(&trial.store, entry, DF_EVENT_TIME, due);
    wanted->due = df_least(wanted->due, due);
}

static df_entry *find(size_t index) {
    df_entry *entry = df_store_find(&trial.store, key_of(index));
    assert_int_equal(entry != NULL, trial.keys[index].exists);
    if (entry) assert_int_equal(assert_as_expected(entry)->due, entry->due[DF_EVENT_TIME]);
    return entry;
}

static void remove_entry(df_entry *entry) {
    assert_as_expected(entry)->exists = false;
    df_store_remove(&trial.store, entry);
}

static void take_all_due(int64_t now) {
    for (df_entry *entry; (entry = df_store_take_due(&trial.store, DF_EVENT_TIME, now));) {
        expected *wanted = assert_as_expected(entry);
        assert_true(wanted->due <= now);
        wanted->due = DF_END_OF_TIME;
        if (now == DF_END_OF_TIME || wanted->state.value % 2) remove_entry(entry);
        assert_true(df_store_tidy(&trial.store, NULL));
    }
    for (size_t i = 0; i < KEYS; i++) assert_true(!trial.keys[i].exists || trial.keys[i].due > now);
}

static void take_snapshot(void) {
    df_snapshot snapshot = {0};
    assert_true(df_store_snapshot(&trial.store, &snapshot));
    const df_attachment *files = (const df_attachment *)snapshot.attachments.data;
    for (size_t i = 0; i < snapshot.attachments.size / sizeof *files; i++) close(files[i].descriptor);
    df_buffer_free(&snapshot.attachments);
}

static void take_step(int64_t now) {
    uint64_t dice = df_hash_int(now);
    size_t index = dice % (dice >> 63 ? KEYS : 10), action = (dice >> 16) % 16;
    df_entry *entry = action < 3 ? find(index) : df_store_part(&trial.store, key_of(index));
    if (action == 0 && entry)
        remove_entry(entry);
    else
        add_digit(entry ? entry : df_store_add(&trial.store, key_of(index)), index, (dice >> 24) % 7,
                  now + (int64_t)(dice >> 32 & 8191));
    assert_true(df_store_tidy(&trial.store, NULL));
}

static void take_steps(int64_t count) {
    for (int64_t now = 0; now < count; now++) {
        take_step(now);
        if (now % 97 == 0) take_all_due(now);
        if (now % 1000 == 500) take_snapshot();
    }
}

static void it_gives_each_entry_whole_and_on_time(void **state) {
    (void)state;
    take_steps(STEPS);
    assert_true(merge_count > 0);
    take_all_due(DF_END_OF_TIME);
    assert_null(df_store_take_due(&trial.store, DF_EVENT_TIME, DF_END_OF_TIME));
}

static void it_is_empty_once_discarded(void **state) {
    (void)state;
    take_steps(400);
    df_store_discard(&trial.store);
    assert_int_equal(df_store_next_due(&trial.store, DF_EVENT_TIME), DF_END_OF_TIME);
    for (size_t i = 0; i < KEYS; i++) assert_null(df_store_find(&trial.store, key_of(i)));
    assert_null(df_store_take_due(&trial.store, DF_EVENT_TIME, DF_END_OF_TIME));
}

static void the_parts_of_a_key_do_not_pile_up(void **state) {
    (void)state;
    enum { ROUNDS = 200 };
    for (size_t i = 0; i < ROUNDS * KEYS; i++) {
        add_digit(df_store_part(&trial.store, key_of(i % KEYS)), i % KEYS, i % 7, DF_END_OF_TIME);
        assert_true(df_store_tidy(&trial.store, NULL));
    }
    merge_count = 0;
    take_all_due(DF_END_OF_TIME);
    assert_in_range(merge_count, KEYS, KEYS * ROUNDS / 10);
}

static void more_may_be_due_at_once_than_the_cache_holds(void **state) {
    (void)state;
    for (size_t i = 0; i < KEYS; i++) {
        add_digit(df_store_add(&trial.store, key_of(i)), i, 2, 0);
        assert_true(df_store_tidy(&trial.store, NULL));
    }
    uint64_t times_emptied = df_store_generation(&trial.store);
    take_all_due(0);
    assert_in_range(df_store_generation(&trial.store), times_emptied, 3 * times_emptied);
}

static void a_nearly_full_cache_is_emptied_while_another_is(void **state) {
    (void)state;
    df_disk_share share = df_disk_site_share(trial.disk);
    for (size_t i = 0; df_entries_bytes(&trial.store.entries) < share.cache_bytes / 8 * 7; i++)
        add_digit(df_store_add(&trial.store, key_of(i)), i, 1, 0);
    assert_true(df_store_tidy(&trial.store, NULL));
    assert_int_not_equal(trial.store.entries.table.count, 0);
    *share.emptying = 1;
    assert_true(df_store_tidy(&trial.store, NULL));
    assert_int_equal(trial.store.entries.table.count, 0);
    take_all_due(0);
}

static void the_filter_has_all_that_was_added_and_little_else(void **state) {
    (void)state;
    enum { HASHES = 10000 };
    df_hash_filter filter = {.word_count = HASHES / 4};
    for (int64_t i = 0; i < HASHES; i++) df_hash_filter_add(&filter, df_hash_int(i) >> 7);
    size_t mistakes = 0;
    for (int64_t i = 0; i < HASHES; i++) {
        assert_true(df_hash_filter_may_have(&filter, df_hash_int(i) >> 7));
        mistakes += df_hash_filter_may_have(&filter, df_hash_int(HASHES + i) >> 7);
    }
    assert_in_range(mistakes, 0, HASHES / 50);
    df_hash_filter_clear(&filter);
}

#define store_test(test) cmocka_unit_test_setup_teardown(test, open_store, close_store)

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(it_gives_each_entry_whole_and_on_time),
        store_test(it_is_empty_once_discarded),
        store_test(the_parts_of_a_key_do_not_pile_up),
        store_test(more_may_be_due_at_once_than_the_cache_holds),
        store_test(a_nearly_full_cache_is_emptied_while_another_is),
        cmocka_unit_test(the_filter_has_all_that_was_added_and_little_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
