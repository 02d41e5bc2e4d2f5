#include <stdio.h>
#include <string.h>

#include "runtime/formats/scan/scan.h"
#include "tests/unit/formats/harness.h"
#include "tests/unit/unit.h"

enum { MOST_BYTES = 400, ROUNDS = 20000 };

typedef struct Sample {
    char bytes[MOST_BYTES + DF_PADDING + 8];
    df_str text;
} Sample;

/* Mostly the first few pieces, so that the rare ones are met deep inside the text too. */
static void make_sample(Sample *sample, uint64_t *seed, const char *const *pieces, uint32_t common, uint32_t count) {
    size_t size = 0;
    while (size < MOST_BYTES + DF_PADDING) {
        const char *piece = pieces[random_below(seed, random_below(seed, 100) ? common : count)];
        size = (size_t)((char *)mempcpy(sample->bytes + size, piece, strlen(piece)) - sample->bytes);
    }
    sample->text = (df_str){sample->bytes, random_below(seed, MOST_BYTES)};
}

static const df_kernels *avx2_or_skip(void) {
    if (!df_avx2_kernels()) skip();
    return df_avx2_kernels();
}

static void separators_skip_quoted_text_and_stop_at_a_stray_quote(void **state) {
    (void)state;
    uint32_t positions[128], quoted[128], doubled[128];
    df_separators found = {.positions = positions, .quoted_line_ends = quoted, .doubled_quotes = doubled};
    df_portable_kernels.find_separators(DF_STR("a,\"b,\n\"\"\"\r\nc\rd,e\"f,g\n"), ',', true, &found);
    assert_int_equal(found.count, 4);
    assert_memory_equal(positions, ((uint32_t[]){1, 10, 12, 14}), 4 * sizeof(uint32_t));
    assert_int_equal(found.line_end_count, 2);
    assert_int_equal(found.quoted_line_end_count, 1);
    assert_int_equal(quoted[0], 5);
    assert_int_equal(found.doubled_quote_count, 1);
    assert_int_equal(doubled[0], 7);
    assert_true(found.has_returns && found.is_ascii);
}

static void both_find_the_same_separators(void **state) {
    (void)state;
    static const char *const pieces[] = {"ab,", ",", "c\n", "\"d,\",", "\r\n", "\"\"\"\n\",", "\r", "\"", "\xc3\xa9"};
    const df_kernels *kernels[] = {&df_portable_kernels, avx2_or_skip()};
    for (uint64_t round = 0, seed = 0; round < ROUNDS; round++) {
        Sample sample;
        make_sample(&sample, &seed, pieces, 3 + round % 4, DF_COUNT(pieces));
        uint32_t positions[2][MOST_BYTES + DF_SCAN_BLOCK], quoted[2][MOST_BYTES], doubled[2][MOST_BYTES];
        df_separators found[2];
        for (int i = 0; i < 2; i++) {
            found[i] =
                (df_separators){.positions = positions[i], .quoted_line_ends = quoted[i], .doubled_quotes = doubled[i]};
            kernels[i]->find_separators(sample.text, ',', round % 8 != 0, &found[i]);
        }
        assert_int_equal(found[0].count, found[1].count);
        assert_int_equal(found[0].line_end_count, found[1].line_end_count);
        assert_int_equal(found[0].quoted_line_end_count, found[1].quoted_line_end_count);
        assert_memory_equal(positions[0], positions[1], found[0].count * sizeof(uint32_t));
        assert_memory_equal(quoted[0], quoted[1], found[0].quoted_line_end_count * sizeof(uint32_t));
        assert_int_equal(found[0].doubled_quote_count, found[1].doubled_quote_count);
        assert_memory_equal(doubled[0], doubled[1], found[0].doubled_quote_count * sizeof(uint32_t));
        assert_int_equal(found[0].is_ascii, found[1].is_ascii);
    }
}

static void both_mark_every_string_stop(void **state) {
    (void)state;
    const df_kernels *kernels[] = {&df_portable_kernels, avx2_or_skip()};
    char bytes[256 + DF_PADDING] = {0};
    for (int i = 0; i < 256; i++) bytes[i] = (char)i;
    for (size_t size = 0; size <= 256; size++) {
        for (int i = 0; i < 2; i++) {
            uint64_t bits[256 / 64 + 3];
            bool is_ascii = kernels[i]->mark_string_stops((df_str){bytes, size}, bits);
            assert_true(size <= 128 || !is_ascii);
            for (size_t at = 0; at < size + 128; at++)
                assert_int_equal(bits[at / 64] >> at % 64 & 1, at < ' ' || at == '"' || at == '\\' || at >= size);
        }
    }
}

static void both_judge_utf8_alike(void **state) {
    (void)state;
    static const uint8_t edges[] = {0x00, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xc2,
                                    0xdf, 0xe0, 0xe1, 0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5, 0xff};
    const df_kernels *avx2 = avx2_or_skip();
    const size_t count = DF_COUNT(edges);
    for (size_t choice = 0; choice < count * count * count * count; choice++) {
        char bytes[64 + DF_PADDING] = {0};
        size_t start = 27 + choice % 8;
        for (size_t i = 0, rest = choice; i < 4; i++, rest /= count) bytes[start + i] = (char)edges[rest % count];
        df_str text = {bytes, start + 3 + choice % 5};
        assert_int_equal(avx2->is_utf8(text), df_portable_kernels.is_utf8(text));
    }
}

