#include "runtime/connectors/database/names.h"

#include <string.h>

/* NULL if it is empty, or its quotes are not closed. */
static const char *read_part(df_arena *arena, const char **text) {
    const char *next = *text;
    char *part = df_arena_zeroed(arena, strlen(next) + 1), *to = part;
    if (*next == '"') {
        for (next++; *next != '"' || *++next == '"'; *to++ = *next++)
            if (!*next) return NULL;
    } else {
        while (*next && *next != '.') *to++ = *next++;
    }
    *text = next;
    return *part ? part : NULL;
}

bool df_table_name_parse(df_table_name *table, df_arena *arena, const char *text, df_status *status) {
    const char *next = text;
    *table = (df_table_name){.name = read_part(arena, &next)};
    if (table->name && *next == '.') {
        next++;
        table->schema = table->name;
        table->name = read_part(arena, &next);
    }
    return (table->name && !*next) ||
           df_fail(status, DF_BAD_USAGE,
                   "`table` must be a name, or a schema's name, a dot and a name, and is `%s`\n"
                   "  hint: put a name that holds a dot in double quotes",
                   text);
}

const char *df_quote_name(df_arena *arena, const char *name, char quote) {
    char *quoted = df_arena_zeroed(arena, 2 * strlen(name) + 3), *to = quoted;
    for (*to++ = quote; *name; *to++ = *name++)
        if (*name == quote) *to++ = quote;
    *to = quote;
    return quoted;
}

const char *df_quote_table(df_arena *arena, df_table_name table, char quote) {
    const char *name = df_quote_name(arena, table.name, quote);
    return table.schema ? df_arena_printf(arena, "%s.%s", df_quote_name(arena, table.schema, quote), name) : name;
}
