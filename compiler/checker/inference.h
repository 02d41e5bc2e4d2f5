/* Checks the arguments of a call against its parameters. Type arguments bind left to right, literals last. */
#pragma once

#include "compiler/checker/calls.h"

/* Sets the call's type arguments, and the value of each argument. False if one that is not data is missing. */
bool infer_call(Checker *checker, Call *call);

/* Whether an argument for a parameter of this type is the body of a function of `it`. */
bool takes_shorthand(const Type *parameter, const AstExpr *argument);
