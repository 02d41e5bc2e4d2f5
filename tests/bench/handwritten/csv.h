/* RFC 4180 CSV: quoted fields, CRLF, any column order. Stage one lists the separators of a
 * chunk; the program then reads only the fields it needs. Blank lines are malformed. */
#pragma once

#include "common.h"

typedef struct {
    char *text;
    int32_t *ends; /* ends[0] is -1; field i lies between ends[i] and ends[i + 1] */
    size_t capacity, fields, rows;
    bool dirty; /* the chunk has a quote or a carriage return */
} __attribute__((aligned(64))) Csv;

INLINE uint64_t bits64(__m256i low, __m256i high, char c) {
    return byte_bits(low, c) | (uint64_t)byte_bits(high, c) << 32;
}

/* With columns == 0 the shape of the rows is not checked. */
static Outcome csv_index(Csv *csv, char *text, size_t size, size_t columns) {
    if (!csv->ends || csv->capacity < size + PAD) csv->ends = resize(csv->ends, (csv->capacity = 2 * size + PAD) * 4);
    int32_t *out = csv->ends;
    uint64_t quoted = 0, dirty = 0;
    size_t rows = 0;
    *out++ = -1;
    for (size_t at = 0; at < size; at += 64) {
        __m256i low = load32(text + at), high = load32(text + at + 32);
        uint64_t live = UNLIKELY(size - at < 64) ? _bzhi_u64(-1, size - at) : ~0ull;
        /* One shuffle finds both rare bytes: '"' is 0x22 and '\r' is 0x0d. */
        __m256i rare = _mm256_broadcastsi128_si256(_mm_setr_epi8(1, 0, '"', 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\r', 0, 0));
        if (UNLIKELY(quoted |
                     _mm256_movemask_epi8(_mm256_or_si256(_mm256_cmpeq_epi8(_mm256_shuffle_epi8(rare, low), low),
                                                          _mm256_cmpeq_epi8(_mm256_shuffle_epi8(rare, high), high))))) {
            uint64_t inside = quoted ^ _mm_cvtsi128_si64(_mm_clmulepi64_si128(
                                           _mm_cvtsi64_si128(bits64(low, high, '"') & live), _mm_set1_epi8(-1), 0));
            quoted = (int64_t)inside >> 63;
            live &= ~inside;
            dirty = 1;
        }
        uint64_t newlines = bits64(low, high, '\n') & live, bits = newlines | (bits64(low, high, ',') & live);
        int32_t *next = out + _mm_popcnt_u64(bits);
        rows += _mm_popcnt_u64(newlines);
        do { /* ten stores at a time, whatever the count, so the branch predicts */
#pragma GCC unroll 10
            for (int i = 0; i < 10; i++, bits = _blsr_u64(bits))
                *(volatile int32_t *)out++ = (int32_t)(at + _tzcnt_u64(bits));
        } while (UNLIKELY(bits));
        out = next;
    }
    *csv = (Csv){text, csv->ends, csv->capacity, out - csv->ends - 1, rows, dirty};
    if (quoted) return OPEN_QUOTE;
    if (!columns) return PARSED;
    if (csv->fields != rows * columns) return MALFORMED;
    bool aligned = true;
    for (size_t row = 1; row <= rows; row++) aligned &= text[csv->ends[row * columns]] == '\n';
    return aligned ? PARSED : MALFORMED;
}

static Str csv_unquote(Str s) {
    if (s.n && s.p[s.n] == '\n' && s.p[s.n - 1] == '\r') s.n--;
    if (s.n < 2 || s.p[0] != '"') return s;
    size_t n = 0;
    for (size_t i = 1; i < s.n - 1; i += 1 + (s.p[i] == '"')) s.p[n++] = s.p[i];
    s.p[n] = '\0';
    return (Str){s.p, n};
}

/* Unquotes in place, so read each field once. */
INLINE Str csv_field(const Csv *csv, size_t i) {
    Str s = {csv->text + csv->ends[i] + 1, csv->ends[i + 1] - csv->ends[i] - 1};
    return UNLIKELY(csv->dirty) ? csv_unquote(s) : s;
}

/* Sets where[i] to the column called names[i]; returns the number of columns. */
static inline size_t csv_header(const char *const *names, size_t *where, size_t count) {
    Str buffer = {0};
    Csv csv = {0};
    if (!input.size) die("no header");
    Str line = read_lines(&buffer, 0, 1);
    if (csv_index(&csv, line.p, line.n, 0) != PARSED) die("malformed header");
    memset(where, 0xff, count * sizeof *where);
    for (size_t column = 0; column < csv.fields; column++) {
        Str name = csv_field(&csv, column);
        for (size_t i = 0; i < count; i++)
            if (strlen(names[i]) == name.n && !memcmp(names[i], name.p, name.n)) where[i] = column;
    }
    for (size_t i = 0; i < count; i++)
        if (where[i] == SIZE_MAX) die("a column is missing");
    input.first = line.n;
    free(buffer.p);
    free(csv.ends);
    return csv.fields;
}
