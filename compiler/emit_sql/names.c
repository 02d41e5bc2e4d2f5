/* The names of fields and types. */
#include <ctype.h>
#include <string.h>

#include "compiler/emit_sql/writer.h"

/* What either engine reserves, or takes for a function without arguments. */
static const char keywords[] =
    "all analyse analyze and anti any array as asc asof asymmetric at authorization between binary both by case cast "
    "check cluster collate collation column columns concurrently constraint create cross cube current_catalog "
    "current_date current_role current_schema current_time current_timestamp current_user default deferrable desc "
    "describe distinct distribute div do else end escape except exists extract false fetch filter for foreign freeze "
    "from full generated glob grant group grouping having ilike in initially inner intersect interval into is isnull "
    "join lambda lateral leading left like limit localtime localtimestamp map minus natural not notnull null offset on "
    "only or order outer over overlaps partition pivot pivot_longer pivot_wider placing position positional precision "
    "primary qualify recursive references returning right rollup row select semi session_user show similar some sort "
    "struct summarize symmetric table tablesample then time timestamp to trailing true try_cast union unique unknown "
    "unpack unpivot user using values variadic verbose when where window with";

static bool is_word_byte(char byte) { return isalnum((unsigned char)byte) || byte == '_'; }

const char *join_words(Writer *writer, Words words, const char *separator) {
    df_buffer joined = {0};
    vec_each (word, words) df_buffer_printf(&joined, "%s%s", word == words.items ? "" : separator, *word);
    const char *text = joined.size ? df_arena_text(writer->arena, joined.data, joined.size) : "";
    df_buffer_free(&joined);
    return text;
}

const char *sql_identifier(Writer *writer, const char *name) {
    bool is_plain = *name && !isdigit((unsigned char)*name) && !words_include(keywords, name, strlen(name));
    for (const char *at = name; *at; at++) is_plain &= is_word_byte(*at);
    if (is_plain) return name;
    char quote = writer->dialect->quote, *quoted = df_arena_bytes(writer->arena, 2 * strlen(name) + 3), *to = quoted;
    *to++ = quote;
    for (const char *at = name; *at; *to++ = *at++)
        if (*at == quote) *to++ = quote;
    *to++ = quote;
    *to = '\0';
    return quoted;
}

/* Spark's shell ends statements and puts in variables without regard to backquotes, which have no escapes. */
static bool misleads_shell(const Writer *writer, const char *name) {
    return writer->dialect->has_backslash_escapes &&
           (strpbrk(name, ";'\"\\") || strstr(name, "${") || strstr(name, "--") || strstr(name, "/*"));
}

const char *sql_column_in_file(Writer *writer, const Type *record, size_t field) {
    const char *name = record->fields[field].name;
    if (misleads_shell(writer, name))
        sql_refuse(writer, NULL, "name a column `%s`, in a script that stands alone", name);
    for (size_t i = 0; i < field; i++)
        if (!strcasecmp(record->fields[i].name, name))
            sql_refuse(writer, NULL, "tell `%s` from `%s`, in a script that stands alone", name,
                       record->fields[i].name);
    return sql_identifier(writer, name);
}

static char *as_word(df_arena *arena, const char *name) {
    char *word = df_arena_printf(arena, "%s%s", isalpha((unsigned char)*name) ? "" : "f", name);
    for (char *at = word; *at; at++)
        if (!is_word_byte(*at)) *at = '_';
    return word;
}

const char *sql_plain_name(df_arena *arena, const char *name) {
    char *word = as_word(arena, name);
    for (char *at = word; *at; at++) *at = (char)tolower((unsigned char)*at);
    return word;
}

const char *sql_new_name(Writer *writer, const char *stem) {
    return TEXT(writer, "_%s_%zu", sql_plain_name(writer->arena, stem), ++writer->name_count);
}

Words sql_field_names(df_arena *arena, const Type *record) {
    Words names = {0};
    Table taken = {0};
    for (size_t i = 0; i < record->field_count; i++) {
        char *name = as_word(arena, record->fields[i].name);
        while (table_find_name(&taken, sql_plain_name(arena, name))) name = df_arena_printf(arena, "%s_%zu", name, i);
        table_add_name(arena, &taken, sql_plain_name(arena, name), name);
        vec_push(arena, &names, name);
    }
    return names;
}

const char *sql_field_name(Writer *writer, const Type *record, size_t field) {
    Words *names = table_find(&writer->field_names, &record->id, sizeof record->id);
    if (!names) {
        names = DF_NEW(writer->arena, Words);
        *names = sql_field_names(writer->arena, record);
        table_add(writer->arena, &writer->field_names, &record->id, sizeof record->id, names);
    }
    return names->items[field];
}

const Type *sql_item_type(Writer *writer, const Type *collection) {
    collection = type_required(collection);
    return collection->kind == TYPE_MAP ? map_entry_type(writer->types, collection) : collection->item;
}

const Type *sql_record_type(Writer *writer, size_t count, const Sql *fields, const char *const *names) {
    Field *typed = DF_NEW_ARRAY(writer->arena, Field, count);
    for (size_t i = 0; i < count; i++) typed[i] = (Field){names ? names[i] : TEXT(writer, "f%zu", i), fields[i].type};
    return type_record(writer->types, typed, count);
}

static const char *spell_type(Writer *writer, const Type *type, bool has_decimals);

static const char *spell_record(Writer *writer, const Type *record, bool has_decimals) {
    const char *form = writer->dialect->struct_field_type;
    Words fields = {0};
    for (size_t i = 0; i < record->field_count; i++) {
        Sql name = sql_syntax(sql_identifier(writer, sql_field_name(writer, record, i)));
        Sql type = sql_syntax(spell_type(writer, record->fields[i].type, has_decimals));
        vec_push(writer->arena, &fields, SYNTAX(writer, form, name, type));
    }
    if (!fields.count) vec_push(writer->arena, &fields, SYNTAX(writer, form, sql_syntax("_"), sql_syntax("BOOLEAN")));
    return SYNTAX(writer, writer->dialect->struct_type, sql_syntax(join_words(writer, fields, ", ")));
}

static const char *spell_type(Writer *writer, const Type *type, bool has_decimals) {
    switch (type->kind) {
    case TYPE_BOOL: return "BOOLEAN";
    case TYPE_INT:
    case TYPE_TIMESTAMP:
    case TYPE_DURATION: return "BIGINT";
    case TYPE_FLOAT: return "DOUBLE";
    case TYPE_DECIMAL: return has_decimals ? TEXT(writer, "DECIMAL(38,%d)", type->scale) : writer->dialect->string_type;
    case TYPE_OPTIONAL: return spell_type(writer, type->item, has_decimals);
    case TYPE_LIST:
    case TYPE_MAP:
        return SYNTAX(writer, writer->dialect->list_type,
                      sql_syntax(spell_type(writer, sql_item_type(writer, type), has_decimals)));
    case TYPE_RECORD: return spell_record(writer, type, has_decimals);
    default: return writer->dialect->string_type;
    }
}

const char *sql_type(Writer *writer, const Type *type) { return spell_type(writer, type, true); }
const char *sql_type_without_decimals(Writer *writer, const Type *type) { return spell_type(writer, type, false); }
