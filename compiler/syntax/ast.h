/* The syntax tree of one file. It lives in the compilation's arena and never changes once it is built. Text in it is
 * valid UTF-8, ends in a zero byte and has its quotes and escapes resolved. */
#pragma once

#include <dflow/value.h>

#include "compiler/base/source.h"

typedef struct AstExpr AstExpr;
typedef struct AstType AstType;
typedef struct AstStatement AstStatement;
typedef Vec(const AstExpr *) AstExprs;
typedef Vec(const AstType *) AstTypes;

/* `text` is NULL where a name may be left out and was. */
typedef struct AstName {
    const char *text;
    Span span;
} AstName;
typedef Vec(AstName) AstNames;

/* Types. */

typedef enum AstTypeKind {
    AST_TYPE_NAMED,    /* name, name<arguments> */
    AST_TYPE_SCALED,   /* name(scale) */
    AST_TYPE_OPTIONAL, /* inner? */
    AST_TYPE_RECORD,   /* { fields } */
    AST_TYPE_FUNCTION, /* fn(arguments) -> inner */
} AstTypeKind;

typedef struct AstField {
    AstName name;
    const AstType *type;
} AstField;
typedef Vec(AstField) AstFields;

struct AstType {
    AstTypeKind kind;
    uint32_t depth;
    Span span;
    AstName name;
    AstTypes arguments;
    int scale; /* Not negative, but it may be too large for a decimal. */
    const AstType *inner;
    AstFields fields;
};

/* Expressions. Parentheses leave no node, and the comments name the member of the union that a kind uses. */

typedef enum AstExprKind {
    AST_NULL,
    AST_BOOL,          /* boolean */
    AST_INTEGER,       /* number; a minus sign directly before a number or duration is part of it */
    AST_FRACTION,      /* number */
    AST_DURATION,      /* microseconds */
    AST_TIMESTAMP,     /* microseconds */
    AST_STRING,        /* text, which may hold zero bytes and is followed by DF_PADDING */
    AST_INTERPOLATION, /* items: each an AST_STRING or what stood in `${}`, in order */

    AST_NAME,        /* name */
    AST_IT,          /* The `it` that `.f` leaves unwritten. It has the span of the whole `.f`. */
    AST_FIELD,       /* field: `a.f` */
    AST_MAYBE_FIELD, /* field: `a?.f` */
    AST_INDEX,       /* binary: `left[right]` */
    AST_CALL,        /* call */
    AST_LAMBDA,      /* lambda */

    AST_LIST,   /* items */
    AST_MAP,    /* items: key, value, key, value... */
    AST_RECORD, /* entries */

    AST_IF,   /* choice */
    AST_CAST, /* cast */

    /* operand */
    AST_NOT,
    AST_NEGATE,
    AST_TRY,
    AST_UNWRAP,

    /* binary */
    AST_OR,
    AST_AND,
    AST_EQUAL,
    AST_NOT_EQUAL,
    AST_LESS,
    AST_LESS_EQUAL,
    AST_GREATER,
    AST_GREATER_EQUAL,
    AST_IN,
    AST_COALESCE,
    AST_ADD,
    AST_SUBTRACT,
    AST_MULTIPLY,
    AST_DIVIDE,
    AST_REMAINDER,
} AstExprKind;

/* Whether a number fits an `int` or a decimal depends on what is expected of it, so the checker judges that. */
typedef struct AstNumber {
    const char *text; /* With its sign and without underscores: "-1000.50", "1e6". */
    double real;      /* Always finite. */
    int64_t integer;  /* Only if `fits_int`, which a fraction never does. */
    bool fits_int;
} AstNumber;

/* An argument, which has no name if it is positional; or an entry of a record, which has none if it is a spread. The
 * entry `.c.d` has the name `d`. */
typedef struct AstEntry {
    AstName name;
    const AstExpr *value;
} AstEntry;
typedef Vec(AstEntry) AstEntries;

/* `x |> f(a)` is held as `f(x, a)` with `is_piped` set. The span of the call is `f(a)` alone. */
typedef struct AstCall {
    AstName callee;
    AstEntries arguments; /* As written: a positional one may follow a named one. */
    bool is_piped;
} AstCall;

struct AstExpr {
    AstExprKind kind;
    uint32_t depth; /* Of the tree below and including this node: at most LIMIT_TREE_DEPTH. */
    Span span;
    union {
        bool boolean;
        AstNumber number;
        int64_t microseconds;
        df_str text;
        AstName name;
        AstExprs items;
        AstEntries entries;
        AstCall call;
        const AstExpr *operand;
        struct {
            const AstExpr *record;
            AstName name;
        } field;
        struct {
            const AstExpr *left, *right;
            Span operator_span;
        } binary;
        struct {
            const AstExpr *condition, *then, *otherwise;
        } choice;
        struct {
            const AstExpr *value;
            const AstType *type;
        } cast;
        struct {
            AstNames parameters;
            const AstExpr *body;
        } lambda;
    };
};

/* Statements. */

