#include "compiler/native/depfile.h"

#include <string.h>

#include "compiler/native/compile.h"
#include "compiler/syntax/ast.h"

static bool append_path(df_buffer *rules, const char *path, df_status *status) {
    if (strpbrk(path, "\\\n\r\t"))
        return df_fail(status, DF_BAD_USAGE, "a depfile cannot name %s, for its backslash, tab or line break", path);
    for (const char *at = path; *at; at++) {
        if (strchr(" #:", *at)) df_buffer_append_text(rules, "\\");
        if (*at == '$') df_buffer_append_text(rules, "$");
        df_buffer_append(rules, at, 1);
    }
    return true;
}

/* An import also gets an empty rule, so that Make goes on when it has been removed. */
static bool append_pipelines(df_buffer *rules, const Graph *graph, const char *output, df_status *status) {
    vec_each (file, graph->files) {
        const SourceFile *source = (*file)->source;
        if (source->is_library) continue;
        if (!append_path(rules, output, status)) return false;
        df_buffer_append_text(rules, ": ");
        if (!append_path(rules, source->path, status)) return false;
        df_buffer_append_text(rules, "\n");
        if (source == graph->file) continue;
        append_path(rules, source->path, status);
        df_buffer_append_text(rules, ":\n");
    }
    return true;
}

static bool append_c(df_arena *arena, df_buffer *rules, const CProgram *program, const char *output,
                     df_status *status) {
    Toolchain toolchain;
    return !program->extern_files.count ||
           (toolchain_find(arena, &toolchain, status) &&
            preprocess_extern_files(arena, &toolchain, program, WORDS("-MM", "-MP", "-MQ", output), rules, status));
}

bool depfile_save(df_arena *arena, const Graph *graph, const CProgram *program, const char *output, const char *path,
                  df_status *status) {
    df_buffer rules = {0};
    bool saved = append_pipelines(&rules, graph, output, status) && append_c(arena, &rules, program, output, status) &&
                 save_file(path, rules.data, rules.size, false, status);
    df_buffer_free(&rules);
    return saved;
}
