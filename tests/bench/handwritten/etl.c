/* etl <orders.csv> <out.csv>: count and sum(qty * price) of paid orders by country and category. */
#include "csv.h"

enum { COUNTRY, CATEGORY, QTY, PRICE, STATUS, USED };
static size_t where[USED], columns;

typedef struct {
    char country32[32], category32[32];
    Str country, category;
    int64_t count;
    double sum;
    uint32_t hash;
} Group;

static struct Worker {
    Csv csv;
    uint32_t *selected, *slots; /* a slot holds a group's index plus one */
    Group *groups;
    size_t selected_capacity, size, mask;
} workers[THREADS];

static void grow(struct Worker *w) {
    size_t slots = w->mask ? 2 * (w->mask + 1) : 1024;
    w->slots = memset(resize(w->slots, slots * 4), 0, slots * 4);
    w->groups = resize(w->groups, slots / 8 * sizeof(Group));
    w->mask = slots - 1;
    for (size_t i = 0; i < w->size; i++) {
        size_t slot = w->groups[i].hash & w->mask;
        while (w->slots[slot]) slot = (slot + 1) & w->mask;
        w->slots[slot] = i + 1;
    }
}

INLINE Group *find(struct Worker *w, Str country, Str category) {
    __m256i a = prefix32(country), b = prefix32(category);
    uint32_t hash = hash32(0, _mm256_xor_si256(_mm256_permute4x64_epi64(a, 0x1b), b));
    size_t slot = hash & w->mask;
    for (; LIKELY(w->slots[slot]); slot = (slot + 1) & w->mask) {
        Group *g = &w->groups[w->slots[slot] - 1];
        if (LIKELY((equal_bits(a, load32(g->country32)) & equal_bits(b, load32(g->category32))) == ~0u &&
                   g->country.n == country.n && g->category.n == category.n &&
                   ((country.n | category.n) < 32 ||
                    (!memcmp(g->country.p, country.p, country.n) && !memcmp(g->category.p, category.p, category.n)))))
            return g;
    }
    w->slots[slot] = ++w->size;
    Group *g = &w->groups[w->size - 1];
    *g = (Group){.country = copy_str(country), .category = copy_str(category), .hash = hash};
    memcpy(g->country32, &a, 32);
    memcpy(g->category32, &b, 32);
    if (w->size * 8 > w->mask) grow(w);
    return &w->groups[w->size - 1];
}

static Outcome parse(int thread, char *text, size_t size) {
    struct Worker *w = &workers[thread];
    Outcome outcome = csv_index(&w->csv, text, size, columns);
    if (outcome != PARSED) return outcome;
    const Csv csv = w->csv;
    if (w->selected_capacity <= csv.rows)
        w->selected = resize(w->selected, (w->selected_capacity = 2 * csv.rows + 1) * 4);
    size_t kept = 0;
    for (size_t row = 0; row < csv.fields; row += columns) {
        w->selected[kept] = row;
        kept += is_word4(csv_field(&csv, row + where[STATUS]), "paid");
    }
    for (size_t i = 0; i < kept; i++) {
        size_t row = w->selected[i];
        int64_t qty;
        double price;
        if (!parse_int(csv_field(&csv, row + where[QTY]), &qty) ||
            !parse_double(csv_field(&csv, row + where[PRICE]), &price))
            return MALFORMED;
        Group *g = find(w, csv_field(&csv, row + where[COUNTRY]), csv_field(&csv, row + where[CATEGORY]));
        g->count++;
        g->sum += qty * price;
    }
    return PARSED;
}

static void commit(int thread) { (void)thread; }

int main(int argc, char **argv) {
    if (argc != 3) die("usage: etl <orders.csv> <out.csv>");
    open_input(argv);
    columns = csv_header((const char *[]){"country", "category", "qty", "price", "status"}, where, USED);
    for (int i = 0; i < THREADS; i++) grow(&workers[i]);
    run(false);
    for (struct Worker *w = workers + 1; w < workers + THREADS; w++) {
        for (Group *part = w->groups; part < w->groups + w->size; part++) {
            Group *g = find(workers, part->country, part->category);
            g->count += part->count;
            g->sum += part->sum;
        }
    }
    FILE *out = fopen(argv[2], "w");
    if (!out) die("cannot create the output");
    for (Group *g = workers->groups; g < workers->groups + workers->size; g++) {
        put_field(out, g->country);
        put_field(out, g->category);
        fprintf(out, "%lld,%#.17g\n", (long long)g->count, g->sum);
    }
    return fclose(out) != 0;
}
