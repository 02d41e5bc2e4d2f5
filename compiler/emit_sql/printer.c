#include "compiler/emit_sql/printer.h"

#include <string.h>

#include "compiler/emit_sql/steps/steps.h"
#include "runtime/base/files.h"

static void put_indented(df_buffer *out, const char *text) {
    df_buffer_append_text(out, "  ");
    for (const char *at = text; *at; at++) {
        df_buffer_append(out, at, 1);
        if (*at == '\n') df_buffer_append_text(out, "  ");
    }
}

/* Each after those that it reads. */
static void put_parts(df_buffer *out, const Query *user, const Query *reader, size_t start) {
    vec_each (each, reader->inputs) {
        Query *part = *each;
        if (part->kind != QUERY_PART || part->last_user == user) continue;
        part->last_user = user;
        put_parts(out, user, part, start);
        df_buffer_printf(out, "%s%s AS (\n", out->size == start ? "WITH " : ", ", part->name);
        put_indented(out, part->text);
        df_buffer_append_text(out, "\n)");
    }
}

/* Nothing in a comment may end it, or look like the end of a statement. */
static void put_comment_text(df_buffer *out, const char *text) {
    for (; *text; text++)
        df_buffer_append(out, (unsigned char)*text < ' ' || strchr(";'\"`\\$", *text) ? "_" : text, 1);
}

static void put_statement(Writer *writer, df_buffer *out, const Query *query) {
    const Dialect *dialect = writer->dialect;
    Span span = query->node->declaration->span;
    df_buffer_append_text(out, "\n-- ");
    put_comment_text(
        out, TEXT(writer, "%s:%u: %s", df_path_name(span.file->path), span_line(span), query->node->declaration->name));
    if (query->kind == QUERY_STATEMENT)
        df_buffer_printf(out, "\n%s", query->before);
    else
        df_buffer_printf(out, "\n%s\n",
                         SYNTAX(writer, query->kind == QUERY_VIEW ? dialect->create_view : dialect->create_table,
                                sql_syntax(query->name)));
    size_t start = out->size;
    put_parts(out, query, query, start);
    df_buffer_printf(out, "%s%s%s;\n", out->size == start ? "" : "\n", query->text,
                     query->kind == QUERY_STATEMENT ? query->after : "");
}

/* A helper is defined before those that call it. */
static const char *needed_helpers(Writer *writer, const df_buffer *statements) {
    const char *definitions = "";
    if (!statements->data) return definitions;
    for (const Helper *helper = writer->dialect->helpers; helper->name; helper++) {
        const char *call = TEXT(writer, "%s(", helper->name);
        if (strstr(definitions, call) || memmem(statements->data, statements->size, call, strlen(call)))
            definitions = TEXT(writer, "CREATE TEMP MACRO %s%s;\n%s", helper->name, helper->definition, definitions);
    }
    return definitions;
}

void print_script(Writer *writer, df_buffer *out) {
    df_buffer statements = {0};
    vec_each (query, writer->queries)
        if ((*query)->kind != QUERY_PART) put_statement(writer, &statements, *query);
    df_buffer_printf(out, "-- Written by dflow for %s, from ", writer->dialect->title);
    put_comment_text(out, writer->request.graph->file->path);
    df_buffer_append_text(
        out, ".\n-- Timestamps and durations are microseconds. All of the input is seen, so no row is late.\n");
    df_buffer_printf(out, "%s%s", writer->dialect->settings, needed_helpers(writer, &statements));
    df_buffer_append(out, statements.data, statements.size);
    df_buffer_free(&statements);
}
