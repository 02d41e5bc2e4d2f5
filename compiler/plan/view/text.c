#include "compiler/plan/label.h"
#include "compiler/plan/view/view.h"

static void write_edge(df_buffer *out, const View *view, const Edge *edge, int depth) {
    df_buffer_printf(out, "%*s  -> stage %u (%s", 2 * depth, "", edge->to->id + 1, partitioner_name(edge->partitioner));
    if (edge->key.body) df_buffer_printf(out, ", by key `%s`", span_label(view->arena, edge->key.body->span));
    df_buffer_printf(out, "%s)\n", edge->in_order ? ", in the order read" : "");
}

/* Operators in a line stay at one depth. Where rows fan out, each way starts with a dash. */
static void write_chain(df_buffer *out, const View *view, const ViewOperator *own, int depth, bool starts_way) {
    for (;; own = own->fused.items[0], starts_way = false) {
        df_buffer_printf(out, "%*s%s%s%s\n", 2 * (depth - starts_way), "", starts_way ? "- " : "",
                         own->takes_late_rows ? "late rows: " : "", own->label);
        if (own->state) df_buffer_printf(out, "%*s  state: %s\n", 2 * depth, "", own->state);
        vec_each (edge, own->outputs) write_edge(out, view, *edge, depth);
        if (own->fused.count != 1) break;
    }
    vec_each (next, own->fused) write_chain(out, view, *next, depth + 1, true);
}

static void write_stage(df_buffer *out, const View *view, const ViewStage *stage) {
    df_buffer_printf(out, "Stage %u: %s, parallelism %s", stage->stage->id + 1, stage->stage->node->declaration->name,
                     stage->parallelism);
    if (view->plan->lookups.count) df_buffer_printf(out, ", pass %u", stage->stage->pass + 1);
    df_buffer_append_text(out, "\n");
    write_chain(out, view, stage->operators.items[0], 1, false);
    df_buffer_append_text(out, "\n");
}

static void write_sink(df_buffer *out, const ViewSink *sink) {
    df_buffer_printf(out, "Sink %s\n  guarantee: %s (%s)\n", sink->node->declaration->name, sink->guarantee,
                     sink->reason);
    df_buffer_printf(out, "  same rows on every run, at any parallelism: %s\n",
                     sink->variations.count ? "not quite" : "yes");
    vec_each (variation, sink->variations) df_buffer_printf(out, "    %s\n", *variation);
    df_buffer_append_text(out, "\n");
}

static void write_engines(df_buffer *out, const View *view) {
    df_buffer_append_text(out, "Engines\n");
    vec_each (engine, view->engines)
        df_buffer_printf(out, "  %s: %s%s%s\n", engine->name, engine->can_run ? "yes" : "no",
                         engine->remark ? "; " : "", engine->remark ? engine->remark : "");
    df_buffer_append_text(out, "\n");
}

void write_plan_text(df_buffer *out, const View *view) {
    vec_each (stage, view->stages) write_stage(out, view, stage);
    vec_each (sink, view->sinks) write_sink(out, sink);
    write_engines(out, view);
    df_buffer_append_text(out, view->drops.count ? "Rows can be dropped at\n" : "No row can be dropped.\n");
    vec_each (drop, view->drops)
        df_buffer_printf(out, "  %s: %s: %s\n", view_place(view, drop->node), node_label(view->arena, drop->node),
                         drop->rows);
}
