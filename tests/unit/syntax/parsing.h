/* Parses text for a test. The results live until the next call. */
#pragma once

#include "compiler/syntax/parse.h"

typedef struct Parsed {
    df_arena *arena;
    const AstFile *file;
    Diags diags;
} Parsed;

Parsed parse_bytes(const char *text, size_t size);
Parsed parse_text(const char *text);
/* Fails the test unless there is exactly one. */
const Diag *only_finding(Parsed parsed);
