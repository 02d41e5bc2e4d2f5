#include "compiler/emit_c/stage_plans.h"

#include <inttypes.h>
#include <string.h>

#include "compiler/emit_c/aggregate.h"
#include "compiler/emit_c/codecs.h"
#include "compiler/emit_c/keyed.h"
#include "compiler/emit_c/loops.h"
#include "compiler/plan/identity.h"
#include "compiler/plan/keys.h"
#include "compiler/plan/label.h"

static void add_line(Emitter *out, Texts *lines, const char *line) { vec_push(emitter_arena(out), lines, line); }

/* The items are computed first, since that may take statements. Returns the array's name, or NULL as C. */
static const char *emit_array(Emitter *out, const char *type, const char *name, Texts items) {
    if (!items.count) return "NULL";
    name = c_local(out, name);
    emit_open(out, "const %s %s[] =", type, name);
    vec_each (item, items) emit_line(out, "%s,", *item);
    emit_close(out, ";");
    return name;
}

static const char *c_quoted(Emitter *out, const char *text) { return c_string(out, text, strlen(text)); }
static const char *c_name_string(Emitter *out, const Node *node) { return c_quoted(out, node->declaration->name); }
static const char *c_filed_name(Emitter *out, const Node *node) {
    return node->uid ? c_quoted(out, node->uid) : c_name_string(out, node);
}

static const char *emit_settings(Emitter *out, const char *owner, const Builtin *call) {
    Texts settings = {0};
    vec_each (argument, call->arguments) {
        const Type *type = argument->value->type;
        if (argument->value->kind == IR_NULL) continue;
        const char *value = emit_expr_at(out, argument->value, call->span);
        add_line(
            out, &settings,
            c_text(out, "{\"%s\", %s, (%s[]){%s}}", argument->name, c_descriptor(out, type), c_type(out, type), value));
    }
    const char *name =
        emit_array(out, "df_setting", c_text(out, "%s_%s", owner, call->name ? call->name : "settings"), settings);
    return c_text(out, "{%s, %zu}", name, settings.count);
}

static void add_connector(Program *program, const Stage *stage, const char *connector_type, Texts *fields) {
    Emitter *out = program->out;
    const Node *node = stage->node;
    emit_line(out, "extern const %s %s;", connector_type, node->call.symbol);
    add_line(out, fields, c_text(out, ".connector = &%s", node->call.symbol));
    add_line(out, fields, c_text(out, ".settings = %s", emit_settings(out, node->declaration->name, &node->call)));
    if (!node->format.name) return;
    const char *format = c_format(program, stage),
               *settings = emit_settings(out, node->declaration->name, &node->format);
    emit_line(out, "%s = (df_format_plan){.format = &%s, .settings = %s};", format, node->format.symbol, settings);
    const char *row = c_descriptor(out, stage->row);
    if (node->traits.has_message_fields) row = c_text(out, "df_message_value_type(&job->context.arena, %s)", row);
    emit_line(out, "if (!df_launch_configure(job, %s, &%s, %s)) return false;", c_place(out, node->format.span), format,
              row);
    add_line(out, fields, c_text(out, ".format = %s", format));
}

static const char *emit_branch(Program *program, const Stage *source, const Branch *branch) {
    Emitter *out = program->out;
    if (branch->kind != DF_BRANCH_TIMED)
        return c_text(out, "{%s, .run = %s}",
                      branch->kind == DF_BRANCH_PLAIN ? "DF_BRANCH_PLAIN" : "DF_BRANCH_REJECTED",
                      emit_branch_loop(program, source, branch));
    const char *find_times = emit_first_loop(program, source, branch), *run = emit_branch_loop(program, source, branch);
    const Builtin *call = &branch->node->call;
    const char *time = ".by_clock = true";
    if (branch->node->function.body) time = c_text(out, ".lag = %s", emit_argument(out, call, "lag", "DF_NO_LAG"));
    if (builtin_argument(call, "idle"))
        time = c_text(out, "%s, .idle = %s", time, emit_argument(out, call, "idle", "0"));
    if (builtin_argument(call, "maxAhead"))
        time = c_text(out, "%s, .has_horizon = true, .max_ahead = %s", time,
                      emit_argument(out, call, "maxAhead", "2 * DF_TIME_LIMIT"));
    return c_text(out, "{DF_BRANCH_TIMED, .find_times = %s, .run = %s, .name = %s, %s}", find_times, run,
                  c_filed_name(out, branch->node), time);
}

