/* What the files that write expressions and statements share. Each function that takes an IrExpr writes the statements
 * that it needs, and returns a C expression without effects that can stand before `.field`.
 *
 * Computing an expression changes no variable that is declared outside it, so such a C expression is good until the
 * statement that it belongs to stores something. */
#pragma once

#include <limits.h>

#include "compiler/emit_c/expr.h"
#include "compiler/emit_c/shapes.h"
#include "compiler/emit_c/writer.h"

/* The user's name for a value, and the variable of that name if computing the value declared one. */
typedef struct Hint {
    const char *name, *variable;
} Hint;

/* A return from a function, which is written once it is known whether the function can fault. */
typedef struct Return {
    Line *mark;
    const char *value;
} Return;

typedef struct Block {
    bool is_function;
    Vec(Return) returns;
    const char *result; /* Otherwise returns set this, unless it is NULL, and jump to `end`. */
    Label end;
    int depth; /* How many blocks are around its statements, counting itself. State has depth 0. */
    int shares_from;
} Block;

enum { SHARES_NOTHING = INT_MAX };

typedef struct Scope {
    Emitter *out;
    Span place; /* The innermost that the user wrote. Has no file inside a library function. */
    Label *fault;
    Block *block;
    bool is_unfoldable; /* Inside a constant expression that the folder could not compute. */

    /* What becomes of the value. If it may outlast a change to variables of depth `shares_from` or more, those that it
     * reads must give up ownership (see dflow/list.h). If it is stored in `state`, it must live in the state's arena.
     */
    int shares_from;
    const IrLocal *state;
    Hint *hint;
} Scope;

typedef struct Binding {
    const char *place;
    int depth;
} Binding;

/* expr.c */
Scope scope_new(Emitter *out, Span place);
/* Moves `place` to the span, if the user wrote it. */
void scope_enter(Scope *scope, Span span);
/* For a value that is looked at and then forgotten. */
Scope scope_inside(const Scope *scope);
Binding *binding_of(Emitter *out, const IrLocal *local);
const char *write_value(const Scope *scope, const IrExpr *expr);
const char *write_operand(const Scope *scope, const IrExpr *expr, size_t index);
/* As a name, a path or a literal, which is cheap to repeat. */
const char *write_simple_operand(const Scope *scope, const IrExpr *expr, size_t index);
const char *make_simple(Emitter *out, const Type *type, const char *name, const char *value);
/* Declares the variable for the scope's value. It has no initial value if `value` is NULL. */
const char *declare_result(const Scope *scope, const Type *type, const char *name, const char *value);
/* For a call that sets it unless it faults. It starts as zero, since GCC may warn that it is read unset. */
const char *declare_out_result(const Scope *scope, const Type *type, const char *name);
/* Passes on the fault if `call` is false, or always if it is NULL. */
void write_check(const Scope *scope, const char *call);
const char *c_some(Emitter *out, const Type *optional, const char *value);
const char *c_null(Emitter *out, const Type *optional);
/* Stands for a value that is never read, or for one of the type `{}`. */
const char *c_zero(Emitter *out, const Type *type);

/* constants.c */
/* NULL unless the expression is better written as its value. May set `is_unfoldable`. */
const char *write_folded(Scope *scope, const IrExpr *expr);

/* scalars.c */
const char *write_primitive(const Scope *scope, const IrExpr *expr);
const char *write_conversion(const Scope *scope, const IrExpr *expr);
const char *write_comparison(const Scope *scope, const IrExpr *expr);
const char *write_concat(const Scope *scope, const IrExpr *expr);

/* choices.c */
/* Opens an `if`, and returns true. `above` is NULL, or a line `} else {` whose block will hold only this `if`: where
 * nothing has come between, that line becomes `} else if` instead, and no block is opened. */
bool open_if(Emitter *out, const char *condition, Line *above);
const char *write_if(const Scope *scope, const IrExpr *expr);
const char *write_logic(const Scope *scope, const IrExpr *expr);
const char *write_coalesce(const Scope *scope, const IrExpr *expr);
const char *write_try(const Scope *scope, const IrExpr *expr);

/* collections.c */
const char *write_list(const Scope *scope, const IrExpr *expr);
const char *write_map(const Scope *scope, const IrExpr *expr);
const char *write_contains(const Scope *scope, const IrExpr *expr);
const char *write_listing(const Scope *scope, const IrExpr *expr);
const char *write_each(const Scope *scope, const IrExpr *expr);
/* Opens a loop over a `df_list` and returns the name of its index. */
const char *open_loop(Emitter *out, const char *list);

/* places.c */
/* The local that a chain of fields, indexes and unwrappings starts from, or NULL. */
const IrLocal *root_of(const IrExpr *expr);
const char *write_access(const Scope *scope, const IrExpr *expr);
/* Gives up ownership of the lists and maps whose heads are part of `place`. */
void write_disown(Emitter *out, const Type *type, const char *place);
/* IR_ASSIGN, IR_PUSH or IR_REMOVE. */
void write_store(const Scope *scope, const IrStatement *statement);

/* statements.c */
const char *write_block(const Scope *scope, const IrExpr *expr);
/* Computes a value, and binds `local` to it in a variable. With `may_alias`, a simple value needs none. */
void write_binding(const Scope *scope, const IrLocal *local, const IrExpr *value, bool may_alias);
void write_statements(const Scope *scope, IrStatements statements, bool ends_block);

/* functions.c */
const char *write_call(const Scope *scope, const IrExpr *expr);
