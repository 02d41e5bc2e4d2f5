/* A file's schema, as a tree. Its leaves are the columns.
 *
 * A column is a series of entries, each with two levels. The definition level counts the optional and repeated nodes
 * on the way to the leaf that are there, so only an entry at the leaf's own level has a value. The repetition level
 * says which repeated node on that way the entry adds an item to, and is 0 where a row starts. */
#pragma once

#include "runtime/formats/binary/scalars.h"
#include "runtime/formats/parquet/numbers.h"
#include "runtime/formats/parquet/thrift.h"

/* So that a level fits a byte. */
enum { PARQUET_MOST_DEPTH = 200 };

typedef struct parquet_node {
    df_str name;
    parquet_occurrence occurrence;
    parquet_physical physical;
    parquet_logical logical;
    size_t width; /* Of a plain value. 0 for booleans and byte arrays. */
    int scale;
    bool is_unsigned;
    df_measure measure;

    uint8_t definition, repetition; /* The levels at which it is there, and at which it repeats. */
    size_t leaf;                    /* The number of the first column in it. */
    const struct parquet_node *children, *next;
    size_t child_count;
} parquet_node;

typedef struct parquet_schema {
    const parquet_node *root;
    parquet_node **leaves;
    size_t leaf_count;
} parquet_schema;

/* Reads the list of elements that `field` is. False if it is damaged. */
bool df_parquet_read_schema(df_arena *arena, thrift_reader *reader, thrift_field field, parquet_schema *schema);

/* For messages: "an integer", "a list". */
const char *df_parquet_node_phrase(const parquet_node *node);

DF_INLINE bool df_parquet_holds_bytes(const parquet_node *leaf) {
    return leaf->physical == PARQUET_INT96 || leaf->physical >= PARQUET_BYTE_ARRAY;
}
