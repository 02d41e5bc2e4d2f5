#include <stdbool.h>
#include <time.h>

#include "generate.h"

enum { ADS = 1000, CAMPAIGNS = 100, USERS = 100000, VOCABULARY = 50000 };

/* Ten events per millisecond, each up to 2 s behind the stream's clock. */
static uint64_t event_time(uint64_t row) { return START_MS + 2000 + row / 10 - below(2001); }

/* The identifier of entity n of a kind: the same in every row. */
enum kind { USER = 1, PAGE, AD, CAMPAIGN };
static const char *uuid(char out[37], enum kind kind, uint64_t n) {
    uint64_t bits = mix(mix(SEED) + ((uint64_t)kind << 56) + n);
    for (int i = 0; i < 36; i++) {
        if (i == 18) bits = mix(bits + n);
        if (i == 8 || i == 13 || i == 18 || i == 23) {
            out[i] = '-';
        } else {
            out[i] = "0123456789abcdef"[bits & 15];
            bits = bits >> 4 | bits << 60;
        }
    }
    out[36] = '\0';
    return out;
}

void orders(uint64_t rows) {
    static const char *const countries[] = {"US", "DE", "FR", "GB", "JP", "BR", "IN", "CA", "AU", "ES",
                                            "IT", "NL", "SE", "PL", "MX", "KR", "CH", "NO", "ZA", "AR"};
    static const char *const goods[] = {"books",  "toys",    "garden",  "electronics", "music",
                                        "sports", "grocery", "fashion", "tools",       "furniture"};
    static const char *const grades[] = {"new", "used", "premium", "outlet", "bulk"};
    uint64_t ms = START_MS;
    puts("id,ts,user_id,country,category,qty,price,status");
    for (uint64_t row = 0; row < rows; row++) {
        ms += below(3);
        time_t seconds = (time_t)(ms / 1000);
        char stamp[32];
        strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%S", gmtime(&seconds));
        int user = 1 + (int)below(USERS);
        const char *country = PICK(countries);
        const char *good = PICK(goods);
        const char *grade = PICK(grades);
        int qty = 1 + (int)below(9);
        int cents = 100 + (int)below(49900);
        int dice = (int)below(10);
        printf("%" PRIu64 ",%s.%03dZ,%d,%s,%s-%s,%d,%d.%02d,%s\n", row + 1, stamp, (int)(ms % 1000), user, country,
               good, grade, qty, cents / 100, cents % 100,
               dice < 7   ? "paid"
               : dice < 9 ? "pending"
                          : "refunded");
    }
}

void adevents(uint64_t rows) {
    static const char *const ad_types[] = {"banner", "modal", "sponsored-search", "mail", "mobile"};
    static const char *const event_types[] = {"view", "click", "purchase"};
    for (uint64_t row = 0; row < rows; row++) {
        char user[37], page[37], ad[37];
        uuid(user, USER, below(USERS));
        uuid(page, PAGE, below(10000));
        uuid(ad, AD, below(ADS));
        const char *ad_type = PICK(ad_types);
        const char *event_type = PICK(event_types);
        uint64_t ms = event_time(row);
        int ip = (int)below(1 << 24);
        printf("{\"user_id\":\"%s\",\"page_id\":\"%s\",\"ad_id\":\"%s\",\"ad_type\":\"%s\","
               "\"event_type\":\"%s\",\"event_time\":%" PRIu64 ",\"ip_address\":\"10.%d.%d.%d\"}\n",
               user, page, ad, ad_type, event_type, ms, ip >> 16, ip >> 8 & 255, ip & 255);
    }
}

void ads(uint64_t rows) {
    puts("ad_id,campaign_id");
    for (uint64_t row = 0; row < rows; row++) {
        char ad[37], campaign[37];
        printf("%s,%s\n", uuid(ad, AD, row), uuid(campaign, CAMPAIGN, row % CAMPAIGNS));
    }
}

/* An auction opens every 100 bids and takes bids for 10 s; the hot one changes
 * every second. A bidder arrives every 20 bids and stays for 40 s. */
void bids(uint64_t rows) {
    static const char *const channels[] = {"web", "ios", "android", "partner"};
    puts("auction,bidder,price,channel,ts");
    for (uint64_t row = 0; row < rows; row++) {
        uint64_t newest = 1000 + row / 100;
        uint64_t auction = below(2) ? newest / 100 * 100 : newest - below(1000);
        uint64_t bidder = 20000 + row / 20 - below(20000);
        int price = 100 + (int)below(1000000);
        const char *channel = PICK(channels);
        printf("%" PRIu64 ",%" PRIu64 ",%d,%s,%" PRIu64 "\n", auction, bidder, price, channel, event_time(row));
    }
}

void text(uint64_t rows) {
    static char words[VOCABULARY][12];
    static uint64_t cumulative[VOCABULARY];
    uint64_t total = 0;
    for (int rank = 0; rank < VOCABULARY; rank++) {
        /* The rank in base 13 (a-m) makes the word unique; n-z pad it. */
        char *p = words[rank];
        for (int n = rank + 1; n; n /= 13) *p++ = (char)('a' + n % 13);
        for (int pad = 1 + (int)below(5); pad; pad--) *p++ = (char)('n' + below(13));
        cumulative[rank] = total += (UINT64_C(1) << 40) / (uint64_t)(rank + 1);
    }
    for (uint64_t row = 0; row < rows; row++) {
        for (int left = 10; left--;) {
            uint64_t target = below(total);
            int low = 0, high = VOCABULARY - 1;
            while (low < high) {
                int middle = (low + high) / 2;
                if (cumulative[middle] > target)
                    high = middle;
                else
                    low = middle + 1;
            }
            fputs(words[low], stdout);
            putchar(left ? ' ' : '\n');
        }
    }
}

/* Even rows name each account in turn, and odd rows any of them. */
void payments(uint64_t rows) {
    puts("account,amount");
    for (uint64_t row = 0; row < rows; row++) {
        uint64_t account = row % 2 ? below(rows / 2) : row / 2;
        printf("%" PRIu64 ",%d\n", mix(account + 1) >> 14, 1 + (int)below(10000));
    }
}

/* Every account has six digits, so that both kinds have the same bytes to read. */
static void transfers(uint64_t rows, bool has_hot_account) {
    puts("account,amount,ts");
    for (uint64_t row = 0; row < rows; row++) {
        int account = USERS + (int)below(USERS);
        if (below(2) && has_hot_account) account = USERS;
        printf("%d,%d,%" PRIu64 "\n", account, 1 + (int)below(10000), START_MS + row);
    }
}

void even(uint64_t rows) { transfers(rows, false); }

void skewed(uint64_t rows) { transfers(rows, true); }
