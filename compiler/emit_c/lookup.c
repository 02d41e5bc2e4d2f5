#include "compiler/emit_c/lookup.h"

#include <string.h>

#include "compiler/emit_c/keyed.h"

static const Type *key_type(const Node *lookup) { return type_required(lookup->right_key.body->type); }

static EntryNames entry_names(Program *program, const Step *step) {
    EntryNames *names = &program->lookups[step->slot];
    emit_include(program->out, "dflow/lookup.h");
    if (!names->type)
        *names = emit_entry(program->out, step->node, "entry", key_type(step->node), "df_matches matches");
    return *names;
}

static const char *c_find(Emitter *out, const Step *step, EntryNames names, const char *hash, const char *key) {
    return c_text(out, "df_table_find(&stage->lookups[%d].keys, sizeof *entry, %s, %s, &%s)", step->slot, hash,
                  names.has_key, key);
}

/* Declares `key`, and returns its value less any optional. */
static const char *emit_key(Emitter *out, IrLambda key) {
    emit_context(out);
    emit_line(out, "%s key = %s;", c_type(out, key.body->type), emit_lambda(out, key, "row"));
    return key.body->type->kind == TYPE_OPTIONAL ? "key.value" : "key";
}

const char *emit_lookup_fill(Program *program, const Step *step) {
    Emitter *out = program->out;
    const Node *node = step->node;
    EntryNames names = entry_names(program, step);
    const char *name = emit_step_start(out, step, "fill");
    const char *key = emit_key(out, node->right_key);
    const char *can_match = c_has_no_null(out, node->right_key.body->type, "key");
    if (can_match) emit_line(out, "if (!(%s)) return true;", can_match);
    emit_line(out, "df_lookup *output = &stage->lookups[%d];", step->slot);
    emit_line(out, "uint64_t hash = %s;", c_hash(out, key_type(node), key));
    emit_line(out, "%s *entry = %s;", names.type, c_find(out, step, names, "hash", key));
    emit_open(out, "if (!entry)");
    emit_line(out, "entry = df_table_add(&output->keys, sizeof *entry, hash);");
    emit_line(out, "*entry = (%s){.hash = hash, .key = %s};", names.type,
              c_keep(out, key_type(node), "&output->arena", key));
    emit_close(out, "");
    emit_line(out, "%s *other = df_lookup_add_match(output, &entry->matches, sizeof row);", c_type(out, step->row));
    emit_line(out, "*other = %s;", c_keep(out, step->row, "&output->arena", "row"));
    emit_line(out, "return true;");
    emit_stage_function_end(out, step->row, "row");
    return name;
}

static void emit_matches(Emitter *out, const Node *node, Callees next) {
    const Type *right = node->inputs.items[1]->row;
    const char *match = c_local(out, "match"),
               *matched = c_text(out, "*(const %s *)df_match_row(%s)", c_type(out, right), match);
    if (node->row->fields[1].type != right) matched = c_text(out, "{%s, true}", matched);
    emit_open(out, "for (const df_match *%s = entry->matches.first; %s; %s = %s->next)", match, match, match, match);
    emit_line(out, "%s output = {row, %s};", c_type(out, node->row), matched);
    emit_calls(out, next, "output");
    emit_close(out, "");
}

const char *emit_lookup(Program *program, const Step *step) {
    Emitter *out = program->out;
    const Node *node = step->node;
    Callees next = emit_steps(program, step->next), none = {0};
    EntryNames names = entry_names(program, step);
    const char *name = emit_step_start(out, step, "lookup");
    const char *key = emit_key(out, node->function);
    const char *find = c_find(out, step, names, c_hash(out, key_type(node), key), key);
    if (node->function.body->type->kind == TYPE_OPTIONAL) find = c_text(out, "key.present ? %s : NULL", find);
    emit_line(out, "const %s *entry = %s;", names.type, find);

    emit_open(out, "if (!entry)");
    emit_tail_calls(out, node->keeps_unmatched[0] ? next : none,
                    c_text(out, "(%s){.%s = row}", c_type(out, node->row), c_field(out, node->row, 0)));
    emit_close(out, "");
    emit_matches(out, node, next);
    emit_line(out, "return true;");
    emit_stage_function_end(out, step->row, "row");
    return name;
}

const char *emit_lookup_fetch(Program *program, const Step *step) {
    Emitter *out = program->out;
    const Node *node = step->node;
    const char *entry = entry_names(program, step).type, *row = c_type(out, step->row),
               *name = c_node_name(out, "fetch", node);
    emit_heading(out, "Starts fetching the matches of ", node);
    emit_open(out, "static void %s(df_stage *stage, const %s *rows, const size_t *input, size_t count)", name, row);
    emit_line(out, "if (!df_lookup_is_large(&stage->lookups[%d])) return;", step->slot);
    emit_line(out, "uint64_t output[DF_SELECTED_ROWS];");
    emit_open(out, "for (size_t i = 0; i < count; i++)");
    emit_line(out, "%s row = rows[input[i]];", row);
    emit_declared(out, "row");
    const char *key = emit_key(out, node->function), *hash = c_hash(out, key_type(node), key);
    emit_declared(out, "key");
    emit_line(
        out, node->function.body->type->kind == TYPE_OPTIONAL ? "output[i] = key.present ? %s : 0;" : "output[i] = %s;",
        hash);
    emit_close(out, "");
    emit_line(out, "df_lookup_fetch(&stage->lookups[%d], sizeof(%s), offsetof(%s, matches), output, count);",
              step->slot, entry, entry);
    emit_close(out, "");
    emit_end(out);
    return name;
}
