/* What a type must be to stand for a type parameter, or to be a key. */
#pragma once

#include "compiler/checker/checker.h"

typedef struct Constraint {
    const char *name; /* NULL at the end. */
    uint32_t trait, implied;
    const char *meaning;
} Constraint;

extern const Constraint CONSTRAINTS[];

/* Reports `bad-key` unless values of this type may be keys. */
void require_key(Checker *checker, const Type *type, Span span);
/* Reports unless `type` meets the constraint of `owner`'s `variable`, whose record, if it has one, is `fields`. */
void require_constraint(Checker *checker, const Entity *owner, const Type *variable, const Type *fields,
                        const Type *type, Span span);
