#include "tests/unit/unit.h"

#include "runtime/engine/gate.h"
#include "runtime/engine/host.h"

static int wakings;

static void count_waking(df_host *host) {
    (void)host;
    wakings++;
}

static df_host producer = {.wake = count_waking};

typedef struct fixture {
    df_gate gate;
    df_channel channels[3];
} fixture;

static fixture *open_gate(void **state, bool in_order) {
    fixture *self = *state = df_allocate(sizeof *self);
    for (size_t i = 0; i < DF_COUNT(self->channels); i++)
        df_ring_open(&self->channels[i].ring, DF_USUAL_RING_LIMIT, DF_USUAL_RING_LIMIT);
    df_gate_init(&self->gate);
    df_gate_add_input(&self->gate, in_order, false);
    for (size_t i = 0; i < 2; i++) {
        self->channels[i].producer = &producer;
        df_gate_add_channel(&self->gate, &self->channels[i]);
    }
    return self;
}

static void add_second_input(fixture *self, bool is_passive) {
    df_gate_add_input(&self->gate, false, is_passive);
    self->channels[2].producer = &producer;
    df_gate_add_channel(&self->gate, &self->channels[2]);
}

static int close_gate(void **state) {
    fixture *self = *state;
    for (size_t i = 0; i < DF_COUNT(self->channels); i++) df_ring_close(&self->channels[i].ring);
    df_gate_free(&self->gate);
    df_free(self);
    return 0;
}

static df_message plain(void) { return (df_message){.chunk = DF_NO_CHUNK, .watermark = DF_START_OF_TIME}; }

static void push(fixture *self, size_t channel, const char *rows, df_message message) {
    df_message *slot = df_ring_back(&self->channels[channel].ring, false);
    message.batch = slot->batch;
    message.batch.size = 0;
    df_buffer_append_text(&message.batch, rows);
    *slot = message;
    df_ring_push(&self->channels[channel].ring);
}

static void push_chunk(fixture *self, size_t channel, const char *rows, uint64_t chunk, bool ends_chunk) {
    push(self, channel, rows, (df_message){.chunk = chunk, .ends_chunk = ends_chunk, .watermark = DF_START_OF_TIME});
}

static void push_watermark(fixture *self, size_t channel, int64_t watermark) {
    push(self, channel, "",
         (df_message){.chunk = DF_NO_CHUNK, .watermark = watermark, .ends = watermark == DF_END_OF_TIME});
}

static void push_barrier(fixture *self, size_t channel, uint64_t barrier) {
    push(self, channel, "", (df_message){.chunk = DF_NO_CHUNK, .watermark = DF_START_OF_TIME, .barrier = barrier});
}

/* All the events that are ready, as text. */
static void expect_events(fixture *self, const char *expected) {
    df_buffer text = {0};
    df_buffer_printf(&text, "%s", "");
    for (df_event event = {0}; event.kind != DF_EVENT_ALL_ENDED && (event = df_gate_next(&self->gate)).kind;) {
        const df_buffer *batch = event.kind == DF_EVENT_BATCH ? &event.message->batch : NULL;
        if (batch) df_buffer_printf(&text, "[%.*s]", (int)batch->size, batch->data);
        if (event.kind == DF_EVENT_WATERMARK)
            df_buffer_printf(&text, "w%ld ", self->gate.watermark == DF_END_OF_TIME ? -1 : self->gate.watermark);
        if (event.kind == DF_EVENT_IDLENESS) df_buffer_printf(&text, self->gate.is_idle ? "idle " : "active ");
        if (event.kind == DF_EVENT_BARRIER) df_buffer_printf(&text, "|%lu|", event.barrier);
        if (event.kind == DF_EVENT_INPUT_ENDED) df_buffer_printf(&text, "end%u ", event.input);
        if (event.kind == DF_EVENT_ALL_ENDED) df_buffer_printf(&text, "all");
    }
    assert_string_equal(text.data, expected);
    df_buffer_free(&text);
}

static void batches_come_in_order_of_chunk(void **state) {
    fixture *self = open_gate(state, true);
    push_chunk(self, 0, "c", 1, true);
    push_chunk(self, 0, "e", 3, true);
    expect_events(self, "");
    push_chunk(self, 1, "a", 0, false);
    expect_events(self, "[a]");
    push_chunk(self, 1, "b", 0, true);
    push_chunk(self, 1, "d", 2, true);
    expect_events(self, "[b][c][d][e]");
}

