/* What a statement in the binary log does to a transaction, and to one table. */
#pragma once

#include "runtime/connectors/capture/table.h"
#include "runtime/connectors/database/names.h"

typedef struct df_watched_table {
    df_table_name name;
    bool ignores_case;
    const df_cdc_table *columns;
} df_watched_table;

bool df_is_watched_table(df_watched_table table, df_str schema, df_str name);

typedef struct df_statement {
    bool begins, is_two_phase, ends, undoes;
    bool alters;      /* The table, in a way that leaves alone the values that are read. */
    const char *harm; /* NULL, or how it changes those without the log having the rows. */
} df_statement;

/* `schema` is the one that was in use. */
df_statement df_statement_judge(df_str sql, df_str schema, df_watched_table table);
