#include "compiler/checker/limits.h"

#include "compiler/base/limits.h"
#include "compiler/checker/findings.h"

static const char *with_commas(Checker *checker, int number) {
    if (number < 1000) return df_arena_printf(checker->arena, "%d", number);
    return df_arena_printf(checker->arena, "%s,%03d", with_commas(checker, number / 1000), number % 1000);
}

static bool refuse(Checker *checker, Span span, const char *message, int limit, const char *hint) {
    const Expansion *expansion = checker->scope.expansion;
    for (const Expansion *each = expansion; each && each->use.file; each = each->outer) span = each->use;
    checker->scope.expansion = NULL;
    diag_hint(report(checker, RULE_SYNTAX, span, message, with_commas(checker, limit)), "%s", hint);
    checker->scope.expansion = expansion;
    checker->is_exhausted = true;
    return false;
}

bool spend_nodes(Checker *checker, size_t count, Span span) {
    checker->expanded += count;
    if (checker->expanded <= LIMIT_NODES && !checker->is_exhausted) return true;
    return refuse(checker, span, "the program grows past the limit of %s nodes after expansion", LIMIT_NODES,
                  "generics and functions over streams or functions are copied at each use: use them fewer times");
}

bool type_is_within_limits(Checker *checker, const Type *type, Span span) {
    if (type->size > LIMIT_NODES) {
        return refuse(checker, span, "this type grows past the limit of %s nodes after expansion", LIMIT_NODES,
                      "hold repeated parts in a list");
    }
    if (type->depth <= LIMIT_NESTING) return true;
    return refuse(checker, span, "this type passes the limit on nesting, which is %s", LIMIT_NESTING,
                  "flatten the records and lists inside it");
}

bool descend(Checker *checker, Span span) {
    if (checker->is_exhausted) {
        checker->mistakes++;
        return false;
    }
    if (checker->task->is_expanding && !spend_nodes(checker, 1, span)) return false;
    if (checker->depth > LIMIT_TREE_DEPTH) {
        return refuse(checker, span, "declarations depend on each other past the limit of %s levels", LIMIT_TREE_DEPTH,
                      "put declarations before those that use them");
    }
    checker->depth++;
    return true;
}
