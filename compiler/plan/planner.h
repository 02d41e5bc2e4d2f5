/* What the files that place nodes share. */
#pragma once

#include "compiler/plan/builder.h"

typedef struct NodeFacts {
    bool counts_late; /* Its late rows are already counted in some pass. */
    int lookup_slot;
    /* Where each was placed last, which may be in an earlier pass. */
    Outlet outlet;
    Outlet judged; /* The rows that are on time for an `ordered`, before they are put in order. */
    Stage *source;
} NodeFacts;

typedef struct Planner {
    Builder builder;
    Folder *folder;
    NodeFacts *facts;
} Planner;

/* plan.c */
Parallelism parallelism_of(Planner *planner, const Node *node, Parallelism otherwise);
/* The rows of `input`, in a chain with the parallelism `wanted`, or with any if that is not set. */
Outlet rows_for(Planner *planner, const Node *consumer, const Node *input, Parallelism wanted);
/* The rows that are on time for a window or an `ordered`. */
Outlet judged_rows(Planner *planner, const Node *node);
/* Where the node's late rows are counted, or DF_NO_SLOT if they need not be. */
int late_slot_for(Planner *planner, const Node *node);

/* keyed.c */
/* An aggregate, or any other operator with state by key. */
Outlet place_stateful(Planner *planner, const Node *node);
/* The rows that a table has in the end, for a consumer that cannot take one back. */
Outlet final_rows(Planner *planner, const Node *consumer, Outlet table);
/* A table's changes, such that those of each of the sink's keys come in order. */
Outlet changes_by_key(Planner *planner, const Node *sink, Outlet table);
/* What a source gives, with whole rows in its deletions even if it knows only their keys. */
Outlet exact_changes(Planner *planner, const Node *source, Outlet rows);
