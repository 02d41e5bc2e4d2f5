#include "compiler/engines/sql/relay.h"

#include <dflow/codec.h>
#include <dflow/partition.h>
#include <dflow/print.h>
#include <dflow/strings.h>
#include <stdatomic.h>
#include <string.h>

#include "compiler/emit_sql/script.h"
#include "compiler/engines/sql/relayed.h"
#include "compiler/engines/sql/staged.h"
#include "compiler/plan/flow.h"
#include "runtime/base/cores.h"
#include "runtime/base/random.h"
#include "runtime/connectors/connector.h"
#include "runtime/hosts/threads/threads.h"
#include "runtime/launch/recovery_options.h"
#include "runtime/monitor/wording.h"

extern const df_source_connector df_from_file;
extern const df_sink_connector df_to_file;

/* What a branch of a source stage does with its rows. Its output has the branch's number. */
typedef struct Way {
    const df_type *layout, *staged; /* Of what the stage reads. */
    df_format_plan format;          /* Of a sink. */
    const char *place;
    atomic_uint_least64_t *count;
} Way;

/* A stage finds its ways by its branches. */
typedef struct Ways {
    df_branch branches[2];
    Way items[2];
} Ways;

typedef struct Job {
    Vec(df_stage_plan) stages;
    Vec(df_edge_plan) edges;
} Job;

struct Relay {
    df_arena *arena;
    const EngineRun *run;
    const Launch *launch;
    df_status *status;
    Job sources, sinks;
    atomic_uint_least64_t rows_read, rows_rejected, rows_written;
    bool is_output_closed;
};

static const Way *way_of(const df_stage *stage, size_t branch) {
    return &((const Ways *)stage->plan->source.branches)->items[branch];
}

static bool stage_branch(df_stage *stage, const df_slice *slice, size_t branch) {
    const Way *way = way_of(stage, branch);
    df_buffer *text = stage->outputs[branch].lanes;
    for (size_t i = slice->from; i < slice->to; i++) {
        df_buffer_append_text(text, "{\"row\":");
        staged_write(text, way->layout, way->staged, (const char *)slice->rows + i * way->layout->size);
        char *to = DF_PUT(df_buffer_reserve(text, 2 * DF_PRINT_ROOM), ",\"position\":");
        df_end_row(text, DF_PUT(df_print_int(to, (int64_t)(slice->first_position + i)), "}"));
    }
    *way->count += slice->to - slice->from;
    return true;
}

static bool stage_rows(df_stage *stage, df_slice *slice) { return stage_branch(stage, slice, 0); }
static bool stage_rejected(df_stage *stage, df_slice *slice) { return stage_branch(stage, slice, 1); }

static bool deliver_rows(df_stage *stage, df_slice *slice) {
    const Way *way = way_of(stage, 0);
    const df_field *fields = way->layout->fields;
    bool is_partitioned = way->layout->field_count > 1;
    df_buffer *text = stage->outputs[0].lanes;
    for (size_t i = slice->from; i < slice->to; i++) {
        char *line = (char *)slice->rows + i * way->layout->size;
        staged_finish(&stage->context.arena, way->layout, line);
        size_t start = text->size;
        if (is_partitioned &&
            !df_begin_partitioned_row(&stage->context, text, fields[1].type, line + fields[1].offset, way->place))
            return df_stage_fault(stage, fields[0].type, line);
        if (!way->format.format->encode(way->format.codec, text, line, &stage->status)) return false;
        if (is_partitioned) df_end_partitioned_row(text, start);
    }
    *way->count += slice->to - slice->from;
    return true;
}

/* The emitter has refused all others. */
static const void *calls_of(const Builtin *call) {
    const Relayed *relayed = RELAYED;
    while (strcmp(relayed->symbol, call->symbol) != 0) relayed++;
    return relayed->calls;
}

static df_settings settings_of(Relay *relay, const Builtin *call) {
    Folder *folder = relay->launch->folder;
    Vec(df_setting) settings = {0};
    vec_each (argument, call->arguments) {
        if (argument->value->kind == IR_NULL) continue;
        const void *value = fold_value(folder, argument->value, SIZE_MAX);
        if (!value) {
            Folded folded = fold(folder, argument->value);
            df_fail(relay->status, DF_BAD_DATA, "%s: %s",
                    span_place(relay->arena, folded.fault ? folded.fault_span : call->span),
                    folded.fault
                        ?: df_arena_printf(relay->arena, "only a native job can compute this `%s`", argument->name));
        }
        vec_push(relay->arena, &settings,
                 (df_setting){argument->name, fold_layout(folder, argument->value->type), value});
    }
    return (df_settings){settings.items, settings.count};
}

