#include "compiler/lsp/analysis.h"

#include <string.h>

#include "compiler/checker/closures.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/elaborate.h"
#include "compiler/checker/members.h"
#include "compiler/checker/names.h"
#include "compiler/checker/streams.h"
#include "compiler/lsp/rehearse.h"

/* What has been sighted of one expression. */
typedef struct Seen {
    const AstExpr *syntax;
    const Sighting *latest, *best;
    const Entity *callee;
} Seen;

const Type *type_of_value(Checker *checker, Value value) {
    switch (value.kind) {
    case VALUE_DATA: return value.ir ? value.ir->type : NULL;
    case VALUE_FUNCTION: return value.closure->type;
    case VALUE_STREAM: return stream_type(checker, value.stream);
    case VALUE_SINK: return scalar(checker, TYPE_SINK);
    case VALUE_FORMAT: return scalar(checker, TYPE_FORMAT);
    case VALUE_WINDOW: return scalar(checker, TYPE_WINDOW);
    case VALUE_ABSENT: break;
    }
    return NULL;
}

const Type *fields_of_type(const Type *type) {
    if (type) type = type_required(type);
    if (type && type->kind == TYPE_VARIABLE) type = type->item;
    return type && type->kind == TYPE_RECORD ? type : NULL;
}

static Seen *find_seen(const Analysis *analysis, const AstExpr *syntax) {
    return table_find(&analysis->expressions, (const void *)&syntax, sizeof(const AstExpr *));
}

static Seen *see(Analysis *analysis, const AstExpr *syntax) {
    Seen *seen = find_seen(analysis, syntax);
    if (seen) return seen;
    seen = DF_NEW(analysis->arena, Seen);
    seen->syntax = syntax;
    table_add(analysis->arena, &analysis->expressions, (const void *)&seen->syntax, sizeof(const AstExpr *), seen);
    return seen;
}

const Sighting *analysis_sighting_of(const Analysis *analysis, const AstExpr *expr) {
    const Seen *seen = find_seen(analysis, expr);
    return seen ? seen->best : NULL;
}

const Type *analysis_type_of(const Analysis *analysis, const AstExpr *expr) {
    const Sighting *sighting = analysis_sighting_of(analysis, expr);
    return sighting ? type_of_value(analysis->checker, sighting->expr.value) : NULL;
}

const Entity *analysis_callee_of(const Analysis *analysis, const AstExpr *call) {
    const Seen *seen = find_seen(analysis, call);
    return seen ? seen->callee : NULL;
}

/* Mentions. Names are looked up in the checker's scope, which is set to that of what is being read. */

static void add(Analysis *analysis, Mention mention) {
    mention.scope = analysis->checker->scope;
    if (mention.name.text && *mention.name.text) vec_push(analysis->arena, &analysis->mentions, mention);
}

static Mention of_value(const Analysis *analysis, AstName name, Value value) {
    bool has_rows = value.kind == VALUE_STREAM || value.kind == VALUE_SINK;
    return (Mention){MENTION_VALUE, name, .type = type_of_value(analysis->checker, value),
                     .stream = has_rows ? value.stream : NULL};
}

/* Shorthand binds `it` without writing it. */
static bool is_written(const Binding *binding) { return strcmp(binding->name.text, "it") != 0; }

static void add_use(Analysis *analysis, const Sighting *sighting, AstName name, Meaning meaning, Value value) {
    Mention mention = of_value(analysis, name, value);
    mention.sighting = sighting;
    mention.entity = meaning.entity;
    if (meaning.entity) mention.declaration = meaning.entity->ast->name.span;
    if (meaning.binding && is_written(meaning.binding)) mention.declaration = meaning.binding->name.span;
    add(analysis, mention);
}

/* Of `entity`, which may be NULL. */
static Mention of_parameter(MentionKind kind, AstName name, const Entity *entity) {
    Mention mention = {kind, name, .entity = kind == MENTION_ARGUMENT ? entity : NULL};
    for (size_t i = 0; entity && name.text && i < entity->ast->parameters.count; i++) {
        AstName parameter = entity->ast->parameters.items[i].name;
        if (strcmp(parameter.text, name.text) != 0) continue;
        mention.declaration = parameter.span;
        mention.type = entity->signature.parameters ? entity->signature.parameters[i] : NULL;
    }
    return mention;
}

