/* The names that could stand in place of a mention. */
#pragma once

#include "compiler/lsp/analysis.h"

typedef enum CandidateKind {
    CANDIDATE_FIELD,
    CANDIDATE_ROW_FIELD, /* Of `it`, where the dot is yet to be typed. */
    CANDIDATE_LABEL,     /* Of an argument, or of an entry of a record. */
    CANDIDATE_VALUE,
    CANDIDATE_FUNCTION,
    CANDIDATE_TYPE,
    CANDIDATE_KEYWORD,
} CandidateKind;

typedef struct Candidate {
    CandidateKind kind;
    const char *name;                   /* Without backquotes. */
    const char *detail, *documentation; /* May be NULL. */
    bool is_built_in, is_unlikely;
} Candidate;
typedef Vec(Candidate) Candidates;

/* From the innermost scope outwards, so of those with one name, the first hides the others. */
Candidates find_candidates(const Analysis *analysis, const Mention *hole);
