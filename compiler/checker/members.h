/* What the bodies of aggregators and operators have in common. */
#pragma once

#include "compiler/checker/statements.h"

/* NULL if the declaration has none. `name` is that of a handler, and NULL for the other kinds. */
const AstMember *find_member(const AstDeclaration *declaration, AstMemberKind kind, const char *name);

typedef struct HandlerShape {
    const char *name;
    bool has_parameter;
} HandlerShape;
typedef Vec(HandlerShape) HandlerShapes;

/* Reports repeated members, and handlers that are not among `shapes` or do not look as they should. */
void check_members(Checker *checker, const AstDeclaration *declaration, HandlerShapes shapes);

/* The first value of a `state`. */
const IrExpr *check_initial_state(Checker *checker, const AstMember *state);
void bind_state(Checker *checker, const AstMember *state, const IrExpr *place);

/* A NULL body if there is no such handler. `argument`, which may be NULL, is what its parameter names. */
const IrExpr *check_handler(Checker *checker, const AstMember *member, const IrExpr *argument, Handler *handler);
