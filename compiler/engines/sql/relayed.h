/* The connectors and formats that stdlib/ declares `relayed`, from which relayed.cmake writes this list. */
#pragma once

typedef struct Relayed {
    const char *symbol;
    const void *calls;
} Relayed;

extern const Relayed RELAYED[];
