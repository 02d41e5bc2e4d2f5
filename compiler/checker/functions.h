/* Functions. One of data alone becomes an IrFunction for each set of type arguments; any other is inlined. */
#pragma once

#include "compiler/checker/calls.h"

typedef struct Instance {
    IrFunction function;
    bool is_broken;
    Vec(Requirement) requirements; /* Over its parameters. */
} Instance;

/* The check at the definition, in the entity's own expansion. */
void define_function(Checker *checker, Entity *entity);
Value call_function(Checker *checker, Call *call);

/* Whether the callee's body can be checked for this call. */
bool can_expand(const Call *call);
