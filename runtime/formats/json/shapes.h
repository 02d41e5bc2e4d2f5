/* Finds the cells of JSON records by matching them against the gaps of recent ones. Only valid JSON matches, undeclared
 * values included, though UTF-8 is not checked. One thread uses it. */
#pragma once

#include <dflow/codec.h>

#include "runtime/formats/json/syntax.h"

typedef struct df_shapes df_shapes;

df_shapes *df_shapes_new(const df_type *record);
void df_shapes_free(df_shapes *shapes);

/* Cells are numbered as dflow/codec.h says. One more, after these, takes the values of undeclared keys. */
size_t df_shapes_cell_count(const df_shapes *shapes);
const df_type *df_shapes_cell_type(const df_shapes *shapes, size_t number);

typedef struct df_marked_text {
    const char *start;
    size_t size;
    const uint64_t *string_stops; /* From the scanner. */
} df_marked_text;

/* Matches the object at `next`, and returns its end or NULL. Writes its cells into zeroed `bounds` as offsets from the
 * start of the text, which is shorter than DF_CELL_ODD, and adds to `*line_ends`. */
const char *df_shapes_match(df_shapes *shapes, const df_marked_text *text, const char *next, uint32_t *bounds,
                            uint32_t *line_ends);
