#include "compiler/checker/intrinsics/formats.h"

#include <string.h>

#include "compiler/base/words.h"
#include "compiler/checker/attributes.h"
#include "compiler/checker/build.h"
#include "compiler/checker/constraints.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/resolve.h"

/* The first anywhere in the type that a schema language would refuse, or NULL. */
static const char *odd_name(const Type *type) {
    const char *name = type->key ? odd_name(type->key) : NULL;
    if (!name && type->item) name = odd_name(type->item);
    for (size_t i = 0; !name && i < type->field_count; i++)
        name = is_plain_name(type->fields[i].name) ? odd_name(type->fields[i].type) : type->fields[i].name;
    return name;
}

static bool is_collection(const Type *type) {
    return type_required(type)->kind == TYPE_LIST || type_required(type)->kind == TYPE_MAP;
}

/* The first collection that holds another directly, or NULL. */
static const Type *nested_collection(const Type *type) {
    type = type_required(type);
    if (is_collection(type)) return is_collection(type->item) ? type : nested_collection(type->item);
    const Type *found = NULL;
    for (size_t i = 0; !found && i < type->field_count; i++) found = nested_collection(type->fields[i].type);
    return found;
}

static void require_plain_names(Checker *checker, const Node *node) {
    const char *name = odd_name(node->row);
    if (!name) return;
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, node->format.span, "`%s` cannot hold a field named `%s`",
                        node->format.name, name);
    diag_hint(diag, "its names are of ASCII letters, digits and `_`, and do not start with a digit");
}

static void check_csv(Checker *checker, const Node *node) {
    bool is_sink = node->kind == NODE_SINK;
    if (is_sink && builtin_argument(&node->format, "nulls")) {
        Diag *diag = report(checker, RULE_BAD_CALL, node->format.span,
                            "`nulls` is for reading: null is written as an empty cell");
        diag_hint(diag, "remove it; to write a word, put it in with `??` in a `map`");
    } else if ((is_sink || node->traits.carries_messages) && builtin_argument(&node->format, "encoding")) {
        Diag *diag = report(checker, RULE_BAD_CALL, node->format.span,
                            "`encoding` is for reading files and sockets: `%s` takes only UTF-8", node->call.name);
        diag_hint(diag, "remove it");
    }
}

static void check_avro(Checker *checker, const Node *node) {
    if (node->kind == NODE_SINK) require_plain_names(checker, node);
    if (!node->traits.carries_messages || builtin_argument(&node->format, "registry") ||
        builtin_argument(&node->format, "schema"))
        return;
    Diag *diag = report(checker, RULE_BAD_CALL, node->format.span, "an Avro message does not hold its schema");
    diag_hint(diag, "give `avro` the address of a `registry`, or a `schema`");
}

static void check_protobuf(Checker *checker, const Node *node) {
    require_plain_names(checker, node);
    const Type *nested = nested_collection(node->row);
    if (!nested) return;
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, node->format.span, "`protobuf` cannot hold a `%s`",
                        name_of(checker, nested));
    diag_hint(diag, "a schema wraps the inner one in a message, so wrap it in a record");
}

static bool has_empty_record(const Type *type) {
    bool has_one = (type->kind == TYPE_RECORD && !type->field_count) || (type->key && has_empty_record(type->key)) ||
                   (type->item && has_empty_record(type->item));
    for (size_t i = 0; !has_one && i < type->field_count; i++) has_one = has_empty_record(type->fields[i].type);
    return has_one;
}

static void check_parquet(Checker *checker, const Node *node) {
    if (node->kind != NODE_SINK || !node->row->field_count || !has_empty_record(node->row)) return;
    Diag *diag =
        report(checker, RULE_TYPE_MISMATCH, node->format.span, "`parquet` cannot hold a record that has no fields");
    diag_hint(diag, "leave it out, or give it a field");
}

static bool require_whole_files(Checker *checker, const Node *node) {
    Span span = node->format.span;
    if (!node->traits.carries_files) {
        Diag *diag = report(checker, RULE_BAD_CALL, span, "`%s` cannot take `%s`, which is for whole files",
                            node->call.name, node->format.name);
        diag_hint(diag, "it goes with `fromFile`, `toFile` and `toDirectory`");
    } else if (node->kind == NODE_SOURCE && !node->traits.bounded) {
        Diag *diag = report(checker, RULE_BAD_CALL, span, "`%s` cannot be followed, since a file is read from its end",
                            node->format.name);
        diag_hint(diag, "remove `follow`");
    } else {
        return true;
    }
    return false;
}

/* NULL after a mistake. */
static const Field *field_of_key(Checker *checker, const Node *source, const IrExpr *name) {
    if (name->kind != IR_CONSTANT) {
        Diag *diag =
            report(checker, RULE_BAD_CALL, source->format.span, "`key` must be written out as a list of names");
        diag_hint(diag, "write it as in `key: [\"id\"]`");
        return NULL;
    }
    const char *text = df_arena_text(checker->arena, name->constant.text.data, name->constant.text.size);
    const Field *field = type_find_field(source->row, text);
    if (field) return field;
    Diag *diag =
        report(checker, RULE_BAD_CALL, source->format.span, "`key` names `%s`, which the rows do not have", text);
    diag_hint(diag, "declare every field of the key in the row type");
    return NULL;
}

static void take_table_key(Checker *checker, Node *source) {
    const IrExpr *names = builtin_argument(&source->format, "key");
    if (!names || source->row->kind != TYPE_RECORD) return;
    if (names->kind != IR_LIST) {
        field_of_key(checker, source, build_error(checker, names->span));
        return;
    }
    const IrLocal *row = new_local(checker, "it", source->row);
    RecordBuilder key = {0};
    vec_each (name, names->operands) {
        const Field *field = field_of_key(checker, source, *name);
        if (!field) return;
        record_set(checker, &key, field->name,
                   build_field(checker, build_local(checker, row, names->span), field, names->span));
    }
    if (!key.fields.count) return;
    source->table_key = (IrLambda){row, record_finish(checker, &key, names->span)};
    require_key(checker, source->table_key.body->type, source->format.span);
}

void apply_format(Checker *checker, const Setting *format, Node *node) {
    const AstAttribute *description = find_attribute(format->entity, "intrinsic");
    if (attribute_flag(description, "indexed") && !require_whole_files(checker, node)) return;
    if (node->format.text == TEXT_CSV) check_csv(checker, node);
    /* What only its own schema language cannot say. */
    if (builtin_is(&node->format, "avro")) check_avro(checker, node);
    if (builtin_is(&node->format, "protobuf")) check_protobuf(checker, node);
    if (builtin_is(&node->format, "parquet")) check_parquet(checker, node);
    if (!attribute_flag(description, "table")) return;
    if (node->kind == NODE_SOURCE) {
        take_table_key(checker, node);
        return;
    }
    Diag *diag =
        report(checker, RULE_BAD_CALL, node->format.span, "`%s` can be read, but not written", node->format.name);
    diag_hint(diag, "write a table's changes with `changes()` and `json()`");
}
