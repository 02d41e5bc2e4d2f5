#include "compiler/review/review.h"

#include <stdarg.h>

#include "compiler/syntax/ast.h"

bool review_lacks_sink(const Review *review) {
    vec_each (node, review->graph->nodes) {
        if ((*node)->kind == NODE_SINK) return false;
    }
    return !review->graph->has_broken_sink;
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

Diag *review_report(const Review *review, const Node *node, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diag *diag = diag_vreport(review->diags, review->rule, node->call.span, format, arguments);
    va_end(arguments);
    diag->owner = node->declaration->span;
    if (stands_in_function(review->graph, diag->span))
        diag_note(diag, diag->owner, "found where `%s` uses this function", node->declaration->name);
    return diag;
}
