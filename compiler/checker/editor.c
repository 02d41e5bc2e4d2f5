#include "compiler/checker/editor.h"

#include "compiler/syntax/mend.h"
#include "compiler/syntax/parse.h"

static bool wants_sightings(const Checker *checker) { return checker->editor && checker->editor->wants_sightings; }

const AstFile *parse_module(Checker *checker, const SourceFile *source) {
    const AstFile *file = parse_file(checker->arena, source, checker->diags);
    return wants_sightings(checker) ? mend_file(checker->arena, file) : file;
}

const SourceFile *find_unsaved(const Checker *checker, const char *path) {
    const Editor *editor = checker->editor;
    return editor ? editor->find_unsaved(editor->context, checker->arena, path) : NULL;
}

static bool is_watched(const Checker *checker, Span span) {
    return wants_sightings(checker) && span.file && !span.file->is_library;
}

static void note(Checker *checker, Sighting sighting) {
    sighting.scope = checker->scope;
    vec_push(checker->arena, &checker->editor->sightings, sighting);
}

void note_expr(Checker *checker, const AstExpr *syntax, Value value, const Type *expected) {
    if (is_watched(checker, syntax->span)) note(checker, (Sighting){SIGHTING_EXPR, .expr = {syntax, value, expected}});
}

void note_type(Checker *checker, const AstType *syntax, const Type *resolved) {
    if (is_watched(checker, syntax->span)) note(checker, (Sighting){SIGHTING_TYPE, .type = {syntax, resolved}});
}

void note_binding(Checker *checker, const Binding *binding) {
    if (is_watched(checker, binding->name.span)) note(checker, (Sighting){SIGHTING_BINDING, .binding = binding});
}

void note_call(Checker *checker, const Call *call) {
    if (!is_watched(checker, call->span)) return;
    Call *kept = DF_NEW(checker->arena, Call);
    *kept = *call;
    note(checker, (Sighting){SIGHTING_CALL, .call = kept});
}
