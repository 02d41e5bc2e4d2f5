#include "runtime/formats/avro/schema.h"

#include <string.h>

#include <dflow/hash.h>
#include <dflow/table.h>

#include "runtime/formats/json/members.h"

enum { MOST_NAMES = 5000, MOST_NAME_BYTES = 4096, DURATION_BYTES = 12 };

static const char *const kind_names[] = {"null",   "boolean", "int",  "long",  "float", "double", "bytes",
                                         "string", "record",  "enum", "fixed", "array", "map",    "union"};

typedef struct Named {
    uint64_t hash;
    const avro_schema *schema;
} Named;

typedef struct Parser {
    df_reading *reading;
    df_arena *arena;
    df_table named; /* Of Named. */
    size_t definition_count;
    df_buffer full_name;
} Parser;

typedef struct Attributes {
    df_str type, name, space, fields, symbols, items, values, size, logical, connect, precision, scale;
} Attributes;

static const avro_schema *parse(Parser *parser, df_str json, const char *space);

static void *refuse(Parser *parser, const char *problem, df_str json) {
    df_reading_fail(parser->reading, "%s: %s", problem, df_excerpt(parser->arena, json));
    return NULL;
}

static avro_schema *new_schema(Parser *parser, avro_kind kind) {
    avro_schema *schema = DF_NEW(parser->arena, avro_schema);
    schema->kind = kind;
    return schema;
}

/* AVRO_UNION, which has no name, for any other word. */
static avro_kind kind_named(df_str json) {
    avro_kind kind = df_json_is(json, "error") ? AVRO_RECORD : AVRO_NULL;
    if (kind == AVRO_NULL)
        while (kind < AVRO_UNION && !df_json_is(json, kind_names[kind])) kind++;
    return kind;
}

/* It lasts until the next call, and has a zero byte after it. */
static df_str qualified(Parser *parser, const char *name, const char *space) {
    if (strchr(name, '.')) space = "";
    parser->full_name.size = 0;
    df_buffer_printf(&parser->full_name, "%s%s%s", space, *space ? "." : "", name);
    return (df_str){parser->full_name.data, parser->full_name.size};
}

static bool has_name(const void *named, const void *full_name) {
    return strcmp(((const Named *)named)->schema->full_name, full_name) == 0;
}

static Named *find_named(const Parser *parser, df_str full_name) {
    return df_table_find(&parser->named, sizeof(Named), df_hash_str(full_name), has_name, full_name.data);
}

/* The latest definition wins, since some writers repeat one. */
static void define(Parser *parser, avro_schema *schema, df_str full_name) {
    Named *named = find_named(parser, full_name);
    if (!named) named = df_table_add(&parser->named, sizeof *named, df_hash_str(full_name));
    schema->full_name = df_arena_text(parser->arena, full_name.data, full_name.size);
    named->schema = schema;
}

static const avro_schema *parse_name(Parser *parser, df_str json, const char *space) {
    avro_kind kind = kind_named(json);
    if (kind <= AVRO_STRING) return new_schema(parser, kind);
    const char *name = df_json_as_text(parser->arena, json);
    if (!name) return refuse(parser, "this is not a type", json);
    const Named *named = find_named(parser, qualified(parser, name, space));
    if (!named) named = find_named(parser, qualified(parser, name, ""));
    return named ? named->schema : refuse(parser, "no type has this name", (df_str){name, strlen(name)});
}

static bool parse_member(Parser *parser, avro_kind owner, df_str json, const char *space, avro_member *member) {
    struct {
        df_str name, type, fallback, aliases;
    } field;
    DF_JSON_PICK(json, field, "name", "type", "default", "aliases");
    if (owner == AVRO_UNION) {
        member->schema = parse(parser, json, space);
        return member->schema &&
               (member->schema->kind != AVRO_UNION || refuse(parser, "a union cannot hold a union", json));
    }
    df_str name = owner == AVRO_ENUM ? json : field.name;
    if (!df_json_opens(name, '"') || !df_json_unquote(parser->arena, name, &member->name))
        return refuse(parser, "this needs a name", json);
    if (owner == AVRO_ENUM) return true;
    member->fallback = field.fallback;
    member->aliases = field.aliases;
    return (member->schema = parse(parser, field.type, space)) || df_reading_in_field(parser->reading, member->name);
}

static const avro_schema *parse_members(Parser *parser, avro_schema *schema, df_str array, const char *space) {
    if (!df_json_opens(array, '[')) return refuse(parser, "a list of fields or symbols is missing", array);
    schema->members = DF_NEW_ARRAY(parser->arena, avro_member, df_json_count_items(array));
    df_json_cursor cursor = df_json_items(array);
    for (df_str item; df_json_next_item(&cursor, &item);)
        if (!parse_member(parser, schema->kind, item, space, &schema->members[schema->member_count++])) return NULL;
    return schema;
}

