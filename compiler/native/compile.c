#include "compiler/native/compile.h"

#include <errno.h>
#include <string.h>

#include "compiler/native/scratch.h"
#include "runtime/base/files.h"
#include "runtime/base/log.h"
#include "runtime/connectors/file/pending_file.h"

typedef struct Build {
    df_arena *arena;
    const Toolchain *toolchain;
    const CProgram *program;
    const char *folder; /* Private, and removed afterwards. */
    Words inputs;       /* Of the link. */
    df_status *status;
} Build;

bool save_file(const char *path, const void *bytes, size_t size, bool is_executable, df_status *status) {
    df_pending_file *file = df_pending_file_open(path, status);
    if (file && is_executable) df_pending_file_make_executable(file);
    bool saved = file && df_pending_file_write(file, bytes, size, status) && df_pending_file_publish(file, status);
    df_pending_file_close(file);
    return saved;
}

/* If the tool refuses its input, that is a failure of kind `blame` with the message `refusal`. */
static bool run_tool(const Build *build, Process tool, df_code blame, const char *refusal) {
    df_buffer messages = {0};
    tool.errors = &messages;
    bool has_run = process_run(build->arena, &tool, build->status);
    if (messages.size)
        df_say(df_process_log, DF_NOTICE, "%.*s", (int)messages.size - (messages.data[messages.size - 1] == '\n'),
               messages.data);
    df_buffer_free(&messages);
    if (!has_run) return false;
    if (tool.signal)
        return df_fail(build->status, DF_OUTSIDE, "`%s` was ended by a signal: %s", tool.command.items[0],
                       strsignal(tool.signal));
    return !tool.exit_status || df_fail(build->status, blame, "%s", refusal);
}

static Process compiler(const Build *build, Words arguments) {
    Words command = toolchain_command(build->arena, build->toolchain, arguments);
    if (build->program->library_inputs.count)
        words_add(build->arena, &command, WORDS("-shared", "-fPIC", "-fvisibility=hidden"));
    return (Process){.command = command};
}

static const char *extern_refusal(const Build *build, const ExternFile *file) {
    return df_arena_printf(build->arena, "%s does not compile, or does not match its `extern fn`", file->path);
}

bool preprocess_extern_files(df_arena *arena, const Toolchain *toolchain, const CProgram *program, Words flags,
                             df_buffer *text, df_status *status) {
    Build build = {.arena = arena, .toolchain = toolchain, .program = program, .status = status};
    vec_each (file, program->extern_files) {
        Process preprocessor = compiler(&build, WORDS("-E", "-w", "-x", "c", file->path));
        words_add(arena, &preprocessor.command, flags);
        preprocessor.output = text;
        if (!run_tool(&build, preprocessor, DF_BAD_DATA, extern_refusal(&build, file))) return false;
    }
    return true;
}

static const char *work_file(const Build *build, const char *name) {
    return df_path_join(build->arena, build->folder, name);
}

static bool compile_extern_file(const Build *build, const ExternFile *file, Words *objects) {
    const char *source = work_file(build, df_arena_printf(build->arena, "extern%zu.c", objects->count));
    const char *object = df_arena_printf(build->arena, "%s.o", source);
    vec_push(build->arena, objects, object);
    Process tool = compiler(build, WORDS("-c", "-include", file->path, source, "-o", object));
    return save_file(source, file->adapters, strlen(file->adapters), false, build->status) &&
           run_tool(build, tool, DF_BAD_DATA, extern_refusal(build, file));
}

/* The user's files become one object that shows only the adapters: their `crc32` must not take the place of zlib's. */
static bool compile_extern_files(Build *build) {
    if (!build->program->extern_files.count) return true;
    Words objects = {0};
    vec_each (file, build->program->extern_files)
        if (!compile_extern_file(build, file, &objects)) return false;
    const char *joined = work_file(build, "externs.o");
    vec_push(build->arena, &build->inputs, joined);
    Process join = {.command = {0}};
    words_add(build->arena, &join.command, WORDS("ld", "-r", "-o", joined));
    words_add(build->arena, &join.command, objects);
    Process hide = {.command = WORDS("objcopy", "--wildcard", "--keep-global-symbol=df_extern_*", joined)};
    return run_tool(build, join, DF_BAD_DATA, "the C files of the `extern fn`s cannot be linked together") &&
           run_tool(build, hide, DF_OUTSIDE, "`objcopy` failed");
}

static bool compile_generated(Build *build) {
    const char *source = work_file(build, "job.c"), *object = work_file(build, "job.o"), *text = build->program->text;
    vec_push(build->arena, &build->inputs, object);
    return save_file(source, text, strlen(text), false, build->status) &&
           run_tool(build, compiler(build, WORDS("-c", source, "-o", object)), DF_OUTSIDE,
                    "the C compiler failed on the generated C, which `dflow build --emit c` shows. Unless it is "
                    "installed wrongly or the disk is full, this is a bug in dflow");
}

static bool link_binary(Build *build, df_buffer *binary) {
    const char *path = work_file(build, "job");
    Words *arguments = &build->inputs;
    words_add(build->arena, arguments, build->program->library_inputs);
    words_add(build->arena, arguments, WORDS("-o", path, "-Wl,--gc-sections,--as-needed,--start-group"));
    words_add(build->arena, arguments, build->toolchain->archives);
    words_add(build->arena, arguments, WORDS("-Wl,--end-group", "-pthread", "-lm"));
    bool has_externs = build->program->extern_files.count;
    if (!run_tool(build, compiler(build, *arguments), has_externs ? DF_BAD_DATA : DF_OUTSIDE,
                  has_externs ? "the job cannot be linked. If the C of an `extern fn` needs a library, name it in "
                                "DFLOW_CFLAGS"
                              : "the job cannot be linked"))
        return false;
    return df_read_file(path, binary) ||
           df_fail(build->status, DF_OUTSIDE, "cannot read %s: %s", path, strerror(errno));
}

bool compile_program(df_arena *arena, const Toolchain *toolchain, const CProgram *program, df_buffer *binary,
                     df_status *status) {
    Build build = {.arena = arena, .toolchain = toolchain, .program = program, .status = status};
    process_defer_stop();
    build.folder = scratch_make(arena, "build", status);
    bool built =
        build.folder && compile_extern_files(&build) && compile_generated(&build) && link_binary(&build, binary);
    if (build.folder) scratch_remove(build.folder);
    return process_allow_stop(status) && built;
}
