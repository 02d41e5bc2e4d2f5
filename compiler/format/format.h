/* Lays out source text. Only white space changes, and formatting the result changes nothing more. */
#pragma once

#include <dflow/buffer.h>

#include "compiler/base/diag.h"

typedef enum FormatOutcome {
    FORMAT_DONE,
    FORMAT_BAD_SYNTAX, /* The findings are in `diags`. */
    FORMAT_TOO_LARGE,  /* The result would be over LIMIT_SOURCE_BYTES. */
    FORMAT_UNFAITHFUL, /* The result did not read back as the same program, which is a bug in the formatter. */
} FormatOutcome;

/* Appends the whole formatted file to `out` if the outcome is FORMAT_DONE, and otherwise nothing. It keeps a byte order
 * mark, and ends each line as the first one ends. It opens no file, and like any pass it recurses over the tree. */
FormatOutcome format_source(df_arena *arena, const SourceFile *source, Diags *diags, df_buffer *out);

/* Whether both parse and have the same tokens, the same tree, and the same comments between the same tokens. */
bool format_is_faithful(const SourceFile *before, const SourceFile *after);
