/* Users' text made safe to show, and a finding as one passage. */
#pragma once

#include <dflow/buffer.h>

#include "compiler/base/diag.h"

typedef struct Glyph {
    const char *bytes; /* To show. */
    uint8_t size;
    uint8_t source_size; /* How much of the text it stands for. */
    uint8_t width;       /* In a terminal's cells. */
} Glyph;

/* The first character of `size` > 0 bytes. A tab becomes spaces. What is not UTF-8, or would steer a terminal or
 * reorder the line, becomes U+FFFD. */
Glyph glyph_at(const char *text, size_t size);

/* Appends the glyphs of `text`. */
void prose_append(df_buffer *out, const char *text);
/* The same, but keeps its line breaks and indents the lines after the first. */
void prose_append_lines(df_buffer *out, const char *text, size_t indent);
/* The same as a JSON string, with its quotes. */
void prose_append_json(df_buffer *out, const char *text);
/* Appends `path:line:column`. */
void prose_append_place(df_buffer *out, Span span);
/* Appends the message, then each note and hint on a line of its own. */
void prose_append_finding(df_buffer *out, const Diag *diag);
