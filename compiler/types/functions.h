/* Functions. One of data alone becomes an IrFunction for each set of type arguments; any other is inlined. */
#pragma once

#include "compiler/types/calls.h"

typedef struct Instance {
    IrFunction function;
    bool is_broken;
    Vec(Requirement) requirements; /* Over its parameters. */
} Instance;

/* The check at the definition, in the entity's own expansion. */
void define_function(Checker *checker, Entity *entity);
Value call_function(Checker *checker, Call *call);

/* What a call gives when its callee or its type arguments have a mistake: a placeholder of the declared result. */
Value broken_result(Checker *checker, const Call *call);
/* Whether the callee's body can be checked for this call. */
bool can_expand(const Call *call);
