#include "runtime/base/nearest.h"

enum { LONGEST_NAME = 128, BYTES_PER_EDIT = 3 };

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

static int lower(char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; }

static bool same(char a, char b) { return lower(a) == lower(b); }

/* The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`, whatever the case. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    size_t rows[3][LONGEST_NAME + 1];
    for (size_t j = 0; j <= b_size; j++) rows[0][j] = j;
    for (size_t i = 1; i <= a_size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_size; j++) {
            row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + !same(a[i - 1], b[j - 1]));
            bool swapped = i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]);
            if (swapped) row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_size % 3][b_size];
}

df_nearest df_nearest_to(const char *typed, size_t size) {
    return (df_nearest){.typed = typed, .typed_size = size, .distance = (size + 1) / BYTES_PER_EDIT + 1};
}

bool df_nearest_offer(df_nearest *nearest, const char *candidate, size_t size) {
    if (size > LONGEST_NAME || nearest->typed_size > LONGEST_NAME) return false;
    size_t size_gap = size > nearest->typed_size ? size - nearest->typed_size : nearest->typed_size - size;
    if (size_gap >= nearest->distance) return false;
    size_t distance = edit_distance(nearest->typed, nearest->typed_size, candidate, size);
    if (distance >= nearest->distance) return false;
    nearest->best = candidate;
    nearest->best_size = size;
    nearest->distance = distance;
    return true;
}
