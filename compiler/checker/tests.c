#include "compiler/checker/tests.h"

#include <string.h>

#include "compiler/checker/build.h"
#include "compiler/checker/closures.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/names.h"
#include "compiler/checker/streams.h"

/* Rows. */

/* A list whose items are checked but not converted. If it is not a literal, `item` stands for each of them. */
typedef struct Rows {
    const IrExpr *list;
    IrExprs items;
    const IrLocal *item;
} Rows;

/* Unlike a list's items, the rows of a test may each leave out other fields. */
static Rows check_rows(Checker *checker, const AstExpr *syntax, const Type *row) {
    Rows rows = {0};
    if (syntax->kind == AST_LIST) {
        vec_each (item, syntax->items) vec_push(checker->arena, &rows.items, check_loose(checker, *item, row));
        return rows;
    }
    rows.list = check_settled(checker, syntax);
    if (rows.list->type->kind != TYPE_LIST) rows.list = convert(checker, rows.list, type_list(checker->types, row));
    rows.item = new_local(checker, "row", rows.list->type->item);
    vec_push(checker->arena, &rows.items, build_local(checker, rows.item, syntax->span));
    return rows;
}

static const IrExpr *convert_test_rows(Checker *checker, Rows rows, const Type *row, Span span) {
    const Type *list = type_list(checker->types, row);
    vec_each (item, rows.items) *item = convert_with(checker, *item, row, LEEWAY_OMITTED);
    if (!rows.list) return build(checker, IR_LIST, list, span, rows.items.count, rows.items.items);
    IrExpr *each = BUILD(checker, IR_EACH_MAP, list, span, rows.list, rows.items.items[0]);
    each->local = rows.item;
    return each;
}

/* `given`. */

static void give_raw(Checker *checker, TestStep *step, const AstExpr *call) {
    Call raw = {.callee = find_in_library(checker, "_raw"),
                .span = call->span,
                .actuals = actuals_of(checker, call->call.arguments)};
    step->kind = TEST_GIVEN_RAW;
    if (bind_call(checker, &raw)) step->value = raw.arguments[0].value.ir;
    if (step->node->format.name || !step->node->call.name) return;
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, call->span, "`%s` has no format to read text with", step->name);
    diag_hint(diag, "give it a list of rows");
}

static void give_source(Checker *checker, TestStep *step, const Node *node, const AstExpr *value) {
    while (node->kind != NODE_SOURCE) node = node->inputs.items[0];
    step->node = node;
    if (value->kind == AST_CALL && strcmp(value->call.callee.text, "raw") == 0 && !find_value(checker, "raw").entity)
        return give_raw(checker, step, value);

    const Type *row = node->row;
    if (node->is_table)
        row = type_record(checker->types, (Field[]){{"op", scalar(checker, TYPE_STRING)}, {"row", row}}, 2);
    step->kind = TEST_GIVEN_ROWS;
    step->value = convert_test_rows(checker, check_rows(checker, value, row), row, value->span);
}

static void give_param(Checker *checker, const Test *test, TestStep *step, const IrGlobal *param,
                       const AstExpr *value) {
    step->kind = TEST_GIVEN_PARAM;
    step->param = param;
    step->value = check_data_as(checker, value, param->type);
    vec_each (earlier, test->steps) {
        if (earlier->param == param) {
            report_duplicate(checker, "a `given` for the param", (AstName){step->name, step->span}, earlier->span);
            return;
        }
        if (earlier->kind == TEST_GIVEN_PARAM) continue;
        Diag *diag = report(checker, RULE_SYNTAX, step->span, "a param is given after another kind of step");
        diag_hint(diag, "params are set at launch: move this to the top of the test");
        return;
    }
}

static void check_given(Checker *checker, const Test *test, TestStep *step, const AstMember *given) {
    Meaning meaning = find_value(checker, given->name.text);
    Value target = use_meaning(checker, meaning, given->name);
    AstDeclarationKind kind = value_is_error(target) ? AST_UNKNOWN : meaning.entity->ast->kind;
    if (kind == AST_SOURCE) return give_source(checker, step, &target.stream->node, given->value);
    if (kind == AST_PARAM) return give_param(checker, test, step, target.ir->global, given->value);
    if (kind == AST_UNKNOWN) return;
    Diag *diag =
        report(checker, RULE_TYPE_MISMATCH, given->name.span, "`%s` is neither a source nor a param", step->name);
    diag_hint(diag, "give rows to the source that feeds it");
}

/* `expect`. */

typedef Vec(const Type *) TypeList;

