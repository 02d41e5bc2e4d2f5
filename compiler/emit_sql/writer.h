/* What all of the emitter shares: values as SQL, the forms that make them, and the scopes that give them dflow's order
 * of evaluation.
 *
 * SQL computes what it likes, when it likes, and has no `try`. So an operation that can fault is written as a guard,
 * which says when it would, and a value that is safe past the guard. Guards and shared values gather in the open scope,
 * and closing it wraps them around its result. A guard raises an error; but inside a `try` it gives NULL, and the
 * result is then tentative. */
#pragma once

#include "compiler/base/table.h"
#include "compiler/emit_sql/dialects/dialect.h"

typedef struct Sql {
    const char *text;
    const Type *type;         /* NULL for a piece of syntax, which is put in as it is. */
    const IrExpr *constant;   /* Its value, if that is known. */
    const struct Sql *fields; /* Of a record that was put together from them. */
    bool is_column;           /* Or a field of one. */
    bool is_case;             /* The whole text is one CASE. */
    bool awaits_params;       /* It will be a constant once they are known. */
    bool may_fault;
    bool is_tentative; /* NULL stands for a fault, so an optional is boxed in a record { value }. */
} Sql;

typedef Vec(Sql) Sqls;

typedef struct Writer {
    df_arena *arena;
    const Dialect *dialect;
    SqlRequest request;
    Types *types;
    const Type *boolean, *integer, *real, *string;
    Diags *diags;

    Span span; /* Of the innermost thing that the user wrote. */
    struct Scope *scope;
    int try_depth;
    Sqls locals; /* By id. */
    Sql row_time;
    size_t name_count, lambda_count, fault_count, written_bytes;
    bool is_too_long;
    Table field_names; /* By type. */

    Vec(struct Query *) queries;
    Vec(struct Query *) read_queries; /* By the one that is being made. */
    Table query_names;
} Writer;

#define TEXT(writer, ...) df_arena_printf((writer)->arena, __VA_ARGS__)
const char *join_words(Writer *writer, Words words, const char *separator);

/* Reports that the engine cannot do `what`, at the present span. The result stands in for a value of that type. */
DF_PRINTF(3) Sql sql_refuse(Writer *writer, const Type *type, const char *format, ...);

/* Counts towards the limit on all that is written, which keeps functions that call each other from running away. */
void sql_spend(Writer *writer, size_t bytes);
/* Reports that the limit is passed. Nothing more is written. */
Sql sql_refuse_length(Writer *writer);

/* names.c */

/* Quoted if need be. */
const char *sql_identifier(Writer *writer, const char *name);
/* A field under its own name, as in a file that the engine reads or writes. */
const char *sql_column_in_file(Writer *writer, const Type *record, size_t field);
/* Lower-case letters, digits and `_`, from any name. */
const char *sql_plain_name(df_arena *arena, const char *name);
/* For a column or parameter of the emitter's own. It is like no other name, whatever the stem. */
const char *sql_new_name(Writer *writer, const char *stem);
const char *sql_field_name(Writer *writer, const Type *record, size_t field);
const char *sql_type(Writer *writer, const Type *type);
/* The same, with text in the place of each decimal. */
const char *sql_type_without_decimals(Writer *writer, const Type *type);
/* A map is its list of entries. */
const Type *sql_item_type(Writer *writer, const Type *collection);
const Type *sql_record_type(Writer *writer, size_t count, const Sql *fields, const char *const *names);

/* literals.c */

static inline Sql sql_syntax(const char *text) { return (Sql){.text = text}; }
static inline Sql sql_value(const char *text, const Type *type) { return (Sql){.text = text, type}; }
Sql sql_column(const char *name, const Type *type);
Sql sql_null(Writer *writer, const Type *type);
Sql sql_int(Writer *writer, int64_t value);
/* Digits alone, for where something else settles the type. */
Sql sql_number(Writer *writer, int64_t value);
/* An int literal as digits alone, and any other value as it is. */
Sql sql_bare(Writer *writer, Sql value);
Sql sql_string(Writer *writer, const char *text);
Sql sql_literal(Writer *writer, const IrExpr *constant);
Sql sql_list(Writer *writer, const Type *type, size_t count, const Sql *items);
Sql sql_record(Writer *writer, const Type *type, const Sql *fields);
Sql sql_field(Writer *writer, Sql record, size_t field);
/* The constant, or NULL: it is null, awaits params, or depends on the row, which is refused. */
const IrExpr *sql_require_constant(Writer *writer, Sql value, const char *what);
/* NULL likewise. */
const char *sql_require_text(Writer *writer, Sql value, const char *what);

/* forms.c */

/* In a form, `$1` to `$9` are the operands, `$T` is the result's type, `$x` and `$y` are new names, and `$$` is `$`.
 * Operands get the parentheses that they need, and a long one that is used twice is shared. */
Sql sql_form(Writer *writer, const Type *type, const char *form, size_t count, const Sql *operands);
#define SQL(writer, type, form, ...) \
    sql_form(writer, type, form, DF_COUNT(((const Sql[]){__VA_ARGS__})), (const Sql[]){__VA_ARGS__})
#define SYNTAX(writer, form, ...) SQL(writer, NULL, form, __VA_ARGS__).text

/* The end of the word, quoted text or other byte at `at`. */
const char *sql_token_end(const Writer *writer, const char *at);

/* A lambda's parameter. */
Sql sql_parameter(Writer *writer, const char *name, const Type *type);
Sql sql_lambda(Writer *writer, Sql parameter, Sql body);
/* The list of what `body` gives with `parameter` bound to each item. */
Sql sql_transform(Writer *writer, Sql list, Sql parameter, Sql body);

/* scope.c */

void sql_open(Writer *writer);
bool sql_scope_has_guards(const Writer *writer);
Sql sql_close(Writer *writer, Sql result);

/* Gives a value that is cheap to repeat. */
Sql sql_share(Writer *writer, Sql value);
/* The same, and its faults happen even if it is not used. */
Sql sql_bind(Writer *writer, const char *name, Sql value);
void sql_guard(Writer *writer, Sql faults, const char *message);
void sql_fault(Writer *writer, const char *message);
/* For a value that the engine would get wrong. `try` does not catch this. */
void sql_limit(Writer *writer, Sql is_beyond, const char *what);
/* An operation that raises an error by itself. The form `faults` says when, which only a `try` needs to know. */
Sql sql_raising(Writer *writer, const Type *type, const char *form, const char *faults, Sql left, Sql right);

Sql sql_as_tentative(Writer *writer, Sql value);
/* Guards against the fault that a tentative value may stand for, and gives the value. Any other is given as it is. */
Sql sql_settle(Writer *writer, Sql value);
/* The type that holds a tentative value, and the value out of one that is not NULL. */
const Type *sql_tentative_type(Writer *writer, const Type *type);
Sql sql_unbox(Writer *writer, Sql boxed, const Type *type);
/* Both ways are results of `sql_close`. */
Sql sql_choose(Writer *writer, Sql condition, Sql then, Sql otherwise);
