#include <dflow/json.h>
#include <string.h>

#include "tests/unit/formats/harness.h"
#include "tests/unit/unit.h"

#define JSON(type) (&(Reader){&df_format_json, type, {{0}}})

static void reads_lines_arrays_and_indented_objects(void **state) {
    (void)state;
    const Reader *reader = JSON("{a:i}");
    assert_reads(reader, DF_STR("\xef\xbb\xbf{\"a\":1}\r\n\n { \"a\" : \"2\" } "), "1 {\"a\":1}\n3 {\"a\":2}\n");
    assert_reads(reader, DF_STR("[{\"a\":1},{\"a\":2}]"), "1 {\"a\":1}\n1 {\"a\":2}\n");
    assert_reads(reader, DF_STR("[\n {\n  \"a\": 1\n },\n {\"a\": true},\n {\"a\": 3}\n]\n"),
                 "2 {\"a\":1}\n6 {\"a\":3}\n5 ! field `a`: found \"true\"* <{\"a\": true}>\n");
    assert_reads(reader, DF_STR("{\n \"a\": 1\n}\n{\n \"a\": \n}\n{\n \"a\": 3\n}"),
                 "1 {\"a\":1}\n7 {\"a\":3}\n4 ! invalid JSON* <{\n \"a\": \n}>\n");
    assert_reads(reader, DF_STR(" [ ]\n"), "");
}

static void tells_an_array_of_rows_from_a_row_that_is_an_array(void **state) {
    (void)state;
    assert_reads(JSON("[i]"), DF_STR("[1,2]\n[]\n"), "1 [1,2]\n2 []\n");
    assert_reads(JSON("[i]"), DF_STR("[[1,2],[]]\n"), "1 [1,2]\n1 []\n");
    assert_reads(JSON("j"), DF_STR("[1, 2]\n[3]\n"), "1 [1,2]\n2 [3]\n");
    assert_reads(JSON("j"), DF_STR("[1, [2]]\n"), "1 1\n1 [2]\n");
    assert_reads(JSON("{a:i}"), DF_STR("[INFO] up\n{\"a\":1}\n"), "2 {\"a\":1}\n1 ! invalid JSON* <[INFO] up>\n");
    assert_reads(JSON("{a:i}"), DF_STR("[1, 2]\n{\"a\":1}\n"), "2 {\"a\":1}\n1 ! found an array* <[1, 2]>\n");
    assert_reads(JSON("{a:i}"), DF_STR("[]\n{\"a\":1}\n"), "2 {\"a\":1}\n1 ! found an array* <[]>\n");
    assert_reads(JSON("{a:i}"), DF_STR("[{\"a\":1},\n{\"a\":2}]\n\n"), "1 {\"a\":1}\n2 {\"a\":2}\n");
}

static void a_broken_line_spares_the_next(void **state) {
    (void)state;
    assert_reads(JSON("{a:i}"),
                 DF_STR("{\"a\":1,\"b\":[\n{\"a\":2}\n]}\n{\"a\":3,\"b\":01}\n{\"a\":4} x\n{\"a\":5,\"b\":\"\xff\"}\n"),
                 "2 {\"a\":2}\n1 ! invalid JSON: found its end, expected a value *\n3 ! invalid JSON*\n"
                 "4 ! invalid JSON: found \"1}\"*\n5 ! *nothing after the value*\n6 ! *UTF-8*\n");
}

static void a_broken_array_ends_the_job(void **state) {
    (void)state;
    const Reader *reader = JSON("{a:i}");
    assert_reads(reader, DF_STR("[{\"a\":1},\n"), "1 {\"a\":1}\n2 !! *ends before the `]`*\n");
    assert_reads(reader, DF_STR("[{\"a\":1}"), "1 !! *expected `,` or `]`*\n");
    assert_reads(reader, DF_STR("[{\"a\":1},]"), "1 {\"a\":1}\n1 !! *expected a value*\n");
    assert_reads(reader, DF_STR("[{\"a\":1}] 2"), "1 !! *nothing after the array*\n");
}

