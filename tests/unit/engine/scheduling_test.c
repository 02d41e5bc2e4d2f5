/* What the threads host owes to any stage: back pressure, resumption, the clock and the first failure. */
#include "tests/unit/unit.h"

#include <string.h>

#include "runtime/hosts/threads/threads.h"

enum { BATCHES = 200 };

static atomic_int produced, consumed, consumed_bytes, greatest_lead, clock_calls;
static int fail_at;

static df_result produce(df_stage *stage) {
    if (produced == BATCHES) return DF_ENDED;
    int lead = ++produced - consumed;
    if (lead > greatest_lead) greatest_lead = lead;
    for (uint32_t i = 0; i < stage->output_count; i++) df_buffer_append_text(stage->outputs[i].lanes, "row");
    return DF_DONE;
}

/* Takes each batch in two calls. */
static df_result start_batch(df_stage *stage, uint32_t input, df_cursor batch) {
    (void)input, (void)batch;
    if (consumed != fail_at) return DF_MORE;
    df_fail(&stage->status, DF_OUTSIDE, "failed at %d", fail_at);
    return DF_FAILED;
}

static df_result finish_batch(df_stage *stage) {
    (void)stage;
    consumed++;
    return DF_DONE;
}

static bool set_clock(df_stage *stage) {
    stage->host->set_clock(stage->host, stage->host->now(stage->host) + 1000);
    return true;
}

static df_result on_clock(df_stage *stage, int64_t now) {
    (void)now;
    if (++clock_calls < 3) set_clock(stage);
    return DF_DONE;
}

static df_result wait_for_clock(df_stage *stage) {
    (void)stage;
    return clock_calls < 3 ? DF_EMPTY : DF_ENDED;
}

static const df_stage_calls producer = {.size = sizeof(df_stage), .poll = produce};
static const df_stage_calls consumer = {.size = sizeof(df_stage), .process = start_batch, .resume = finish_batch};
static const df_stage_calls sleeper = {
    .size = sizeof(df_stage), .open = set_clock, .poll = wait_for_clock, .on_clock = on_clock};

static df_status run(const df_stage_calls *first, int64_t consumers, df_partitioner partitioner) {
    df_stage_plan stages[] = {{"first", first, .parallelism = 1}, {"second", &consumer, .parallelism = consumers}};
    df_edge_plan edge = {0, 1, .partitioner = partitioner};
    df_job_plan job = {.stages = stages, .stage_count = 2, .edges = &edge, .edge_count = 1};
    df_status status = {0};
    produced = consumed = greatest_lead = 0;
    df_run_on_threads(&job, (df_threads_options){.execution.parallelism = 2, .most_threads = 2}, &status);
    return status;
}

static int never_fail(void **state) {
    (void)state;
    fail_at = -1;
    return 0;
}

static void a_producer_stays_within_a_ring_of_its_consumer(void **state) {
    (void)state;
    assert_int_equal(run(&producer, 1, DF_FORWARD).code, DF_OK);
    assert_int_equal(consumed, BATCHES);
    assert_in_range(greatest_lead, 1, DF_USUAL_RING_LIMIT + 1);
}

static void each_batch_reaches_one_instance_or_all(void **state) {
    (void)state;
    assert_int_equal(run(&producer, 3, DF_REBALANCE).code, DF_OK);
    assert_int_equal(consumed, BATCHES);
    assert_int_equal(run(&producer, 3, DF_BROADCAST).code, DF_OK);
    assert_int_equal(consumed, 3 * BATCHES);
}

static df_result relay_batch(df_stage *stage, uint32_t input, df_cursor batch) {
    (void)input;
    df_buffer_append(stage->outputs->lanes, batch.next, (size_t)(batch.end - batch.next));
    return DF_DONE;
}

static df_result count_batch(df_stage *stage, uint32_t input, df_cursor batch) {
    (void)stage, (void)input;
    consumed++;
    consumed_bytes += (int)(batch.end - batch.next);
    return DF_DONE;
}

static void batches_that_wait_together_cross_a_keyed_edge_together(void **state) {
    (void)state;
    enum { PRODUCERS = 4 };
    df_stage_calls relay = {sizeof(df_stage), .process = relay_batch},
                   counter = {sizeof(df_stage), .process = count_batch};
    df_stage_plan stages[] = {{"first", &producer, .parallelism = PRODUCERS},
                              {"second", &relay, .parallelism = 1},
                              {"third", &counter, .parallelism = 2}};
    df_edge_plan edges[] = {{0, 1, .partitioner = DF_GLOBAL}, {1, 2, .partitioner = DF_HASH}};
    df_job_plan job = {.stages = stages, .stage_count = 3, .edges = edges, .edge_count = 2};
    produced = consumed = 0;
    assert_true(
        df_run_on_threads(&job, (df_threads_options){.execution.parallelism = 1, .most_threads = 1}, &(df_status){0}));
    assert_int_equal(consumed_bytes, BATCHES * strlen("row"));
    assert_int_equal(consumed, BATCHES / PRODUCERS);
}

static void an_idle_stage_is_woken_by_its_clock(void **state) {
    (void)state;
    assert_int_equal(run(&sleeper, 1, DF_FORWARD).code, DF_OK);
    assert_int_equal(clock_calls, 3);
}

static void a_failure_stops_the_job(void **state) {
    (void)state;
    fail_at = 10;
    df_status status = run(&producer, 1, DF_FORWARD);
    assert_int_equal(status.code, DF_OUTSIDE);
    assert_string_equal(status.message, "failed at 10");
    assert_true(produced < BATCHES);
    df_status_clear(&status);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_producer_stays_within_a_ring_of_its_consumer, never_fail),
        cmocka_unit_test_setup(each_batch_reaches_one_instance_or_all, never_fail),
        cmocka_unit_test(batches_that_wait_together_cross_a_keyed_edge_together),
        cmocka_unit_test_setup(an_idle_stage_is_woken_by_its_clock, never_fail),
        cmocka_unit_test(a_failure_stops_the_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
