/* Users' operators. Each call gets its own copy of the handlers, with its other arguments written in. */
#pragma once

#include "compiler/checker/calls.h"
#include "compiler/checker/members.h"

/* What may follow `on`: its inputs, and the events that an operator with or without a key has. */
HandlerShapes operator_handlers(Checker *checker, const Entity *entity);

/* The check at the definition, in the entity's own expansion. */
void define_operator(Checker *checker, const Entity *entity);
Value call_operator(Checker *checker, Call *call);
