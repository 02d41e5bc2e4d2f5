/* Sources, sinks and formats. Their attribute in stdlib/ says what the runtime calls them and what they can do. */
#include <string.h>

#include "compiler/checker/attributes.h"
#include "compiler/checker/build.h"
#include "compiler/checker/closures.h"
#include "compiler/checker/constraints.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/entities.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/intrinsics/formats.h"
#include "compiler/checker/intrinsics/intrinsics.h"
#include "compiler/checker/resolve.h"
#include "compiler/checker/streams.h"

static const AstAttribute *description_of(const Entity *entity) { return find_attribute(entity, "intrinsic"); }

static bool has_trait(Checker *checker, const Call *call, const char *name, bool if_unknown) {
    return attribute_holds(checker, call, attribute_argument(description_of(call->callee), name), if_unknown);
}

static bool says(const Entity *entity, const char *name, const char *text) {
    const char *said = attribute_text(description_of(entity), name);
    return said && strcmp(said, text) == 0;
}

static void describe_builtin(const Entity *entity, Builtin *builtin) {
    const AstAttribute *description = description_of(entity);
    builtin->symbol = attribute_text(description, "symbol");
    builtin->shown = attribute_text(description, "shown");
    builtin->secrets = attribute_text(description, "secrets");
    builtin->is_relayed = attribute_flag(description, "relayed");
    if (says(entity, "text", "csv")) builtin->text = TEXT_CSV;
    if (says(entity, "text", "json")) builtin->text = TEXT_JSON;
    if (says(entity, "text", "lines")) builtin->text = TEXT_LINES;
}

static Value format(Checker *checker, Call *call) {
    Setting *setting = DF_NEW(checker->arena, Setting);
    *setting = (Setting){builtin_of(checker, call, true), call->callee};
    describe_builtin(call->callee, &setting->builtin);
    return (Value){VALUE_FORMAT, .setting = setting};
}

/* What a connector or format `holds`: any rows, unless it says "text", "records" or "cells". */
static void require_held(Checker *checker, const Entity *holder, const Type *row, Span span) {
    const char *holds = attribute_text(description_of(holder), "holds");
    if (!holds || type_is_error(row)) return;
    bool is_record = row->kind == TYPE_RECORD && row->field_count;
    bool is_text = strcmp(holds, "text") == 0, takes_scalars = strcmp(holds, "cells") == 0;
    if (is_text ? row->kind == TYPE_STRING : is_record || (takes_scalars && type_required(row)->kind <= TYPE_JSON))
        return;
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, span, "`%s` cannot hold rows of type `%s`", holder->ast->name.text,
                        name_of(checker, row));
    diag_hint(diag, "its rows are %s; `json()` holds any",
              is_text         ? "`string`"
              : takes_scalars ? "records or single scalars"
                              : "records");
}

static void describe_connector(Checker *checker, const Call *call, Node *node) {
    describe_builtin(call->callee, &node->call);
    node->traits.carries_files = says(call->callee, "carries", "files");
    node->traits.carries_messages = says(call->callee, "carries", "messages");
    require_held(checker, call->callee, node->row, call->span);
    const Actual *argument = call_argument(call, "format");
    if (!argument) return;
    node->format = argument->value.setting->builtin;
    require_held(checker, argument->value.setting->entity, node->row, call->span);
    apply_format(checker, argument->value.setting, node);
}

/* Sources. */

static bool gives_table(const Call *call) {
    const Actual *format_argument = call_argument(call, "format");
    if (format_argument && attribute_flag(description_of(format_argument->value.setting->entity), "table")) return true;
    return call->callee->signature.result->kind == TYPE_TABLE;
}

/* A header is text or bytes as the row likes, and a key is read as whatever type is declared. */
static bool takes_message_field(Checker *checker, const Field *given, const Type *declared) {
    if (declared == given->type || type_is_error(declared) || strcmp(given->name, "_key") == 0) return true;
    return declared->kind == TYPE_MAP && given->type->kind == TYPE_MAP && declared->key == given->type->key &&
           declared->item == scalar(checker, TYPE_BYTES);
}

