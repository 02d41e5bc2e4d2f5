#include "compiler/engines/flink_kit.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/emit_c/program.h"
#include "compiler/native/cache.h"
#include "compiler/native/compile.h"
#include "runtime/base/files.h"
#include "runtime/connectors/file/listing.h"

static const char how_to_get_flink[] = "unpack Flink 2.2 from https://flink.apache.org/downloads/ and name its folder "
                                       "in FLINK_HOME, or name a folder of its jars in FLINK_LIB";

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* The folder above the bin/ that the program is really in, or NULL. */
static const char *home_of(df_arena *arena, const char *program) {
    char real[PATH_MAX];
    const char *found = process_find(arena, program);
    return found && realpath(found, real) ? df_path_folder(arena, df_path_folder(arena, real)) : NULL;
}

static Words files_in(df_arena *arena, const char *folder, const char *extension) {
    df_listing listing = {0};
    df_status ignored = {0};
    df_list_files(arena, folder, &listing, &ignored);
    df_status_clear(&ignored);
    Words files = {0};
    for (size_t i = 0; i < listing.count; i++)
        if (df_path_ends_with(listing.paths[i], extension)) vec_push(arena, &files, listing.paths[i]);
    return files;
}

static bool is_named(const char *path, const char *start) {
    return strncmp(df_path_name(path), start, strlen(start)) == 0;
}

/* Each jar that is left out is one less to open at each start. */
static bool is_needless(const char *jar) {
    return is_named(jar, "flink-table") || is_named(jar, "flink-scala") || is_named(jar, "flink-cep") ||
           (!variable("DFLOW_FLINK_LOG") && (is_named(jar, "log4j") || is_named(jar, "slf4j-simple")));
}

static bool find_flink(df_arena *arena, FlinkKit *kit, df_status *status) {
    const char *home = variable("FLINK_HOME") ? variable("FLINK_HOME") : home_of(arena, "flink");
    const char *folder = variable("FLINK_LIB") ? variable("FLINK_LIB") : home ? df_path_join(arena, home, "lib") : NULL;
    if (!folder) return df_fail(status, DF_OUTSIDE, "Flink is not installed\n  hint: %s", how_to_get_flink);
    char real[PATH_MAX];
    const char *core = NULL;
    Words jars = files_in(arena, realpath(folder, real) ? df_arena_printf(arena, "%s", real) : folder, ".jar");
    vec_each (jar, jars) {
        if (!is_needless(*jar)) vec_push(arena, &kit->jars, *jar);
        if (is_named(*jar, "flink-dist") || is_named(*jar, "flink-clients-")) core = df_path_name(*jar);
    }
    if (!core) return df_fail(status, DF_OUTSIDE, "there is no Flink in %s\n  hint: %s", folder, how_to_get_flink);
    return strstr(core, "-2.")
               ? true
               : df_fail(status, DF_OUTSIDE, "%s in %s is not of Flink 2\n  hint: %s", core, folder, how_to_get_flink);
}

bool flink_kit_find(df_arena *arena, FlinkKit *kit, df_status *status) {
    *kit = (FlinkKit){.jdk = variable("JAVA_HOME") ? variable("JAVA_HOME") : home_of(arena, "javac")};
    if (!find_flink(arena, kit, status)) return false;
    if (kit->jdk && process_find(arena, flink_kit_tool(arena, kit, "javac"))) return true;
    return df_fail(
        status, DF_OUTSIDE,
        "Flink needs a JDK, and there is no `javac` %s\n  hint: install one of version 17 or later (on Debian "
        "or Ubuntu: sudo apt install default-jdk-headless), or name one in JAVA_HOME",
        kit->jdk ? "in JAVA_HOME" : "on the path");
}

const char *flink_kit_tool(df_arena *arena, const FlinkKit *kit, const char *name) {
    return df_arena_printf(arena, "%s/bin/%s", kit->jdk, name);
}

static const char *class_path(df_arena *arena, const FlinkKit *kit, const char *last) {
    const char *path = last;
    for (size_t i = kit->jars.count; i-- > 0;) path = df_arena_printf(arena, "%s:%s", kit->jars.items[i], path);
    return path;
}

