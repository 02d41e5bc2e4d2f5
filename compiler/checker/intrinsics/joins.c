/* Joins, lookups, and `late`. */
#include <string.h>

#include "compiler/checker/attributes.h"
#include "compiler/checker/build.h"
#include "compiler/checker/closures.h"
#include "compiler/checker/constraints.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/intrinsics/intrinsics.h"
#include "compiler/checker/operators.h"
#include "compiler/checker/resolve.h"
#include "compiler/checker/streams.h"
#include "compiler/checker/substitute.h"

static const Type *pair_of(Checker *checker, const Node *node, bool may_lack_left, bool may_lack_right) {
    const Type *left = node->inputs.items[0]->row, *right = node->inputs.items[1]->row;
    Field fields[] = {{"left", may_lack_left ? type_optional(checker->types, left) : left},
                      {"right", may_lack_right ? type_optional(checker->types, right) : right}};
    return type_record(checker->types, fields, DF_COUNT(fields));
}

/* The declaration says which sides are optional. */
static Stream *start_join(Checker *checker, const Call *call) {
    Stream *stream = start_node(checker, call, call->intrinsic->kind);
    const Field *sides = call->callee->signature.result->item->fields;
    bool may_lack_left = sides[0].type->kind == TYPE_OPTIONAL, may_lack_right = sides[1].type->kind == TYPE_OPTIONAL;
    stream->node.row = pair_of(checker, &stream->node, may_lack_left, may_lack_right);
    stream->node.keeps_unmatched[0] = may_lack_right;
    stream->node.keeps_unmatched[1] = may_lack_left;
    return stream;
}

static IrLambda key_as(Checker *checker, IrLambda key, const Type *type) {
    return copy_lambda(checker, key,
                       key.body->type->kind == TYPE_OPTIONAL ? type_optional(checker->types, type) : type);
}

/* A side without a key is for the rule `needs-key`. */
static void match_keys(Checker *checker, const Call *call, Node *node, IrLambda left) {
    IrLambda right = node->inputs.items[1]->key;
    if (!left.body || !right.body) return;
    const Type *first = type_required(left.body->type), *second = type_required(right.body->type);
    const Type *common = common_type(checker, first, second, LEEWAY_NONE);
    if (common && type_converts(checker, first, common) && type_converts(checker, second, common)) {
        node->function = key_as(checker, left, common);
        node->right_key = key_as(checker, right, common);
        return;
    }
    Diag *diag = report(checker, RULE_KEY_MISMATCH, call->span, "the left key is `%s`, but the right key is `%s`",
                        name_of(checker, left.body->type), name_of(checker, right.body->type));
    explain_mismatch(checker, diag, second, first);
}

/* Windows. */

static void require_equal(Checker *checker, const Call *call, const IrExpr *left, const IrExpr *right) {
    if (call_is_broken(checker, call)) return;
    const IrExpr *same =
        apply_comparison(checker, IR_EQUAL, copy_expr(checker, left), copy_expr(checker, right), call->span);
    IrExpr *message = build_leaf(checker, IR_CONSTANT, scalar(checker, TYPE_STRING), call->span);
    message->constant.text = DF_STR("the two sides of a join must have the same windows");
    add_requirement(checker, (Requirement){call->span, same, message});
}

static void match_windows(Checker *checker, const Call *call, const Node *left, const Node *right) {
    if (left->kind != right->kind) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, call->span,
                            "one side of this join has a window, and the other has none");
        diag_hint(diag, "give both the same `window(...)`, or neither");
    } else if (strcmp(left->window.name, right->window.name) != 0 || builtin_is(&left->window, "counting")) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, call->span, "`%s` windows cannot be joined with `%s` windows",
                            left->window.name, right->window.name);
        diag_hint(diag, "give both sides the same window of time");
    } else if (!left->key.body != !right->key.body) {
        Diag *diag =
            report(checker, RULE_NEEDS_KEY, call->span, "one side of this join has a key, and the other has none");
        diag_hint(diag, "put `|> keyBy(...)` before both windows");
    } else {
        for (size_t i = 0; i < left->window.arguments.count; i++)
            require_equal(checker, call, left->window.arguments.items[i].value, right->window.arguments.items[i].value);
    }
}

/* Intervals. */

