/* `@allow` and `--allow`. */
#pragma once

#include "compiler/base/diag.h"
#include "compiler/graph/graph.h"
#include "compiler/review/catalog.h"

typedef struct Allowance {
    Span span; /* Of a declaration. */
    RuleSet rules;
} Allowance;

typedef struct Allowances {
    RuleSet everywhere;
    Vec(Allowance) declared;
} Allowances;

/* Reports each `@allow` that is not well formed. */
Allowances allowances_read(const Graph *graph, RuleSet everywhere, Diags *diags);
/* Drops the findings that they silence. */
void allowances_apply(const Allowances *allowances, Diags *diags);
