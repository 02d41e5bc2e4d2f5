#include "compiler/graph/graph.h"

#include <string.h>

const IrExpr *builtin_argument(const Builtin *builtin, const char *name) {
    vec_each (argument, builtin->arguments) {
        if (strcmp(argument->name, name) == 0) return argument->value->kind == IR_NULL ? NULL : argument->value;
    }
    return NULL;
}

bool builtin_is(const Builtin *builtin, const char *name) { return builtin->name && strcmp(builtin->name, name) == 0; }
