/* slide <bids.csv> <out.csv>: count and max(price) per auction over 60 s windows every 2 s, 5 s lag.
 *
 * A bid updates one 2 s pane. When the watermark passes a pane, each live auction adds that
 * pane to its running totals and takes out the one that left the window. Bids for a pane
 * already passed are dropped. Parsing is parallel; state and output are serial.
 */
#include "csv.h"

enum { SLIDE = 2000, PANES = 30, LAG = 5000, RING = 64, OUT_SIZE = 256 << 10 };
enum { AUCTION, PRICE, TS, USED };
static size_t where[USED], columns;

static struct Worker {
    Csv csv;
    struct Bid {
        int64_t auction, price, ts;
    } * bids;
    size_t capacity;
} workers[THREADS];

typedef struct {
    int64_t count, top;
} Total;
static const Total NOTHING = {0, INT64_MIN};

/* Auctions get dense ids, reused once all their panes have left. Panes are columns over the ids. */
static struct Auction {
    int64_t key, last_pane;
    Total total;
    char text[23];
    uint8_t size;
} * auctions;
static struct Slot {
    int64_t key;
    uint32_t id;
} * slots; /* id 0 is the empty slot */
static Total *panes[RING];
static uint32_t *ids; /* the live ids, then the free ones */
static size_t live, capacity, mask;
static int64_t next_pane = INT64_MIN, fire_at = INT64_MIN, late;
static char buffer[OUT_SIZE + 256], *cursor = buffer;
static int out;

INLINE size_t home(int64_t key) { return (key * 0x9e3779b97f4a7c15ull >> 32) & mask; }

INLINE struct Slot *slot_of(int64_t key) {
    size_t i = home(key);
    while (UNLIKELY(slots[i].key != key) && slots[i].id) i = (i + 1) & mask;
    return &slots[i];
}

static void grow(void) {
    size_t old = capacity;
    capacity = old ? 2 * old : 1024;
    auctions = resize(auctions, (capacity + 1) * sizeof *auctions);
    ids = resize(ids, capacity * sizeof *ids);
    for (size_t i = old; i < capacity; i++) ids[i] = i + 1;
    for (int pane = 0; pane < RING; pane++) {
        panes[pane] = resize(panes[pane], (capacity + 1) * sizeof(Total));
        for (size_t id = old + 1; id <= capacity; id++) panes[pane][id] = NOTHING;
    }
    mask = 4 * capacity - 1;
    slots = memset(resize(slots, (mask + 1) * sizeof *slots), 0, (mask + 1) * sizeof *slots);
    for (size_t i = 0; i < live; i++) *slot_of(auctions[ids[i]].key) = (struct Slot){auctions[ids[i]].key, ids[i]};
}

static uint32_t add(int64_t key) {
    if (live == capacity) grow();
    uint32_t id = ids[live++];
    *slot_of(key) = (struct Slot){key, id};
    struct Auction *a = &auctions[id];
    *a = (struct Auction){.key = key, .last_pane = INT64_MIN, .total = NOTHING};
    a->size = sprintf(a->text, "%lld,", (long long)key);
    return id;
}

static void forget(int64_t key) {
    size_t hole = slot_of(key) - slots;
    for (size_t i = (hole + 1) & mask; slots[i].id; i = (i + 1) & mask)
        if (((i - home(slots[i].key)) & mask) >= ((i - hole) & mask)) slots[hole] = slots[i], hole = i;
    slots[hole].id = 0;
}

static void flush(void) {
    if (write(out, buffer, cursor - buffer) != cursor - buffer) die("cannot write the output");
    cursor = buffer;
}

/* Emits the window that ends with `pane`. */
static void fire(int64_t pane) {
    Total *entering = panes[pane & (RING - 1)], *leaving = panes[(pane - PANES) & (RING - 1)];
    char start[24];
    size_t start_size = sprintf(start, "%lld,", (long long)(pane + 1 - PANES) * SLIDE), kept = 0;
    for (size_t i = 0; i < live; i++) {
        uint32_t id = ids[i];
        struct Auction *a = &auctions[id];
        a->total.count += entering[id].count - leaving[id].count;
        if (entering[id].top > a->total.top) a->total.top = entering[id].top;
        if (leaving[id].count) {
            if (leaving[id].top == a->total.top) {
                int64_t top = INT64_MIN, last = a->last_pane < pane ? a->last_pane : pane;
                for (int64_t p = pane + 1 - PANES; p <= last; p++)
                    if (panes[p & (RING - 1)][id].top > top) top = panes[p & (RING - 1)][id].top;
                a->total.top = top;
            }
            leaving[id] = NOTHING;
        }
        if (a->last_pane <= pane - PANES) {
            forget(a->key);
            continue;
        }
        ids[i] = ids[kept];
        ids[kept++] = id;
        if (!a->total.count) continue;
        char *p = (char *)memcpy(cursor, start, 24) + start_size;
        p = (char *)memcpy(p, a->text, 24) + a->size;
        *(p = put_int(p, a->total.count)) = ',';
        *(p = put_int(p + 1, a->total.top)) = '\n';
        if ((cursor = p + 1) >= buffer + OUT_SIZE) flush();
    }
    live = kept;
}

static Outcome parse(int thread, char *text, size_t size) {
    struct Worker *w = &workers[thread];
    Outcome outcome = csv_index(&w->csv, text, size, columns);
    if (outcome != PARSED) return outcome;
    const Csv csv = w->csv;
    if (w->capacity < csv.rows) w->bids = resize(w->bids, (w->capacity = 2 * csv.rows) * sizeof *w->bids);
    struct Bid *bid = w->bids;
    for (size_t row = 0; row < csv.fields; row += columns, bid++)
        if (!parse_int(csv_field(&csv, row + where[AUCTION]), &bid->auction) ||
            !parse_int(csv_field(&csv, row + where[PRICE]), &bid->price) ||
            !parse_int(csv_field(&csv, row + where[TS]), &bid->ts))
            return MALFORMED;
    return PARSED;
}

static void commit(int thread) {
    const struct Worker *w = &workers[thread];
    for (const struct Bid *bid = w->bids, *end = bid + w->csv.rows; bid < end; bid++) {
        if (UNLIKELY(bid->ts >= fire_at)) {
            int64_t first_open = floor_div(bid->ts - LAG, SLIDE);
            while (live && next_pane < first_open) fire(next_pane++);
            next_pane = first_open;
            fire_at = (first_open + 1) * SLIDE + LAG;
        }
        int64_t pane = floor_div(bid->ts, SLIDE);
        if (UNLIKELY(pane < next_pane)) {
            late++;
            continue;
        }
        uint32_t id = slot_of(bid->auction)->id;
        if (UNLIKELY(!id)) id = add(bid->auction);
        Total *total = &panes[pane & (RING - 1)][id];
        if (UNLIKELY(!total->count++) && pane > auctions[id].last_pane) auctions[id].last_pane = pane;
        total->top = bid->price > total->top ? bid->price : total->top;
    }
}

int main(int argc, char **argv) {
    if (argc != 3) die("usage: slide <bids.csv> <out.csv>");
    open_input(argv);
    columns = csv_header((const char *[]){"auction", "price", "ts"}, where, USED);
    if ((out = open(argv[2], O_WRONLY | O_CREAT | O_TRUNC, 0666)) < 0) die("cannot create the output");
    grow();
    run(true);
    while (live) fire(next_pane++);
    flush();
    if (late) fprintf(stderr, "%lld late events dropped\n", (long long)late);
    return close(out) != 0;
}
