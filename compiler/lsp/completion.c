/* Puts a name of its own in place of the word at the cursor, and offers what could stand where the checker met it. */
#include <ctype.h>
#include <string.h>

#include "compiler/lsp/analysis.h"
#include "compiler/lsp/describe.h"
#include "compiler/lsp/requests.h"
#include "compiler/syntax/mend.h"
#include "compiler/syntax/parse.h"
#include "compiler/types/entities.h"
#include "compiler/types/names.h"
#include "compiler/types/resolve.h"

typedef enum ItemKind {
    ITEM_FUNCTION = 3,
    ITEM_FIELD = 5,
    ITEM_VARIABLE = 6,
    ITEM_PROPERTY = 10,
    ITEM_KEYWORD = 14,
    ITEM_STRUCT = 22,
} ItemKind;

typedef struct Completion {
    df_arena *arena;
    const Analysis *analysis;
    Checker *checker;
    const Mention *hole;
    const char *range; /* That an item replaces. */
    Table offered;
    df_buffer *out;
} Completion;

/* The first offer of a label wins, and items are listed in the order offered. */
static void offer(Completion *completion, ItemKind kind, const char *label, const char *detail,
                  const char *documentation) {
    df_arena *arena = completion->arena;
    df_buffer *out = completion->out;
    if (table_find_name(&completion->offered, label)) return;
    table_add_name(arena, &completion->offered, label, completion);
    json_separate(out);
    df_buffer_printf(out, "{\"label\":%s,\"kind\":%d,\"sortText\":\"%07zu\",\"textEdit\":{\"range\":%s,\"newText\":%s}",
                     json_quote(arena, label), kind, completion->offered.count, completion->range,
                     json_quote(arena, kind == ITEM_PROPERTY ? df_arena_printf(arena, "%s ", label) : label));
    if (detail) df_buffer_printf(out, ",\"detail\":%s", json_quote(arena, detail));
    if (documentation)
        df_buffer_printf(out, ",\"documentation\":{\"kind\":\"markdown\",\"value\":%s}",
                         json_quote(arena, documentation));
    df_buffer_append_text(out, "}");
}

static const char *detail_of(const Completion *completion, const Type *type) {
    return is_known(type) ? name_of(completion->checker, type) : NULL;
}

/* Fields. */

static void offer_fields(Completion *completion, const Type *record, const char *before) {
    for (size_t i = 0; record && i < record->field_count; i++) {
        const Field *field = &record->fields[i];
        const char *label = field_name_as_written(completion->arena, field->name);
        if (*field->name)
            offer(completion, ITEM_FIELD, df_arena_printf(completion->arena, "%s%s", before, label),
                  detail_of(completion, field->type), NULL);
    }
}

/* `it`; or in a call that is not yet complete enough to bind it, a row of the innermost call's subject. */
static const Type *find_row(const Completion *completion) {
    const Binding *it = find_value(completion->checker, "it").binding;
    const Type *type = it ? type_of_value(completion->checker, it->value) : NULL;
    if (!it || is_known(type)) return type;
    vec_each (each, completion->analysis->editor.sightings) {
        const AstExpr *call = each->kind == SIGHTING_EXPR ? each->expr.syntax : NULL;
        if (!call || call->kind != AST_CALL || !call->call.arguments.count ||
            !span_contains(call->span, completion->hole->name.span))
            continue;
        const Type *subject = analysis_type_of(completion->analysis, call->call.arguments.items[0].value);
        if (subject && (type_is_stream(subject) || subject->kind == TYPE_LIST)) return subject->item;
    }
    return NULL;
}

static bool has_entry(AstEntries entries, const char *name) {
    vec_each (entry, entries) {
        if (entry->name.text && strcmp(entry->name.text, name) == 0) return true;
    }
    return false;
}

static void offer_label(Completion *completion, AstEntries written, const char *name, const Type *type) {
    if (!*name || has_entry(written, name)) return;
    const char *label = df_arena_printf(completion->arena, "%s:", field_name_as_written(completion->arena, name));
    offer(completion, ITEM_PROPERTY, label, detail_of(completion, type), NULL);
}

static void complete_field(Completion *completion) {
    const Mention *hole = completion->hole;
    if (hole->sighting->kind == SIGHTING_TYPE) return;
    const AstExpr *expr = hole->sighting->expr.syntax;
    if (!hole->makes_field) {
        bool is_of_row = !hole->record && expr->field.record->kind == AST_IT;
        return offer_fields(completion, is_of_row ? fields_of_type(find_row(completion)) : hole->record, "");
    }
    const Type *expected = fields_of_type(hole->sighting->expr.expected);
    for (size_t i = 0; expected && i < expected->field_count; i++)
        offer_label(completion, expr->entries, expected->fields[i].name, expected->fields[i].type);
    if (!completion->checker->scope.aggregating) offer_fields(completion, fields_of_type(find_row(completion)), ".");
}

