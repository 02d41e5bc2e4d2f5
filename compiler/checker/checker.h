/* The state of one elaboration. Checking and elaborating are one pass: an expression is typed, and gives a Value, which
 * is IR for data and is known now for streams, functions and settings.
 *
 * A mistake gives a finding and a value of the error type, which fits everything. `mistakes` counts the findings and
 * each use of something that had one, so whatever was made while it rose is unsound and stays out of the graph. */
#pragma once

#include "compiler/base/diag.h"
#include "compiler/base/table.h"
#include "compiler/graph/graph.h"
#include "compiler/syntax/ast.h"
#include "compiler/types/static_type.h"

typedef struct Closure Closure;
typedef struct Entity Entity;
typedef struct Setting Setting;
typedef struct Stream Stream;

typedef enum ValueKind {
    VALUE_DATA,
    VALUE_FUNCTION,
    VALUE_STREAM,
    VALUE_SINK,
    VALUE_FORMAT,
    VALUE_WINDOW,
    VALUE_ABSENT, /* A function that a built-in may be given, and was not. */
} ValueKind;

typedef struct Value {
    ValueKind kind;
    union {
        const IrExpr *ir;
        Closure *closure;
        Stream *stream;
        const Setting *setting;
    };
} Value;

static inline Value data_value(const IrExpr *ir) { return (Value){VALUE_DATA, .ir = ir}; }
static inline bool value_is_error(Value value) { return value.kind == VALUE_DATA && type_is_error(value.ir->type); }

/* A file, or the whole library. Its tables hold its own entities and those that it imports. */
typedef struct Module {
    const AstFile *ast;
    Table values, types;
    Vec(Entity *) entities, imported;
    bool is_library;
    bool may_lack_names; /* An import failed, so an unknown name need not be another mistake. */
} Module;

typedef struct Signature {
    const Type **variables, **parameters;
    const Type *result; /* NULL if it is inferred. */
} Signature;

typedef enum Progress { UNCHECKED, BEING_CHECKED, CHECKED } Progress;

/* A declaration, and what checking it has found. */
struct Entity {
    const AstDeclaration *ast;
    const Module *module;
    Entity *next_overload;
    Progress progress;
    bool is_broken;

    Value value;      /* Of a param, `let`, source or sink. */
    const Type *type; /* Of an alias without parameters. */
    Signature signature;
    bool is_inlined; /* It takes or gives something that is not data. */
    bool is_staged;  /* It builds part of the graph or a function, so its data arguments cannot be locals. */
    Table instances; /* By type arguments. */
};

/* A local name. */
typedef struct Binding {
    const struct Binding *outer;
    AstName name;
    Value value;
    bool is_mutable, is_broken;
    bool was_read;
} Binding;

/* One use of a declaration whose body is being checked for that use. */
typedef struct Expansion {
    const struct Expansion *outer;
    const Entity *entity;
    const Type **type_arguments;
    Span use;    /* Has no file for the check at the definition. */
    Span blamed; /* The use at which its findings stand. Has no file if they stand in the body. */
} Expansion;

/* What the names at some place in the source mean. A lambda keeps its own. */
typedef struct Scope {
    const Module *module;
    const Binding *bindings;
    const Expansion *expansion;
    struct Handler *handler;         /* Inside `on ... { }`. */
    struct Aggregating *aggregating; /* Where an aggregator may be called. */
} Scope;

/* The work on one declaration, or on one instance of a function. */
typedef struct Task {
    struct Task *outer;
    Entity *entity;
    size_t mistakes;                /* The checker's count when it began. */
    const Declaration *declaration; /* What new nodes stand in. NULL where they do not join the graph. */
    const Type *source_row;         /* In a source, until its connector takes it. */

    struct Instance *instance;
    const struct Fact *facts; /* See narrowing.h. */
    struct CallStatement *statement;
    Vec(Stream *) streams_used; /* Made or named. */
    bool is_trial;              /* Only types and findings are wanted: the IR is thrown away. */
    bool is_expanding;          /* What is checked counts towards LIMIT_NODES. */
} Task;

typedef struct Checker {
    df_arena *arena;
    Types *types;
    Diags *diags;
    Graph *graph;
    struct Editor *editor; /* NULL but in `dflow lsp`. */

    Module library;
    const Module *root;
    Vec(Module *) modules;
    Table modules_by_path, uids;
    Table local_names; /* All that were ever bound, so that other names need no search of the scope. */

    Scope scope;
    Task *task;

    Vec(const Entity *) mentioned; /* Meant by a declaration that could not use them. */
    Vec(Closure *) untyped_lambdas;
    bool lost_a_stream; /* A pipeline starts with an unknown name, so any stream may be the one meant. */

    size_t mistakes, expanded, depth;
    bool is_exhausted; /* A limit was passed, and nothing more is checked. */
    uint32_t local_count, function_count;
    struct Folder *folder;
} Checker;

static inline const Type *scalar(Checker *checker, TypeKind kind) { return type_scalar(checker->types, kind); }
static inline const Type *unit_type(Checker *checker) { return type_record(checker->types, NULL, 0); }
static inline const char *name_of(Checker *checker, const Type *type) { return type_name(checker->types, type); }

static inline bool task_is_broken(const Checker *checker) { return checker->mistakes != checker->task->mistakes; }

/* The library may order, compare and use as a key values of any type. */
static inline bool is_trusted(const Checker *checker) { return checker->scope.module->is_library; }
