/* Works out which parts of a row's stamp each step and stage needs, so that nothing else is computed or sent. */
#pragma once

#include "compiler/plan/plan.h"

void plan_stamps(Plan *plan);
