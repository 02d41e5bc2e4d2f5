/* What stdlib/ says of its declarations. */
#pragma once

#include "compiler/checker/calls.h"

/* NULL if the entity is the user's or has no such attribute. */
const AstAttribute *find_attribute(const Entity *entity, const char *name);
/* The argument of that name, or with NULL the first that has none. These give NULL or false if it is absent. */
const AstExpr *attribute_argument(const AstAttribute *attribute, const char *name);
const char *attribute_text(const AstAttribute *attribute, const char *name);
bool attribute_flag(const AstAttribute *attribute, const char *name);

/* The value of a condition over the call's parameters, in which a function stands for whether it was given. False if
 * it is absent, and `if_unknown` if only the launch can tell. */
bool attribute_holds(Checker *checker, const Call *call, const AstExpr *condition, bool if_unknown);

/* Makes a Requirement of each `@require` of the callee. */
void add_requirements(Checker *checker, const Call *call);
/* One that depends on the parameters of a library function passes to its calls, and one on a row is dropped. */
void add_requirement(Checker *checker, Requirement requirement);

/* NULL unless the compiler can compute it. */
const IrExpr *constant_value(Checker *checker, const IrExpr *expr);
