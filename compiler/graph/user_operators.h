/* Users' operators. Each call gets its own copy of the handlers, with its other arguments written in. */
#pragma once

#include "compiler/types/calls.h"

/* The check at the definition, in the entity's own expansion. */
void define_operator(Checker *checker, const Entity *entity);
Value call_operator(Checker *checker, Call *call);
