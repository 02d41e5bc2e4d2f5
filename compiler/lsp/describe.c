#include "compiler/lsp/describe.h"

#include <string.h>

#include "compiler/checker/streams.h"
#include "compiler/syntax/token.h"

enum { WIDEST_SIGNATURE = 80 };

static const char *finish(df_arena *arena, df_buffer *text) {
    const char *kept = df_arena_text(arena, text->data, text->size);
    df_buffer_free(text);
    return kept;
}

static void append_span(df_buffer *text, const char *before, Span span) {
    df_buffer_append_text(text, before);
    df_buffer_append(text, span_text(span), span.end - span.start);
}

const char *name_as_written(df_arena *arena, const char *name, bool is_label) {
    for (TokenKind kind = TOKEN_AS; !is_label && token_is_reserved(kind); kind++) {
        if (strcmp(token_spelling(kind), name) == 0) return df_arena_printf(arena, "`%s`", name);
    }
    return field_name_as_written(arena, name);
}

const char *describe_kind(const Entity *entity) {
    switch (entity->ast->kind) {
    case AST_PARAM: return "param ";
    case AST_ALIAS: return "type ";
    case AST_LET: return "let ";
    case AST_SOURCE: return "source ";
    case AST_SINK: return "sink ";
    case AST_FUNCTION: return "fn ";
    case AST_EXTERN: return entity->module->is_library ? "fn " : "extern fn ";
    case AST_AGGREGATOR: return "aggregator ";
    case AST_OPERATOR: return "operator ";
    default: return "";
    }
}

static const char *write_signature(df_arena *arena, const Entity *entity, bool wraps) {
    const AstDeclaration *ast = entity->ast;
    df_buffer text = {0};
    append_span(&text, describe_kind(entity), ast->name.span);
    vec_each (generic, ast->generics) {
        append_span(&text, generic == ast->generics.items ? "<" : ", ", generic->name.span);
        if (generic->type) append_span(&text, ": ", generic->type->span);
    }
    df_buffer_append_text(&text, ast->generics.count ? ">(" : "(");
    vec_each (parameter, ast->parameters) {
        if (parameter != ast->parameters.items) df_buffer_append_text(&text, wraps ? "," : ", ");
        if (wraps) df_buffer_append_text(&text, "\n  ");
        append_span(&text, parameter->is_const ? "const " : "", parameter->name.span);
        append_span(&text, ": ", parameter->type->span);
        if (parameter->default_value) append_span(&text, " = ", parameter->default_value->span);
    }
    df_buffer_append_text(&text, wraps ? ",\n)" : ")");
    if (ast->type) append_span(&text, " -> ", ast->type->span);
    return finish(arena, &text);
}

const char *describe_signature(df_arena *arena, const Entity *entity, bool may_wrap) {
    const char *line = write_signature(arena, entity, false);
    bool wraps = may_wrap && entity->ast->parameters.count && strlen(line) > WIDEST_SIGNATURE;
    return wraps ? write_signature(arena, entity, true) : line;
}

const char *describe_type(Checker *checker, const Type *type) {
    const Type *record = type_is_stream(type) ? type->item : type;
    if (record->kind != TYPE_RECORD || !record->field_count) return name_of(checker, type);
    df_buffer text = {0};
    if (record != type) {
        const char *name = name_of(checker, type);
        df_buffer_append(&text, name, strcspn(name, "<") + 1);
        if (type->key) df_buffer_printf(&text, "%s, ", name_of(checker, type->key));
    }
    df_buffer_append_text(&text, "{");
    if (record != type && record->alias) df_buffer_printf(&text, " // %s", record->alias);
    for (const Field *field = record->fields; field != record->fields + record->field_count; field++)
        df_buffer_printf(&text, "\n  %s: %s,", field_name_as_written(checker->arena, field->name),
                         name_of(checker, field->type));
    df_buffer_append_text(&text, record != type ? "\n}>" : "\n}");
    return finish(checker->arena, &text);
}

const char *describe_stream(Checker *checker, const Stream *stream) {
    const Node *node = &stream->node;
    df_buffer text = {0};
    if (node->is_table) df_buffer_append_text(&text, "\n// A table: its rows also change and leave.");
    if (node->key.body)
        df_buffer_printf(&text, "\n// Key: %s",
                         stream->key_name ? stream->key_name : name_of(checker, node->key.body->type));
    Span window = node->window.span;
    if (window.file && !memchr(span_text(window), '\n', window.end - window.start))
        append_span(&text, "\n// Window: ", window);
    else if (node->window.name)
        df_buffer_printf(&text, "\n// Window: %s", node->window.name);
    return finish(checker->arena, &text);
}
