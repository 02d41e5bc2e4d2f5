/* The plan in the shape of Flink's: a node for each operator, with fused ones joined by FORWARD. The other keys are
 * ours. */
#include <ctype.h>
#include <inttypes.h>

#include "compiler/base/prose.h"
#include "compiler/plan/view/view.h"

static void write_member(df_buffer *out, const char *key, const char *text) {
    df_buffer_printf(out, ",\"%s\":", key);
    prose_append_json(out, text);
}

static const char *pact_of(const ViewOperator *own) {
    if (own->node->kind == NODE_SOURCE) return "Data Source";
    return own->node->kind == NODE_SINK && !own->fused.count && !own->outputs.count ? "Data Sink" : "Operator";
}

static void write_predecessors(df_buffer *out, const ViewOperator *own) {
    vec_each (input, own->inputs) {
        bool is_first = input == own->inputs.items;
        df_buffer_printf(out, "%s{\"id\":%zu,\"ship_strategy\":\"", is_first ? ",\"predecessors\":[" : ",",
                         input->from->id);
        for (const char *at = partitioner_name(input->edge ? input->edge->partitioner : DF_FORWARD); *at; at++)
            df_buffer_printf(out, "%c", toupper(*at));
        df_buffer_printf(out, "\",\"side\":\"%s\"}", is_first && own->inputs.count > 1 ? "first" : "second");
    }
    if (own->inputs.count) df_buffer_append_text(out, "]");
}

static void write_node(df_buffer *out, const View *view, const ViewStage *stage, const ViewOperator *own) {
    df_buffer_printf(out, "%s\n{\"id\":%zu", own->id > 1 ? "," : "", own->id);
    write_member(out, "type", own->node->call.name);
    write_member(out, "pact", pact_of(own));
    write_member(out, "contents", own->label);
    df_buffer_printf(out, ",\"parallelism\":%" PRId64, stage->instances);
    write_predecessors(out, own);
    df_buffer_printf(out, ",\"stage\":%u,\"pass\":%u", stage->stage->id + 1, stage->stage->pass + 1);
    write_member(out, "declaration", own->node->declaration->name);
    write_member(out, "place", view_place(view, own->node));
    if (own->node->uid) write_member(out, "uid", own->node->uid);
    if (own->state) write_member(out, "state", own->state);
    df_buffer_append_text(out, "}");
}

static void write_sink(df_buffer *out, const ViewSink *sink) {
    df_buffer_printf(out, "\n{\"deterministic\":%s", sink->variations.count ? "false" : "true");
    write_member(out, "name", sink->node->declaration->name);
    write_member(out, "guarantee", sink->guarantee);
    write_member(out, "reason", sink->reason);
    df_buffer_append_text(out, ",\"variations\":[");
    vec_each (variation, sink->variations) {
        if (variation != sink->variations.items) df_buffer_append_text(out, ",");
        prose_append_json(out, *variation);
    }
    df_buffer_append_text(out, "]}");
}

void write_plan_json(df_buffer *out, const View *view) {
    df_buffer_append_text(out, "{\"nodes\":[");
    vec_each (stage, view->stages)
        vec_each (own, stage->operators) write_node(out, view, stage, *own);
    df_buffer_append_text(out, "\n],\"sinks\":[");
    vec_each (sink, view->sinks) {
        if (sink != view->sinks.items) df_buffer_append_text(out, ",");
        write_sink(out, sink);
    }
    df_buffer_append_text(out, "\n],\"drops\":[");
    vec_each (drop, view->drops) {
        df_buffer_printf(out, "%s\n{\"type\":", drop != view->drops.items ? "," : "");
        prose_append_json(out, drop->node->call.name);
        write_member(out, "place", view_place(view, drop->node));
        write_member(out, "rows", drop->rows);
        df_buffer_append_text(out, "}");
    }
    df_buffer_append_text(out, "\n],\"engines\":[");
    vec_each (engine, view->engines) {
        df_buffer_printf(out, "%s\n{\"runs\":%s", engine != view->engines.items ? "," : "",
                         engine->can_run ? "true" : "false");
        write_member(out, "name", engine->name);
        if (engine->remark) write_member(out, "remark", engine->remark);
        df_buffer_append_text(out, "}");
    }
    df_buffer_append_text(out, "\n]}\n");
}
