#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

#include <dflow/any.h>
#include <dflow/map.h>
#include <dflow/strings.h>
#include <dflow/wire.h>

typedef struct Pair {
    int64_t key, value;
} Pair;

static const df_type int_type = {.kind = DF_INT, .size = sizeof(int64_t)};
static const df_type float_type = {.kind = DF_FLOAT, .size = sizeof(double)};
static const df_type string_type = {.kind = DF_STRING, .size = sizeof(df_str)};
static const df_type ints_type = {.kind = DF_LIST, .size = sizeof(df_list), .item = &int_type};
static const df_type strings_type = {.kind = DF_LIST, .size = sizeof(df_list), .item = &string_type};
static const df_field pair_fields[] = {{.type = &int_type}, {.type = &int_type, .offset = offsetof(Pair, value)}};
static const df_type pair_type = {.kind = DF_RECORD, .size = sizeof(Pair), .fields = pair_fields, .field_count = 2};
static const df_type map_type = {.kind = DF_MAP, .size = sizeof(df_map), .item = &pair_type};

static int start(void **state) {
    *state = df_allocate(sizeof(df_arena));
    return 0;
}

static int finish(void **state) {
    df_arena_free(*state);
    df_free(*state);
    return 0;
}

static void push_int(df_arena *arena, df_list *list, int64_t value) {
    *(int64_t *)df_list_push(arena, list, &int_type) = value;
}

static void put_pair(df_arena *arena, df_map *map, int64_t key, int64_t value) {
    ((Pair *)df_map_put(arena, map, &pair_type, &key))->value = value;
}

static void growing_takes_memory_in_proportion(void **state) {
    enum { COUNT = 100000 };
    df_arena *arena = *state;
    df_list list = {0};
    df_map map = {0};
    for (int64_t i = 0; i < COUNT; i++) {
        push_int(arena, &list, i);
        put_pair(arena, &map, i, i);
    }
    assert_int_equal(DF_ITEMS(int64_t, list)[COUNT - 1], COUNT - 1);
    assert_int_equal(map.entries.count, COUNT);
    assert_true(arena->reserved_bytes < 250 * COUNT);
}

static void a_copy_of_shared_lists_owns_none_inside(void **state) {
    df_list grid = {0}, row = {0};
    push_int(*state, &row, 1);
    *(df_list *)df_list_push(*state, &grid, &ints_type) = row;
    grid.capacity = 0;

    df_list copy = grid;
    df_list_own(*state, &copy, &ints_type);
    df_list_own(*state, &DF_ITEMS(df_list, copy)[0], &int_type);
    DF_ITEMS(int64_t, DF_ITEMS(df_list, copy)[0])[0] = 2;
    assert_int_equal(DF_ITEMS(int64_t, DF_ITEMS(df_list, grid)[0])[0], 1);
}

enum { KEYS = 200 };

/* 0 stands for no entry. */
static void assert_holds(df_arena *arena, df_map map, const int64_t *model) {
    df_list keys = df_map_keys(arena, map, &pair_type), values = df_map_values(arena, map, &pair_type);
    int64_t listed = 0;
    for (int64_t key = 0; key < KEYS; key++) {
        const Pair *found = df_map_find(map, &pair_type, &key);
        assert_int_equal(found ? found->value : 0, model[key]);
        if (!found) continue;
        assert_int_equal(DF_ITEMS(int64_t, keys)[listed], key);
        assert_int_equal(DF_ITEMS(int64_t, values)[listed++], model[key]);
    }
    assert_int_equal(map.entries.count, listed);
}

static void a_map_follows_a_model_and_leaves_its_copies_alone(void **state) {
    unsigned seed = 1;
    df_map map = {0};
    int64_t model[KEYS] = {0}, earlier[KEYS];
    for (int round = 0; round < 200; round++) {
        map.entries.capacity = 0;
        df_map copy = map;
        memcpy(earlier, model, sizeof model);
        for (int step = 1; step < 100; step++) {
            int64_t key = rand_r(&seed) % KEYS;
            model[key] = rand_r(&seed) % 20 < round % 20 ? 0 : step;
            if (model[key])
                put_pair(*state, &map, key, step);
            else
                df_map_remove(*state, &map, &pair_type, &key);
        }
        assert_holds(*state, map, model);
        assert_holds(*state, copy, earlier);
        assert_holds(*state, df_map_of(*state, map.entries, &pair_type), model);
    }
}

static void the_order_of_adding_does_not_show(void **state) {
    df_map up = {0}, down = {0};
    for (int64_t i = 0; i < 50; i++) {
        put_pair(*state, &up, i, i);
        put_pair(*state, &down, 49 - i, 49 - i);
    }
    assert_true(df_any_equal(&map_type, &up, &down));
    assert_int_equal(df_any_compare(&map_type, &up, &down), 0);
    assert_int_equal(df_any_hash(&map_type, &up), df_any_hash(&map_type, &down));

    put_pair(*state, &down, 7, 8);
    assert_false(df_any_equal(&map_type, &up, &down));
    assert_true(df_any_compare(&map_type, &up, &down) < 0);
    assert_int_not_equal(df_any_hash(&map_type, &up), df_any_hash(&map_type, &down));
}

