/* What to tell the user about two types that do not fit. */
#include "compiler/checker/convert.h"

enum { MOST_DIFFERENCES = 8 };

static const Type *innermost(const Type *type) {
    while (type->kind == TYPE_OPTIONAL || type->kind == TYPE_LIST || type_is_stream(type)) type = type->item;
    return type;
}

static bool fits(Checker *checker, const Type *found, const Type *wanted) {
    return type_has(found, TRAIT_HAS_LOOSE) ? common_type(checker, wanted, found, LEEWAY_NONE) == wanted
                                            : type_converts(checker, found, wanted);
}

static const char *path_to(Checker *checker, const char *prefix, const char *name) {
    return df_arena_printf(checker->arena, "%s%s%s", prefix, *prefix ? "." : "", name);
}

static void note_extra_field(Checker *checker, Diag *diag, const Type *found, const Type *wanted, const char *prefix,
                             const Field *extra) {
    df_nearest nearest = df_nearest_to_text(extra->name);
    for (size_t i = 0; i < wanted->field_count; i++) {
        if (!type_find_field(found, wanted->fields[i].name)) df_nearest_offer_text(&nearest, wanted->fields[i].name);
    }
    diag_note(diag, (Span){0}, "field `%s: %s` is not expected", path_to(checker, prefix, extra->name),
              name_of(checker, extra->type));
    diag_hint_nearest(diag, &nearest);
}

static void note_differences(Checker *checker, Diag *diag, const Type *found, const Type *wanted, const char *prefix) {
    for (size_t i = 0; i < wanted->field_count && diag->notes.count < MOST_DIFFERENCES; i++) {
        const Field *field = &wanted->fields[i], *given = type_find_field(found, field->name);
        if (given && fits(checker, given->type, field->type)) continue;
        const char *path = path_to(checker, prefix, field->name);
        if (!given) {
            diag_note(diag, (Span){0}, "field `%s: %s` is missing", path, name_of(checker, field->type));
        } else if (given->type->kind == TYPE_RECORD && type_required(field->type)->kind == TYPE_RECORD) {
            note_differences(checker, diag, given->type, type_required(field->type), path);
        } else {
            diag_note(diag, (Span){0}, "field `%s` is `%s`, but should be `%s`", path, name_of(checker, given->type),
                      name_of(checker, field->type));
        }
    }
    for (size_t i = 0; i < found->field_count && diag->notes.count < MOST_DIFFERENCES; i++) {
        if (!type_find_field(wanted, found->fields[i].name))
            note_extra_field(checker, diag, found, wanted, prefix, &found->fields[i]);
    }
}

static void hint_conversion(Checker *checker, Diag *diag, const Type *found, const Type *wanted) {
    const char *name = name_of(checker, wanted);
    bool is_number = type_has(found, TRAIT_NUM), is_scalar = wanted->kind < TYPE_JSON;
    if (found->kind == TYPE_UNKNOWN)
        diag_hint(diag, "only an optional type such as `%s?` has `null`", name);
    else if (is_number && wanted->kind == TYPE_DURATION)
        diag_hint(diag, "a duration has a unit, as in `60s`, or `1s * n`");
    else if (is_number && wanted->kind == TYPE_TIMESTAMP)
        diag_hint(diag, "make a timestamp with `fromMillis` or `fromSeconds`");
    else if (is_number && wanted->kind == TYPE_BOOL)
        diag_hint(diag, "compare it with something, as in `n != 0`");
    else if (found->kind == TYPE_FLOAT && wanted->kind == TYPE_INT)
        diag_hint(diag, "truncate the `float` with `as int`; `/` gives a float, and `div(a, b)` a whole number");
    else if ((is_number && type_has(wanted, TRAIT_NUM)) || wanted->kind == TYPE_STRING ||
             (is_scalar && (found->kind == TYPE_STRING || found->kind == TYPE_JSON)))
        diag_hint(diag, "convert the `%s` with `as %s`", name_of(checker, found), name);
    else if (found->kind == TYPE_LIST && wanted->kind == TYPE_LIST)
        diag_hint(diag, "only a literal list converts by itself: convert the items with `map`");
    else
        diag_hint(diag, "give a value of type `%s` here, or change the type that is asked for", name);
}

void explain_mismatch(Checker *checker, Diag *diag, const Type *found, const Type *wanted) {
    size_t notes = diag->notes.count;
    if (innermost(found)->kind == TYPE_RECORD && innermost(wanted)->kind == TYPE_RECORD)
        note_differences(checker, diag, innermost(found), innermost(wanted), "");
    if (diag->notes.count > notes)
        diag_hint(diag, "make the fields the same: a record gains and loses none by itself");
    else
        hint_conversion(checker, diag, type_required(found), type_required(wanted));
}