static void reads_nested_values_and_names_their_paths(void **state) {
    (void)state;
    const Reader *reader = JSON("{u:{n:s,k:i?}?,l:[d],m:<i,b>}");
    assert_reads(
        reader,
        DF_STR("{\"u\":{\"n\":5,\"k\":1},\"l\":[1],\"u\":{\"\\u006e\":\"\\u00e9\"},\"m\":{\"2\":true,\"1\":false}}\n"
               "{\"l\":[],\"m\":{},\"u\":null}\n{\"l\":[1,null],\"m\":{}}\n{\"u\":{},\"l\":[],\"m\":{}}\n"
               "{\"u\":{\"n\":\"\\ud800\"}}\n"),
        "1 {\"u\":{\"n\":\"\xc3\xa9\",\"k\":null},\"l\":[1.00],\"m\":{\"1\":false,\"2\":true}}\n"
        "2 {\"u\":null,\"l\":[],\"m\":{}}\n3 ! field `l[1]`: found null*\n"
        "4 ! field `u.n`: found no such key*\n5 ! field `u.n`: *surrogate*\n");
}

static void says_how_to_mend_the_row_type(void **state) {
    (void)state;
    assert_reads(JSON("{user_id:i,user_ip:s?}"), DF_STR("{\"userId\":1}\n{\"user_ip\":\"x\"}\n{\"user_id\":1.0}\n"),
                 "1 ! field `user_id`: found no such key, expected a whole number; did you mean \"userId\"? <*\n"
                 "2 ! field `user_id`: found no such key*add `?`*\n3 ! *has a fraction; `decimal(0)` reads *\n");
}

static void refuses_nesting_beyond_the_limit(void **state) {
    (void)state;
    df_buffer text = {0};
    for (int depth = DF_MAX_JSON_DEPTH - 1; depth <= DF_MAX_JSON_DEPTH; depth++) {
        df_buffer_append_text(&text, "{\"a\":1,\"b\":");
        memset(df_buffer_extend(&text, depth), '[', depth);
        memset(df_buffer_extend(&text, depth), ']', depth);
        df_buffer_append_text(&text, "}\n");
    }
    assert_reads(JSON("{a:i}"), (df_str){text.data, text.size}, "1 {\"a\":1}\n2 ! *limit of 256*\n");
    df_buffer_free(&text);
}

static void assert_text(df_str found, const char *expected) {
    assert_int_equal(found.size, strlen(expected));
    assert_memory_equal(found.data, expected, found.size);
}

static void a_json_value_has_one_spelling(void **state) {
    (void)state;
    df_context context = {0};
    df_str json;
    assert_true(df_json_parse(
        &context, DF_STR(" { \"a\" : 1, \"b\" : [ 1.50 , null, { } ], \"\\u0061\": \"\\/\\u000A\\uD800\" } "), &json));
    assert_text(json, "{\"a\":\"/\\n\\ud800\",\"b\":[1.50,null,{}]}");

    df_str list = df_json_member(&context, json, DF_STR("b")).value;
    assert_text(df_json_item(&context, list, 0).value, "1.50");
    assert_false(df_json_item(&context, list, 1).present);
    assert_false(df_json_item(&context, list, 3).present);
    assert_false(df_json_item(&context, list, -1).present);
    assert_false(df_json_member(&context, list, DF_STR("b")).present);

    int64_t number;
    assert_false(df_json_read(&context, list, describe(&context.arena, "i"), &number));
    assert_non_null(strstr(context.fault.message, "found an array"));
    assert_false(df_json_parse(&context, DF_STR("{'a':1}"), &json));
    df_context_free(&context);
}

static void doubts_what_is_readable_but_unlikely(void **state) {
    (void)state;
    Reader reader = {&df_format_json, "{at:t,items:[{cost:d?}]?}", {{0}}};
    assert_doubts(&reader, DF_STR("[\n{\"at\":1772442000,\"items\":[{\"Cost\":1}]}]"),
                  "2 field `at`: *`timeFormat: \"%s\"`\n2 field `cost` is null*did you mean \"Cost\"?*\n");
    assert_doubts(&reader, DF_STR("{\"at\":1772442000000,\"other\":1}\n"), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_lines_arrays_and_indented_objects),
        cmocka_unit_test(tells_an_array_of_rows_from_a_row_that_is_an_array),
        cmocka_unit_test(a_broken_line_spares_the_next),
        cmocka_unit_test(a_broken_array_ends_the_job),
        cmocka_unit_test(reads_nested_values_and_names_their_paths),
        cmocka_unit_test(says_how_to_mend_the_row_type),
        cmocka_unit_test(refuses_nesting_beyond_the_limit),
        cmocka_unit_test(a_json_value_has_one_spelling),
        cmocka_unit_test(doubts_what_is_readable_but_unlikely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
