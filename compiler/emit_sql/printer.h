/* The queries that a writer has gathered, as a script. */
#pragma once

#include "compiler/emit_sql/writer.h"

void print_script(Writer *writer, df_buffer *out);
