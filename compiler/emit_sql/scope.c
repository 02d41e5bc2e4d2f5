/* Guards and shared values: see writer.h. */
#include <string.h>

#include "compiler/emit_sql/writer.h"
#include "runtime/base/files.h"

enum { LONGEST_REPEATED = 100, MOST_NESTED_LETS = 2 };

/* Binds `name` to `value`; or, without a name, gives `outcome` if `value` holds. */
typedef struct Entry {
    Sql name, value, outcome;
} Entry;

typedef struct Scope {
    struct Scope *outer;
    Vec(Entry) entries;
    size_t let_count;
    bool is_tentative;
} Scope;

void sql_open(Writer *writer) {
    Scope *scope = DF_NEW(writer->arena, Scope);
    scope->outer = writer->scope;
    writer->scope = scope;
}

bool sql_scope_has_guards(const Writer *writer) { return writer->scope->is_tentative; }

/* A chain of conditions stays one CASE. */
static Sql write_case(Writer *writer, Sql condition, Sql then, Sql otherwise) {
    if (!otherwise.is_case) {
        otherwise = SQL(writer, otherwise.type, "CASE WHEN $1 THEN $2 ELSE $3 END", condition, then, otherwise);
    } else {
        Sql rest = {otherwise.text + strlen("CASE "), .may_fault = otherwise.may_fault};
        otherwise = SQL(writer, otherwise.type, "CASE WHEN $1 THEN $2 $3", condition, then, rest);
    }
    otherwise.is_case = !otherwise.awaits_params;
    return otherwise;
}

/* SQL has no `let`, but a lambda over a list of one does as well. */
static Sql write_let(Writer *writer, Sql name, Sql value, Sql body) {
    Sql one = sql_list(writer, type_list(writer->types, value.type), 1, &value);
    return SQL(writer, body.type, writer->dialect->first_or_null, sql_transform(writer, one, name, body));
}

static Sql wrap(Writer *writer, const Entry *first, const Entry *end, Sql result) {
    while (end-- != first)
        result = end->name.text ? write_let(writer, end->name, end->value, result)
                                : write_case(writer, end->value, end->outcome, result);
    return result;
}

/* The scope's names become fields of `holder`. */
static Sql qualify(Writer *writer, Sql value, const Table *names, Sql holder) {
    df_buffer out = {0};
    for (const char *at = value.text, *end; *at; at = end) {
        end = sql_token_end(writer, at);
        if (table_find(names, at, (size_t)(end - at))) df_buffer_printf(&out, "%s.", holder.text);
        df_buffer_append(&out, at, (size_t)(end - at));
    }
    value.text = df_arena_text(writer->arena, out.data, out.size);
    df_buffer_free(&out);
    return value;
}

/* Lets that follow each other rather than nest: a struct in a list of one gains a field at each. `first` is a let. */
static Sql write_chain(Writer *writer, const Entry *first, const Entry *end, Sql result) {
    const Dialect *dialect = writer->dialect;
    Sql holder = sql_parameter(writer, "all", result.type);
    Sql list = SQL(writer, NULL, dialect->first_let, first->name, first->value);
    Table names = {0};
    for (const Entry *guards = first + 1, *next = guards; next <= end; next++) {
        if (next != end && !next->name.text) continue;
        table_add_name(writer->arena, &names, guards[-1].name.text, writer);
        Sql body = next == end ? result : SQL(writer, result.type, dialect->next_let, next->name, next->value, holder);
        body = qualify(writer, wrap(writer, guards, next, body), &names, holder);
        if (writer->scope->is_tentative)
            body = write_case(writer, SQL(writer, writer->boolean, "$1 IS NULL", holder), sql_syntax("NULL"), body);
        list = SQL(writer, NULL, dialect->transform, list, sql_lambda(writer, holder, body));
        guards = next + 1;
    }
    return SQL(writer, result.type, dialect->first_or_null, list);
}

Sql sql_close(Writer *writer, Sql result) {
    Scope *scope = writer->scope;
    if (scope->is_tentative) result = sql_as_tentative(writer, result);
    bool is_tentative = result.is_tentative;
    if (scope->entries.count) {
        const Entry *first = scope->entries.items, *end = first + scope->entries.count, *chained = end;
        if (scope->let_count > MOST_NESTED_LETS && writer->dialect->next_let) {
            for (chained = first; !chained->name.text;) chained++;
            result = write_chain(writer, chained, end, result);
        }
        result = wrap(writer, first, chained, result);
    }
    result.is_tentative = is_tentative;
    writer->scope = scope->outer;
    return result;
}

