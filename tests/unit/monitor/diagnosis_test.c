#include "tests/unit/unit.h"

#include <string.h>

#include <dflow/time.h>

#include "runtime/monitor/news.h"
#include "runtime/monitor/view.h"
#include "runtime/monitor/wording.h"

enum { LEFT, RIGHT, JOIN, SINK, STAGE_COUNT };

#define SPAN (10 * DF_SECOND)

static const df_stage_plan stages[] = {
    {"left", &df_source_stage, .place = "a.dflow:1"},
    {"right", &df_source_stage, .place = "a.dflow:2"},
    {"pairs", &df_keyed_stage, .place = "a.dflow:3", .keyed.is_timed = true},
    {"out", &df_sink_stage, .place = "a.dflow:4"},
};
static df_edge_plan edges[] = {{LEFT, .to = JOIN}, {RIGHT, .to = JOIN}, {JOIN, .to = SINK}};
static const df_job_plan job = {
    .stages = stages, .edges = edges, .stage_count = STAGE_COUNT, .edge_count = DF_COUNT(edges)};

static df_arena arena;
static df_sample before, after;

/* A job of two threads that has done nothing between the two samples. */
static int set_up(void **state) {
    (void)state;
    before = df_blank_sample(&job, &arena);
    after = df_blank_sample(&job, &arena);
    after.at = SPAN;
    after.phase = DF_RUNNING;
    after.thread_count = 2;
    for (size_t i = 0; i < STAGE_COUNT; i++) {
        after.stages[i].is_running = true;
        after.stages[i].instance_count = i == SINK ? 1 : 2;
        after.stages[i].instance_busy = DF_NEW_ARRAY(&arena, int64_t, 2);
    }
    edges[1].is_passive = false;
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    df_arena_free(&arena);
    return 0;
}

static void set_busy(uint32_t stage, int first_percent, int second_percent) {
    after.stages[stage].instance_busy[0] = SPAN / 100 * first_percent;
    after.stages[stage].instance_busy[1] = SPAN / 100 * second_percent;
}

static void set_time(uint32_t source, const char *split, int64_t watermark, int64_t quiet_for) {
    after.stages[source].time = (df_source_time){true, split, .watermark = watermark, .quiet_for = quiet_for};
    after.stages[source].greatest = watermark;
}

static size_t finding_count(void) { return df_diagnose(&job, &before, &after, &arena).count; }

static df_finding only_finding(void) {
    assert_int_equal(finding_count(), 1);
    return *df_diagnose(&job, &before, &after, &arena).items;
}

static void a_job_with_time_to_spare_has_no_bottleneck(void **state) {
    (void)state;
    set_busy(LEFT, 30, 30);
    set_busy(SINK, 70, 0);
    assert_int_equal(finding_count(), 0);
}

static void the_stage_that_others_wait_for_is_the_bottleneck(void **state) {
    (void)state;
    set_busy(SINK, 70, 0);
    after.stages[LEFT].blocked = 2 * SPAN;
    after.stages[JOIN].blocked = SPAN / 100 * 180;
    assert_string_equal(only_finding().sentence,
                        "a.dflow:4: the sink `out` is the bottleneck: it is busy 70% of the time, "
                        "and stage 3, `pairs`, waits for it 90% of the time");
    before.at = after.at - DF_SECOND;
    assert_int_equal(finding_count(), 0);
}

static void one_instance_may_be_the_bottleneck(void **state) {
    (void)state;
    set_busy(JOIN, 10, 95);
    assert_string_equal(only_finding().sentence,
                        "a.dflow:3: stage 3, `pairs`, is the bottleneck: its instance 2 of 2 is busy 95% of the time");
}

static void busy_threads_blame_the_stage_that_takes_most_of_them(void **state) {
    (void)state;
    set_busy(RIGHT, 60, 60);
    set_busy(SINK, 80, 0);
    assert_string_equal(
        only_finding().sentence,
        "a.dflow:2: the source `right` is the bottleneck: all 2 threads are busy, and it takes 60% of their time");
}

static void a_quiet_source_holds_back_what_it_is_joined_with(void **state) {
    (void)state;
    set_time(LEFT, "a.csv", DF_HOUR, 0);
    set_time(RIGHT, "b.csv", DF_MINUTE, 4 * DF_SECOND);
    assert_int_equal(finding_count(), 0);
    set_time(RIGHT, "b.csv", DF_MINUTE, 7 * DF_SECOND);
    assert_string_equal(only_finding().sentence,
                        "a.dflow:2: b.csv holds the watermark back at 1970-01-01T00:01:00Z, so `pairs` waits: "
                        "it has been quiet for 7s, and other input is 59m00s ahead");
    assert_int_equal(only_finding().level, DF_WARNING);
    after.stages[RIGHT].time.idle = DF_MINUTE;
    assert_int_equal(only_finding().level, DF_NOTICE);
    set_time(RIGHT, NULL, DF_START_OF_TIME, 7 * DF_SECOND);
    assert_string_equal(
        only_finding().sentence,
        "a.dflow:2: the source `right` holds the watermark back, so `pairs` waits: it has found nothing to read in 7s");
}

