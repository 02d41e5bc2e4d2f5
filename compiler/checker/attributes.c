#include "compiler/checker/attributes.h"

#include <string.h>

#include "compiler/checker/build.h"
#include "compiler/checker/entities.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/functions.h"
#include "compiler/checker/names.h"
#include "compiler/checker/substitute.h"
#include "compiler/graph/fold.h"
#include "compiler/graph/walk.h"

const AstAttribute *find_attribute(const Entity *entity, const char *name) {
    if (!entity->module->is_library) return NULL;
    vec_each (attribute, entity->ast->attributes) {
        if (strcmp(attribute->name.text, name) == 0) return attribute;
    }
    return NULL;
}

const AstExpr *attribute_argument(const AstAttribute *attribute, const char *name) {
    vec_each (entry, attribute->arguments) {
        if (name && entry->name.text ? strcmp(entry->name.text, name) == 0 : name == entry->name.text)
            return entry->value;
    }
    return NULL;
}

const char *attribute_text(const AstAttribute *attribute, const char *name) {
    const AstExpr *argument = attribute_argument(attribute, name);
    return argument ? argument->text.data : NULL;
}

bool attribute_flag(const AstAttribute *attribute, const char *name) {
    const AstExpr *argument = attribute_argument(attribute, name);
    return argument && argument->boolean;
}

const IrExpr *constant_value(Checker *checker, const IrExpr *expr) {
    if (expr->kind == IR_CONSTANT) return expr;
    if (!checker->folder) checker->folder = folder_new(checker->arena, checker->types);
    Folded folded = fold(checker->folder, expr);
    return folded.outcome == FOLD_VALUE ? folded.value : NULL;
}

/* The last parameter's binding is the innermost. */
static Entered enter_attribute(Checker *checker, const Call *call) {
    Entered entered = enter_expansion(checker, call->callee, call->type_arguments, call->span);
    for (size_t i = 0; i < call->callee->ast->parameters.count; i++) {
        Value value = call->arguments[i].value;
        if (value.kind != VALUE_DATA) value = data_value(build_bool(checker, value.kind != VALUE_ABSENT, call->span));
        bind_name(checker, call_parameter(call, i)->name, value, false);
    }
    return entered;
}

bool attribute_holds(Checker *checker, const Call *call, const AstExpr *condition, bool if_unknown) {
    if (!condition || condition->kind == AST_BOOL) return condition && condition->boolean;
    if (call_is_broken(checker, call) || !is_building(checker)) return if_unknown;
    Entered entered = enter_attribute(checker, call);
    const IrExpr *value = constant_value(checker, check_condition(checker, condition).ir);
    leave_expansion(checker, entered);
    return value ? value->constant.boolean : if_unknown;
}

void add_requirement(Checker *checker, Requirement requirement) {
    if (checker->task->is_trial) return;
    Instance *instance = checker->task->instance;
    bool passes_on = instance && instance->function.span.file->is_library;
    IrLocals known = passes_on ? instance->function.parameters : (IrLocals){0};
    if (!reads_only(requirement.condition, known) || !reads_only(requirement.message, known)) return;
    /* A field with a mistake in its type is read as a placeholder, which looks fixed but has no value. */
    if (ir_has_kind(requirement.condition, IR_FAULT) || ir_has_kind(requirement.message, IR_FAULT)) return;
    requirement.span = blamed_span(checker, requirement.span);
    if (passes_on)
        vec_push(checker->arena, &instance->requirements, requirement);
    else
        vec_push(checker->arena, &checker->graph->requirements, requirement);
}

/* The first argument that the user wrote and a condition has just read, or NULL. */
static const Actual *take_argument_read(Checker *checker, const Call *call) {
    const Actual *read = NULL;
    Binding *binding = (Binding *)checker->scope.bindings;
    for (size_t i = call->callee->ast->parameters.count; i-- > 0; binding = (Binding *)binding->outer) {
        if (binding->was_read && !call->arguments[i].is_default) read = &call->arguments[i];
        binding->was_read = false;
    }
    return read;
}

static void add_one(Checker *checker, const Call *call, const AstAttribute *require) {
    Entered entered = enter_attribute(checker, call);
    Requirement requirement = {.condition = check_condition(checker, require->arguments.items[0].value).ir};
    const Actual *read = take_argument_read(checker, call);
    /* Where the call is guarded by a test for null, its argument cannot be computed at launch. */
    const IrExpr *given = read && read->value.kind == VALUE_DATA ? read->value.ir : NULL;
    if (checker->task->facts && (ir_has_kind(given, IR_NARROWED) || ir_has_kind(given, IR_UNWRAP))) read = NULL;
    if (read) requirement.message = check_settled(checker, require->arguments.items[1].value);
    leave_expansion(checker, entered);
    if (!read) return;
    /* A job's settings are not written as a call, and each has a line of its own. */
    requirement.span = call->syntax ? call->span : read->span;
    add_requirement(checker, requirement);
}

void add_requirements(Checker *checker, const Call *call) {
    if (!call->callee->module->is_library || checker->task->is_trial || call_is_broken(checker, call)) return;
    vec_each (attribute, call->callee->ast->attributes) {
        if (strcmp(attribute->name.text, "require") == 0) add_one(checker, call, attribute);
    }
}
