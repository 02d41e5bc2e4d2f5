#include "compiler/graph/graph.h"

#include <string.h>

const IrExpr *builtin_argument(const Builtin *builtin, const char *name) {
    vec_each (argument, builtin->arguments) {
        if (strcmp(argument->name, name) == 0) return argument->value->kind == IR_NULL ? NULL : argument->value;
    }
    return NULL;
}

const char *node_weakness(const Node *node) {
    if (node->kind == NODE_SOURCE && !node->traits.replayable) return "cannot read its rows again after a crash";
    if (node->kind == NODE_SINK && !node->traits.transactional) return "may write rows again after a crash";
    return NULL;
}
