/* Parsing the library would be most of each run of the compiler, so the linker sends these calls here, and it is done
 * once. */
#include "compiler/syntax/parse.h"
#include "stdlib/library_files.h"
#include "tests/fuzz/support/fuzz.h"

__typeof__(source_from_text) make_source __asm__("__real_source_from_text"), recall_source
    __asm__("__wrap_source_from_text");
__typeof__(parse_file) make_tree __asm__("__real_parse_file"), recall_tree __asm__("__wrap_parse_file");

static struct {
    SourceFile *source;
    const AstFile *tree;
} library[64];

SourceFile *recall_source(df_arena *arena, const char *path, const char *text, size_t size) {
    for (size_t i = 0; i < DF_COUNT(library) && LIBRARY_FILES[i].path; i++) {
        if (text != LIBRARY_FILES[i].text) continue;
        if (!library[i].source) library[i].source = make_source(&lasting, path, text, size);
        return library[i].source;
    }
    return make_source(arena, path, text, size);
}

const AstFile *recall_tree(df_arena *arena, const SourceFile *source, Diags *diags) {
    for (size_t i = 0; i < DF_COUNT(library); i++) {
        if (source != library[i].source) continue;
        if (!library[i].tree) library[i].tree = make_tree(&lasting, source, diags);
        return library[i].tree;
    }
    return make_tree(arena, source, diags);
}
