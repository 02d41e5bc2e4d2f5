/* The type of an aggregate's groups, and the df_aggregator through which the runtime handles them. */
#include "compiler/emit_c/aggregate.h"

#include <string.h>

typedef struct Group {
    Emitter *out;
    Types *types;
    const Node *node;
    const Aggregation *aggregation;
    AggregateNames *names;
} Group;

static bool can_skip_rows(const AggregatorCall *call) {
    for (size_t i = 0; i < call->arguments.count; i++)
        if (call->arguments.items[i]->type != call->parameters.items[i]->type) return true;
    return call->where != NULL;
}

static void emit_state_type(Group group) {
    Emitter *out = group.out;
    size_t count = group.aggregation->calls.count;
    AggregateNames *names = group.names;
    names->state_type = c_node_name(out, "state", group.node);
    names->members = DF_NEW_ARRAY(emitter_arena(out), const char *, count);
    names->seen_members = DF_NEW_ARRAY(emitter_arena(out), const char *, count);
    emit_heading(out, "What each group keeps for ", group.node);
    emit_open(out, "typedef struct");
    for (size_t i = 0; i < count; i++) {
        const AggregatorCall *call = &group.aggregation->calls.items[i];
        names->members[i] = c_local(out, call->name);
        emit_line(out, "%s %s;", c_type(out, call->state->type), names->members[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (!can_skip_rows(&group.aggregation->calls.items[i])) continue;
        names->seen_members[i] = c_local(out, c_text(out, "%s_has_rows", names->members[i]));
        emit_line(out, "bool %s;", names->seen_members[i]);
    }
    if (!count) emit_line(out, "char nothing;");
    emit_close(out, c_text(out, " %s;", names->state_type));
    emit_end(out);
}

/* Each parameter is a pointer, and may go unused. */
static const char *start_function(Group group, const char *result, const char *role, const char *parameters) {
    const char *name = c_node_name(group.out, role, group.node);
    emit_begin(group.out);
    emit_open(group.out, "static %s %s(%s)", result, name, parameters);
    for (const char *star = strchr(parameters, '*'); star; star = strchr(star + 1, '*'))
        emit_declared(group.out, c_text(group.out, "%.*s", (int)strcspn(star + 1, ","), star + 1));
    return name;
}

static const char *end_function(Group group, const char *name) {
    emit_close(group.out, "");
    emit_end(group.out);
    return name;
}

static const char *emit_same_key(Group group) {
    const char *name = start_function(group, "bool", "same_key", "const void *entry, const void *other");
    emit_line(group.out, "return %s(entry, &((const %s *)other)->key);", group.names->group.has_key,
              group.names->group.type);
    return end_function(group, name);
}

static const char *emit_keep_key(Group group) {
    const Type *key = group.aggregation->key->type;
    if (!type_has_pointers(key)) return "NULL";
    const char *name = start_function(group, "void", "keep_key", "df_arena *state_arena, void *entry");
    emit_line(group.out, "%s *self = entry;", group.names->group.type);
    emit_line(group.out, "self->key = %s;", c_keep(group.out, key, "state_arena", "self->key"));
    return end_function(group, name);
}

static const char *member(Group group, const char *state, size_t index) {
    return c_text(group.out, "%s->%s", state, group.names->members[index]);
}

static const char *emit_keep_state(Group group) {
    const char *name = NULL;
    for (size_t i = 0; i < group.aggregation->calls.count; i++) {
        const Type *type = group.aggregation->calls.items[i].state->type;
        if (!type_has_pointers(type)) continue;
        if (!name) {
            name = start_function(group, "void", "keep_state", "df_arena *state_arena, void *entry");
            emit_line(group.out, "%s *self = entry;", group.names->state_type);
        }
        emit_line(group.out, "%s = %s;", member(group, "self", i),
                  c_keep(group.out, type, "state_arena", member(group, "self", i)));
    }
    return name ? end_function(group, name) : "NULL";
}

static void emit_merge_call(Group group, size_t index) {
    Emitter *out = group.out;
    const AggregatorCall *call = &group.aggregation->calls.items[index];
    const char *seen = group.names->seen_members[index];
    if (seen) {
        emit_open(out, "if (other->%s)", seen);
        emit_line(out, "self->%s = true;", seen);
    }
    emit_bind(out, call->state, member(group, "self", index));
    emit_bind(out, call->other, member(group, "other", index));
    emit_block_at(out, call->merge, call->span);
    if (seen) emit_close(out, "");
}

static const char *emit_merge(Group group) {
    Emitter *out = group.out;
    const char *name = start_function(group, "bool", "merge",
                                      "df_context *context, df_arena *state_arena, void *output, const void *input");
    emit_if_used(out, "self", c_text(out, "%s *self = output;", group.names->state_type));
    emit_if_used(out, "other", c_text(out, "const %s *other = input;", group.names->state_type));
    for (size_t i = 0; i < group.aggregation->calls.count; i++) emit_merge_call(group, i);
    emit_line(out, "return true;");
    if (emit_fault_label(out)) emit_line(out, "return false;");
    return end_function(group, name);
}

/* `transfer` is emit_put or emit_get, so the two cannot disagree. */
static void emit_key_and_state(Group group, void (*transfer)(Emitter *, const Type *, const char *, const char *),
                               const char *bytes) {
    Emitter *out = group.out;
    const Type *flag = type_scalar(group.types, TYPE_BOOL);
    transfer(out, group.aggregation->key->type, bytes, "entry->key");
    for (size_t i = 0; i < group.aggregation->calls.count; i++) {
        transfer(out, group.aggregation->calls.items[i].state->type, bytes, member(group, "self", i));
        if (group.names->seen_members[i])
            transfer(out, flag, bytes, c_text(out, "self->%s", group.names->seen_members[i]));
    }
}

static const char *emit_put_group(Group group) {
    const char *name =
        start_function(group, "void", "put_group", "df_buffer *buffer, const void *input, const void *other");
    emit_if_used(group.out, "entry", c_text(group.out, "const %s *entry = input;", group.names->group.type));
    emit_if_used(group.out, "self", c_text(group.out, "const %s *self = other;", group.names->state_type));
    emit_key_and_state(group, emit_put, "buffer");
    return end_function(group, name);
}

static const char *emit_get_group(Group group) {
    const char *name =
        start_function(group, "void", "get_group", "df_context *context, df_cursor *cursor, void *output");
    emit_line(group.out, "%s *entry = output;", group.names->group.type);
    emit_if_used(group.out, "self", c_text(group.out, "%s *self = &entry->state;", group.names->state_type));
    emit_key_and_state(group, emit_get, "cursor");
    return end_function(group, name);
}

/* The path from a value to the first string in it, such as ".country"; NULL if it has none. */
static const char *path_to_text(Emitter *out, const Type *type) {
    if (type->kind == TYPE_STRING || type->kind == TYPE_BYTES) return "";
    const char *rest = type->kind == TYPE_OPTIONAL ? path_to_text(out, type->item) : NULL;
    if (rest) return c_text(out, ".value%s", rest);
    for (size_t i = 0; i < type->field_count; i++) {
        rest = path_to_text(out, type->fields[i].type);
        if (rest) return c_text(out, ".%s%s", c_field(out, type, i), rest);
    }
    return NULL;
}

static void emit_aggregator(Group group) {
    Emitter *out = group.out;
    const char *type = group.names->group.type;
    group.names->aggregator = c_node_name(out, "aggregator", group.node);
    emit_begin(out);
    emit_open(out, "static const df_aggregator %s =", group.names->aggregator);
    emit_line(out, ".group_size = sizeof(%s),", type);
    emit_line(out, ".state_offset = offsetof(%s, state),", type);
    emit_line(out, ".state_size = sizeof(%s),", group.names->state_type);
    const char *text = path_to_text(out, group.aggregation->key->type);
    if (text) emit_line(out, ".key_text_offset = offsetof(%s, key%s),", type, text);
    emit_line(out, ".same_key = %s,", emit_same_key(group));
    emit_line(out, ".keep_key = %s,", emit_keep_key(group));
    emit_line(out, ".keep_state = %s,", emit_keep_state(group));
    emit_line(out, ".merge = %s,", emit_merge(group));
    emit_line(out, ".put = %s,", emit_put_group(group));
    emit_line(out, ".get = %s,", emit_get_group(group));
    emit_close(out, ";");
    emit_end(out);
}

AggregateNames *aggregate_names(Program *program, const Stage *stage) {
    Group group = {program->out, program->plan->graph->types, stage->node, stage->node->aggregation,
                   &program->aggregates[stage->id]};
    if (group.names->state_type) return group.names;
    emit_state_type(group);
    group.names->group = emit_entry(group.out, group.node, "group", group.aggregation->key->type,
                                    c_text(group.out, "%s state", group.names->state_type));
    emit_aggregator(group);
    return group.names;
}