static void both_zeros_are_one_value(void **state) {
    (void)state;
    double zero = 0.0, negative = -0.0;
    assert_true(df_any_equal(&float_type, &zero, &negative));
    assert_int_equal(df_any_hash(&float_type, &zero), df_any_hash(&float_type, &negative));
}

static void assert_sorts_stably(df_arena *arena, df_list keys, const df_type *key) {
    df_list places = {0};
    for (int64_t i = 0; i < keys.count; i++) push_int(arena, &places, i);
    const int64_t *sorted = df_list_sort(arena, places, &int_type, keys, key).items;
    for (int64_t i = 1; i < keys.count; i++) {
        int order = df_any_compare(key, df_list_item(keys, key, sorted[i - 1]), df_list_item(keys, key, sorted[i]));
        assert_true(order < 0 || (order == 0 && sorted[i - 1] < sorted[i]));
    }
}

/* Large sorts go by the bits of the keys, and by text eight bytes at a time. */
static void sorting_many_keys_agrees_with_comparing_them(void **state) {
    static const char *const starts[] = {"", "a", "eight ch",
                                         "a start that many keys share for more than all the bytes that are ranked: "};
    unsigned seed = 3;
    df_list ints = {0}, floats = {0}, strings = {0};
    for (int i = 0; i < 20000; i++) {
        int64_t draw = (int64_t)df_hash_int(rand_r(&seed) % 5000) >> rand_r(&seed) % 64;
        const char *text = df_arena_printf(*state, "%s%.*d", starts[i % 4], i % 3 * 9, (int)(draw % 300));
        push_int(*state, &ints, draw);
        *(double *)df_list_push(*state, &floats, &float_type) = (double)draw / 3;
        *(df_str *)df_list_push(*state, &strings, &string_type) = (df_str){text, strlen(text)};
    }
    assert_sorts_stably(*state, ints, &int_type);
    assert_sorts_stably(*state, floats, &float_type);
    assert_sorts_stably(*state, strings, &string_type);
}

static void sorting_is_stable_for_every_length(void **state) {
    unsigned seed = 2;
    df_list floats = {0}, strings = {0}, pairs = {0};
    for (int length = 0; length < 150; length++) {
        assert_sorts_stably(*state, floats, &float_type);
        assert_sorts_stably(*state, strings, &string_type);
        assert_sorts_stably(*state, pairs, &pair_type);
        int draw = rand_r(&seed) % 21 - 10;
        const char *text = df_arena_printf(*state, "%.*s%d", draw + 10, "a shared start", length % 3);
        *(double *)df_list_push(*state, &floats, &float_type) = draw * (length % 2 ? 0.5 : -0.5);
        *(df_str *)df_list_push(*state, &strings, &string_type) = (df_str){text, strlen(text)};
        *(Pair *)df_list_push(*state, &pairs, &pair_type) = (Pair){draw / 4, draw % 2};
    }
}

static void a_kept_value_outlives_its_arena(void **state) {
    df_arena batch = {0};
    df_list words = {0};
    *(df_str *)df_list_push(&batch, &words, &string_type) = df_str_from_text(&batch, "kept");
    df_any_keep(*state, &strings_type, &words);
    memset(batch.next - 64, 0, 64);
    df_arena_free(&batch);
    assert_true(df_str_equal(DF_ITEMS(df_str, words)[0], DF_STR("kept")));
}

static void sizes_on_the_wire_are_pinned(void **state) {
    (void)state;
    char bytes[32];
    char *end = df_put_size(df_put_size(bytes, 254), 255);
    assert_int_equal(end - bytes, 10);
    assert_memory_equal(bytes, "\xfe\xff\xff\0\0\0\0\0\0\0", 10);
    df_cursor cursor = {bytes, end};
    assert_int_equal(df_get_size(&cursor), 254);
    assert_int_equal(df_get_size(&cursor), 255);
    assert_false(df_cursor_more(&cursor));
}

#define WITH_ARENA(test) cmocka_unit_test_setup_teardown(test, start, finish)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_ARENA(growing_takes_memory_in_proportion),
        WITH_ARENA(a_copy_of_shared_lists_owns_none_inside),
        WITH_ARENA(a_map_follows_a_model_and_leaves_its_copies_alone),
        WITH_ARENA(the_order_of_adding_does_not_show),
        WITH_ARENA(sorting_is_stable_for_every_length),
        WITH_ARENA(sorting_many_keys_agrees_with_comparing_them),
        WITH_ARENA(a_kept_value_outlives_its_arena),
        cmocka_unit_test(both_zeros_are_one_value),
        cmocka_unit_test(sizes_on_the_wire_are_pinned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
