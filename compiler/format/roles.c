#include "compiler/format/roles.h"

/* Added to a node's own kind. */
enum { NODE_TYPE = 0x100, NODE_EXPR = 0x200, NODE_STATEMENT = 0x300, NODE_MEMBER = 0x400, NODE_DECLARATION = 0x500 };

/* The first piece that starts at or after `offset`. */
static uint32_t index_at(const Pieces *pieces, uint32_t offset) {
    uint32_t low = 0, high = (uint32_t)pieces->count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (pieces->items[middle].start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Piece *first_piece(const Pieces *pieces, Span span) { return &pieces->items[index_at(pieces, span.start)]; }

static void add_node(Pieces *pieces, uint32_t kind, Span span) {
    vec_push(pieces->arena, &pieces->nodes, (TreeNode){kind, index_at(pieces, span.start), index_at(pieces, span.end)});
}

static void visit_type(Pieces *pieces, const AstType *type) {
    if (!type) return;
    add_node(pieces, NODE_TYPE + type->kind, type->span);
    vec_each (argument, type->arguments) visit_type(pieces, *argument);
    vec_each (field, type->fields) visit_type(pieces, field->type);
    visit_type(pieces, type->inner);
}

static Joint joint_of(AstExprKind kind) {
    switch (kind) {
    case AST_OR: return JOINT_OR;
    case AST_AND: return JOINT_AND;
    case AST_COALESCE: return JOINT_COALESCE;
    case AST_ADD ... AST_SUBTRACT: return JOINT_SUM;
    case AST_MULTIPLY ... AST_REMAINDER: return JOINT_PRODUCT;
    default: return JOINT_COMPARISON;
    }
}

/* Marks the `then` or `else` that follows `expr`, whose span leaves out any parentheses around it. */
static Piece *link_branch(Pieces *pieces, Piece *from, const AstExpr *expr) {
    from->partner = index_at(pieces, expr->span.end);
    while (pieces->items[from->partner].kind == TOKEN_CLOSE_PAREN) from->partner++;
    pieces->items[from->partner].is_branch = true;
    return &pieces->items[from->partner];
}

static void mark_expr(Pieces *pieces, const AstExpr *expr) {
    Piece *first = first_piece(pieces, expr->span);
    switch (expr->kind) {
    case AST_IT:
    case AST_NOT:
    case AST_LIST:
    case AST_MAP: first->starts_operand = true; break;
    case AST_CALL:
        if (expr->call.is_piped) first[-1].joint = JOINT_PIPE;
        break;
    case AST_IF:
        first->joint = JOINT_IF;
        link_branch(pieces, link_branch(pieces, first, expr->choice.condition), expr->choice.then);
        break;
    case AST_OR ... AST_REMAINDER: first_piece(pieces, expr->binary.operator_span)->joint = joint_of(expr->kind); break;
    default: break;
    }
}

/* A string is one piece, so what stands in its `${}` is not visited. */
static void visit_expr(Pieces *pieces, const AstExpr *expr) {
    if (!expr) return;
    add_node(pieces, NODE_EXPR + expr->kind, expr->span);
    mark_expr(pieces, expr);
    switch (expr->kind) {
    case AST_FIELD:
    case AST_MAYBE_FIELD: return visit_expr(pieces, expr->field.record);
    case AST_LAMBDA: return visit_expr(pieces, expr->lambda.body);
    case AST_NOT ... AST_UNWRAP: return visit_expr(pieces, expr->operand);
    case AST_CALL:
        vec_each (argument, expr->call.arguments) visit_expr(pieces, argument->value);
        return;
    case AST_RECORD:
        vec_each (entry, expr->entries) visit_expr(pieces, entry->value);
        return;
    case AST_LIST:
    case AST_MAP:
        vec_each (item, expr->items) visit_expr(pieces, *item);
        return;
    case AST_IF:
        visit_expr(pieces, expr->choice.condition);
        visit_expr(pieces, expr->choice.then);
        return visit_expr(pieces, expr->choice.otherwise);
    case AST_CAST: visit_expr(pieces, expr->cast.value); return visit_type(pieces, expr->cast.type);
    case AST_INDEX:
    case AST_OR ... AST_REMAINDER: visit_expr(pieces, expr->binary.left); return visit_expr(pieces, expr->binary.right);
    default: return;
    }
}

static void visit_block(Pieces *pieces, const AstBlock *block) {
    if (!block) return;
    Piece *first = first_piece(pieces, block->span);
    bool has_braces = first->kind == TOKEN_OPEN_BRACE; /* That of an `else if` has none. */
    if (has_braces) first->joint = JOINT_BODY;
    vec_each (item, block->statements) {
        const AstStatement *statement = *item;
        add_node(pieces, NODE_STATEMENT + statement->kind, statement->span);
        first_piece(pieces, statement->span)->starts_item = has_braces;
        visit_type(pieces, statement->type);
        visit_expr(pieces, statement->place);
        visit_expr(pieces, statement->value);
        visit_block(pieces, statement->body);
        visit_block(pieces, statement->otherwise);
    }
}

/* Its keywords are names too, and must not look like calls: `assert (a)`, `ttl (a)`. */
static void visit_member(Pieces *pieces, const AstMember *member) {
    add_node(pieces, NODE_MEMBER + member->kind, member->span);
    Piece *keyword = first_piece(pieces, member->span);
    keyword->starts_item = true;
    keyword[1].starts_operand = true;
    if (member->ttl) {
        Piece *ttl = first_piece(pieces, member->ttl->span);
        while (ttl[-1].kind == TOKEN_OPEN_PAREN) ttl--;
        ttl->starts_operand = true;
    }
    visit_type(pieces, member->type);
    visit_expr(pieces, member->ttl);
    visit_expr(pieces, member->value);
    visit_block(pieces, member->body);
}

static void visit_declaration(Pieces *pieces, const AstDeclaration *declaration) {
    add_node(pieces, NODE_DECLARATION + declaration->kind, declaration->span);
    vec_each (attribute, declaration->attributes) {
        first_piece(pieces, attribute->span)->starts_item = true;
        vec_each (argument, attribute->arguments) visit_expr(pieces, argument->value);
    }
    first_piece(pieces, declaration->span)->starts_item = true;
    vec_each (generic, declaration->generics) visit_type(pieces, generic->type);
    vec_each (parameter, declaration->parameters) {
        visit_type(pieces, parameter->type);
        visit_expr(pieces, parameter->default_value);
    }
    visit_type(pieces, declaration->type);
    visit_expr(pieces, declaration->value);
    visit_block(pieces, declaration->body);
    if (declaration->members.count) first_piece(pieces, declaration->members.items[0].span)[-1].joint = JOINT_BODY;
    vec_each (member, declaration->members) visit_member(pieces, member);
}

void assign_roles(Pieces *pieces, const AstFile *file) {
    vec_each (declaration, file->declarations) visit_declaration(pieces, *declaration);
}