/* Named arguments. */

static bool holds_hole(const Completion *completion, const AstEntry *entry) {
    Span hole = completion->hole->name.span;
    if (entry->name.text) return is_same_place(entry->name.span, hole);
    return entry->value->kind == AST_NAME && is_same_place(entry->value->span, hole);
}

static void offer_parameters(Completion *completion, const Entity *callee, AstEntries written) {
    size_t taken = 0;
    bool is_argument = false;
    vec_each (entry, written) {
        is_argument |= holds_hole(completion, entry);
        taken += !entry->name.text && !holds_hole(completion, entry);
    }
    if (!is_argument || !callee || !require_entity(completion->checker, (Entity *)callee, callee->ast->span)) return;
    for (size_t i = taken; i < callee->ast->parameters.count; i++)
        offer_label(completion, written, callee->ast->parameters.items[i].name.text, callee->signature.parameters[i]);
    if (callee->ast->kind == AST_AGGREGATOR)
        offer_label(completion, written, "where", scalar(completion->checker, TYPE_BOOL));
}

static void offer_arguments(Completion *completion) {
    const Analysis *analysis = completion->analysis;
    const AstDeclaration *around =
        ast_declaration_at(completion->checker->root->ast, completion->hole->name.span.start);
    if (around && around->kind == AST_JOB && !around->is_broken)
        offer_parameters(completion, find_in_library(completion->checker, "_job"), around->value->entries);
    vec_each (each, analysis->editor.sightings) {
        const AstExpr *call = each->kind == SIGHTING_EXPR ? each->expr.syntax : NULL;
        if (call && call->kind == AST_CALL && span_contains(call->span, completion->hole->name.span))
            offer_parameters(completion, analysis_callee_of(analysis, call), call->call.arguments);
    }
}

/* Declared names. */

typedef enum Wanted { WANTS_VALUE, WANTS_STEP, WANTS_TYPE } Wanted;

static bool can_follow(Checker *checker, Entity *entity, const Type *subject) {
    if (!is_callable(entity)) return looks_like_function(entity);
    if (!entity->ast->parameters.count || !require_entity(checker, entity, entity->ast->span)) return false;
    const Type *first = type_required(entity->signature.parameters[0]);
    if (!is_known(subject)) return true;
    if (type_is_stream(subject)) return type_is_stream(first);
    subject = type_required(subject);
    if (first->kind == TYPE_VARIABLE) return type_has(subject, first->traits & ~TRAIT_HAS_VARIABLE);
    return first->kind == subject->kind || type_has(subject, TRAIT_HAS_LOOSE);
}

static void offer_entity(Completion *completion, Entity *entity, Wanted wanted, const Type *subject) {
    const AstDeclaration *ast = entity->ast;
    const char *name = ast->name.text;
    if (!name || !*name || (*name == '_' && entity->module->is_library) || ast->kind == AST_UNKNOWN) return;
    if ((ast->kind == AST_ALIAS) != (wanted == WANTS_TYPE)) return;
    if (ast->kind == AST_AGGREGATOR && !completion->hole->scope.aggregating) return;
    if (wanted == WANTS_STEP && !can_follow(completion->checker, entity, subject)) return;
    const char *label = name_as_written(completion->arena, name, false);
    if (is_callable(entity))
        offer(completion, ITEM_FUNCTION, label, describe_signature(completion->arena, entity, false),
              ast->documentation);
    else if (ast->kind == AST_ALIAS)
        offer(completion, ITEM_STRUCT, label, NULL, ast->documentation);
    else
        offer(completion, ITEM_VARIABLE, label,
              detail_of(completion, type_of_value(completion->checker, entity->value)), ast->documentation);
}

static void offer_names(Completion *completion, Wanted wanted, const Type *subject) {
    const Scope *scope = &completion->hole->scope;
    for (const Binding *each = scope->bindings; each && wanted != WANTS_TYPE; each = each->outer) {
        if (!*each->name.text || (wanted == WANTS_STEP && each->value.kind != VALUE_FUNCTION)) continue;
        offer(completion, ITEM_VARIABLE, name_as_written(completion->arena, each->name.text, false),
              detail_of(completion, type_of_value(completion->checker, each->value)), NULL);
    }
    vec_each (entity, scope->module->entities) offer_entity(completion, *entity, wanted, subject);
    vec_each (entity, scope->module->imported) offer_entity(completion, *entity, wanted, subject);
    vec_each (entity, completion->checker->library.entities) offer_entity(completion, *entity, wanted, subject);
}

