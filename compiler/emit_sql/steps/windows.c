/* Which windows a row is in. */
#include <inttypes.h>
#include <string.h>

#include "compiler/emit_sql/steps/steps.h"

typedef struct Grid {
    int64_t size, every, offset;
} Grid;

static Grid grid_of(Step step, const Builtin *window) {
    int64_t size = step_setting(step, window, "size", 1);
    return (Grid){size, step_setting(step, window, "every", size), step_setting(step, window, "offset", 0)};
}

static Sql time_column(Writer *writer, const char *name) {
    return sql_column(name, type_scalar(writer->types, TYPE_TIMESTAMP));
}

Sql grid_start(Writer *writer, Sql time, int64_t every, int64_t offset) {
    time = sql_share(writer, time);
    Sql excess = SQL(writer, writer->integer, writer->dialect->modulo, sql_shift(writer, time, -offset),
                     sql_number(writer, every));
    return SQL(writer, time.type, "$1 - $2", time, excess);
}

static Windows of_fixed_size(Writer *writer, Rows rows, int64_t size) {
    Windows windows = {rows, .start = time_column(writer, "_start")};
    windows.end = sql_shift(writer, windows.start, size);
    windows.time = sql_shift(writer, windows.start, size - 1);
    vec_push(writer->arena, &windows.columns, "_start");
    return windows;
}

static Windows assign_fixed(Step step, Rows rows, Grid grid) {
    Writer *writer = step.writer;
    Sql last = grid_start(writer, time_of(writer, rows), grid.every, grid.offset);
    if (grid.size == grid.every)
        return of_fixed_size(
            writer, with_columns(step, "windows", rows, WORDS(TEXT(writer, "%s AS _start", last.text))), grid.size);
    rows = with_columns(step, "last_windows", rows, WORDS(TEXT(writer, "%s AS _last", last.text)));
    const char *start = TEXT(writer, "_last - _back * %" PRId64, grid.every);
    const char *overhang = grid.size % grid.every ? TEXT(writer, "\nWHERE %s + %" PRId64 " > %s", start, grid.size,
                                                         time_of(writer, rows).text)
                                                  : "";
    rows.query = add_query(step, "windows", WORDS("*", TEXT(writer, "%s AS _start", start)),
                           "FROM %s CROSS JOIN range(%" PRId64 ") AS _steps(_back)%s", query_name(writer, rows.query),
                           (grid.size + grid.every - 1) / grid.every, overhang);
    return of_fixed_size(writer, rows, grid.size);
}

static Windows assign_tumbling(Step step, const Builtin *window, Rows rows) {
    Writer *writer = step.writer;
    Grid grid = grid_of(step, window);
    Zone zone = step_zone(step, window);
    if (zone.is_fixed) return assign_fixed(step, rows, (Grid){grid.size, grid.every, grid.offset - zone.offset});
    Windows windows = {assign_zoned_windows(step, rows, zone, grid.size, grid.offset),
                       .start = time_column(writer, "_start"), .end = time_column(writer, "_end")};
    windows.time = sql_shift(writer, windows.end, -1);
    words_add(writer->arena, &windows.columns, WORDS("_start", "_end"));
    return windows;
}

/* Rows of one time are peers, so the running sum gives them one session. */
static Windows assign_sessions(Step step, Rows rows, Words key, int64_t gap) {
    Writer *writer = step.writer;
    const char *by_time = over(writer, key, WORDS("_time"), NULL);
    const char *opens =
        TEXT(writer, "CASE WHEN _time - lag(_time)%s <= %" PRId64 " THEN 0 ELSE 1 END AS _opens", by_time, gap);
    rows = with_columns(step, "gaps", rows, WORDS(opens));
    Windows windows = {
        .rows = with_columns(step, "sessions", rows, WORDS(TEXT(writer, "sum(_opens)%s AS _session", by_time)))};
    windows.start = sql_value("min(_time)", time_of(writer, rows).type);
    windows.time = windows.end = sql_shift(writer, sql_value("max(_time)", windows.start.type), gap);
    vec_push(writer->arena, &windows.columns, "_session");
    return windows;
}

static Windows assign_counted(Step step, Rows rows, Words key, int64_t count) {
    Writer *writer = step.writer;
    Sql before = sql_value(TEXT(writer, "row_number()%s - 1", over(writer, key, arrival_order(writer, rows), NULL)),
                           writer->integer);
    Sql number = SQL(writer, writer->integer, writer->dialect->quotient, before, sql_number(writer, count));
    Windows windows = {.rows = with_columns(step, "counted", rows, WORDS(TEXT(writer, "%s AS _window", number.text)))};
    if (rows.has_time && step.flows[step.node->id].is_timed)
        windows.time = sql_value("max(_time)", time_of(writer, rows).type);
    vec_push(writer->arena, &windows.columns, "_window");
    return windows;
}

Windows assign_windows(Step step, const Node *node, Rows rows, Words key) {
    const Builtin *window = &node->window;
    if (builtin_is(window, "counting")) return assign_counted(step, rows, key, step_setting(step, window, "n", 1));
    if (builtin_is(window, "session")) return assign_sessions(step, rows, key, step_setting(step, window, "gap", 1));
    return assign_tumbling(step, window, rows);
}

int64_t pane_size(Step step, const Node *node) {
    if (node->kind != NODE_WINDOW || !builtin_is(&node->window, "sliding")) return 0;
    Grid grid = grid_of(step, &node->window);
    int64_t size = grid.size, rest = grid.every;
    if (size <= rest) return 0;
    while (rest) {
        int64_t next = size % rest;
        size = rest;
        rest = next;
    }
    return size;
}

Sql pane_start(Step step, const Node *node, Rows rows) {
    return grid_start(step.writer, time_of(step.writer, rows), pane_size(step, node),
                      grid_of(step, &node->window).offset);
}
