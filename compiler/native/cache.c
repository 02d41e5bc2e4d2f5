#include "compiler/native/cache.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "compiler/native/compile.h"
#include "runtime/base/files.h"
#include "runtime/files/listing.h"

enum { CACHE_BYTES = 256 << 20, IN_USE_SECONDS = 60, KEY_BYTES = 16, MOST_BUILDS = 3, PRIVATE = 0700 };

static const char entry_suffix[] = ".dflow-job";

/* Through these, the C compiler finds other headers, libraries or parts of itself. */
static const char *const compiler_variables[] = {"CPATH",       "C_INCLUDE_PATH",  "LIBRARY_PATH",
                                                 "LD_RUN_PATH", "GCC_EXEC_PREFIX", "COMPILER_PATH"};

typedef struct Entry {
    const char *path;
    uint64_t size;
    time_t used;
} Entry;

static bool can_hold_programs(const char *folder) {
    struct statvfs mount;
    return df_make_folders(folder, PRIVATE) && access(folder, W_OK | X_OK) == 0 && statvfs(folder, &mount) == 0 &&
           !(mount.f_flag & ST_NOEXEC);
}

/* In a folder that everyone shares, somebody else may have made it first, to have their program run. */
static bool is_ours_alone(const char *folder) {
    struct stat facts;
    return lstat(folder, &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == geteuid() &&
           !(facts.st_mode & (S_IWGRP | S_IWOTH));
}

static const char *choose_folder(df_arena *arena, df_status *status) {
    static const struct {
        const char *variable, *below;
    } places[] = {{"DFLOW_CACHE", "jobs"}, {"XDG_CACHE_HOME", "dflow/jobs"}, {"HOME", ".cache/dflow/jobs"}};
    for (size_t i = 0; i < DF_COUNT(places); i++) {
        const char *root = getenv(places[i].variable);
        const char *folder = root && *root ? df_path_join(arena, root, places[i].below) : NULL;
        if (folder && can_hold_programs(folder)) return folder;
    }
    const char *fallback = df_arena_printf(arena, "%s/dflow-jobs-%u", df_temporary_folder(), geteuid());
    if (can_hold_programs(fallback) && is_ours_alone(fallback)) return fallback;
    df_fail(status, DF_OUTSIDE,
            "there is nowhere to keep the built job; set DFLOW_CACHE to a folder that you can write");
    return NULL;
}

/* Java loads a library only by its absolute path. */
static const char *find_folder(df_arena *arena, df_status *status) {
    char real[PATH_MAX];
    const char *folder = choose_folder(arena, status);
    return folder && *folder != '/' && realpath(folder, real) ? df_arena_printf(arena, "%s", real) : folder;
}

static void hash_text(struct sha256_ctx *hash, const char *text) {
    sha256_update(hash, strlen(text) + 1, (const uint8_t *)text);
}

/* Reading the compiler and the libraries would take longer than the rest of a cached run. The change time cannot be
 * set back, so it tells whether they are still the same. */
static void hash_identity(struct sha256_ctx *hash, const char *path) {
    struct stat facts = {0};
    stat(path, &facts);
    int64_t identity[] = {(int64_t)facts.st_ino, facts.st_size, facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec};
    sha256_update(hash, sizeof identity, (const uint8_t *)identity);
}

static void hash_toolchain(struct sha256_ctx *hash, const Toolchain *toolchain) {
    hash_identity(hash, "/proc/self/exe");
    vec_each (file, toolchain->files) hash_identity(hash, *file);
    vec_each (word, toolchain->compile) hash_text(hash, *word);
    vec_each (word, toolchain->extra_flags) hash_text(hash, *word);
    for (size_t i = 0; i < DF_COUNT(compiler_variables); i++) {
        const char *value = getenv(compiler_variables[i]);
        hash_text(hash, value ? value : "");
    }
}

static const char *name_by_hash(df_arena *arena, const char *stem, struct sha256_ctx *hash) {
    uint8_t key[KEY_BYTES];
    sha256_digest(hash, sizeof key, key);
    const char *name = df_arena_printf(arena, "%.64s-", stem);
    for (size_t i = 0; i < sizeof key; i++) name = df_arena_printf(arena, "%s%02x", name, key[i]);
    return df_arena_printf(arena, "%s%s", name, entry_suffix);
}

static void hash_inputs(struct sha256_ctx *hash, Words inputs) {
    vec_each (input, inputs) {
        hash_text(hash, *input);
        hash_identity(hash, *input);
    }
}

/* It starts with the pipeline's name, which is then what `top` shows. */
static const char *entry_name(df_arena *arena, const Toolchain *toolchain, const CProgram *program, df_status *status) {
    struct sha256_ctx hash;
    sha256_init(&hash);
    hash_toolchain(&hash, toolchain);
    hash_text(&hash, program->text);
    hash_inputs(&hash, program->library_inputs);
    vec_each (file, program->extern_files) hash_text(&hash, file->adapters);
    df_buffer externs = {0};
    bool preprocessed = preprocess_extern_files(arena, toolchain, program, (Words){0}, &externs, status);
    if (externs.size) sha256_update(&hash, externs.size, (const uint8_t *)externs.data);
    df_buffer_free(&externs);
    return preprocessed ? name_by_hash(arena, program->name + strspn(program->name, "._"), &hash) : NULL;
}

/* A power cut may leave an entry empty or cut short. The table of sections comes last in a binary. */
static bool is_whole(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    Elf64_Ehdr header;
    struct stat facts;
    bool has_header = read(descriptor, &header, sizeof header) == sizeof header && fstat(descriptor, &facts) == 0 &&
                      memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    close(descriptor);
    return has_header && header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize <= (uint64_t)facts.st_size;
}

/* Marks the entry as in use. */
static bool claim(const char *path) {
    utimensat(AT_FDCWD, path, NULL, 0);
    return is_whole(path) && access(path, X_OK) == 0;
}

static int by_latest_use(const void *left, const void *right) {
    time_t a = ((const Entry *)left)->used, b = ((const Entry *)right)->used;
    return (a < b) - (a > b);
}

/* Removes the entries used longest ago until the rest fit, but none that may be about to start. */
static void trim(df_arena *arena, const char *folder) {
    df_listing listing;
    df_status ignored = {0}; /* Another process is trimming too. */
    df_list_files(arena, folder, &listing, &ignored);
    df_status_clear(&ignored);
    Vec(Entry) entries = {0};
    for (size_t i = 0; i < listing.count; i++) {
        const char *path = listing.paths[i];
        struct stat facts;
        if (df_path_ends_with(path, entry_suffix) && stat(path, &facts) == 0)
            vec_push(arena, &entries, (Entry){path, (uint64_t)facts.st_size, facts.st_mtime});
    }
    if (entries.count) qsort(entries.items, entries.count, sizeof(Entry), by_latest_use);
    uint64_t bytes = 0;
    vec_each (entry, entries) {
        bytes += entry->size;
        if (bytes > CACHE_BYTES && entry->used < time(NULL) - IN_USE_SECONDS) unlink(entry->path);
    }
}

/* Stores nothing if an input was edited during the build, since the binary might then not be what its name says. */
static bool build_entry(df_arena *arena, const Toolchain *toolchain, const CProgram *program, const char *path,
                        df_status *status) {
    df_buffer binary = {0};
    bool built = compile_program(arena, toolchain, program, &binary, status);
    const char *name_now = built ? entry_name(arena, toolchain, program, status) : NULL;
    bool stored =
        name_now && !strcmp(name_now, df_path_name(path)) && save_file(path, binary.data, binary.size, true, status);
    df_buffer_free(&binary);
    if (stored) trim(arena, df_path_folder(arena, path));
    return stored;
}

const char *cached_binary(df_arena *arena, const CProgram *program, df_status *status) {
    Toolchain toolchain;
    const char *folder = find_folder(arena, status);
    if (!folder || !toolchain_find(arena, &toolchain, status)) return NULL;
    for (int builds = 0; builds < MOST_BUILDS && status->code == DF_OK; builds++) {
        const char *name = entry_name(arena, &toolchain, program, status);
        const char *path = name ? df_path_join(arena, folder, name) : NULL;
        if (path && (claim(path) || build_entry(arena, &toolchain, program, path, status))) return path;
    }
    df_fail(status, DF_OUTSIDE, "the job's C files keep changing while it is built; do they use __TIME__?");
    return NULL;
}

const char *cache_path(df_arena *arena, const char *stem, Words inputs, df_status *status) {
    const char *folder = find_folder(arena, status);
    struct sha256_ctx hash;
    sha256_init(&hash);
    hash_inputs(&hash, inputs);
    return folder ? df_path_join(arena, folder, name_by_hash(arena, stem, &hash)) : NULL;
}
