/* Benchmark data, on standard output. Integer arithmetic only, so the bytes are the same on every platform. */
#pragma once

#include <inttypes.h>
#include <stdio.h>

#define COUNT(a) (sizeof(a) / sizeof *(a))
#define PICK(a) ((a)[below(COUNT(a))])
#define START_MS UINT64_C(1767225600000) /* 2026-01-01T00:00:00Z */
#define SEED 1

/* The SplitMix64 output function. */
static inline uint64_t mix(uint64_t x) {
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

extern uint64_t random_state;

/* Uniform in [0, n). Call it once per statement: C leaves the order of arguments open. */
static inline uint64_t below(uint64_t n) {
    random_state += UINT64_C(0x9e3779b97f4a7c15);
    return mix(random_state) % n;
}

void orders(uint64_t rows);   /* CSV: id,ts,user_id,country,category,qty,price,status */
void adevents(uint64_t rows); /* JSON: the Yahoo Streaming Benchmark's events, over 1,000 ads */
void ads(uint64_t rows);      /* CSV: ad_id,campaign_id */
void bids(uint64_t rows);     /* CSV: auction,bidder,price,channel,ts */
void text(uint64_t rows);     /* Lines of 10 words, by Zipf's law over 50,000 */
void payments(uint64_t rows); /* CSV: account,amount, with half as many accounts as rows */
void even(uint64_t rows);     /* CSV: account,amount,ts, over 100,000 accounts */
void skewed(uint64_t rows);   /* The same, with half of the rows on one account */

/* One stream of Nexmark, as three files of JSON. `events` counts those of all three. */
void nexmark_person(uint64_t events);
void nexmark_auction(uint64_t events);
void nexmark_bid(uint64_t events);
void nexmark_side(uint64_t rows); /* CSV: key,value */
