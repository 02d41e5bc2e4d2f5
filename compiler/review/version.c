#include "compiler/review/version.h"

#include "compiler/plan/schema.h"

Version version_of_graph(df_arena *arena, const Graph *graph) {
    Version version = {.name = graph->file->path};
    Folder *folder = folder_new(arena, graph->types);
    const Plan *plan = plan_graph(arena, graph, folder);
    vec_each (stage, plan->stages) {
        df_schema schema = (*stage)->state_id ? stage_schema(arena, folder, plan, *stage) : (df_schema){0};
        if (schema.kind)
            vec_push(arena, &version.states, (FiledState){(*stage)->state_id, schema, (*stage)->node->call.span});
    }
    return version;
}
