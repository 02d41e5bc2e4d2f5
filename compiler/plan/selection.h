/* Decides which sources' loops select their rows first. A filter that keeps rows at random costs a mispredicted branch
 * for many of them, and with it the processor's head start on the next row's memory. So a filter that comes straight
 * after a source, and can neither fault nor be seen to run early, first lists the rows of a block that it keeps. */
#pragma once

#include "compiler/plan/plan.h"

void plan_selections(Plan *plan);
