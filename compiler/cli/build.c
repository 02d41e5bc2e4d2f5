#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/cli/commands.h"
#include "compiler/cli/job_program.h"
#include "compiler/native/compile.h"
#include "compiler/syntax/ast.h"
#include "runtime/base/files.h"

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

static bool write_c(const CProgram *program, const char *output, df_status *status) {
    if (strcmp(output, "-") != 0) return save_file(output, program->text, strlen(program->text), false, status);
    fputs(program->text, stdout);
    return true;
}

static bool write_binary(df_arena *arena, const CProgram *program, const char *output, df_status *status) {
    if (!strcmp(output, "-"))
        return df_fail(status, DF_BAD_USAGE, "a binary needs a file; `-o -` goes with `--emit c`");
    Toolchain toolchain;
    df_buffer binary = {0};
    bool written = toolchain_find(arena, &toolchain, status) &&
                   compile_program(arena, &toolchain, program, &binary, status) &&
                   save_file(output, binary.data, binary.size, true, status);
    df_buffer_free(&binary);
    return written;
}

static int build(df_arena *arena, const char *path, const char *emit, const char *output, Words allowed) {
    bool wants_c = !strcmp(emit, "c");
    if (!wants_c && strcmp(emit, "binary") != 0)
        return command_fail(DF_BAD_USAGE, "`--emit %s` is not supported yet", emit);
    JobProgram job;
    int exit_status = job_program_load(arena, path, allowed, &job);
    if (exit_status) return exit_status;

    bool is_chosen = output != NULL;
    if (!output) output = wants_c ? "-" : job.c.name;
    const char *problem = strcmp(output, "-") != 0 ? output_problem(&job, output, is_chosen) : NULL;
    if (problem) return command_fail(DF_BAD_USAGE, "the output %s %s; name another with `-o`", output, problem);
    df_status status = {0};
    if (wants_c)
        write_c(&job.c, output, &status);
    else
        write_binary(arena, &job.c, output, &status);
    return command_finish(&status);
}

int command_build(int argc, char **argv) {
    const char *output = NULL, *emit = "binary";
    Words allowed = {0}, operands;
    const Option options[] = {
        {"--output", "-o", "OUT", .value = &output,
         .help = "By default, a binary is named after FILE and C goes to standard output"},
        {"--emit", .choices = (const char *[]){"binary", "c", "duckdb", "spark", "flink", NULL}, .value = &emit,
         .help = "What to write; only the first two are supported yet"},
        allow_option(&allowed),
    };
    const Usage usage = {.operands = "FILE [OPTION...]",
                         .description = "Compiles a pipeline to a binary that runs without dflow.",
                         .least_operands = 1,
                         .most_operands = 1,
                         .options = options,
                         .option_count = DF_COUNT(options)};
    df_arena arena = {0};
    int exit_status;
    if (options_parse(&arena, &usage, argc, argv, &operands, &exit_status))
        exit_status = build(&arena, operands.items[0], emit, output, allowed);
    df_arena_free(&arena);
    return exit_status;
}
