/* The editor's open documents and folders, and the URIs that name files. */
#pragma once

#include "compiler/base/words.h"
#include "compiler/checker/editor.h"
#include "compiler/lsp/client.h"
#include "compiler/lsp/positions.h"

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
    Client client;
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
Editor workspace_editor(const Workspace *workspace);
/* NULL, or why edits to the file might not fit the editor's text of it. */
const char *workspace_refuse_edits(df_arena *arena, const Workspace *workspace, const SourceFile *file);

/* NULL unless the URI names a local file. */
const char *uri_path(df_arena *arena, const char *uri);

/* These give JSON. */
const char *uri_json(df_arena *arena, const Workspace *workspace, const SourceFile *file);
const char *location_json(df_arena *arena, const Workspace *workspace, Span span);
