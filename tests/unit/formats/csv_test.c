#include "tests/unit/formats/harness.h"
#include "tests/unit/unit.h"

static const Reader items = {&df_format_csv, "{id:i,unit price:d,name:s}", {{0}}};

#define TEA "{\"id\":1,\"unit price\":4.50,\"name\":\"tea\"}\n"

static void reads_files_as_people_save_them(void **state) {
    (void)state;
    assert_reads(&items, DF_STR("\xef\xbb\xbfid,unit price,name\r\n1,4.5,tea\r\n"), "2 " TEA);
    assert_reads(&items, DF_STR("id,unit price,name\r\r1,4.5,tea\r"), "3 " TEA);
    assert_reads(&items, DF_STR("name;id;unit price\ntea; 1 ;4,5"), "2 " TEA);
    assert_reads(&items, DF_STR("ID\tUnit_Price\t Name \n+1\t4.500\ttea\n"), "2 " TEA);
    assert_reads(&items, DF_STR("id|x|unitPrice|name\n1|a,b|4.5|tea\n"), "2 " TEA);
    assert_reads(&items, DF_STR("sep=:\nid:unit price:name\n1:4.5:tea\n"), "3 " TEA);
    assert_reads(&items, DF_STR("Prices, March\nby \"us\"\n,,\nid,unit price,name\n,,\n  \n1,4.5,tea\n\n"), "7 " TEA);
    assert_reads(&items, DF_STR("id,unit price,name,\n1, \"4.5\" ,tea\n1,4.5,tea,,\n"), "2 " TEA "3 " TEA);
    assert_reads(&items, DF_STR("id,unit price,name,x\n1,4.5,tea,\xe9\n"), "2 " TEA);
    assert_reads(&items, DF_STR("id, \"unit price\", name\n1, 4.5, tea\n1,4.5, \"tea\"\n"), "2 " TEA "3 " TEA);
    assert_reads(&items, DF_STR("\n\n"), "");
    assert_reads(&items, DF_STR("id,unit price,name"), "");
}

static void tells_a_wide_title_from_rows(void **state) {
    (void)state;
    assert_reads(&items, DF_STR("Prices, March, 2026\nid,unit price,name\n1,4.5,tea\n"), "3 " TEA);
    assert_reads(&items, DF_STR("1, 2, 3, 4\nid;unit price;name\n1;4,5;tea\n"), "3 " TEA);
    assert_reads(&items, DF_STR("Year,2026,final\n,,\nid,unit price,name\n1,4.5,tea\n"), "4 " TEA);
    assert_reads(&items, DF_STR("\n1,2,x\nid,unit price,name\n"), "3 !! the header stands below lines that look *\n");
    assert_reads(&items, DF_STR("x;2,5;x\nid;unit price;name\n"), "2 !! the header stands below lines that look *\n");

    Reader names = {&df_format_csv, "{name:s}", {{0}}};
    assert_reads(&names, DF_STR("Teas\nMarch\n\nname\nx\n"), "5 {\"name\":\"x\"}\n");
    assert_reads(&names, DF_STR("word\nx\nname\ny\n"), "1 !! the header has no column `name`*\n");
}

static void a_single_value_is_not_taken_for_its_header(void **state) {
    (void)state;
    Reader numbers = {&df_format_csv, "i?", {{0}}};
    assert_reads(&numbers, DF_STR("n\n1\n"), "2 1\n");
    assert_reads(&numbers, DF_STR("\n1\n2\n"), "2 !! found the value \"1\", expected a header*`header: false`\n");
}

static void keeps_text_and_counts_physical_lines(void **state) {
    (void)state;
    Reader reader = {&df_format_csv, "{a:s,b:s?}", {{0}}};
    assert_reads(&reader, DF_STR("a,b\n\"x\r\n\"\"y\"\"\",NA\n12\" tray,\"\"\n\"\",\n z\0,\n"),
                 "2 {\"a\":\"x\\r\\n\\\"y\\\"\",\"b\":\"NA\"}\n4 {\"a\":\"12\\\" tray\",\"b\":null}\n"
                 "5 {\"a\":\"\",\"b\":null}\n6 {\"a\":\" z\\u0000\",\"b\":null}\n");
}

