/* `toFile`: one file, put in place when the whole job has finished. */
#include "runtime/connectors/connector.h"
#include "runtime/connectors/file/pending_file.h"

static void *open_file(df_settings settings, df_status *status) {
    char *path = df_settings_text(settings, "path", status);
    df_pending_file *file = path ? df_pending_file_open(path, status) : NULL;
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
    .open = open_file, .write = write_file, .commit = commit_file, .close = close_file};
