/* The typed, first-order expressions that elaboration leaves. No generics, lambdas, overloads, default arguments or
 * implicit conversions remain. Operands are computed left to right. Nothing changes once it is built, so an expression
 * that declares no locals may be shared. */
#pragma once

#include <dflow/value.h>

#include "compiler/base/source.h"
#include "compiler/types/type.h"

typedef struct IrExpr IrExpr;
typedef struct IrStatement IrStatement;
typedef Vec(const IrExpr *) IrExprs;
typedef Vec(const IrStatement *) IrStatements;

typedef struct IrLocal {
    const char *name;
    const Type *type;
    uint32_t id;     /* Dense, from 0, over the whole graph. */
    bool is_mutable; /* A `var`, or state. */
    bool is_state;   /* Outlives the batch, so what is stored in it must be copied. */
} IrLocal;
typedef Vec(const IrLocal *) IrLocals;

/* A param or a constant: computed once, at launch. */
typedef struct IrGlobal {
    const char *name;
    const Type *type;
    uint32_t id; /* Its place among the graph's globals. */
    Span span;
    const IrExpr *value; /* A param's default, NULL if it has none. */
    bool is_param;
    const char *environment; /* The NAME of a param's default `env("NAME")`, whose `value` is NULL. */
    const char *documentation;
} IrGlobal;

typedef enum IrFunctionKind {
    IR_FUNCTION_DFLOW,   /* Has a body. */
    IR_FUNCTION_RUNTIME, /* `@runtime`: see dflow/context.h. */
    IR_FUNCTION_EXTERN,  /* The user's C. */
} IrFunctionKind;

/* One instance of a function, for one set of argument types. It sees only its parameters and the globals. */
typedef struct IrFunction {
    IrFunctionKind kind;
    const char *name;
    uint32_t id; /* Dense, from 0. */
    Span span;
    IrLocals parameters;
    const Type *result; /* `{}` if it returns nothing. */
    const IrExpr *body;
    const char *symbol; /* The name in C of the other two kinds. */
    const char *header; /* That declares a runtime function: "dflow/strings.h". */
    bool faults;        /* Of a runtime function. */
    const char *c_path; /* The file of an extern one, from the working directory. */
} IrFunction;

/* The comments name the operands. */
typedef enum IrKind {
    IR_CONSTANT, /* A scalar, in `constant`. */
    IR_NULL,
    IR_LOCAL,
    IR_GLOBAL,
    IR_RECORD, /* Each field, in the type's order. */
    IR_LIST,   /* Each item. */
    IR_MAP,    /* Key, value, key, value... */

    IR_FIELD, /* Record; which one is in `field`. */
    IR_INDEX, /* List and int, which faults out of range; or map and key, which gives an optional. */

    IR_SOME,     /* Value, made optional. */
    IR_IS_NULL,  /* Optional. */
    IR_UNWRAP,   /* Optional; faults on null. */
    IR_NARROWED, /* Optional that is known not to be null. */
    IR_COALESCE, /* Optional, fallback of the result's type. The fallback is computed only if needed. */
    IR_TRY,      /* Value of the result's type, which is optional: null if it faults. */

    IR_IF, /* Condition, then, else. These three compute only what they need. */
    IR_AND,
    IR_OR,
    IR_NOT,

    /* Both operands have the same kind, though decimals may differ in scale. The exceptions are the mixtures of
     * timestamp, duration and int that the language allows. `int / int` and `duration / duration` give a float. */
    IR_NEGATE,
    IR_ADD,
    IR_SUBTRACT,
    IR_MULTIPLY,
    IR_DIVIDE,
    IR_QUOTIENT, /* `div` */
    IR_REMAINDER,
    IR_ABS,
    IR_FLOOR,
    IR_CEIL,
    IR_ROUND, /* Number, digits. The type stays, as for the three above. */

    /* Both operands have the same type, but two plain decimals may differ in scale. Every type is ordered here: records
     * and lists item by item, maps by their sorted entries, null last. */
    IR_EQUAL,
    IR_NOT_EQUAL,
    IR_LESS,
    IR_LESS_EQUAL,
    IR_GREATER,
    IR_GREATER_EQUAL,
    IR_CONTAINS, /* Item or key, list or map. */

    IR_CONVERT, /* Value, not optional: between numbers, to and from string, from json. To json is `toJson`'s value. */
    IR_CONCAT,  /* Strings. */
    IR_HASH,    /* Value of any type: 64 well-mixed bits as an int, the same for equal values on every run. */

    IR_LENGTH, /* List or map. */
    IR_KEYS,   /* Map. */
    IR_VALUES,
    IR_UNSORTED_KEYS, /* In whatever order is cheapest, for the library where order cannot matter. */
    /* List, body: the body is computed with `local` bound to each item. */
    IR_EACH_MAP,
    IR_EACH_FILTER,
    IR_EACH_FLAT_MAP,
    IR_EACH_SORT_BY,

    IR_CALL,  /* Each argument of `function`. */
    IR_LET,   /* Value, body: the body is computed with `local` bound to the value. */
    IR_BLOCK, /* Runs `statements` until a return. A block of type `{}` may also just end. */
    IR_FAULT, /* Message. Has any type, and never gives a value. */

    /* Of the row being handled. They stand only in a node's own expressions and handlers, not in an IrFunction. */
    IR_ROW_TIME,     /* A timestamp; the same for all rows of a stream that has no event time. */
    IR_ROW_POSITION, /* An int that orders rows by split name, then place in the split; 0 for rows that have none. */
} IrKind;

struct IrExpr {
    IrKind kind;
    const Type *type;
    Span span;
    IrExprs operands;
    union {
        union {
            bool boolean;
            int64_t integer; /* Also a timestamp or a duration. */
            double real;
            df_decimal decimal;
            df_str text;
        } constant;
        const IrLocal *local;
        const IrGlobal *global;
        size_t field;
        const IrFunction *function;
        IrStatements statements;
    };
};

/* A place is a mutable IR_LOCAL under any number of IR_FIELD, IR_INDEX and IR_NARROWED. As the whole place of an
 * assignment, an IR_INDEX of a map adds the key, and the value has the map's item type. */
typedef enum IrStatementKind {
    IR_DECLARE,  /* local = value */
    IR_ASSIGN,   /* place = value */
    IR_PUSH,     /* push(place, value) */
    IR_REMOVE,   /* remove(place, value) */
    IR_EVALUATE, /* value, for its faults */
    IR_BRANCH,   /* if value { body } else { otherwise } */
    IR_FOR,      /* for local in value { body }, over the list as it was at the start */
    IR_RETURN,   /* Gives the innermost IR_BLOCK its value. */
    IR_EFFECT,   /* effect(value); only in the handlers of a user's operator. */
} IrStatementKind;

typedef enum IrEffect {
    IR_EMIT,
    IR_SET_TIMER,
    IR_CANCEL_TIMER,
    IR_SET_CLOCK_TIMER,
    IR_CLEAR_STATE, /* Has no value. */
} IrEffect;

struct IrStatement {
    IrStatementKind kind;
    IrEffect effect;
    Span span;
    const IrLocal *local;
    const IrExpr *place, *value;
    IrStatements body, otherwise;
};

/* What an operator computes from a row. It sees only that row and the globals. */
typedef struct IrLambda {
    const IrLocal *parameter;
    const IrExpr *body;
} IrLambda;
