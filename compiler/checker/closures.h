/* Functions as values. They exist only at compile time: applying one checks its body for those arguments, in place. */
#pragma once

#include "compiler/checker/checker.h"

typedef enum ClosureKind {
    CLOSURE_LAMBDA,    /* syntax */
    CLOSURE_SHORTHAND, /* syntax is the body, and `it` the parameter */
    CLOSURE_NAMED,     /* entity */
    CLOSURE_TYPED,     /* inner, held to `type`; with no inner, a parameter in the check at a definition */
} ClosureKind;

struct Closure {
    ClosureKind kind;
    Span span;
    Scope scope;
    const AstExpr *syntax;
    Entity *entity;
    Closure *inner;
    const Type *type;
    bool was_named, was_applied;
    uint32_t depth;    /* How many applications of it are under way. */
    bool is_recursive; /* That was reported, and it is applied no more. */
};

Value lambda_function(Checker *checker, const AstExpr *lambda);
Value shorthand_function(Checker *checker, const AstExpr *body);
Value named_function(Checker *checker, Entity *entity, Span span);
Value typed_function(Checker *checker, Closure *inner, const Type *type, Span span);

/* Stands for any value of a type of any kind, in a trial. */
Value placeholder_value(Checker *checker, const Type *type, Span span);

Value apply(Checker *checker, Closure *closure, size_t count, const Value *arguments, const Type *expected, Span span);
/* To each item or row of that type. The body has the type `result`, or is settled if that is NULL. */
IrLambda apply_to_each(Checker *checker, Closure *closure, const Type *item, const Type *result);
/* The same, but the body is left as it is. */
IrLambda apply_loosely(Checker *checker, Closure *closure, const Type *item, const Type *result);
/* To placeholders for the parameters of a function type. */
Value apply_in_trial(Checker *checker, Closure *closure, const Type *type, const Type *expected);
/* The types declared for the parameters of a function, or of the one that its shorthand gives, as those of a function
 * type. NULL for a bare lambda, and for a generic or overloaded function. */
const Type *stated_parameters(Checker *checker, Closure *closure);
/* Checks a typed function that may never be called. */
void try_function(Checker *checker, Closure *typed);

/* Finds the mistakes in an argument whose place is not known, which may be a lambda, shorthand or aggregates. */
void check_for_findings(Checker *checker, const AstExpr *expr);
/* The same for a function that its call did not get to apply. */
void check_closure_for_findings(Checker *checker, Closure *closure);
