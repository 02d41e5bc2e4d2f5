/* What the language has but a native job cannot run. It is refused before anything is built. */
#pragma once

#include "compiler/base/diag.h"
#include "compiler/graph/fold.h"

void report_unsupported(Diags *diags, const Graph *graph);
