/* Decides which steps are not inlined. A C compiler's time grows faster than the size of a function, so a very long
 * chain is cut into several, at the cost of one direct call for each. */
#pragma once

#include "compiler/plan/plan.h"

void plan_inlining(Plan *plan);
