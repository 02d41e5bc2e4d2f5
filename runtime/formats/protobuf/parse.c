/* The .proto language: proto2, proto3 and editions. It takes what bears on the wire format, and passes over the rest.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/formats/protobuf/schema.h"
#include "runtime/formats/protobuf/wire.h"
#include "runtime/formats/reading.h"

enum { MOST_NESTING = 100 };

typedef struct Parser {
    proto_schema *schema;
    const char *path, *text;
    df_str token; /* Empty at the end, and after a failure. */
    df_status *status;
    proto_field usual; /* What the file's syntax and options make of a field. */
    uint32_t oneof_count;
    int depth;
} Parser;

static const char *after_space(const char *next) {
    for (;;) {
        next += strspn(next, " \t\r\n\f\v");
        const char *end = strncmp(next, "/*", 2) == 0 ? strstr(next + 2, "*/") : NULL;
        if (!end && strncmp(next, "//", 2) != 0) return next;
        next = end ? end + 2 : next + strcspn(next, "\n");
    }
}

static bool is_in_word(char byte) { return isalnum((uint8_t)byte) || byte == '_' || byte == '.'; }
static bool is_quote(char byte) { return byte == '"' || byte == '\''; }

/* A token is a string, a word or number with its dots and signs, or any other byte. */
static df_str advance(Parser *parser) {
    df_str passed = parser->token;
    if (parser->status->code) return passed;
    const char *start = after_space(passed.data + passed.size), *end = start + (*start != '\0');
    if (is_quote(*start)) {
        while (*end && *end != *start && *end != '\n') end += *end == '\\' && end[1] ? 2 : 1;
        end = *end == *start ? end + 1 : start + 1;
    } else if (is_in_word(*start) || *start == '-' || *start == '+') {
        while (is_in_word(*end) || ((*end == '-' || *end == '+') && tolower((uint8_t)end[-1]) == 'e')) end++;
    }
    parser->token = (df_str){start, (size_t)(end - start)};
    return passed;
}

static void fail_expecting(Parser *parser, const char *expected) {
    if (parser->status->code) return;
    df_arena *arena = parser->schema->arena;
    int line = 1;
    for (const char *next = parser->text; next != parser->token.data; next++) line += *next == '\n';
    df_fail(parser->status, DF_BAD_USAGE, "%s:%d: found %s, expected %s", parser->path, line,
            parser->token.size ? df_excerpt(arena, parser->token) : "the end of the file", expected);
    parser->token.size = 0;
}

static bool is(df_str token, const char *text) {
    return token.size == strlen(text) && memcmp(token.data, text, token.size) == 0;
}

static bool accept(Parser *parser, const char *text) {
    bool is_there = is(parser->token, text);
    if (is_there) advance(parser);
    return is_there;
}

static void expect(Parser *parser, const char *text) {
    if (!accept(parser, text)) fail_expecting(parser, df_arena_printf(parser->schema->arena, "`%s`", text));
}

/* True while a block goes on. */
static bool before(Parser *parser, const char *closer) {
    if (!parser->token.size) expect(parser, closer);
    return parser->token.size && !accept(parser, closer);
}

static const char *take_name(Parser *parser) {
    const char *name = "";
    do {
        if (!is_in_word(*parser->token.data)) fail_expecting(parser, "a name");
        df_str word = advance(parser);
        name = df_arena_printf(parser->schema->arena, "%s%.*s", name, (int)word.size, word.data);
    } while (parser->token.size && strlen(name) < DF_MAX_JSON_DEPTH && name[strlen(name) - 1] == '.');
    return name;
}

static bool at_string(const Parser *parser) { return parser->token.size > 1 && is_quote(*parser->token.data); }

/* Strings side by side are one. */
static df_str take_string(Parser *parser) {
    if (!at_string(parser)) fail_expecting(parser, "a string");
    df_buffer joined = {0};
    for (df_buffer_reserve(&joined, 0); at_string(parser); advance(parser))
        df_buffer_append(&joined, parser->token.data + 1, parser->token.size - 2);
    df_str text = df_proto_unescape(parser->schema->arena, (df_str){joined.data, joined.size});
    df_buffer_free(&joined);
    return text;
}