#define SIX(text) text text text text text text

static void undoubles_any_number_of_quotes(void **state) {
    (void)state;
    Reader reader = {&df_format_csv, "{a:s,b:s,c:s}", {{0}}};
    assert_reads(
        &reader, DF_STR("a,b,c\n\"" SIX(SIX("\"\"")) "\",\"x\",\"y\"\"\"\n1,\"\"\"\",3\n"),
        "2 {\"a\":\"" SIX(SIX("\\\"")) "\",\"b\":\"x\",\"c\":\"y\\\"\"}\n3 {\"a\":\"1\",\"b\":\"\\\"\",\"c\":\"3\"}\n");
}

static void names_what_is_wrong_with_a_header(void **state) {
    (void)state;
    assert_reads(&items, DF_STR("Title\nid,unit prise,name\n1,2,x\n"),
                 "2 !! the header has no column `unit price`; its columns are \"id\", \"unit prise\", \"name\"; "
                 "did you mean \"unit prise\"?\n");
    assert_reads(&items, DF_STR("id,unit price,name,id\n"), "1 !! the header has more than one column `id`*\n");
    assert_reads(&items, DF_STR("1,2,x\n"), "1 !! *no column `id`*`header: false`\n");
    assert_reads(&items, DF_STR("[{\"id\":1,\"name\":\"x\"}]\n"), "1 !! *read it with `json()`\n");
    assert_reads(&items, DF_STR("a,b,c,d\nid,price,name\n"), "2 !! *no column `unit price`*\n");
    assert_reads(&items, DF_STR("\xff\xfei\0d\0"), "1 !! *UTF-16*`encoding: *\n");
    assert_reads(&items, DF_STR("id,unit price,n\xe4me\n"), "1 !! *not UTF-8*encoding:*\n");
}

static void names_what_is_wrong_with_a_record(void **state) {
    (void)state;
    assert_reads(&items, DF_STR("id,unit price,name\n1,2\n1,2,a,b\nx,2,a\n,2,a\n1,2.555,a\n1,2,\xe9\n1,4.5,tea\n"),
                 "8 " TEA "2 ! found 2 cells in \"1,2\", expected 3, so field `name` has none <1,2>\n"
                 "3 ! found 4 cells*needs quotes <1,2,a,b>\n4 ! field `id`: found \"x\", expected * <x,2,a>\n"
                 "5 ! field `id`: found an empty cell*\n6 ! field `unit price`: found \"2.555\"*decimal(2)*\n"
                 "7 ! field `name`: *UTF-8*encoding:*\n");
    assert_reads(&items, DF_STR("id,unit price,name\n1,2,\"a\"b\n1,2,\"c\n1,2,d\n"),
                 "2 ! found \"b\" after a closing quote*\n3 ! a quote is never closed* <1,2,\"c\n1,2,d>\n");
}

static void suggests_a_time_format_that_fits(void **state) {
    (void)state;
    assert_reads(&(Reader){&df_format_csv, "{t:t}", {{0}}},
                 DF_STR("t\n03/04/2026\n3/14/26 1:05 PM\n14.03.2026 13:05:00.5\n2026/03/04 9:05\n1-2-\n"),
                 "2 ! *as in `timeFormat: \"%d/%m/%Y\"` or `timeFormat: \"%m/%d/%Y\"` <*\n"
                 "3 ! *as in `timeFormat: \"%m/%d/%y %I:%M %p\"` <*\n"
                 "4 ! *as in `timeFormat: \"%d.%m.%Y %H:%M:%S.%f\"` <*\n"
                 "5 ! *as in `timeFormat: \"%Y/%m/%d %H:%M\"` <*\n6 ! *as in `timeFormat: \"%d/%m/%Y\"` <*\n");
}

