#include "compiler/checker/resolve.h"

#include <string.h>

#include <dflow/decimal.h>

#include "compiler/checker/constraints.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/editor.h"
#include "compiler/checker/entities.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/limits.h"
#include "compiler/checker/names.h"

static const struct BuiltinType {
    const char *name;
    TypeKind kind;
    size_t argument_count;
} BUILTIN_TYPES[] = {
    {"bool", TYPE_BOOL, 0},
    {"int", TYPE_INT, 0},
    {"float", TYPE_FLOAT, 0},
    {"decimal", TYPE_DECIMAL, 0},
    {"string", TYPE_STRING, 0},
    {"bytes", TYPE_BYTES, 0},
    {"timestamp", TYPE_TIMESTAMP, 0},
    {"duration", TYPE_DURATION, 0},
    {"json", TYPE_JSON, 0},
    {"list", TYPE_LIST, 1},
    {"map", TYPE_MAP, 2},
    {"Stream", TYPE_STREAM, 1},
    {"Table", TYPE_TABLE, 1},
    {"Keyed", TYPE_KEYED, 2},
    {"Windowed", TYPE_WINDOWED, 2},
    {"Format", TYPE_FORMAT, 0},
    {"Window", TYPE_WINDOW, 0},
    {"Sink", TYPE_SINK, 0},
    {"_Aggregates", TYPE_AGGREGATES, 0},
};

static bool is_visible(const Checker *checker, const char *name) { return name[0] != '_' || is_trusted(checker); }

void add_builtin_type_names(df_arena *arena, Words *names) {
    for (size_t i = 0; i < DF_COUNT(BUILTIN_TYPES); i++) vec_push(arena, names, BUILTIN_TYPES[i].name);
    for (size_t i = 0; CONSTRAINTS[i].name; i++) vec_push(arena, names, CONSTRAINTS[i].name);
}

const Type *instantiate_type(Checker *checker, const Type *type, const Type *const *arguments) {
    if (!type || !type_has(type, TRAIT_HAS_VARIABLE)) return type;
    if (type->kind == TYPE_VARIABLE)
        return arguments[type->scale] ? arguments[type->scale] : scalar(checker, TYPE_ERROR);
    if (type->field_count && !spend_nodes(checker, 1, checker->task->entity->ast->span))
        return scalar(checker, TYPE_ERROR);
    Field *fields = DF_NEW_ARRAY(checker->arena, Field, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        fields[i] = (Field){type->fields[i].name, instantiate_type(checker, type->fields[i].type, arguments)};
    Type shape = {.kind = type->kind, .fields = fields, .field_count = type->field_count};
    shape.item = instantiate_type(checker, type->item, arguments);
    shape.key = instantiate_type(checker, type->key, arguments);
    return type_intern(checker->types, shape);
}

/* Named types. */

static bool has_arguments(Checker *checker, const AstType *syntax, size_t count) {
    if (syntax->kind == AST_TYPE_NAMED && syntax->arguments.count == count) return true;
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, syntax->span, "`%s` takes %zu type argument%s", syntax->name.text,
                        count, count == 1 ? "" : "s");
    diag_hint(diag, "write `%s%s`", syntax->name.text, count == 0 ? "" : count == 1 ? "<T>" : "<A, B>");
    return false;
}

static const Type *resolve_decimal(Checker *checker, const AstType *syntax) {
    if (syntax->kind == AST_TYPE_SCALED && syntax->scale <= DF_DECIMAL_DIGITS)
        return type_decimal(checker->types, syntax->scale);
    Diag *diag =
        report(checker, RULE_TYPE_MISMATCH, syntax->span, "a decimal needs a scale from 0 to %d", DF_DECIMAL_DIGITS);
    diag_hint(diag, "write the number of digits after the point, as in `decimal(2)`");
    return scalar(checker, TYPE_ERROR);
}

