#include "compiler/graph/secrets.h"

#include <string.h>

#include <dflow/buffer.h>

#include "compiler/base/words.h"
#include "compiler/graph/walk.h"

typedef struct Search {
    bool (*holds)(const IrExpr *expr, const void *context);
    const void *context;
    df_buffer *followed; /* Of const IrExpr *. */
} Search;

static bool holds_here_or_beyond(const IrExpr *expr, const void *context) {
    const Search *search = context;
    if (search->holds(expr, search->context)) return true;
    const IrExpr *beyond = expr->kind == IR_GLOBAL ? expr->global->value
                           : expr->kind == IR_CALL ? expr->function->body
                                                   : NULL;
    for (size_t i = 0; beyond && i < search->followed->size / sizeof beyond; i++)
        if (((const IrExpr **)search->followed->data)[i] == beyond) return false;
    if (beyond) df_buffer_append(search->followed, &beyond, sizeof beyond);
    return ir_any(beyond, holds_here_or_beyond, search);
}

static bool any_in_secrets(const Builtin *call, const Search *search) {
    vec_each (argument, call->arguments) {
        bool is_secret = call->secrets && words_include(call->secrets, argument->name, strlen(argument->name));
        if (is_secret && ir_any(argument->value, holds_here_or_beyond, search)) return true;
    }
    return false;
}

bool any_in_login(const Node *node, bool (*holds)(const IrExpr *expr, const void *context), const void *context) {
    df_buffer followed = {0};
    Search search = {holds, context, &followed};
    bool is_found = any_in_secrets(&node->call, &search) || any_in_secrets(&node->format, &search);
    df_buffer_free(&followed);
    return is_found;
}

static bool is_global(const IrExpr *expr, const void *global) {
    return expr->kind == IR_GLOBAL && expr->global == global;
}

bool param_may_be_secret(const Graph *graph, const IrGlobal *param) {
    vec_each (node, graph->nodes)
        if (any_in_login(*node, is_global, param)) return true;
    return false;
}
