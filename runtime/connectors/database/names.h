/* The names of tables and columns, as users give them and as SQL takes them. Results live in the arena. */
#pragma once

#include <dflow/arena.h>
#include <dflow/status.h>

typedef struct df_table_name {
    const char *schema; /* NULL if none was given. */
    const char *name;
} df_table_name;

/* Reads `name` or `schema.name`. Each part is taken as it is written, capitals and spaces too. One in double quotes
 * may hold a dot, and `""` for a quote. Fails with DF_BAD_USAGE. */
bool df_table_name_parse(df_table_name *table, df_arena *arena, const char *text, df_status *status);

/* Between two of `quote`, which is doubled where the name has it. */
const char *df_quote_name(df_arena *arena, const char *name, char quote);
const char *df_quote_table(df_arena *arena, df_table_name table, char quote);