/* `fields` is the record of those that the connector fills. Returns whether the rows declare any. */
static bool check_message_fields(Checker *checker, const Call *call, const Node *source) {
    const char *alias = attribute_text(description_of(call->callee), "fields");
    if (!alias) return false;
    Entity *entity = table_find_name(&checker->library.types, alias);
    require_entity(checker, entity, call->span);
    bool has_any = false;
    for (size_t i = 0; i < entity->type->field_count; i++) {
        const Field *given = &entity->type->fields[i], *declared = type_find_field(source->row, given->name);
        if (!declared) continue;
        has_any = true;
        if (source->is_table && strcmp(given->name, "_topic") != 0) {
            Diag *diag =
                report(checker, RULE_TYPE_MISMATCH, call->span,
                       "the rows of a table cannot have `%s`, since a row leaves by another message than it came in",
                       given->name);
            diag_hint(diag, "remove the field");
        } else if (!takes_message_field(checker, given, type_required(declared->type))) {
            Diag *diag =
                report(checker, RULE_TYPE_MISMATCH, call->span, "field `%s` comes from the message as `%s`, not `%s`",
                       given->name, name_of(checker, given->type), name_of(checker, declared->type));
            diag_hint(diag, "declare it as `%s: %s`", given->name, name_of(checker, given->type));
        }
    }
    return has_any;
}

static const Type *take_source_row(Checker *checker, const Call *call) {
    const Type *row = checker->task->source_row;
    if (!is_building(checker)) return row ? row : scalar(checker, TYPE_ERROR);
    checker->task->source_row = NULL;
    checker->mistakes += task_is_broken(checker); /* It may be in the type of the rows. */
    if (row) return row;
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, call->span, "`%s` needs a `source` declaration of its own",
                        callee_name(call));
    diag_hint(diag, "write `source name: Row = %s(...)`, and use its name here", callee_name(call));
    return scalar(checker, TYPE_ERROR);
}

/* One string stands for a list of one. */
static void make_list(Checker *checker, const Call *call) {
    const char *name = attribute_text(description_of(call->callee), "listed");
    if (!name) return;
    Actual *listed = call_argument(call, name);
    const IrExpr *names = listed->value.ir;
    if (type_required(names->type)->kind != TYPE_LIST)
        names = BUILD(checker, IR_LIST, type_list(checker->types, names->type), names->span, names);
    listed->value.ir = convert(checker, names, type_list(checker->types, scalar(checker, TYPE_STRING)));
}

static Value source(Checker *checker, Call *call) {
    make_list(checker, call);
    Stream *stream = start_node(checker, call, NODE_SOURCE);
    Node *node = &stream->node;
    node->row = take_source_row(checker, call);
    const Type *made = call->callee->signature.result->item;
    if (made->kind != TYPE_VARIABLE && made != node->row && !type_is_error(node->row)) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, call->span, "`%s` gives rows of type `%s`, not `%s`",
                            callee_name(call), name_of(checker, made), name_of(checker, node->row));
        diag_hint(diag, "declare the source as `%s`, and make other rows with `map`", name_of(checker, made));
    }
    node->is_table = gives_table(call);
    node->traits.bounded = has_trait(checker, call, "bounded", false);
    describe_connector(checker, call, node);
    node->traits.has_message_fields = check_message_fields(checker, call, node);
    node->traits.has_tombstones = has_trait(checker, call, "tombstones", false);
    node->traits.captures_changes = has_trait(checker, call, "captures", false);
    node->traits.replayable = has_trait(checker, call, "replayable", true);
    node->traits.parallel = has_trait(checker, call, "parallel", true);
    return finish_node(checker, call, stream);
}

static Value rejected(Checker *checker, Call *call) {
    Stream *origin = stream_argument(call, 0);
    const Node *node = &origin->node;
    if (node->kind == NODE_EVENT_TIME && node->inputs.items[0]->declaration == node->declaration)
        origin = (Stream *)node->inputs.items[0];
    if (origin->node.kind != NODE_SOURCE) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, call->span,
                            "only a source rejects records, and this is a `%s`", node->call.name);
        diag_hint(diag, "pass the name that stands after `source`");
    }
    call->arguments[0].value.stream = origin;
    Stream *stream = start_node(checker, call, NODE_REJECTED);
    stream->node.row = call->callee->signature.result->item;
    stream->node.is_table = false;
    return finish_node(checker, call, stream);
}

