#include "compiler/plan/view/view.h"

#include <inttypes.h>

#include "compiler/plan/label.h"

typedef Vec(const ViewOperator *) Senders;

typedef struct Viewer {
    View *view;
    ViewStage *stage;
    size_t operator_count;
    Senders *senders;            /* By edge. */
    const ViewOperator **tables; /* By slot. */
} Viewer;

const char *partitioner_name(df_partitioner partitioner) {
    static const char *const names[] = {
        [DF_FORWARD] = "forward",     [DF_HASH] = "hash",       [DF_GLOBAL] = "global",
        [DF_REBALANCE] = "rebalance", [DF_RESCALE] = "rescale", [DF_BROADCAST] = "broadcast",
    };
    return names[partitioner];
}

const char *view_place(const View *view, const Node *node) { return span_place(view->arena, node->call.span); }

/* Without a parent, it is the head of its stage and takes the stage's inputs. */
static ViewOperator *add_operator(Viewer *viewer, ViewOperator *parent, const Node *node, const char *role) {
    df_arena *arena = viewer->view->arena;
    ViewOperator *added = DF_NEW(arena, ViewOperator);
    added->id = ++viewer->operator_count;
    added->stage = viewer->stage->stage;
    added->node = node;
    added->is_principal = !*role;
    added->label = df_arena_printf(arena, "%s%s", role, node_label(arena, node));
    vec_push(arena, &viewer->stage->operators, added);
    if (parent) {
        vec_push(arena, &added->inputs, (ViewInput){parent, NULL});
        vec_push(arena, &parent->fused, added);
    } else {
        vec_each (edge, added->stage->inputs)
            vec_each (sender, viewer->senders[(*edge)->id])
                vec_push(arena, &added->inputs, (ViewInput){*sender, *edge});
    }
    return added;
}

static void add_steps(Viewer *viewer, ViewOperator *parent, Steps steps, bool are_late);

static const char *role_of(const Step *step) {
    switch (step->kind) {
    case STEP_COMBINE: return "partial ";
    case STEP_SEND_CHANGE:
    case STEP_ENCODE: return "format for ";
    case STEP_FILL: return "table of ";
    case STEP_SEND:
    case STEP_SEND_KEYED: return "rows for ";
    case STEP_JUDGE: return step->node->kind == NODE_ORDERED ? "lateness for " : "";
    case STEP_CHANGES: return step->node->kind == NODE_SINK ? "changes for " : "";
    default: return "";
    }
}

static void add_step(Viewer *viewer, ViewOperator *parent, const Step *step, bool is_late) {
    bool only_sends = step->kind == STEP_SEND || step->kind == STEP_SEND_KEYED;
    ViewOperator *own =
        only_sends && !is_late && parent ? parent : add_operator(viewer, parent, step->node, role_of(step));
    own->takes_late_rows |= is_late;
    if (step->kind == STEP_FILL) own->state = state_of(viewer->view, step->node);
    if (step->kind == STEP_FILL) viewer->tables[step->slot] = own;
    if (step->kind == STEP_LOOKUP) own->table = viewer->tables[step->slot];
    if (step->edge) {
        vec_push(viewer->view->arena, &viewer->senders[step->edge->id], own);
        vec_push(viewer->view->arena, &own->outputs, step->edge);
    }
    add_steps(viewer, own, step->next, false);
    add_steps(viewer, own, step->late, true);
}

static void add_steps(Viewer *viewer, ViewOperator *parent, Steps steps, bool are_late) {
    vec_each (step, steps) add_step(viewer, parent, *step, are_late);
}

static void add_branch(Viewer *viewer, ViewOperator *source, const Branch *branch) {
    ViewOperator *last = branch->kind == DF_BRANCH_REJECTED ? add_operator(viewer, source, branch->node, "") : source;
    for (const Step *step = branch->first_loop; step; step = step->next.count ? step->next.items[0] : NULL)
        last = add_operator(viewer, last, step->node, "");
    add_steps(viewer, last, branch->next, false);
}

/* A stage that the plan adds for a node, besides the node's own. */
typedef struct Helper {
    const char *role, *state;
} Helper;

static Helper helper_of(const Stage *stage) {
    if (stage->kind != STAGE_KEYED) return (Helper){stage->kind == STAGE_SORT ? "sort for " : "", NULL};
    if (stage_settles_keys(stage)) return (Helper){"keys for ", "the rows of the table, by the key of the sink"};
    if (stage->keyed.kind == KEYED_UPSERTS) return (Helper){"rows of ", "the row of each key, until it is deleted"};
    if (stage->keyed.kind == KEYED_FINAL_ROWS)
        return (Helper){"final rows for ", "the rows of the table, until the input ends"};
    return (Helper){"", NULL};
}

static void add_operators(Viewer *viewer, const Stage *stage) {
    bool starts_with_its_node = stage->next.count == 1 && stage->next.items[0]->node == stage->node;
    if (stage->kind == STAGE_ROWS && starts_with_its_node) {
        add_steps(viewer, NULL, stage->next, false);
        return;
    }
    Helper helper = helper_of(stage);
    ViewOperator *head = add_operator(viewer, NULL, stage->node, helper.role);
    if (stage->kind == STAGE_KEYED && !helper.state) viewer->view->keyed[stage->node->id] = &stage->keyed;
    if (stage->kind != STAGE_ROWS && stage->kind != STAGE_SINK)
        head->state = helper.state ? helper.state : state_of(viewer->view, stage->node);
    vec_each (branch, stage->branches) add_branch(viewer, head, *branch);
    add_steps(viewer, head, stage->next, false);
    add_steps(viewer, head, stage->keyed.late, true);
}

static ViewStage describe_stage(const View *view, const Stage *stage, int64_t cores) {
    Parallelism own = stage->parallelism;
    const IrExpr *job = builtin_argument(&view->plan->graph->job, "parallelism");
    Folded folded = job ? fold(view->folder, job) : (Folded){.outcome = FOLD_UNKNOWN};
    int64_t instances = own.fixed ? own.fixed : folded.outcome == FOLD_VALUE ? folded.value->constant.integer : cores;
    const char *text = "one for each core";
    if (own.computed || (!own.fixed && job && folded.outcome != FOLD_VALUE))
        text = df_arena_printf(view->arena, "`%s`", span_label(view->arena, (own.computed ? own.computed : job)->span));
    else if (own.fixed || job)
        text = df_arena_printf(view->arena, "%" PRId64, instances);
    return (ViewStage){.stage = stage, .parallelism = text, .instances = instances};
}

View *view_plan(df_arena *arena, const Plan *plan, Folder *folder, int64_t cores) {
    View *view = DF_NEW(arena, View);
    *view = (View){.arena = arena, .plan = plan, .folder = folder};
    view->keyed = DF_NEW_ARRAY(arena, const Keyed *, plan->graph->nodes.count);
    Viewer viewer = {.view = view,
                     .senders = DF_NEW_ARRAY(arena, Senders, plan->edges.count),
                     .tables = DF_NEW_ARRAY(arena, const ViewOperator *, plan->lookups.count)};
    vec_each (stage, plan->stages) {
        ViewStage described = describe_stage(view, *stage, cores);
        viewer.stage = &described;
        add_operators(&viewer, *stage);
        vec_push(arena, &view->stages, described);
    }
    view_sinks(view);
    view_drops(view);
    return view;
}
