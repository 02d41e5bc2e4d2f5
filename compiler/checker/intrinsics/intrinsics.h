/* Built-ins that stdlib/ declares with `@intrinsic("name")`: those that have a computed type, or become a kind of IR or
 * of node. The declaration gives their parameters and defaults, and a function here gives the rest. */
#pragma once

#include "compiler/checker/calls.h"

typedef enum IntrinsicTrait {
    IS_VARIADIC = 1 << 0,
    TYPES_ITSELF = 1 << 1,     /* Its arguments are not converted, and may be loose. */
    CHECKS_ARGUMENTS = 1 << 2, /* They are not even checked. */
    TAKES_WINDOWED = 1 << 3,
    TAKES_SINK = 1 << 4,
    READS_SOURCE_ROWS = 1 << 5, /* Its type argument is the type that the `source` declares. */
} IntrinsicTrait;

typedef struct Intrinsic {
    const char *name; /* NULL at the end of a table. */
    Value (*elaborate)(Checker *checker, Call *call);
    int kind; /* The IrKind, IrEffect or NodeKind, for a function that serves several. */
    unsigned traits;
} Intrinsic;

extern const Intrinsic VALUE_INTRINSICS[], HANDLER_INTRINSICS[], STREAM_INTRINSICS[], AGGREGATE_INTRINSICS[],
    JOIN_INTRINSICS[], CONNECTOR_INTRINSICS[];

/* NULL if the entity is not one. */
const Intrinsic *find_intrinsic(const Entity *entity);

static inline bool intrinsic_has(const Intrinsic *intrinsic, IntrinsicTrait trait) {
    return intrinsic && intrinsic->traits & trait;
}

/* Whether the callee takes this value as it is. It applies functions itself, and leaves keys to the graph's rules. */
bool intrinsic_takes(const Call *call, const Type *parameter, Value value);

static inline const IrExpr *data_argument(const Call *call, size_t i) { return call->arguments[i].value.ir; }
static inline Stream *stream_argument(const Call *call, size_t i) { return call->arguments[i].value.stream; }
static inline Closure *function_argument(const Call *call, size_t i) { return call->arguments[i].value.closure; }

/* Reports unless `body` gives something to sort by. Nulls are allowed, and go last. */
void require_sortable(Checker *checker, const IrExpr *body);
/* The type of the items of the list that `body` gives; an error, after reporting it, if it gives something else. */
const Type *require_list(Checker *checker, const IrExpr *body);
/* Whether results may follow those that the window gave when it closed. */
bool allows_lateness(const Node *window);
