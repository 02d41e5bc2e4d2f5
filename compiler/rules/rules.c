#include <stdarg.h>

#include "compiler/rules/review.h"
#include "compiler/syntax/ast.h"

static const struct {
    void (*on_graph)(const Review *review);
    void (*on_node)(const Review *review, const Node *node);
} rules[] = {
    {.on_graph = rule_no_sink},        {.on_graph = rule_unused},         {.on_node = rule_no_event_time},
    {.on_node = rule_never_closes},    {.on_node = rule_not_parallel},    {.on_graph = rule_too_parallel},
    {.on_graph = rule_bad_parameter}, /* It gives way to the two before it. */
    {.on_node = rule_needs_key},       {.on_node = rule_needs_stream},    {.on_graph = rule_weak_guarantee},
    {.on_graph = rule_no_checkpoints}, {.on_node = rule_unbounded_state},
};

void rules_run(const Graph *graph, Purpose purpose, Diags *diags) {
    df_arena *arena = diags->arena;
    const Review review = {graph, purpose, diags, folder_new(arena, graph->types), trace_lineages(arena, graph)};
    for (size_t i = 0; i < DF_COUNT(rules); i++) {
        if (rules[i].on_graph)
            rules[i].on_graph(&review);
        else
            vec_each (node, graph->nodes) rules[i].on_node(&review, *node);
    }
}

const IrExpr *review_constant(const Review *review, const IrExpr *expr) {
    if (!expr) return NULL;
    Folded folded = fold(review->folder, expr);
    if (folded.outcome != FOLD_VALUE) return NULL;
    const IrExpr *value = folded.value->kind == IR_SOME ? folded.value->operands.items[0] : folded.value;
    return value->kind == IR_CONSTANT ? value : NULL;
}

static bool stands_in_function(const Graph *graph, Span span) {
    vec_each (file, graph->files) {
        if ((*file)->source != span.file) continue;
        const AstDeclaration *declaration = ast_declaration_at(*file, span.start);
        return declaration && declaration->kind == AST_FUNCTION;
    }
    return false;
}

Diag *review_report(const Review *review, Rule rule, const Node *node, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diag *diag = diag_vreport(review->diags, rule, node->call.span, format, arguments);
    va_end(arguments);
    diag->owner = node->declaration->span;
    if (stands_in_function(review->graph, diag->span))
        diag_note(diag, diag->owner, "found where `%s` uses this function", node->declaration->name);
    return diag;
}
