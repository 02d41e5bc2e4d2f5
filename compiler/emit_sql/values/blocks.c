/* Statements as expressions. Assigning a variable binds it anew. What a branch or a loop changes comes out of it in a
 * record, along with what it returns, if it does. */
#include "compiler/emit_sql/values/values.h"

/* What a run of statements gives. Outside of all branches and loops, that is just what it returns. */
typedef struct Frame {
    bool is_packed;
    IrLocals changed;
    const Type *result; /* Of the block. */
    bool returns;       /* The record ends with a list: of what was returned, or empty. */
} Frame;

/* The statements to run, and those to go on with after them. */
typedef struct Rest {
    IrStatements statements;
    const struct Rest *after;
} Rest;

static const IrLocal *root_of(const IrExpr *place) {
    return place->kind == IR_LOCAL ? place->local : root_of(place->operands.items[0]);
}

static bool is_among(IrLocals locals, const IrLocal *local) {
    vec_each (each, locals)
        if (*each == local) return true;
    return false;
}

/* Each step of an `else if` ladder surveys all those after it, which counts towards the limit on length. */
static void survey(Writer *writer, const IrStatement *statement, IrLocals *own, Frame *frame) {
    if (writer->is_too_long) return;
    sql_spend(writer, sizeof(void *));
    frame->returns |= statement->kind == IR_RETURN;
    if (statement->kind == IR_DECLARE) vec_push(writer->arena, own, statement->local);
    const IrLocal *changed = statement->place ? root_of(statement->place) : NULL;
    if (changed && !is_among(*own, changed) && !is_among(frame->changed, changed))
        vec_push(writer->arena, &frame->changed, changed);
    vec_each (inner, statement->body) survey(writer, *inner, own, frame);
    vec_each (inner, statement->otherwise) survey(writer, *inner, own, frame);
}

/* `returned` is NULL if the statements just ended. */
static Sql finish(Writer *writer, const Frame *frame, const Sql *returned) {
    if (!frame->is_packed && returned) return *returned;
    if (!frame->is_packed)
        return frame->result->kind == TYPE_RECORD && !frame->result->field_count
                   ? sql_record(writer, frame->result, NULL)
                   : sql_null(writer, frame->result);
    Sqls fields = {0};
    vec_each (local, frame->changed)
        vec_push(writer->arena, &fields, sql_retyped(*sql_local(writer, *local), (*local)->type));
    if (frame->returns)
        vec_push(writer->arena, &fields,
                 sql_list(writer, type_list(writer->types, frame->result), !!returned, returned));
    return sql_record(writer, sql_record_type(writer, fields.count, fields.items, NULL), fields.items);
}

static void unpack(Writer *writer, const Frame *frame, Sql packed) {
    for (size_t i = 0; i < frame->changed.count; i++) {
        Sql value = sql_field(writer, packed, i);
        *sql_local(writer, frame->changed.items[i]) = value;
    }
}

static Sql has_returned(Writer *writer, const Frame *frame, Sql packed) {
    return SQL(writer, writer->boolean, "$1 > 0", sql_length(writer, sql_field(writer, packed, frame->changed.count)));
}

static void assign(Writer *writer, const IrExpr *place, Sql value) {
    if (place->kind == IR_LOCAL) {
        value = sql_bind(writer, place->local->name, sql_retyped(value, place->type));
        *sql_local(writer, place->local) = value;
        return;
    }
    const IrExpr *holder = place->operands.items[0];
    if (place->kind == IR_INDEX) {
        Sql collection = sql_expr(writer, holder);
        value = sql_put(writer, collection, sql_expr(writer, place->operands.items[1]), value);
    } else if (place->kind == IR_FIELD) {
        Sql record = sql_share(writer, sql_expr(writer, holder));
        Sqls fields = {0};
        for (size_t i = 0; i < holder->type->field_count; i++)
            vec_push(writer->arena, &fields, i == place->field ? value : sql_field(writer, record, i));
        value = sql_record(writer, holder->type, fields.items);
    }
    assign(writer, holder, value);
}

