#include "runtime/state/alarms.h"

#include <dflow/hash.h>

#include "tests/unit/unit.h"

static void alarms_ring_once_each_and_earliest_first(void **state) {
    (void)state;
    for (int64_t count = 1; count < 200; count++) {
        df_alarms alarms = {0};
        bool has_rung[200] = {0};
        for (int64_t i = 0; i < count; i++)
            df_alarms_add(&alarms, (df_alarm){(int64_t)df_hash_int(i * count) % 50, (uint64_t)i});
        for (int64_t i = 0, last = INT64_MIN; i < count; i++) {
            df_alarm alarm = df_alarms_take_first(&alarms);
            assert_true(alarm.at >= last && !has_rung[alarm.hash]);
            last = alarm.at;
            has_rung[alarm.hash] = true;
        }
        assert_null(df_alarms_first(&alarms));
        df_buffer_free(&alarms.heap);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(alarms_ring_once_each_and_earliest_first)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