typedef struct AstBlock {
    Span span; /* With its braces. */
    uint32_t depth;
    Vec(const AstStatement *) statements;
} AstBlock;

typedef enum AstStatementKind {
    AST_STATEMENT_LET,       /* let name: type = value */
    AST_STATEMENT_VAR,       /* var name: type = value */
    AST_STATEMENT_ASSIGN,    /* place = value */
    AST_STATEMENT_ADD_TO,    /* place += value */
    AST_STATEMENT_TAKE_FROM, /* place -= value */
    AST_STATEMENT_CALL,      /* value */
    AST_STATEMENT_IF,        /* if value body else otherwise; `else if` gives a block of that one statement */
    AST_STATEMENT_FOR,       /* for name in value body */
    AST_STATEMENT_RETURN,    /* return value */
    AST_STATEMENT_EMIT,      /* emit value */
} AstStatementKind;

/* What was not written is NULL. */
struct AstStatement {
    AstStatementKind kind;
    uint32_t depth;
    Span span;
    AstName name;
    const AstType *type;
    const AstExpr *place; /* An AST_NAME under any number of AST_FIELD and AST_INDEX. */
    const AstExpr *value;
    const AstBlock *body, *otherwise;
};

/* Declarations. */

typedef struct AstAttribute {
    AstName name; /* Without the `@`, which its span includes. */
    Span span;
    AstEntries arguments;
} AstAttribute;
typedef Vec(AstAttribute) AstAttributes;

typedef struct AstParameter {
    AstName name;
    const AstType *type;
    const AstExpr *default_value; /* May be NULL. */
    bool is_const;
} AstParameter;
typedef Vec(AstParameter) AstParameters;

/* What stands in the braces of an aggregator, an operator or a test. The grammar lets aggregators and operators have
 * the same members, and any number of each. */
typedef enum AstMemberKind {
    AST_MEMBER_STATE,   /* state name: type ttl ttl = value */
    AST_MEMBER_HANDLER, /* on name(parameter) body */
    AST_MEMBER_RESULT,  /* result value */
    AST_MEMBER_EMPTY,   /* empty value */

    AST_MEMBER_GIVEN,   /* given name = value */
    AST_MEMBER_EXPECT,  /* expect name = value */
    AST_MEMBER_ASSERT,  /* assert value */
    AST_MEMBER_ADVANCE, /* advance value */
    AST_MEMBER_RESTART,
    AST_MEMBER_FINISH,
} AstMemberKind;

/* What was not written is NULL. */
typedef struct AstMember {
    AstMemberKind kind;
    Span span;
    AstName name, parameter;
    const AstType *type;
    const AstExpr *ttl, *value;
    const AstBlock *body;
} AstMember;
typedef Vec(AstMember) AstMembers;

typedef enum AstDeclarationKind {
    AST_IMPORT,     /* import "text" */
    AST_PARAM,      /* param name: type = value */
    AST_ALIAS,      /* type name<generics> = type */
    AST_LET,        /* let name: type = value */
    AST_SOURCE,     /* source name: type = value */
    AST_SINK,       /* sink name = value */
    AST_FUNCTION,   /* fn name<generics>(parameters) -> type, then = value or body */
    AST_EXTERN,     /* extern fn name<generics>(parameters) -> type from "text" */
    AST_AGGREGATOR, /* aggregator name<generics>(parameters) -> type { members } */
    AST_OPERATOR,   /* operator name<generics>(parameters) -> type { members } */
    AST_JOB,        /* job value, which is an AST_RECORD */
    AST_TEST,       /* test "text" { members } */
    AST_UNKNOWN,    /* Always broken. Its name, if it has one, is a guess and may be of a type or of anything else. */
} AstDeclarationKind;

/* What was not written is NULL. */
typedef struct AstDeclaration {
    AstDeclarationKind kind;
    Span span;                 /* From its keyword on. */
    const char *documentation; /* The `///` lines before it, without the slashes and one space, joined by "\n". */
    AstAttributes attributes;
    AstName name;
    AstName text;       /* A path or a title, never interpolated. */
    AstFields generics; /* Each with its constraint as `type`, or NULL. */
    AstParameters parameters;
    const AstType *type;
    const AstExpr *value;
    const AstBlock *body;
    AstMembers members;

    /* A syntax error in it was reported. It has only `kind`, `span`, `mentions` and, where it got that far, `name`. */
    bool is_broken;
    AstNames mentions; /* Every other name in its text, fields aside. */
} AstDeclaration;

typedef struct AstFile {
    const SourceFile *source;
    Vec(const AstDeclaration *) declarations;
    Vec(Span) comments; /* All of them, in order, each without its line end. */
    bool is_abandoned;  /* It went past a limit, which was reported. It has no declarations, so any name may be its. */
} AstFile;

/* The declaration whose span holds that byte, or NULL. */
const AstDeclaration *ast_declaration_at(const AstFile *file, uint32_t offset);

/* Where it starts, with its attributes. */
static inline uint32_t ast_first_byte(const AstDeclaration *declaration) {
    return declaration->attributes.count ? declaration->attributes.items[0].span.start : declaration->span.start;
}
