/* The chunk driver and helpers shared by the hand-written programs (x86-64, AVX2).
 *
 * Threads claim chunks of the input, cut at newlines, and parse() them in parallel;
 * commit() then runs once per chunk in file order, so watermarks are deterministic.
 * A cut may land inside a quoted CSV field. parse() then fails, and the program
 * starts again on one thread, where chunks grow until their quotes balance.
 */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <immintrin.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef THREADS
#define THREADS 2
#endif
#define CHUNK (256 << 10)
#define PAD 128 /* readable bytes on both sides of a chunk */
#define INLINE static inline __attribute__((always_inline))
#define LIKELY(x) __builtin_expect(!!(x), 1)
#define UNLIKELY(x) __builtin_expect(!!(x), 0)

typedef struct {
    char *p;
    size_t n;
} Str;
typedef enum { PARSED, OPEN_QUOTE, MALFORMED } Outcome;

/* Each program defines these. `text` ends with a newline. */
static Outcome parse(int thread, char *text, size_t size);
static void commit(int thread);

static void die(const char *what) {
    fprintf(stderr, "error: %s\n", what);
    exit(1);
}

static void *resize(void *p, size_t size) {
    if (!(p = realloc(p, size))) die("out of memory");
    return p;
}

INLINE uint64_t load8(const void *p) {
    uint64_t v;
    memcpy(&v, p, 8);
    return v;
}
INLINE __m256i load32(const void *p) { return _mm256_loadu_si256(p); }
INLINE uint32_t equal_bits(__m256i a, __m256i b) { return _mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b)); }
INLINE uint32_t byte_bits(__m256i v, char c) { return equal_bits(v, _mm256_set1_epi8(c)); }

/* s == word, for a four-letter word, without a branch. */
INLINE bool is_word4(Str s, const char *word) { return (s.n == 4) & !memcmp(s.p, word, 4); }

/* The value of eight digits, each byte already 0..9, most significant first in memory. */
INLINE uint64_t digits8(uint64_t v) {
    v = (v * 10 + (v >> 8)) & 0x00ff00ff00ff00ff;
    v = (v * 100 + (v >> 16)) & 0x0000ffff0000ffff;
    return (v * 10000 + (v >> 32)) & 0xffffffff;
}
INLINE bool all_digits(uint64_t v) { return !((v | (v + 0x7676767676767676)) & 0x8080808080808080); }
/* The first n (1..8) characters of word as digit bytes, padded with leading zeros. */
INLINE uint64_t align_digits(uint64_t word, size_t n) { return (word ^ 0x3030303030303030) << (64 - 8 * n); }

static bool parse_int_slow(Str s, int64_t *out) {
    char *end;
    errno = 0;
    *out = strtoll(s.p, &end, 10);
    return s.n && end == s.p + s.n && !errno;
}

INLINE bool parse_int(Str s, int64_t *out) {
    if (s.n - 1 < 8) {
        uint64_t v = align_digits(load8(s.p), s.n);
        *out = digits8(v);
        if (LIKELY(all_digits(v))) return true;
    } else if (s.n - 9 < 8) {
        uint64_t high = align_digits(load8(s.p), s.n - 8), low = align_digits(load8(s.p + s.n - 8), 8);
        *out = digits8(high) * 100000000 + digits8(low);
        if (LIKELY(all_digits(high) & all_digits(low))) return true;
    }
    return parse_int_slow(s, out);
}

