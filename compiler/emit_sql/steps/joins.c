/* Joins and lookups. Each side is first made into one column, `left` or `right`, with the parts of its key beside it.
 */
#include <inttypes.h>
#include <string.h>

#include "compiler/emit_sql/steps/steps.h"

enum { LEFT, RIGHT };

static const char *const side_names[] = {"left", "right"};

typedef struct Side {
    Rows rows;
    Sql row;
    Sqls key;
} Side;

/* A key with a null field matches nothing, just as a null key does. A record without fields must show that itself. */
static void add_key_parts(Writer *writer, Sqls *parts, Sql key) {
    const Type *type = type_required(key.type);
    if (!type->field_count) return (void)vec_push(writer->arena, parts, key);
    for (size_t i = 0; i < type->field_count; i++) add_key_parts(writer, parts, sql_field(writer, key, i));
}

static Side side_of(Step step, int which) {
    Writer *writer = step.writer;
    Side side = {step.inputs[which], .row = row_of(writer, step.inputs[which])};
    IrLambda key = which == LEFT ? step.node->function : step.node->right_key;
    if (key.body) add_key_parts(writer, &side.key, find_key(step, &side.rows, key).value);
    return side;
}

/* Its columns are `_left_time`, `_left_key1` and so on. */
static Query *write_side(Step step, int which, Side side, Words more) {
    Writer *writer = step.writer;
    const char *name = side_names[which];
    Words columns = {0};
    add_column(writer, &columns, side.row, sql_identifier(writer, name));
    for (size_t i = 0; i < side.key.count; i++)
        add_column(writer, &columns, side.key.items[i], TEXT(writer, "_%s_key%zu", name, i + 1));
    words_add(writer->arena, &columns, more);
    return add_query(step, name, columns, "FROM %s", query_name(writer, side.rows.query));
}

static const char *time_column(Writer *writer, int which, Sql time) {
    return TEXT(writer, "%s AS _%s_time", time.text, side_names[which]);
}

/* `more` are further conditions, and `stamp` the result's columns after the pair. */
static Query *write_pairs(Step step, Query *const *sides, size_t key_parts, const char *more, Words stamp) {
    Writer *writer = step.writer;
    const bool *is_outer = step.node->keeps_unmatched;
    const char *kind = is_outer[RIGHT] ? "FULL JOIN" : is_outer[LEFT] ? "LEFT JOIN" : "JOIN";
    Words conditions = {0}, columns = row_columns(writer, row_of(writer, (Rows){.type = step.node->row}));
    for (size_t i = 1; i <= key_parts; i++)
        vec_push(writer->arena, &conditions, TEXT(writer, "_left_key%zu = _right_key%zu", i, i));
    if (more || !key_parts) vec_push(writer->arena, &conditions, more ? more : "true");
    words_add(writer->arena, &columns, stamp);
    return add_query(step, "pairs", columns, "FROM %s %s %s\n  ON %s", query_name(writer, sides[LEFT]), kind,
                     query_name(writer, sides[RIGHT]), join_words(writer, conditions, " AND "));
}

static Rows made_rows(Step step, Query *query, bool has_time) {
    return (Rows){query, step.node->row, has_time, .has_made_rows = true, .has_ties = true};
}

/* The rows of both sides in one query: `_side`, `left`, `right`, `_time`, `_rank` and the key's `columns`. */
static Rows interleave(Step step, const Side *sides, const char *right_rank, Words *key) {
    Writer *writer = step.writer;
    Words columns[2] = {0};
    for (int which = LEFT; which <= RIGHT; which++) {
        Words *own = &columns[which];
        add_column(writer, own, sql_number(writer, which), "_side");
        for (int each = LEFT; each <= RIGHT; each++)
            add_column(writer, own, each == which ? sides[each].row : sql_null(writer, sides[each].row.type),
                       sql_identifier(writer, side_names[each]));
        add_column(writer, own, time_of(writer, sides[which].rows), "_time");
        add_column(writer, own, sql_syntax(which == RIGHT ? right_rank : "0"), "_rank");
        for (size_t i = 0; i < sides[which].key.count; i++) {
            if (which == LEFT) vec_push(writer->arena, key, TEXT(writer, "_part%zu", i + 1));
            add_column(writer, own, sides[which].key.items[i], key->items[i]);
        }
    }
    Query *both = add_query(step, "sides", columns[LEFT], "FROM %s\nUNION ALL\nSELECT %s\nFROM %s",
                            query_name(writer, sides[LEFT].rows.query), join_words(writer, columns[RIGHT], ", "),
                            query_name(writer, sides[RIGHT].rows.query));
    return (Rows){both, step.node->row, .has_time = true};
}

