/* Aggregators. Each call gets its own copy of the bodies, typed for its arguments. */
#pragma once

#include "compiler/checker/calls.h"
#include "compiler/checker/members.h"

/* The record of an `aggregate` or `running`, while it is checked. */
typedef struct Aggregating {
    Aggregation aggregation;
} Aggregating;

Aggregating *start_aggregating(Checker *checker, const Type *row);

HandlerShapes aggregator_handlers(void);

/* The check at the definition, in the entity's own expansion. */
void define_aggregator(Checker *checker, const Entity *entity);
Value call_aggregator(Checker *checker, Call *call);