static df_format_plan configure(Relay *relay, const Builtin *format, const df_type *row) {
    if (!format->name) return (df_format_plan){0};
    df_format_plan plan = {.format = calls_of(format), settings_of(relay, format)};
    if (relay->status->code) return plan;
    df_status cause = {0};
    plan.codec = plan.format->configure(relay->arena, plan.settings, row, &cause);
    if (!plan.codec)
        df_fail(relay->status, cause.code, "%s: %s", span_place(relay->arena, format->span), cause.message);
    df_status_clear(&cause);
    return plan;
}

static df_settings staged_file(Relay *relay, const Node *node) {
    static const df_type string = {DF_STRING, .size = sizeof(df_str)};
    df_str *path = DF_NEW(relay->arena, df_str);
    *path = df_str_from_text(relay->arena, sql_staged_path(relay->arena, relay->run->scratch, node));
    df_setting *setting = DF_NEW(relay->arena, df_setting);
    *setting = (df_setting){"path", &string, path};
    return (df_settings){setting, 1};
}

static Way way_for(Relay *relay, const Type *type, atomic_uint_least64_t *count) {
    Folder *folder = relay->launch->folder;
    return (Way){fold_layout(folder, type), staged_layout(relay->arena, relay->run->graph->types, folder, type),
                 .count = count};
}

static df_format_plan staged_format(Relay *relay, const Node *node, const df_type *row) {
    return configure(relay, &(Builtin){"json", "df_format_json", .span = node->call.span}, row);
}

static uint32_t add_source(Relay *relay, Job *job, const Node *node, df_source_plan source) {
    if (source.format.format) source.decode = source.format.format->decode;
    const char *name = node->declaration->name;
    vec_push(relay->arena, &job->stages,
             (df_stage_plan){name, &df_source_stage, .id = df_arena_printf(relay->arena, "%u:source", node->id),
                             .source = source});
    return (uint32_t)job->stages.count - 1;
}

static void add_sink(Relay *relay, Job *job, const Node *node, df_sink_plan sink, df_edge_plan edge) {
    edge.to = (uint32_t)job->stages.count;
    edge.partitioner = DF_GLOBAL;
    edge.in_order = true;
    vec_push(relay->arena, &job->edges, edge);
    const char *name = node->declaration->name;
    vec_push(relay->arena, &job->stages,
             (df_stage_plan){name, &df_sink_stage, 1, df_arena_printf(relay->arena, "%s:sink", name), .sink = sink});
}

static void plan_source(Relay *relay, const Node *node, const Node *rejected) {
    Ways *ways = DF_NEW(relay->arena, Ways);
    *ways = (Ways){{{DF_BRANCH_PLAIN, .run = stage_rows}, {DF_BRANCH_REJECTED, .run = stage_rejected}},
                   .items[0] = way_for(relay, node->row, &relay->rows_read)};
    if (rejected) ways->items[1] = way_for(relay, rejected->row, &relay->rows_rejected);
    const df_type *row = ways->items[0].layout;
    df_source_plan source = {calls_of(&node->call),
                             settings_of(relay, &node->call),
                             row,
                             configure(relay, &node->format, row),
                             .keeps_unreadable = rejected,
                             .branches = ways->branches,
                             .branch_count = rejected ? 2 : 1};
    uint32_t from = add_source(relay, &relay->sources, node, source);
    for (uint32_t branch = 0; branch < source.branch_count; branch++) {
        const Node *staged = branch ? rejected : node;
        df_sink_plan sink = {&df_to_file, staged_file(relay, staged), .format = staged_format(relay, node, row)};
        add_sink(relay, &relay->sources, staged, sink, (df_edge_plan){from, .branch = branch});
    }
}

