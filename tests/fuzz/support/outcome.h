/* What came of reading one input, in a form that can be compared. */
#pragma once

#include <dflow/format.h>

#include "tests/fuzz/support/fuzz.h"

/* All but the type starts as zero. */
typedef struct Outcome {
    const df_type *row;
    size_t row_count;
    df_buffer rows;     /* In the format of dflow/wire.h. */
    df_buffer places;   /* Each row's line, and whether it deletes. */
    df_buffer problems; /* Text. */
    uint64_t line;
    bool has_stopped;
    bool is_too_costly; /* It ran out of an allowance, which does depend on how the input is cut. */
} Outcome;

/* Requires that the chunk's values keep the promises of dflow/value.h, adds them, and frees the chunk. */
void outcome_add_chunk(Outcome *outcome, df_chunk *chunk);
/* Notes a failure, if there is one, and clears it. */
void outcome_add_status(Outcome *outcome, df_status *status);

static inline bool outcome_is_sound(const Outcome *outcome) { return outcome->row_count && !outcome->problems.size; }

/* `how` says how the second was read. */
void require_same_rows(const Outcome *expected, const Outcome *found, const char *how);
void require_same_outcome(const Outcome *expected, const Outcome *found, const char *how);

void outcome_free(Outcome *outcome);
