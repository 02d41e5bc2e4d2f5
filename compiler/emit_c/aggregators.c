#include "compiler/emit_c/aggregators.h"

#include "compiler/emit_c/writer.h"
#include "compiler/graph/walk.h"
#include "compiler/plan/state_types.h"

const Type *aggregation_state(Emitter *out, const Aggregation *aggregation) {
    const Type **state = (const Type **)emitter_memory(out, "state", aggregation);
    return *state ? *state : (*state = aggregation_state_type(out->arena, out->graph->types, aggregation));
}

/* The places within a state of one call. */
typedef struct Members {
    const AggregatorCall *call;
    const char *own, *row_count; /* The second is NULL if it sees every row. */
} Members;

static Members members_of(Emitter *out, const Aggregation *aggregation, const char *state, size_t index) {
    const Type *type = aggregation_state(out, aggregation);
    const char *separator = *state == '*' ? "->" : ".";
    state += *state == '*';
    Members members = {&aggregation->calls.items[index],
                       c_text(out, "%s%s%s", state, separator, c_field(out, type, index)), NULL};
    if (!call_can_skip_rows(members.call)) return members;
    size_t field = aggregation->calls.count;
    for (size_t i = 0; i < index; i++) field += call_can_skip_rows(&aggregation->calls.items[i]);
    members.row_count = c_text(out, "%s%s%s", state, separator, c_field(out, type, field));
    return members;
}

void emit_start_state(Emitter *out, const Aggregation *aggregation, const char *state) {
    for (size_t i = 0; i < aggregation->calls.count; i++) {
        Members members = members_of(out, aggregation, state, i);
        const char *initial = emit_expr_at(out, members.call->initial, members.call->span);
        emit_line(out, "%s = %s;", members.own, c_keep(out, members.call->state->type, "state_arena", initial));
        if (members.row_count) emit_line(out, "%s = 0;", members.row_count);
    }
}

/* Opens a block for the test, and for each argument that may be null, and returns how many. */
static size_t emit_arguments(Emitter *out, const AggregatorCall *call) {
    size_t depth = call->where != NULL;
    if (call->where) emit_open(out, "if (%s)", c_bare(out, emit_expr(out, call->where)));
    for (size_t i = 0; i < call->arguments.count; i++) {
        const IrLocal *parameter = call->parameters.items[i];
        const IrExpr *argument = call->arguments.items[i];
        const char *name = emit_variable(out, argument->type, parameter->name, emit_expr_at(out, argument, call->span));
        if (argument->type != parameter->type) {
            emit_open(out, "if (%s.present)", name);
            name = c_text(out, "%s.value", name);
            depth++;
        }
        emit_bind(out, parameter, name);
    }
    return depth;
}

static bool reads_position(const Aggregation *aggregation) {
    vec_each (call, aggregation->calls)
        if (ir_has_kind(call->add, IR_ROW_POSITION)) return true;
    return false;
}

void emit_tie_rule(Emitter *out, const Aggregation *aggregation, bool ties_by_value) {
    if (ties_by_value && reads_position(aggregation)) emit_line(out, "stamp.position |= DF_TIES_BY_VALUE;");
}

void emit_add_to_state(Emitter *out, const Aggregation *aggregation, const char *state, bool removes) {
    emit_bind(out, aggregation->row, "row");
    for (size_t i = 0; i < aggregation->calls.count; i++) {
        Members members = members_of(out, aggregation, state, i);
        const AggregatorCall *call = members.call;
        emit_comment(out, "%s", call->name);
        size_t depth = emit_arguments(out, call);
        if (members.row_count) emit_line(out, "%s%s;", members.row_count, removes ? "--" : "++");
        emit_bind(out, call->state, members.own);
        emit_block_at(out, removes ? call->remove : call->add, call->span);
        while (depth--) emit_close(out, "");
    }
}

static void emit_assignment(Emitter *out, const char *name, const IrExpr *value, Span use) {
    emit_line(out, "%s = %s;", name, c_bare(out, emit_expr_at(out, value, use)));
}

/* Returns the variable that holds it. */
static const char *emit_value(Emitter *out, Members members) {
    const AggregatorCall *call = members.call;
    emit_bind(out, call->state, members.own);
    if (!members.row_count)
        return emit_variable(out, call->value->type, call->name, emit_expr_at(out, call->result, call->span));
    const char *name = emit_variable(out, call->value->type, call->name, NULL);
    emit_open(out, "if (%s)", members.row_count);
    emit_assignment(out, name, call->result, call->span);
    emit_reopen(out, "else");
    emit_assignment(out, name, call->empty, call->span);
    emit_close(out, "");
    return name;
}

const char *emit_result_of_state(Emitter *out, const Node *node, const char *state) {
    const Aggregation *aggregation = node->aggregation;
    for (size_t i = 0; i < aggregation->calls.count; i++)
        emit_bind(out, aggregation->calls.items[i].value, emit_value(out, members_of(out, aggregation, state, i)));
    return c_bare(out, emit_expr_at(out, aggregation->output, node->call.span));
}

const char *emit_merge_function(Emitter *out, const Node *node) {
    const Aggregation *aggregation = node->aggregation;
    const char *type = c_type(out, aggregation_state(out, aggregation));
    const char *name = emit_function_start(
        out, node, "bool", "merge", "df_context *context, df_arena *state_arena, void *output, const void *input");
    emit_if_used(out, "self", c_text(out, "%s *self = output;", type));
    emit_if_used(out, "other", c_text(out, "const %s *other = input;", type));
    for (size_t i = 0; i < aggregation->calls.count; i++) {
        Members own = members_of(out, aggregation, "*self", i), other = members_of(out, aggregation, "*other", i);
        if (own.row_count) {
            emit_open(out, "if (%s)", other.row_count);
            emit_line(out, "%s += %s;", own.row_count, other.row_count);
        }
        emit_bind(out, own.call->state, own.own);
        emit_bind(out, own.call->other, other.own);
        emit_block_at(out, own.call->merge, own.call->span);
        if (own.row_count) emit_close(out, "");
    }
    emit_line(out, "return true;");
    if (emit_fault_label(out)) emit_line(out, "return false;");
    return emit_function_end(out, name);
}
