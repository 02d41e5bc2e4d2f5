/* Writes findings, in the order given, for people and for machines. Whatever bytes the source or a path holds, the
 * output is valid UTF-8 and keeps its structure. */
#pragma once

#include <dflow/buffer.h>

#include "compiler/base/diag.h"

void report_text(df_buffer *out, const Diags *diags, bool in_colour);
void report_json(df_buffer *out, const Diags *diags);
/* SARIF 2.1.0. */
void report_sarif(df_buffer *out, const Diags *diags);
/* Workflow commands that GitHub Actions turns into annotations. */
void report_github(df_buffer *out, const Diags *diags);

/* True for a terminal, unless NO_COLOR is set or TERM is "dumb". */
bool report_wants_colour(int descriptor);
