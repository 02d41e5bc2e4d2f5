#include "compiler/checker/constraints.h"

#include "compiler/checker/convert.h"
#include "compiler/checker/findings.h"

const Constraint CONSTRAINTS[] = {
    {"Num", TRAIT_NUM, TRAIT_ORD | TRAIT_SORTABLE, "`int`, `float` and decimals"},
    {"Ord", TRAIT_ORD, TRAIT_SORTABLE, "scalars other than `json`, and records of them, without `?`"},
    {"Key", TRAIT_KEY, 0, "types with no `float`, `map` or `json` inside"},
    {"_Bounded", TRAIT_BOUNDED, 0, "numbers, timestamps and durations"},
    {0},
};

void require_key(Checker *checker, const Type *type, Span span) {
    if (type_has(type, TRAIT_KEY) || is_trusted(checker)) return;
    Diag *diag = report(checker, RULE_BAD_KEY, span, "`%s` cannot be a key", name_of(checker, type));
    if (type->kind == TYPE_VARIABLE)
        diag_hint(diag, "declare it as `%s: Key`", type->alias);
    else
        diag_hint(diag,
                  "a key has no `float`, `map` or `json` inside: convert it to an `int`, a decimal or a `string`");
}

static void require_fields(Checker *checker, const Entity *owner, const Type *fields, const Type *type, Span span) {
    const Type *record = type->kind == TYPE_VARIABLE && type->item ? type->item : type;
    Diag *diag = NULL;
    for (size_t i = 0; i < fields->field_count; i++) {
        const Field *wanted = &fields->fields[i];
        const Field *found = record->kind == TYPE_RECORD ? type_find_field(record, wanted->name) : NULL;
        if (found && type_converts(checker, found->type, wanted->type)) continue;
        if (!diag) {
            diag = report(checker, RULE_UNMET_CONSTRAINT, span, "`%s` needs a record with at least `%s`, but got `%s`",
                          owner->ast->name.text, type_name_in_full(checker->types, fields), name_of(checker, type));
            diag_hint(diag, "give it those fields, or loosen the constraint");
        }
        if (found) {
            diag_note(diag, (Span){0}, "field `%s` is `%s`, but should be `%s`", found->name,
                      name_of(checker, found->type), name_of(checker, wanted->type));
        } else {
            diag_note(diag, (Span){0}, "field `%s: %s` is missing", wanted->name, name_of(checker, wanted->type));
        }
    }
}

static void report_unmet(Checker *checker, const Entity *owner, const Constraint *constraint, const Type *type,
                         Span span) {
    Diag *diag = report(checker, RULE_UNMET_CONSTRAINT, span, "`%s` needs a type that is `%s`, and `%s` is not",
                        owner->ast->name.text, constraint->name, name_of(checker, type));
    if (type->kind == TYPE_VARIABLE)
        diag_hint(diag, "declare it as `%s: %s`", type->alias, constraint->name);
    else
        diag_hint(diag, "`%s` takes %s", constraint->name, constraint->meaning);
}

void require_constraint(Checker *checker, const Entity *owner, const Type *variable, const Type *fields,
                        const Type *type, Span span) {
    if (type_is_error(type) || is_trusted(checker)) return;
    if (fields) require_fields(checker, owner, fields, type, span);
    for (const Constraint *each = CONSTRAINTS; each->name; each++) {
        if (!type_has(variable, each->trait) || type_has(type, each->trait)) continue;
        report_unmet(checker, owner, each, type, span);
        return;
    }
}
