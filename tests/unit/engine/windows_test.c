/* A windowed sum, written by hand as the compiler would write it, against a model that takes one row at a time. */
#include "tests/unit/unit.h"

#include <dflow/hash.h>

#include <stdlib.h>
#include <string.h>

#include "runtime/hosts/threads/threads.h"

extern const df_source_connector df_from_sequence;

typedef struct scenario {
    uint64_t seed;
    int64_t rows, keys, jitter, lag;
    df_windows windows;
} scenario;

static scenario given;

static uint64_t random_at(int64_t row, int64_t salt) {
    return df_hash_combine(df_hash_int(row), df_hash_int(salt + (int64_t)given.seed * 16));
}

static int64_t time_of(int64_t row) { return row - 500 - (int64_t)(random_at(row, 1) % (uint64_t)given.jitter); }
static int64_t key_of(int64_t row) { return (int64_t)(random_at(row, 2) % (uint64_t)given.keys); }

/* The total is kept behind a pointer, so that a state shared by mistake gives a wrong sum. */
typedef struct group {
    uint64_t hash;
    int64_t key;
    int64_t *total;
} group;

static bool has_key(const void *entry, const void *key) { return ((const group *)entry)->key == *(const int64_t *)key; }
static bool same_key(const void *entry, const void *other) { return has_key(entry, &((const group *)other)->key); }

static void keep_state(df_arena *arena, void *state) {
    int64_t **total = state;
    *total = memcpy(df_arena_allocate(arena, sizeof **total), *total, sizeof **total);
}

static bool merge(df_context *context, df_arena *arena, void *state, const void *other) {
    (void)context, (void)arena;
    **(int64_t **)state += **(int64_t *const *)other;
    return true;
}

static void put_key(df_buffer *buffer, const void *entry) {
    df_buffer_append(buffer, &((const group *)entry)->key, sizeof(int64_t));
}
static void put_state(df_buffer *buffer, const void *state) {
    df_buffer_append(buffer, *(int64_t *const *)state, sizeof(int64_t));
}

static void get(df_context *context, df_str key, df_cursor *cursor, void *output) {
    group *entry = output;
    entry->total = DF_NEW(&context->arena, int64_t);
    memcpy(&entry->key, key.data, sizeof entry->key);
    df_cursor_read(cursor, entry->total, sizeof *entry->total);
}

static const df_aggregator sum = {
    .group_size = sizeof(group),
    .state_offset = offsetof(group, total),
    .state_size = sizeof(int64_t *),
    .same_key = same_key,
    .keep_state = keep_state,
    .merge = merge,
    .put_key = put_key,
    .put_state = put_state,
    .get = get,
};

/* A window's total, or with LATE as its start a late row. */
typedef struct result {
    int64_t start, key, total;
} result;

#define LATE INT64_MAX

static bool find_times(df_stage *stage, const df_chunk *chunk, df_timed_rows *timed) {
    for (size_t i = 0; i < chunk->row_count; i++)
        df_timed_rows_add(&stage->context, timed, i, time_of(((const int64_t *)chunk->rows.data)[i]), "test");
    return true;
}

static void add_row(df_combiner *combiner, df_range range, int64_t row) {
    int64_t key = key_of(row);
    df_pane *pane = df_panes_at(&combiner->panes, range);
    group *entry =
        df_combiner_find(combiner, (df_group_address){pane, df_hash_int(key), 0}, sizeof *entry, has_key, &key);
    if (!entry) {
        entry = df_combiner_add(combiner, pane, df_hash_int(key));
        entry->key = key;
        entry->total = DF_NEW(&combiner->arena, int64_t);
    }
    *entry->total += row;
}

static bool run_rows(df_stage *stage, df_slice *slice) {
    for (size_t i = slice->from; i < slice->to; i++) {
        int64_t row = ((const int64_t *)slice->rows)[i];
        df_stamp stamp = df_slice_timed_stamp(slice, i, false);
        df_range range = df_windows_holding(&stage->context, given.windows, stamp.time);
        if (range.first > range.last) continue;
        if (df_keep_open_windows(given.windows, &range, stamp.watermark))
            add_row(stage->outputs[0].combiner, range, row);
        else
            df_buffer_append(stage->outputs[1].lanes, &(result){LATE, key_of(row), row}, sizeof(result));
    }
    return true;
}

static bool run_groups(df_stage *stage, const df_closed_groups *closed) {
    for (size_t i = 0; i < closed->count; i++) {
        result row = {closed->window_start, ((const group *)closed->items[i].group)->key,
                      **(int64_t *const *)closed->items[i].state};
        df_buffer_append(stage->outputs[0].lanes, &row, sizeof row);
    }
    return true;
}

static df_buffer collected;
static uint64_t last_commit;

static df_result collect(df_stage *stage, uint32_t input, df_cursor batch) {
    (void)stage, (void)input;
    if (df_cursor_more(&batch)) df_buffer_append(&collected, batch.next, (size_t)(batch.end - batch.next));
    return DF_DONE;
}

static bool commit_collected(df_stage *stage, uint64_t checkpoint) {
    bool ascends = checkpoint > last_commit;
    last_commit = checkpoint;
    return ascends || df_fail(&stage->status, DF_BAD_DATA, "commits are out of order");
}

static const df_stage_calls collector = {.size = sizeof(df_stage), .process = collect, .commit = commit_collected};

enum { SOURCE, AGGREGATE, COLLECTOR, STAGE_COUNT };

