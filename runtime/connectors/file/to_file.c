/* `toFile`: one file, put in place when the whole job has finished. */
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "runtime/base/files.h"
#include "runtime/connectors/connector.h"
#include "runtime/connectors/file/output_name.h"
#include "runtime/connectors/file/pending_file.h"

/* A device, such as /dev/null, is written to and not replaced. */
static const char *target_of(df_settings settings, df_arena *arena) {
    df_str text = *DF_SETTING(settings, "path", DF_STRING, df_str);
    const char *path = df_arena_text(arena, text.data, text.size);
    char real[PATH_MAX];
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode)) return NULL;
    if (realpath(path, real)) return df_arena_printf(arena, "%s", real);
    return realpath(df_path_folder(arena, path), real) ? df_path_join(arena, real, df_path_name(path)) : path;
}

static void *open_file(df_settings settings, df_status *status) {
    char *path = df_settings_text(settings, "path", status);
    df_pending_file *file = path && df_check_output_name(path, status) ? df_pending_file_open(path, status) : NULL;
    df_free(path);
    return file;
}

static bool write_file(void *file, const char *text, size_t size, df_status *status) {
    return df_pending_file_write(file, text, size, status);
}

static bool commit_file(void *file, uint64_t checkpoint, df_status *status) {
    return checkpoint != DF_LAST_CHECKPOINT || df_pending_file_publish(file, status);
}

static void close_file(void *file) { df_pending_file_close(file); }

const df_sink_connector df_to_file = {
    .target = target_of,
    .open = open_file,
    .write = write_file,
    .commit = commit_file,
    .close = close_file,
};