static void the_watermark_is_the_least_of_the_open_channels(void **state) {
    fixture *self = open_gate(state, false);
    push_watermark(self, 0, 10);
    expect_events(self, "");
    push_watermark(self, 1, 7);
    expect_events(self, "w7 ");
    push_watermark(self, 1, DF_END_OF_TIME);
    expect_events(self, "w10 ");
    push_watermark(self, 0, DF_END_OF_TIME);
    expect_events(self, "end0 w-1 all");
}

static void push_idle(fixture *self, size_t channel, int64_t watermark) {
    push(self, channel, "", (df_message){.chunk = DF_NO_CHUNK, .watermark = watermark, .is_idle = true});
}

static void an_input_is_left_out_once_all_its_channels_are_idle(void **state) {
    fixture *self = open_gate(state, false);
    add_second_input(self, false);
    push_watermark(self, 2, 50);
    push_idle(self, 0, 10);
    push_watermark(self, 1, 10);
    expect_events(self, "w10 ");
    push_idle(self, 1, 10);
    expect_events(self, "w50 ");
    push_idle(self, 2, 50);
    expect_events(self, "idle ");
    push_watermark(self, 0, 20);
    expect_events(self, "active ");
}

static void an_input_that_ended_first_counts_when_the_rest_fall_idle(void **state) {
    fixture *self = open_gate(state, false);
    add_second_input(self, false);
    push_watermark(self, 2, 50);
    push_watermark(self, 2, DF_END_OF_TIME);
    expect_events(self, "end1 ");
    push_idle(self, 0, 10);
    push_idle(self, 1, 10);
    expect_events(self, "w50 idle ");
}

static void the_greatest_watermark_comes_before_the_end(void **state) {
    fixture *self = open_gate(state, false);
    push_watermark(self, 0, 30);
    push_watermark(self, 0, DF_END_OF_TIME);
    expect_events(self, "");
    push_watermark(self, 1, DF_END_OF_TIME);
    expect_events(self, "end0 w30 w-1 all");
}

static void a_passive_input_holds_back_neither_time_nor_the_end(void **state) {
    fixture *self = open_gate(state, false);
    add_second_input(self, true);
    push_watermark(self, 0, DF_END_OF_TIME);
    push_watermark(self, 1, 5);
    expect_events(self, "w5 ");
    push_watermark(self, 1, DF_END_OF_TIME);
    expect_events(self, "end0 w-1 all");
    df_gate_abandon(&self->gate);
    assert_true(self->channels[2].is_abandoned);
}

static void rows_after_a_barrier_wait_for_the_other_channels(void **state) {
    fixture *self = open_gate(state, false);
    push_barrier(self, 0, 1);
    push(self, 0, "after", plain());
    push(self, 1, "before", plain());
    expect_events(self, "[before]");
    push_barrier(self, 1, 1);
    expect_events(self, "|1|[after]");
}

static void an_ended_channel_counts_as_aligned(void **state) {
    fixture *self = open_gate(state, false);
    push_barrier(self, 0, 1);
    expect_events(self, "");
    push_watermark(self, 1, DF_END_OF_TIME);
    expect_events(self, "|1|");
}

static void only_a_full_ring_wakes_its_producer(void **state) {
    fixture *self = open_gate(state, false);
    wakings = 0;
    push(self, 0, "a", plain());
    expect_events(self, "[a]");
    assert_int_equal(wakings, 0);
    for (size_t i = 0; i < DF_USUAL_RING_LIMIT; i++) push(self, 0, "", plain());
    assert_null(df_ring_back(&self->channels[0].ring, false));
    expect_events(self, "");
    assert_int_equal(wakings, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(batches_come_in_order_of_chunk, close_gate),
        cmocka_unit_test_teardown(the_watermark_is_the_least_of_the_open_channels, close_gate),
        cmocka_unit_test_teardown(an_input_is_left_out_once_all_its_channels_are_idle, close_gate),
        cmocka_unit_test_teardown(an_input_that_ended_first_counts_when_the_rest_fall_idle, close_gate),
        cmocka_unit_test_teardown(the_greatest_watermark_comes_before_the_end, close_gate),
        cmocka_unit_test_teardown(a_passive_input_holds_back_neither_time_nor_the_end, close_gate),
        cmocka_unit_test_teardown(rows_after_a_barrier_wait_for_the_other_channels, close_gate),
        cmocka_unit_test_teardown(an_ended_channel_counts_as_aligned, close_gate),
        cmocka_unit_test_teardown(only_a_full_ring_wakes_its_producer, close_gate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
