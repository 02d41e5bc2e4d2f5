/* Computes expressions at compile time, with the runtime's own arithmetic and library, so both give the same value. */
#pragma once

#include "compiler/graph/graph.h"

typedef enum FoldOutcome {
    FOLD_VALUE,
    FOLD_UNKNOWN, /* It needs a param, a row or the user's C, or would take too long. */
    FOLD_FAULT,
} FoldOutcome;

typedef struct Folded {
    FoldOutcome outcome;
    const IrExpr *value; /* Built from IR_CONSTANT, IR_NULL, IR_SOME, IR_RECORD, IR_LIST and IR_MAP alone. */
    const char *fault;
    Span fault_span;
} Folded;

/* Remembers the value of each global. */
typedef struct Folder Folder;

Folder *folder_new(df_arena *arena, Types *types);
/* From now on the param is known. `value` is in the runtime's layout, and is kept; NULL stands for its default. */
void folder_set_param(Folder *folder, const IrGlobal *param, const void *value);
Folded fold(Folder *folder, const IrExpr *expr);

/* The value as the runtime lays it out, or NULL if `fold` would give none or its weight is above `most_weight`. A value
 * weighs 1 for each scalar, list and map in it, and 1 more for each FOLD_BYTES_PER_WEIGHT of text. */
const void *fold_value(Folder *folder, const IrExpr *expr, size_t most_weight);
enum { FOLD_BYTES_PER_WEIGHT = 16 };

/* That layout. */
const df_type *fold_layout(Folder *folder, const Type *type);
/* The record { key, value } that a map holds in it. */
const Type *map_entry_type(Types *types, const Type *map);