static void add_message_plan(Emitter *out, const Node *source, Texts *fields) {
    if (source->traits.has_message_fields) add_line(out, fields, ".messages.has_fields = true");
    if (source->traits.has_tombstones && source->is_table)
        add_line(out, fields,
                 source->table_key.body ? ".messages.tombstones = DF_TOMBSTONES_DECODED"
                                        : ".messages.tombstones = DF_TOMBSTONES_SKIPPED");
    bool *is_in_key = DF_NEW_ARRAY(emitter_arena(out), bool, source->row->field_count);
    if (!mark_tombstone_key(source, is_in_key)) return;
    Texts names = {0};
    for (size_t i = 0; i < source->row->field_count; i++)
        if (is_in_key[i]) add_line(out, &names, c_quoted(out, source->row->fields[i].name));
    add_line(out, fields, ".messages.tombstones = DF_TOMBSTONES_DELETE");
    add_line(out, fields,
             c_text(out, ".messages.key_fields = %s", emit_array(out, "char *const", "key_fields", names)));
    add_line(out, fields, c_text(out, ".messages.key_field_count = %zu", names.count));
}

static void add_source(Program *program, const Stage *stage, Texts *fields) {
    Emitter *out = program->out;
    add_connector(program, stage, "df_source_connector", fields);
    add_line(out, fields, c_text(out, ".row = %s", c_descriptor(out, stage->row)));
    if (stage->node->format.name) add_line(out, fields, c_text(out, ".decode = %s", emit_decoder(out, stage->node)));
    add_message_plan(out, stage->node, fields);
    if (stage->keeps_unreadable) add_line(out, fields, ".keeps_unreadable = true");
    const Flow *flow = flow_of(program->plan, stage->node);
    if (flow->wave) add_line(out, fields, c_text(out, ".wave = %u", flow->wave));
    if (flow->pack) add_line(out, fields, c_text(out, ".pack = %u", flow->pack));
    Texts branches = {0};
    vec_each (branch, stage->branches) add_line(out, &branches, emit_branch(program, stage, *branch));
    const char *name =
        emit_array(out, "df_branch", c_text(out, "%s_branches", stage->node->declaration->name), branches);
    add_line(out, fields, c_text(out, ".branches = %s", name));
    add_line(out, fields, c_text(out, ".branch_count = %zu", branches.count));
}

static void add_rows(Program *program, const Stage *stage, Texts *fields) {
    add_line(program->out, fields, c_text(program->out, ".run = %s", emit_batch_loop(program, stage)));
}

static void add_aggregate(Program *program, const Stage *stage, Texts *fields) {
    Emitter *out = program->out;
    const Node *input = stage->node->inputs.items[0];
    const AggregateNames *names = aggregate_names(program, stage);
    add_line(out, fields, c_text(out, ".aggregator = &%s", names->aggregator));
    if (names->add_queued) {
        add_line(out, fields, c_text(out, ".queued_row_size = sizeof(%s)", names->queued_row));
        add_line(out, fields, c_text(out, ".add_queued = %s", names->add_queued));
    }
    if (input->kind == NODE_WINDOW) add_line(out, fields, c_text(out, ".windows = %s", emit_windows(out, input)));
    add_line(out, fields, c_text(out, ".run = %s", emit_closed_groups_loop(program, stage)));
}

static void add_sort(Program *program, const Stage *stage, Texts *fields) {
    Emitter *out = program->out;
    SortNames names = emit_sort(program, stage);
    add_line(out, fields, c_text(out, ".key = %s", c_descriptor(out, stage->node->function.body->type)));
    add_line(out, fields, c_text(out, ".row = %s", c_descriptor(out, stage->row)));
    add_line(out, fields, c_text(out, ".item_size = sizeof(%s)", names.item));
    add_line(out, fields, c_text(out, ".row_offset = offsetof(%s, row)", names.item));
    add_line(out, fields, c_text(out, ".read = %s", names.read));
    add_line(out, fields, c_text(out, ".compare = %s", names.compare));
    add_line(out, fields, c_text(out, ".run = %s", names.run));
}