static const Type *resolve_builtin(Checker *checker, const AstType *syntax, const struct BuiltinType *builtin) {
    if (builtin->kind == TYPE_DECIMAL) return resolve_decimal(checker, syntax);
    size_t count = builtin->argument_count;
    if (!has_arguments(checker, syntax, count)) return scalar(checker, TYPE_ERROR);
    Type shape = {.kind = builtin->kind};
    if (count == 2) {
        shape.key = resolve_data_type(checker, syntax->arguments.items[0]);
        /* The key of a stream is judged by the `keyBy` that makes it. */
        if (builtin->kind == TYPE_MAP || shape.key->kind != TYPE_VARIABLE)
            require_key(checker, shape.key, syntax->arguments.items[0]->span);
    }
    if (count) shape.item = resolve_data_type(checker, syntax->arguments.items[count - 1]);
    return type_intern(checker->types, shape);
}

static const Type *expand_alias(Checker *checker, const Entity *alias, const AstType *syntax) {
    size_t count = syntax->arguments.count, mistakes = checker->mistakes;
    const Type **arguments = DF_NEW_ARRAY(checker->arena, const Type *, count);
    for (size_t i = 0; i < count; i++) arguments[i] = resolve_data_type(checker, syntax->arguments.items[i]);
    for (size_t i = 0; i < count; i++) {
        const Type *variable = alias->signature.variables[i];
        const Type *fields = instantiate_type(checker, variable->item, arguments);
        require_constraint(checker, alias, variable, fields, arguments[i], syntax->arguments.items[i]->span);
    }
    if (alias->is_broken || checker->mistakes != mistakes) return instantiate_type(checker, alias->type, arguments);

    Entered entered = enter_expansion(checker, alias, arguments, syntax->span);
    const Type *type = resolve_type(checker, alias->ast->type);
    leave_expansion(checker, entered);
    return type;
}

static const Type *resolve_alias(Checker *checker, Entity *alias, const AstType *syntax) {
    if (!require_entity(checker, alias, syntax->span) || !has_arguments(checker, syntax, alias->ast->generics.count))
        return scalar(checker, TYPE_ERROR);
    return syntax->arguments.count ? expand_alias(checker, alias, syntax) : alias->type;
}

static const Type *resolve_named(Checker *checker, const AstType *syntax) {
    const char *name = syntax->name.text;
    const Expansion *expansion = checker->scope.expansion;
    AstFields generics = expansion ? expansion->entity->ast->generics : (AstFields){0};
    for (size_t i = 0; i < generics.count; i++) {
        if (strcmp(generics.items[i].name.text, name) != 0) continue;
        const Type *argument = has_arguments(checker, syntax, 0) ? expansion->type_arguments[i] : NULL;
        return argument ? argument : scalar(checker, TYPE_ERROR);
    }
    Entity *alias = find_alias(checker, name);
    if (alias) return resolve_alias(checker, alias, syntax);
    for (size_t i = 0; i < DF_COUNT(BUILTIN_TYPES); i++) {
        if (strcmp(BUILTIN_TYPES[i].name, name) == 0 && is_visible(checker, name))
            return resolve_builtin(checker, syntax, &BUILTIN_TYPES[i]);
    }

    df_nearest nearest = df_nearest_to_text(name);
    vec_each (generic, generics) df_nearest_offer_text(&nearest, generic->name.text);
    for (size_t i = 0; i < DF_COUNT(BUILTIN_TYPES); i++) {
        if (is_visible(checker, BUILTIN_TYPES[i].name)) df_nearest_offer_text(&nearest, BUILTIN_TYPES[i].name);
    }
    report_unknown_name(checker, syntax->name, USED_AS_TYPE, nearest);
    return scalar(checker, TYPE_ERROR);
}

/* Other types. */

static const Type *resolve_record(Checker *checker, const AstType *syntax) {
    Vec(Field) fields = {0};
    Table seen = {0};
    vec_each (field, syntax->fields) {
        const Type *type = resolve_data_type(checker, field->type);
        if (is_new_name(checker, &seen, "a field", &field->name))
            vec_push(checker->arena, &fields, (Field){field->name.text, type});
    }
    return type_record(checker->types, fields.items, fields.count);
}

static const Type *resolve_function(Checker *checker, const AstType *syntax) {
    Field *parameters = DF_NEW_ARRAY(checker->arena, Field, syntax->arguments.count);
    for (size_t i = 0; i < syntax->arguments.count; i++)
        parameters[i] = (Field){"", resolve_type(checker, syntax->arguments.items[i])};
    Type shape = {.kind = TYPE_FUNCTION, .fields = parameters, .field_count = syntax->arguments.count};
    shape.item = resolve_type(checker, syntax->inner);
    return type_intern(checker->types, shape);
}

