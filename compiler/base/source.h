/* Source files and places in them. */
#pragma once

#include "compiler/base/vec.h"

#define SOURCE_BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct SourceFile {
    const char *path;      /* As the user would write it from the working directory. */
    const char *real_path; /* The same however the file was reached. */
    const char *text;      /* Ends in a zero byte. It has no byte order mark, and may be invalid UTF-8. */
    size_t size;
    bool has_byte_order_mark;
    bool is_library;   /* Part of stdlib/. */
    bool is_in_editor; /* The text is an editor's, and may not be what is on disk. */
    bool is_too_large; /* Over LIMIT_SOURCE_BYTES. Its text is left out, and parsing it reports the limit. */
    Vec(uint32_t) line_starts;
    Vec(uint32_t) milestones; /* Code points before evenly spaced bytes, so a column is quick on any line. */
} SourceFile;

/* Copies `path` and `text`. */
SourceFile *source_from_text(df_arena *arena, const char *path, const char *text, size_t size);
/* NULL, with `errno` set, if the file cannot be read. */
SourceFile *source_load(df_arena *arena, const char *path);
/* The same for an open file, which `path` only names. */
SourceFile *source_read(df_arena *arena, const char *path, int descriptor);

/* The same for every way to write the path, even of a file that was never saved. It may be `path` itself. */
const char *real_path_of(df_arena *arena, const char *path);

/* The bytes [start, end) of a file. */
typedef struct Span {
    const SourceFile *file;
    uint32_t start, end;
} Span;

/* Both from 1. A column counts code points. */
uint32_t span_line(Span span);
uint32_t span_column(Span span);
/* "FILE:LINE" */
const char *span_place(df_arena *arena, Span span);

/* The line on which `span` starts, without its line end. */
Span span_whole_line(Span span);

static inline Span span_join(Span first, Span last) { return (Span){first.file, first.start, last.end}; }
static inline Span span_after(Span span) { return (Span){span.file, span.end, span.end}; }
static inline const char *span_text(Span span) { return span.file->text + span.start; }

static inline bool span_contains(Span outer, Span inner) {
    return outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end;
}
