#include "compiler/lsp/definition.h"

#include <string.h>

#include "compiler/checker/modules.h"
#include "compiler/lsp/requests.h"

/* A field keeps the very text of its name as it is copied from record to record. */
static const Mention *find_origin(const Analysis *analysis, const Mention *use) {
    const Field *field = use->record ? type_find_field(use->record, use->name.text) : NULL;
    vec_each (mention, analysis->mentions) {
        if (field && mention->name.text == field->name && mention != use) return mention;
    }
    return NULL;
}

/* Equal records are one type, so several places may make it: a written type is taken, or else the last before the use.
 * Unless `is_exact`, any record with such a field will do. */
static const Mention *find_maker(const Analysis *analysis, const Mention *use, bool is_exact) {
    const Mention *best = NULL;
    vec_each (each, analysis->mentions) {
        bool fits = is_exact ? each->record == use->record : each->type == use->type;
        if (!each->makes_field || !fits || strcmp(each->name.text, use->name.text) != 0) continue;
        if (is_exact && each->sighting->kind == SIGHTING_TYPE) return each;
        Span span = each->name.span;
        bool is_before = span.file == use->name.span.file && span.start < use->name.span.start;
        if (is_before && (!best || span.start > best->name.span.start)) best = each;
    }
    return best;
}

static const Mention *trace_field(const Analysis *analysis, const Mention *use) {
    const Mention *found = find_maker(analysis, use, true);
    if (!found) found = find_origin(analysis, use);
    if (!found) return find_maker(analysis, use, false);
    /* The key of an aggregate is named after the field that `keyBy` read. */
    const Mention *read = found->makes_field ? NULL : find_origin(analysis, found);
    return read ? read : found;
}

Span find_definition(const Analysis *analysis, const Mention *mention) {
    if (mention->kind != MENTION_FIELD) return mention->declaration;
    Mention use = *mention;
    if (use.makes_field)
        use.record = use.sighting->kind == SIGHTING_EXPR ? fields_of_type(use.sighting->expr.expected) : NULL;
    const Mention *found = use.record ? trace_field(analysis, &use) : NULL;
    if (found) return found->name.span;
    return use.makes_field ? use.name.span : (Span){0};
}

/* The start of the file that an `import` or an `extern fn` names at the cursor. */
static Span find_named_file(const Request *request, const AstFile *file) {
    const AstDeclaration *ast = ast_declaration_at(file, request->offset);
    if (!ast || ast->kind == AST_TEST ||
        !span_contains(ast->text.span, (Span){file->source, request->offset, request->offset}))
        return (Span){0};
    const char *path = path_beside(request->arena, file->source, ast->text.text);
    return (Span){.file = workspace_read(request->arena, request->workspace, path)};
}

const char *answer_definition(const Request *request, df_buffer *out) {
    const Analysis *analysis = analyse(request->arena, request->workspace, request->source);
    const Mention *mention = analysis_mention_at(analysis, request->offset);
    Span span = mention ? find_definition(analysis, mention) : find_named_file(request, analysis->checker->root->ast);
    if (span.file && !span.file->is_library)
        df_buffer_append_text(out, location_json(request->arena, request->workspace, span));
    return NULL;
}
