/* Every place that must change with a name, in all the files of the workspace that can see it. */
#pragma once

#include "compiler/lsp/analysis.h"
#include "compiler/lsp/requests.h"

/* One file, checked as if it were the one that is run: only so are its sources, sinks and tests checked. */
typedef struct Occurrences {
    Analysis *analysis;
    Vec(Span) spans; /* In order, once they are all found. */
    Table starts;
} Occurrences;

typedef struct Renaming {
    df_arena *arena;
    const Mention *target;
    const char *new_name;
    Vec(Occurrences *) files; /* Those with an occurrence, and those that import one. */
    Table by_path;
} Renaming;

/* Fills in `files`, starting from the analysis that `target` is of. NULL, or why it cannot be sure of them all. */
const char *find_occurrences(const Request *request, Renaming *renaming, Analysis *first);

/* Those of a file, from whichever analysis. NULL if it was not looked at. */
static inline Occurrences *occurrences_in(const Renaming *renaming, const SourceFile *file) {
    return file ? table_find_name(&renaming->by_path, file->real_path) : NULL;
}
