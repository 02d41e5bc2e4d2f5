#include "tests/unit/values/support.h"

#include <dflow/parse.h>
#include <dflow/print.h>

#include <string.h>
#include <unicase.h>
#include <unistr.h>

static const char *const letters[] = {"a", "a", "a", "b", ",", "é", "日", "🙂", NULL};

static int sign(int order) { return (order > 0) - (order < 0); }

static void comparing_agrees_with_the_c_library(void **state) {
    uint64_t seed = 1;
    for (int i = 0; i < 5000; i++) {
        df_str stem = random_text(*state, &seed, letters, 14), sides[2];
        for (int side = 0; side < 2; side++)
            sides[side] = df_str_concat(*state, (df_str[]){stem, random_text(*state, &seed, letters, 2)}, 2);
        int order = sign(strcmp(c_text(*state, sides[0]), c_text(*state, sides[1])));
        assert_int_equal(sign(df_str_compare(sides[0], sides[1])), order);
        assert_int_equal(df_str_equal(sides[0], sides[1]), order == 0);
        assert_true(df_str_starts_with(*state, sides[0], stem));
        assert_int_equal(df_str_equal(stem, DF_STR("aa")), strcmp(c_text(*state, stem), "aa") == 0);
    }
    assert_true(df_str_ends_with(*state, DF_STR("naïve"), DF_STR("ïve")));
    assert_false(df_str_ends_with(*state, DF_STR("ve"), DF_STR("ïve")));
}

static void validation_agrees_with_libunistring(void **state) {
    static const char *const pieces[] = {"plain text, in ASCII, that runs on",
                                         "a",
                                         "é",
                                         "日",
                                         "🙂",
                                         "\x80",
                                         "\xbf",
                                         "\x90",
                                         "\xa0",
                                         "\xc1",
                                         "\xc2",
                                         "\xe0",
                                         "\xed",
                                         "\xf0",
                                         "\xf4",
                                         "\xf5",
                                         "\x80\x80",
                                         "\x8f\xbf\xbf",
                                         "\x90\x80\x80",
                                         "\x9f\xbf",
                                         "\xa0\x80",
                                         NULL};
    uint64_t seed = 2;
    for (int i = 0; i < 20000; i++) {
        df_str parts[] = {random_text(*state, &seed, letters, i % 90), random_text(*state, &seed, pieces, 3),
                          random_text(*state, &seed, letters, i % 3 * 20)};
        df_str text = padded(*state, c_text(*state, df_str_concat(*state, parts, 3)));
        const char *invalid = (const char *)u8_check((const uint8_t *)text.data, text.size);
        assert_int_equal(df_utf8_valid_size(text), invalid ? (size_t)(invalid - text.data) : text.size);
    }
}

static void positions_count_code_points(void **state) {
    uint64_t seed = 3;
    for (int i = 0; i < 5000; i++) {
        df_str text = random_text(*state, &seed, i % 2 ? letters : (const char *[]){"a", "b", NULL}, 60), part;
        int start = random_below(&seed, 40), length = random_below(&seed, 40), count = 0;
        char expected[256] = "", *end = expected;
        for (const char *next = text.data; next < text.data + text.size; count++) {
            uint32_t code_point = df_utf8_decode(&next);
            if (count >= start && count < start + length) end = df_utf8_encode(end, code_point);
        }
        assert_int_equal(df_str_length(*state, text), count);
        assert_true(df_str_substring(*state, text, start, length, &part));
        assert_text(*state, part, expected);
    }
    df_context *context = *state;
    df_str part;
    assert_fault(context, df_str_substring(context, DF_STR("abc"), -1, 2, &part),
                 "substring cannot start at -1: positions count from 0");
}

static void split_join_and_replace_agree(void **state) {
    uint64_t seed = 4;
    for (int i = 0; i < 3000; i++) {
        df_str text = random_text(*state, &seed, letters, i % 10 ? 80 : 900);
        df_str separator = random_text(*state, &seed, letters, i % 7 ? 2 : 12);
        df_list parts = df_str_split(*state, text, separator);
        assert_text(*state, df_str_join(*state, parts, separator), c_text(*state, text));
        assert_int_equal(df_str_contains(*state, text, separator),
                         strstr(c_text(*state, text), c_text(*state, separator)) != NULL);
        if (separator.size == 0) continue;
        for (int64_t part = 0; part < parts.count; part++)
            assert_null(strstr(c_text(*state, ((df_str *)parts.items)[part]), c_text(*state, separator)));
        assert_text(*state, df_str_replace(*state, text, separator, DF_STR("→")),
                    c_text(*state, df_str_join(*state, parts, DF_STR("→"))));
    }
}