static const Type *resolve_by_kind(Checker *checker, const AstType *syntax) {
    switch (syntax->kind) {
    case AST_TYPE_OPTIONAL: return type_optional(checker->types, resolve_data_type(checker, syntax->inner));
    case AST_TYPE_RECORD: return resolve_record(checker, syntax);
    case AST_TYPE_FUNCTION: return resolve_function(checker, syntax);
    default: return resolve_named(checker, syntax);
    }
}

const Type *resolve_type(Checker *checker, const AstType *syntax) {
    if (!descend(checker, syntax->span)) return scalar(checker, TYPE_ERROR);
    const Type *type = resolve_by_kind(checker, syntax);
    checker->depth--;
    note_type(checker, syntax, type);
    return type_is_within_limits(checker, type, syntax->span) ? type : scalar(checker, TYPE_ERROR);
}

const Type *resolve_data_type(Checker *checker, const AstType *syntax) {
    const Type *type = resolve_type(checker, syntax);
    if (type_is_data(type)) return type;
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, syntax->span, "`%s` cannot stand here: it is not a type of data",
                        name_of(checker, type));
    if (type_is_stream(type))
        diag_hint(diag, "write the type of one row, `%s`", name_of(checker, type->item));
    else
        diag_hint(diag, "it may be the type of a parameter, a result or a `let`");
    return scalar(checker, TYPE_ERROR);
}

/* Signatures. */

static const Type *resolve_variable(Checker *checker, const AstField *generic, size_t place) {
    const AstType *constraint = generic->type;
    const char *name = generic->name.text;
    if (!constraint) return type_variable(checker->types, name, place, 0, NULL);
    bool is_word = constraint->kind == AST_TYPE_NAMED && !find_alias(checker, constraint->name.text);
    df_nearest nearest = df_nearest_to_text(is_word ? constraint->name.text : "");
    for (size_t i = 0; is_word && CONSTRAINTS[i].name; i++) {
        if (!is_visible(checker, CONSTRAINTS[i].name)) continue;
        if (strcmp(CONSTRAINTS[i].name, constraint->name.text) == 0)
            return type_variable(checker->types, name, place, CONSTRAINTS[i].trait | CONSTRAINTS[i].implied, NULL);
        df_nearest_offer_text(&nearest, CONSTRAINTS[i].name);
    }
    const Type *fields = is_word ? NULL : resolve_type(checker, constraint);
    if (fields && fields->kind == TYPE_RECORD) return type_variable(checker->types, name, place, 0, fields);
    if (!fields || !type_is_error(fields)) {
        Diag *diag = report(checker, is_word ? RULE_UNKNOWN_NAME : RULE_TYPE_MISMATCH, constraint->span,
                            "%s is not a constraint", quoted(checker, constraint->span));
        if (!diag_hint_nearest(diag, &nearest)) diag_hint(diag, "write `Num`, `Ord`, `Key` or `{ field: T }`");
    }
    return scalar(checker, TYPE_ERROR);
}

void resolve_signature(Checker *checker, Entity *entity) {
    const AstDeclaration *ast = entity->ast;
    Signature *signature = &entity->signature;
    Table generics = {0}, parameters = {0};
    /* A record constraint may mention any of the variables without one, and the others before it. */
    for (int with_record = 0; with_record < 2; with_record++) {
        for (size_t i = 0; i < ast->generics.count; i++) {
            const AstField *generic = &ast->generics.items[i];
            if ((generic->type && generic->type->kind == AST_TYPE_RECORD) == with_record)
                signature->variables[i] = resolve_variable(checker, generic, i);
        }
    }
    vec_each (generic, ast->generics) is_new_name(checker, &generics, "a type parameter", &generic->name);

    signature->parameters = DF_NEW_ARRAY(checker->arena, const Type *, ast->parameters.count);
    for (size_t i = 0; i < ast->parameters.count; i++) {
        is_new_name(checker, &parameters, "a parameter", &ast->parameters.items[i].name);
        signature->parameters[i] = resolve_type(checker, ast->parameters.items[i].type);
    }
    if (ast->type && ast->kind != AST_ALIAS) signature->result = resolve_type(checker, ast->type);
}
