#include "runtime/formats/protobuf/schema.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <dflow/strings.h>

#include "runtime/base/files.h"

const char *const df_proto_kind_names[PROTO_KIND_COUNT] = {
    "",      "double",  "float", "int64",  "uint64", "int32",    "fixed64",  "fixed32", "bool",  "string",
    "group", "message", "bytes", "uint32", "enum",   "sfixed32", "sfixed64", "sint32",  "sint64"};

/* Always there, so that their files need not be. The three that stand for JSON are read by code of their own. */
static const char well_known[] =
    "syntax = 'proto3'; package google.protobuf;"
    "message Timestamp { int64 seconds = 1; int32 nanos = 2; } message Duration { int64 seconds = 1; int32 nanos = 2; }"
    "message DoubleValue { double value = 1; } message FloatValue { float value = 1; }"
    "message Int64Value { int64 value = 1; } message UInt64Value { uint64 value = 1; }"
    "message Int32Value { int32 value = 1; } message UInt32Value { uint32 value = 1; }"
    "message BoolValue { bool value = 1; } message StringValue { string value = 1; }"
    "message BytesValue { bytes value = 1; } message Any { string type_url = 1; bytes value = 2; }"
    "message FieldMask { repeated string paths = 1; } message Empty {} enum NullValue { NULL_VALUE = 0; }"
    "message Struct {} message Value {} message ListValue {}";

proto_type *df_proto_add_type(proto_schema *schema, const char *scope, const char *name) {
    proto_type *type = DF_NEW(schema->arena, proto_type);
    *type = (proto_type){schema->types,
                         .full_name = df_arena_printf(schema->arena, "%s%s%s", scope, *scope ? "." : "", name)};
    return schema->types = type;
}

proto_field *df_proto_add_field(proto_schema *schema, proto_type *type, proto_field field) {
    field.next = type->fields;
    return type->fields = memcpy(DF_NEW(schema->arena, proto_field), &field, sizeof field);
}

static bool is_named(const proto_type *type, const char *scope, size_t scope_size, const char *name) {
    const char *full = type->full_name;
    if (!scope_size) return strcmp(full, name) == 0;
    return strncmp(full, scope, scope_size) == 0 && full[scope_size] == '.' && strcmp(full + scope_size + 1, name) == 0;
}

const proto_type *df_proto_find(const proto_schema *schema, const char *scope, const char *name) {
    size_t size = *name == '.' ? 0 : strlen(scope);
    for (name += *name == '.';;) {
        for (const proto_type *type = schema->types; type; type = type->next)
            if (is_named(type, scope, size, name)) return type;
        if (!size) return NULL;
        while (--size && scope[size] != '.') continue;
    }
}

static uint32_t take_digits(const char **next, const char *end, int base, size_t most) {
    char digits[9] = {0};
    for (size_t i = 0; i < most && *next < end && (base == 16 ? isxdigit((uint8_t) * *next) : **next >> 3 == '0' >> 3);
         i++)
        digits[i] = *(*next)++;
    return (uint32_t)strtoul(digits, NULL, base);
}

df_str df_proto_unescape(df_arena *arena, df_str literal) {
    static const char letters[] = "abfnrtv", controls[] = "\a\b\f\n\r\t\v";
    char *text = df_arena_zeroed(arena, literal.size + 1), *to = text;
    for (const char *next = literal.data, *end = next + literal.size; next < end;) {
        char byte = *next++;
        if (byte != '\\' || next == end) {
            *to++ = byte;
        } else if (*next >> 3 == '0' >> 3) {
            *to++ = (char)take_digits(&next, end, 8, 3);
        } else if ((byte = *next++) == 'x' || byte == 'X') {
            *to++ = (char)take_digits(&next, end, 16, 2);
        } else if (byte == 'u' || byte == 'U') {
            to = df_utf8_encode(to, take_digits(&next, end, 16, byte == 'u' ? 4 : 8) % 0x110000);
        } else {
            const char *letter = byte ? strchr(letters, byte) : NULL;
            *to++ = (char)(letter ? controls[letter - letters] : byte);
        }
    }
    return (df_str){text, (size_t)(to - text)};
}