static bool is_given(const Call *call, const char *name) {
    return call_argument(call, name)->value.ir->kind != IR_NULL;
}

static void fill_bound(Checker *checker, const Call *call, const char *name) {
    if (is_given(call, name)) return;
    const IrExpr *within = call_argument(call, "within")->value.ir;
    call_argument(call, name)->value.ir =
        within->kind == IR_NULL ? build_integer(checker, TYPE_DURATION, 0, call->span) : copy_expr(checker, within);
}

/* True for an interval join, which then has both `before` and `after`. */
static bool settle_interval(Checker *checker, const Call *call, bool is_windowed) {
    bool has_within = is_given(call, "within"), has_bound = is_given(call, "before") || is_given(call, "after");
    if (has_within && has_bound) {
        Diag *diag = report(checker, RULE_BAD_CALL, call->span, "`within` sets both `before` and `after`");
        diag_hint(diag, "give either `within`, or the other two");
    } else if (is_windowed && (has_within || has_bound || is_given(call, "ttl"))) {
        Diag *diag = report(checker, RULE_BAD_CALL, call->span, "a join of windows takes no interval and no `ttl`");
        diag_hint(diag, "remove them, or remove the windows");
    }
    if (!has_within && !has_bound) return false;
    fill_bound(checker, call, "before");
    fill_bound(checker, call, "after");
    return true;
}

static Value join(Checker *checker, Call *call) {
    const Node *left = &stream_argument(call, 0)->node, *right = &stream_argument(call, 1)->node;
    bool is_windowed = left->kind == NODE_WINDOW || right->kind == NODE_WINDOW;
    bool has_interval = settle_interval(checker, call, is_windowed);
    if (is_windowed) match_windows(checker, call, left, right);

    Stream *stream = start_join(checker, call);
    bool is_outer = stream->node.keeps_unmatched[0];
    stream->node.is_table = is_windowed ? allows_lateness(left) || allows_lateness(right)
                                        : !has_interval && (stream->node.is_table || is_outer);
    match_keys(checker, call, &stream->node, left->key);
    return finish_node(checker, call, stream);
}

static Value as_of_join(Checker *checker, Call *call) {
    Stream *stream = start_join(checker, call);
    stream->node.is_table = false;
    match_keys(checker, call, &stream->node, stream_argument(call, 0)->node.key);
    return finish_node(checker, call, stream);
}

static Value lookup(Checker *checker, Call *call) {
    Stream *stream = start_join(checker, call);
    const Node *left = &stream_argument(call, 0)->node;
    stream->node.is_table = left->is_table;
    IrLambda on = apply_to_each(checker, function_argument(call, 2), left->row, NULL);
    size_t mistakes = checker->mistakes;
    require_key(checker, on.body->type, call->span);
    if (checker->mistakes == mistakes) match_keys(checker, call, &stream->node, on);
    return finish_node(checker, call, stream);
}

static Value late(Checker *checker, Call *call) {
    const Node *judge = &stream_argument(call, 0)->node;
    bool is_timed_join = judge->kind == NODE_AS_OF_JOIN ||
                         (judge->kind == NODE_JOIN &&
                          (judge->inputs.items[0]->kind == NODE_WINDOW || builtin_argument(&judge->call, "before")));
    if (!is_timed_join && judge->kind != NODE_WINDOW && judge->kind != NODE_ORDERED) {
        if (call_is_broken(checker, call)) return error_value(checker, call->span);
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, call->span, "this `%s` finds no rows late", judge->call.name);
        diag_hint(diag, "name a `window(...)`, a join in time or an `ordered()` with a `let`, and pass that");
        return error_value(checker, call->span);
    }
    Stream *stream = start_node(checker, call, NODE_LATE);
    if (is_timed_join) stream->node.row = pair_of(checker, judge, true, true);
    stream->node.is_table = false;
    return finish_node(checker, call, stream);
}

const Intrinsic JOIN_INTRINSICS[] = {
    {"join", join, NODE_JOIN, TAKES_WINDOWED},
    {"asOfJoin", as_of_join, NODE_AS_OF_JOIN, 0},
    {"lookup", lookup, NODE_LOOKUP, 0},
    {"late", late, 0, TAKES_WINDOWED},
    {0},
};
