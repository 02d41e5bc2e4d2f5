/* Reading files and entering their names. Nothing is checked yet. */
#pragma once

#include "compiler/checker/checker.h"

/* Fills `checker->library`. */
void load_library(Checker *checker);
/* Adds the file and, once each, all that it imports to `checker->modules`. */
const Module *load_program(Checker *checker, const SourceFile *source);

/* A path that `from` names, as the user would write it from the working directory. */
const char *path_beside(df_arena *arena, const SourceFile *from, const char *path);
/* NULL for a regular file that can be read. */
const char *why_unreadable(const char *path);

/* Whether a file that imports its file can name it. */
static inline bool is_exported(const AstDeclaration *ast) {
    return ast->kind != AST_PARAM && ast->kind != AST_SOURCE && ast->kind != AST_SINK;
}
