/* Source files and places in them. */
#pragma once

#include "compiler/base/vec.h"

typedef struct SourceFile {
    const char *path; /* As the user would write it from the working directory. */
    const char *text; /* Ends in a zero byte. */
    size_t size;
    bool is_library; /* Part of stdlib/. */
    Vec(uint32_t) line_starts;
} SourceFile;

/* The bytes [start, end) of a file. */
typedef struct Span {
    const SourceFile *file;
    uint32_t start, end;
} Span;

/* From 1. */
uint32_t span_line(Span span);
