/* What a source or a sink implements. stdlib/ declares each connector with the name of its table of calls. */
#pragma once

#include <dflow/job.h>

#include "runtime/base/log.h"
#include "runtime/files/listing.h"
#include "runtime/formats/messages.h"
#include "runtime/storage/storage.h"

/* What to wait for before the next claim: whichever comes first. */
typedef struct df_wait {
    int descriptor; /* To be readable, or -1. */
    int64_t until;  /* Or DF_END_OF_TIME. */
    bool is_behind; /* There may be more to read that is yet to be fetched, so the split is not idle. */
} df_wait;

#define DF_UNTIL_WOKEN ((df_wait){.descriptor = -1, .until = DF_END_OF_TIME})

/* The part of a split that becomes one chunk. Offsets count what the connector likes, such as bytes or rows. */
typedef struct df_extent {
    int64_t now; /* Given: the clock. */
    uint64_t start, end;
    bool last;
    const void *layout;      /* From the format's preamble. NULL if the connector gives rows rather than text. */
    df_delivery delivery;    /* If it gives messages. */
    uint32_t preamble_lines; /* The line ends before the split's first record. */
    uint32_t preamble_checksum;
    uint64_t version;  /* Changes whenever the split's contents do. 0 if there is no such thing. */
    df_buffer storage; /* For the chunk's text. */
    df_str bookmark;   /* What an offset cannot say of its end. Checkpoints keep it. It may be in `storage`. */
    double share_read; /* Of the whole split, up to its end, if that is known. */
    df_wait wait;      /* With DF_CLAIM_MUST_WAIT. */
} df_extent;

/* Where a partition is to stop. */
typedef struct df_bound {
    uint64_t offset;
    bool is_set;
} df_bound;

typedef struct df_found_split {
    const char *name, *shown_name; /* They last until the next look. */
    void *handle;
    uint64_t offset; /* Where a partition is to start. */
    df_bound bound;
    df_str bookmark;
} df_found_split;

/* How far a split has been read. */
typedef struct df_split_mark {
    void *handle;
    uint64_t offset, version;
} df_split_mark;

/* Where a partition of a topic ended when last seen. */
typedef struct df_partition_end {
    const char *topic;
    int32_t number;
    int64_t offset; /* Below 0 if it is not yet known. */
} df_partition_end;

typedef enum df_claim { DF_CLAIMED, DF_CLAIM_MUST_WAIT, DF_CLAIM_FAILED } df_claim;

typedef struct df_split_request {
    const df_source_plan *plan;
    const char *name, *shown_name;
    void *handle;    /* From `share` or `discover`, or NULL. */
    uint64_t offset; /* Where to go on from, after a restore. */
    size_t chunk_bytes;
    bool is_discovered;
    df_bound bound; /* As it was found. */
    df_str bookmark;
    bool is_kept; /* In checkpoints. */
} df_split_request;

/* What a checkpoint knows of what was read from a split, besides how much. */
typedef struct df_fingerprint {
    uint64_t version;
    uint32_t checksum; /* Of all its text up to the offset. */
    bool has_ended;
} df_fingerprint;

typedef enum df_verdict {
    DF_IS_SAME,
    DF_HAS_CHANGED,
    DF_HAS_GROWN, /* Since it ended. */
    DF_CANNOT_REPLAY,
    DF_VERDICT_FAILED,
} df_verdict;

