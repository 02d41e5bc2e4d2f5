/* From C to a binary that needs only the C library. The C compiler's own messages go to the process's log. A mistake in
 * the user's C is DF_BAD_DATA. */
#pragma once

#include "compiler/native/c_program.h"
#include "compiler/native/toolchain.h"

/* Appends the executable's bytes to `binary`. Leaves no files behind. */
bool compile_program(df_arena *arena, const Toolchain *toolchain, const CProgram *program, df_buffer *binary,
                     df_status *status);

/* Appends the user's files as the compiler sees them, with all that they include, or what `flags` ask for instead. */
bool preprocess_extern_files(df_arena *arena, const Toolchain *toolchain, const CProgram *program, Words flags,
                             df_buffer *text, df_status *status);

/* Puts `bytes` at `path`, whole or not at all. */
bool save_file(const char *path, const void *bytes, size_t size, bool is_executable, df_status *status);
