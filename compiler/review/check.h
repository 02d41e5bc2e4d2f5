/* From source text to a checked graph: parsing, names, types, elaboration and the rules. Every command starts here. */
#pragma once

#include "compiler/base/diag.h"
#include "compiler/review/catalog.h"
#include "compiler/review/version.h"

typedef enum Purpose {
    PURPOSE_CHECK, /* A file needs a sink only if it has a source. */
    PURPOSE_BUILD, /* It always needs one. */
    PURPOSE_TEST,  /* It needs none, and nothing is unused. */
} Purpose;

typedef struct FrontEnd {
    df_arena *arena;
    Purpose purpose;
    RuleSet allowed;
    Diags *diags;           /* Gains the findings that are not allowed, in no particular order. */
    const Version *against; /* May be NULL. */
    struct Editor *editor;  /* So may this. */
} FrontEnd;

/* NULL if the file has an error. */
const Graph *front_end_check(const FrontEnd *front_end, const SourceFile *source);
