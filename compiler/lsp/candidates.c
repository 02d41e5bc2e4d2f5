#include "compiler/lsp/candidates.h"

#include <string.h>

#include "compiler/checker/aggregators.h"
#include "compiler/checker/entities.h"
#include "compiler/checker/intrinsics/intrinsics.h"
#include "compiler/checker/names.h"
#include "compiler/checker/resolve.h"
#include "compiler/checker/streams.h"
#include "compiler/checker/user_operators.h"
#include "compiler/lsp/describe.h"

typedef struct Search {
    df_arena *arena;
    const Analysis *analysis;
    Checker *checker;
    const Mention *hole;
    const AstExpr *expr; /* That the hole is the name of, if any. */
    Entity *around;      /* The declaration that it is in. */
    const Type *setting; /* The format or window that is wanted there, if one is. */
    Candidates found;
} Search;

static const char *detail_of(const Search *search, const Type *type) {
    return is_known(type) ? name_of(search->checker, type) : NULL;
}

static void offer(Search *search, Candidate candidate) {
    if (*candidate.name) vec_push(search->arena, &search->found, candidate);
}

static void offer_typed(Search *search, CandidateKind kind, const char *name, const Type *type) {
    offer(search, (Candidate){kind, name, .detail = detail_of(search, type)});
}

/* Fields. */

static void offer_fields(Search *search, CandidateKind kind, const Type *record) {
    for (size_t i = 0; record && i < record->field_count; i++)
        offer_typed(search, kind, record->fields[i].name, record->fields[i].type);
}