static bool read_file(df_arena *arena, const char *path, df_str *bytes) {
    df_buffer file = {0};
    bool is_read = df_read_file(path, &file);
    int cause = errno;
    *bytes = (df_str){df_arena_text(arena, file.data, file.size), file.size};
    df_buffer_free(&file);
    errno = cause;
    return is_read;
}

/* An import is relative to the root of a tree of files, which is the folder of the main file or one above it. */
static const char *locate(df_arena *arena, const char *main_file, const char *import) {
    char real[PATH_MAX];
    for (const char *folder = main_file; strcmp(folder, "/") != 0 && strcmp(folder, ".") != 0;) {
        folder = df_path_folder(arena, folder);
        if (realpath(df_path_join(arena, folder, import), real)) return df_arena_printf(arena, "%s", real);
    }
    return realpath(import, real) ? df_arena_printf(arena, "%s", real) : NULL;
}

typedef struct File {
    df_registry_schema source;
    const char *path;
    struct File *earlier;
} File;

typedef struct Loader {
    proto_schema *schema;
    const char *main_file;
    File *latest;
    df_status *status;
} Loader;

static const File *parse_file(Loader *loader, const char *name, const char *path, df_str text);

/* NULL if it is built in or missing, and after a failure. */
static const File *import_file(Loader *loader, const char *name) {
    proto_schema *schema = loader->schema;
    if (strncmp(name, "google/protobuf/", strlen("google/protobuf/")) == 0) return NULL;
    const char *path = locate(schema->arena, loader->main_file, name);
    if (!path && !schema->missing_import) schema->missing_import = name;
    if (!path) return NULL;
    for (const File *file = loader->latest; file; file = file->earlier)
        if (strcmp(file->path, path) == 0) return file;
    df_str text;
    if (read_file(schema->arena, path, &text)) return parse_file(loader, name, path, text);
    df_fail(loader->status, DF_BAD_USAGE, "cannot read the import %s: %s", path, strerror(errno));
    return NULL;
}

static const File *parse_file(Loader *loader, const char *name, const char *path, df_str text) {
    bool is_main = !loader->latest;
    File *file = DF_NEW(loader->schema->arena, File);
    *file = (File){{"PROTOBUF", name, .text = text}, path, loader->latest};
    loader->latest = file;
    df_buffer imports = {0};
    df_proto_parse(loader->schema, is_main ? name : path, text.data, is_main, &imports, loader->status);
    size_t count = imports.size / sizeof name;
    file->source.references = DF_NEW_ARRAY(loader->schema->arena, const df_registry_schema *, count);
    for (size_t i = 0; i < count && !loader->status->code; i++) {
        const File *imported = import_file(loader, ((const char **)imports.data)[i]);
        if (imported) file->source.references[file->source.reference_count++] = &imported->source;
    }
    df_buffer_free(&imports);
    return file;
}

static bool parse_with_imports(proto_schema *schema, const char *path, df_str text, df_status *status) {
    char real[PATH_MAX];
    Loader loader = {schema, df_arena_printf(schema->arena, "%s", realpath(path, real) ? real : path),
                     .status = status};
    schema->source = &parse_file(&loader, df_arena_printf(schema->arena, "%s", path), loader.main_file, text)->source;
    return !status->code;
}

bool df_proto_load(proto_schema *schema, const char *path, df_status *status) {
    df_str bytes;
    if (!read_file(schema->arena, path, &bytes))
        return df_fail(status, DF_BAD_USAGE, "cannot read the schema %s: %s", path, strerror(errno));
    df_proto_parse(schema, "", well_known, false, NULL, status);
    if (!df_path_ends_with(path, ".proto") && df_proto_read_descriptors(schema, bytes)) return true;
    if (strlen(bytes.data) != bytes.size)
        return df_fail(status, DF_BAD_USAGE, "%s is neither a .proto file nor a descriptor set", path);
    return parse_with_imports(schema, path, bytes, status);
}
