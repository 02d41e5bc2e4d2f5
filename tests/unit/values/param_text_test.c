#include "tests/unit/values/support.h"

#include "runtime/launch/param_text.h"

static const df_type string_type = {.kind = DF_STRING, .size = sizeof(df_str)};
static const df_type list_type = {.kind = DF_LIST, .size = sizeof(df_list), .item = &string_type};

static void a_collection_is_written_as_json(void **state) {
    df_context *context = *state;
    df_list topics;
    assert_null(df_read_param(&context->arena, &list_type, "[\"a\", \"é\"]", &topics));
    assert_string_equal(list_text(context, topics), "[a][é]");
    assert_non_null(df_read_param(&context->arena, &list_type, "a,b", &topics));
    assert_non_null(df_read_param(&context->arena, &list_type, "[[]]", &topics));
    assert_non_null(df_read_param(&context->arena, &list_type, "[\"\xff\"]", &topics));

    df_type optional = {.kind = DF_OPTIONAL, .size = sizeof(df_optional_list), .item = &list_type};
    df_optional_list perhaps = {.present = true};
    assert_null(df_read_param(&context->arena, &optional, "", &perhaps));
    assert_false(perhaps.present);
}

static void a_bad_scalar_says_what_was_expected(void **state) {
    df_context *context = *state;
    assert_string_equal(df_read_param(&context->arena, &(df_type){.kind = DF_INT}, "1.5", &(int64_t){0}),
                        "a whole number, but it has a fraction");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(a_collection_is_written_as_json),
        CONTEXT_TEST(a_bad_scalar_says_what_was_expected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