/* The AVX2 kernel may give up on a cell, but it never reads one otherwise, and it does read the usual ones. */
static void both_parse_numbers_alike(void **state) {
    (void)state;
    enum { CELLS = 64 };
    static const df_type types[] = {
        {.kind = DF_INT}, {.kind = DF_FLOAT}, {.kind = DF_DECIMAL, .scale = 2}, {.kind = DF_DECIMAL, .scale = 9}};
    const df_kernels *avx2 = avx2_or_skip();
    size_t parsed_count = 0;
    for (uint64_t round = 0, seed = 0; round < ROUNDS / 4; round++) {
        char text[CELLS * 20 + DF_PADDING] = {0}, *end = text;
        uint32_t bounds[CELLS + 1] = {UINT32_MAX};
        for (size_t i = 0; i < CELLS; i++) {
            for (uint32_t size = random_below(&seed, round % 3 ? 10 : 19); size--;)
                *end++ = "0123456789-.,-.+e /:"[random_below(&seed, random_below(&seed, round % 3 ? 3 : 12) ? 10 : 20)];
            bounds[i + 1] = (uint32_t)(end++ - text);
        }
        int64_t expected[CELLS], found[CELLS];
        df_column column = {text, bounds, 1, CELLS};
        df_style style = {.decimal_comma = round / 4 % 2};
        df_portable_kernels.parse_numbers(column, &types[round % 4], &style, expected);
        avx2->parse_numbers(column, &types[round % 4], &style, found);
        for (size_t i = 0; i < CELLS; i++) {
            if (found[i] == DF_NO_NUMBER) continue;
            assert_int_equal(found[i], expected[i]);
            parsed_count++;
        }
    }
    assert_true(parsed_count > ROUNDS / 4 * CELLS / 5);
}

/* A timestamp in one of the usual spellings, of which one in four has a character changed, added or cut off. */
static char *write_timestamp(char *to, uint64_t *seed) {
    char *start = to;
    uint32_t year = random_below(seed, 2) ? random_below(seed, 10000) : 1896 + random_below(seed, 210);
    to += sprintf(to, "%04u-%02u-%02u", year, random_below(seed, 14), random_below(seed, 33));
    if (random_below(seed, 8)) {
        to += sprintf(to, "%c%02u:%02u:%02u", " T"[random_below(seed, 2)], random_below(seed, 25),
                      random_below(seed, 61), random_below(seed, 61));
        int digits = (int)random_below(seed, 9);
        if (digits) to += sprintf(to, ".%08u", random_below(seed, 100000000)) - 8 + digits;
        uint32_t suffix = random_below(seed, 4);
        if (suffix == 1) *to++ = 'Z';
        if (suffix > 1)
            to += sprintf(to, "%c%02u:%02u", "+-"[suffix - 2], random_below(seed, 26), random_below(seed, 62));
    }
    if (!random_below(seed, 16))
        to = start + sprintf(start, "%u%07u", random_below(seed, 100000000), random_below(seed, 10000000)) -
             random_below(seed, 4);
    if (random_below(seed, 4)) return to;
    uint32_t at = random_below(seed, (uint32_t)(to - start) + 1);
    start[at] = "09:-/.,TZz +\x80j"[random_below(seed, 14)];
    return random_below(seed, 4) ? to + (start + at == to) : start + at;
}

static void both_parse_timestamps_alike(void **state) {
    (void)state;
    enum { CELLS = 64 };
    const df_kernels *avx2 = avx2_or_skip();
    df_arena arena = {0};
    const df_style styles[] = {{0}, {.zone = df_zone_open(&arena, DF_STR("+05:30"), &(const char *){NULL})}};
    size_t parsed_count = 0;
    for (uint64_t round = 0, seed = 0; round < ROUNDS / 2; round++) {
        char text[CELLS * 40 + DF_PADDING] = {0}, *end = text;
        uint32_t bounds[CELLS + 1] = {UINT32_MAX};
        for (size_t i = 0; i < CELLS; i++)
            bounds[i + 1] = (uint32_t)((end = write_timestamp(end, &seed) + 1) - 1 - text);
        int64_t expected[CELLS], found[CELLS];
        df_column column = {text, bounds, 1, CELLS};
        df_portable_kernels.parse_numbers(column, &(df_type){.kind = DF_TIMESTAMP}, &styles[round % 2], expected);
        avx2->parse_numbers(column, &(df_type){.kind = DF_TIMESTAMP}, &styles[round % 2], found);
        for (size_t i = 0; i < CELLS; i++) {
            if (found[i] != DF_NO_NUMBER) assert_int_equal(found[i], expected[i]);
            parsed_count += found[i] != DF_NO_NUMBER;
        }
    }
    assert_true(parsed_count > ROUNDS / 2 * CELLS / 5);
    df_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separators_skip_quoted_text_and_stop_at_a_stray_quote),
        cmocka_unit_test(both_find_the_same_separators),
        cmocka_unit_test(both_mark_every_string_stop),
        cmocka_unit_test(both_judge_utf8_alike),
        cmocka_unit_test(both_parse_numbers_alike),
        cmocka_unit_test(both_parse_timestamps_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
