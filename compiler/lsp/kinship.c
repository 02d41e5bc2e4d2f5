/* Joins record types, and the texts of their field's name, into disjoint sets. */
#include "compiler/lsp/kinship.h"

#include <string.h>

typedef struct Kin {
    const void *member;
    struct Kin *parent;
    bool is_marked;
} Kin;

static Kin *set_of(Kinship *kinship, const void *member) {
    Kin *kin = table_find(&kinship->members, (const void *)&member, sizeof member);
    if (!kin) {
        kin = DF_NEW(kinship->arena, Kin);
        *kin = (Kin){member, .parent = kin};
        table_add(kinship->arena, &kinship->members, (const void *)&kin->member, sizeof member, kin);
    }
    while (kin->parent != kin) kin = kin->parent = kin->parent->parent;
    return kin;
}

/* Joins a record to the text of its field's name, and to `other`. */
static void join_record(Kinship *kinship, const Type *record, const void *other) {
    const Field *field = record ? type_find_field(record, kinship->name) : NULL;
    if (!field) return;
    set_of(kinship, record)->parent = set_of(kinship, field->name);
    set_of(kinship, record)->parent = set_of(kinship, other);
}

static void join_types(Kinship *kinship, const Type *a, const Type *b) {
    if (!a || !b || a == b) return;
    const Type *first = fields_of_type(a), *second = fields_of_type(b);
    if (!first || !second) {
        join_types(kinship, type_required(a)->key, type_required(b)->key);
        return join_types(kinship, type_required(a)->item, type_required(b)->item);
    }
    if (type_find_field(first, kinship->name) && type_find_field(second, kinship->name)) {
        join_record(kinship, first, second);
        join_record(kinship, second, first);
    }
    for (const Field *field = first->fields; field != first->fields + first->field_count; field++) {
        const Field *other = type_find_field(second, field->name);
        if (other) join_types(kinship, field->type, other->type);
    }
}

static void join_parts(Kinship *kinship, const Analysis *analysis, const AstExpr *expr, const Type *type) {
    if (expr->kind == AST_RECORD) {
        vec_each (entry, expr->entries) {
            if (!entry->name.text) join_types(kinship, analysis_type_of(analysis, entry->value), type);
        }
    } else if (expr->kind == AST_LIST && type) {
        vec_each (item, expr->items) join_types(kinship, analysis_type_of(analysis, *item), type->item);
    } else if (expr->kind == AST_IF) {
        join_types(kinship, analysis_type_of(analysis, expr->choice.otherwise), type);
    } else if (expr->kind >= AST_EQUAL && expr->kind <= AST_COALESCE) {
        join_types(kinship, analysis_type_of(analysis, expr->binary.left),
                   analysis_type_of(analysis, expr->binary.right));
    }
}

static void join_sighting(Kinship *kinship, const Analysis *analysis, const Sighting *sighting) {
    if (sighting->kind == SIGHTING_EXPR) {
        const Type *type = type_of_value(analysis->checker, sighting->expr.value);
        join_types(kinship, type, sighting->expr.expected);
        join_parts(kinship, analysis, sighting->expr.syntax, type);
    }
    const Call *call = sighting->kind == SIGHTING_CALL ? sighting->call : NULL;
    for (size_t i = 0; call && call->arguments && i < call->callee->ast->parameters.count; i++) {
        join_types(kinship, analysis_type_of(analysis, call->arguments[i].syntax),
                   call->callee->signature.parameters[i]);
    }
}

bool mentions_field(const Mention *mention, const char *name) {
    return mention->kind == MENTION_FIELD && strcmp(mention->name.text, name) == 0;
}

Kinship kinship_of(const Analysis *analysis, const char *name) {
    Kinship kinship = {analysis->arena, .name = name};
    vec_each (sighting, analysis->editor.sightings) join_sighting(&kinship, analysis, sighting);
    vec_each (mention, analysis->mentions) {
        if (mentions_field(mention, name)) join_record(&kinship, mention->record, mention->name.text);
    }
    return kinship;
}

void kinship_mark(Kinship *kinship, const Mention *field) { set_of(kinship, field->name.text)->is_marked = true; }

bool kinship_is_marked(Kinship *kinship, const Mention *field) { return set_of(kinship, field->name.text)->is_marked; }
