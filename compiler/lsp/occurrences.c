#include "compiler/lsp/occurrences.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/syntax/builder.h"
#include "compiler/types/names.h"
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

static void consider_folder(const Request *request, Renaming *renaming, const char *folder) {
    FTS *walk =
        fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (df_path_ends_with(entry->fts_name, ".dflow"))
            consider(request, renaming, workspace_read(request->arena, request->workspace, entry->fts_path));
    }
    if (walk) fts_close(walk);
}

/* Whether another file could mention it. A parameter is seen wherever its function is called. */
static bool may_be_shared(const Analysis *analysis, const Mention *target) {
    if (target->kind == MENTION_FIELD || target->declaration.file != analysis->source) return true;
    const AstDeclaration *owner = ast_declaration_at(analysis->checker->root->ast, target->declaration.start);
    if (!owner) return true;
    vec_each (parameter, owner->parameters) {
        if (is_same_place(parameter->name.span, target->declaration)) return true;
    }
    bool is_private = owner->kind == AST_PARAM || owner->kind == AST_SOURCE || owner->kind == AST_SINK;
    return !is_private && is_same_place(owner->name.span, target->declaration);
}

static void add_other_files(const Request *request, Renaming *renaming) {
    const Workspace *workspace = request->workspace;
    for (const Document *document = workspace->documents; document; document = document->next)
        consider(request, renaming, document_source(request->arena, document));
    vec_each (folder, workspace->folders) consider_folder(request, renaming, *folder);
    if (!workspace->folders.count && request->source->path[0] == '/')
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

static bool mark_uses(const Renaming *renaming, const Analysis *analysis) {
    vec_each (mention, analysis->mentions) {
        if (is_marked(renaming, mention->declaration)) mark(renaming, &mention->name.span);
    }
    return false;
}

/* Fields have no declaration. Those of one name are the same field if they are of one record type, if one was copied
 * from the other, or if their records must fit each other. This joins the types and the names' texts into such sets. */

typedef struct Kin {
    const void *member;
    struct Kin *parent;
    bool is_marked;
} Kin;

typedef struct Kinship {
    df_arena *arena;
    const char *name;
    Table members;
} Kinship;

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

static bool is_that_field(const Renaming *renaming, const Mention *mention) {
    return mention->kind == MENTION_FIELD && strcmp(mention->name.text, renaming->target->name.text) == 0;
}

/* True if it marked any, so that other files may have more. */
static bool mark_fields(const Renaming *renaming, const Analysis *analysis) {
    Kinship kinship = {renaming->arena, .name = renaming->target->name.text};
    vec_each (sighting, analysis->editor.sightings) join_sighting(&kinship, analysis, sighting);
    vec_each (mention, analysis->mentions) {
        if (is_that_field(renaming, mention)) join_record(&kinship, mention->record, mention->name.text);
    }
    vec_each (mention, analysis->mentions) {
        if (is_that_field(renaming, mention) && is_marked(renaming, mention->name.span))
            set_of(&kinship, mention->name.text)->is_marked = true;
    }
    bool has_marked = false;
    vec_each (mention, analysis->mentions) {
        if (is_that_field(renaming, mention) && set_of(&kinship, mention->name.text)->is_marked)
            has_marked |= mark(renaming, &mention->name.span);
    }
    return has_marked;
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
            (is_that_field(renaming, mention) && !mention->record && renaming->target->kind == MENTION_FIELD))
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
    bool is_field = target->kind == MENTION_FIELD;
    add_file(renaming, first);
    if (may_be_shared(first, target)) add_other_files(request, renaming);
    mark(renaming, is_field ? &target->name.span : &target->declaration);
    for (bool may_be_more = true; may_be_more;) {
        may_be_more = false;
        vec_each (file, renaming->files)
            may_be_more |= (is_field ? mark_fields : mark_uses)(renaming, (*file)->analysis);
    }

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