static void suggests_a_time_format_with_names_and_offsets(void **state) {
    (void)state;
    df_arena arena = {0};
    Reader reader = {&df_format_csv, "{t:t}", {text_setting(&arena, "delimiter", ";")}};
    assert_reads(&reader,
                 DF_STR("t\n2 Mar 2026T09:00:00Z\nMonday, March 2, 2026 9:05 am\n02-Mar-26\n46083,375\nTotal\n"),
                 "2 ! *as in `timeFormat: \"%d %b %YT%H:%M:%S%z\"` <*\n"
                 "3 ! *as in `timeFormat: \"%a, %b %d, %Y %I:%M %p\"` <*\n4 ! *as in `timeFormat: \"%d-%b-%y\"` <*\n"
                 "5 ! *a spreadsheet's count of days*\n6 ! *00Z; if it stands for a missing value, add `?` *\n");
    reader.settings[1] = text_setting(&arena, "timeFormat", "%d/%m/%Y");
    assert_reads(&reader, DF_STR("t\n03/14/2026\n"), "2 ! *this one would need \"%m/%d/%Y\" <*\n");
    df_arena_free(&arena);
}

static void says_how_to_mend_numbers_and_stray_headers(void **state) {
    (void)state;
    assert_reads(&items, DF_STR("id,unit price,name\n1,\"1,200.50\",a\n1,(4.50),a\nID,Unit Price,Name\n"),
                 "2 ! *no thousands separators*`string`*\n3 ! *only a leading sign*`string`*\n"
                 "4 ! found the header again*\n");
    Reader reader = items;
    reader.settings[0] = flag_setting("header", false);
    assert_reads(&reader, DF_STR("id,unit price,name\n"), "1 ! found a header*remove `header: false`*\n");
}

static void doubts_what_is_readable_but_unlikely(void **state) {
    (void)state;
    Reader reader = {&df_format_csv, "{at:t,cost:d?,ratio:f?}", {{0}}};
    assert_doubts(&reader, DF_STR("Title\nat,cots,note\n"), "2 field `cost` is null*did you mean \"cots\"?*\n");
    assert_doubts(&reader, DF_STR("at\n\n1772442000\n"), "3 field `at`: \"1772442000\" *`timeFormat: \"%s\"`\n");
    assert_doubts(&reader, DF_STR("at\n20260302\n"), "2 *`timeFormat: \"%Y%m%d\"`\n");
    assert_doubts(&reader, DF_STR("at\n46083.375\n"), "2 *a spreadsheet's count of days*\n");
    assert_doubts(&reader, DF_STR("at;cost\n0;950\n0;1.200\n"), "3 field `cost`: the `.` in \"1.200\" *thousands*\n");
    assert_doubts(&reader, DF_STR("at;ratio\n0;1,234\n0;2.5\n"), "2 field `ratio`: the `,` in \"1,234\" *\n");

    assert_doubts(&reader, DF_STR("at,cost,cots\n1772442000000,1.200,1\n"), "");
    assert_doubts(&reader, DF_STR("at;cost;ratio\n1000;1.200;0.125\n"), "");
    assert_doubts(&reader, DF_STR("at;ratio\n2026-03-02;1,234\n"), "");
}

static void takes_columns_by_position_without_a_header(void **state) {
    (void)state;
    Reader reader = items;
    reader.settings[0] = flag_setting("header", false);
    assert_reads(&reader, DF_STR("1;4,5;tea\n"), "1 " TEA);
    assert_reads(&reader, DF_STR("1,4.5,tea,more\n"), "1 " TEA);
    assert_reads(&reader, DF_STR("oops\n1\t4.5\ttea\n"), "2 " TEA "1 ! found 1 cell *\n");
    assert_reads(&reader, DF_STR("1;4,5;a,b\n"), "1 !! either `,` or `;` *`delimiter:`\n");
    reader.row = "s";
    assert_reads(&reader, DF_STR("a; b\n\"\"\n\nc,d\n"), "1 \"a; b\"\n2 \"\"\n4 ! found 2 cells*\n");
}