static void plan_sink(Relay *relay, const Node *node) {
    const IrExpr *partition = node->partition_by.body;
    Field fields[] = {{"_row", node->inputs.items[0]->row}, {"_partition", partition ? partition->type : NULL}};
    size_t count = partition ? 2 : 1;
    Ways *ways = DF_NEW(relay->arena, Ways);
    Way *way = ways->items;
    ways->branches[0] = (df_branch){DF_BRANCH_PLAIN, .run = deliver_rows};
    *way = way_for(relay, type_record(relay->run->graph->types, fields, count), &relay->rows_written);
    for (size_t i = 0; i < count; i++)
        ((df_field *)way->staged->fields)[i].name = df_str_from_text(relay->arena, fields[i].name);
    way->format = configure(relay, &node->format, way->layout->fields[0].type);
    way->place = span_place(relay->arena, node->call.span);

    df_source_plan source = {&df_from_file,
                             staged_file(relay, node),
                             way->staged,
                             staged_format(relay, node, way->staged),
                             .branches = ways->branches,
                             .branch_count = 1};
    df_sink_plan sink = {calls_of(&node->call), settings_of(relay, &node->call), way->format,
                         .is_partitioned = partition};
    add_sink(relay, &relay->sinks, node, sink, (df_edge_plan){.from = add_source(relay, &relay->sinks, node, source)});
}

Relay *relay_new(const EngineRun *run, const Launch *launch, df_status *status) {
    Relay *relay = DF_NEW(run->arena, Relay);
    *relay = (Relay){run->arena, run, launch, .status = status};
    const Flow *flows = trace_flows(run->arena, run->graph);
    vec_each (each, run->graph->nodes) {
        const Node *node = *each, *rejected = NULL;
        vec_each (consumer, node->consumers)
            if ((*consumer)->kind == NODE_REJECTED && flows[(*consumer)->id].reaches_sink) rejected = *consumer;
        if (node->kind == NODE_SOURCE && flows[node->id].reaches_sink) plan_source(relay, node, rejected);
        if (node->kind == NODE_SINK && node->format.name) plan_sink(relay, node);
    }
    return status->code ? NULL : relay;
}

static bool run_job(Relay *relay, const Job *job, df_status *status) {
    const df_job_flags *flags = &relay->launch->flags;
    df_job_plan plan = {.stages = job->stages.items,
                        .edges = job->edges.items,
                        .stage_count = (uint32_t)job->stages.count,
                        .edge_count = (uint32_t)job->edges.count};
    uint32_t parallelism = (uint32_t)df_least(flags->parallelism ?: df_core_count(), DF_KEY_GROUPS);
    df_threads_options options = {
        {parallelism, DF_DEFAULT_CHUNK_BYTES, .run_id = df_random_bits(), .log = df_standard_error_log(true)},
        .most_threads = df_core_count()};
    if (!plan.stage_count) return true;
    if (!df_choose_recovery_options(&(df_program){0}, &plan, flags, relay->arena, &options.execution.recovery, status))
        return false;
    if (df_run_on_threads(&plan, options, status)) return true;
    return relay->is_output_closed = df_excuse_closed_output(&plan, status);
}

bool relay_sources(Relay *relay, df_status *status) { return run_job(relay, &relay->sources, status); }

bool relay_check_sinks(const Relay *relay, df_status *status) {
    vec_each (each, relay->run->graph->nodes) {
        const Node *sink = *each;
        df_listing parts = {0};
        if (sink->kind == NODE_SINK && sink->format.name &&
            !df_list_files(relay->arena, sql_staged_path(relay->arena, relay->run->scratch, sink), &parts, status))
            return false;
        for (size_t i = 0; i < parts.count; i++)
            if (staged_has_long_line(parts.paths[i]))
                return df_fail(status, DF_OUTSIDE,
                               "%s: `%s` has a row of over 16 MiB, which cannot come back from SQL\n"
                               "  hint: `--engine native` can run this pipeline",
                               span_place(relay->arena, sink->call.span), sink->declaration->name);
    }
    return true;
}

bool relay_sinks(Relay *relay, df_status *status) { return run_job(relay, &relay->sinks, status); }

const char *relay_summary(const Relay *relay, int64_t took) {
    df_totals rows = {relay->rows_read, relay->rows_written, .rejected = relay->rows_rejected};
    return relay->is_output_closed ? NULL : df_summary_text(relay->arena, rows, took, true);
}
