/* The editor's open documents and folders, and places in them as the protocol writes them: a URI, a line from 0, and
 * UTF-16 units from the start of that line. */
#pragma once

#include "compiler/base/words.h"
#include "compiler/lsp/json.h"
#include "compiler/types/editor.h"

typedef struct Document {
    struct Document *next;
    df_arena arena;         /* Holds the document itself. */
    const char *uri, *path; /* For what is no file, such as `untitled:1`, they are the same. */
    df_buffer text;
    int64_t version;
    bool may_be_stale; /* A message was lost since its text arrived, so it must not be edited. */

    bool was_edited, needs_check;
    df_buffer findings; /* See findings.h. */
} Document;

typedef struct Workspace {
    Document *documents;
    Words folders;
} Workspace;

/* NULL unless it is open. */
Document *workspace_find(const Workspace *workspace, const char *uri);
/* The open document of that URI, or a new one. */
Document *workspace_open(Workspace *workspace, const char *uri);
void workspace_close(Workspace *workspace, Document *document);

/* The same workspace, but with that text for `file`. It lives in `arena`. */
Workspace workspace_with(df_arena *arena, Workspace workspace, const SourceFile *file, const df_buffer *text);

const SourceFile *document_source(df_arena *arena, const Document *document);
/* The editor's text if it has the file open, and else what is on disk. NULL if there is neither. */
const SourceFile *workspace_read(df_arena *arena, const Workspace *workspace, const char *path);
/* NULL unless it is open. */
const Document *workspace_document_of(df_arena *arena, const Workspace *workspace, const SourceFile *file);
Editor workspace_editor(const Workspace *workspace);

/* NULL unless the URI names a local file. */
const char *uri_path(df_arena *arena, const char *uri);

/* A position past the end of its line or file means that end. False if it is no position. */
bool position_offset(const SourceFile *file, Json position, uint32_t *offset);

/* These give JSON. */
const char *range_json(df_arena *arena, Span span);
const char *uri_json(df_arena *arena, const Workspace *workspace, const SourceFile *file);
const char *location_json(df_arena *arena, const Workspace *workspace, Span span);
