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

/* The file also gets an empty rule, so that Make goes on when it has been removed. */
static bool append_rule(df_buffer *rules, const char *output, const char *input, df_status *status) {
    const char *paths[] = {output, input, input}, *after[] = {": ", "\n", ":\n"};
    for (size_t i = 0; i < DF_COUNT(paths); i++) {
        if (!append_path(rules, paths[i], status)) return false;
        df_buffer_append_text(rules, after[i]);
    }
    return true;
}

static bool append_sources(df_buffer *rules, const Graph *graph, const CProgram *program, const char *output,
                           df_status *status) {
    vec_each (file, graph->files)
        if (!(*file)->source->is_library && !append_rule(rules, output, (*file)->source->path, status)) return false;
    vec_each (file, program->extern_files)
        if (!append_rule(rules, output, file->path, status)) return false;
    return true;
}

static bool append_headers(df_arena *arena, df_buffer *rules, const CProgram *program, const char *output,
                           df_status *status) {
    Toolchain toolchain;
    return !program->extern_files.count ||
           (toolchain_find(arena, &toolchain, status) &&
            preprocess_extern_files(arena, &toolchain, program, WORDS("-MM", "-MP", "-MQ", output), rules, status));
}

bool depfile_save(df_arena *arena, const Graph *graph, const CProgram *program, const char *output, const char *path,
                  df_status *status) {
    df_buffer rules = {0};
    bool saved = append_sources(&rules, graph, program, output, status) &&
                 append_headers(arena, &rules, program, output, status) &&
                 save_file(path, rules.data, rules.size, false, status);
    df_buffer_free(&rules);
    return saved;
}
