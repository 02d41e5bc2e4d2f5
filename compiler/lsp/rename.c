/* A rename is tried before it is offered: with the edits made, every name must mean what it did, every value must have
 * a type of the same shape, and there must be no new error. */
#include <string.h>

#include "compiler/lsp/describe.h"
#include "compiler/lsp/occurrences.h"

/* NULL, or why it cannot be renamed to anything. */
static const char *refuse_target(const Analysis *analysis, const Mention *mention) {
    if (!mention) return "there is no name here to rename";
    const char *name = mention->name.text;
    Span definition = analysis_definition(analysis, mention);
    bool is_unknown = !definition.file && !is_known(mention->type);
    if (is_unknown) return df_arena_printf(analysis->arena, "`%s` is built in or not declared", name);
    if (!definition.file || definition.file->is_library)
        return df_arena_printf(analysis->arena, "`%s` is built in", name);
    if (mention->kind == MENTION_VALUE && mention->entity && mention->entity->ast->kind == AST_EXTERN)
        return df_arena_printf(analysis->arena, "`%s` is also the name of a function in C", name);
    return NULL;
}

const char *answer_prepare_rename(const Request *request, df_buffer *out) {
    const Analysis *analysis = analyse(request->arena, request->workspace, request->source);
    const Mention *mention = analysis_mention_at(analysis, request->offset);
    const char *refusal = refuse_target(analysis, mention);
    if (!refusal) df_buffer_append_text(out, range_json(request->arena, mention->name.span));
    return refusal;
}

/* Sets the new name, which is written as in a program. */
static const char *read_new_name(const Request *request, Renaming *renaming) {
    df_arena *arena = request->arena;
    df_str text = json_string(arena, json_at(request->params, "newName"));
    Tokens tokens = lex_file(arena, &(AstFile){.source = source_from_text(arena, "", text.data, text.size)});
    TokenKind kind = token_kind(&tokens, 0);
    bool is_quoted = text.data[0] == '`', is_field = renaming->target->kind == MENTION_FIELD;
    if (token_at(&tokens, 0)->end - token_at(&tokens, 0)->start != text.size ||
        !(token_is_name(kind) || token_is_reserved(kind)))
        return "a name has letters, digits and `_` and starts with no digit, or else stands in backquotes";
    if (token_is_reserved(kind) && !is_field) return df_arena_printf(arena, "`%s` is a reserved word", text.data);
    renaming->new_name = is_quoted ? df_arena_text(arena, text.data + 1, text.size - 2) : text.data;
    return !is_field && strcmp(renaming->new_name, "it") == 0 ? "`it` is built in" : NULL;
}

/* The trial. */

static const char *spelling(const Renaming *renaming) {
    return name_as_written(renaming->arena, renaming->new_name, renaming->target->kind == MENTION_FIELD);
}

static Workspace with_edits(const Renaming *renaming, Workspace workspace) {
    vec_each (file, renaming->files) {
        const SourceFile *source = (*file)->analysis->source;
        df_buffer text = {0};
        uint32_t done = 0;
        vec_each (span, (*file)->spans) {
            df_buffer_append(&text, source->text + done, span->start - done);
            df_buffer_append_text(&text, spelling(renaming));
            done = span->end;
        }
        df_buffer_append(&text, source->text + done, source->size - done);
        workspace = workspace_with(renaming->arena, workspace, source, &text);
        df_buffer_free(&text);
    }
    return workspace;
}

/* Whether `after` is where `before` stands once the edits are made. */
static bool is_moved_to(const Renaming *renaming, Span before, Span after) {
    if (!before.file || !after.file) return before.file == after.file;
    const Occurrences *file = occurrences_in(renaming, before.file);
    uint32_t start = before.start, size = (uint32_t)strlen(spelling(renaming));
    for (size_t i = 0; file && i < file->spans.count && file->spans.items[i].start < before.start; i++)
        start += size - (file->spans.items[i].end - file->spans.items[i].start);
    return start == after.start && strcmp(before.file->real_path, after.file->real_path) == 0;
}

static uint32_t size_of(const Type *type) { return type ? type->size : 0; }

