/* How a generated program describes its job: stages, the edges between them, and params. */
#pragma once

#include <dflow/aggregate.h>
#include <dflow/keyed.h>
#include <dflow/source.h>

/* Rows from other stages. `run` takes at most `count` of them off the batch. */
typedef struct df_rows_plan {
    bool (*run)(df_stage *stage, df_cursor *cursor, size_t count);
} df_rows_plan;

/* Holds all rows and emits them in order when input ends. An item starts with a row's sort key. */
typedef struct df_sort_plan {
    const df_type *key, *row;
    size_t item_size, row_offset;
    bool (*read)(df_stage *stage, df_cursor *cursor, void *item);
    int (*compare)(const void *item, const void *other); /* Equal items keep their order of arrival. */
    bool (*run)(df_stage *stage, const void *const *items, size_t count);
} df_sort_plan;

typedef struct df_sink_connector df_sink_connector;

/* Writes text that the stages before it have formatted. */
typedef struct df_sink_plan {
    const df_sink_connector *connector;
    df_settings settings;
    df_format_plan format;
    bool is_partitioned; /* Each row's text comes after its folder: see dflow/partition.h. */
    bool has_changes;    /* Its rows are those of `changes()`, since its table never ends. */
    /* For a connector that takes each row apart, with its key: see dflow/changes.h. */
    const df_type *row, *key; /* `key` is NULL if it was given none. */
    const void **codec;       /* Where the stages before it find the codec. Its `open` may put another there. */
    bool deletes;             /* Some of its changes may be deletions. */
    const size_t *key_fields; /* If it has no format: the fields of the row that make up the key, in its order. */
    size_t key_field_count;
} df_sink_plan;

extern const df_stage_calls df_source_stage, df_rows_stage, df_aggregate_stage, df_keyed_stage, df_sort_stage,
    df_sink_stage;

typedef struct df_stage_plan {
    const char *name;
    const df_stage_calls *calls;
    int64_t parallelism; /* 0 for the job's. */
    const char *id;      /* What its state is filed under. NULL if it has none, not even a watermark that matters. */
    const char *place;   /* "FILE.dflow:LINE" of its first operator. */
    const char *label;   /* That operator, as `dflow plan` shows it. */
    uint32_t pass;       /* Passes run one after another: each but the last fills the table of a lookup. */
    union {
        df_source_plan source;
        df_rows_plan rows;
        df_aggregate_plan aggregate;
        df_keyed_plan keyed;
        df_sort_plan sort;
        df_sink_plan sink;
    };
} df_stage_plan;

DF_INLINE bool df_stage_is_keyed(const df_stage_plan *stage) {
    return stage->calls == &df_aggregate_stage || stage->calls == &df_keyed_stage;
}

typedef enum df_partitioner {
    DF_FORWARD,   /* To the instance of the same number. */
    DF_HASH,      /* To the owner of the key's group. An edge into an aggregate carries partial states. */
    DF_GLOBAL,    /* To the only instance. */
    DF_REBALANCE, /* Batches in turn to each instance. */
    DF_RESCALE,   /* Batches in turn to each neighbour. */
    DF_BROADCAST,
} df_partitioner;

/* A stage's outputs, and its inputs, are numbered in the order of their edges. */
typedef struct df_edge_plan {
    uint32_t from, to;
    df_partitioner partitioner;
    bool in_order;   /* Batches carry the numbers of their source's chunks, and are delivered in that order. */
    bool is_passive; /* The right side of a lookup: it holds back neither the watermark nor the end. */
    uint32_t branch; /* From a source: the branch whose watermark it carries. */
} df_edge_plan;

/* An operator whose late rows no `late` takes. */
typedef struct df_late_plan {
    const char *id, *name, *place;
    const char *what; /* "window", "join" or "`ordered()`" */
    int64_t lag;      /* The longest of the `eventTime`s before it. */
} df_late_plan;

typedef struct df_job_plan {
    int64_t parallelism;         /* 0 for one instance a core. */
    const df_stage_plan *stages; /* Each after its inputs. */
    const df_edge_plan *edges;
    const df_late_plan *late;
    const struct df_lookup_plan *lookups; /* By the pass that fills each. */
    uint32_t stage_count, edge_count, late_count, lookup_count;
    bool is_endless;
    df_settings settings; /* Those of `job { }`. */
    const char *weakness; /* Why it cannot be exactly-once, or NULL. */
    uint32_t shape;       /* A checksum of its stages, its edges and what those carry. */
} df_job_plan;

typedef struct df_param {
    const char *name, *type_name, *documentation;
    const df_type *type;
    void *value;
    const char *default_text; /* As written, for `--help`. NULL if it has none. */
    const char *environment;  /* The variable that gives its default, or NULL. */
    bool is_secret;           /* A connector may log in with it. */
    bool given;
} df_param;

/* One start of a job. Constants and codecs live in its context's arena. */
typedef struct df_launch {
    df_context context;
    df_status status;
    /* Runs the job to its end. */
    bool (*run)(struct df_launch *launch, const df_job_plan *plan);
} df_launch;

typedef struct df_program {
    const char *file;
    df_param *params;
    size_t param_count;
    /* Computes the constants, checks what depends on params, and passes the plan to `launch->run`. */
    bool (*launch)(df_launch *launch);
} df_program;

/* Both fail the launch and return false. `place` is "FILE.dflow:LINE". */
DF_COLD bool df_launch_fault(df_launch *launch);
DF_COLD bool df_launch_refuse(df_launch *launch, const char *place, df_str message);
/* Gives the format its codec. */
bool df_launch_configure(df_launch *launch, const char *place, df_format_plan *format, const df_type *row);

/* Reads the command line and runs the job on threads. Returns the exit status. */
int df_main(const df_program *program, int argc, char **argv);
