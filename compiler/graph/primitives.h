/* The operations on scalars: arithmetic, rounding and `as`. Each is one C expression, which the folder runs and the
 * emitter writes out, so the two cannot differ. */
#pragma once

#include <dflow/context.h>

#include "compiler/graph/ir.h"

typedef struct PrimitiveCall {
    const void *left, *right;
    int left_scale, right_scale, result_scale;
    void *result;
} PrimitiveCall;

typedef struct Primitive {
    /* Over `context` and the members of PrimitiveCall. If it faults it gives a bool; otherwise it gives the result. */
    const char *expression;
    const char *header;
    bool faults;
    bool (*run)(df_context *context, const PrimitiveCall *call);
} Primitive;

/* NULL if the expression is not such an operation. */
const Primitive *primitive_of(const IrExpr *expr);
