/* A captured table as its server describes it, and which of its columns the job reads. */
#pragma once

#include <dflow/arena.h>
#include <dflow/status.h>
#include <dflow/value.h>

/* A value is a cell: text, with NULL `data` for null, and no padding. The snapshot and the log must spell equal values
 * so that they are read alike, since a row leaves by being repeated. */
typedef enum df_cell_kind {
    DF_CELLS_OPAQUE,
    DF_CELLS_BOOL,
    DF_CELLS_FLAG, /* An int that may stand for a bool. */
    DF_CELLS_INT,  /* Without leading zeros. */
    DF_CELLS_FLOAT,
    DF_CELLS_DECIMAL,
    DF_CELLS_TEXT,
    DF_CELLS_BYTES,
    DF_CELLS_HEX,     /* `\x00ff` */
    DF_CELLS_INSTANT, /* ISO 8601, in UTC. */
    DF_CELLS_SPAN,    /* `3 days -01:02:03.5` */
    DF_CELLS_JSON,
} df_cell_kind;

typedef enum df_key_order { DF_ORDER_OF_SERVER, DF_ORDER_OF_INTS, DF_ORDER_OF_BYTES, DF_NO_ORDER } df_key_order;

typedef struct df_cdc_column {
    const char *name;
    const char *type;       /* For messages. */
    const char *definition; /* All that its values' meaning and order depend on. */
    const char *obstacle;   /* NULL, or why it cannot be read, to follow its name. */
    df_cell_kind cells;
    int scale;      /* Of a decimal, or -1 if it has none that is fixed. */
    bool is_array;  /* Of such cells, as in `{1,NULL,"a b"}`. */
    bool is_string; /* Its cells are the same text from both sides, so it can be read as that. */
    bool is_nullable, is_generated;
    uint32_t key_rank; /* From 1 in the primary key, and otherwise 0. */
    df_key_order order;
    int64_t revision; /* Changes if it is altered. 0 if that is not known. */
    const void *own;  /* The driver's. */
} df_cdc_column;

typedef struct df_cdc_table {
    /* From the driver. */
    const char *origin; /* Tells it from any other, on this server or another. */
    int64_t storage;    /* Changes if it is rewritten. 0 if the log would tell. */
    uint64_t log_end;
    bool ignores_case; /* In the names of columns. */
    df_cdc_column *all;
    size_t all_count;

    /* Those that are read: one for each field of the row, and then the rest of the key. */
    df_cdc_column *columns;
    size_t column_count;
    size_t *key; /* Which of those. */
    size_t key_count;
} df_cdc_table;

/* Chooses `columns` and `key`, or says why the table, called `name`, cannot give such rows. */
bool df_cdc_choose_columns(df_cdc_table *table, df_arena *arena, const char *name, const df_type *row,
                           df_status *status);
/* Which of `columns` has that name, or -1. */
int df_cdc_find_column(const df_cdc_table *table, df_str name);