static void run_job(df_threads_options options) {
    static const df_type int_type = {.kind = DF_INT, .size = sizeof(int64_t)};
    df_setting count = {"count", &int_type, &given.rows};
    df_branch branch = {DF_BRANCH_TIMED, find_times, given.lag, .run = run_rows};
    df_stage_plan stages[STAGE_COUNT] = {
        {"numbers", &df_source_stage,
         .source = {&df_from_sequence, {&count, 1}, &int_type, .branches = &branch, .branch_count = 1}},
        {"sums", &df_aggregate_stage, .aggregate = {&sum, given.windows, .run = run_groups}},
        {"collector", &collector, .parallelism = 1},
    };
    df_edge_plan edges[] = {
        {SOURCE, AGGREGATE, .partitioner = DF_HASH},
        {SOURCE, COLLECTOR, .partitioner = DF_GLOBAL, .in_order = true},
        {AGGREGATE, COLLECTOR, .partitioner = DF_GLOBAL},
    };
    df_job_plan job = {.stages = stages, .stage_count = STAGE_COUNT, .edges = edges, .edge_count = DF_COUNT(edges)};
    df_status status = {0};
    collected.size = last_commit = 0;
    if (!df_run_on_threads(&job, options, &status)) fail_msg("seed %lu: %s", given.seed, status.message);
    assert_true(last_commit == DF_LAST_CHECKPOINT);
}

static int compare_results(const void *left, const void *right) {
    const result *a = left, *b = right;
    if (a->start != b->start) return a->start < b->start ? -1 : 1;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->total > b->total) - (a->total < b->total);
}

static size_t sort_results(df_buffer *results) {
    if (results->size) qsort(results->data, results->size / sizeof(result), sizeof(result), compare_results);
    return results->size / sizeof(result);
}

static void model_row(df_buffer *results, int64_t row, int64_t watermark) {
    df_windows windows = given.windows;
    int64_t time = time_of(row),
            start = time - ((time - windows.offset) % windows.every + windows.every) % windows.every;
    size_t size_before = results->size;
    bool has_window = start + windows.size > time;
    for (; start + windows.size > time; start -= windows.every)
        if (start + windows.size > watermark)
            df_buffer_append(results, &(result){start, key_of(row), row}, sizeof(result));
    if (has_window && results->size == size_before)
        df_buffer_append(results, &(result){LATE, key_of(row), row}, sizeof(result));
}

static df_buffer model(void) {
    df_buffer results = {0};
    for (int64_t row = 0, watermark = INT64_MIN; row < given.rows; row++) {
        model_row(&results, row, watermark);
        if (given.lag != DF_NO_LAG && time_of(row) - given.lag > watermark) watermark = time_of(row) - given.lag;
    }
    size_t count = sort_results(&results), kept = 0;
    result *all = (result *)results.data;
    for (size_t i = 0; i < count; i++) {
        if (kept && all[i].start != LATE && all[i].start == all[kept - 1].start && all[i].key == all[kept - 1].key)
            all[kept - 1].total += all[i].total;
        else
            all[kept++] = all[i];
    }
    results.size = kept * sizeof(result);
    return results;
}

static void expect_model_rows(void) {
    const result *rows = (const result *)collected.data;
    for (size_t i = 0, last_late = SIZE_MAX; i < collected.size / sizeof *rows; i++) {
        if (rows[i].start != LATE) continue;
        if (last_late != SIZE_MAX && rows[i].total <= rows[last_late].total)
            fail_msg("seed %lu: late rows are out of order", given.seed);
        last_late = i;
    }
    df_buffer expected = model();
    size_t count = sort_results(&collected);
    if (collected.size != expected.size || (count && memcmp(collected.data, expected.data, expected.size) != 0))
        fail_msg("seed %lu: %zu rows differ from the model's %zu", given.seed, count, expected.size / sizeof(result));
    df_buffer_free(&expected);
}

static int64_t pick(int64_t salt, int64_t low, int64_t high) {
    return low + (int64_t)(random_at(-1, salt) % (uint64_t)(high - low + 1));
}

static void choose_scenario(uint64_t seed, int64_t rows) {
    given.seed = seed;
    given.rows = rows;
    given.keys = pick(3, 0, 1) ? pick(4, 1, 5) : 300;
    given.jitter = pick(5, 1, 400);
    given.lag = seed % 5 ? pick(6, 0, 100) : DF_NO_LAG;
    given.windows.every = pick(7, 10, 120);
    given.windows.size = seed % 3 ? pick(8, 5, 500) : given.windows.every * pick(8, 1, 4);
    given.windows.offset = pick(9, -50, 50);
}

static df_threads_options choose_options(int64_t salt) {
    return (df_threads_options){
        .execution = {.parallelism = (uint32_t)pick(salt, 1, 8), .chunk_bytes = (size_t)pick(salt + 1, 1, 6000)},
        .most_threads = (uint32_t)pick(salt + 2, 1, 4),
    };
}

static void rows_are_the_models_at_any_parallelism(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 60; seed++) {
        choose_scenario(seed, (int64_t)seed * 50);
        run_job(choose_options(10));
        expect_model_rows();
    }
}

static void keys_that_do_not_repeat_pass_the_combiner(void **state) {
    (void)state;
    given = (scenario){.rows = 500000,
                       .keys = INT64_C(1) << 21,
                       .jitter = 1,
                       .lag = DF_NO_LAG,
                       .windows = {1 << 22, 1 << 22, .offset = -1000}};
    run_job((df_threads_options){.execution = {1, .chunk_bytes = DF_DEFAULT_CHUNK_BYTES}, .most_threads = 1});
    expect_model_rows();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_the_models_at_any_parallelism),
        cmocka_unit_test(keys_that_do_not_repeat_pass_the_combiner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
