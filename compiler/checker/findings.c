#include "compiler/checker/findings.h"

#include <stdarg.h>
#include <string.h>

#include "compiler/checker/streams.h"

enum { LONGEST_QUOTE = 40 };

Span blamed_span(const Checker *checker, Span span) {
    const Expansion *expansion = checker->scope.expansion;
    return expansion && expansion->blamed.file ? expansion->blamed : span;
}

static const char *describe_type_arguments(Checker *checker, const Expansion *expansion) {
    const AstFields *generics = &expansion->entity->ast->generics;
    const char *text = "";
    for (size_t i = 0; i < generics->count; i++) {
        text = df_arena_printf(checker->arena, "%s%s `%s` is `%s`", text, i ? " and" : ", where",
                               generics->items[i].name.text, name_of(checker, expansion->type_arguments[i]));
    }
    return text;
}

static void note_other_place(Checker *checker, Diag *diag, Span span) {
    const Expansion *expansion = checker->scope.expansion;
    if (!expansion || !expansion->use.file || span.file->is_library) return;
    const char *name = expansion->entity->ast->name.text;
    if (expansion->blamed.file)
        diag_note(diag, span, "found here in `%s`%s", name, describe_type_arguments(checker, expansion));
    else
        diag_note(diag, expansion->use, "found in this use of `%s`", name);
}

Diag *report(Checker *checker, const Rule *rule, Span span, const char *format, ...) {
    checker->mistakes++;
    Diags unheard = {.arena = checker->arena};
    va_list arguments;
    va_start(arguments, format);
    Diags *diags = checker->is_exhausted ? &unheard : checker->diags;
    Diag *diag = diag_vreport(diags, rule, blamed_span(checker, span), format, arguments);
    va_end(arguments);
    note_other_place(checker, diag, span);
    return diag;
}

Diag *report_duplicate(Checker *checker, const char *what, AstName later, Span earlier) {
    Diag *diag = report(checker, RULE_DUPLICATE_NAME, later.span, "there is already %s named `%s`", what, later.text);
    if (earlier.file) diag_note(diag, earlier, "the first is here");
    diag_hint(diag, "rename one of them, or remove it");
    return diag;
}

bool is_new_name(Checker *checker, Table *seen, const char *what, const AstName *name) {
    const AstName *earlier = table_find_name(seen, name->text);
    if (earlier)
        report_duplicate(checker, what, *name, earlier->span);
    else
        table_add_name(checker->arena, seen, name->text, (void *)name);
    return !earlier;
}

const char *quoted(Checker *checker, Span span) {
    size_t size = span.end - span.start;
    const char *text = span_text(span);
    if (size > LONGEST_QUOTE || memchr(text, '\n', size) || span.file->is_library) return "this value";
    return df_arena_printf(checker->arena, "`%.*s`", (int)size, text);
}

void report_maybe_null(Checker *checker, const IrExpr *optional) {
    Diag *diag = report(checker, RULE_MAYBE_NULL, optional->span, "%s may be null: its type is `%s`",
                        quoted(checker, optional->span), name_of(checker, optional->type));
    if (optional->kind == IR_INDEX)
        diag_hint(diag, "give it a default with `??`, name it with `let` and test that, or insist on a value with `!`");
    else if (optional->type->item->kind == TYPE_JSON)
        diag_hint(diag, "let null through with `as T?`, or insist on a value with `!`");
    else if (optional->type->item->kind == TYPE_RECORD)
        diag_hint(diag, "read its fields with `?.`, compare it with `null` first, or insist on a value with `!`");
    else
        diag_hint(diag, "give it a default with `??`, compare it with `null` first, or insist on a value with `!`");
}

void report_unknown_field(Checker *checker, const Type *record, AstName field) {
    Diag *diag = report(checker, RULE_UNKNOWN_FIELD, field.span, "type `%s` has no field `%s`",
                        name_of(checker, record), field.text);
    if (record->kind == TYPE_VARIABLE) {
        diag_hint(diag, "ask for it in the constraint: `%s: { %s: ... }`", record->alias, field.text);
        return;
    }
    df_nearest nearest = df_nearest_to_text(field.text);
    for (size_t i = 0; i < record->field_count; i++) df_nearest_offer_text(&nearest, record->fields[i].name);
    if (diag_hint_nearest(diag, &nearest)) return;
    if (record->kind == TYPE_RECORD)
        diag_hint(diag, "use one of the fields of `%s`", type_name_in_full(checker->types, record));
    else if (record->kind == TYPE_JSON || (record->kind == TYPE_MAP && record->key->kind == TYPE_STRING))
        diag_hint(diag, "read a key with `[\"%s\"]`", field.text);
    else
        diag_hint(diag, "only records have fields; a function is called as `%s(x)` or `x |> %s()`", field.text,
                  field.text);
}

const char *describe_value(Checker *checker, Value value) {
    switch (value.kind) {
    case VALUE_DATA: return df_arena_printf(checker->arena, "`%s`", name_of(checker, value.ir->type));
    case VALUE_FUNCTION: return "a function";
    case VALUE_STREAM:
        return df_arena_printf(checker->arena, "`%s`", name_of(checker, stream_type(checker, value.stream)));
    case VALUE_SINK: return "a sink";
    case VALUE_FORMAT: return "a format";
    case VALUE_WINDOW: return "a kind of window";
    case VALUE_ABSENT: break;
    }
    return "nothing";
}
