#include "tests/unit/values/support.h"

#include <dflow/any.h>
#include <dflow/hash.h>
#include <dflow/map.h>

#include "runtime/state/layout.h"

/* Checkpoints file state by these values. If this test fails, mend the hash and not the test. */
static void the_hash_never_changes(void **state) {
    assert_int_equal(df_hash_int(0), 0xe220a8397b1dcdaf);
    assert_int_equal(df_hash_int(-1), 0xe4d971771b652c20);
    assert_int_equal(df_hash_decimal(-250), 0xd1887187a371ea31);
    assert_int_equal(df_hash_combine(DF_HASH_NULL, 7), 0x6cf08c7f7c409ada);
    assert_int_equal(df_hash_str(padded(*state, "")), 0x957036025a851b44);
    assert_int_equal(df_hash_str(padded(*state, "key")), 0x400161224f1928a7);
    assert_int_equal(df_hash_str(padded(*state, "sixteen bytes ok")), 0xdd8db6431f082ec5);
    assert_int_equal(df_hash_str(padded(*state, "123e4567-e89b-12d3-a456-426614174000")), 0x8bff372e0c3f69c5);
}

/* No user's key has these, but the rows of a table are keys, and `approxDistinct` stores the hashes of anything. */
static void nor_does_that_of_a_float_a_json_or_a_map(void **state) {
    df_arena *arena = &((df_context *)*state)->arena;
    assert_int_equal(df_hash_float(1.5), 0xd6dab18e1392608a);
    assert_int_equal(df_any_hash(&(df_type){.kind = DF_FLOAT}, &(double){-0.0}), df_hash_int(0));
    df_str json = padded(*state, "{\"b\":1,\"a\":2}");
    assert_int_equal(df_any_hash(&(df_type){.kind = DF_JSON}, &json), df_hash_str(json));

    struct pair {
        int64_t key, value;
    } pairs[] = {{1, 2}, {3, 4}};
    const df_type *entry = DF_RECORD_TYPE(arena, sizeof *pairs, DF_MEMBER(struct pair, key, &df_int_type),
                                          DF_MEMBER(struct pair, value, &df_int_type));
    df_map map = df_map_of(arena, (df_list){pairs, .count = DF_COUNT(pairs)}, entry);
    assert_int_equal(df_any_hash(&(df_type){.kind = DF_MAP, .item = entry}, &map), 0xb7119070ff9637b2);
}

enum { BUCKETS = 128, KEYS_PER_BUCKET = 200, KEY_SHAPES = 7 };

static uint64_t hash_of_key(df_context *context, int shape, int number) {
    static const char *const formats[] = {"%d", "user-%011d", "%08x-e89b-12d3-a456-426614174000"};
    switch (shape) {
    case 0: return df_hash_int(number);
    case 1: return df_hash_int((int64_t)number << 40);
    case 2: return df_hash_decimal((df_decimal)number << 64);
    case 3: return df_hash_combine(df_hash_int(number / 160), df_hash_int(number % 160));
    default: return df_hash_str(padded(context, df_arena_printf(&context->arena, formats[shape - 4], number)));
    }
}

/* With 127 degrees of freedom, chance gives a chi-squared above 200 less than once in 10,000 times. */
static void assert_even(const int *counts) {
    int squares = 0;
    for (int i = 0; i < BUCKETS; i++) squares += (counts[i] - KEYS_PER_BUCKET) * (counts[i] - KEYS_PER_BUCKET);
    assert_in_range(squares / KEYS_PER_BUCKET, 0, 200);
}

static void regular_keys_spread_over_groups_and_slots(void **state) {
    for (int shape = 0; shape < KEY_SHAPES; shape++) {
        int groups[BUCKETS] = {0}, slots[BUCKETS] = {0};
        for (int number = 0; number < BUCKETS * KEYS_PER_BUCKET; number++) {
            uint64_t hash = hash_of_key(*state, shape, number);
            groups[hash >> 57]++;
            slots[hash % BUCKETS]++;
        }
        assert_even(groups);
        assert_even(slots);
    }
}

static void every_byte_counts_and_no_padding_does(void **state) {
    char bytes[80 + DF_PADDING] = {0};
    for (size_t size = 0; size < 80; size++) {
        df_str text = {bytes, size};
        uint64_t hash = df_hash_str(text);
        assert_int_not_equal(hash, df_hash_str(padded_bytes(*state, bytes, size + 1)));
        for (size_t i = 0; i < size + 16; i++) {
            bytes[i] = 1;
            assert_int_equal(df_hash_str(text) == hash, i >= size);
            bytes[i] = 0;
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(the_hash_never_changes),
        CONTEXT_TEST(nor_does_that_of_a_float_a_json_or_a_map),
        CONTEXT_TEST(regular_keys_spread_over_groups_and_slots),
        CONTEXT_TEST(every_byte_counts_and_no_padding_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