static Sql name_value(Writer *writer, const char *name, Sql value) {
    Sql named = sql_parameter(writer, name, value.type);
    named.constant = value.constant;
    named.awaits_params = value.awaits_params;
    vec_push(writer->arena, &writer->scope->entries, (Entry){.name = named, value});
    writer->scope->let_count++;
    return named;
}

static bool is_short(Sql value) {
    bool is_short = strnlen(value.text, LONGEST_REPEATED + 1) <= LONGEST_REPEATED;
    if (is_short || value.is_column || !value.fields) return is_short || value.is_column;
    for (size_t i = 0; i < type_required(value.type)->field_count; i++)
        if (!value.fields[i].is_column) return false;
    return true;
}

Sql sql_share(Writer *writer, Sql value) { return is_short(value) ? value : name_value(writer, "v", value); }

Sql sql_bind(Writer *writer, const char *name, Sql value) {
    return is_short(value) && !value.may_fault ? value : name_value(writer, name, value);
}

static Sql write_error(Writer *writer, const char *message) {
    const char *text =
        TEXT(writer, "%s:%u: %s", df_path_name(writer->span.file->path), span_line(writer->span), message);
    Sql error = SQL(writer, NULL, writer->dialect->fault, sql_string(writer, text));
    error.may_fault = true;
    writer->fault_count++;
    return error;
}

void sql_guard(Writer *writer, Sql faults, const char *message) {
    writer->scope->is_tentative |= writer->try_depth > 0;
    Sql outcome = writer->try_depth ? sql_syntax("NULL") : write_error(writer, message);
    vec_push(writer->arena, &writer->scope->entries, (Entry){.value = faults, outcome});
}

void sql_fault(Writer *writer, const char *message) { sql_guard(writer, sql_value("true", writer->boolean), message); }

void sql_limit(Writer *writer, Sql is_beyond, const char *what) {
    Sql outcome = write_error(writer, TEXT(writer, "%s cannot %s", writer->dialect->title, what));
    vec_push(writer->arena, &writer->scope->entries, (Entry){.value = is_beyond, outcome});
}

Sql sql_raising(Writer *writer, const Type *type, const char *form, const char *faults, Sql left, Sql right) {
    if (writer->try_depth) {
        left = sql_share(writer, left);
        right = sql_share(writer, right);
        sql_guard(writer, SQL(writer, type, faults, left, right), NULL);
    }
    Sql value = SQL(writer, type, form, left, right);
    value.may_fault |= !writer->try_depth;
    writer->fault_count++;
    return value;
}

const Type *sql_tentative_type(Writer *writer, const Type *type) {
    return type->kind == TYPE_OPTIONAL ? type_record(writer->types, &(Field){"value", type}, 1) : type;
}

Sql sql_as_tentative(Writer *writer, Sql value) {
    if (value.is_tentative) return value;
    Sql boxed = value;
    if (value.type->kind == TYPE_OPTIONAL) boxed = sql_record(writer, sql_tentative_type(writer, value.type), &value);
    return (Sql){boxed.text, value.type, .is_case = boxed.is_case, .may_fault = value.may_fault, .is_tentative = true};
}

Sql sql_unbox(Writer *writer, Sql boxed, const Type *type) {
    boxed.is_tentative = false;
    boxed.type = sql_tentative_type(writer, type);
    return type->kind == TYPE_OPTIONAL ? sql_field(writer, boxed, 0) : boxed;
}

Sql sql_settle(Writer *writer, Sql value) {
    if (!value.is_tentative) return value;
    Sql shared = sql_share(writer, value);
    sql_guard(writer, SQL(writer, writer->boolean, "$1 IS NULL", shared), NULL);
    return sql_unbox(writer, shared, value.type);
}

Sql sql_choose(Writer *writer, Sql condition, Sql then, Sql otherwise) {
    if (!then.is_tentative && !otherwise.is_tentative) return write_case(writer, condition, then, otherwise);
    Sql chosen = write_case(writer, condition, sql_as_tentative(writer, then), sql_as_tentative(writer, otherwise));
    chosen.is_tentative = true;
    return sql_settle(writer, chosen);
}
