#include "compiler/lsp/workspace.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "runtime/base/files.h"
#include "runtime/base/url.h"

/* Documents. */

Document *workspace_find(const Workspace *workspace, const char *uri) {
    Document *document = workspace->documents;
    while (document && strcmp(document->uri, uri) != 0) document = document->next;
    return document;
}

Document *workspace_open(Workspace *workspace, const char *uri) {
    Document *document = workspace_find(workspace, uri);
    if (document) return document;
    df_arena arena = {0};
    document = DF_NEW(&arena, Document);
    document->uri = df_arena_text(&arena, uri, strlen(uri));
    document->path = uri_path(&arena, uri);
    if (!document->path) document->path = document->uri;
    document->arena = arena;
    document->next = workspace->documents;
    return workspace->documents = document;
}

void workspace_close(Workspace *workspace, Document *document) {
    Document **link = &workspace->documents;
    while (*link != document) link = &(*link)->next;
    *link = document->next;
    df_buffer_free(&document->text);
    df_buffer_free(&document->findings);
    df_arena arena = document->arena;
    df_arena_free(&arena);
}

Workspace workspace_with(df_arena *arena, Workspace workspace, const SourceFile *file, const df_buffer *text) {
    Document *document = DF_NEW(arena, Document);
    *document = (Document){.next = workspace.documents, .uri = "", .path = file->path};
    document->text = (df_buffer){.data = df_arena_text(arena, text->data, text->size), .size = text->size};
    workspace.documents = document;
    return workspace;
}

/* Files. */

/* The same for every way to write the path, even of a file that was never saved. */
static const char *real_path_of(df_arena *arena, const char *path) {
    char real[PATH_MAX];
    if (realpath(path, real)) return df_arena_text(arena, real, strlen(real));
    if (path[0] != '/' || !realpath(df_path_folder(arena, path), real)) return path;
    return df_path_join(arena, real, df_path_name(path));
}

static const Document *find_by_real_path(df_arena *arena, const Workspace *workspace, const char *real_path) {
    const Document *document = workspace->documents;
    while (document && strcmp(real_path_of(arena, document->path), real_path) != 0) document = document->next;
    return document;
}

const Document *workspace_document_of(df_arena *arena, const Workspace *workspace, const SourceFile *file) {
    return find_by_real_path(arena, workspace, file->real_path);
}

const SourceFile *document_source(df_arena *arena, const Document *document) {
    const df_buffer *text = &document->text;
    SourceFile *source = source_from_text(arena, document->path, text->size ? text->data : "", text->size);
    source->real_path = real_path_of(arena, document->path);
    source->is_in_editor = true;
    return source;
}

static const SourceFile *read_open(const void *workspace, df_arena *arena, const char *path) {
    const Document *document = find_by_real_path(arena, workspace, real_path_of(arena, path));
    return document ? document_source(arena, document) : NULL;
}

const SourceFile *workspace_read(df_arena *arena, const Workspace *workspace, const char *path) {
    const SourceFile *source = read_open(workspace, arena, path);
    struct stat facts;
    return source || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) ? source : source_load(arena, path);
}

Editor workspace_editor(const Workspace *workspace) {
    return (Editor){.find_unsaved = read_open, .context = workspace};
}

/* URIs. */

const char *uri_path(df_arena *arena, const char *uri) {
    if (strncasecmp(uri, "file:", strlen("file:")) != 0) return NULL;
    const char *next = uri + strlen("file:");
    if (strncmp(next, "//localhost/", strlen("//localhost/")) == 0)
        next += strlen("//localhost");
    else if (strncmp(next, "//", 2) == 0)
        next += 2;
    if (*next != '/') return NULL;
    char *path = df_arena_bytes(arena, strlen(next) + 1), *end = path;
    for (; *next; end++) {
        bool is_escape = *next == '%' && isxdigit((unsigned char)next[1]) && isxdigit((unsigned char)next[2]);
        *end = (char)(is_escape ? strtol((char[]){next[1], next[2], '\0'}, NULL, 16) : *next);
        if (!*end) return NULL;
        next += is_escape ? 3 : 1;
    }
    *end = '\0';
    return path;
}

const char *uri_json(df_arena *arena, const Workspace *workspace, const SourceFile *file) {
    const Document *document = workspace_document_of(arena, workspace, file);
    if (document) return json_quote(arena, document->uri);
    return df_arena_printf(arena, "\"file://%s\"", df_url_escape(arena, file->real_path, true));
}

/* Positions. */

/* The UTF-16 units of the character that starts with this byte; none if it starts none. */
static uint32_t units_of(char byte) { return (byte & 0xC0) == 0x80 ? 0 : (byte & 0xF8) == 0xF0 ? 2 : 1; }

/* A byte order mark has a position if the editor sent it. One on disk, the editor takes off when it loads the file. */
static uint32_t units_before_line(const SourceFile *file, size_t line) {
    return line == 0 && file->has_byte_order_mark && file->is_in_editor;
}

bool position_offset(const SourceFile *file, Json position, uint32_t *offset) {
    int64_t line, character;
    if (!json_integer(json_at(position, "line"), &line) || !json_integer(json_at(position, "character"), &character) ||
        line < 0 || character < 0)
        return false;
    *offset = (uint32_t)file->size;
    if ((size_t)line >= file->line_starts.count) return true;
    Span whole = span_whole_line((Span){file, file->line_starts.items[line], file->line_starts.items[line]});
    int64_t units = units_before_line(file, (size_t)line);
    for (*offset = whole.start; *offset < whole.end; ++*offset) {
        uint32_t more = units_of(file->text[*offset]);
        if (more && units + more > character) break;
        units += more;
    }
    return true;
}

static const char *position_json(df_arena *arena, Span place) {
    const SourceFile *file = place.file;
    uint32_t line = span_line(place) - 1, units = units_before_line(file, line);
    for (uint32_t at = file->line_starts.items[line]; at < place.start; at++) units += units_of(file->text[at]);
    return df_arena_printf(arena, "{\"line\":%u,\"character\":%u}", line, units);
}

const char *range_json(df_arena *arena, Span span) {
    return df_arena_printf(arena, "{\"start\":%s,\"end\":%s}", position_json(arena, span),
                           position_json(arena, span_after(span)));
}

const char *location_json(df_arena *arena, const Workspace *workspace, Span span) {
    return df_arena_printf(arena, "{\"uri\":%s,\"range\":%s}", uri_json(arena, workspace, span.file),
                           range_json(arena, span));
}
