#include "compiler/native/c_program.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "compiler/emit_c/types.h"
#include "runtime/base/files.h"

static const char adapters_opening[] = "#include <dflow/value.h>\n"
                                       "#pragma GCC diagnostic error \"-Wimplicit-function-declaration\"\n"
                                       "#pragma GCC diagnostic error \"-Wint-conversion\"\n"
                                       "#pragma GCC diagnostic error \"-Wconversion\"\n"
                                       "#pragma GCC diagnostic ignored \"-Wsign-conversion\"\n";

static bool returns_nothing(const IrFunction *function) { return function->result->kind == TYPE_RECORD; }

/* On one line, which the C compiler's messages credit to the `extern fn`. */
static const char *adapter(Emitter *out, const IrFunction *function) {
    const char *parameters = "void", *arguments = "";
    for (size_t i = 0; i < function->parameters.count; i++) {
        const char *type = c_type(out, function->parameters.items[i]->type), *comma = i ? ", " : "";
        parameters = c_text(out, "%s%s%s df_argument_%zu", i ? parameters : "", comma, type, i + 1);
        arguments = c_text(out, "%s%sdf_argument_%zu", arguments, comma, i + 1);
    }
    const char *path = function->span.file->path;
    return c_text(out, "#line %u %s\n%s df_extern_%s(%s) { %s%s(%s); }\n", span_line(function->span),
                  c_string(out, path, strlen(path)), returns_nothing(function) ? "void" : c_type(out, function->result),
                  function->symbol, parameters, returns_nothing(function) ? "" : "return ", function->symbol,
                  arguments);
}

static ExternFile *extern_file(df_arena *arena, CProgram *program, const char *path) {
    if (*path == '-' || *path == '@') path = df_path_join(arena, ".", path); /* Never an option to the C compiler. */
    vec_each (file, program->extern_files)
        if (!strcmp(file->path, path) || df_is_same_file(file->path, path)) return file;
    vec_push(arena, &program->extern_files, (ExternFile){path, adapters_opening});
    return &program->extern_files.items[program->extern_files.count - 1];
}

static const char *pipeline_name(df_arena *arena, const char *path) {
    const char *name = df_path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? df_arena_text(arena, name, (size_t)(dot - name)) : name;
}

CProgram c_program_finish(Emitter *out, const Graph *graph) {
    df_arena *arena = emitter_arena(out);
    CProgram program = {.name = pipeline_name(arena, graph->file->path)};
    IrFunctions externs = emitter_externs(out);
    vec_each (function, externs) {
        ExternFile *file = extern_file(arena, &program, (*function)->c_path);
        file->adapters = c_text(out, "%s%s", file->adapters, adapter(out, *function));
    }
    df_buffer text = {0};
    emitter_finish(out, &text);
    program.text = df_arena_text(arena, text.data, text.size);
    df_buffer_free(&text);
    return program;
}

bool c_program_is_complete(const CProgram *program, df_status *status) {
    vec_each (file, program->extern_files)
        if (access(file->path, R_OK) != 0)
            return df_fail(status, DF_BAD_DATA, "cannot read %s, which an `extern fn` names: %s", file->path,
                           strerror(errno));
    return true;
}