static void empty_parts_and_separators(void **state) {
    assert_string_equal(list_text(*state, df_str_split(*state, padded(*state, ",a,,"), DF_STR(","))), "[][a][][]");
    assert_string_equal(list_text(*state, df_str_split(*state, DF_STR(""), DF_STR(","))), "[]");
    assert_string_equal(list_text(*state, df_str_split(*state, DF_STR("aé日"), DF_STR(""))), "[a][é][日]");
    assert_text(*state, df_str_replace(*state, DF_STR("abc"), DF_STR(""), DF_STR("x")), "abc");
    assert_text(*state, df_str_join(*state, (df_list){0}, DF_STR(",")), "");
}

static void assert_mapped(df_str found, df_str text, __typeof__(u8_toupper) *map) {
    uint8_t expected[64];
    size_t size = sizeof expected;
    assert_ptr_equal(map((const uint8_t *)text.data, text.size, NULL, NULL, expected, &size), expected);
    assert_int_equal(found.size, size);
    assert_memory_equal(found.data, expected, size);
}

static void each_code_point_changes_case_as_by_the_full_rules(void **state) {
    df_context *context = *state;
    for (uint32_t code_point = 0x80; code_point < 0x20000; code_point += code_point == 0xd7ff ? 0x801 : 1) {
        char bytes[8 + DF_PADDING] = "aZ";
        df_str text = {bytes, (size_t)(df_utf8_encode(bytes + 2, code_point) - bytes)};
        assert_mapped(df_str_upper(context, text), text, u8_toupper);
        assert_mapped(df_str_lower(context, text), text, u8_tolower);
    }
}

static void long_texts_differ_in_any_byte(void **state) {
    (void)state;
    char left[80 + DF_PADDING] = {0}, right[80 + DF_PADDING] = {0};
    for (size_t size = 0; size < 80; size++) {
        for (size_t at = 0; at < 80; at++) {
            right[at] = 1;
            assert_int_equal(df_same_bytes(left, right, size), at >= size);
            right[at] = 0;
        }
    }
}

static void case_and_white_space_follow_unicode(void **state) {
    assert_text(*state, df_str_upper(*state, DF_STR("`az{ @AZ[ and more than a block")),
                "`AZ{ @AZ[ AND MORE THAN A BLOCK");
    assert_text(*state, df_str_lower(*state, DF_STR("`az{ @AZ[")), "`az{ @az[");
    assert_text(*state, df_str_upper(*state, DF_STR("after one block, straße ﬁ")), "AFTER ONE BLOCK, STRASSE FI");
    assert_text(*state, df_str_upper(*state, DF_STR("\u0390")), "\u0399\u0308\u0301");
    assert_text(*state, df_str_lower(*state, DF_STR("ΟΔΥΣΣΕΥΣ Σ")), "οδυσσευς σ");
    assert_text(*state, df_str_trim(*state, DF_STR("\t\u00a0 à b\u3000\r\n")), "à b");
    assert_text(*state, df_str_trim(*state, padded(*state, "  ")), "");
}

static void sha256_is_lower_case_hex(void **state) {
    assert_text(*state, df_str_sha256(*state, DF_STR("abc")),
                "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

static void bytes_are_escaped_where_they_are_not_utf8(void **state) {
    df_context *context = *state;
    char text[DF_EXCERPT_ROOM + 1], odd[200];
    *df_print_bytes(text, DF_STR("é\xff\\x41\xc3")) = '\0';
    assert_string_equal(text, "é\\xff\\x41\\xc3");
    assert_text(context, df_parse_bytes(&context->arena, padded(context, text)), "é\xff\\x41\xc3");

    *df_print_excerpt(text, DF_STR("a\"\n\x01\xff")) = '\0';
    assert_string_equal(text, "\"a\\\"\\n\\x01\\xff\"");
    *df_print_excerpt(text, DF_STR("\ufeffé1\u00a0")) = '\0';
    assert_string_equal(text, "\"\\u{feff}é1\\u{a0}\"");
    char *end = df_print_excerpt(text, (df_str){memset(odd, 0xff, sizeof odd), 100});
    assert_memory_equal(end - 8, "\\xff...\"", 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(comparing_agrees_with_the_c_library),
        CONTEXT_TEST(validation_agrees_with_libunistring),
        CONTEXT_TEST(positions_count_code_points),
        CONTEXT_TEST(split_join_and_replace_agree),
        CONTEXT_TEST(empty_parts_and_separators),
        CONTEXT_TEST(case_and_white_space_follow_unicode),
        CONTEXT_TEST(each_code_point_changes_case_as_by_the_full_rules),
        CONTEXT_TEST(long_texts_differ_in_any_byte),
        CONTEXT_TEST(sha256_is_lower_case_hex),
        CONTEXT_TEST(bytes_are_escaped_where_they_are_not_utf8),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