static void complete_type(Completion *completion) {
    const Expansion *expansion = completion->hole->scope.expansion;
    AstFields generics = expansion ? expansion->entity->ast->generics : (AstFields){0};
    vec_each (generic, generics) {
        if (*generic->name.text)
            offer(completion, ITEM_STRUCT, name_as_written(completion->arena, generic->name.text, false), NULL, NULL);
    }
    offer_names(completion, WANTS_TYPE, NULL);
    Words names = {0};
    add_builtin_type_names(completion->arena, &names);
    vec_each (name, names) {
        if (**name != '_') offer(completion, ITEM_STRUCT, *name, NULL, NULL);
    }
}

static void complete_value(Completion *completion) {
    const Sighting *sighting = completion->hole->sighting;
    const AstExpr *expr = sighting ? sighting->expr.syntax : NULL;
    if (expr && expr->kind == AST_CALL && expr->call.is_piped)
        return offer_names(completion, WANTS_STEP,
                           analysis_type_of(completion->analysis, expr->call.arguments.items[0].value));
    offer_arguments(completion);
    offer_names(completion, WANTS_VALUE, NULL);
}

/* Keywords. */

static void offer_keywords(Completion *completion, const SourceFile *before) {
    bool expected[TOKEN_KIND_COUNT];
    Diags unheard = {.arena = completion->arena};
    mend_what_follows(completion->arena, parse_file(completion->arena, before, &unheard), expected);
    /* Where any word may be a label, or any contextual one a name, the grammar expects them all. */
    bool takes_labels = expected[TOKEN_THEN] && expected[TOKEN_ELSE];
    bool takes_names = expected[TOKEN_NAME];
    for (TokenKind kind = TOKEN_AS; kind < TOKEN_NAME; kind++) {
        bool starts_value =
            kind == TOKEN_IF || kind == TOKEN_TRY || kind == TOKEN_TRUE || kind == TOKEN_FALSE || kind == TOKEN_NULL;
        bool fits = takes_labels ? starts_value && expected[TOKEN_INTEGER]
                                 : expected[kind] && !(takes_names && token_is_name(kind));
        if (fits) offer(completion, ITEM_KEYWORD, token_spelling(kind), NULL, NULL);
    }
}

/* The word at the cursor. */

static bool is_word_byte(char byte) { return isalnum((unsigned char)byte) || byte == '_'; }

static Span word_at(const SourceFile *source, uint32_t offset) {
    Span word = {source, offset, offset};
    while (word.start > 0 && is_word_byte(source->text[word.start - 1])) word.start--;
    while (is_word_byte(source->text[word.end])) word.end++;
    if (word.start == 0 || source->text[word.start - 1] != '`') return word;
    word.start--;
    word.end += source->text[word.end] == '`';
    return word;
}

static const SourceFile *with_hole(df_arena *arena, Span word) {
    df_buffer text = {0};
    df_buffer_append(&text, word.file->text, word.start);
    df_buffer_append_text(&text, "_cursor_");
    df_buffer_append(&text, word.file->text + word.end, word.file->size - word.end);
    SourceFile *source = source_from_text(arena, word.file->path, text.data, text.size);
    source->real_path = word.file->real_path;
    df_buffer_free(&text);
    return source;
}

/* Not so in a comment or a string. */
static bool starts_name(const Tokens *tokens, uint32_t offset) {
    for (size_t at = 0; at < tokens->count; at++) {
        if (tokens->items[at].start == offset) return tokens->items[at].kind == TOKEN_NAME;
    }
    return false;
}

static void complete_name(Completion *completion) {
    completion->checker->scope = completion->hole->scope;
    switch (completion->hole->kind) {
    case MENTION_VALUE: complete_value(completion); break;
    case MENTION_TYPE: complete_type(completion); break;
    case MENTION_FIELD: complete_field(completion); break;
    case MENTION_ARGUMENT: offer_arguments(completion); break;
    }
}

const char *answer_completion(const Request *request, df_buffer *out) {
    df_arena *arena = request->arena;
    Span word = word_at(request->source, request->offset);
    const Analysis *analysis = analyse(arena, request->workspace, with_hole(arena, word));
    Span replaced = {word.file, word.start, *span_text(word) == '`' ? word.end : request->offset};
    Completion completion = {arena,
                             analysis,
                             analysis->checker,
                             analysis_mention_at(analysis, word.start + 1),
                             range_json(arena, replaced),
                             .out = out};
    df_buffer_append_text(out, "[");
    if (starts_name(&analysis->tokens, word.start) && !isdigit((unsigned char)*span_text(word))) {
        if (completion.hole && !is_declaration(completion.hole)) complete_name(&completion);
        offer_keywords(&completion, source_from_text(arena, "", word.file->text, word.start));
    }
    df_buffer_append_text(out, "]");
    return NULL;
}
