/* The rows of a snapshot, in the text format of COPY. */
#include <string.h>

#include "runtime/connectors/postgres/source/source.h"

/* With the type and the collation of its column. A connection for replication cannot bind values. */
static const char *key_value(df_arena *arena, const df_cdc_column *column, df_str cell) {
    return df_arena_printf(arena, "%s%s", df_quote_name(arena, df_arena_text(arena, cell.data, cell.size), '\''),
                           ((const df_pg_column *)column->own)->cast);
}

/* `USING <` is the order that a comparison has. A type's own differs if its schema is not in the search path. The rows
 * come by the index wherever that has this order, since a sort would fill the server's disk and be silent for long. */
bool df_pg_start_rows(void *source, const df_str *after_key) {
    df_pg_source *self = source;
    const df_cdc_table *table = &self->link->table;
    df_arena arena = {0};
    const char *columns = "", *key = "", *order = "", *last_key = "";
    for (size_t i = 0; i < table->column_count; i++)
        columns = df_arena_printf(&arena, "%s%s%s", columns, i ? ", " : "",
                                  df_quote_name(&arena, table->columns[i].name, '"'));
    for (size_t i = 0; i < table->key_count; i++) {
        const df_cdc_column *column = &table->columns[table->key[i]];
        const char *name = df_quote_name(&arena, column->name, '"');
        key = df_arena_printf(&arena, "%s%s%s", key, i ? ", " : "", name);
        order = df_arena_printf(&arena, "%s%s%s USING <", order, i ? ", " : "", name);
        if (after_key)
            last_key =
                df_arena_printf(&arena, "%s%s%s", last_key, i ? ", " : "", key_value(&arena, column, after_key[i]));
    }
    bool has_begun = df_pg_run(
        self, DF_FOR_SNAPSHOT, "SET enable_sort = off; COPY (SELECT %s FROM ONLY %s%s ORDER BY %s) TO STDOUT", columns,
        self->table, after_key ? df_arena_printf(&arena, " WHERE (%s) > (%s)", key, last_key) : "", order);
    df_arena_free(&arena);
    df_buffer_reserve(&self->cells, table->column_count * sizeof(df_str));
    return has_begun;
}

/* Undoes the escapes in place, and moves past the tab or line end. */
static df_str take_cell(char **text) {
    char *start = *text, *next = start + strcspn(start, "\t\n\\"), *to = next;
    if (start[0] == '\\' && start[1] == 'N') return *text += strlen("\\N\t"), (df_str){0};
    for (; *next && *next != '\t' && *next != '\n'; next++) {
        static const char letters[] = "bfnrtv", meanings[] = "\b\f\n\r\t\v";
        const char *letter = *next == '\\' && next[1] ? strchr(letters, *++next) : NULL;
        *to++ = *(letter ? &meanings[letter - letters] : next);
    }
    *text = next + 1;
    return (df_str){start, (size_t)(to - start)};
}

bool df_pg_next_row(void *source, const df_str **cells) {
    df_pg_source *self = source;
    df_str line = {0};
    for (bool has_ended = false; !line.data && !has_ended;)
        if (!df_pg_receive(self, DF_FOR_SNAPSHOT, &line, &has_ended)) return false;
    df_str *taken = (df_str *)self->cells.data;
    *cells = line.data ? taken : NULL;
    if (!line.data) return true;
    char *next = self->message, *end = next + line.size;
    size_t count = 0;
    while (count < self->link->table.column_count && next < end) taken[count++] = take_cell(&next);
    return (count == self->link->table.column_count && next == end) ||
           df_cdc_trouble(self->link, "the server sent a row that is malformed");
}

bool df_pg_compare(void *source, const df_cdc_column *column, df_str one, df_str other, int *order) {
    df_pg_source *self = source;
    df_arena arena = {0};
    bool is_known = df_pg_run(self, DF_FOR_QUESTIONS, "SELECT (a > b)::int - (a < b)::int FROM (SELECT %s, %s) t(a, b)",
                              key_value(&arena, column, one), key_value(&arena, column, other));
    if (is_known) *order = (int)df_postgres_number(&self->connections[DF_FOR_QUESTIONS], 0, 0);
    df_arena_free(&arena);
    return is_known;
}
