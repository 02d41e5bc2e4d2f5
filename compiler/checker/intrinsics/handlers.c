/* What only the handlers of operators and aggregators may call. */
#include "compiler/checker/build.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/intrinsics/intrinsics.h"
#include "compiler/checker/narrowing.h"
#include "compiler/checker/statements.h"

static Value misplaced(Checker *checker, const Call *call, const char *place) {
    Diag *diag = report(checker, RULE_BAD_CALL, call->span, "`%s` cannot be called here", callee_name(call));
    diag_hint(diag, "it stands only in %s", place);
    return error_value(checker, call->span);
}

static Operator *current_operator(const Checker *checker) {
    return checker->scope.handler ? checker->scope.handler->user_operator : NULL;
}

static Value row_time(Checker *checker, Call *call) {
    Handler *handler = checker->scope.handler;
    if (handler && handler->user_operator)
        handler->user_operator->uses_time = true;
    else if (handler && handler->adding)
        handler->adding->reads_time = true;
    else
        return misplaced(checker, call, "the handlers of an operator, and in an aggregator's `on add`");
    return data_value(build_leaf(checker, IR_ROW_TIME, scalar(checker, TYPE_TIMESTAMP), call->span));
}

static Value key(Checker *checker, Call *call) {
    const Operator *user_operator = current_operator(checker);
    if (!user_operator || !user_operator->key)
        return misplaced(checker, call, "the handlers of an operator whose inputs are `Keyed`");
    return data_value(build_local(checker, user_operator->key, call->span));
}

static Value watermark(Checker *checker, Call *call) {
    Operator *user_operator = current_operator(checker);
    if (!user_operator) return misplaced(checker, call, "the handlers of an operator");
    user_operator->uses_time = true;
    return data_value(build_local(checker, user_operator->watermark, call->span));
}

static Value effect(Checker *checker, Call *call) {
    Operator *user_operator = current_operator(checker);
    if (!user_operator) return misplaced(checker, call, "the handlers of an operator");
    IrStatement *statement =
        new_statement(checker, IR_EFFECT, call->span, call->argument_count ? data_argument(call, 0) : NULL);
    statement->effect = call->intrinsic->kind;
    user_operator->uses_time |= statement->effect == IR_SET_TIMER;
    if (statement->effect == IR_CLEAR_STATE) {
        user_operator->clears_state = true;
        forget_state(checker);
    }
    return statement_value(checker, call->syntax, statement);
}

const Intrinsic HANDLER_INTRINSICS[] = {
    {"rowTime", row_time, 0, 0},
    {"key", key, 0, 0},
    {"watermark", watermark, 0, 0},
    {"setTimer", effect, IR_SET_TIMER, 0},
    {"cancelTimer", effect, IR_CANCEL_TIMER, 0},
    {"setClockTimer", effect, IR_SET_CLOCK_TIMER, 0},
    {"clearState", effect, IR_CLEAR_STATE, 0},
    {0},
};