struct df_source_connector {
    /* Its splits are read side by side, and a place in one is an offset. They are first discovered before the job reads
     * anything, and a checkpoint then holds where each starts. */
    bool has_partitions;
    /* The names of the splits. NULL for a connector with one, which is named after its source. */
    bool (*list)(const df_source_plan *plan, df_arena *arena, df_listing *splits, df_status *status);
    /* For a split that the job reads more than once, sets whatever lets each reader see all of it. May be NULL. */
    bool (*share)(const char *name, void **shared, df_status *status);
    void (*unshare)(void *shared);
    /* Sets `*watch` if splits may be added while the job runs. `list` then gives none. May be NULL. */
    bool (*watch)(const df_source_plan *plan, df_log *log, void **watch, df_status *status);
    /* Appends a df_found_split for each that is new, and says when to look again: never, if there will be no more. */
    bool (*discover)(void *watch, int64_t now, df_buffer *found, int64_t *next_look, df_status *status);
    /* A checkpoint that covers so much has been stored. It may not block. May be NULL. */
    void (*acknowledge)(void *watch, const df_split_mark *marks, size_t count);
    void (*unwatch)(void *watch);
    /* After a restore, before the first `discover`: gives the split of that name a handle, or NULL if it is gone. */
    void *(*find_again)(void *watch, const char *name, const char *shown_name);
    /* Whether reading can go on from the request's offset. NULL if it always can. */
    df_verdict (*verify)(const df_split_request *request, df_fingerprint fingerprint, df_status *status);
    void *(*open)(const df_split_request *request, df_status *status);
    /* Whether `claim` does the reading, so that other threads had better look to other splits. NULL for no. */
    bool (*reads_in_claim)(const void *split);
    /* Takes the next extent, without blocking. One thread at a time, and never after the last. */
    df_claim (*claim)(void *split, df_extent *extent, df_status *status);
    /* Gives the chunk its text or messages, or its rows if there is no format, and makes the extent's end exact. Any
     * threads. */
    bool (*read)(const void *split, df_extent *extent, df_chunk *chunk, df_status *status);
    void (*close)(void *split);

    /* For a monitor, on its own thread; both may be NULL. The first gives a listed split's bytes, or 0 if they are not
     * known. The second may not block, and keeps the answer fresh for as long as it is asked. */
    uint64_t (*weigh)(const char *name);
    df_partition_end (*find_end)(void *handle);
};

typedef struct df_sink_request {
    const df_stage_plan *stage;
    df_str header;        /* What its format puts before the first row. It lasts as long as the sink. */
    const char *run_name; /* For attachments. NULL if the job keeps no checkpoints. */
    df_storage *(*open_storage)(const char *place, df_status *status);
    df_log *log;
    bool is_exactly_once;  /* The job keeps checkpoints, and has not settled for less. */
    bool is_start_chosen;  /* By `--from`, so output may have been committed past it. */
    bool has_other_branch; /* So what another checkpoint has prepared must stay until the job has finished. */
    df_buffer *printed;    /* NULL, or what stands for standard output. */
} df_sink_request;

/* The calls that a stage also has are as there. All but `open`, `write` and `close` may be NULL. */
struct df_sink_connector {
    bool commits_as_it_goes; /* Rather than only at the end, so it needs barriers even where no checkpoints are kept. */
    /* What it replaces, in one spelling, so that two sinks are not given the same. NULL if sinks can share. */
    const char *(*target)(df_settings settings, df_arena *arena);
    bool (*is_standard_output)(df_settings settings);
    df_schema (*describe)(df_arena *arena);
    void *(*open)(const df_sink_request *request, df_status *status);
    bool (*restore)(void *sink, df_cursor state, df_status *status);
    bool (*restore_attachment)(void *sink, const char *name, df_str bytes, df_status *status);
    bool (*start)(void *sink, df_status *status);
    /* Takes whole rows: their text, or as in dflow/changes.h. */
    bool (*write)(void *sink, df_str text, df_status *status);
    /* For one that gathers rows: called when the first that it was given since the last call has waited so long. */
    bool (*send_gathered)(void *sink, df_status *status);
    int64_t longest_wait;
    bool (*end)(void *sink, df_status *status);
    bool (*snapshot)(void *sink, df_snapshot *snapshot, df_status *status);
    bool (*commit)(void *sink, uint64_t checkpoint, df_status *status);
    void (*close)(void *sink);
};
