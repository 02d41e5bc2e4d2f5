/* Putting operands into forms. */
#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "compiler/emit_sql/writer.h"

enum { MOST_OPERANDS = 9, MOST_WRITTEN_BYTES = 64 << 20 };

Sql sql_refuse(Writer *writer, const Type *type, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *what = df_arena_vprintf(writer->arena, format, arguments);
    va_end(arguments);
    diag_report(writer->diags, RULE_UNSUPPORTED, writer->span, "%s cannot %s", writer->dialect->title, what);
    return (Sql){"NULL", type, .awaits_params = true};
}

Sql sql_refuse_length(Writer *writer) {
    writer->is_too_long = true;
    return sql_refuse(writer, NULL, "compute this: with its functions written out, the SQL would be too long");
}

void sql_spend(Writer *writer, size_t bytes) {
    writer->written_bytes += bytes;
    if (!writer->is_too_long && writer->written_bytes > MOST_WRITTEN_BYTES) sql_refuse_length(writer);
}

const char *sql_token_end(const Writer *writer, const char *at) {
    if (*at == '\'' || *at == writer->dialect->quote) {
        for (char quote = *at++; *at != quote; at++)
            at += *at == '\\' && quote == '\'' && writer->dialect->has_backslash_escapes;
        return at + 1;
    }
    const char *end = at;
    while (isalnum((unsigned char)*end) || *end == '_') end++;
    return end + (end == at);
}

/* Whether it has one of those bytes outside of all brackets and quotes. */
static bool has_outside(const Writer *writer, const char *text, const char *bytes) {
    int depth = 0;
    for (const char *at = text; *at; at = sql_token_end(writer, at)) {
        if (!depth && strchr(bytes, *at)) return true;
        depth += !!strchr("([{", *at) - !!strchr(")]}", *at);
    }
    return false;
}

static bool follows_any(const char *form, const char *at, const char *const *words) {
    for (; *words; words++)
        if ((size_t)(at - form) >= strlen(*words) && !memcmp(at - strlen(*words), *words, strlen(*words))) return true;
    return at == form;
}

static bool starts_with_any(const char *text, const char *const *words) {
    for (; *words; words++)
        if (!strncmp(text, *words, strlen(*words))) return true;
    return !*text;
}

/* `at` is the operand's place in the form. */
static bool needs_parentheses(const Writer *writer, const char *form, const char *at, Sql operand) {
    static const char *const openers[] = {"(", "[", ", ", ": ", "-> ", "WHEN ", "THEN ", "ELSE ", "WHERE ", NULL};
    static const char *const closers[] = {")", "]", "}", ",", " WHEN", " THEN", " ELSE", " END", " AS ", NULL};
    if (!operand.type) return false;
    bool is_postfix = at[2] == '.' || at[2] == '[';
    if (is_postfix && (has_outside(writer, operand.text, ":") || *operand.text == '{')) return true;
    if (follows_any(form, at, openers) && starts_with_any(at + 2, closers)) return false;
    return has_outside(writer, operand.text, " -");
}

static size_t count_uses(const char *form, size_t operand) {
    size_t count = 0;
    for (const char *at = form; (at = strchr(at, '$')); at += 2) count += at[1] == (char)('1' + operand);
    return count;
}

static void put_form(Writer *writer, df_buffer *out, const Type *type, const char *form, const Sql *operands) {
    size_t names = strstr(form, "$x") ? ++writer->name_count : 0;
    writer->lambda_count += names > 0;
    for (const char *at = form; *at; at++) {
        if (*at != '$') {
            df_buffer_append(out, at, 1);
            continue;
        }
        char mark = *++at;
        if (mark == '$') df_buffer_append_text(out, "$");
        if (mark == 'T') df_buffer_append_text(out, sql_type(writer, type));
        if (mark == 'x' || mark == 'y') df_buffer_printf(out, "_%c%zu", mark, names);
        if (!isdigit((unsigned char)mark)) continue;
        Sql operand = operands[mark - '1'];
        df_buffer_printf(out, needs_parentheses(writer, form, at - 1, operand) ? "(%s)" : "%s", operand.text);
    }
}

Sql sql_form(Writer *writer, const Type *type, const char *form, size_t count, const Sql *operands) {
    if (writer->is_too_long) return (Sql){"NULL", type, .awaits_params = true};
    Sql result = {.type = type}, shared[MOST_OPERANDS] = {0};
    bool is_macro = strstr(form, "dflow_"); /* Which repeats its arguments. */
    for (size_t i = 0; i < count; i++) {
        bool is_repeated = operands[i].type && count_uses(form, i) + is_macro > 1;
        shared[i] = is_repeated ? sql_share(writer, operands[i]) : operands[i];
        result.may_fault |= shared[i].may_fault;
    }
    df_buffer out = {0};
    put_form(writer, &out, type, form, shared);
    result.text = out.size ? df_arena_text(writer->arena, out.data, out.size) : "";
    sql_spend(writer, out.size);
    df_buffer_free(&out);
    return result;
}

Sql sql_parameter(Writer *writer, const char *name, const Type *type) {
    writer->lambda_count++;
    return sql_value(sql_new_name(writer, name), type);
}

Sql sql_lambda(Writer *writer, Sql parameter, Sql body) {
    return SQL(writer, NULL, writer->dialect->lambda, parameter, body);
}

Sql sql_transform(Writer *writer, Sql list, Sql parameter, Sql body) {
    const Type *item = body.is_tentative ? sql_tentative_type(writer, body.type) : body.type;
    return SQL(writer, type_list(writer->types, item), writer->dialect->transform, list,
               sql_lambda(writer, parameter, body));
}
