#include "runtime/base/cores.h"

#include "tests/unit/files/scratch.h"

static void a_cpu_limit_is_rounded_up_to_cores(void **state) {
    (void)state;
    put_text("new/cpu.max", "150000 100000\n");
    put_text("old/cpu/cpu.cfs_quota_us", "400000\n");
    put_text("old/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(df_core_limit("new"), 2);
    assert_int_equal(df_core_limit("old"), 4);
}

static void there_may_be_no_limit(void **state) {
    (void)state;
    put_text("new/cpu.max", "max 100000\n");
    put_text("old/cpu/cpu.cfs_quota_us", "-1\n");
    put_text("old/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(df_core_limit("new"), UINT32_MAX);
    assert_int_equal(df_core_limit("old"), UINT32_MAX);
    assert_int_equal(df_core_limit("absent"), UINT32_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(a_cpu_limit_is_rounded_up_to_cores),
                                       scratch_test(there_may_be_no_limit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
