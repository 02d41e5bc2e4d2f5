#include "compiler/lsp/workspace.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

static const Document *find_by_real_path(df_arena *arena, const Workspace *workspace, const char *real_path) {
    const Document *document = workspace->documents;
    while (document && strcmp(real_path_of(arena, document->path), real_path) != 0) document = document->next;
    return document;
}

/* A file may be open twice, once through a link. */
static const Document *document_of(df_arena *arena, const Workspace *workspace, const SourceFile *file) {
    for (const Document *document = workspace->documents; document; document = document->next) {
        if (strcmp(document->path, file->path) == 0) return document;
    }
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

/* The protocol ends a line at one; dflow and some editors do not. */
static bool has_lone_carriage_return(const SourceFile *file) {
    for (size_t at = 0; at < file->size; at++) {
        if (file->text[at] == '\r' && file->text[at + 1] != '\n') return true;
    }
    return false;
}

const char *workspace_refuse_edits(df_arena *arena, const Workspace *workspace, const SourceFile *file) {
    if (has_lone_carriage_return(file))
        return df_arena_printf(arena, "%s has a CR without an LF after it; end its lines in LF or CRLF", file->path);
    const Document *document = document_of(arena, workspace, file);
    if (!document || !document->may_be_stale) return NULL;
    return df_arena_printf(arena, "a message from the editor was lost; edit or reopen %s, and try again", file->path);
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
    const Document *document = document_of(arena, workspace, file);
    if (document) return json_quote(arena, document->uri);
    return df_arena_printf(arena, "\"file://%s\"", df_url_escape(arena, file->real_path, true));
}

const char *location_json(df_arena *arena, const Workspace *workspace, Span span) {
    return df_arena_printf(arena, "{\"uri\":%s,\"range\":%s}", uri_json(arena, workspace, span.file),
                           range_json(arena, span));
}
