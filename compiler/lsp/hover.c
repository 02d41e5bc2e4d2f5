/* What is under the cursor, in Markdown. */
#include "compiler/checker/convert.h"
#include "compiler/checker/names.h"
#include "compiler/checker/streams.h"
#include "compiler/lsp/analysis.h"
#include "compiler/lsp/describe.h"
#include "compiler/lsp/requests.h"

static const char *code_block(df_arena *arena, const char *text) {
    return df_arena_printf(arena, "```dflow\n%s\n```\n", text);
}

/* Of a sink, the rows that it writes. NULL if it is not known. */
static const char *type_text(Checker *checker, const Type *type, const Stream *stream) {
    if (stream && stream->node.kind == NODE_SINK) stream = (const Stream *)stream->node.inputs.items[0];
    if (!stream) return is_known(type) ? describe_type(checker, type) : NULL;
    return df_arena_printf(checker->arena, "%s%s", describe_type(checker, stream_type(checker, stream)),
                           describe_stream(checker, stream));
}

static const char *titled(df_arena *arena, const char *title, const char *type) {
    return type ? df_arena_printf(arena, "%s\n%s", title, code_block(arena, type)) : "";
}

static const char *title_of_result(const Stream *stream) {
    return stream && stream->node.kind == NODE_SINK ? "Writes" : "Gives";
}

static const char *documentation_of(const Entity *entity) {
    return entity && entity->ast->documentation ? entity->ast->documentation : "";
}

/* Of `fn f() = value`, which does not state it. */
static const Type *inferred_result(const Analysis *analysis, const AstDeclaration *ast) {
    const Type *type = ast->value && !ast->type ? analysis_type_of(analysis, ast->value) : NULL;
    return type && type_is_data(type) ? settled_type(analysis->checker, type) : type;
}

static const char *show_function(const Analysis *analysis, const Mention *mention) {
    df_arena *arena = analysis->arena;
    const Entity *entity = mention->entity;
    const Type *type = is_declaration(mention) ? inferred_result(analysis, entity->ast) : mention->type;
    const char *result =
        titled(arena, title_of_result(mention->stream), type_text(analysis->checker, type, mention->stream));
    return df_arena_printf(arena, "%s%s\n\n%s", code_block(arena, describe_signature(arena, entity, true)),
                           documentation_of(entity), result);
}

static const char *show_name(const Analysis *analysis, const Mention *mention) {
    Checker *checker = analysis->checker;
    df_arena *arena = checker->arena;
    const Entity *entity = mention->entity;
    const char *type = type_text(checker, mention->type, mention->stream);
    const char *name = field_name_as_written(arena, mention->name.text);
    if (mention->kind == MENTION_VALUE && entity && is_callable(entity)) return show_function(analysis, mention);
    if (!type) return NULL;
    if (mention->kind == MENTION_TYPE && !entity) return code_block(arena, type);

    bool is_call =
        mention->kind == MENTION_VALUE && mention->sighting && mention->sighting->expr.syntax->kind == AST_CALL;
    const char *kind = entity && mention->kind != MENTION_ARGUMENT ? describe_kind(entity) : "";
    const char *between = mention->kind == MENTION_TYPE ? " = " : is_call ? "(...) -> " : ": ";
    return df_arena_printf(arena, "%s%s",
                           code_block(arena, df_arena_printf(arena, "%s%s%s%s", kind, name, between, type)),
                           documentation_of(entity));
}

/* What flows into and out of the step after a `|>`. */
static const char *show_step(const Analysis *analysis, const Mention *callee) {
    if (!callee || !callee->sighting || callee->sighting->kind != SIGHTING_EXPR) return NULL;
    const AstExpr *call = callee->sighting->expr.syntax;
    if (call->kind != AST_CALL || !call->call.is_piped) return NULL;
    Checker *checker = analysis->checker;
    const Sighting *subject = analysis_sighting_of(analysis, call->call.arguments.items[0].value);
    Value input = subject ? subject->expr.value : (Value){0};
    const char *takes =
        type_text(checker, type_of_value(checker, input), input.kind == VALUE_STREAM ? input.stream : NULL);
    const char *gives = type_text(checker, callee->type, callee->stream);
    if (!takes && !gives) return NULL;
    bool is_sink = callee->stream && callee->stream->node.kind == NODE_SINK;
    return df_arena_printf(analysis->arena, "%s%s", titled(analysis->arena, title_of_result(callee->stream), gives),
                           titled(analysis->arena, "Takes", is_sink ? NULL : takes));
}

static size_t token_index_at(const Tokens *tokens, uint32_t offset) {
    size_t at = 0;
    while (at + 1 < tokens->count && tokens->items[at].end <= offset) at++;
    return at;
}

const char *answer_hover(const Request *request, df_buffer *out) {
    const Analysis *analysis = analyse(request->arena, request->workspace, request->source);
    const Tokens *tokens = &analysis->tokens;
    size_t at = token_index_at(tokens, request->offset);
    Span span = token_span(tokens, at);
    const char *text;
    if (token_kind(tokens, at) == TOKEN_PIPE && span.start <= request->offset) {
        text = show_step(analysis, analysis_mention_at(analysis, token_at(tokens, at + 1)->start));
    } else {
        bool is_on_dot = token_kind(tokens, at) == TOKEN_DOT && span.start == request->offset;
        const Mention *mention = analysis_mention_at(analysis, is_on_dot ? span.end : request->offset);
        text = mention ? show_name(analysis, mention) : NULL;
        if (mention) span = is_on_dot ? span_join(span, mention->name.span) : mention->name.span;
    }
    if (text)
        df_buffer_printf(out, "{\"contents\":%s,\"range\":%s}",
                         markup_json(request->arena, text, request->workspace->client.hovers_in_markdown),
                         range_json(request->arena, span));
    return NULL;
}
