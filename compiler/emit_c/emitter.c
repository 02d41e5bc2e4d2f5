#include "compiler/emit_c/writer.h"

#include <assert.h>
#include <stdarg.h>
#include <string.h>

enum { INDENT = 4, DEEPEST_INDENT = 20, WIDTH = 120 };

#define FORMATTED(out, format)                                               \
    ({                                                                       \
        va_list arguments;                                                   \
        va_start(arguments, format);                                         \
        char *formatted = df_arena_vprintf((out)->arena, format, arguments); \
        va_end(arguments);                                                   \
        formatted;                                                           \
    })

Emitter *emitter_new(df_arena *arena, const Graph *graph) {
    Emitter *out = DF_NEW(arena, Emitter);
    *out = (Emitter){.arena = arena, .graph = graph, .folder = folder_new(arena, graph->types)};
    emit_include(out, "dflow/expression.h");
    return out;
}

df_arena *emitter_arena(Emitter *out) { return out->arena; }
IrFunctions emitter_externs(Emitter *out) { return out->externs; }

void **emitter_memory(Emitter *out, const char *topic, const void *subject) {
    char key[sizeof subject + 32];
    size_t size = sizeof subject + strlen(topic);
    assert(size <= sizeof key);
    memcpy(key, &subject, sizeof subject);
    memcpy(key + sizeof subject, topic, size - sizeof subject);
    void **place = table_find(&out->memory, key, size);
    if (place) return place;
    place = DF_NEW(out->arena, void *);
    table_add(out->arena, &out->memory, df_arena_text(out->arena, key, size), size, place);
    return place;
}

void emit_include(Emitter *out, const char *header) {
    vec_each (included, out->includes)
        if (strcmp(*included, header) == 0) return;
    vec_push(out->arena, &out->includes, header);
}

void emit_begin_helper(Emitter *out, const char *name) {
    Definition *definition = DF_NEW(out->arena, Definition);
    *definition = (Definition){out->current, name, .cursor = &definition->head, .fault = {.name = "fault"}};
    out->current = definition;
}

void emit_begin(Emitter *out) { emit_begin_helper(out, NULL); }

/* From the last to the first, since one may be all that reads another. */
static void drop_unread_declarations(Emitter *out, const Definition *definition) {
    for (size_t i = definition->variables.count; i--;) {
        const Variable *variable = &definition->variables.items[i];
        if (!variable->is_on_demand) continue;
        Table read = {0};
        collect_mentions(out->arena, definition, &read);
        if (!table_find_name(&read, variable->name)) variable->declaration->text = NULL;
    }
}

void emit_end(Emitter *out) {
    Definition *definition = out->current;
    drop_unread_declarations(out, definition);
    Table read = {0};
    if (definition->variables.count) collect_mentions(out->arena, definition, &read);
    vec_each (variable, definition->variables) {
        if (variable->is_on_demand || table_find_name(&read, variable->name)) continue;
        emit_seek(out, variable->declaration);
        emit_line(out, "(void)%s;", variable->name);
    }
    vec_push(out->arena, &out->finished, definition);
    out->current = definition->outer;
}

static void add_line(Emitter *out, bool closes, const char *text, bool opens) {
    Line *line = DF_NEW(out->arena, Line), *before = emit_seek(out, line);
    *line = (Line){before->next, text, closes, opens};
    before->next = line;
}

const char *c_text(Emitter *out, const char *format, ...) { return FORMATTED(out, format); }
void emit_line(Emitter *out, const char *format, ...) { add_line(out, false, FORMATTED(out, format), false); }
void emit_close(Emitter *out, const char *suffix) { add_line(out, true, c_text(out, "}%s", suffix), false); }

void emit_open(Emitter *out, const char *format, ...) {
    const char *head = FORMATTED(out, format);
    add_line(out, false, *head ? c_text(out, "%s {", head) : "{", true);
}

void emit_reopen(Emitter *out, const char *format, ...) {
    add_line(out, true, c_text(out, "} %s {", FORMATTED(out, format)), true);
}

void emit_declared(Emitter *out, const char *name) {
    vec_push(out->arena, &out->current->variables, (Variable){name, emit_mark(out), false});
}

void emit_if_used(Emitter *out, const char *name, const char *declaration) {
    emit_line(out, "%s", declaration);
    vec_push(out->arena, &out->current->variables, (Variable){name, emit_mark(out), true});
}

/* Compilers warn of U+202A to U+2069 in comments, since some of them turn text around. */
static bool is_directional(const char *text) { return text[0] == '\xe2' && (text[1] == '\x80' || text[1] == '\x81'); }

void emit_comment(Emitter *out, const char *format, ...) {
    char *text = FORMATTED(out, format);
    for (char *at = text; *at; at++) {
        if (is_directional(at) && at[2]) memset(at, '.', 3);
        if ((unsigned char)*at < ' ') *at = ' ';
        if ((at[0] == '*' && at[1] == '/') || (at[0] == '/' && at[1] == '*') || (at[0] == '?' && at[1] == '?'))
            at[1] = '_';
    }
    emit_line(out, "/* %s */", text);
}

