#pragma once

#include "compiler/format/pieces.h"

/* Decides where lines break, and appends the text to `out`. */
void lay_out(Pieces *pieces, df_buffer *out);
