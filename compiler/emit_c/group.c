/* The type of an aggregate's groups, and the df_aggregator through which the runtime handles them. */
#include "compiler/emit_c/aggregate.h"

#include "compiler/emit_c/aggregators.h"

typedef struct Group {
    Emitter *out;
    const Node *node;
    const Type *key, *state;
    AggregateNames *names;
} Group;

static const char *emit_same_key(Group group) {
    Emitter *out = group.out;
    const char *name = emit_function_start(out, group.node, "bool", "same_key", "const void *entry, const void *other");
    emit_line(out, "return %s(entry, &((const %s *)other)->key);", group.names->group.has_key, group.names->group.type);
    return emit_function_end(out, name);
}

/* `place` is within `self`, which has the type `whole`. */
static const char *emit_keep(Group group, const char *role, const char *whole, const Type *type, const char *place) {
    Emitter *out = group.out;
    if (!type_has_pointers(type)) return "NULL";
    const char *name = emit_function_start(out, group.node, "void", role, "df_arena *state_arena, void *entry");
    emit_line(out, "%s *self = entry;", whole);
    emit_line(out, "%s = %s;", place, c_keep(out, type, "state_arena", place));
    return emit_function_end(out, name);
}

/* `place` is within `self`, which has the type `whole`. */
static const char *emit_put_part(Group group, const char *role, const char *whole, const Type *type,
                                 const char *place) {
    Emitter *out = group.out;
    const char *name = emit_function_start(out, group.node, "void", role, "df_buffer *buffer, const void *entry");
    emit_if_used(out, "self", c_text(out, "const %s *self = entry;", whole));
    emit_put(out, type, "buffer", place);
    return emit_function_end(out, name);
}

static const char *emit_get_group(Group group) {
    Emitter *out = group.out;
    const char *name = emit_function_start(out, group.node, "void", "get_group",
                                           "df_context *context, df_str key, df_cursor *cursor, void *output");
    emit_line(out, "%s *entry = output;", group.names->group.type);
    emit_line(out, "entry->key = %s;", c_unpack(out, group.key, "key"));
    emit_get(out, group.state, "cursor", "entry->state");
    return emit_function_end(out, name);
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
    emit_line(out, ".key = %s,", c_descriptor(out, group.key));
    emit_line(out, ".state = %s,", c_descriptor(out, group.state));
    emit_line(out, ".group_size = sizeof(%s),", type);
    emit_line(out, ".key_offset = offsetof(%s, key),", type);
    emit_line(out, ".state_offset = offsetof(%s, state),", type);
    emit_line(out, ".state_size = sizeof(%s),", c_type(out, group.state));
    const char *text = path_to_text(out, group.key);
    if (text) emit_line(out, ".key_text_offset = offsetof(%s, key%s),", type, text);
    emit_line(out, ".same_key = %s,", emit_same_key(group));
    emit_line(out, ".keep_key = %s,", emit_keep(group, "keep_key", type, group.key, "self->key"));
    emit_line(out, ".keep_state = %s,",
              emit_keep(group, "keep_state", c_type(out, group.state), group.state, "self[0]"));
    emit_line(out, ".merge = %s,", emit_merge_function(out, group.node));
    emit_line(out, ".put_key = %s,", emit_put_part(group, "put_key", type, group.key, "self->key"));
    emit_line(out, ".put_state = %s,",
              emit_put_part(group, "put_state", c_type(out, group.state), group.state, "self[0]"));
    emit_line(out, ".get = %s,", emit_get_group(group));
    emit_close(out, ";");
    emit_end(out);
}

AggregateNames *aggregate_names(Program *program, const Stage *stage) {
    Emitter *out = program->out;
    const Aggregation *aggregation = stage->node->aggregation;
    Group group = {out, stage->node, aggregation->key->type, aggregation_state(out, aggregation),
                   &program->aggregates[stage->id]};
    if (group.names->aggregator) return group.names;
    group.names->group =
        emit_entry(out, group.node, "group", group.key, c_text(out, "%s state", c_type(out, group.state)));
    emit_aggregator(group);
    return group.names;
}
