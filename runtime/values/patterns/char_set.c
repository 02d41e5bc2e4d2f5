#include "runtime/values/patterns/char_set.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unicase.h>
#include <unictype.h>

enum { DOTTED_CAPITAL_I = 0x130, DOTLESS_I = 0x131, CASED_PLANES_END = 0x20000, MOST_FOLDINGS = 4096 };

bool df_char_set_search(const df_char_set *set, uint32_t code_point) {
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (set->ranges[middle].last < code_point)
            low = middle + 1;
        else
            high = middle;
    }
    return low < set->count && set->ranges[low].first <= code_point;
}

void df_ranges_add(df_buffer *ranges, uint32_t first, uint32_t last) {
    df_buffer_append(ranges, &(df_char_range){first, last}, sizeof(df_char_range));
}

void df_ranges_add_set(df_buffer *ranges, const df_char_set *set) {
    df_buffer_append(ranges, set->ranges, set->count * sizeof *set->ranges);
}

static int compare_ranges(const void *left, const void *right) {
    return (int)((const df_char_range *)left)->first - (int)((const df_char_range *)right)->first;
}

/* Sorts and merges in place. The view has no ASCII bits, and lasts until the buffer changes. */
static df_char_set tidy(df_buffer *buffer) {
    df_char_range *ranges = (df_char_range *)buffer->data;
    size_t count = buffer->size / sizeof *ranges, kept = 0;
    if (count > 1) qsort(ranges, count, sizeof *ranges, compare_ranges);
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || ranges[i].first > ranges[kept - 1].last + 1)
            ranges[kept++] = ranges[i];
        else if (ranges[i].last > ranges[kept - 1].last)
            ranges[kept - 1].last = ranges[i].last;
    }
    buffer->size = kept * sizeof *ranges;
    return (df_char_set){.ranges = ranges, .count = kept};
}

void df_ranges_negate(df_buffer *ranges) {
    df_char_set set = tidy(ranges);
    df_buffer gaps = {0};
    uint32_t next = 0;
    for (size_t i = 0; i < set.count; i++) {
        if (set.ranges[i].first > next) df_ranges_add(&gaps, next, set.ranges[i].first - 1);
        next = set.ranges[i].last + 1;
    }
    if (next <= DF_LAST_CODE_POINT) df_ranges_add(&gaps, next, DF_LAST_CODE_POINT);
    df_buffer_free(ranges);
    *ranges = gaps;
}

const df_char_set *df_ranges_finish(df_buffer *ranges, df_arena *arena) {
    df_char_set *set = DF_NEW(arena, df_char_set);
    *set = tidy(ranges);
    void *kept = df_arena_allocate(arena, ranges->size);
    set->ranges = ranges->size ? memcpy(kept, ranges->data, ranges->size) : kept;
    for (size_t i = 0; i < set->count; i++)
        for (uint32_t byte = set->ranges[i].first; byte <= set->ranges[i].last && byte < DF_ASCII_COUNT; byte++)
            set->ascii[byte / 64] |= (uint64_t)1 << byte % 64;
    df_buffer_free(ranges);
    return set;
}

/* Each code point that folds to another, and that other. Computed on first use. */
static uint32_t foldings[MOST_FOLDINGS][2];
static size_t folding_count;

static void compute_foldings(void) {
    for (uint32_t letter = 0; letter < CASED_PLANES_END; letter++) {
        uint32_t folded = uc_tolower(uc_toupper(letter));
        if (folded == letter || letter == DOTTED_CAPITAL_I || letter == DOTLESS_I)
            continue; /* Those fold in Turkish. */
        assert(folding_count < MOST_FOLDINGS);
        memcpy(foldings[folding_count++], (uint32_t[]){letter, folded}, sizeof *foldings);
    }
}

static void follow_foldings(df_buffer *ranges, int from, int to) {
    df_char_set set = tidy(ranges);
    df_buffer found = {0};
    for (size_t i = 0; i < folding_count; i++)
        if (df_char_set_search(&set, foldings[i][from])) df_ranges_add(&found, foldings[i][to], foldings[i][to]);
    df_buffer_append(ranges, found.data, found.size);
    df_buffer_free(&found);
}

void df_ranges_add_cases(df_buffer *ranges) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compute_foldings);
    follow_foldings(ranges, 0, 1);
    follow_foldings(ranges, 1, 0);
}

#define ENDS(pairs) \
    { pairs, sizeof(pairs) - 1 }

static const struct {
    const char *name;
    df_str ends; /* The first and last of each range. */
} ascii_classes[] = {
    {"d", ENDS("09")},           {"s", ENDS("\t\n\f\r  ")},
    {"w", ENDS("09AZ__az")},     {"alnum", ENDS("09AZaz")},
    {"alpha", ENDS("AZaz")},     {"ascii", ENDS("\0\x7f")},
    {"blank", ENDS("\t\t  ")},   {"cntrl", ENDS("\0\x1f\x7f\x7f")},
    {"digit", ENDS("09")},       {"graph", ENDS("!~")},
    {"lower", ENDS("az")},       {"print", ENDS(" ~")},
    {"punct", ENDS("!/:@[`{~")}, {"space", ENDS("\t\r  ")},
    {"upper", ENDS("AZ")},       {"word", ENDS("09AZ__az")},
    {"xdigit", ENDS("09AFaf")},
};

bool df_ranges_add_ascii_class(df_buffer *ranges, df_str name) {
    for (size_t i = 0; i < DF_COUNT(ascii_classes); i++) {
        if (strlen(ascii_classes[i].name) != name.size || memcmp(ascii_classes[i].name, name.data, name.size)) continue;
        df_str ends = ascii_classes[i].ends;
        for (size_t at = 0; at < ends.size; at += 2)
            df_ranges_add(ranges, (uint8_t)ends.data[at], (uint8_t)ends.data[at + 1]);
        return true;
    }
    return false;
}

static void add_category(df_buffer *ranges, uc_general_category_t category) {
    for (uint32_t next = 0; next <= DF_LAST_CODE_POINT; next++) {
        uint32_t first = next;
        while (next <= DF_LAST_CODE_POINT && uc_is_general_category(next, category)) next++;
        if (next > first) df_ranges_add(ranges, first, next - 1);
    }
}

/* The library lists a lone code point as one entry that both starts and ends a range. */
static void add_script(df_buffer *ranges, const uc_script_t *script) {
    uint32_t first = 0;
    for (size_t i = 0; i < script->nintervals; i++) {
        if (script->intervals[i].start) first = script->intervals[i].code;
        if (script->intervals[i].end) df_ranges_add(ranges, first, script->intervals[i].code);
    }
}

bool df_ranges_add_unicode_class(df_buffer *ranges, df_str name) {
    char text[64] = "";
    if (name.size >= sizeof text || memchr(name.data, '\0', name.size)) return false;
    memcpy(text, name.data, name.size);
    uc_general_category_t category = uc_general_category_byname(text);
    const uc_script_t *script = uc_script_byname(text);
    if (strcmp(text, "Any") == 0)
        df_ranges_add(ranges, 0, DF_LAST_CODE_POINT);
    else if (script)
        add_script(ranges, script);
    else if (category.bitmask)
        add_category(ranges, category);
    else
        return false;
    return true;
}
