/* Places in a file as the protocol writes them: a line from 0, and UTF-16 units from the start of that line. */
#pragma once

#include "compiler/base/source.h"
#include "compiler/lsp/json.h"

/* A position past the end of its line or file means that end. False if it is no position. */
bool position_offset(const SourceFile *file, Json position, uint32_t *offset);

const char *range_json(df_arena *arena, Span span);
const char *edit_json(df_arena *arena, Span span, const char *text);
/* Appends an item to an array of edits. */
void write_edit(df_arena *arena, Span span, const char *text, df_buffer *out);
