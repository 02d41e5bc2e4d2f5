/* Operators as queries. */
#pragma once

#include "compiler/emit_sql/values/values.h"
#include "compiler/plan/flow.h"

typedef enum QueryKind {
    QUERY_PART, /* Stands in the WITH of each statement that needs it. */
    QUERY_VIEW,
    QUERY_TABLE,
    QUERY_STATEMENT,
} QueryKind;

typedef struct Query {
    QueryKind kind;
    const Node *node;
    const char *name, *text;
    const char *before, *after; /* What a statement has around its query. */
    Vec(struct Query *) inputs;
    bool is_read;
    const struct Query *last_user; /* While the script is printed. */
} Query;

/* What a query gives. A record has a column for each field, and any other row has the one column `value`. The stamp
 * follows, as far as there is one and something needs it. */
typedef struct Rows {
    Query *query;
    const Type *type;
    bool has_time;     /* `_time` */
    bool has_position; /* `_position`, which is 0 for a row that an operator made. */
    bool has_item;     /* `_item`: a list of ints that orders the rows of one position. */
    bool has_made_rows;
    bool has_ties;   /* The stamp does not settle the order in which rows arrive. */
    bool is_by_time; /* They arrive as `ordered()` gives them. */
} Rows;

/* One node's translation. */
typedef struct Step {
    Writer *writer;
    const Node *node;
    const Flow *flows;
    const Rows *inputs;
    bool keeps_order; /* Something downstream needs the positions. */
} Step;

/* rows.c */

/* Inputs that it reads are named with `query_name`. */
DF_PRINTF(4) Query *add_query(Step step, const char *verb, Words columns, const char *rest, ...);
const char *query_name(Writer *writer, Query *query);
/* `form` takes the query, and has `first` and `second` as its second and third operands. */
void make_statement(Writer *writer, Query *query, const char *form, Sql first, Sql second);
/* A statement that makes a view: `form` takes its name, then the operands. */
Query *add_reader(Step step, const char *form, Sql path, Sql columns, Sql options);
const char *unused_name(Step step, const char *wanted);

void add_column(Writer *writer, Words *columns, Sql value, const char *name);
Sql row_of(Writer *writer, Rows rows);
Words row_columns(Writer *writer, Sql row);
void add_stamp(Writer *writer, Words *columns, Rows rows);
Sql time_of(Writer *writer, Rows rows);
/* The same rows with further columns. */
Rows with_columns(Step step, const char *verb, Rows rows, Words more);
/* Each row of `from` as `row`, with the stamp of `from`. */
Rows project(Step step, const char *verb, Rows from, Sql row, const char *rest);

typedef struct Key {
    Words columns;
    Sql value;
} Key;

/* Adds columns to the rows if the key needs them. */
Key find_key(Step step, Rows *rows, IrLambda key);
/* " OVER (...)" */
const char *over(Writer *writer, Words partition, Words order, const char *frame);

/* An argument of a built-in. NULL, `otherwise` or UTC if it is absent, null or not known yet. */
const IrExpr *step_constant(Step step, const Builtin *call, const char *name);
int64_t step_setting(Step step, const Builtin *call, const char *name, int64_t otherwise);
const char *step_text(Step step, const Builtin *call, const char *name, const char *otherwise);
Zone step_zone(Step step, const Builtin *call);
bool step_has(Step step, const Builtin *call, const char *name);

/* order.c */

Words arrival_order(Writer *writer, Rows rows);
/* That of `ordered()`, `latest` and the aggregators, in which `value` settles what the stamp does not. All terms are
 * ints unless `*is_plain` is made false. */
Words time_order(Writer *writer, Rows rows, const Flow *flow, Sql value, bool *is_plain);
/* That of a key's rows on the `right` of a lookup. */
Words match_order(Step step, const Node *right, Rows rows);
/* Empty if the sink takes its rows in any order. */
Words sink_order(Writer *writer, const Node *sink, Rows rows);
/* Whether that input must keep its positions. */
bool needs_order(const Node *node, size_t input, bool is_needed_later);

/* windows.c */

/* A row for each window that a row is in. */
typedef struct Windows {
    Rows rows;
    Words columns;        /* That tell a key's windows apart. */
    Sql start, end, time; /* Of a group of these rows, and of its result. */
} Windows;

Windows assign_windows(Step step, const Node *window, Rows rows, Words key);
/* For windows that overlap: the longest stretch of time that no window starts or ends in. Otherwise 0. */
int64_t pane_size(Step step, const Node *window);
Sql pane_start(Step step, const Node *window, Rows rows);
/* The last `offset + n * every` that is not after `time`. */
Sql grid_start(Writer *writer, Sql time, int64_t every, int64_t offset);
/* zoned_windows.c: adds `_start` and `_end`. */
Rows assign_zoned_windows(Step step, Rows rows, Zone zone, int64_t size, int64_t offset);

/* aggregators.c */

typedef struct Measuring {
    Step step;
    Rows rows;
    Words key;
    const char *frame; /* " OVER (...)", or "" for groups. */
    bool has_panes;
    Words partials; /* Gains the columns of a pane. */
} Measuring;

bool aggregator_has_panes(const AggregatorCall *call);
bool aggregator_needs_order(const AggregatorCall *call);

/* What SQL aggregates for one call. Unless that is its whole value, a count of its rows follows if it may have none. */
typedef struct Measure {
    const AggregatorCall *call;
    enum { MEASURE_WHOLE, MEASURE_FIELDS, MEASURE_STATE } kind;
    Sqls parts;
} Measure;

typedef Vec(Measure) Measures;

/* The rows may gain columns. */
Measures measure(Measuring *measuring);
Sql measure_value(Writer *writer, const Measure *measure);

/* ends.c */

/* Going by the files that are there now. */
bool has_one_split(Step step, const Node *source);

/* stateless.c */

/* `_item`, with one more int at its end. */
Sql extended_item(Writer *writer, Rows rows, const char *last);
Rows no_rows(Step step);

/* The operators. */

Rows write_source(Step step);
void write_sink(Step step);
Rows write_stateless(Step step);
Rows write_union(Step step);

Rows write_aggregate(Step step);
Rows write_running(Step step);
Rows write_ordered(Step step);
Rows write_dedupe(Step step);
Rows write_latest(Step step);
Rows write_join(Step step);
Rows write_lookup(Step step);
Rows write_as_of_join(Step step);

/* read_files.c and write_files.c, for a script that stands alone. */

Rows read_file(Step step);
void write_file(Step step, Rows rows, Words order);

/* parquet.c */

/* `stored` is as the engine read it. For a record it may be NULL, which stands for the file's columns. */
Sql read_parquet_value(Writer *writer, Sql stored, const Type *type, const char *name);
Sql read_parquet_record(Writer *writer, const Sql *stored, const Type *type);
/* As the engine is to write it. */
Sql parquet_value(Writer *writer, Sql value);
