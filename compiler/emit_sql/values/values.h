/* Expressions as SQL. All of these work in the open scope, and take operands that have been settled. */
#pragma once

#include <dflow/time.h>

#include "compiler/emit_sql/writer.h"

/* expr.c */

Sql *sql_local(Writer *writer, const IrLocal *local);
Sql sql_expr(Writer *writer, const IrExpr *expr);
/* In a scope of its own. */
Sql sql_closed_expr(Writer *writer, const IrExpr *expr);
/* The same, with the lambda's parameter bound to `argument`. */
Sql sql_apply(Writer *writer, IrLambda lambda, Sql argument);
Sql sql_retyped(Sql value, const Type *type);

/* blocks.c */

Sql sql_block(Writer *writer, const IrExpr *block);
/* Runs an aggregator's handler, and gives what `state` holds afterwards. */
Sql sql_handler(Writer *writer, const IrExpr *block, const IrLocal *state);

/* numbers.c */

Sql sql_arithmetic(Writer *writer, const IrExpr *expr);
Sql sql_convert_number(Writer *writer, Sql value, const Type *type);
/* From the text of a number that is well formed. */
Sql sql_decimal_of_text(Writer *writer, Sql text, const Type *type);
/* Faults unless the float is a number. */
Sql sql_finite(Writer *writer, Sql value);
/* Rounds down, for a divisor above 0. */
Sql sql_floor_divide(Writer *writer, Sql value, int64_t divisor);

/* collections.c */

Sql sql_compare(Writer *writer, IrKind comparison, Sql left, Sql right);
/* What the engine sorts in the order that dflow gives the values. */
Sql sql_sort_key(Writer *writer, Sql value);
Sql sql_length(Writer *writer, Sql list);
Sql sql_item(Writer *writer, Sql list, Sql index);
Sql sql_index(Writer *writer, Sql collection, Sql index);
Sql sql_contains(Writer *writer, Sql item, Sql collection);
/* Each gives the collection after the change. */
Sql sql_put(Writer *writer, Sql collection, Sql index, Sql value);
Sql sql_remove(Writer *writer, Sql map, Sql key);
Sql sql_push(Writer *writer, Sql list, Sql item);
/* One field of each record. */
Sql sql_pluck(Writer *writer, Sql list, size_t field);
Sql sql_each(Writer *writer, const IrExpr *expr);

/* A loop over a list. `state` and `item` are for its body, whose scope is open between the two calls. */
typedef struct Fold {
    Sql list, initial, state_name, item_name, state, item;
} Fold;

Fold sql_fold_open(Writer *writer, Sql list, Sql initial);
Sql sql_fold_close(Writer *writer, const Fold *fold, Sql next);

/* text.c */

Sql sql_convert(Writer *writer, Sql value, const Type *type);
Sql sql_concat(Writer *writer, Sqls parts);
Sql sql_json_text(Writer *writer, Sql value);
/* Bytes that are not UTF-8 are a fault, or else beyond the engine. */
Sql sql_bytes_text(Writer *writer, Sql bytes, bool faults);
/* Faults unless the whole text, but for blanks around it, matches a pattern that both engines read alike. */
Sql sql_require_shape(Writer *writer, Sql text, const char *pattern, const char *message);

/* library.c */

Sql sql_call_runtime(Writer *writer, const IrFunction *function, const Sql *arguments);

/* patterns.c */

Sql sql_matches(Writer *writer, Sql text, Sql pattern);
Sql sql_extract(Writer *writer, Sql text, Sql pattern, Sql group);
Sql sql_captures(Writer *writer, Sql text, Sql pattern);

/* zones.c */

typedef struct Zone {
    Sql name;
    const df_zone *rules;
    bool is_fixed;
    int64_t offset; /* If it is. */
} Zone;

/* UTC if `name` is not a zone, which is then refused or reported elsewhere. */
Zone sql_zone(Writer *writer, Sql name);
Sql sql_shift(Writer *writer, Sql time, int64_t by);
Sql sql_to_local(Writer *writer, Zone zone, Sql instant);
Sql sql_from_local(Writer *writer, Zone zone, Sql local);
Sql sql_zone_offset(Writer *writer, Zone zone, Sql instant);

/* format_time.c and parse_time.c */

/* `unit` is one that EXTRACT takes. */
Sql sql_time_part(Writer *writer, const char *unit, Sql local);
Sql sql_format_time(Writer *writer, Sql instant, const char *pattern, Zone zone);
Sql sql_timestamp_text(Writer *writer, Sql instant);
Sql sql_parse_time(Writer *writer, Sql text, const char *pattern, Zone zone);
Sql sql_parse_timestamp(Writer *writer, Sql text, Zone zone);
