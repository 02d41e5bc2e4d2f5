/* What is known not to be null. A fact is about a name or a field path, and `task->facts` are those that hold at the
 * place being checked. Lists of facts never change, so going back to an earlier state is an assignment. */
#pragma once

#include "compiler/checker/checker.h"

typedef struct Fact Fact;

/* `facts`, and that `path` and all before its `?.` are not null. Unchanged if `path` is no name or field path. */
const Fact *facts_with(Checker *checker, const Fact *facts, const AstExpr *path);
/* Those in both. */
const Fact *facts_in_common(Checker *checker, const Fact *first, const Fact *second);

/* `value`, which is that of `path`, without its `?` if it is known not to be null. */
const IrExpr *narrow(Checker *checker, const AstExpr *path, const IrExpr *value);

void forget_place(Checker *checker, const AstExpr *place);
/* What a loop's body may assign is not known even at its start. */
void forget_assigned_in(Checker *checker, const AstBlock *block);
void forget_state(Checker *checker);
