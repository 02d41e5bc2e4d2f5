/* Declarations are checked when first used, so they may stand in any order. */
#pragma once

#include "compiler/checker/checker.h"

/* Checks the entity if that has not been done. False if nothing is known of it: it could not be parsed, or it is being
 * checked, which is reported at `use` as a cycle. Using one with a mistake in it counts as a mistake. */
bool require_entity(Checker *checker, Entity *entity, Span use);

/* What to go back to. */
typedef struct Entered {
    Scope scope;
    bool was_expanding;
} Entered;

/* Goes to the scope at the top of the entity's body. */
Entered enter_expansion(Checker *checker, const Entity *entity, const Type **type_arguments, Span use);
void leave_expansion(Checker *checker, Entered entered);

/* Whether new nodes join the graph. */
static inline bool is_building(const Checker *checker) {
    return checker->task->declaration && !checker->task->is_trial;
}
