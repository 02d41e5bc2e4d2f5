#include "compiler/checker/elaborate.h"

#include <string.h>

#include "compiler/checker/closures.h"
#include "compiler/checker/editor.h"
#include "compiler/checker/entities.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/modules.h"
#include "compiler/checker/streams.h"

/* What `@allow` says is for the rules. */
static void check_attributes(Checker *checker, const AstDeclaration *declaration) {
    vec_each (attribute, declaration->attributes) {
        if (strcmp(attribute->name.text, "allow") == 0) continue;
        Diag *diag = report(checker, RULE_UNKNOWN_NAME, attribute->name.span, "no attribute is named `%s`",
                            attribute->name.text);
        diag_hint(diag, "the only one is `@allow(\"rule\")`");
    }
}

static void check_module(Checker *checker, const Module *module) {
    vec_each (each, module->entities) {
        Entity *entity = *each;
        check_attributes(checker, entity->ast);
        /* What only the file that is run can have is of no concern to one that imports it. */
        AstDeclarationKind kind = entity->ast->kind;
        bool is_wanted = module == checker->root || (kind != AST_PARAM && kind != AST_SOURCE && kind != AST_SINK &&
                                                     kind != AST_JOB && kind != AST_TEST);
        if (is_wanted && entity->progress == UNCHECKED) require_entity(checker, entity, entity->ast->span);
    }
}

static void report_untyped_lambdas(Checker *checker) {
    for (size_t i = 0; i < checker->untyped_lambdas.count; i++) {
        Closure *lambda = checker->untyped_lambdas.items[i];
        if (lambda->was_named) continue;
        checker->scope = lambda->scope;
        Diag *diag = report(checker, RULE_CANNOT_INFER, lambda->span, "nothing says what types this function takes");
        diag_hint(diag, "declare it with `fn`, or state its type, as in `let f: fn(int) -> int = ...`");
    }
}

static void mark_meant(const Entity *entity) {
    if (entity && entity->value.kind == VALUE_STREAM) entity->value.stream->node.feeds_broken = true;
    if (entity && entity->value.kind == VALUE_FUNCTION) entity->value.closure->was_named = true;
}

/* Tells the rules on the graph what is missing from it, so that they do not report the gap as another mistake. */
static void mark_broken_parts(Checker *checker) {
    Graph *graph = checker->graph;
    vec_each (each, checker->root->entities) {
        const AstDeclaration *ast = (*each)->ast;
        if (checker->lost_a_stream || checker->is_exhausted) mark_meant(*each);
        if (!ast->is_broken && !(*each)->is_broken) continue;
        graph->has_broken_sink |= ast->kind == AST_SINK || ast->kind == AST_UNKNOWN;
        graph->has_broken_job |= ast->kind == AST_JOB;
        vec_each (name, ast->mentions) mark_meant(table_find_name(&checker->root->values, name->text));
    }
    vec_each (entity, checker->mentioned) mark_meant(*entity);
    graph->has_broken_sink |= checker->root->ast->is_abandoned;
}

const Graph *elaborate_in_editor(df_arena *arena, const SourceFile *source, Diags *diags, Editor *editor) {
    Graph *graph = DF_NEW(arena, Graph);
    *graph = (Graph){.types = types_new(arena), .file = source};
    Checker *checker = DF_NEW(arena, Checker);
    *checker = (Checker){.arena = arena, .types = graph->types, .diags = diags, .graph = graph, .editor = editor};
    if (editor) editor->checker = checker;
    load_library(checker);
    checker->root = load_program(checker, source);
    vec_each (module, checker->modules) check_module(checker, *module);
    mark_broken_parts(checker);
    report_untyped_lambdas(checker);
    if (checker->is_exhausted) graph->nodes.count = graph->requirements.count = 0;
    return graph;
}

const Graph *elaborate(df_arena *arena, const SourceFile *source, Diags *diags) {
    return elaborate_in_editor(arena, source, diags, NULL);
}