/* What tells apart the sessions of an outer join. The rows of one side that have a null in their key all go together.
 */
static Words session_owner(Writer *writer, Words key) {
    Words nulls = {0}, owner = {0};
    vec_each (part, key) vec_push(writer->arena, &nulls, TEXT(writer, "%s IS NULL", *part));
    const char *has_null = join_words(writer, nulls, " OR ");
    vec_push(writer->arena, &owner, TEXT(writer, "CASE WHEN %s THEN _side END", has_null));
    vec_each (part, key)
        vec_push(writer->arena, &owner, TEXT(writer, "CASE WHEN NOT (%s) THEN %s END", has_null, *part));
    return owner;
}

/* Sessions are made of both sides' rows. Afterwards each side has its session's end as `_time`. */
static void share_sessions(Step step, Side *sides) {
    Writer *writer = step.writer;
    Words key = {0}, session = {0};
    const Node *window = step.node->inputs.items[LEFT];
    Rows both = interleave(step, sides, "0", &key);
    Words owner = key.count && step.node->keeps_unmatched[LEFT] ? session_owner(writer, key) : key;
    Windows windows = assign_windows(step, window, both, owner);
    words_add(writer->arena, &session, owner);
    words_add(writer->arena, &session, windows.columns);
    const char *end = TEXT(writer, "max(_time)%s + %" PRId64 " AS _end", over(writer, session, (Words){0}, NULL),
                           step_setting(step, &window->window, "gap", 1));
    both = with_columns(step, "ends", windows.rows, WORDS(end));
    both.query->kind = QUERY_VIEW;
    for (int which = LEFT; which <= RIGHT; which++) {
        Side *side = &sides[which];
        side->rows.query =
            add_query(step, "side", WORDS("*"), "FROM %s\nWHERE _side = %d", query_name(writer, both.query), which);
        side->row = sql_column(sql_identifier(writer, side_names[which]), side->row.type);
        side->key = (Sqls){0};
        vec_each (part, key) vec_push(writer->arena, &side->key, sql_syntax(*part));
    }
}

static Rows write_window_join(Step step, Side *sides) {
    Writer *writer = step.writer;
    bool has_sessions = builtin_is(&step.node->inputs.items[LEFT]->window, "session");
    if (has_sessions) share_sessions(step, sides);
    Query *queries[2];
    for (int which = LEFT; which <= RIGHT; which++) {
        Windows windows = {sides[which].rows, .time = sql_syntax("_end")};
        if (!has_sessions) windows = assign_windows(step, step.node->inputs.items[which], windows.rows, (Words){0});
        sides[which].rows = windows.rows;
        queries[which] = write_side(step, which, sides[which], WORDS(time_column(writer, which, windows.time)));
    }
    return made_rows(step,
                     write_pairs(step, queries, sides->key.count, "_left_time = _right_time",
                                 WORDS("coalesce(_left_time, _right_time) AS _time")),
                     true);
}

Rows write_join(Step step) {
    Writer *writer = step.writer;
    Side sides[2];
    for (int which = LEFT; which <= RIGHT; which++) sides[which] = side_of(step, which);
    if (step.node->inputs.items[LEFT]->kind == NODE_WINDOW) return write_window_join(step, sides);
    bool has_time = sides[LEFT].rows.has_time || sides[RIGHT].rows.has_time;
    Query *queries[2];
    for (int which = LEFT; which <= RIGHT; which++) {
        Words time = WORDS(time_column(writer, which, time_of(writer, sides[which].rows)));
        queries[which] = write_side(step, which, sides[which], has_time ? time : (Words){0});
    }
    const char *near = NULL, *time = "greatest(_left_time, _right_time) AS _time";
    if (builtin_argument(&step.node->call, "before")) {
        Sql before = sql_number(writer, step_setting(step, &step.node->call, "before", 0));
        Sql after = sql_number(writer, step_setting(step, &step.node->call, "after", 0));
        near = SYNTAX(writer, "_right_time BETWEEN _left_time - $1 AND _left_time + $2", before, after);
        if (step.node->keeps_unmatched[LEFT])
            time = SYNTAX(writer,
                          "CASE WHEN _right_time IS NULL THEN _left_time + $2 WHEN _left_time IS NULL "
                          "THEN _right_time + $1 ELSE greatest(_left_time, _right_time) END AS _time",
                          before, after);
    }
    return made_rows(step, write_pairs(step, queries, sides->key.count, near, has_time ? WORDS(time) : (Words){0}),
                     has_time);
}

