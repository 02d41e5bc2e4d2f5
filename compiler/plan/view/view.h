/* A plan in words, for `dflow plan`. It is built once, and each output format only lays it out. */
#pragma once

#include "compiler/plan/plan.h"

typedef struct ViewOperator ViewOperator;

typedef struct ViewInput {
    const ViewOperator *from;
    const Edge *edge; /* NULL within a stage. */
} ViewInput;

struct ViewOperator {
    size_t id; /* From 1. */
    const Stage *stage;
    const Node *node;
    const char *label;
    const char *state; /* What it keeps, or NULL. */
    Vec(ViewInput) inputs;
    Vec(const ViewOperator *) fused; /* Those in its stage that take its rows. */
    Vec(const Edge *) outputs;
    const ViewOperator *table; /* What fills the table that a lookup reads. */
    bool is_principal;         /* It is the node itself, not a part of it that runs in another stage. */
    bool takes_late_rows;
};

typedef struct ViewStage {
    const Stage *stage;
    const char *parallelism;
    int64_t instances; /* On this machine, with the job's parallelism standing in for one that is computed at launch. */
    Vec(const ViewOperator *) operators;
} ViewStage;

typedef Vec(const char *) Sentences;

typedef struct ViewSink {
    const Node *node;
    const char *guarantee; /* "exactly-once", "at-least-once", "at-most-once" or "none". */
    const char *reason;
    Sentences variations; /* Why two runs on the same input may give different rows. */
} ViewSink;

typedef struct ViewDrop {
    const Node *node;
    const char *rows; /* Those that go no further. */
} ViewDrop;

typedef struct ViewEngine {
    const char *name;
    bool can_run;
    const char *remark; /* Why not, or how its rows may differ; or NULL. */
} ViewEngine;

typedef struct View {
    df_arena *arena;
    const Plan *plan;
    Folder *folder;
    const Keyed **keyed; /* By node: NULL unless it runs as a keyed operator. */
    Vec(ViewStage) stages;
    Vec(ViewSink) sinks;
    Vec(ViewDrop) drops;
    Vec(ViewEngine) engines; /* Left for `view_engines`. */
} View;

/* `cores` is the parallelism of a job that sets none. */
View *view_plan(df_arena *arena, const Plan *plan, Folder *folder, int64_t cores);

/* Its parts. */
const char *state_of(const View *view, const Node *node);
void view_drops(View *view);
void view_sinks(View *view);

/* "FILE:LINE" */
const char *view_place(const View *view, const Node *node);
/* In lower case. */
const char *partitioner_name(df_partitioner partitioner);

void write_plan_text(df_buffer *out, const View *view);
void write_plan_json(df_buffer *out, const View *view);
void write_plan_dot(df_buffer *out, const View *view);
void write_plan_mermaid(df_buffer *out, const View *view);
