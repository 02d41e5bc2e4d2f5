#include "tests/unit/unit.h"

#include <dflow/hash.h>
#include <dflow/table.h>

typedef struct entry {
    uint64_t hash;
    int64_t key;
} entry;

static bool has_key(const void *found, const void *key) { return ((const entry *)found)->key == *(const int64_t *)key; }

/* With few distinct hashes, runs of slots are long and wrap around the end. */
static void check_against_flags(uint64_t hash_mask) {
    enum { KEYS = 500 };
    bool present[KEYS] = {0};
    uint32_t count = 0;
    df_table table = {0};
    for (int64_t step = 0; step < 20000; step++) {
        int64_t key = (int64_t)(df_hash_int(step) % KEYS);
        uint64_t hash = ~(df_hash_int(key) & hash_mask);
        entry *found = df_table_find(&table, sizeof *found, hash, has_key, &key);
        assert_int_equal(found != NULL, present[key]);
        if (found)
            df_table_remove(&table, sizeof *found, found);
        else
            ((entry *)df_table_add(&table, sizeof *found, hash))->key = key;
        present[key] = !present[key];
        count += present[key] ? 1 : -1;
        assert_int_equal(table.count, count);
    }
    df_table_clear(&table);
    for (int64_t key = 0; key < KEYS; key++)
        assert_null(df_table_find(&table, sizeof(entry), ~(df_hash_int(key) & hash_mask), has_key, &key));
    df_table_free(&table);
}

static void adds_and_removes_keys(void **state) {
    (void)state;
    check_against_flags(UINT64_MAX);
}

static void survives_colliding_hashes(void **state) {
    (void)state;
    check_against_flags(7);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(adds_and_removes_keys),
                                       cmocka_unit_test(survives_colliding_hashes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
