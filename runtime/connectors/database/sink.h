/* What the sinks into databases share. Rows are checked and encoded as they come, so that one that the table cannot
 * take stops the job before it is in a checkpoint. Exactly once, they then wait in an outbox. Otherwise they are
 * gathered in memory, and a checkpoint waits until they have arrived. */
#pragma once

#include <dflow/strings.h>

#include "runtime/connectors/connector.h"
#include "runtime/connectors/database/names.h"
#include "runtime/connectors/outbox.h"

/* Text in these ends in a zero byte. */
typedef struct df_column {
    df_str name;
    df_str type; /* As the database spells it. */
    bool takes_null;
} df_column;

/* All that it takes to send a parcel. Checkpoints hold it, since the next run may have other rows or another table. */
typedef struct df_destination {
    df_str schema, name;
    df_list columns; /* Of df_column: those that a row gives. */
    df_list key;     /* Those that a deletion gives. None if rows are only appended. */
} df_destination;

/* A parcel on its way. Without a key it is encoded rows, and with one see last_changes.h. */
typedef struct df_shipment {
    const df_destination *destination;
    int64_t number; /* Of its parcel, to be written in the marker with it. 0 if there is no marker. */
    df_str parcel;
} df_shipment;

typedef struct df_database_sink {
    const struct df_database *database;
    df_sink_request request;
    const df_sink_plan *plan;
    df_arena arena;
    df_arena scratch; /* For one batch of rows, or one shipment. */
    df_table_name table;
    int64_t patience;           /* `retryFor` */
    df_destination destination; /* Of this run. */
    const char *run;            /* Unlike that of any other run. */
    const char *lineage;        /* The key of its marker: the `run` of its first. */
    const char *marker_schema;
    bool has_lost_marker; /* That, and not the rows, is why a shipment failed. */

    df_outbox outbox;
    df_destination restored;
    size_t *all_fields;
    df_buffer gathered;
} df_database_sink;

#define DF_MARKER_TABLE "dflow_progress"

typedef struct df_database {
    size_t size; /* Of its own struct, which starts with a df_database_sink and is zeroed. */
    /* Connects, checks the table, and fills in `destination`. */
    bool (*open)(df_database_sink *sink, df_status *status);
    /* Takes the value of a field in the format of dflow/wire.h, and appends it. Returns why it cannot, or NULL. */
    const char *(*encode)(df_database_sink *sink, size_t field, bool ends_row, df_cursor *value, df_buffer *encoded);
    /* Takes over the marker from earlier runs, and gives the number of the last parcel that arrived, or 0. */
    bool (*take_marker)(df_database_sink *sink, int64_t *arrived, df_status *status);
    bool (*send)(df_database_sink *sink, df_shipment shipment, df_status *status);
    void (*close)(df_database_sink *sink);
} df_database;

df_schema df_database_sink_describe(df_arena *arena, const char *connector);
void *df_database_sink_open(const df_database *database, const df_sink_request *request, df_status *status);
bool df_database_sink_restore(void *sink, df_cursor state, df_status *status);
bool df_database_sink_restore_attachment(void *sink, const char *name, df_str bytes, df_status *status);
bool df_database_sink_start(void *sink, df_status *status);
bool df_database_sink_write(void *sink, df_str changes, df_status *status);
bool df_database_sink_flush(void *sink, df_status *status);
bool df_database_sink_snapshot(void *sink, df_snapshot *snapshot, df_status *status);
bool df_database_sink_commit(void *sink, uint64_t checkpoint, df_status *status);
void df_database_sink_close(void *sink);

/* All of a df_sink_connector but `describe`, `open` and `longest_wait`. */
#define DF_DATABASE_SINK_CALLS                                                                               \
    .commits_as_it_goes = true, .restore = df_database_sink_restore,                                         \
    .restore_attachment = df_database_sink_restore_attachment, .start = df_database_sink_start,              \
    .write = df_database_sink_write, .send_gathered = df_database_sink_flush, .end = df_database_sink_flush, \
    .snapshot = df_database_sink_snapshot, .commit = df_database_sink_commit, .close = df_database_sink_close

/* For a database's own calls. */

static inline df_table_name df_destination_table(const df_destination *destination) {
    return (df_table_name){destination->schema.data, destination->name.data};
}

static inline const df_column *df_column_at(df_list columns, int64_t index) {
    return (const df_column *)columns.items + index;
}

/* A copy that ends in a zero byte. */
static inline df_str df_terminated(df_arena *arena, const char *text, size_t size) {
    return (df_str){df_arena_text(arena, text, size), size};
}

/* With commas between. */
const char *df_column_names(df_arena *arena, df_list columns, const char *(*quote)(df_arena *, const char *));

bool df_is_key_field(const df_sink_plan *plan, size_t field);
/* Sets `destination`, from a column for each field of the row. */
void df_database_sink_aim(df_database_sink *sink, df_table_name table, df_column *columns);

/* Fails with DF_BAD_DATA, and returns false. `remedy` is the statement that would mend the table, or NULL. */
DF_PRINTF(4)
bool df_refuse_table(df_database_sink *sink, const char *remedy, df_status *status, const char *format, ...);
