#include "compiler/plan/state_types.h"

#include "compiler/base/table.h"
#include "compiler/graph/walk.h"

bool call_can_skip_rows(const AggregatorCall *call) {
    for (size_t i = 0; i < call->arguments.count; i++)
        if (call->arguments.items[i]->type != call->parameters.items[i]->type) return true;
    return call->where != NULL;
}

/* The field of the result that reads the call, looking from `*next` on. Calls come in the order of their fields. */
static const char *field_of(const IrExpr *output, const AggregatorCall *call, size_t *next) {
    for (size_t i = *next; output->kind == IR_RECORD && i < output->operands.count; i++)
        if (ir_reads(output->operands.items[i], call->value)) return output->type->fields[*next = i].name;
    return NULL;
}

typedef struct Fields {
    df_arena *arena;
    Vec(Field) all;
    Table taken;
} Fields;

static void add_field(Fields *fields, const char *name, const Type *type) {
    const char *unique = name;
    for (int number = 2; table_find_name(&fields->taken, unique); number++)
        unique = df_arena_printf(fields->arena, "%s_%d", name, number);
    table_add_name(fields->arena, &fields->taken, unique, (void *)type);
    vec_push(fields->arena, &fields->all, (Field){unique, type});
}

/* A call is named after its field too, so that two sums that change places do not swap their state. */
const Type *aggregation_state_type(df_arena *arena, Types *types, const Aggregation *aggregation) {
    Fields fields = {.arena = arena};
    size_t next = 0, call_count = aggregation->calls.count;
    for (size_t i = 0; i < call_count; i++) {
        const AggregatorCall *call = &aggregation->calls.items[i];
        const char *field = field_of(aggregation->output, call, &next);
        add_field(&fields, field ? df_arena_printf(arena, "%s_%s", field, call->name) : call->name, call->state->type);
    }
    for (size_t i = 0; i < call_count; i++)
        if (call_can_skip_rows(&aggregation->calls.items[i]))
            add_field(&fields, df_arena_printf(arena, "%s_rows", fields.all.items[i].name),
                      type_scalar(types, TYPE_INT));
    return type_record(types, fields.all.items, fields.all.count);
}

const Type *operator_variables_type(df_arena *arena, Types *types, const Operator *own) {
    Field *fields = DF_NEW_ARRAY(arena, Field, own->states.count);
    for (size_t i = 0; i < own->states.count; i++)
        fields[i] = (Field){own->states.items[i].local->name, own->states.items[i].local->type};
    return type_record(types, fields, own->states.count);
}
