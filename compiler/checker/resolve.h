/* From the syntax of types to types. */
#pragma once

#include "compiler/base/words.h"
#include "compiler/checker/checker.h"

const Type *resolve_type(Checker *checker, const AstType *syntax);
/* The same, where a stream or a function would be a mistake. */
const Type *resolve_data_type(Checker *checker, const AstType *syntax);

/* With the constraints, and with those that start with `_`, which only the library may use. */
void add_builtin_type_names(df_arena *arena, Words *names);

/* Makes the entity's type variables, which must be the type arguments of the current expansion, and its signature. */
void resolve_signature(Checker *checker, Entity *entity);

/* With each variable replaced by the argument at its place, or by the error type where that is NULL. */
const Type *instantiate_type(Checker *checker, const Type *type, const Type *const *arguments);
