/* Whatever the input, the result depends neither on where it is cut nor on the path that reads it. */
#include <stdlib.h>
#include <string.h>

#include "tests/unit/formats/harness.h"
#include "tests/unit/unit.h"

enum { ROUNDS = 150, LONG_ROUND_EVERY = 50, LONG_RECORDS = 3000 };

typedef void Writer(df_buffer *text, uint64_t *seed, size_t record_count);

static void damage(df_buffer *text, uint64_t *seed) {
    static const char bytes[] = "\",;\n\r \\{}[]:0\xff";
    for (uint32_t count = random_below(seed, 3); count && text->size; count--)
        text->data[random_below(seed, (uint32_t)text->size)] = PICK(seed, bytes);
    if (text->size && !random_below(seed, 4)) text->size -= random_below(seed, 5) % text->size;
}

static void assert_agreement(const Reader *reader, Writer *write) {
    size_t transcribed = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round << 32;
        df_arena arena = {0};
        df_buffer text = {0};
        df_buffer_reserve(&text, 0);
        bool is_long = round % LONG_ROUND_EVERY == 0;
        write(&text, &seed, is_long ? LONG_RECORDS : random_below(&seed, 6));
        if (!is_long) damage(&text, &seed);
        setenv("DFLOW_PORTABLE", round % 4 ? "0" : "1", 1);
        transcribed += strlen(transcribe_every_way(&arena, reader, (df_str){text.data, text.size}));
        df_buffer_free(&text);
        df_arena_free(&arena);
    }
    assert_true(transcribed > LONG_RECORDS);
}

static void write_csv(df_buffer *text, uint64_t *seed, size_t record_count) {
    static const char *const numbers[] = {"1", "-20", "\"3\"", "12345678901", " 4", "", "NA", "2.5", "\"\""};
    static const char *const words[] = {" a", "", "\xc3\xa9t\xc3\xa9", "\"b,c\"", "\"d\"\"e\"", "\"f\ng\r\n\"", "h\"i"};
    static const char *const endings[] = {"\n", "\r\n", "\r", "\n\n", "\r\n,,,\r\n", ",\n"};
    uint32_t variety = 1 + random_below(seed, DF_COUNT(endings));
    df_buffer_append_text(text, random_below(seed, 4) ? "n,x,f,s\n" : "n, x, f, s\n");
    while (record_count--) {
        df_buffer_printf(text, "%s,", PICK(seed, numbers));
        df_buffer_printf(text, "%s,", words[random_below(seed, variety + 1)]);
        df_buffer_printf(text, "%s,", PICK(seed, numbers));
        df_buffer_append_text(text, words[random_below(seed, variety + 1)]);
        df_buffer_append_text(text, endings[random_below(seed, variety)]);
    }
}

static void write_object(df_buffer *text, uint64_t *seed, const char *space, int depth) {
    static const char *const keys[] = {"n", "s", "r", "x", "\\u0073", "a key that is longer than thirty-two bytes"};
    static const char *const values[] = {"1",    "-20",   "0.5",          "1e3",          "\"7\"", "\"\"",
                                         "null", "false", "\"a\\\"\\n\"", "\"\xc3\xa9\"", "[1,{}]"};
    df_buffer_append_text(text, "{");
    for (uint32_t i = 0, count = random_below(seed, 4); i < count; i++) {
        const char *key = PICK(seed, keys);
        df_buffer_printf(text, "%s%s\"%s\":%s", i ? "," : "", space, key, random_below(seed, 8) ? "" : " ");
        if (*key == 'r' && depth < 2 && random_below(seed, 4))
            write_object(text, seed, space, depth + 1);
        else
            df_buffer_append_text(text, PICK(seed, values));
    }
    df_buffer_printf(text, "%s}", space);
}

static void write_json_lines(df_buffer *text, uint64_t *seed, size_t record_count) {
    static const char *const spaces[] = {"", " ", "\n  ", "\r\n\t"};
    static const char *const endings[] = {"\n", "\n", "\r\n", "\r", " \n\n "};
    const char *space = PICK(seed, spaces);
    while (record_count--) {
        write_object(text, seed, space, 0);
        df_buffer_append_text(text, PICK(seed, endings));
    }
}

