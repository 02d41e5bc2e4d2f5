/* The stage contract. A stage is a chain of fused operators that knows nothing of threads, networks or clocks: a host
 * hands it batches, watermarks and barriers, one call at a time, and takes what it has written to its outputs. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/context.h>
#include <dflow/snapshot.h>
#include <dflow/stamp.h>
#include <dflow/status.h>

#define DF_NO_CHUNK UINT64_MAX
/* The checkpoint that is committed when all input has ended and every stage has finished. */
#define DF_LAST_CHECKPOINT UINT64_MAX

/* Where a stage writes for one outgoing edge. Writing never blocks: the host empties the lanes between calls. */
typedef struct df_output {
    df_buffer *lanes; /* Bytes without pointers. Only a keyed edge has more than one lane. */
    uint32_t lane_count;
    int64_t watermark;            /* Holds for all that is written after it is set. */
    bool is_idle;                 /* Of a source: it has nothing to read, and is not to hold other inputs back. */
    struct df_combiner *combiner; /* Partial aggregates that are not yet in the lanes, or NULL. */
    uint64_t row_count;           /* All that were written, but for those that the combiner still counts. */
} df_output;

DF_INLINE df_buffer *df_output_lane(df_output *output, uint64_t hash) {
    return &output->lanes[df_group_owner(df_key_group(hash), output->lane_count)];
}

typedef struct df_stage {
    const struct df_stage_plan *plan;
    struct df_host *host;
    uint32_t instance;
    df_context context;
    df_status status; /* Why a call failed. */
    df_output *outputs;
    uint32_t output_count;
    int64_t watermark;         /* The least of its inputs'. The host sets it. */
    size_t slice_rows;         /* How many rows its chain runs on at a time. */
    uint64_t chunk;            /* The source chunk that the present call's rows come from, or DF_NO_CHUNK. */
    struct df_lookup *lookups; /* The job's, from the host. */
    struct df_late_rows *late; /* By slot: what it has counted since the host last looked. */
} df_stage;

typedef enum df_result {
    DF_DONE,
    DF_MORE, /* The host drains the outputs and calls `resume`, before any other call but `close`. */
    DF_FAILED,
    /* Only from `poll`, whose DF_DONE and DF_MORE mean rows. */
    DF_EMPTY, /* The host wakes the stage when there may be more. */
    DF_AT_BARRIER,
    DF_ENDED,
} df_result;

/* A kind of stage. A call that it has no use for is NULL. */
typedef struct df_stage_calls {
    size_t size;                          /* Of its own struct, which starts with a df_stage and is zeroed. */
    const struct df_stage_calls *on_disk; /* What takes its place when state is kept on disk, if anything. */
    /* In the arena. Its type is NULL if it has no state. */
    df_schema (*describe)(const struct df_stage_plan *plan, df_arena *arena);

    bool (*open)(df_stage *stage);
    /* After `open`, any number of times, with values that `snapshot` wrote for the key groups that it now owns. */
    bool (*restore)(df_stage *stage, df_cursor state);
    /* Then with the bytes of each attachment, a piece at a time. */
    bool (*restore_attachment)(df_stage *stage, const char *name, df_str bytes);
    /* When all stages have been restored, or there was nothing to restore. */
    bool (*start)(df_stage *stage);

    df_result (*poll)(df_stage *stage);
    /* `batch` stays valid until the call, with its resumptions, is done. */
    df_result (*process)(df_stage *stage, uint32_t input, df_cursor batch);
    /* `stage->watermark` has risen. Before DF_END_OF_TIME comes the greatest that any input had. */
    df_result (*on_watermark)(df_stage *stage);
    df_result (*on_clock)(df_stage *stage, int64_t now);
    df_result (*end_input)(df_stage *stage, uint32_t input);
    df_result (*resume)(df_stage *stage);

    /* Emits partial aggregates, before each barrier and before the end. */
    df_result (*flush)(df_stage *stage);
    /* After `flush`. */
    bool (*snapshot)(df_stage *stage, df_snapshot *snapshot);
    /* Covers every checkpoint up to this one, since notices get lost. */
    bool (*commit)(df_stage *stage, uint64_t checkpoint);

    /* For a monitor, between calls: about how large its state is, and taking a row off a batch to give its key. */
    size_t (*state_bytes)(const df_stage *stage);
    df_str (*next_key)(const df_stage *stage, df_cursor *batch, uint64_t *hash);

    /* Always called, even if `open` failed. */
    void (*close)(df_stage *stage);
} df_stage_calls;

DF_COLD void df_stage_report_fault(df_stage *stage, const df_type *type, const void *row);

/* Turns the context's fault into the stage's failure, with the row that caused it if `type` is not NULL. */
DF_INLINE bool df_stage_fault(df_stage *stage, const df_type *type, const void *row) {
    df_stage_report_fault(stage, type, row);
    return false;
}