void emit_origin(Emitter *out, Span span) {
    if (!span.file || span.file->is_library) return;
    emit_line(out, "#line %u %s", span_line(span), c_string(out, span.file->path, strlen(span.file->path)));
    out->current->has_origin = true;
}

const char *c_string(Emitter *out, const char *bytes, size_t size) {
    static const char escaped[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    char *literal = df_arena_bytes(out->arena, 4 * size + 3), *to = literal;
    *to++ = '"';
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        const char *escape = memchr(escaped, byte, sizeof escaped - 1);
        bool ends_trigraph_mark = byte == '?' && i && bytes[i - 1] == '?';
        if (escape || ends_trigraph_mark) {
            *to++ = '\\';
            *to++ = *(escape ? &letters[escape - escaped] : "?");
        } else if (byte < ' ' || byte > '~') {
            *to++ = '\\';
            for (int shift = 6; shift >= 0; shift -= 3) *to++ = (char)('0' + (byte >> shift & 7));
        } else {
            *to++ = (char)byte;
        }
    }
    memcpy(to, "\"", 2);
    return literal;
}

const char *c_place(Emitter *out, Span span) {
    const char *place = span_place(emitter_arena(out), span);
    return c_string(out, place, strlen(place));
}

const char *c_bare(Emitter *out, const char *expression) {
    if (*expression != '(') return expression;
    const char *at = expression;
    int depth = 0;
    do {
        depth += (*at == '(') - (*at == ')');
        at = *at == '"' ? skip_literal(at) : at + 1;
    } while (depth);
    return *at ? expression : df_arena_text(out->arena, expression + 1, (size_t)(at - expression) - 2);
}

/* The file being put together. */
typedef struct Page {
    df_buffer *text;
    size_t line_count;
} Page;

static void print_line(Page *page, int depth, const char *text, size_t size) {
    size_t margin = size ? INDENT * (size_t)(depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT) : 0;
    memset(df_buffer_extend(page->text, margin), ' ', margin);
    df_buffer_append(page->text, text, size);
    df_buffer_append_text(page->text, "\n");
    page->line_count++;
    for (size_t i = 0; i < size; i++) page->line_count += text[i] == '\n';
}

/* Where to end a line of code that has `room` columns: the last space that fits after a comma, `&&` or `||`. */
static const char *find_break(const char *text, ptrdiff_t room) {
    const char *best = NULL, *at = text;
    for (; *at && !(best && at - text > room); at = *at == '"' || *at == '\'' ? skip_literal(at) : at + 1) {
        if (at[0] == '/' && at[1] == '*') return at + strlen(at);
        if (*at == ' ' && at - text > 2 && (at[-1] == ',' || (at[-1] == at[-2] && strchr("&|", at[-1])))) best = at;
    }
    return best && at - text > room ? best : at;
}

static void print_code(Page *page, int depth, const char *text) {
    for (int indent = depth;; indent = depth + 2) {
        const char *end = find_break(text, WIDTH - INDENT * indent);
        print_line(page, indent, text, (size_t)(end - text));
        if (!*end) return;
        text = end + 1;
    }
}

static void print_definition(Page *page, const Definition *definition) {
    print_line(page, 0, "", 0);
    int depth = 0;
    for (const Line *line = definition->head.next; line; line = line->next) {
        if (!line->text) continue;
        depth -= line->closes;
        size_t name_size = strcspn(line->text, " :");
        bool is_label = depth && line->text[name_size] == ':';
        if (line->text[0] == '#')
            print_line(page, 0, line->text, strlen(line->text));
        else
            print_code(page, depth - is_label, line->text);
        depth += line->opens;
    }
    if (!definition->has_origin) return;
    page->line_count++;
    df_buffer_printf(page->text, "#line %zu __BASE_FILE__\n", page->line_count + 1);
}

/* A helper stands above all that use it, so one pass from the bottom finds those that nothing needs. */
static void drop_unused_helpers(Emitter *out) {
    Table mentioned = {0};
    for (size_t i = out->finished.count; i--;) {
        Definition *definition = out->finished.items[i];
        definition->is_dropped = definition->helper && !table_find_name(&mentioned, definition->helper);
        if (!definition->is_dropped) collect_mentions(out->arena, definition, &mentioned);
    }
}

void emitter_finish(Emitter *out, df_buffer *text) {
    assert(!out->current);
    drop_unused_helpers(out);
    Page page = {.text = text};
    print_code(&page, 0, "/* Written by dflow. Change the pipeline, not this file. */");
    vec_each (header, out->includes) print_code(&page, 0, c_text(out, "#include <%s>", *header));
    vec_each (definition, out->finished)
        if (!(*definition)->is_dropped) print_definition(&page, *definition);
}
