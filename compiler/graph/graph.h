/* The pipeline after elaboration. Rules, the planner and the emitters read it; nothing changes it. */
#pragma once

#include "compiler/graph/ir.h"

typedef struct AstFile AstFile;

/* A value that is fixed at launch: it reads only globals. Defaults are filled in. Where the parameter is optional, so
 * is the value only if it may be null: `lag: 5s` gives a plain duration. */
typedef struct Argument {
    const char *name;
    const IrExpr *value;
} Argument;

/* The syntaxes that decoders and encoders are generated for. */
typedef enum TextSyntax { TEXT_OTHER, TEXT_CSV, TEXT_JSON, TEXT_LINES } TextSyntax;

/* A call of a built-in that configures something: an operator, a connector, a format, a kind of window. */
typedef struct Builtin {
    const char *name;   /* As in stdlib/: "fromFile", "csv", "tumbling". NULL where there is none. */
    const char *symbol; /* What stands for a connector or format in the runtime. */
    Span span;
    Vec(Argument) arguments;
    /* What stdlib/ declares of a connector or format. */
    const char *shown, *secrets; /* Names of parameters, or NULL. */
    bool is_relayed;
    TextSyntax text;
} Builtin;

/* NULL if there is no such argument or it is a literal null. */
const IrExpr *builtin_argument(const Builtin *builtin, const char *name);
bool builtin_is(const Builtin *builtin, const char *name);

/* What stdlib/ declares of a connector, for the arguments that it was given. */
typedef struct ConnectorTraits {
    bool carries_files, carries_messages;
    bool bounded, replayable, parallel; /* A source's. */
    bool has_message_fields;            /* A source whose rows declare some, such as `_key`. */
    bool has_tombstones, captures_changes;
    bool transactional, takes_tables; /* A sink's. */
    bool takes_changes;               /* A sink that takes each row apart, as in dflow/changes.h. */
    bool waits_for_end;               /* A sink that writes nothing until its input ends. */
    bool discards;
} ConnectorTraits;

/* One aggregator, instantiated for one call. Its `const` arguments are written into its bodies. */
typedef struct AggregatorCall {
    const char *name;
    bool is_library;
    bool reads_time; /* `add` calls `rowTime()`. */
    Span span;
    const IrExpr *where; /* Over the aggregation's row, as the arguments are. NULL for every row. */
    IrExprs arguments;   /* Where one is optional and its parameter is not, null skips the row. */
    IrLocals parameters;
    const IrLocal *state, *other; /* Records of the state variables: its own, and the one to merge in. */
    const IrExpr *initial;
    const IrExpr *add, *merge, *remove; /* Blocks. `remove` may be NULL. */
    const IrExpr *result, *empty;       /* Of the type of `value`. `empty` is NULL only if no row can be skipped. */
    const IrLocal *value;
} AggregatorCall;

typedef struct Aggregation {
    const IrLocal *row;
    Vec(AggregatorCall) calls;
    const IrLocal *key;                       /* Of type `{}` without `keyBy`. */
    const IrLocal *window_start, *window_end; /* NULL but for time windows. */
    const IrExpr *output;                     /* The whole row, from those three and each call's `value`. */
} Aggregation;

typedef struct OperatorState {
    const IrLocal *local;
    const IrExpr *initial, *ttl; /* Both are fixed at launch. `ttl` may be NULL. */
} OperatorState;

/* A user's operator, instantiated for one call. Its other arguments are written into its handlers, each of which has a
 * block as its body, or NULL if it was not written. */
typedef struct Operator {
    bool is_keyed;     /* Its inputs are declared `Keyed`; otherwise it has one instance. */
    bool uses_time;    /* It reads a row's time or the watermark, or has event-time timers. */
    bool clears_state; /* It calls `clearState()`. */
    Vec(OperatorState) states;
    const IrLocal *key, *watermark; /* What `key()` and `watermark()` read. `key` is NULL unless it is keyed. */
    Vec(IrLambda) keys;             /* Of each input's rows, as the type of `key`. Empty unless it is keyed. */
    Vec(IrLambda) on_row;           /* For each input. */
    IrLambda on_timer, on_clock, on_watermark;
    IrLambda on_open, on_close; /* These have no parameter. */
} Operator;

