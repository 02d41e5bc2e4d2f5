/* All the C of one binary: what was generated, and the user's files behind its `extern fn`s. */
#pragma once

#include <dflow/status.h>

#include "compiler/base/words.h"
#include "compiler/emit_c/emitter.h"

typedef struct ExternFile {
    const char *path;
    /* To compile after the file: for each function used, a `df_extern_NAME` that calls NAME. So C checks the file
     * against the `extern fn`, and the file's own names can be hidden from the libraries that a job links. */
    const char *adapters;
} ExternFile;

typedef struct CProgram {
    const char *name; /* Of the pipeline's file, without its folder and extension. */
    const char *text;
    Vec(ExternFile) extern_files;
    Words library_inputs; /* If there are any, it is linked as a shared library, with these files and flags. */
} CProgram;

/* Finishes the emitter. What is returned lasts as long as its arena. */
CProgram c_program_finish(Emitter *out, const Graph *graph);
/* Fails, with DF_BAD_DATA, if one of the user's files cannot be read. */
bool c_program_is_complete(const CProgram *program, df_status *status);
