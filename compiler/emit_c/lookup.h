/* The two steps of a lookup: one fills its table and the other reads it. Both return their function's name. */
#pragma once

#include "compiler/emit_c/chain.h"

const char *emit_lookup_fill(Program *program, const Step *step);
const char *emit_lookup(Program *program, const Step *step);
