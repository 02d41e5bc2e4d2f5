/* Calls of functions, aggregators, operators and built-ins. */
#pragma once

#include "compiler/checker/checker.h"

/* An argument as it was written. */
typedef struct Actual {
    AstName name;
    Span span;
    const AstExpr *syntax;
    Value value;
    bool is_checked; /* `value` is set. */
    bool is_default;
} Actual;
typedef Vec(Actual) Actuals;

typedef struct Call {
    Entity *callee;
    Span span;
    const AstExpr *syntax; /* NULL for the call of a function that was passed by name. */
    Actuals actuals;
    const Type *expected;

    /* Set by `bind_call`. */
    const struct Intrinsic *intrinsic;
    size_t mistakes; /* The checker's count when the call began. */
    const Type **type_arguments;
    Actual *arguments; /* One for each parameter, with its value converted; then any more of a variadic call. */
    size_t argument_count;
} Call;

Value check_call(Checker *checker, const AstExpr *expr, const Type *expected);
Value call_entity(Checker *checker, Call call);
const IrExpr *call_library(Checker *checker, const char *name, Span span, size_t count, const IrExpr *const *arguments);

Actuals actuals_of(Checker *checker, AstEntries entries);

/* Chooses the overload, checks the arguments and infers the type arguments. False if the call cannot go on; the
 * arguments have then been searched for other mistakes. */
bool bind_call(Checker *checker, Call *call);
/* Searches what was not checked for mistakes, and gives an error. */
Value abandon_call(Checker *checker, Call *call);

static inline bool call_is_broken(const Checker *checker, const Call *call) {
    return checker->mistakes != call->mistakes;
}
static inline const char *callee_name(const Call *call) { return call->callee->ast->name.text; }
static inline const AstParameter *call_parameter(const Call *call, size_t i) {
    return &call->callee->ast->parameters.items[i];
}
/* NULL if the callee has no such parameter. */
Actual *call_argument(const Call *call, const char *name);
