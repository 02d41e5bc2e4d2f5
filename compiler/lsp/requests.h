/* The answers to an editor's requests about a document. Each runs in a process of its own, and so frees nothing. */
#pragma once

#include "compiler/lsp/workspace.h"

typedef struct Request {
    df_arena *arena;
    const Workspace *workspace;
    Json params;
    const SourceFile *source;
    uint32_t offset; /* Of the position, if the request has one. */
} Request;

/* Appends the result to `out`, where nothing means null, and returns NULL. Or returns why it refuses, for the user. */
typedef const char *Answer(const Request *request, df_buffer *out);

Answer answer_hover, answer_definition, answer_completion, answer_prepare_rename, answer_rename, answer_formatting;

/* NULL, or why edits to the file might not fit the editor's text of it. */
const char *refuse_stale(const Request *request, const SourceFile *file);
/* Appends an item to an array of edits. */
void write_edit(df_arena *arena, Span span, const char *text, df_buffer *out);
