/* The text of each file in this folder. */
#pragma once

#include <stddef.h>

typedef struct LibraryFile {
    const char *path, *text;
    size_t size;
} LibraryFile;

/* In order of path. It ends with a NULL path. */
extern const LibraryFile LIBRARY_FILES[];
