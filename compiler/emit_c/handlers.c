#include "compiler/emit_c/handlers.h"

#include "compiler/emit_c/scope.h"
#include "compiler/plan/state_types.h"

typedef struct Handlers {
    Emitter *out;
    const Node *node;
    const Operator *own;
    const Type *variables;
    Effects effects;
} Handlers;

static const char *emit_emit_function(Program *program, const Stage *stage) {
    Emitter *out = program->out;
    Callees next = emit_steps(program, stage->next);
    const char *name = c_node_name(out, "emit", stage->node);
    emit_begin(out);
    emit_open(out, "static inline bool %s(df_stage *stage, %s row, df_stamp stamp)", name, c_type(out, stage->row));
    emit_declared(out, "stage");
    emit_declared(out, "row");
    emit_declared(out, "stamp");
    emit_tail_calls(out, next, "row");
    return emit_function_end(out, name);
}

/* `row` is the type of what it is handed, or NULL if that is the time in `parameter`. */
static const char *emit_handler(Handlers *handlers, const char *role, IrLambda handler, const Type *row,
                                const char *parameter) {
    if (!handler.body) return "NULL";
    Emitter *out = handlers->out;
    const Operator *own = handlers->own;
    const char *name = emit_function_start(out, handlers->node, "bool", role, "df_handling *handling");
    emit_origin(out, handler.body->span);
    emit_if_used(out, "stage", "df_stage *stage = handling->stage;");
    emit_context(out);
    emit_if_used(out, "state_arena", "df_arena *state_arena = handling->arena;");
    emit_if_used(out, "self", c_text(out, "%s *self = handling->variables;", c_type(out, handlers->variables)));
    emit_if_used(out, "stamp", "df_stamp stamp = handling->stamp;");
    if (own->key) emit_unpacked(out, own->key->type, "key", "handling->key");
    if (row) emit_unpacked(out, row, "row", "handling->row");

    if (own->key) emit_bind(out, own->key, "key");
    emit_bind(out, own->watermark, "handling->watermark");
    if (handler.parameter) emit_bind(out, handler.parameter, parameter);
    for (size_t i = 0; i < own->states.count; i++)
        emit_bind(out, own->states.items[i].local, c_text(out, "self->%s", c_field(out, handlers->variables, i)));
    out->current->effects = &handlers->effects;
    emit_block_at(out, handler.body, handlers->node->call.span);
    emit_line(out, "return true;");
    emit_stage_function_end(out, row ? row : own->key ? own->key->type : NULL, row ? "row" : "key");
    return name;
}

static const char *emit_row_handlers(Handlers *handlers) {
    Texts names = {0};
    for (size_t i = 0; i < handlers->own->on_row.count; i++) {
        const Type *row = handlers->node->inputs.items[i]->row;
        vec_push(handlers->out->arena, &names,
                 emit_handler(handlers, "on_row", handlers->own->on_row.items[i], row, "row"));
    }
    return c_text(handlers->out, "(df_handler *const[]){%s}", c_join(handlers->out, names, ", "));
}

static const char *emit_first_values(Handlers *handlers) {
    Emitter *out = handlers->out;
    Texts values = {0};
    vec_each (state, handlers->own->states)
        vec_push(out->arena, &values, emit_expr_at(out, state->initial, handlers->node->call.span));
    return c_text(out, "&(%s){%s}", c_type(out, handlers->variables), c_join(out, values, ", "));
}

static const char *emit_ttls(Handlers *handlers) {
    Emitter *out = handlers->out;
    Texts ttls = {0};
    bool has_any = false;
    vec_each (state, handlers->own->states) {
        vec_push(out->arena, &ttls, state->ttl ? emit_expr_at(out, state->ttl, handlers->node->call.span) : "0");
        has_any |= state->ttl != NULL;
    }
    return has_any ? c_text(out, "(int64_t[]){%s}", c_join(out, ttls, ", ")) : "NULL";
}

const char *emit_handlers(Program *program, const Stage *stage) {
    Emitter *out = program->out;
    const Operator *own = stage->node->user_operator;
    Handlers handlers = {out,
                         stage->node,
                         own,
                         operator_variables_type(out->arena, out->graph->types, own),
                         {own, emit_emit_function(program, stage)}};
    const char *first_values = emit_first_values(&handlers), *ttls = emit_ttls(&handlers);
    const char *name = c_local(out, c_text(out, "%s_handlers", stage->node->declaration->name));
    emit_open(out, "const df_handlers %s =", name);
    emit_line(out, ".variables = %s,", c_descriptor(out, handlers.variables));
    emit_line(out, ".first_values = %s,", first_values);
    emit_line(out, ".ttls = %s,", ttls);
    emit_line(out, ".on_row = %s,", emit_row_handlers(&handlers));
    const struct {
        const char *role;
        IrLambda handler;
        const char *parameter;
    } events[] = {
        {"on_timer", own->on_timer, "stamp.time"},
        {"on_clock", own->on_clock, "stamp.time"},
        {"on_watermark", own->on_watermark, "handling->watermark"},
        {"on_open", own->on_open, NULL},
        {"on_close", own->on_close, NULL},
    };
    for (size_t i = 0; i < DF_COUNT(events); i++)
        if (events[i].handler.body)
            emit_line(out, ".%s = %s,", events[i].role,
                      emit_handler(&handlers, events[i].role, events[i].handler, NULL, events[i].parameter));
    emit_close(out, ";");
    return name;
}
