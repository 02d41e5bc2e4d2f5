/* Where a pipeline's secrets are: in the arguments with which connectors and formats log in. */
#pragma once

#include "compiler/graph/graph.h"

/* As `ir_any`, over those arguments of the node, and over the constants, defaults and functions that they use. */
bool any_in_login(const Node *node, bool (*holds)(const IrExpr *expr, const void *context), const void *context);

bool param_may_be_secret(const Graph *graph, const IrGlobal *param);