typedef enum NodeKind {
    NODE_SOURCE,
    NODE_REJECTED, /* Its input is a source. */
    NODE_MAP,
    NODE_FILTER,
    NODE_FLAT_MAP,
    NODE_FILTER_MAP,
    NODE_UNION,      /* Its inputs all have its row type. */
    NODE_EVENT_TIME, /* `eventTime` or `processingTime`. */
    NODE_KEY_BY,
    NODE_PARTITION, /* `rebalance`, `rescale`, `broadcast` or `newChain`. */
    NODE_WINDOW,
    NODE_LATE, /* Its input is the node that finds rows late. */
    NODE_AGGREGATE,
    NODE_LOOKUP, /* Its rows are { left, right }, with `right` optional for `leftLookup`. */
    NODE_JOIN,
    NODE_AS_OF_JOIN,
    NODE_RUNNING,
    NODE_ORDERED,
    NODE_DEDUPE,
    NODE_LATEST,
    NODE_CHANGES,
    NODE_OPERATOR,
    NODE_SINK,
} NodeKind;

/* The `source`, `let` or `sink` that a node stands in. */
typedef struct Declaration {
    const char *name;
    Span span; /* Of the name. */
} Declaration;

typedef struct Node Node;
typedef Vec(const Node *) Nodes;

struct Node {
    NodeKind kind;
    uint32_t id; /* Its place in the graph. */
    const Declaration *declaration;
    Builtin call; /* `call.span` is the node's place in the user's source. */
    Nodes inputs, consumers;

    const Type *row;
    bool is_table;
    bool feeds_broken; /* Something with a mistake in it, which is not in the graph, uses this node. */
    IrLambda key;      /* Over this node's own rows, where they are keyed; otherwise its body is NULL. */

    /* Over the first input's rows: a map's function, a filter's test, the time of `eventTime`, a sink's `orderBy`, a
     * lookup's `on` or a join's left key. The last two have the type of `right_key`, but either may be optional. */
    IrLambda function;
    IrLambda right_key;      /* Of a lookup or join, over its second input's rows. */
    bool keeps_unmatched[2]; /* Of a lookup or join, for each input. */
    Builtin window;          /* Of NODE_WINDOW. */
    Builtin format;          /* Of a source or sink. */
    IrLambda table_key;      /* Of a source whose changes name rows only by their key. */
    ConnectorTraits traits;
    IrLambda sink_key, partition_by; /* A sink's `key:` and `partitionBy:`. */
    Vec(size_t) key_fields;          /* For a sink that has columns, those of the row that `key:` is made of. */
    const Aggregation *aggregation;  /* Of NODE_AGGREGATE, and of NODE_RUNNING, whose `output` also reads `row`. */
    const Operator *user_operator;

    const IrExpr *parallelism; /* NULL unless set. */
    Span parallelism_span;
    const char *uid;
};

/* What stdlib/ demands of a call's arguments, where they are fixed at launch. Those that the compiler can compute are
 * findings; the rest are checked by the job. */
typedef struct Requirement {
    Span span;
    const IrExpr *condition, *message;
} Requirement;

typedef enum TestStepKind {
    TEST_GIVEN_PARAM, /* `value` is the param's. */
    TEST_GIVEN_ROWS,  /* `value` is a list of the source's rows, or of { op, row } for a table. */
    TEST_GIVEN_RAW,   /* `value` is a list of strings for the source's format. */
    TEST_EXPECT,      /* `value` is a list of what `written` should give for the node's rows. */
    TEST_ASSERT,      /* `value` is a bool. */
    TEST_ADVANCE,     /* `value` is a timestamp. */
    TEST_RESTART,
    TEST_FINISH,
} TestStepKind;

typedef struct TestStep {
    TestStepKind kind;
    Span span;
    const char *name;      /* Of what is given or expected. */
    const IrGlobal *param; /* That is given. */
    const Node *node;      /* The NODE_SOURCE that is given, or the node whose rows are expected: a sink's input. */
    const IrExpr *value;   /* It reads only globals. */
    IrLambda written;      /* From a row of `node` to the fields that an `expect` writes. */
} TestStep;

typedef struct Test {
    const char *title;
    Span span;
    Vec(TestStep) steps;
} Test;

/* Of a program with mistakes, this is the part that has none in it or upstream of it. */
typedef struct Graph {
    Types *types;
    const SourceFile *file;
    Vec(const AstFile *) files;    /* That one and all that it imports. */
    Nodes nodes;                   /* Each after its inputs. */
    Vec(const IrGlobal *) globals; /* Each after those that it reads. */
    Vec(Requirement) requirements;
    Builtin job; /* Only the settings that were written. */
    Vec(Test) tests;
    bool has_broken_sink, has_broken_job; /* One was left out for a mistake in it. */
} Graph;
