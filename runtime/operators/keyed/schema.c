#include "runtime/operators/keyed/schema.h"

#include <inttypes.h>

#include <dflow/print.h>

#include "runtime/operators/keyed/operator.h"

/* The settings are those that give the state its meaning, in words. They are part of the stored format. */

static const char *and_then(df_arena *arena, const char *text, const char *more) {
    return df_arena_printf(arena, "%s%s%s", text, *text ? ", " : "", more);
}

static const char *with_length(df_arena *arena, const char *text, const char *name, int64_t length) {
    char literal[DF_PRINT_ROOM + 1];
    *df_print_duration_literal(literal, length) = '\0';
    return length ? and_then(arena, text, df_arena_printf(arena, "%s %s", name, literal)) : text;
}

static const char *window_settings(df_arena *arena, df_windows windows) {
    const char *text = with_length(arena, "", "size", windows.size);
    text = with_length(arena, text, "every", windows.every == windows.size ? 0 : windows.every);
    text = with_length(arena, text, "offset", windows.offset);
    if (!windows.zone.data) return text;
    return and_then(arena, text, df_arena_printf(arena, "zone %.*s", (int)windows.zone.size, windows.zone.data));
}

static const char *keyed_settings(df_arena *arena, const df_keyed_plan *plan) {
    const char *text = with_length(arena, window_settings(arena, plan->windows), "gap", plan->gap);
    if (plan->count) text = and_then(arena, text, df_arena_printf(arena, "%" PRId64 " rows", plan->count));
    if (plan->is_changing) text = and_then(arena, text, "a table given as it changes");
    if (plan->fold && plan->inputs[0].retracts && plan->ttl) text = and_then(arena, text, "a ttl");
    for (uint32_t i = 0; i < plan->input_count; i++) {
        if (plan->inputs[i].retracts)
            text = and_then(arena, text, df_arena_printf(arena, "input %u a changing table", i + 1));
        if (plan->inputs[i].keeps_unmatched)
            text = and_then(arena, text, df_arena_printf(arena, "input %u outer", i + 1));
    }
    return text;
}

df_schema df_describe_keyed(const df_stage_plan *stage, df_arena *arena) {
    const df_keyed_plan *plan = &stage->keyed;
    df_keyed describer = {.plan = plan, .types = *arena};
    const df_type *state = plan->kind->describe(&describer);
    *arena = describer.types;
    const df_type *key = plan->key ? plan->key : df_record_type(arena, 0, NULL, 0);
    if (plan->windows.size)
        key = DF_RECORD_TYPE(arena, 0, DF_STORED(key, key), DF_STORED(window_end, &df_timestamp_type));
    return (df_schema){plan->kind_name, keyed_settings(arena, plan), df_stored_entry_type(arena, key, state),
                       plan->handlers.variables, plan->handlers.first_values};
}

const df_type *df_stored_panes_type(df_arena *arena, const df_type *state) {
    return df_list_type(arena, DF_RECORD_TYPE(arena, sizeof(df_stored_pane) + df_aligned_size(state->size),
                                              DF_MEMBER(df_stored_pane, first, &df_int_type),
                                              DF_MEMBER(df_stored_pane, last, &df_int_type),
                                              DF_MEMBER(df_stored_pane, state, state)));
}

df_schema df_describe_aggregate(const df_stage_plan *stage, df_arena *arena) {
    const df_aggregator *aggregator = stage->aggregate.aggregator;
    return (df_schema){
        "aggregate", window_settings(arena, stage->aggregate.windows),
        .type = df_stored_entry_type(arena, aggregator->key, df_stored_panes_type(arena, aggregator->state))};
}
