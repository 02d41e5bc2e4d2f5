/* The two steps of a lookup: one fills its table and the other reads it. Both return their function's name. */
#pragma once

#include "compiler/emit_c/chain.h"

const char *emit_lookup_fill(Program *program, const Step *step);
const char *emit_lookup(Program *program, const Step *step);
/* A function of `(stage, rows, indexes, count)` that starts fetching the matches of those rows. */
const char *emit_lookup_fetch(Program *program, const Step *step);