/* `it`; or in a call that is not yet complete enough to bind it, a row of the innermost call's subject. */
static const Type *find_row(const Search *search) {
    const Binding *it = find_value(search->checker, "it").binding;
    const Type *type = it ? type_of_value(search->checker, it->value) : NULL;
    if (!it || is_known(type)) return type;
    vec_each (each, search->analysis->editor.sightings) {
        const AstExpr *call = each->kind == SIGHTING_EXPR ? each->expr.syntax : NULL;
        if (!call || call->kind != AST_CALL || !call->call.arguments.count ||
            !span_contains(call->span, search->hole->name.span))
            continue;
        const Type *subject = analysis_type_of(search->analysis, call->call.arguments.items[0].value);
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

static void offer_row_fields(Search *search) {
    if (!search->hole->scope.aggregating) offer_fields(search, CANDIDATE_ROW_FIELD, fields_of_type(find_row(search)));
}

static void offer_label(Search *search, AstEntries written, const char *name, const Type *type) {
    if (!has_entry(written, name)) offer_typed(search, CANDIDATE_LABEL, name, type);
}

static void complete_field(Search *search) {
    const Mention *hole = search->hole;
    if (!search->expr) return;
    if (!hole->makes_field) {
        bool is_of_row = !hole->record && search->expr->field.record->kind == AST_IT;
        return offer_fields(search, CANDIDATE_FIELD, is_of_row ? fields_of_type(find_row(search)) : hole->record);
    }
    const Type *expected = fields_of_type(hole->sighting->expr.expected);
    for (size_t i = 0; expected && i < expected->field_count; i++)
        offer_label(search, search->expr->entries, expected->fields[i].name, expected->fields[i].type);
    offer_row_fields(search);
}

/* Named arguments. */

static bool holds_hole(const Search *search, const AstEntry *entry) {
    Span hole = search->hole->name.span;
    if (entry->name.text) return is_same_place(entry->name.span, hole);
    return entry->value->kind == AST_NAME && is_same_place(entry->value->span, hole);
}

static void offer_parameters(Search *search, const Entity *callee, AstEntries written) {
    size_t taken = 0;
    bool is_argument = false;
    vec_each (entry, written) {
        is_argument |= holds_hole(search, entry);
        taken += !entry->name.text && !holds_hole(search, entry);
    }
    if (!is_argument || !callee || !require_entity(search->checker, (Entity *)callee, callee->ast->span)) return;
    for (size_t i = taken; i < callee->ast->parameters.count; i++)
        offer_label(search, written, callee->ast->parameters.items[i].name.text, callee->signature.parameters[i]);
    if (callee->ast->kind == AST_AGGREGATOR) offer_label(search, written, "where", scalar(search->checker, TYPE_BOOL));
}

static void offer_arguments(Search *search) {
    const Analysis *analysis = search->analysis;
    const AstDeclaration *around = search->around->ast;
    if (around->kind == AST_JOB && !around->is_broken)
        offer_parameters(search, find_in_library(search->checker, "_job"), around->value->entries);
    vec_each (each, analysis->editor.sightings) {
        const AstExpr *call = each->kind == SIGHTING_EXPR ? each->expr.syntax : NULL;
        if (call && call->kind == AST_CALL && span_contains(call->span, search->hole->name.span))
            offer_parameters(search, analysis_callee_of(analysis, call), call->call.arguments);
    }
}

/* Declared names. Each of these judges how well an entity would stand at the hole. */

typedef enum Fit { UNFIT, POSSIBLE, LIKELY } Fit;
typedef Fit Judge(const Search *search, Entity *entity);

static bool has_signature(const Search *search, Entity *entity) {
    return is_callable(entity) && require_entity(search->checker, entity, entity->ast->span);
}

static Fit judge_type(const Search *search, Entity *entity) {
    return entity->ast->kind == AST_ALIAS && entity != search->around ? LIKELY : UNFIT;
}

/* A step that needs a `keyBy` first is still offered: its finding says so, and its absence would say nothing. */
static Fit judge_stream_step(const Entity *entity, const Type *first, const Stream *subject) {
    const Node *node = &subject->node;
    if (!type_is_stream(first)) return UNFIT;
    if (node->kind == NODE_WINDOW)
        return first->kind == TYPE_WINDOWED || intrinsic_has(find_intrinsic(entity), TAKES_WINDOWED) ? LIKELY : UNFIT;
    bool is_ready = first->kind == TYPE_STREAM || (first->kind == TYPE_KEYED && node->key.body) ||
                    (first->kind == TYPE_TABLE && node->is_table);
    return is_ready ? LIKELY : POSSIBLE;
}

static Fit judge_step(const Search *search, Entity *entity) {
    if (!is_callable(entity)) return looks_like_function(entity) ? LIKELY : UNFIT;
    if (!entity->ast->parameters.count || !has_signature(search, entity)) return UNFIT;
    const Type *first = type_required(entity->signature.parameters[0]);
    const Sighting *sighting = analysis_sighting_of(search->analysis, search->expr->call.arguments.items[0].value);
    Value value = sighting ? sighting->expr.value : (Value){0};
    if (value.kind == VALUE_STREAM) return judge_stream_step(entity, first, value.stream);
    const Type *subject = type_of_value(search->checker, value);
    if (!is_known(subject)) return POSSIBLE;
    if (type_is_stream(subject)) return type_is_stream(first) ? LIKELY : UNFIT;
    subject = type_required(subject);
    bool takes = first->kind == TYPE_VARIABLE ? type_has(subject, first->traits & ~TRAIT_HAS_VARIABLE)
                                              : first->kind == subject->kind || type_has(subject, TRAIT_HAS_LOOSE);
    return takes ? LIKELY : UNFIT;
}

/* The type of the parameter whose argument the hole is, if that is a format or a window; or else NULL. */
static const Type *find_wanted_setting(const Search *search) {
    vec_each (each, search->analysis->editor.sightings) {
        const Call *call = each->kind == SIGHTING_CALL ? each->call : NULL;
        for (size_t i = 0; call && call->arguments && i < call->callee->ast->parameters.count; i++) {
            const Type *type = call->callee->signature.parameters[i];
            if (call->arguments[i].syntax == search->expr && (type->kind == TYPE_FORMAT || type->kind == TYPE_WINDOW))
                return type;
        }
    }
    return NULL;
}

static Fit judge_value(const Search *search, Entity *entity) {
    AstDeclarationKind kind = entity->ast->kind;
    if (kind == AST_ALIAS || kind == AST_SINK || (entity == search->around && !is_callable(entity))) return UNFIT;
    if (search->around->ast->kind == AST_SOURCE && search->around->ast->value == search->expr)
        return intrinsic_has(find_intrinsic(entity), READS_SOURCE_ROWS) ? LIKELY : POSSIBLE;
    if (search->hole->scope.aggregating) return kind == AST_AGGREGATOR ? LIKELY : POSSIBLE;
    if (!search->setting) return entity->module->is_library ? POSSIBLE : LIKELY;
    const Type *type =
        has_signature(search, entity) ? entity->signature.result : type_of_value(search->checker, entity->value);
    return type == search->setting ? LIKELY : POSSIBLE;
}

static Fit judge_given(const Search *search, Entity *entity) {
    (void)search;
    return entity->ast->kind == AST_SOURCE || entity->ast->kind == AST_PARAM ? LIKELY : UNFIT;
}

static Fit judge_expected(const Search *search, Entity *entity) {
    (void)search;
    return entity->ast->kind == AST_SINK || entity->value.kind == VALUE_STREAM ? LIKELY : UNFIT;
}

static void offer_entity(Search *search, Entity *entity, Judge *judge) {
    const AstDeclaration *ast = entity->ast;
    const char *name = ast->name.text;
    if (!name || (*name == '_' && entity->module->is_library) || ast->kind == AST_UNKNOWN) return;
    if (ast->kind == AST_AGGREGATOR && !search->hole->scope.aggregating) return;
    Fit fit = judge(search, entity);
    if (fit == UNFIT) return;
    Candidate candidate = {CANDIDATE_TYPE, name, .documentation = ast->documentation,
                           .is_built_in = entity->module->is_library, .is_unlikely = fit != LIKELY};
    if (is_callable(entity)) {
        candidate.kind = CANDIDATE_FUNCTION;
        candidate.detail = describe_signature(search->arena, entity, false);
    } else if (ast->kind != AST_ALIAS) {
        candidate.kind = CANDIDATE_VALUE;
        candidate.detail = detail_of(search, type_of_value(search->checker, entity->value));
    }
    offer(search, candidate);
}

static void offer_entities(Search *search, Judge *judge) {
    const Module *module = search->hole->scope.module;
    vec_each (entity, module->entities) offer_entity(search, *entity, judge);
    vec_each (entity, module->imported) offer_entity(search, *entity, judge);
    vec_each (entity, search->checker->library.entities) offer_entity(search, *entity, judge);
}

static void complete_type(Search *search) {
    vec_each (generic, search->around->ast->generics) offer_typed(search, CANDIDATE_TYPE, generic->name.text, NULL);
    offer_entities(search, judge_type);
    Words names = {0};
    add_builtin_type_names(search->arena, &names);
    vec_each (name, names) {
        if (**name != '_') offer_typed(search, CANDIDATE_TYPE, *name, NULL);
    }
}

static void complete_value(Search *search) {
    bool is_step = search->expr->kind == AST_CALL && search->expr->call.is_piped;
    if (!is_step) offer_row_fields(search);
    for (const Binding *each = search->hole->scope.bindings; each; each = each->outer) {
        if (!is_step || each->value.kind == VALUE_FUNCTION)
            offer_typed(search, CANDIDATE_VALUE, each->name.text, type_of_value(search->checker, each->value));
    }
    if (!is_step) offer_arguments(search);
    search->setting = find_wanted_setting(search);
    offer_entities(search, is_step ? judge_step : judge_value);
}

/* After `on`, `given` and `expect`. */

static void offer_handlers(Search *search) {
    const AstDeclaration *ast = search->around->ast;
    if (!has_signature(search, search->around)) return;
    HandlerShapes shapes =
        ast->kind == AST_OPERATOR ? operator_handlers(search->checker, search->around) : aggregator_handlers();
    vec_each (shape, shapes) {
        if (!find_member(ast, AST_MEMBER_HANDLER, shape->name)) offer_typed(search, CANDIDATE_VALUE, shape->name, NULL);
    }
}

static void complete_member(Search *search) {
    vec_each (member, search->around->ast->members) {
        if (!is_same_place(member->name.span, search->hole->name.span)) continue;
        if (member->kind == AST_MEMBER_HANDLER) offer_handlers(search);
        if (member->kind == AST_MEMBER_GIVEN) offer_entities(search, judge_given);
        if (member->kind == AST_MEMBER_EXPECT) offer_entities(search, judge_expected);
    }
}

Candidates find_candidates(const Analysis *analysis, const Mention *hole) {
    Search search = {analysis->arena, analysis, analysis->checker, .hole = hole};
    vec_each (entity, analysis->checker->root->entities) {
        if ((*entity)->ast->span.start <= hole->name.span.start) search.around = *entity;
    }
    if (!search.around || is_declaration(hole)) return search.found;
    if (hole->sighting && hole->sighting->kind == SIGHTING_EXPR) search.expr = hole->sighting->expr.syntax;
    search.checker->scope = hole->scope;
    switch (hole->kind) {
    case MENTION_VALUE: (search.expr ? complete_value : complete_member)(&search); break;
    case MENTION_TYPE: complete_type(&search); break;
    case MENTION_FIELD: complete_field(&search); break;
    case MENTION_ARGUMENT: offer_arguments(&search); break;
    }
    return search.found;
}
