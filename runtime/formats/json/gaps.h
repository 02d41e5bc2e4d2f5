/* The text that stands between the values of JSON objects, such as `,"price":`, parsed once and then remembered.
 *
 * Each gap knows which one followed it last time, so in records of one shape a member costs a single comparison. Any
 * other gap is found by its hash, so keys may be left out or change order. */
#pragma once

#include <dflow/codec.h>

#include "runtime/formats/name_index.h"

enum { DF_GAP_HEAD_BYTES = 32, DF_GAP_BYTES = 128 };

typedef uint64_t df_words __attribute__((vector_size(16)));
typedef struct df_object_shape df_object_shape;

/* The text up to a member's value, or through a closing brace. It may be overwritten by another of its table. */
typedef struct df_gap {
    df_words head_mask[2];
    struct df_gap *likely_next; /* Never NULL. */
    uint32_t size, line_ends;
    uint32_t place; /* Of the value's cell among the bounds. */
    bool closes;
    df_object_shape *declared;   /* Where the value is declared as a record. */
    df_object_shape *undeclared; /* For any other object in the value; NULL until one is met. */
    union {
        df_words head[2];
        char text[DF_GAP_BYTES]; /* A longer gap is parsed each time. */
    };
} df_gap;

typedef struct df_gap_table {
    df_gap **slots;
    size_t size; /* A power of two. */
} df_gap_table;

/* The objects at one place in the records. */
struct df_object_shape {
    df_field_finder fields;  /* Of a record, which has none if the place is undeclared. */
    df_object_shape **inner; /* For each field that is a record. */
    const uint32_t *cells;   /* For each field. */
    uint32_t first_cell, end_cell;
    int depth;
    df_gap start; /* Stands for what comes before the object, and matches nothing. */
    df_gap_table opening, later;
};

typedef struct df_gap_store {
    df_arena arena, scratch;
    uint32_t spare_cell; /* Takes the values of undeclared keys. */
    size_t grown_slots;  /* Of the tables that have grown. */
} df_gap_store;

void df_object_shape_start(df_gap_store *store, df_object_shape *object, const df_type *type, int depth);

DF_INLINE bool df_gap_head_matches(const df_gap *gap, const char *text) {
    df_words words[2];
    __builtin_memcpy(&words[0], text, sizeof(df_words));
    __builtin_memcpy(&words[1], text + sizeof(df_words), sizeof(df_words));
    df_words unlike = ((words[0] ^ gap->head[0]) & gap->head_mask[0]) | ((words[1] ^ gap->head[1]) & gap->head_mask[1]);
    return !(unlike[0] | unlike[1]);
}

/* The gap that starts `text` and follows `previous`, or NULL if that is not valid JSON. */
df_gap *df_gap_find(df_gap_store *store, df_object_shape *object, df_gap *previous, df_str text);
