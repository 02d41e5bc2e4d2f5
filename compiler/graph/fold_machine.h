/* The inside of the folder: an interpreter of the IR over values in the runtime's own layout. */
#pragma once

#include <dflow/context.h>

#include "compiler/base/table.h"
#include "compiler/graph/fold.h"

struct Folder {
    df_arena *arena;
    Types *types;
    Table layouts; /* By type. */
    Table globals;
};

/* One computation. All that it makes lives in its context, and ends with it. */
typedef struct Machine {
    Folder *folder;
    df_context context;
    Table locals;
    size_t steps_left;
    FoldOutcome outcome; /* Why it stopped, once a function has returned NULL or false. */
    Span fault_span;
} Machine;

/* The value, which must not be changed, or NULL if the machine has stopped. */
const void *machine_evaluate(Machine *machine, const IrExpr *expr);
/* The same for a value that is only looked at, so that a variable keeps its ownership (see dflow/list.h). */
const void *machine_inspect(Machine *machine, const IrExpr *expr);
const void *machine_run_block(Machine *machine, const IrExpr *block);
const void *machine_global(Machine *machine, const IrGlobal *global);
/* Where the local's value is, which is NULL until it is bound. */
const void **machine_local(Machine *machine, const IrLocal *local);

/* These return NULL. */
void *machine_give_up(Machine *machine);
void *machine_fault(Machine *machine);
/* Says that a fault came through `span`. */
void machine_unwind(Machine *machine, Span span);

bool machine_spend(Machine *machine, size_t steps);
/* Spends a step on each part of a value that is about to be walked, for parts may be shared many times over. */
bool machine_spend_on(Machine *machine, const df_type *type, const void *value);

static inline const df_type *machine_layout(Machine *machine, const Type *type) {
    return fold_layout(machine->folder, type);
}

/* Zeroed. */
static inline void *machine_new(Machine *machine, const Type *type) {
    return df_arena_zeroed(&machine->context.arena, machine_layout(machine, type)->size);
}

static inline void *machine_copy(Machine *machine, const Type *type, const void *value) {
    return __builtin_memcpy(machine_new(machine, type), value, machine_layout(machine, type)->size);
}

/* Operations on operands that have all been computed. */
const void *machine_apply(Machine *machine, const IrExpr *expr, const void *const *operands);

/* The `@runtime` functions of stdlib/, from which fold_calls.cmake writes this list. It ends with a NULL symbol. */
typedef struct RuntimeCall {
    const char *symbol;
    bool (*run)(df_context *context, const void *const *arguments, void *result);
} RuntimeCall;
extern const RuntimeCall runtime_calls[];
