#include "tests/unit/unit.h"

#include <string.h>

#include "runtime/base/nearest.h"

static const char *nearest_field(const char *typed) {
    static const char *const fields[] = {"campaign", "cost", "costs", "id", "user_name", "x"};
    df_nearest nearest = df_nearest_to_text(typed);
    for (size_t i = 0; i < DF_COUNT(fields); i++) df_nearest_offer_text(&nearest, fields[i]);
    return nearest.best ? nearest.best : "none";
}

static void finds_each_kind_of_slip(void **state) {
    (void)state;
    assert_string_equal(nearest_field("campain"), "campaign");
    assert_string_equal(nearest_field("cots"), "cost");
    assert_string_equal(nearest_field("di"), "id");
    assert_string_equal(nearest_field("userName"), "user_name");
    assert_string_equal(nearest_field("COSTS"), "costs");
    assert_string_equal(nearest_field("X"), "x");
}

static void suggests_nothing_far_away(void **state) {
    (void)state;
    assert_string_equal(nearest_field("price"), "none");
    assert_string_equal(nearest_field("y"), "none");
    assert_string_equal(nearest_field(""), "none");
    char huge[1000] = {0};
    memset(huge, 'c', sizeof huge - 1);
    assert_string_equal(nearest_field(huge), "none");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_each_kind_of_slip),
                                       cmocka_unit_test(suggests_nothing_far_away)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