static const avro_schema *parse_named(Parser *parser, avro_schema *schema, const Attributes *given, df_str json,
                                      const char *space) {
    const char *name = df_json_as_text(parser->arena, given->name);
    const char *own_space = df_json_as_text(parser->arena, given->space);
    if (!name) return refuse(parser, "this needs a name", json);
    if (++parser->definition_count > MOST_NAMES)
        return refuse(parser, "this is past the limit of 5000 named types", json);
    df_str full_name = qualified(parser, name, own_space ? own_space : space);
    if (full_name.size > MOST_NAME_BYTES)
        return refuse(parser, "this name is longer than the limit of 4 KiB", full_name);
    define(parser, schema, full_name);
    if (schema->kind == AVRO_FIXED)
        return df_json_as_count(given->size) >= 0 ? schema : refuse(parser, "this needs a size", json);
    const char *dot = strrchr(schema->full_name, '.');
    space = df_arena_text(parser->arena, schema->full_name, dot ? (size_t)(dot - schema->full_name) : 0);
    return parse_members(parser, schema, schema->kind == AVRO_RECORD ? given->fields : given->symbols, space);
}

/* A logical type that is unknown or invalid is ignored, as the specification asks. */
static void note_logical_type(Parser *parser, avro_schema *schema, const Attributes *given) {
    schema->logical_name = df_json_as_text(parser->arena, given->logical.size ? given->logical : given->connect);
    bool is_fixed = schema->kind == AVRO_FIXED;
    if (is_fixed) schema->size = (size_t)df_json_as_count(given->size);
    if (schema->kind == AVRO_INT || schema->kind == AVRO_LONG) schema->measure = df_measure_named(schema->logical_name);
    schema->precision = (int)df_json_as_count(given->precision);
    schema->scale = given->scale.size ? (int)df_json_as_count(given->scale) : 0;
    bool has_digits = schema->precision > 0 && schema->scale >= 0 && schema->scale <= schema->precision;
    if ((is_fixed || schema->kind == AVRO_BYTES) && has_digits && df_json_is(given->logical, "decimal"))
        schema->meaning = AVRO_DECIMAL;
    if (schema->size == DF_UUID_BYTES && df_json_is(given->logical, "uuid")) schema->meaning = AVRO_UUID;
    if (schema->size == DURATION_BYTES && df_json_is(given->logical, "duration")) schema->meaning = AVRO_DURATION;
}

static const avro_schema *parse(Parser *parser, df_str json, const char *space) {
    if (df_json_opens(json, '[')) return parse_members(parser, new_schema(parser, AVRO_UNION), json, space);
    if (!df_json_opens(json, '{')) return parse_name(parser, json, space);
    Attributes given;
    DF_JSON_PICK(json, given, "type", "name", "namespace", "fields", "symbols", "items", "values", "size",
                 "logicalType", "connect.name", "precision", "scale");
    avro_kind kind = kind_named(given.type);
    if (kind == AVRO_UNION) return parse(parser, given.type, space);
    avro_schema *schema = new_schema(parser, kind);
    note_logical_type(parser, schema, &given);
    if (kind <= AVRO_STRING) return schema;
    if (kind <= AVRO_FIXED) return parse_named(parser, schema, &given, json, space);
    schema->item = parse(parser, kind == AVRO_ARRAY ? given.items : given.values, space);
    return schema->item ? schema : NULL;
}

const avro_schema *df_avro_parse(df_reading *reading, const df_str *texts, size_t count) {
    Parser parser = {reading, .arena = reading->arena};
    const avro_schema *schema = NULL;
    for (size_t i = 0; i < count && (schema || !i); i++) {
        const char *problem = "it is longer than the limit of 4 MiB";
        df_str json =
            texts[i].size > AVRO_MAX_SCHEMA_BYTES ? DF_STR("") : df_json_whole(parser.arena, texts[i], &problem);
        if (!json.size) df_reading_fail(reading, "%s", problem);
        schema = json.size ? parse(&parser, json, "") : NULL;
    }
    df_table_free(&parser.named);
    df_buffer_free(&parser.full_name);
    return schema;
}

const char *df_avro_phrase(df_arena *arena, const avro_schema *schema) {
    const char *kind = kind_names[schema->kind];
    bool is_logical = schema->meaning != AVRO_PLAIN || schema->measure.nanoseconds;
    return is_logical ? df_arena_printf(arena, "`%s` (%s)", kind, schema->logical_name)
                      : df_arena_printf(arena, "`%s`", kind);
}

const avro_member *df_avro_member(const avro_schema *schema, df_str name) {
    for (size_t i = 0; i < schema->member_count; i++)
        if (df_str_equal(schema->members[i].name, name)) return &schema->members[i];
    return NULL;
}
