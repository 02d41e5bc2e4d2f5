#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/cli/commands.h"
#include "compiler/cli/job_program.h"
#include "compiler/engines/native.h"
#include "compiler/native/compile.h"
#include "compiler/native/depfile.h"
#include "compiler/syntax/ast.h"
#include "runtime/base/files.h"
#include "runtime/base/secrets.h"

typedef struct JobProgram {
    const Graph *graph;
    CProgram c;
} JobProgram;

static bool is_source(const JobProgram *job, const char *path) {
    vec_each (file, job->c.extern_files)
        if (df_is_same_file(path, file->path)) return true;
    vec_each (file, job->graph->files)
        if (df_is_same_file(path, (*file)->source->path)) return true;
    return df_path_ends_with(path, ".dflow");
}

/* A name that the user did not choose replaces nothing but a program, so `orders.dflow` spares the data in `orders`. */
static const char *output_problem(const JobProgram *job, const char *path, bool is_chosen) {
    if (is_source(job, path)) return "would be a source file";
    struct stat facts;
    if (stat(path, &facts) != 0) return NULL;
    if (S_ISDIR(facts.st_mode)) return "is a folder";
    return is_chosen || facts.st_mode & S_IXUSR ? NULL : "would replace a file that is not a program";
}

static bool emit_binary(df_arena *arena, const CProgram *program, df_buffer *out, df_status *status) {
    Toolchain toolchain;
    return toolchain_find(arena, &toolchain, status) && compile_program(arena, &toolchain, program, out, status);
}

static bool write_output(const df_buffer *bytes, const char *output, bool is_program, df_status *status) {
    if (strcmp(output, "-") != 0) return save_file(output, bytes->data, bytes->size, is_program, status);
    fwrite(bytes->data, 1, bytes->size, stdout);
    return true;
}

static const char *depfile_problem(const JobProgram *job, const char *path, const char *output) {
    if (!strcmp(output, "-")) return "needs an output file";
    return !strcmp(path, output) || df_is_same_file(path, output) ? "is the output" : output_problem(job, path, true);
}

/* As the command line gives it. `output` and `depfile` may be NULL. */
typedef struct BuildRequest {
    const char *emit, *output, *depfile;
    Words allowed;
} BuildRequest;

static bool wants_binary(const BuildRequest *request) { return !strcmp(request->emit, "binary"); }

static int write_job(df_arena *arena, const JobProgram *job, const Engine *engine, Words params,
                     const BuildRequest *request) {
    bool is_binary = wants_binary(request);
    const char *output = request->output, *depfile = request->depfile, *extension = is_binary ? "" : engine->extension;
    bool is_chosen = output != NULL;
    if (!output) output = extension ? df_arena_printf(arena, "%s%s", job->c.name, extension) : "-";
    const char *problem = strcmp(output, "-") != 0 ? output_problem(job, output, is_chosen || !is_binary) : NULL;
    if (problem) return command_fail(DF_BAD_USAGE, "the output %s %s; name another with `-o`", output, problem);
    problem = depfile ? depfile_problem(job, depfile, output) : NULL;
    if (problem) return command_fail(DF_BAD_USAGE, "the depfile %s %s", depfile, problem);
    df_status status = {0};
    if (depfile && !depfile_save(arena, job->graph, &job->c, output, depfile, &status)) return command_finish(&status);
    df_buffer bytes = {0};
    if (is_binary)
        emit_binary(arena, &job->c, &bytes, &status);
    else if (engine->emit)
        engine->emit(arena, job->graph, params, &bytes, &status);
    else
        df_buffer_append_text(&bytes, job->c.text);
    if (status.code == DF_OK) write_output(&bytes, output, is_binary, &status);
    df_buffer_free(&bytes);
    return command_finish(&status);
}

static int build(df_arena *arena, Words operands, const BuildRequest *request) {
    bool is_native = wants_binary(request) || !strcmp(request->emit, "c");
    const Engine *engine = is_native ? &native_engine : engine_named(request->emit);
    Words params = {operands.items + 1, operands.count - 1, 0};
    if (params.count && !engine->sees_all_input)
        return command_fail(DF_BAD_USAGE, "unexpected argument `%s`; params are given at launch",
                            df_without_password(arena, params.items[0]));
    if ((wants_binary(request) || engine->extension) && request->output && !strcmp(request->output, "-"))
        return command_fail(DF_BAD_USAGE, "a binary needs a file; `-o -` goes with `--emit c`");

    JobProgram job;
    int exit_status = job_load(arena, operands.items[0], request->allowed, &job.graph);
    if (!exit_status) exit_status = job_check_engine(arena, job.graph, engine);
    if (exit_status) return exit_status;
    df_status status = {0};
    if (!native_program(arena, job.graph, &job.c, &status)) return command_finish(&status);
    return write_job(arena, &job, engine, params, request);
}

int command_build(int argc, char **argv) {
    BuildRequest request = {.emit = "binary"};
    Words operands;
    const Option options[] = {
        {"--output", "-o", "OUT", .value = &request.output,
         .help = "By default, a binary or jar is named after FILE, and C or SQL goes to standard output"},
        {"--emit", .choices = (const char *[]){"binary", "c", "duckdb", "spark", "flink", NULL}, .value = &request.emit,
         .help = "What to write; SQL is written for the params given"},
        {"--depfile", .value_name = "FILE", .value = &request.depfile,
         .help = "Also list the files that the output is made of, for Make or Ninja"},
        allow_option(&request.allowed),
    };
    const Usage usage = {.operands = "FILE [OPTION...] [name=value...]",
                         .description = "Compiles a pipeline to a binary that runs without dflow.",
                         .least_operands = 1,
                         .most_operands = SIZE_MAX,
                         .options = options,
                         .option_count = DF_COUNT(options)};
    df_arena arena = {0};
    int exit_status;
    if (options_parse(&arena, &usage, argc, argv, &operands, &exit_status))
        exit_status = build(&arena, operands, &request);
    df_arena_free(&arena);
    return exit_status;
}