static void write_json_array(df_buffer *text, uint64_t *seed, size_t record_count) {
    static const char *const spaces[] = {"", " ", "\n  ", "\r\n\t"};
    const char *space = PICK(seed, spaces);
    df_buffer_printf(text, "[%s", space);
    while (record_count--) {
        write_object(text, seed, space, 0);
        df_buffer_printf(text, "%s%s", record_count ? "," : "", space);
    }
    df_buffer_printf(text, "]%s", space);
}

static void csv_agrees(void **state) {
    (void)state;
    assert_agreement(&(Reader){&df_format_csv, "{s:s,n:i?,f:f?}", {{0}}}, write_csv);
    assert_agreement(&(Reader){&df_format_csv, "{n:t?,f:d?}", {{0}}}, write_csv);
    assert_agreement(&(Reader){&df_format_csv, "{n:s?,x:y,f:s,s:s?}", {flag_setting("header", false)}}, write_csv);
}

static void json_agrees(void **state) {
    (void)state;
    Reader reader = {&df_format_json, "{n:f?,r:{s:s?,n:j?}?,s:s?}", {{0}}};
    assert_agreement(&reader, write_json_lines);
    assert_agreement(&reader, write_json_array);
}

static void lines_agree(void **state) {
    (void)state;
    Reader reader = {&df_format_lines, "s", {{0}}};
    assert_reads(&reader, DF_STR("a\r\n\n\xff\nb\rc"), "1 \"a\"\n2 \"\"\n4 \"b\"\n5 \"c\"\n3 ! *UTF-8* <\xff>\n");
    assert_agreement(&reader, write_csv);
}

static void assert_limited(const Reader *reader, const char *before, const char *after) {
    df_arena arena = {0};
    df_buffer text = {0};
    df_buffer_append_text(&text, before);
    memset(df_buffer_extend(&text, DF_MAX_RECORD_BYTES + 1), 'x', DF_MAX_RECORD_BYTES + 1);
    df_buffer_append_text(&text, after);
    for (size_t step = text.size + 1; step > text.size / 4; step /= 3) {
        const char *transcript = transcribe(&arena, reader, (df_str){text.data, text.size}, BY_CELLS, step);
        assert_non_null(strstr(transcript, "2 !! the record is longer than the limit of 16 MiB"));
    }
    df_buffer_free(&text);
    df_arena_free(&arena);
}

static void a_record_beyond_the_limit_ends_the_job(void **state) {
    (void)state;
    assert_limited(&(Reader){&df_format_lines, "s", {{0}}}, "a\n", "\n");
    assert_limited(&(Reader){&df_format_csv, "{a:s}", {{0}}}, "a\n\"", "\"\n");
    assert_limited(&(Reader){&df_format_json, "{a:s}", {{0}}}, "\n{\"a\":\"", "\"}\n");
    assert_limited(&(Reader){&df_format_json, "{a:s}", {{0}}}, "[\n{\"a\":\"", "\"},{}]");
}

static void blanks_are_not_held_beyond_the_limit(void **state) {
    (void)state;
    enum { LINE_BYTES = 1 << 16 };
    df_arena arena = {0};
    size_t size = DF_MAX_RECORD_BYTES + 2 * LINE_BYTES;
    char *blanks = memset(df_arena_bytes(&arena, size), ' ', size);
    Reader reader = {&df_format_json, "{a:s}", {{0}}};
    df_str text = {blanks, size};
    assert_non_null(strstr(transcribe(&arena, &reader, text, BY_CELLS, size), "limit of 16 MiB"));
    for (size_t at = 0; at < size; at += LINE_BYTES) blanks[at] = '\n';
    reader.format = &df_format_csv;
    assert_non_null(strstr(transcribe(&arena, &reader, text, BY_CELLS, size), "blank lines at the start go past"));
    df_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_agrees),
        cmocka_unit_test(json_agrees),
        cmocka_unit_test(lines_agree),
        cmocka_unit_test(a_record_beyond_the_limit_ends_the_job),
        cmocka_unit_test(blanks_are_not_held_beyond_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