/* A pair has the stamp of its left row, and the pairs of one left row come in the order of their right rows. */
Rows write_lookup(Step step) {
    Writer *writer = step.writer;
    Side left = side_of(step, LEFT), right = side_of(step, RIGHT);
    Words stamp = {0}, rank = {0};
    add_stamp(writer, &stamp, left.rows);
    if (step.keeps_order) {
        Words key = {0};
        vec_each (part, right.key) vec_push(writer->arena, &key, part->text);
        Words order = match_order(step, step.node->inputs.items[RIGHT], right.rows);
        vec_push(writer->arena, &rank, TEXT(writer, "row_number()%s AS _match", over(writer, key, order, NULL)));
    }
    Query *queries[2] = {write_side(step, LEFT, left, stamp)};
    queries[RIGHT] = write_side(step, RIGHT, right, rank);

    Rows pairs = left.rows;
    pairs.type = step.node->row;
    pairs.has_item = false;
    stamp.count = 0;
    add_stamp(writer, &stamp, pairs);
    if (step.keeps_order)
        add_column(writer, &stamp, extended_item(writer, left.rows, "coalesce(_match, 0)::BIGINT"), "_item");
    pairs.query = write_pairs(step, queries, left.key.count, NULL, stamp);
    pairs.has_item = step.keeps_order;
    return pairs;
}

/* With both sides in order of time, a left row's match is the last right row before it. */
Rows write_as_of_join(Step step) {
    Writer *writer = step.writer;
    Side sides[2];
    for (int which = LEFT; which <= RIGHT; which++) sides[which] = side_of(step, which);
    Words right_key = {0}, key = {0}, conditions = {0};
    vec_each (part, sides[RIGHT].key) vec_push(writer->arena, &right_key, part->text);
    Words order =
        time_order(writer, sides[RIGHT].rows, &step.flows[step.node->inputs.items[RIGHT]->id], sides[RIGHT].row, NULL);
    Rows both = interleave(step, sides, TEXT(writer, "row_number()%s", over(writer, right_key, order, NULL)), &key);

    Sql parts[] = {sql_column("_time", writer->integer),
                   sql_column(sql_identifier(writer, "right"), sides[RIGHT].row.type)};
    Sql candidate = sql_record(writer, sql_record_type(writer, 2, parts, (const char *[]){"since", "found"}), parts);
    vec_push(writer->arena, &conditions, "_side = 1");
    vec_each (part, key) vec_push(writer->arena, &conditions, TEXT(writer, "%s IS NOT NULL", *part));
    candidate = SQL(writer, candidate.type, "CASE WHEN $1 THEN $2 END",
                    sql_syntax(join_words(writer, conditions, " AND ")), candidate);
    const char *frame = over(writer, key, WORDS("_time", "_side DESC", "_rank"), "ROWS UNBOUNDED PRECEDING");
    Sql newest = SQL(writer, candidate.type, writer->dialect->last_present, candidate, sql_syntax(frame));
    both = with_columns(step, "newest", both, WORDS(TEXT(writer, "%s AS _newest", newest.text)));

    int64_t ttl = step_setting(step, &step.node->call, "ttl", 0);
    const char *matches = ttl ? TEXT(writer, "_newest.since + %" PRId64 " > _time", ttl) : "_newest IS NOT NULL";
    bool is_outer = step.node->keeps_unmatched[LEFT];
    Sql pair[] = {
        sql_column(sql_identifier(writer, "left"), sides[LEFT].row.type),
        sql_value(ttl ? TEXT(writer, "CASE WHEN %s THEN _newest.found END", matches) : "_newest.found", parts[1].type)};
    return project(step, "pairs", made_rows(step, both.query, true), sql_record(writer, step.node->row, pair),
                   TEXT(writer, "\nWHERE _side = 0%s%s", is_outer ? "" : " AND ", is_outer ? "" : matches));
}
