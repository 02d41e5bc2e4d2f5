/* What a checkpoint says of itself. docs/checkpoint-format.md describes the stored form. */
#pragma once

#include <dflow/arena.h>
#include <dflow/buffer.h>
#include <dflow/status.h>
#include <dflow/value.h>

#include "runtime/collections/typed_list.h"

enum { DF_CHECKPOINT_VERSION = 1 };

/* Some bytes of the checkpoint's `state` object. */
typedef struct df_section {
    int64_t index; /* A key group, or a task. */
    int64_t offset, size, checksum;
} df_section;

typedef struct df_stored_file {
    df_str name, local_name;
    int64_t size, checksum;
} df_stored_file;

typedef struct df_stored_instance {
    int64_t watermark, greatest_watermark;
    bool is_on_disk;
    df_list sections, files;
} df_stored_instance;

typedef struct df_stored_operator {
    df_str id, kind, settings, schema;
    df_list instances;
} df_stored_operator;

typedef struct df_stored_param {
    df_str name;
    int64_t checksum;
} df_stored_param;

typedef struct df_stored_late_rows {
    df_str id;
    int64_t count, left_behind, overshoot;
} df_stored_late_rows;

/* Each string that has been read is followed by a zero byte. */
typedef struct df_manifest {
    int64_t number, taken_at;
    bool is_finished;
    df_str barriers; /* "aligned", "unaligned" or "at-least-once" */
    int64_t shape;   /* Of the plan, with its parallelism. */
    int64_t origin;  /* The checksum of what `--from` said, in this run or one that it goes on from; or -1. */
    df_list params, operators, late_rows;
    df_list dropped;   /* Of df_str: what `--drop-state` said in this run. */
    df_list in_flight; /* Of df_section, by task. */
} df_manifest;

void df_manifest_write(const df_manifest *manifest, df_buffer *bytes);
/* NULL, or what is wrong with the bytes. The manifest lives in the arena. */
const char *df_manifest_read(df_arena *arena, df_str bytes, df_manifest *manifest);

/* NULL if there is none. */
const df_stored_operator *df_manifest_operator(const df_manifest *manifest, const char *id);
uint64_t df_operator_bytes(const df_stored_operator *stored);