static void add_sink(Program *program, const Stage *stage, Texts *fields) {
    add_connector(program, stage, "df_sink_connector", fields);
    if (stage->node->partition_by.body) add_line(program->out, fields, ".is_partitioned = true");
    if (stage->has_changes) add_line(program->out, fields, ".has_changes = true");
    if (!stage->node->traits.takes_changes) return;
    Emitter *out = program->out;
    const IrExpr *key = stage->node->sink_key.body;
    add_line(out, fields, c_text(out, ".row = %s", c_descriptor(out, stage->row)));
    if (key) add_line(out, fields, c_text(out, ".key = %s", c_descriptor(out, key->type)));
    if (stage->node->format.name) add_line(out, fields, c_text(out, ".codec = &%s.codec", c_format(program, stage)));
    if (stage->deletes) add_line(out, fields, ".deletes = true");
    Texts indexes = {0};
    vec_each (index, stage->node->key_fields) add_line(out, &indexes, c_text(out, "%zu", *index));
    if (!indexes.count) return;
    add_line(out, fields, c_text(out, ".key_fields = %s", emit_array(out, "size_t", "key_fields", indexes)));
    add_line(out, fields, c_text(out, ".key_field_count = %zu", indexes.count));
}

static void emit_stage_plan(Program *program, const Stage *stage, const char *stages) {
    static const struct {
        const char *name;
        void (*add_fields)(Program *, const Stage *, Texts *);
    } kinds[] = {
        [STAGE_SOURCE] = {"source", add_source},
        [STAGE_ROWS] = {"rows", add_rows},
        [STAGE_AGGREGATE] = {"aggregate", add_aggregate},
        [STAGE_KEYED] = {"keyed", add_keyed_fields},
        [STAGE_SORT] = {"sort", add_sort},
        [STAGE_SINK] = {"sink", add_sink},
    };
    Emitter *out = program->out;
    const char *kind = kinds[stage->kind].name;
    emit_line(out, "%s", "");
    Texts fields = {0};
    kinds[stage->kind].add_fields(program, stage, &fields);
    Parallelism parallelism = stage->parallelism;
    const char *instances =
        parallelism.computed ? emit_expr(out, parallelism.computed) : c_text(out, "%" PRId64, parallelism.fixed);

    emit_open(out, "%s[%u] = (df_stage_plan)", stages, stage->id);
    emit_line(out, ".name = %s,", c_name_string(out, stage->node));
    emit_line(out, ".place = %s,", c_place(out, stage->node->call.span));
    emit_line(out, ".label = %s,", c_quoted(out, node_label(emitter_arena(out), stage->node)));
    emit_line(out, ".calls = &df_%s_stage,", kind);
    if (parallelism.computed || parallelism.fixed) emit_line(out, ".parallelism = %s,", instances);
    if (stage->state_id) emit_line(out, ".id = %s,", c_quoted(out, stage->state_id));
    if (program->plan->lookups.count) emit_line(out, ".pass = %u,", stage->pass);
    emit_open(out, ".%s =", kind);
    vec_each (field, fields) emit_line(out, "%s,", *field);
    emit_close(out, ",");
    emit_close(out, ";");
}

static const char *emit_edges(Program *program) {
    static const char *const partitioners[] = {
        [DF_FORWARD] = "DF_FORWARD",     [DF_HASH] = "DF_HASH",       [DF_GLOBAL] = "DF_GLOBAL",
        [DF_REBALANCE] = "DF_REBALANCE", [DF_RESCALE] = "DF_RESCALE", [DF_BROADCAST] = "DF_BROADCAST",
    };
    Emitter *out = program->out;
    Texts edges = {0};
    vec_each (each, program->plan->edges) {
        const Edge *edge = *each;
        add_line(out, &edges,
                 c_text(out, "{.from = %u, .to = %u, .partitioner = %s%s%s%s}", edge->from->id, edge->to->id,
                        partitioners[edge->partitioner], edge->in_order ? ", .in_order = true" : "",
                        edge->is_passive ? ", .is_passive = true" : "",
                        edge->branch ? c_text(out, ", .branch = %u", edge->branch) : ""));
    }
    return emit_array(out, "df_edge_plan", "edges", edges);
}

