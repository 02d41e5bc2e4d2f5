#include <stdlib.h>
#include <string.h>

#include "generate.h"

uint64_t random_state;

static const struct {
    const char *name;
    void (*write)(uint64_t rows);
} kinds[] = {
    {"orders", orders},
    {"adevents", adevents},
    {"ads", ads},
    {"bids", bids},
    {"text", text},
    {"payments", payments},
    {"even", even},
    {"skewed", skewed},
    {"person", nexmark_person},
    {"auction", nexmark_auction},
    {"bid", nexmark_bid},
    {"side", nexmark_side},
};

int main(int argc, char **argv) {
    for (size_t i = 0; argc == 3 && i < COUNT(kinds); i++) {
        if (strcmp(argv[1], kinds[i].name) != 0) continue;
        char *end;
        long long rows = strtoll(argv[2], &end, 10);
        if (rows <= 0 || *end) break;
        random_state = mix(SEED);
        kinds[i].write((uint64_t)rows);
        if (fflush(stdout) == 0 && !ferror(stdout)) return 0;
        perror("generate");
        return 1;
    }
    fputs("Usage: generate KIND ROWS\nKinds:", stderr);
    for (size_t i = 0; i < COUNT(kinds); i++) fprintf(stderr, " %s", kinds[i].name);
    fputs("\n", stderr);
    return 2;
}
