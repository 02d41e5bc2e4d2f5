#include "compiler/checker/members.h"

#include <string.h>

#include "compiler/base/words.h"
#include "compiler/checker/build.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/names.h"
#include "compiler/checker/resolve.h"

const AstMember *find_member(const AstDeclaration *declaration, AstMemberKind kind, const char *name) {
    vec_each (member, declaration->members) {
        if (member->kind == kind && (!name || strcmp(member->name.text, name) == 0)) return member;
    }
    return NULL;
}

static void report_unknown_handler(Checker *checker, const AstMember *member, HandlerShapes shapes) {
    Diag *diag =
        report(checker, RULE_UNKNOWN_NAME, member->name.span, "there is no `%s` here to handle", member->name.text);
    df_nearest nearest = df_nearest_to_text(member->name.text);
    Words names = {0};
    vec_each (shape, shapes) {
        df_nearest_offer_text(&nearest, shape->name);
        vec_push(checker->arena, &names, shape->name);
    }
    if (!diag_hint_nearest(diag, &nearest))
        diag_hint(diag, "`on` is followed by %s", words_quoted(checker->arena, names, " or "));
}

static void check_shape(Checker *checker, const AstMember *member, HandlerShapes shapes) {
    const HandlerShape *shape = shapes.items, *end = shape + shapes.count;
    while (shape != end && strcmp(shape->name, member->name.text) != 0) shape++;
    if (shape == end) {
        report_unknown_handler(checker, member, shapes);
    } else if (shape->has_parameter != (member->parameter.text != NULL)) {
        Diag *diag = report(checker, RULE_BAD_CALL, member->name.span, "`on %s` takes %s parameter", shape->name,
                            shape->has_parameter ? "one" : "no");
        diag_hint(diag, "write `on %s%s { ... }`", shape->name, shape->has_parameter ? "(x)" : "");
    }
}

static AstName name_of_member(const AstMember *member) {
    if (member->name.text) return member->name;
    return (AstName){member->kind == AST_MEMBER_RESULT ? "result" : "empty", member->span};
}

void check_members(Checker *checker, const AstDeclaration *declaration, HandlerShapes shapes) {
    vec_each (member, declaration->members) {
        const AstMember *first = find_member(declaration, member->kind, member->name.text);
        if (first != member)
            report_duplicate(checker, "a member", name_of_member(member), name_of_member(first).span);
        else if (member->kind == AST_MEMBER_HANDLER)
            check_shape(checker, member, shapes);
        if (member->kind != AST_MEMBER_STATE) continue;
        vec_each (parameter, declaration->parameters) {
            if (strcmp(parameter->name.text, member->name.text) == 0)
                report_duplicate(checker, "a parameter", member->name, parameter->name.span);
        }
    }
}

const IrExpr *check_initial_state(Checker *checker, const AstMember *state) {
    if (!state->type) return check_settled(checker, state->value);
    return check_data_as(checker, state->value, resolve_data_type(checker, state->type));
}

void bind_state(Checker *checker, const AstMember *state, const IrExpr *place) {
    bind_name(checker, state->name, data_value(place), false)->is_mutable = true;
}

const IrExpr *check_handler(Checker *checker, const AstMember *member, const IrExpr *argument, Handler *handler) {
    if (!member) return NULL;
    const Binding *bindings = checker->scope.bindings;
    if (member->parameter.text)
        bind_name(checker, member->parameter, data_value(argument ? argument : build_error(checker, member->span)),
                  false);
    const IrExpr *body = check_handler_block(checker, member->body, handler);
    checker->scope.bindings = bindings;
    return body;
}
