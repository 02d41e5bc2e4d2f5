/* Decoders and encoders, generated for one row type over the kernels of a format. */
#pragma once

#include "compiler/emit_c/emitter.h"

/* A df_decode_function for the source's rows: one that it defines, or else the format's own. */
const char *emit_decoder(Emitter *out, const Node *source);

/* Defines an inline function for the sink's input, as df_format's `encode` but taking `const Row *`. Returns its name.
 */
const char *emit_encoder(Emitter *out, const Node *sink, const Type *row);

/* Whether a message in the format is what that function writes, less its line end. */
bool format_writes_lines(const Builtin *format);
