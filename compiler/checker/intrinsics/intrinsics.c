#include "compiler/checker/intrinsics/intrinsics.h"

#include <assert.h>
#include <string.h>

#include "compiler/checker/attributes.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/streams.h"

const Intrinsic *find_intrinsic(const Entity *entity) {
    static const Intrinsic *const TABLES[] = {STREAM_INTRINSICS,    VALUE_INTRINSICS, AGGREGATE_INTRINSICS,
                                              CONNECTOR_INTRINSICS, JOIN_INTRINSICS,  HANDLER_INTRINSICS};
    const AstAttribute *attribute = find_attribute(entity, "intrinsic");
    if (!attribute) return NULL;
    const char *name = attribute_text(attribute, NULL);
    for (size_t i = 0; i < DF_COUNT(TABLES); i++) {
        for (const Intrinsic *intrinsic = TABLES[i]; intrinsic->name; intrinsic++) {
            if (strcmp(intrinsic->name, name) == 0) return intrinsic;
        }
    }
    assert(!"stdlib/ names an intrinsic that does not exist");
    return NULL;
}

bool intrinsic_takes(const Call *call, const Type *parameter, Value value) {
    switch (value.kind) {
    case VALUE_ABSENT: return true;
    case VALUE_FUNCTION: return parameter->kind == TYPE_FUNCTION || parameter->kind == TYPE_AGGREGATES;
    case VALUE_SINK: return type_is_stream(parameter) && intrinsic_has(call->intrinsic, TAKES_SINK);
    case VALUE_STREAM:
        if (!type_is_stream(parameter) || parameter->kind == TYPE_TABLE) return false;
        return value.stream->node.kind != NODE_WINDOW || intrinsic_has(call->intrinsic, TAKES_WINDOWED);
    default: return false;
    }
}

void require_sortable(Checker *checker, const IrExpr *body) {
    if (type_has(body->type, TRAIT_SORTABLE) || is_trusted(checker)) return;
    Diag *diag = report(checker, RULE_UNMET_CONSTRAINT, body->span, "values of type `%s` have no order to sort by",
                        name_of(checker, body->type));
    diag_hint(diag, "sort by something that is `Ord`: a scalar other than `json`, or a record of them");
}

const Type *require_list(Checker *checker, const IrExpr *body) {
    const Type *type = body->type;
    if (type->kind == TYPE_LIST) return type->item;
    if (type_required(type)->kind == TYPE_LIST) {
        report_maybe_null(checker, body);
    } else if (!type_is_error(type)) {
        Diag *diag =
            report(checker, RULE_TYPE_MISMATCH, body->span, "expected a list, but found `%s`", name_of(checker, type));
        diag_hint(diag, "`flatMap` takes a function to a list; for one value each, use `map`");
    }
    return scalar(checker, TYPE_ERROR);
}

bool allows_lateness(const Node *window) {
    const IrExpr *lateness = builtin_argument(&window->call, "allowedLateness");
    return lateness && (lateness->kind != IR_CONSTANT || lateness->constant.integer > 0);
}