Words flink_kit_java(df_arena *arena, const FlinkKit *kit) {
    Words command = {0};
    words_add(arena, &command,
              WORDS(flink_kit_tool(arena, kit, "java"), "-cp", class_path(arena, kit, kit->classes),
                    df_arena_printf(arena, "-Ddflow.classes=%s", kit->classes),
                    df_arena_printf(arena, "-Ddflow.library=%s", kit->library)));
    return command;
}

bool flink_kit_run_tool(df_arena *arena, Words command, const char *failure, df_status *status) {
    df_buffer messages = {0};
    Process tool = {.command = command, .errors = &messages};
    if (process_run(arena, &tool, status) && !process_succeeded(&tool))
        df_fail(status, DF_OUTSIDE, "%s\n%.*s", failure, (int)df_least((int64_t)messages.size, 2000), messages.data);
    df_buffer_free(&messages);
    return status->code == DF_OK;
}

static const char *host_file(df_arena *arena, const char *name) {
    return df_arena_printf(arena, "%s/share/dflow/flink/%s", installation_folder(arena), name);
}

static bool compile_classes(df_arena *arena, const FlinkKit *kit, Words sources, const char *scratch,
                            df_status *status) {
    const char *folder = df_path_join(arena, scratch, "classes"), *jar = df_path_join(arena, scratch, "classes.jar");
    Words javac = {0};
    words_add(arena, &javac,
              WORDS(flink_kit_tool(arena, kit, "javac"), "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "--release",
                    "11", "-proc:none", "-cp", class_path(arena, kit, folder), "-d", folder));
    words_add(arena, &javac, sources);
    Words pack = WORDS(flink_kit_tool(arena, kit, "jar"), "--create", "--file", jar, "--main-class", "dflow.flink.Main",
                       "-C", folder, ".");
    if (!flink_kit_run_tool(arena, javac, "dflow's host does not compile against this Flink; it is made for 2.2",
                            status) ||
        !flink_kit_run_tool(arena, pack, "`jar` failed", status))
        return false;
    df_buffer bytes = {0};
    bool is_saved = df_read_file(jar, &bytes) ? save_file(kit->classes, bytes.data, bytes.size, false, status)
                                              : df_fail(status, DF_OUTSIDE, "cannot read %s: %s", jar, strerror(errno));
    df_buffer_free(&bytes);
    return is_saved;
}

static bool build_classes(df_arena *arena, FlinkKit *kit, const char *scratch, df_status *status) {
    Words sources = files_in(arena, host_file(arena, ""), ".java"), inputs = {0};
    if (!sources.count) return df_fail(status, DF_OUTSIDE, "dflow's host for Flink is not in %s", host_file(arena, ""));
    words_add(arena, &inputs, sources);
    words_add(arena, &inputs, kit->jars);
    kit->classes = cache_path(arena, "flink-classes", inputs, status);
    return kit->classes && (access(kit->classes, R_OK) == 0 || compile_classes(arena, kit, sources, scratch, status));
}

static bool build_library(df_arena *arena, FlinkKit *kit, const Graph *graph, df_status *status) {
    Emitter *out = emitter_new(arena, graph);
    emit_export(out, emit_program(out, plan_graph(arena, graph, folder_new(arena, graph->types))));
    CProgram program = c_program_finish(out, graph);
    /* It is never unloaded, since the libraries that it loads in turn may leave threads behind. */
    program.library_inputs =
        WORDS(host_file(arena, "jni.c"), df_arena_printf(arena, "-I%s/include", kit->jdk),
              df_arena_printf(arena, "-I%s/include/linux", kit->jdk), "-Xlinker", "--version-script", "-Xlinker",
              host_file(arena, "exports.map"), "-Wl,--wrap=__assert_fail,--wrap=abort,-z,nodelete,-z,defs");
    kit->library = cached_binary(arena, &program, status);
    return kit->library;
}

bool flink_kit_build(df_arena *arena, FlinkKit *kit, const Graph *graph, const char *scratch, df_status *status) {
    return build_library(arena, kit, graph, status) && build_classes(arena, kit, scratch, status);
}