/* Adds the lag of each `eventTime` whose rows reach the node as they were read. */
static void add_lags(Emitter *out, const Node *node, bool *visited, Texts *lags) {
    if (visited[node->id] || node->kind == NODE_AGGREGATE) return;
    visited[node->id] = true;
    if (node->kind == NODE_EVENT_TIME) add_line(out, lags, emit_argument(out, &node->call, "lag", "0"));
    for (size_t i = 0; i < driving_input_count(node); i++) add_lags(out, node->inputs.items[i], visited, lags);
}

static const char *emit_late_plans(Program *program) {
    Emitter *out = program->out;
    Texts plans = {0};
    size_t node_count = program->plan->graph->nodes.count;
    bool *visited = DF_NEW_ARRAY(emitter_arena(out), bool, node_count);
    vec_each (judge, program->plan->late_judges) {
        Texts lags = {0};
        add_lags(out, *judge, memset(visited, 0, node_count), &lags);
        const char *what = (*judge)->kind == NODE_WINDOW    ? "window"
                           : (*judge)->kind == NODE_ORDERED ? "`ordered()`"
                                                            : "join";
        const char *lag = lags.count ? lags.items[0] : "0";
        for (size_t i = 1; i < lags.count; i++) lag = c_text(out, "df_greatest(%s, %s)", lag, lags.items[i]);
        add_line(out, &plans,
                 c_text(out, "{%s, %s, %s, \"%s\", .lag = %s}", c_filed_name(out, *judge), c_name_string(out, *judge),
                        c_place(out, (*judge)->call.span), what, lag));
    }
    return emit_array(out, "df_late_plan", "late", plans);
}

static const char *emit_lookup_plans(Program *program, const char *stages) {
    Emitter *out = program->out;
    Texts plans = {0};
    vec_each (table, program->plan->lookups) {
        const char *entry = program->lookups[plans.count].type;
        add_line(out, &plans,
                 c_text(out, "{%s, sizeof(%s), offsetof(%s, matches), .reader = %s}", c_descriptor(out, table->row),
                        entry, entry, table->reader ? c_text(out, "&%s[%u]", stages, table->reader->id) : "NULL"));
    }
    return emit_array(out, "df_lookup_plan", "lookups", plans);
}

static void emit_weakness(Emitter *out, const Plan *plan) {
    vec_each (node, plan->graph->nodes) {
        if (!node_weakness(*node) || !flow_of(plan, *node)->reaches_sink) continue;
        const char *text =
            c_text(out, "`%s` in `%s` %s", (*node)->call.name, (*node)->declaration->name, node_weakness(*node));
        return emit_line(out, ".weakness = %s,", c_quoted(out, text));
    }
}

const char *emit_job_plan(Program *program) {
    Emitter *out = program->out;
    const Plan *plan = program->plan;
    const char *stages = c_local(out, "stages"), *name = c_local(out, "plan");
    emit_line(out, "static df_stage_plan %s[%zu];", stages, plan->stages.count);
    vec_each (stage, plan->stages) emit_stage_plan(program, *stage, stages);
    emit_line(out, "%s", "");
    const char *edges = emit_edges(program), *late = emit_late_plans(program);
    const char *lookups = emit_lookup_plans(program, stages);
    const char *parallelism = emit_argument(out, &plan->graph->job, "parallelism", "0");
    const char *settings = emit_settings(out, "job", &plan->graph->job);

    emit_open(out, "const df_job_plan %s =", name);
    if (builtin_argument(&plan->graph->job, "parallelism")) emit_line(out, ".parallelism = %s,", parallelism);
    emit_line(out, ".stages = %s, .stage_count = %zu,", stages, plan->stages.count);
    emit_line(out, ".edges = %s, .edge_count = %zu,", edges, plan->edges.count);
    if (plan->late_judges.count) emit_line(out, ".late = %s, .late_count = %zu,", late, plan->late_judges.count);
    if (plan->is_endless) emit_line(out, ".is_endless = true,");
    if (plan->lookups.count) emit_line(out, ".lookups = %s, .lookup_count = %zu,", lookups, plan->lookups.count);
    emit_line(out, ".settings = %s,", settings);
    emit_weakness(out, plan);
    df_arena *arena = emitter_arena(out);
    emit_line(out, ".shape = 0x%08" PRIx32 ",", plan_shape(arena, folder_new(arena, plan->graph->types), plan));
    emit_close(out, ";");
    return name;
}