/* The part of `whole` that any of `written` has, in the order of `whole`. */
static const Type *written_part(Checker *checker, const Type *whole, TypeList written) {
    const Type *record = type_required(whole);
    if (record->kind != TYPE_RECORD || !written.count) return whole;
    Vec(Field) fields = {0};
    for (size_t i = 0; i < record->field_count; i++) {
        const Field *field = &record->fields[i];
        TypeList inner = {0};
        bool is_written = false;
        vec_each (each, written) {
            const Field *given = type_find_field(type_required(*each), field->name);
            is_written |= given != NULL;
            if (given && type_required(given->type)->kind == TYPE_RECORD) vec_push(checker->arena, &inner, given->type);
        }
        if (is_written)
            vec_push(checker->arena, &fields, (Field){field->name, written_part(checker, field->type, inner)});
    }
    const Type *part = type_record(checker->types, fields.items, fields.count);
    return whole == record ? part : type_optional(checker->types, part);
}

static const IrExpr *project(Checker *checker, const IrExpr *value, const Type *part) {
    if (value->type == part) return value;
    if (part->kind == TYPE_OPTIONAL) {
        Guard guard = guard_open(checker, value);
        return guard_close_optional(checker, &guard, project(checker, guard.value, part->item));
    }
    RecordBuilder record = {0};
    for (size_t i = 0; i < part->field_count; i++) {
        const IrExpr *field =
            build_field(checker, value, type_find_field(value->type, part->fields[i].name), value->span);
        record_set(checker, &record, part->fields[i].name, project(checker, field, part->fields[i].type));
    }
    return record_finish(checker, &record, value->span);
}

/* False, after reporting it, if a row has a field that the stream's rows lack. */
static bool has_known_fields(Checker *checker, const Rows *rows, const Type *row) {
    vec_each (item, rows->items) {
        const Type *written = (*item)->type;
        for (size_t i = 0; row->kind == TYPE_RECORD && i < written->field_count; i++) {
            if (type_find_field(row, written->fields[i].name)) continue;
            report_unknown_field(checker, row, (AstName){written->fields[i].name, (*item)->span});
            return false;
        }
    }
    return true;
}

static void check_expect(Checker *checker, TestStep *step, const AstMember *expect) {
    Value target = use_meaning(checker, find_value(checker, expect->name.text), expect->name);
    if (target.kind != VALUE_STREAM && target.kind != VALUE_SINK) {
        if (value_is_error(target)) return;
        Diag *diag =
            report(checker, RULE_TYPE_MISMATCH, expect->name.span, "`%s` is neither a stream nor a sink", step->name);
        diag_hint(diag, "compare a value with `assert %s == ...`", step->name);
        return;
    }
    const Node *node = &target.stream->node;
    if (node->kind == NODE_WINDOW) return report_windowed(checker, expect->name.span);
    step->node = node->kind == NODE_SINK ? node->inputs.items[0] : node;

    Rows rows = check_rows(checker, expect->value, node->row);
    if (!has_known_fields(checker, &rows, node->row)) return;
    TypeList written = {0};
    vec_each (item, rows.items) {
        if (type_required((*item)->type)->kind == TYPE_RECORD) vec_push(checker->arena, &written, (*item)->type);
    }
    const Type *part = written_part(checker, node->row, written);
    step->value = convert_test_rows(checker, rows, part, expect->value->span);
    const IrLocal *row = new_local(checker, "row", node->row);
    step->written = (IrLambda){row, project(checker, build_local(checker, row, step->span), part)};
}

static TestStep check_step(Checker *checker, const Test *test, const AstMember *member) {
    TestStep step = {.kind = TEST_FINISH, .span = member->span, .name = member->name.text};
    if (member->kind == AST_MEMBER_GIVEN) {
        step.kind = TEST_GIVEN_PARAM;
        check_given(checker, test, &step, member);
    } else if (member->kind == AST_MEMBER_EXPECT) {
        step.kind = TEST_EXPECT;
        check_expect(checker, &step, member);
    } else if (member->kind == AST_MEMBER_RESTART) {
        step.kind = TEST_RESTART;
    } else if (member->kind != AST_MEMBER_FINISH) {
        step.kind = member->kind == AST_MEMBER_ASSERT ? TEST_ASSERT : TEST_ADVANCE;
        step.value = check_data_as(checker, member->value,
                                   scalar(checker, step.kind == TEST_ASSERT ? TYPE_BOOL : TYPE_TIMESTAMP));
    }
    return step;
}

void define_test(Checker *checker, const Entity *entity) {
    size_t mistakes = checker->mistakes;
    Test test = {.title = entity->ast->text.text, .span = entity->ast->span};
    vec_each (member, entity->ast->members) vec_push(checker->arena, &test.steps, check_step(checker, &test, member));
    if (checker->mistakes == mistakes && entity->module == checker->root)
        vec_push(checker->arena, &checker->graph->tests, test);
}