static int64_t take_number(Parser *parser, int64_t least, int64_t most) {
    char *end;
    int64_t number = strtoll(parser->token.data, &end, 0);
    if (!parser->token.size || end != parser->token.data + parser->token.size || number < least || number > most)
        fail_expecting(parser, df_arena_printf(parser->schema->arena, "a number from %lld to %lld", (long long)least,
                                               (long long)most));
    advance(parser);
    return number;
}

static void skip_block(Parser *parser) {
    expect(parser, "{");
    for (size_t depth = 1; depth && parser->token.size;) {
        df_str token = advance(parser);
        depth += (size_t)(is(token, "{") - is(token, "}"));
        if (depth && !parser->token.size) expect(parser, "}");
    }
}

static void skip_to(Parser *parser, const char *text) {
    while (parser->token.size && !is(parser->token, text)) advance(parser);
}

/* option: name '=' (constant | block) */
static void parse_option(Parser *parser, proto_field *field) {
    df_str name = parser->token, value = DF_STR("");
    skip_to(parser, "=");
    expect(parser, "=");
    if (is(parser->token, "{"))
        skip_block(parser);
    else
        value = at_string(parser) ? take_string(parser) : advance(parser);
    if (is(name, "default"))
        field->fallback = (df_str){df_arena_text(parser->schema->arena, value.data, value.size), value.size};
    if (is(name, "packed") || is(name, "features.repeated_field_encoding"))
        field->is_packed = is(value, "true") || is(value, "PACKED");
    if (is(name, "features.message_encoding") && is(value, "DELIMITED"))
        fail_expecting(parser, "no delimited encoding, which is not supported");
    if (is(name, "features.field_presence")) {
        field->has_presence = !is(value, "IMPLICIT");
        field->is_required = is(value, "LEGACY_REQUIRED");
    }
}

static void parse_options(Parser *parser, proto_field *field) {
    if (!accept(parser, "[")) return;
    do parse_option(parser, field);
    while (accept(parser, ","));
    expect(parser, "]");
}

static void parse_type_name(Parser *parser, proto_field *field) {
    field->type_name = take_name(parser);
    for (proto_kind kind = PROTO_DOUBLE; kind < PROTO_KIND_COUNT; kind++)
        if (kind != PROTO_MESSAGE && kind != PROTO_ENUM && strcmp(field->type_name, df_proto_kind_names[kind]) == 0)
            field->kind = kind;
}

/* map: '<' type ',' type '>'. It stands for a repeated message, whose name here is one that no other can have. */
static void parse_map(Parser *parser, const proto_type *owner, proto_field *field) {
    proto_field key = {.name = "key", .number = 1}, value = {.name = "value", .number = 2};
    parse_type_name(parser, &key);
    expect(parser, ",");
    parse_type_name(parser, &value);
    expect(parser, ">");
    field->kind = PROTO_NAMED;
    field->is_repeated = true;
    field->type_name =
        df_arena_printf(parser->schema->arena, "%.*s entry", (int)parser->token.size, parser->token.data);
    proto_type *entry = df_proto_add_type(parser->schema, owner->full_name, field->type_name);
    entry->is_map_entry = true;
    df_proto_add_field(parser->schema, entry, key);
    df_proto_add_field(parser->schema, entry, value);
}

/* field: label? (type | 'map' map) name '=' number options? (';' | block) */
static void parse_field(Parser *parser, proto_type *owner, uint32_t oneof) {
    proto_field field = parser->usual;
    field.oneof = oneof;
    field.is_repeated = accept(parser, "repeated");
    field.is_required = accept(parser, "required");
    field.has_presence |= accept(parser, "optional") || oneof;
    parse_type_name(parser, &field);
    if (strcmp(field.type_name, "map") == 0 && accept(parser, "<")) parse_map(parser, owner, &field);
    field.name = take_name(parser);
    expect(parser, "=");
    field.number = take_number(parser, 1, PROTO_MAX_NUMBER);
    parse_options(parser, &field);
    if (field.kind == PROTO_GROUP)
        skip_block(parser);
    else
        expect(parser, ";");
    df_proto_add_field(parser->schema, owner, field);
}

