/* What a name means. Locals hide a file's names, which hide the library's; but in a call only a function hides. */
#pragma once

#include "compiler/checker/checker.h"

/* Both are NULL for an unknown name. */
typedef struct Meaning {
    const Binding *binding;
    Entity *entity;
} Meaning;

Meaning find_value(const Checker *checker, const char *name);
Meaning find_callee(const Checker *checker, const char *name);
Entity *find_alias(const Checker *checker, const char *name);
Entity *find_in_library(const Checker *checker, const char *name);

bool is_callable(const Entity *entity);
/* That, or a `let` of a function. Judged without checking it, so that `let window = rows |> window(...)` is no cycle.
 */
bool looks_like_function(const Entity *entity);

/* Adds a name to the current scope. */
Binding *bind_name(Checker *checker, AstName name, Value value, bool is_broken);

typedef enum NameUse { USED_AS_VALUE, USED_AS_FUNCTION, USED_AS_TYPE } NameUse;

/* `nearest` may have been offered names that no scope holds. */
void report_unknown_name(Checker *checker, AstName name, NameUse use, df_nearest nearest);

/* The value of a name in an expression. */
Value use_meaning(Checker *checker, Meaning meaning, AstName name);