/* Sinks. */

static IrLambda optional_function(Checker *checker, const Call *call, const char *name, const Type *row) {
    const Actual *argument = call_argument(call, name);
    if (!argument || argument->value.kind != VALUE_FUNCTION) return (IrLambda){0};
    return apply_to_each(checker, argument->value.closure, row, NULL);
}

static void require_folders(Checker *checker, const IrExpr *body) {
    const Type *type = body->type;
    bool fits = type->kind == TYPE_RECORD && type->field_count;
    for (size_t i = 0; i < type->field_count; i++)
        fits &= type_required(type->fields[i].type)->kind < TYPE_JSON || type_is_error(type->fields[i].type);
    if (fits || type_is_error(type)) return;
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, body->span, "`partitionBy` gives a record of scalars, not `%s`",
                        name_of(checker, type));
    diag_hint(diag, "each field names a folder, as in `partitionBy: { .country }`");
}

static bool add_key_field(Checker *checker, Node *sink, size_t field) {
    vec_each (earlier, sink->key_fields)
        if (*earlier == field) return false;
    vec_push(checker->arena, &sink->key_fields, field);
    return true;
}

static bool add_key_fields(Checker *checker, Node *sink, const IrExpr *part) {
    const IrExpr *whole = part->kind == IR_FIELD ? part->operands.items[0] : part;
    bool is_added = true;
    if (part->kind == IR_RECORD)
        vec_each (operand, part->operands) is_added = is_added && add_key_fields(checker, sink, *operand);
    else if (whole->kind != IR_LOCAL || whole->local != sink->sink_key.parameter)
        return false;
    else if (part->kind == IR_FIELD)
        return add_key_field(checker, sink, part->field);
    else
        for (size_t i = 0; i < sink->row->field_count; i++) is_added = is_added && add_key_field(checker, sink, i);
    return is_added;
}

/* A database finds a row by some of its columns. */
static void require_key_columns(Checker *checker, const Call *call, Node *sink) {
    const IrExpr *key = sink->sink_key.body;
    if (type_is_error(key->type) || sink->row->kind != TYPE_RECORD) return;
    if (add_key_fields(checker, sink, key) && sink->key_fields.count) return;
    Diag *diag = report(checker, RULE_BAD_KEY, key->span, "the `key` of `%s` must be fields of the row, each once",
                        callee_name(call));
    diag_hint(diag, "write `key: .id` or `key: { .shop, .day }`, and compute any other in a `map` before the sink");
}

static Value sink(Checker *checker, Call *call) {
    Stream *stream = start_node(checker, call, NODE_SINK);
    Node *node = &stream->node;
    describe_connector(checker, call, node);
    node->function = optional_function(checker, call, "orderBy", node->row);
    node->sink_key = optional_function(checker, call, "key", node->row);
    node->partition_by = optional_function(checker, call, "partitionBy", node->row);
    if (node->function.body) require_sortable(checker, node->function.body);
    if (node->sink_key.body) require_key(checker, node->sink_key.body->type, call->span);
    if (node->sink_key.body && !call_argument(call, "format")) require_key_columns(checker, call, node);
    if (node->partition_by.body) require_folders(checker, node->partition_by.body);
    node->traits.transactional = has_trait(checker, call, "transactional", true);
    node->traits.takes_tables = has_trait(checker, call, "tables", true);
    node->traits.discards = has_trait(checker, call, "discards", false);
    node->traits.takes_changes = node->format.name ? node->traits.carries_messages : !node->traits.discards;
    node->traits.waits_for_end = has_trait(checker, call, "waits", false);
    return finish_node(checker, call, stream);
}

const Intrinsic CONNECTOR_INTRINSICS[] = {
    {"format", format, 0, 0},
    {"source", source, 0, READS_SOURCE_ROWS},
    {"rejected", rejected, 0, 0},
    {"sink", sink, 0, 0},
    {0},
};