static void follows_its_settings(void **state) {
    (void)state;
    df_arena arena = {0};
    df_list nulls = {(df_str[]){DF_STR("-999")}, 1, 0};
    Reader reader = {&df_format_csv, "{n:i?,s:s?,t:t,absent:b?,l:[i]?}", {{"nulls", describe(&arena, "[s]"), &nulls}}};
    reader.settings[1] = text_setting(&arena, "timeFormat", "%Y%m%d");
    reader.settings[2] = text_setting(&arena, "zone", "+01:00");
    assert_reads(&reader, DF_STR("n,s,t,l\n-999,-999,20260304,\"[1, 2]\"\nNA,x,1,\n"),
                 "2 {\"n\":null,\"s\":null,\"t\":\"2026-03-03T23:00:00Z\",\"absent\":null,\"l\":[1,2]}\n"
                 "3 ! field `t`: *`timeFormat`*\n");

    df_status status = {0};
    reader.settings[2] = text_setting(&arena, "delimiter", "||");
    assert_null(configure_reader(&arena, &reader, &status));
    assert_int_equal(status.code, DF_BAD_USAGE);
    df_status_clear(&status);
    df_arena_free(&arena);
}

static void what_is_written_reads_back(void **state) {
    (void)state;
    df_arena arena = {0};
    df_status status = {0};
    df_buffer text = {0};
    Reader reader = {&df_format_csv, "{a:s,b|c:s}", {text_setting(&arena, "delimiter", "|")}};
    const void *codec = configure_reader(&arena, &reader, &status);
    df_str rows[][2] = {{DF_STR(""), DF_STR("")}, {DF_STR("=1|2"), DF_STR("a long, \"quoted\" one")}};
    df_format_csv.write_header(codec, &text);
    for (size_t i = 0; i < DF_COUNT(rows); i++) assert_true(df_format_csv.encode(codec, &text, rows[i], &status));
    assert_string_equal(df_arena_text(&arena, text.data, text.size),
                        "a|\"b|c\"\n\"\"|\n\"'=1|2\"|\"a long, \"\"quoted\"\" one\"\n");
    assert_reads(&reader, (df_str){text.data, text.size}, "2 {\"a\":\"\",\"b|c\":\"\"}\n3 {\"a\":\"'=1|2\",*}\n");
    df_buffer_free(&text);
    df_arena_free(&arena);
}

static void cuts_avoid_the_inside_of_quoted_cells(void **state) {
    (void)state;
    df_arena arena = {0};
    df_status status = {0};
    df_preamble preamble;
    const void *codec = configure_reader(&arena, &items, &status);
    assert_true(df_format_csv.read_preamble(codec, &arena, DF_STR("id,unit price,name\n"), true, &preamble, &status));
    assert_int_equal(df_format_csv.find_cut(preamble.layout, DF_STR("a\nb\nc,d,e\"\n1,2,x\n")), 11);
    assert_int_equal(df_format_csv.find_cut(preamble.layout, DF_STR("a\n1,2")), 0);
    df_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_files_as_people_save_them),
        cmocka_unit_test(tells_a_wide_title_from_rows),
        cmocka_unit_test(a_single_value_is_not_taken_for_its_header),
        cmocka_unit_test(keeps_text_and_counts_physical_lines),
        cmocka_unit_test(undoubles_any_number_of_quotes),
        cmocka_unit_test(names_what_is_wrong_with_a_header),
        cmocka_unit_test(names_what_is_wrong_with_a_record),
        cmocka_unit_test(suggests_a_time_format_that_fits),
        cmocka_unit_test(suggests_a_time_format_with_names_and_offsets),
        cmocka_unit_test(says_how_to_mend_numbers_and_stray_headers),
        cmocka_unit_test(doubts_what_is_readable_but_unlikely),
        cmocka_unit_test(takes_columns_by_position_without_a_header),
        cmocka_unit_test(follows_its_settings),
        cmocka_unit_test(what_is_written_reads_back),
        cmocka_unit_test(cuts_avoid_the_inside_of_quoted_cells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