static void a_quiet_source_that_holds_nothing_back_is_not_blamed(void **state) {
    (void)state;
    set_time(LEFT, "a.csv", DF_START_OF_TIME, DF_HOUR);
    set_time(RIGHT, "b.csv", DF_START_OF_TIME, DF_HOUR);
    assert_int_equal(finding_count(), 0);
    set_time(LEFT, "a.csv", DF_SECOND, 0);
    set_time(RIGHT, "b.csv", DF_MINUTE, DF_HOUR);
    assert_int_equal(finding_count(), 0);
    set_time(LEFT, "a.csv", DF_HOUR, 0);
    after.stages[RIGHT].blocked = 2 * SPAN;
    assert_int_equal(finding_count(), 0);
    after.stages[RIGHT].blocked = 0;
    edges[1].is_passive = true;
    assert_int_equal(finding_count(), 0);
}

static void input_that_is_all_quiet_and_level_is_no_warning(void **state) {
    (void)state;
    set_time(LEFT, "a.csv", DF_MINUTE, DF_MINUTE);
    set_time(RIGHT, "b.csv", DF_MINUTE, DF_HOUR);
    assert_int_equal(only_finding().kind, DF_QUIET_INPUT);
    assert_string_equal(only_finding().subject, "b.csv");
}

static bool is_hot(double share, uint32_t key_count) {
    after.stages[JOIN].keys = (df_key_share){"7", share, key_count};
    return finding_count();
}

static void a_key_is_hot_only_beside_the_others(void **state) {
    (void)state;
    assert_false(is_hot(0.52, 2) || is_hot(0.3, 4) || is_hot(0.2, 1000));
    assert_true(is_hot(0.9, 2) && is_hot(1, 1) && is_hot(0.3, 100));
    assert_string_equal(only_finding().sentence, "a.dflow:3: the key 7 is hot: stage 3, `pairs`, gets 30% of its input "
                                                 "under that key, all on one of its 2 instances");
    after.stages[JOIN].instance_count = 1;
    assert_false(is_hot(0.9, 100));
}

/* How often a finding is told that every sample has for so long. */
static int tellings(df_news *news, const char *subject, int64_t *now, int64_t length) {
    int count = 0;
    for (int64_t end = *now + length; *now < end; *now += DF_SECOND / 4) count += df_is_news(news, subject, *now);
    return count;
}

static void a_finding_is_told_once_for_each_change(void **state) {
    (void)state;
    df_news news = {0};
    int64_t now = 0;
    assert_int_equal(tellings(&news, "brief", &now, DF_SECOND / 2), 0);
    assert_int_equal(tellings(&news, "a", &now, DF_HOUR), 1);
    now += 30 * DF_SECOND;
    assert_int_equal(tellings(&news, "a", &now, DF_MINUTE), 0);
    assert_int_equal(tellings(&news, "b", &now, DF_MINUTE), 1);
    now += 2 * DF_MINUTE;
    assert_int_equal(tellings(&news, "b", &now, DF_MINUTE), 1);
    int count = 0;
    for (int turn = 0; turn < 360; turn++) count += tellings(&news, turn % 2 ? "a" : "b", &now, 10 * DF_SECOND);
    assert_in_range(count, 2, 10);
}

static void the_status_line_fits_any_width(void **state) {
    (void)state;
    after.stages[LEFT] =
        (df_stage_sample){.rows_in = 12345678, .rejected_count = 2, .input_bytes = 300, .share_read = 0};
    after.stages[RIGHT] = (df_stage_sample){.input_bytes = 100, .share_read = 1};
    df_view view = {&(df_job_facts){.plan = &job}, &before, &before, .latest = &after};
    for (size_t width = 0; width < 130; width++) assert_true(strlen(df_status_line(&arena, &view, width)) <= width);
    assert_string_equal(df_status_line(&arena, &view, 79),
                        "[####---------------]  25%  31s left  1.23M rows/s  12.3M read  0 written");
    assert_string_equal(df_status_line(&arena, &view, 14), "25%  31s left");
}

static void text_cannot_command_a_terminal(void **state) {
    (void)state;
    assert_string_equal(df_printable(&arena, "é\033[2J\n\xc2\x9b\xff", 99), "é\\x1b[2J\\x0a\\xc2\\x9b\\xff");
    assert_string_equal(df_printable(&arena, "ééé", 3), "éé...");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_job_with_time_to_spare_has_no_bottleneck),
        TEST(the_stage_that_others_wait_for_is_the_bottleneck),
        TEST(one_instance_may_be_the_bottleneck),
        TEST(busy_threads_blame_the_stage_that_takes_most_of_them),
        TEST(a_quiet_source_holds_back_what_it_is_joined_with),
        TEST(a_quiet_source_that_holds_nothing_back_is_not_blamed),
        TEST(input_that_is_all_quiet_and_level_is_no_warning),
        TEST(a_key_is_hot_only_beside_the_others),
        TEST(a_finding_is_told_once_for_each_change),
        TEST(the_status_line_fits_any_width),
        TEST(text_cannot_command_a_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
