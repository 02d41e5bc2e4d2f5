#include "generate.h"

/* Nexmark's stream repeats a round of 50 events, a millisecond apart: a person, 3 auctions, 46 bids.
 * No two events share a time and no two bids on an auction share a price, so no
 * query's answer hangs on a tie. */
enum {
    ROUND = 50,
    ROUND_AUCTIONS = 3,
    FIRST_ID = 1000,
    CHANNELS = 10000,
    HOT_BATCH = 100,       /* one person or auction in this many has its turn at being hot */
    ACTIVE_PEOPLE = 1000,  /* the newest, who sell and bid */
    ACTIVE_AUCTIONS = 100, /* the newest, which draw bids */
    LEAD = 10,             /* this many ids may be mentioned before they appear */
    BIDDING_EVENTS = 2000, /* all the bids on an auction fall within this many events */
};

/* From 100 to 100 million, with a uniform logarithm. */
static uint64_t nexmark_price(void) {
    uint64_t low = 100, price;
    for (uint64_t decade = below(6); decade; decade--) low *= 10;
    do price = low + below(9 * low);
    while (below(price) >= low);
    return price;
}

/* One of the `active` newest of `count` people or auctions, or one soon to come. */
static uint64_t recent(uint64_t count, uint64_t active) {
    if (active > count) active = count;
    return count - active + below(active + LEAD);
}

/* From 3 to size - 1 letters. Inside, one in 13 gives way to `gap`. */
static void phrase(char *out, size_t size, char gap) {
    size_t length = 3 + below(size - 3);
    for (size_t i = 0; i < length; i++) {
        int inside = i > 0 && i + 1 < length;
        out[i] = (char)(inside && !below(13) ? gap : 'a' + (int)below(26));
    }
    out[length] = '\0';
}

/* Ends a record with padding of `mean` letters, give or take a fifth. */
static void end_with_extra(uint64_t mean) {
    char extra[512];
    uint64_t length = mean - mean / 5 + below(mean / 5 * 2 + 1);
    for (uint64_t i = 0; i < length; i++) extra[i] = (char)('a' + below(26));
    printf(",\"extra\":\"%.*s\"}\n", (int)length, extra);
}

void nexmark_person(uint64_t events) {
    static const char *const states[] = {"AZ", "CA", "ID", "OR", "WA", "WY"};
    static const char *const cities[] = {"Bend",    "Boise",    "Cheyenne", "Kent",          "Los Angeles",
                                         "Phoenix", "Portland", "Redmond",  "San Francisco", "Seattle"};
    for (uint64_t event = 0; event < events; event += ROUND) {
        uint64_t id = FIRST_ID + event / ROUND;
        int card = (int)below(100000000);
        const char *city = PICK(cities);
        const char *us_state = PICK(states);
        printf("{\"id\":%" PRIu64 ",\"name\":\"Person %" PRIu64 "\",\"emailAddress\":\"p%" PRIu64
               "@example.com\",\"creditCard\":\"0000 0000 %04d %04d\",\"city\":\"%s\","
               "\"state\":\"%s\",\"dateTime\":%" PRIu64,
               id, id, id, card / 10000, card % 10000, city, us_state, START_MS + event);
        end_with_extra(135);
    }
}

/* Three auctions in four are the hot seller's. On average, one lasts until 100
 * more have opened: at most 3.4 s. */
void nexmark_auction(uint64_t events) {
    for (uint64_t event = 0, id = FIRST_ID; event < events; event++) {
        if (event % ROUND == 0 || event % ROUND > ROUND_AUCTIONS) continue;
        char item[20], description[100];
        phrase(item, sizeof item, ' ');
        phrase(description, sizeof description, ' ');
        uint64_t initial = nexmark_price();
        uint64_t reserve = initial + nexmark_price();
        uint64_t ms = START_MS + event;
        uint64_t steps = 1 + below(2 * ACTIVE_AUCTIONS * ROUND / ROUND_AUCTIONS);
        uint64_t person = event / ROUND;
        uint64_t seller = below(4) ? person / HOT_BATCH * HOT_BATCH : recent(person + 1, ACTIVE_PEOPLE);
        int category = 10 + (int)below(5);
        printf("{\"id\":%" PRIu64 ",\"itemName\":\"%s\",\"description\":\"%s\",\"initialBid\":%" PRIu64
               ",\"reserve\":%" PRIu64 ",\"dateTime\":%" PRIu64 ",\"expires\":%" PRIu64 ",\"seller\":%" PRIu64
               ",\"category\":%d",
               id++, item, description, initial, reserve, ms, ms + steps, FIRST_ID + seller, category);
        end_with_extra(390);
    }
}

struct channel {
    char name[16], url[96];
};

/* Channel n of CHANNELS, or after those a hot one. Nine in ten of the former
 * carry an id in their address. */
static void make_channel(struct channel *out, int n) {
    static const char *const hot[] = {"Apple", "Baidu", "Facebook", "Google"};
    char folders[3][5];
    for (int i = 0; i < 3; i++) phrase(folders[i], sizeof folders[i], '_');
    int length =
        sprintf(out->url, "https://www.example.com/%s/%s/%s/item.htm?query=1", folders[0], folders[1], folders[2]);
    if (n >= CHANNELS) {
        snprintf(out->name, sizeof out->name, "%s", hot[n - CHANNELS]);
        return;
    }
    sprintf(out->name, "channel-%d", n);
    if (below(10)) sprintf(out->url + length, "&channel_id=%d", (int)below(INT32_MAX));
}

/* A price that no bid has had in the last BIDDING_EVENTS events. */
static uint64_t fresh_price(uint64_t event) {
    static uint64_t taken_until[1 << 16];
    uint64_t price = nexmark_price();
    while (taken_until[price % COUNT(taken_until)] > event) price++;
    taken_until[price % COUNT(taken_until)] = event + BIDDING_EVENTS;
    return price;
}

/* Half of the bids are on the hot auction, three in four are the hot bidder's,
 * and half come through the four hot channels. */
void nexmark_bid(uint64_t events) {
    static struct channel channels[CHANNELS + 4];
    for (int n = 0; n < (int)COUNT(channels); n++) make_channel(&channels[n], n);
    for (uint64_t event = 0; event < events; event++) {
        if (event % ROUND <= ROUND_AUCTIONS) continue;
        uint64_t person = event / ROUND, newest = (person + 1) * ROUND_AUCTIONS - 1;
        uint64_t auction = below(2) ? newest / HOT_BATCH * HOT_BATCH : recent(newest + 1, ACTIVE_AUCTIONS);
        uint64_t bidder = below(4) ? person / HOT_BATCH * HOT_BATCH + 1 : recent(person + 1, ACTIVE_PEOPLE);
        uint64_t price = fresh_price(event);
        const struct channel *channel = &channels[below(2) ? CHANNELS + below(4) : below(CHANNELS)];
        printf("{\"auction\":%" PRIu64 ",\"bidder\":%" PRIu64 ",\"price\":%" PRIu64
               ",\"channel\":\"%s\",\"url\":\"%s\",\"dateTime\":%" PRIu64,
               FIRST_ID + auction, FIRST_ID + bidder, price, channel->name, channel->url, START_MS + event);
        end_with_extra(68);
    }
}

void nexmark_side(uint64_t rows) {
    puts("key,value");
    for (uint64_t key = 0; key < rows; key++) printf("%" PRIu64 ",%" PRIu64 "\n", key, key);
}