static void add_call(Analysis *analysis, const Sighting *sighting, Seen *seen) {
    const AstCall *call = &sighting->expr.syntax->call;
    Meaning meaning = find_callee(analysis->checker, call->callee.text);
    if (meaning.entity && is_callable(meaning.entity)) {
        if (!seen->callee) seen->callee = meaning.entity;
        meaning.entity = (Entity *)seen->callee;
    }
    add_use(analysis, sighting, call->callee, meaning, sighting->expr.value);
    vec_each (argument, call->arguments) add(analysis, of_parameter(MENTION_ARGUMENT, argument->name, seen->callee));
}

static Mention of_field(const Sighting *sighting, AstName name, const Type *owner, bool makes_field) {
    const Type *record = fields_of_type(owner);
    const Field *field = record ? type_find_field(record, name.text) : NULL;
    return (Mention){
        MENTION_FIELD,       name, .type = field ? field->type : NULL, .record = record, .makes_field = makes_field,
        .sighting = sighting};
}

/* The `state` that `other.name` reads in `on merge(other)`, or NULL. */
static const AstMember *find_merged_state(const Checker *checker, const AstExpr *access) {
    const Expansion *expansion = checker->scope.expansion;
    const AstExpr *record = access->field.record;
    if (!expansion || expansion->entity->ast->kind != AST_AGGREGATOR || record->kind != AST_NAME) return NULL;
    const AstMember *merge = find_member(expansion->entity->ast, AST_MEMBER_HANDLER, "merge");
    const Binding *binding = find_value(checker, record->name.text).binding;
    if (!merge || !binding || !is_same_place(binding->name.span, merge->parameter.span)) return NULL;
    return find_member(expansion->entity->ast, AST_MEMBER_STATE, access->field.name.text);
}

static void add_access(Analysis *analysis, const Sighting *sighting) {
    const AstExpr *access = sighting->expr.syntax;
    const Sighting *record = see(analysis, access->field.record)->latest;
    Mention mention = of_field(sighting, access->field.name,
                               record ? type_of_value(analysis->checker, record->expr.value) : NULL, false);
    const AstMember *state = find_merged_state(analysis->checker, access);
    if (state) mention = (Mention){MENTION_VALUE, mention.name, state->name.span, .type = mention.type};
    add(analysis, mention);
}

static bool is_sound(const Analysis *analysis, const Sighting *sighting) {
    const Type *type = type_of_value(analysis->checker, sighting->expr.value);
    return !type || !type_has(type, TRAIT_HAS_ERROR);
}

static void read_expr(Analysis *analysis, const Sighting *sighting) {
    const AstExpr *expr = sighting->expr.syntax;
    Value value = sighting->expr.value;
    Seen *seen = see(analysis, expr);
    seen->latest = sighting;
    if (!seen->best || (!is_sound(analysis, seen->best) && !value_is_error(value))) seen->best = sighting;

    if (expr->kind == AST_NAME)
        add_use(analysis, sighting, expr->name, find_value(analysis->checker, expr->name.text), value);
    if (expr->kind == AST_CALL) add_call(analysis, sighting, seen);
    if (expr->kind == AST_FIELD || expr->kind == AST_MAYBE_FIELD) add_access(analysis, sighting);
    if (expr->kind != AST_RECORD) return;
    const Type *record = settled_type(analysis->checker, value.ir->type);
    vec_each (entry, expr->entries) {
        if (entry->name.text) add(analysis, of_field(sighting, entry->name, record, true));
    }
}

static Mention of_type_name(const Checker *checker, AstName name) {
    AstFields generics = checker->scope.expansion ? checker->scope.expansion->entity->ast->generics : (AstFields){0};
    vec_each (generic, generics) {
        if (strcmp(generic->name.text, name.text) == 0)
            return (Mention){MENTION_TYPE, name, .declaration = generic->name.span};
    }
    const Entity *alias = find_alias(checker, name.text);
    return (Mention){MENTION_TYPE, name, alias ? alias->ast->name.span : (Span){0}, .entity = alias};
}

