#include "compiler/lsp/occurrences.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/base/find_sources.h"
#include "compiler/checker/modules.h"
#include "compiler/lsp/kinship.h"
#include "compiler/syntax/builder.h"
#include "runtime/base/files.h"

/* The files to look at. */

static void add_file(Renaming *renaming, Analysis *analysis) {
    Occurrences *file = DF_NEW(renaming->arena, Occurrences);
    file->analysis = analysis;
    vec_push(renaming->arena, &renaming->files, file);
    table_add_name(renaming->arena, &renaming->by_path, analysis->source->real_path, file);
}

static bool holds(const SourceFile *source, const char *name) {
    return memmem(source->text, source->size, name, strlen(name));
}

static void consider(const Request *request, Renaming *renaming, const SourceFile *source) {
    if (!source || occurrences_in(renaming, source)) return;
    if (holds(source, renaming->target->name.text) || holds(source, renaming->new_name))
        add_file(renaming, analyse(request->arena, request->workspace, source));
}

/* What cannot be read could not be edited either. */
static void consider_folder(const Request *request, Renaming *renaming, const char *folder) {
    Words paths = {0};
    find_sources(request->arena, folder, &paths, &(df_status){0});
    vec_each (path, paths) consider(request, renaming, workspace_read(request->arena, request->workspace, *path));
}

/* Whether another file could mention it. A parameter is seen wherever its function is called. */
static bool may_be_shared(const Analysis *analysis, const Mention *target) {
    if (target->kind == MENTION_FIELD || target->declaration.file != analysis->source) return true;
    const AstDeclaration *owner = ast_declaration_at(analysis->checker->root->ast, target->declaration.start);
    if (!owner) return true;
    vec_each (parameter, owner->parameters) {
        if (is_same_place(parameter->name.span, target->declaration)) return true;
    }
    return is_exported(owner) && is_same_place(owner->name.span, target->declaration);
}

/* As `find_sources` sees it, which is not through a hidden folder. */
static bool is_under_any(const char *path, Words folders) {
    vec_each (folder, folders) {
        size_t size = strlen(*folder);
        if (strncmp(path, *folder, size) == 0 && path[size] == '/' && !strstr(path + size, "/.")) return true;
    }
    return false;
}

static void add_other_files(const Request *request, Renaming *renaming) {
    const Workspace *workspace = request->workspace;
    for (const Document *document = workspace->documents; document; document = document->next)
        consider(request, renaming, document_source(request->arena, document));
    vec_each (folder, workspace->folders) consider_folder(request, renaming, *folder);
    if (request->source->path[0] == '/' && !is_under_any(request->source->path, workspace->folders))
        consider_folder(request, renaming, df_path_folder(request->arena, request->source->path));
    for (size_t i = 0; i < renaming->files.count; i++) {
        vec_each (module, renaming->files.items[i]->analysis->checker->modules)
            consider(request, renaming, (*module)->ast->source);
    }
}

/* Marking. */

static bool is_marked(const Renaming *renaming, Span span) {
    const Occurrences *file = occurrences_in(renaming, span.file);
    return file && table_find(&file->starts, &span.start, sizeof span.start);
}

/* True if that is new. */
static bool mark(const Renaming *renaming, const Span *span) {
    Occurrences *file = occurrences_in(renaming, span->file);
    if (!file || is_marked(renaming, *span)) return false;
    table_add(renaming->arena, &file->starts, &span->start, sizeof span->start, file);
    vec_push(renaming->arena, &file->spans, (Span){file->analysis->source, span->start, span->end});
    return true;
}

static void mark_uses(const Renaming *renaming, const Analysis *analysis) {
    vec_each (mention, analysis->mentions) {
        if (is_marked(renaming, mention->declaration)) mark(renaming, &mention->name.span);
    }
}

/* True if it marked any, so that other files may have more. */
static bool mark_fields(const Renaming *renaming, const Analysis *analysis) {
    Kinship kinship = kinship_of(analysis, renaming->target->name.text);
    vec_each (mention, analysis->mentions) {
        if (mentions_field(mention, kinship.name) && is_marked(renaming, mention->name.span))
            kinship_mark(&kinship, mention);
    }
    bool has_marked = false;
    vec_each (mention, analysis->mentions) {
        if (mentions_field(mention, kinship.name) && kinship_is_marked(&kinship, mention))
            has_marked |= mark(renaming, &mention->name.span);
    }
    return has_marked;
}

static void mark_all(const Renaming *renaming) {
    const Mention *target = renaming->target;
    if (target->kind != MENTION_FIELD) {
        mark(renaming, &target->declaration);
        vec_each (file, renaming->files) mark_uses(renaming, (*file)->analysis);
        return;
    }
    for (bool may_be_more = mark(renaming, &target->name.span); may_be_more;) {
        may_be_more = false;
        vec_each (file, renaming->files) may_be_more |= mark_fields(renaming, (*file)->analysis);
    }
}

/* Being sure. */

static bool is_concerned(const Renaming *renaming, const Analysis *analysis) {
    vec_each (module, analysis->checker->modules) {
        const Occurrences *file = occurrences_in(renaming, (*module)->ast->source);
        if (file && file->spans.count) return true;
    }
    return false;
}

/* A word that is spelled like the target, and of which it is not known what it means. */
static Span find_doubt(const Renaming *renaming, const Analysis *analysis) {
    const char *name = renaming->target->name.text;
    Table understood = {0};
    vec_each (mention, analysis->mentions) {
        const Span *span = &mention->name.span;
        if (span->file != analysis->source ||
            (mentions_field(mention, name) && !mention->record && renaming->target->kind == MENTION_FIELD))
            continue;
        if (!table_find(&understood, &span->start, sizeof span->start))
            table_add(renaming->arena, &understood, &span->start, sizeof span->start, mention);
    }
    for (size_t at = 0; at < analysis->tokens.count; at++) {
        TokenKind kind = token_kind(&analysis->tokens, at);
        bool is_keyword = token_is_reserved(kind) || (token_is_name(kind) && kind != TOKEN_NAME);
        Span span = token_span(&analysis->tokens, at);
        if (is_keyword ? !analysis->diags.error_count : kind != TOKEN_NAME) continue;
        if (strcmp(build_name(&(Builder){.arena = renaming->arena}, span).text, name) == 0 &&
            !table_find(&understood, &span.start, sizeof span.start))
            return span;
    }
    return (Span){0};
}

static int by_start(const void *a, const void *b) {
    return (int)((const Span *)a)->start - (int)((const Span *)b)->start;
}

const char *find_occurrences(const Request *request, Renaming *renaming, Analysis *first) {
    const Mention *target = renaming->target;
    add_file(renaming, first);
    if (may_be_shared(first, target)) add_other_files(request, renaming);
    mark_all(renaming);

    size_t kept = 0;
    vec_each (each, renaming->files) {
        Occurrences *file = *each;
        if (!is_concerned(renaming, file->analysis)) continue;
        Span doubt = find_doubt(renaming, file->analysis);
        if (doubt.file)
            return df_arena_printf(renaming->arena,
                                   "cannot tell what `%s` means at %s:%u:%u; finish or mend that first",
                                   target->name.text, doubt.file->path, span_line(doubt), span_column(doubt));
        if (file->spans.count) qsort(file->spans.items, file->spans.count, sizeof(Span), by_start);
        renaming->files.items[kept++] = file;
    }
    renaming->files.count = kept;
    return NULL;
}