static void run_simple(Writer *writer, const IrStatement *statement) {
    Sql value = sql_expr(writer, statement->value);
    switch (statement->kind) {
    case IR_DECLARE:
        value = sql_bind(writer, statement->local->name, value);
        *sql_local(writer, statement->local) = value;
        return;
    case IR_ASSIGN: return assign(writer, statement->place, value);
    case IR_PUSH: return assign(writer, statement->place, sql_push(writer, sql_expr(writer, statement->place), value));
    case IR_REMOVE:
        return assign(writer, statement->place, sql_remove(writer, sql_expr(writer, statement->place), value));
    default: sql_bind(writer, "unused", value);
    }
}

static Sql run(Writer *writer, const Frame *frame, Rest rest);

/* One of two ways, which must not leave its changes to the other. */
static Sql run_apart(Writer *writer, const Frame *frame, const Frame *inner, Rest rest) {
    Sqls before = {0};
    vec_each (local, inner->changed) vec_push(writer->arena, &before, *sql_local(writer, *local));
    sql_open(writer);
    Sql result = sql_close(writer, run(writer, frame, rest));
    for (size_t i = 0; i < before.count; i++) *sql_local(writer, inner->changed.items[i]) = before.items[i];
    return result;
}

static Sql run_branch(Writer *writer, const Frame *frame, const Frame *inner, const IrStatement *branch,
                      const Rest *after) {
    Sql condition = sql_expr(writer, branch->value);
    Sql then = run_apart(writer, frame, inner, (Rest){branch->body, NULL});
    return sql_choose(writer, condition, then, run_apart(writer, frame, inner, (Rest){branch->otherwise, after}));
}

static Sql run_loop(Writer *writer, const Frame *inner, const IrStatement *loop) {
    Sql list = sql_expr(writer, loop->value);
    Fold fold = sql_fold_open(writer, list, finish(writer, inner, NULL));
    unpack(writer, inner, fold.state);
    *sql_local(writer, loop->local) = fold.item;
    if (!inner->returns) return sql_fold_close(writer, &fold, run(writer, inner, (Rest){loop->body, NULL}));
    Sql next = run_apart(writer, inner, inner, (Rest){loop->body, NULL});
    return sql_fold_close(writer, &fold, sql_choose(writer, has_returned(writer, inner, fold.state), fold.state, next));
}

static bool ends_in_return(IrStatements statements) {
    return statements.count && statements.items[statements.count - 1]->kind == IR_RETURN;
}

static Sql run_compound(Writer *writer, const Frame *frame, const IrStatement *statement, Rest after) {
    Frame inner = {.is_packed = true, .result = frame->result};
    survey(writer, statement, &(IrLocals){0}, &inner);
    if (statement->kind == IR_BRANCH && ends_in_return(statement->body))
        return run_branch(writer, frame, &inner, statement, &after);

    Sql packed = statement->kind == IR_FOR ? run_loop(writer, &inner, statement)
                                           : run_branch(writer, &inner, &inner, statement, NULL);
    packed = sql_bind(writer, "after", packed);
    unpack(writer, &inner, packed);
    if (!inner.returns) return run(writer, frame, after);
    Sql returned =
        SQL(writer, frame->result, writer->dialect->first_or_null, sql_field(writer, packed, inner.changed.count));
    Sql early = finish(writer, frame, &returned);
    return sql_choose(writer, has_returned(writer, &inner, packed), early, run_apart(writer, frame, &inner, after));
}

static Sql run(Writer *writer, const Frame *frame, Rest rest) {
    while (rest.statements.count) {
        const IrStatement *statement = *rest.statements.items++;
        rest.statements.count--;
        if (statement->kind == IR_BRANCH || statement->kind == IR_FOR)
            return run_compound(writer, frame, statement, rest);
        if (statement->kind != IR_RETURN) {
            run_simple(writer, statement);
            continue;
        }
        if (!statement->value) return finish(writer, frame, (Sql[]){sql_record(writer, frame->result, NULL)});
        return finish(writer, frame, (Sql[]){sql_expr(writer, statement->value)});
    }
    return rest.after ? run(writer, frame, *rest.after) : finish(writer, frame, NULL);
}

Sql sql_block(Writer *writer, const IrExpr *block) {
    return run(writer, &(Frame){.result = block->type}, (Rest){block->statements, NULL});
}

Sql sql_handler(Writer *writer, const IrExpr *block, const IrLocal *state) {
    Frame frame = {.is_packed = true, .changed = {&state, 1, 1}, .result = block->type};
    return sql_field(writer, run(writer, &frame, (Rest){block->statements, NULL}), 0);
}
