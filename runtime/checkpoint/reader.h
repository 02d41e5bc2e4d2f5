/* Reading one checkpoint. Nothing is handed over whole before its checksum has been found right. What is damaged or
 * missing fails with DF_BAD_DATA, and is named. */
#pragma once

#include "runtime/checkpoint/catalog.h"

typedef struct df_checkpoint {
    const df_catalog *catalog;
    df_arena arena;
    df_manifest manifest;
    /* Sections are small and read in order, so they are fetched many at a time. */
    df_buffer window;
    int64_t window_offset;
} df_checkpoint;

/* Whatever it returns, it is matched by `close`. The catalog outlasts it. */
bool df_checkpoint_open(df_checkpoint *checkpoint, const df_catalog *catalog, int64_t number, df_status *status);
/* The same, but damage only makes it false, and leaves the status alone. */
bool df_checkpoint_open_unless_damaged(df_checkpoint *checkpoint, const df_catalog *catalog, int64_t number,
                                       df_status *status);
void df_checkpoint_close(df_checkpoint *checkpoint);

/* The bytes last until the next call. */
bool df_checkpoint_read_section(df_checkpoint *checkpoint, const df_section *section, df_cursor *bytes,
                                df_status *status);

typedef bool df_take_bytes(void *taker, df_str bytes, df_status *status);

/* A piece at a time. If the checksum then proves wrong, the taker must throw them away. */
bool df_checkpoint_read_file(df_checkpoint *checkpoint, const df_stored_file *file, df_take_bytes *take, void *taker,
                             df_status *status);

struct df_disk_site;

/* All the state of one instance, as whole values of one key group at a time. `*site` is where a database is unpacked;
 * if it is NULL and one is needed, it is opened under `folder`. */
typedef bool df_take_state(void *taker, uint32_t group, df_cursor values, df_status *status);
typedef struct df_state_reading {
    df_take_state *take;
    void *taker;
    struct df_disk_site **site;
    const char *folder;
    const df_type *type; /* As it was stored. */
} df_state_reading;

bool df_checkpoint_read_state(df_checkpoint *checkpoint, const df_stored_instance *instance, df_state_reading reading,
                              df_status *status);