static bool means_the_same(const Renaming *renaming, const Mention *before, const Mention *after) {
    bool was_read = !is_known(before->type) || is_known(after->type);
    return was_read && size_of(before->type) == size_of(after->type) &&
           size_of(before->record) == size_of(after->record) &&
           is_moved_to(renaming, before->declaration, after->declaration);
}

static bool has_same_value(const Analysis *before, const Analysis *after, size_t i) {
    const Sighting *old = &before->editor.sightings.items[i], *new = &after->editor.sightings.items[i];
    if (old->kind != SIGHTING_EXPR || new->kind != SIGHTING_EXPR) return old->kind == new->kind;
    return size_of(type_of_value(before->checker, old->expr.value)) ==
           size_of(type_of_value(after->checker, new->expr.value));
}

static const Diag *find_new_error(const Renaming *renaming, const Analysis *before, const Analysis *after) {
    vec_each (new, after->diags.found) {
        bool is_old = (*new)->severity != SEVERITY_ERROR;
        vec_each (old, before->diags.found)
            is_old = is_old || ((*old)->rule == (*new)->rule && is_moved_to(renaming, (*old)->span, (*new)->span));
        if (!is_old) return *new;
    }
    return NULL;
}

static const char *refuse_at(const Renaming *renaming, Span span, const char *why) {
    return df_arena_printf(renaming->arena, "cannot rename `%s` to `%s`: at %s:%u, %s", renaming->target->name.text,
                           renaming->new_name, span.file->path, span_line(span), why);
}

static const char *compare(const Renaming *renaming, const Analysis *before, const Analysis *after) {
    const Diag *error = find_new_error(renaming, before, after);
    if (error) return refuse_at(renaming, error->span, error->message);
    for (size_t i = 0; i < before->mentions.count; i++) {
        const Mention *old = &before->mentions.items[i];
        if (i >= after->mentions.count || !means_the_same(renaming, old, &after->mentions.items[i]))
            return refuse_at(renaming, old->name.span,
                             df_arena_printf(renaming->arena, "`%s` would mean something else", old->name.text));
    }
    bool is_same = before->editor.sightings.count == after->editor.sightings.count;
    for (size_t i = 0; is_same && i < before->editor.sightings.count; i++) is_same = has_same_value(before, after, i);
    return is_same ? NULL : refuse_at(renaming, renaming->target->name.span, "a record would gain or lose a field");
}

static const char *try_renaming(const Request *request, const Renaming *renaming) {
    Workspace edited = with_edits(renaming, *request->workspace);
    vec_each (file, renaming->files) {
        const Analysis *before = (*file)->analysis;
        const char *refusal = refuse_stale(request, before->source);
        if (refusal) return refusal;
        const SourceFile *source = workspace_read(request->arena, &edited, before->source->path);
        refusal = compare(renaming, before, analyse(request->arena, &edited, source));
        if (refusal) return refusal;
    }
    return NULL;
}

static void write_changes(const Request *request, const Renaming *renaming, df_buffer *out) {
    df_buffer_append_text(out, "{\"changes\":{");
    vec_each (file, renaming->files) {
        if (!(*file)->spans.count) continue;
        json_separate(out);
        df_buffer_printf(out, "%s:[", uri_json(request->arena, request->workspace, (*file)->analysis->source));
        vec_each (span, (*file)->spans) write_edit(request->arena, *span, spelling(renaming), out);
        df_buffer_append_text(out, "]");
    }
    df_buffer_append_text(out, "}}");
}

const char *answer_rename(const Request *request, df_buffer *out) {
    Analysis *analysis = analyse(request->arena, request->workspace, request->source);
    Renaming renaming = {request->arena, .target = analysis_mention_at(analysis, request->offset)};
    const char *refusal = refuse_target(analysis, renaming.target);
    if (!refusal) refusal = read_new_name(request, &renaming);
    if (!refusal) refusal = find_occurrences(request, &renaming, analysis);
    if (!refusal) refusal = try_renaming(request, &renaming);
    if (!refusal) write_changes(request, &renaming, out);
    return refusal;
}
