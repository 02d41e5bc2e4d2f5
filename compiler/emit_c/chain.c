#include "compiler/emit_c/chain.h"

#include <string.h>

#include "compiler/plan/label.h"

static bool takes_range(const Step *step) {
    return step->kind == STEP_COMBINE && step->node->aggregation->window_start;
}

static const char *c_call(Emitter *out, Callees callees, size_t index, const char *row) {
    const Step *step = callees.steps.items[index];
    return c_text(out, "%s(stage, %s%s%s)", callees.names[index], row, step->stamp ? ", stamp" : "",
                  takes_range(step) ? ", range" : "");
}

static void emit_first_calls(Emitter *out, Callees callees, size_t count, const char *row) {
    for (size_t i = 0; i < count; i++) emit_line(out, "if (!%s) return false;", c_call(out, callees, i, row));
}

void emit_calls(Emitter *out, Callees callees, const char *row) {
    emit_first_calls(out, callees, callees.steps.count, row);
}

void emit_tail_calls(Emitter *out, Callees callees, const char *row) {
    size_t count = callees.steps.count;
    emit_first_calls(out, callees, count ? count - 1 : 0, row);
    emit_line(out, "return %s;", count ? c_call(out, callees, count - 1, row) : "true");
}

const char *c_node_name(Emitter *out, const char *role, const Node *node) {
    return c_name(out, role, node->declaration->name);
}

void emit_heading(Emitter *out, const char *prefix, const Node *node) {
    emit_begin(out);
    emit_comment(out, "%s%s", prefix, node_label(emitter_arena(out), node));
}

/* With one caller, a step is inlined unasked. Forcing that would optimise it again at each step before it. */
const char *c_step_linkage(const Step *step) { return step->is_called ? "DF_NO_INLINE" : "static inline"; }

const char *emit_step_start(Emitter *out, const Step *step, const char *role) {
    const char *name = c_node_name(out, role, step->node);
    const char *row = c_type(out, step->row);
    emit_heading(out, step->kind == STEP_SEND || step->kind == STEP_SEND_KEYED ? "To the stage of " : "", step->node);
    emit_origin(out, step->node->call.span);
    emit_open(out, "%s bool %s(df_stage *stage, %s row%s%s)", c_step_linkage(step), name, row,
              step->stamp ? ", df_stamp stamp" : "", takes_range(step) ? ", df_range range" : "");
    emit_declared(out, "stage");
    emit_declared(out, "row");
    if (step->stamp) emit_declared(out, "stamp");
    return name;
}

const char *emit_function_start(Emitter *out, const Node *node, const char *result, const char *role,
                                const char *parameters) {
    const char *name = c_node_name(out, role, node);
    emit_begin(out);
    emit_open(out, "static %s %s(%s)", result, name, parameters);
    for (const char *end = parameters; *end; end += *end == ',') {
        end += strcspn(end, ",");
        const char *start = end;
        while (start[-1] != ' ' && start[-1] != '*') start--;
        emit_declared(out, c_text(out, "%.*s", (int)(end - start), start));
    }
    return name;
}

const char *emit_function_end(Emitter *out, const char *name) {
    emit_close(out, "");
    emit_end(out);
    return name;
}

void emit_context(Emitter *out) { emit_if_used(out, "context", "df_context *context = &stage->context;"); }

void emit_stage_function_end(Emitter *out, const Type *type, const char *row) {
    /* The copy is made here, so that the row's address is not taken on the way that is usually run. */
    if (emit_fault_label(out))
        emit_line(out, "return df_stage_fault(stage, %s);",
                  type ? c_text(out, "%s, (%s[]){%s}", c_descriptor(out, type), c_type(out, type), row) : "NULL, NULL");
    emit_close(out, "");
    emit_end(out);
}

void emit_unpacked(Emitter *out, const Type *type, const char *name, const char *bytes) {
    emit_if_used(out, name, c_text(out, "%s %s = %s;", c_type(out, type), name, c_unpack(out, type, bytes)));
}

const char *emit_lambda(Emitter *out, IrLambda lambda, const char *argument) {
    emit_bind(out, lambda.parameter, argument);
    return emit_expr(out, lambda.body);
}

const char *emit_argument(Emitter *out, const Builtin *call, const char *name, const char *otherwise) {
    const IrExpr *argument = builtin_argument(call, name);
    if (!argument) return otherwise;
    if (argument->kind == IR_SOME) argument = argument->operands.items[0];
    const char *value = emit_expr_at(out, argument, call->span);
    return argument->type->kind == TYPE_OPTIONAL ? c_text(out, "(%s.present ? %s.value : %s)", value, value, otherwise)
                                                 : value;
}

const char *emit_windows(Emitter *out, const Node *window) {
    const Builtin *kind = &window->window;
    const char *size = emit_argument(out, kind, "size", "0"), *every = emit_argument(out, kind, "every", size);
    const char *offset = emit_argument(out, kind, "offset", "0");
    const char *lateness = emit_argument(out, &window->call, "allowedLateness", "0");
    const char *zone = builtin_argument(kind, "zone")
                           ? c_text(out, ", .zone = %s", emit_argument(out, kind, "zone", "DF_STR(\"UTC\")"))
                           : "";
    return c_text(out, "{.size = %s, .every = %s, .offset = %s, .lateness = %s%s}", size, every, offset, lateness,
                  zone);
}

const char *c_hash_of_row(Emitter *out, const Type *type) {
    emit_include(out, "dflow/any.h");
    return c_text(out, "df_any_hash(%s, &row)", c_descriptor(out, type));
}

const char *c_stamp_parts(Emitter *out, unsigned parts) {
    const char *text = c_text(out, "%s%s%s%s", parts & DF_STAMP_TIME ? " | DF_STAMP_TIME" : "",
                              parts & DF_STAMP_WATERMARK ? " | DF_STAMP_WATERMARK" : "",
                              parts & DF_STAMP_POSITION ? " | DF_STAMP_POSITION" : "",
                              parts & DF_STAMP_CHANGE ? " | DF_STAMP_CHANGE" : "");
    return parts ? text + strlen(" | ") : "0";
}

const char *c_format(Program *program, const Stage *stage) {
    const char **name = &program->formats[stage->id];
    if (*name) return *name;
    *name = c_node_name(program->out, "format", stage->node);
    emit_begin(program->out);
    emit_line(program->out, "static df_format_plan %s;", *name);
    emit_end(program->out);
    return *name;
}

EntryNames emit_entry(Emitter *out, const Node *node, const char *role, const Type *key, const char *payload) {
    EntryNames names = {c_node_name(out, role, node), c_node_name(out, c_text(out, "has_key_%s", role), node)};
    emit_begin(out);
    emit_open(out, "typedef struct");
    emit_line(out, "uint64_t hash;");
    emit_line(out, "%s key;", c_type(out, key));
    emit_line(out, "%s;", payload);
    emit_close(out, c_text(out, " %s;", names.type));
    emit_end(out);

    emit_begin(out);
    emit_open(out, "DF_INLINE bool %s(const void *entry, const void *key)", names.has_key);
    emit_declared(out, "entry");
    emit_declared(out, "key");
    emit_if_used(out, "self", c_text(out, "const %s *self = entry;", names.type));
    emit_if_used(out, "other", c_text(out, "const %s *other = key;", c_type(out, key)));
    emit_line(out, "return %s;", c_bare(out, c_equal(out, key, "self->key", "(*other)")));
    emit_close(out, "");
    emit_end(out);
    return names;
}
