#include "compiler/plan/identity.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/base/table.h"
#include "compiler/plan/state_types.h"
#include "runtime/base/checksum.h"
#include "runtime/checkpoint/schema.h"

#define KIND(name) \
    { #name, &df_##name }

static const struct {
    const char *name;
    const df_operator *calls;
} keyed_kinds[] = {
    [KEYED_ORDERED] = KIND(ordered),
    [KEYED_DEDUPE] = KIND(dedupe),
    [KEYED_LATEST] = KIND(latest),
    [KEYED_RUNNING] = KIND(running),
    [KEYED_CHANGING_GROUPS] = KIND(changing_groups),
    [KEYED_UPSERTS] = KIND(upserts),
    [KEYED_FINAL_ROWS] = KIND(final_rows),
    [KEYED_SESSIONS] = KIND(sessions),
    [KEYED_COUNTING_WINDOWS] = KIND(counting_windows),
    [KEYED_JOIN] = KIND(join),
    [KEYED_SESSION_JOIN] = KIND(session_join),
    [KEYED_INTERVAL_JOIN] = KIND(interval_join),
    [KEYED_AS_OF_JOIN] = KIND(as_of_join),
    [KEYED_CHANGING_LOOKUP] = KIND(changing_lookup),
    [KEYED_USER_OPERATOR] = KIND(user_operator),
};

const char *keyed_kind_name(KeyedKind kind) { return keyed_kinds[kind].name; }
const df_operator *keyed_kind_operator(KeyedKind kind) { return keyed_kinds[kind].calls; }

/* Each role is counted apart, so that adding an `orderBy` or a `union` renumbers no operator. NULL for no state. */
static const char *role_of(const Stage *stage) {
    switch (stage->kind) {
    case STAGE_SOURCE: return ":source";
    case STAGE_SINK: return ":sink";
    case STAGE_SORT: return ":orderBy";
    case STAGE_ROWS: return stage->inputs.count > 1 ? ":union" : NULL;
    case STAGE_KEYED:
        if (stage_settles_keys(stage)) return ":keys";
        return stage->keyed.kind == KEYED_FINAL_ROWS ? ":final" : stage->keyed.kind == KEYED_UPSERTS ? ":rows" : "";
    default: return "";
    }
}

/* A `uid` on a window names the operator that keeps it. */
static const char *uid_of(const Node *node) {
    const Node *input = node->inputs.count ? node->inputs.items[0] : NULL;
    return !node->uid && input && input->kind == NODE_WINDOW && input->consumers.count == 1 ? input->uid : node->uid;
}

/* Those that the user named come first, so that no other takes their ids. */
static int by_claim(const void *left, const void *right) {
    const Node *a = (*(Stage *const *)left)->node, *b = (*(Stage *const *)right)->node;
    return !uid_of(a) != !uid_of(b) ? !uid_of(a) - !uid_of(b) : (a->id > b->id) - (a->id < b->id);
}

static const char *claim_id(df_arena *arena, Table *counts, const char *wanted) {
    size_t *count = table_find_name(counts, wanted);
    if (count) return claim_id(arena, counts, df_arena_printf(arena, "%s#%zu", wanted, ++*count));
    *(count = DF_NEW(arena, size_t)) = 1;
    table_add_name(arena, counts, wanted, count);
    return wanted;
}

/* A `uid` may spell out the role, as in "totals:sink", so that it can be told from that of an operator. */
static const char *wanted_id(df_arena *arena, const Stage *stage) {
    const char *uid = uid_of(stage->node), *name = uid ? uid : stage->node->declaration->name;
    const char *role = role_of(stage), *spelt = strrchr(name, ':');
    bool has_role = *role && spelt && (strcmp(spelt, ":source") == 0 || strcmp(spelt, ":sink") == 0);
    return df_arena_printf(arena, "%.*s%s", has_role ? (int)(spelt - name) : (int)strlen(name), name, role);
}

void plan_state_ids(df_arena *arena, Plan *plan) {
    Vec(Stage *) stages = {0};
    vec_each (stage, plan->stages)
        if ((*stage)->pass == plan->lookups.count && role_of(*stage)) vec_push(arena, &stages, *stage);
    if (stages.count) qsort(stages.items, stages.count, sizeof(Stage *), by_claim);
    Table counts = {0};
    vec_each (each, stages) {
        Stage *stage = *each;
        stage->state_id = claim_id(arena, &counts, wanted_id(arena, stage));
    }
}

typedef struct Shape {
    df_arena *arena;
    Folder *folder;
    df_buffer text;
} Shape;

static void add_type(Shape *shape, const Type *type) {
    df_str saved = df_schema_save(shape->arena, fold_layout(shape->folder, type));
    df_buffer_append(&shape->text, saved.data, saved.size);
}

/* With the types of all that reaches it. */
static void add_stage(Shape *shape, Types *types, const Stage *stage) {
    const Node *node = stage->node;
    df_buffer_printf(&shape->text, "%d %s %u %s %d;", stage->kind, stage->state_id ? stage->state_id : "", stage->stamp,
                     node->format.name ? node->format.name : "", node->partition_by.body != NULL);
    add_type(shape, stage->row);
    vec_each (input, stage->keyed.inputs) add_type(shape, input->row);
    if (stage->keyed.key) add_type(shape, stage->keyed.key);
    if (stage->kind != STAGE_AGGREGATE) return;
    add_type(shape, node->aggregation->key->type);
    add_type(shape, aggregation_state_type(shape->arena, types, node->aggregation));
}

uint32_t plan_shape(df_arena *arena, Folder *folder, const Plan *plan) {
    Shape shape = {.arena = arena, .folder = folder};
    vec_each (stage, plan->stages) add_stage(&shape, plan->graph->types, *stage);
    vec_each (edge, plan->edges)
        df_buffer_printf(&shape.text, "%u %u %d %d;", (*edge)->from->id, (*edge)->to->id, (*edge)->partitioner,
                         (*edge)->in_order);
    uint32_t checksum = df_checksum(0, shape.text.data, shape.text.size);
    df_buffer_free(&shape.text);
    return checksum;
}
