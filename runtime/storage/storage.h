/* A place that keeps named objects: a directory, or a prefix on S3. Checkpoints and `toDirectory` know no more of
 * either than this, so the simulator can stand in for both.
 *
 * Names are relative, with `/` between their parts. Any thread may call in. A failure names the object and the cause.
 */
#pragma once

#include <dflow/arena.h>
#include <dflow/buffer.h>
#include <dflow/status.h>

typedef struct df_storage df_storage;

/* An object on its way. Nobody sees it until it is published. One thread at a time uses it. */
typedef struct df_upload df_upload;

typedef struct df_object {
    const char *name;
    uint64_t size;
} df_object;

typedef struct df_objects {
    df_object *items; /* In byte order of name. */
    size_t count;
} df_objects;

typedef struct df_storage_calls {
    /* Keeps every other job out until the storage is closed or the process dies. If one has it, fails with
     * DF_BAD_USAGE. */
    bool (*lock)(df_storage *storage, df_status *status);

    /* All that are published, at any depth, but for names with a part that starts with `.`. An empty folder, which
     * a crash can leave, is an object whose name ends in `/`. */
    bool (*list)(df_storage *storage, df_arena *arena, df_objects *objects, df_status *status);
    /* Appends exactly those bytes of an object. */
    bool (*read)(df_storage *storage, const char *name, uint64_t offset, size_t size, df_buffer *bytes,
                 df_status *status);
    /* An object that is not there is no failure. */
    bool (*remove)(df_storage *storage, const char *name, df_status *status);

    /* NULL after a failure. */
    df_upload *(*begin)(df_storage *storage, const char *name, df_status *status);
    bool (*write)(df_upload *upload, const void *bytes, size_t size, df_status *status);
    /* Makes what was written outlast a crash of the machine, and appends a ticket: text, with no zero byte in it, with
     * which this process or a later one can publish it. Frees the upload, even if it fails. */
    bool (*prepare)(df_upload *upload, df_buffer *ticket, df_status *status);
    /* Frees an upload that will not be prepared, and drops what it has written if it can. */
    void (*cancel)(df_upload *upload);
    /* Puts the object in place, whole and for good, replacing any of that name. Doing so again is harmless, also when
     * the object has since been taken away. */
    bool (*publish)(df_storage *storage, const char *name, const char *ticket, df_status *status);
    /* Drops all that was begun, by any process, and is not published. The caller holds the lock and has no upload. */
    bool (*drop_unpublished)(df_storage *storage, df_status *status);

    void (*close)(df_storage *storage);

    /* For an object whose publisher may have died before it was in place for good. NULL if all that are listed are. */
    bool (*make_lasting)(df_storage *storage, const char *name, df_status *status);
} df_storage_calls;

struct df_storage {
    const df_storage_calls *calls;
    const char *place; /* As the user gave it, for messages. */
};

struct df_upload {
    df_storage *storage;
    bool is_seldom_read; /* A hint, which the caller may set before it writes. */
};

/* Fails with DF_BAD_USAGE for `gs://a` or `~/a`, which the system would take for folders named `gs:` and `~`. */
bool df_check_local_path(const char *path, df_status *status);

/* `place` is `s3://bucket/prefix` or a path. A directory that is not there lists as empty, and is made by `lock` or
 * `begin`. NULL after a failure. */
df_storage *df_storage_open(const char *place, df_status *status);

/* `prepare`, then `publish`. */
bool df_upload_finish(df_upload *upload, const char *name, df_status *status);
/* All four steps, for bytes that are at hand. */
bool df_put_object(df_storage *storage, const char *name, const df_buffer *bytes, df_status *status);
