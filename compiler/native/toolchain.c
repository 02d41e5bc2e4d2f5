#include "compiler/native/toolchain.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/files.h"
#include "runtime/files/listing.h"

static bool find_compiler(df_arena *arena, Toolchain *toolchain, df_status *status) {
    const char *chosen = getenv("CC");
    Words command = words_split(arena, chosen);
    bool is_path_with_spaces = command.count > 1 && process_find(arena, chosen);
    if (is_path_with_spaces) command = (Words){.items = &chosen, .count = 1};
    if (command.count && !process_find(arena, command.items[0]))
        return df_fail(status, DF_OUTSIDE,
                       "CC names the C compiler `%s`, which is not there. Unset CC, or install it (on Debian or "
                       "Ubuntu: sudo apt install gcc libc6-dev)",
                       command.items[0]);
    if (!command.count && !process_find(arena, "cc"))
        return df_fail(status, DF_OUTSIDE,
                       "building a job needs a C compiler, and there is no `cc`. Install one (on Debian or Ubuntu: "
                       "sudo apt install gcc libc6-dev), or name one in CC");
    words_add(arena, &toolchain->compile, command.count ? command : WORDS("cc"));
    vec_each (word, toolchain->compile) { /* In `ccache gcc`, both are programs. */
        const char *program = process_find(arena, *word);
        if (program) vec_push(arena, &toolchain->files, program);
    }
    return true;
}

const char *installation_folder(df_arena *arena) {
    char executable[PATH_MAX];
    ssize_t size = readlink("/proc/self/exe", executable, sizeof executable);
    if (size < 0) return "/usr/local";
    return df_path_folder(arena, df_path_folder(arena, df_arena_text(arena, executable, (size_t)size)));
}

static bool list_runtime(df_arena *arena, const char *folder, Words *files, df_status *status) {
    df_listing listing;
    df_status cause = {0};
    if (df_list_files(arena, folder, &listing, &cause)) {
        words_add(arena, files, (Words){.items = listing.paths, .count = listing.count});
        return true;
    }
    df_fail(status, DF_OUTSIDE, "dflow's runtime is not beside its executable: %s. Link to dflow rather than copy it",
            cause.message);
    df_status_clear(&cause);
    return false;
}

/* What follows each `flag`, joined to it or as the next word. */
static Words values_of(df_arena *arena, Words flags, const char *flag) {
    Words values = {0};
    for (size_t i = 0; i < flags.count; i++) {
        if (strncmp(flags.items[i], flag, strlen(flag)) != 0) continue;
        const char *value = flags.items[i] + strlen(flag);
        vec_push(arena, &values, *value || i + 1 == flags.count ? value : flags.items[i + 1]);
    }
    return values;
}

/* The user's own code that the flags may link into a job. Not all of these need exist. */
static void list_linked_code(df_arena *arena, Words flags, Words *files) {
    vec_each (flag, flags)
        if (df_path_ends_with(*flag, ".a") || df_path_ends_with(*flag, ".o")) vec_push(arena, files, *flag);
    Words folders = values_of(arena, flags, "-L"), libraries = values_of(arena, flags, "-l");
    vec_each (folder, folders)
        vec_each (library, libraries) vec_push(arena, files, df_arena_printf(arena, "%s/lib%s.a", *folder, *library));
}

bool toolchain_find(df_arena *arena, Toolchain *toolchain, df_status *status) {
    *toolchain = (Toolchain){.extra_flags = words_split(arena, getenv("DFLOW_CFLAGS"))};
    const char *home = installation_folder(arena), *headers = df_path_join(arena, home, "include");
    if (!find_compiler(arena, toolchain, status) ||
        !list_runtime(arena, df_path_join(arena, home, "lib/dflow"), &toolchain->archives, status) ||
        !list_runtime(arena, df_path_join(arena, headers, "dflow"), &toolchain->files, status))
        return false;
    words_add(arena, &toolchain->files, toolchain->archives);
    list_linked_code(arena, toolchain->extra_flags, &toolchain->files);
    words_add(arena, &toolchain->compile,
              WORDS("-std=gnu11", "-O2", "-ffp-contract=off", "-Wall", "-Wextra", "-pipe", "-I", headers));
    if (*DFLOW_SANITIZE) /* Only tests build such jobs, and by the hundred. */
        words_add(arena, &toolchain->compile,
                  WORDS("-Og", "-g1", "-fno-sanitize-recover=all", ("-fsanitize=" DFLOW_SANITIZE)));
    return true;
}

Words toolchain_command(df_arena *arena, const Toolchain *toolchain, Words arguments) {
    Words command = {0};
    words_add(arena, &command, toolchain->compile);
    words_add(arena, &command, arguments);
    words_add(arena, &command, toolchain->extra_flags);
    return command;
}
