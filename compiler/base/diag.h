/* Findings, as data. A message states a fact in the user's terms; a hint says how to mend it. Both start in lower
 * case, quote code in backticks and have no final full stop. Findings may be reported in any order. */
#pragma once

#include "compiler/base/rule.h"
#include "compiler/base/source.h"
#include "runtime/base/nearest.h"

typedef struct DiagNote {
    Span span; /* With no file if the note has no place. */
    const char *message;
} DiagNote;

typedef struct Diag {
    df_arena *arena;
    const Rule *rule;
    Severity severity;
    Span span;
    Span owner; /* If set, a second place whose declaration's `@allow` covers the finding. */
    const char *message;
    Vec(DiagNote) notes;
    Vec(const char *) hints;
} Diag;

/* Starts as `{.arena = arena}`. */
typedef struct Diags {
    df_arena *arena;
    Vec(Diag *) found;
    size_t error_count;
} Diags;

/* The rule decides the severity. The finding lives as long as the arena. */
DF_PRINTF(4) Diag *diag_report(Diags *diags, const Rule *rule, Span span, const char *format, ...);
Diag *diag_vreport(Diags *diags, const Rule *rule, Span span, const char *format, __builtin_va_list arguments);

DF_PRINTF(3) void diag_note(Diag *diag, Span span, const char *format, ...);
DF_PRINTF(2) void diag_hint(Diag *diag, const char *format, ...);
/* Hints "did you mean" and returns true if one of the names offered to `nearest` was close. */
bool diag_hint_nearest(Diag *diag, const df_nearest *nearest);

/* For a finding that was first reported somewhere else. */
void diags_add(Diags *diags, Diag *diag);
/* Puts the findings in source order, and keeps the first of those with the same line, rule and message. */
void diags_sort(Diags *diags);
/* Removes the findings for which `is_dropped` holds. */
void diags_drop(Diags *diags, bool (*is_dropped)(const Diag *diag, const void *context), const void *context);