/* A statement that says nothing of the wire format. */
static bool accept_other(Parser *parser) {
    if (accept(parser, "option")) {
        parse_option(parser, &(proto_field){0});
    } else if (accept(parser, "reserved") || accept(parser, "extensions")) {
        skip_to(parser, ";");
    } else if (accept(parser, "extend") || accept(parser, "service")) {
        skip_to(parser, "{");
        skip_block(parser);
        return true;
    } else if (!is(parser->token, ";")) {
        return false;
    }
    expect(parser, ";");
    return true;
}

static void parse_enum(Parser *parser, const char *scope) {
    proto_type *type = df_proto_add_type(parser->schema, scope, take_name(parser));
    type->is_enum = true;
    for (expect(parser, "{"); before(parser, "}");) {
        if (accept_other(parser)) continue;
        proto_field value = {.name = take_name(parser)};
        expect(parser, "=");
        value.number = take_number(parser, INT32_MIN, INT32_MAX);
        parse_options(parser, &value);
        expect(parser, ";");
        df_proto_add_field(parser->schema, type, value);
    }
}

static void parse_oneof(Parser *parser, proto_type *owner) {
    uint32_t oneof = ++parser->oneof_count;
    take_name(parser);
    for (expect(parser, "{"); before(parser, "}");)
        if (!accept_other(parser)) parse_field(parser, owner, oneof);
}

static proto_type *parse_message(Parser *parser, const char *scope) {
    proto_type *type = df_proto_add_type(parser->schema, scope, take_name(parser));
    if (++parser->depth > MOST_NESTING) fail_expecting(parser, "messages that are nested less deeply");
    for (expect(parser, "{"); before(parser, "}");) {
        if (accept(parser, "message"))
            parse_message(parser, type->full_name);
        else if (accept(parser, "enum"))
            parse_enum(parser, type->full_name);
        else if (accept(parser, "oneof"))
            parse_oneof(parser, type);
        else if (!accept_other(parser))
            parse_field(parser, type, 0);
    }
    parser->depth--;
    return type;
}

/* False if the statement is not one of those that end with a semicolon. */
static bool accept_heading(Parser *parser, const char **package, df_buffer *imports) {
    if (accept(parser, "syntax") || accept(parser, "edition")) {
        expect(parser, "=");
        df_str version = take_string(parser);
        parser->usual = (proto_field){.is_packed = !is(version, "proto2"), .has_presence = !is(version, "proto3")};
    } else if (accept(parser, "package")) {
        *package = take_name(parser);
    } else if (accept(parser, "import")) {
        if (!accept(parser, "public")) accept(parser, "weak");
        const char *import = take_string(parser).data;
        df_buffer_append(imports, &import, sizeof import);
    } else if (accept(parser, "option")) {
        parse_option(parser, &parser->usual);
    } else {
        return false;
    }
    expect(parser, ";");
    return true;
}

bool df_proto_parse(proto_schema *schema, const char *path, const char *text, bool is_main, df_buffer *imports,
                    df_status *status) {
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0) text += 3;
    Parser parser = {schema, path, text, {text, 0}, status, .usual.has_presence = true};
    const char *package = "";
    for (advance(&parser); parser.token.size;) {
        if (accept(&parser, "message"))
            parse_message(&parser, package)->is_main = is_main;
        else if (accept(&parser, "enum"))
            parse_enum(&parser, package);
        else if (!accept_heading(&parser, &package, imports) && !accept_other(&parser))
            fail_expecting(&parser, "a message, an enum or another statement of a .proto file");
    }
    return !status->code;
}