static void read_type(Analysis *analysis, const Sighting *sighting) {
    const AstType *syntax = sighting->type.syntax;
    vec_each (field, syntax->fields) add(analysis, of_field(sighting, field->name, sighting->type.resolved, true));
    if (!syntax->name.text) return;
    Mention mention = of_type_name(analysis->checker, syntax->name);
    mention.type = sighting->type.resolved;
    add(analysis, mention);
}

static void read_sighting(Analysis *analysis, const Sighting *sighting) {
    analysis->checker->scope = sighting->scope;
    if (sighting->kind == SIGHTING_EXPR) read_expr(analysis, sighting);
    if (sighting->kind == SIGHTING_TYPE) read_type(analysis, sighting);
    if (sighting->kind == SIGHTING_CALL && sighting->call->syntax)
        see(analysis, sighting->call->syntax)->callee = sighting->call->callee;
    if (sighting->kind == SIGHTING_BINDING && is_written(sighting->binding)) {
        Mention mention = of_value(analysis, sighting->binding->name, sighting->binding->value);
        mention.declaration = mention.name.span;
        add(analysis, mention);
    }
}

/* The names that stand in no expression or type. */

static void read_member(Analysis *analysis, const Entity *entity, const AstMember *member) {
    if (member->kind == AST_MEMBER_HANDLER)
        add(analysis, of_parameter(MENTION_VALUE, member->name, entity->ast->kind == AST_OPERATOR ? entity : NULL));
    if (member->kind != AST_MEMBER_GIVEN && member->kind != AST_MEMBER_EXPECT) return;
    Meaning meaning = find_value(analysis->checker, member->name.text);
    add_use(analysis, NULL, member->name, meaning, meaning.entity ? meaning.entity->value : (Value){0});
}

static void read_entity(Analysis *analysis, Entity *entity) {
    const AstDeclaration *ast = entity->ast;
    analysis->checker->scope = (Scope){.module = entity->module};
    if (ast->kind == AST_ALIAS)
        add(analysis, (Mention){MENTION_TYPE, ast->name, ast->name.span, entity, .type = entity->type});
    else
        add_use(analysis, NULL, ast->name, (Meaning){.entity = entity}, entity->value);
    vec_each (generic, ast->generics) {
        add(analysis, (Mention){MENTION_TYPE, generic->name, .declaration = generic->name.span});
        if (generic->type && generic->type->name.text)
            add(analysis, of_type_name(analysis->checker, generic->type->name));
    }
    vec_each (parameter, ast->parameters) add(analysis, of_parameter(MENTION_VALUE, parameter->name, entity));
    vec_each (member, ast->members) read_member(analysis, entity, member);
    if (ast->kind != AST_JOB || ast->is_broken) return;
    vec_each (entry, ast->value->entries)
        add(analysis, of_parameter(MENTION_ARGUMENT, entry->name, find_in_library(analysis->checker, "_job")));
}

Analysis *analyse(df_arena *arena, const Workspace *workspace, const SourceFile *source) {
    Analysis *analysis = DF_NEW(arena, Analysis);
    *analysis = (Analysis){arena, source, lex_file(arena, &(AstFile){.source = source}), workspace_editor(workspace),
                           .diags = {.arena = arena}};
    analysis->editor.wants_sightings = true;
    elaborate_in_editor(arena, source, &analysis->diags, &analysis->editor);
    analysis->checker = analysis->editor.checker;
    rehearse_functions(analysis->checker);
    vec_each (module, analysis->checker->modules) {
        vec_each (entity, (*module)->entities) read_entity(analysis, *entity);
    }
    vec_each (sighting, analysis->editor.sightings) read_sighting(analysis, sighting);
    return analysis;
}

const Mention *analysis_mention_at(const Analysis *analysis, uint32_t offset) {
    const Mention *best = NULL;
    vec_each (mention, analysis->mentions) {
        if (!span_contains(mention->name.span, (Span){analysis->source, offset, offset})) continue;
        bool tells_more =
            best && !is_known(best->type) && (is_known(mention->type) || (mention->record && !best->record));
        if (!best || tells_more) best = mention;
    }
    return best;
}