/* Short decimals are an exact integer over an exact power of ten, so correctly rounded. */
INLINE bool parse_double(Str s, double *out) {
    static const double tens[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
    size_t dot = _tzcnt_u32(byte_bits(load32(s.p), '.'));
    if (LIKELY(s.n - 2 < 7 && dot < s.n)) {
        uint64_t word = load8(s.p), before = _bzhi_u64(-1, 8 * dot);
        uint64_t v = align_digits((word & before) | (word >> 8 & ~before), s.n - 1);
        *out = (int64_t)digits8(v) / tens[s.n - 1 - dot];
        if (LIKELY(all_digits(v))) return true;
    }
    char *end;
    *out = strtod(s.p, &end);
    return s.n && end == s.p + s.n;
}

/* Writes v in decimal and returns its end; may scribble on the 8 bytes after that. */
INLINE char *put_int(char *p, int64_t v) {
    if (LIKELY((uint64_t)v < 100000000)) {
        uint64_t x = v / 10000 | v % 10000 << 32, q = (x * 10486 >> 20) & 0x0000007f0000007f;
        x = q | (x - q * 100) << 16;
        q = (x * 103 >> 10) & 0x000f000f000f000f;
        x = q | (x - q * 10) << 8;
        unsigned zeros = _tzcnt_u64(x | 1ull << 56) / 8;
        x = (x | 0x3030303030303030) >> 8 * zeros;
        memcpy(p, &x, 8);
        return p + 8 - zeros;
    }
    return p + sprintf(p, "%lld", (long long)v);
}

INLINE int64_t floor_div(int64_t a, int64_t b) { return a / b - (a % b < 0); }

/* The first 32 bytes of s, zero-filled. */
INLINE __m256i prefix32(Str s) {
    static const int64_t ramp[8] = {-1, -1, -1, -1};
    return _mm256_and_si256(load32(s.p), load32((const char *)ramp + 32 - (s.n < 32 ? s.n : 32)));
}

INLINE uint32_t hash32(uint32_t seed, __m256i v) {
    uint64_t words[4];
    memcpy(words, &v, 32);
    for (int i = 0; i < 4; i++) seed = _mm_crc32_u64(seed, words[i]);
    return seed;
}

static inline Str copy_str(Str s) { return (Str){memcpy(memset(resize(NULL, s.n + 32), 0, s.n + 32), s.p, s.n), s.n}; }

static inline void put_field(FILE *out, Str s) {
    bool quote = strcspn(s.p, ",\"\r\n") < s.n;
    if (quote) fputc('"', out);
    for (size_t i = 0; i < s.n; i++) {
        if (s.p[i] == '"') fputc('"', out);
        fputc(s.p[i], out);
    }
    fputs(quote ? "\"," : ",", out);
}

static struct {
    int fd, threads;
    size_t first, size, committed;
    atomic_size_t claimed;
    char **argv;
    bool ordered;
    pthread_mutex_t lock;
    pthread_cond_t turn;
} input = {.lock = PTHREAD_MUTEX_INITIALIZER, .turn = PTHREAD_COND_INITIALIZER};

static void open_input(char **argv) {
    struct stat info;
    if ((input.fd = open(argv[1], O_RDONLY)) < 0 || fstat(input.fd, &info)) die("cannot open the input");
    input.size = info.st_size;
    input.argv = argv;
    input.threads = getenv("ON_ONE_THREAD") ? 1 : THREADS;
}

/* The bytes from `from` through the first newline at or after `to - 1`; one is added at the end of the file. */
static Str read_lines(Str *buffer, size_t from, size_t to) {
    if (to > input.size) to = input.size;
    for (size_t extra = 1024;; extra *= 8) {
        size_t n = (to + extra < input.size ? to + extra : input.size) - from;
        if (!buffer->p || buffer->n < n + 2 * PAD) buffer->p = resize(buffer->p, buffer->n = n + 2 * PAD);
        char *text = buffer->p + (-(uintptr_t)buffer->p & 63);
        if (pread(input.fd, text, n, from) != (ssize_t)n) die("cannot read the input");
        char *newline = memchr(text + (to - 1 - from), '\n', n - (to - 1 - from));
        if (newline) return (Str){text, newline + 1 - text};
        if (from + n == input.size) return text[n] = '\n', (Str){text, n + 1};
    }
}

static void run_serial(void) {
    Str buffer = {0};
    for (size_t from = input.first, span = CHUNK; from < input.size;) {
        Str text = read_lines(&buffer, from, from + span);
        Outcome outcome = parse(0, text.p, text.n);
        if (outcome == OPEN_QUOTE && from + text.n < input.size) {
            span = text.n + 1;
            continue;
        }
        if (outcome != PARSED) die("malformed input");
        commit(0);
        from += text.n;
        span = CHUNK;
    }
}

static void *run_thread(void *argument) {
    int thread = *(const int *)argument;
    Str buffer = {0};
    for (;;) {
        size_t chunk = input.claimed++, from = input.first + chunk * CHUNK;
        if (from >= input.size) return NULL;
        Str text = read_lines(&buffer, from - (chunk > 0), from + CHUNK);
        size_t skip = chunk ? (char *)memchr(text.p, '\n', text.n) + 1 - text.p : 0;
        if (parse(thread, text.p + skip, text.n - skip) != PARSED) {
            pthread_mutex_lock(&input.lock);
            setenv("ON_ONE_THREAD", "1", 1);
            execvp(input.argv[0], input.argv);
            die("cannot restart");
        }
        if (!input.ordered) continue;
        pthread_mutex_lock(&input.lock);
        while (input.committed != chunk) pthread_cond_wait(&input.turn, &input.lock);
        pthread_mutex_unlock(&input.lock);
        commit(thread);
        pthread_mutex_lock(&input.lock);
        input.committed++;
        pthread_cond_broadcast(&input.turn);
        pthread_mutex_unlock(&input.lock);
    }
}

static void run(bool ordered) {
    input.ordered = ordered;
    if (input.threads == 1) return run_serial();
    pthread_t others[THREADS];
    int numbers[THREADS] = {0};
    for (int i = 1; i < THREADS; i++) {
        numbers[i] = i;
        if (pthread_create(&others[i], NULL, run_thread, &numbers[i])) die("cannot start a thread");
    }
    run_thread(&numbers[0]);
    for (int i = 1; i < THREADS; i++) pthread_join(others[i], NULL);
}
