/* `toFile`: one file, put in place when the whole job has finished. Until then checkpoints hold its text, each adding
 * what has been written since the one before. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <dflow/any.h>
#include <dflow/strings.h>

#include "runtime/base/files.h"
#include "runtime/connectors/connector.h"
#include "runtime/connectors/file/output_name.h"
#include "runtime/connectors/file/pending_file.h"
#include "runtime/state/layout.h"

typedef struct file_sink {
    df_pending_file *file;
    df_str header;
    const char *name;
    const char *run_name; /* NULL if checkpoints are not to hold its text. */
    uint64_t size;
    df_buffer pieces; /* Of df_attachment: all of the file that is in some checkpoint. */
    const df_format_plan *format;
    df_buffer blocks;
} file_sink;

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

static df_schema describe(df_arena *arena) {
    return (df_schema){"toFile", "", .type = DF_RECORD_TYPE(arena, sizeof(df_str), DF_STORED(header, &df_string_type))};
}

static void *open_file(const df_sink_request *request, df_status *status) {
    char *path = df_settings_text(request->stage->sink.settings, "path", status);
    df_pending_file *file = path && df_check_output_name(path, status) ? df_pending_file_open(path, status) : NULL;
    df_free(path);
    if (!file) return NULL;
    file_sink *sink = df_allocate(sizeof *sink);
    bool is_kept = request->run_name && df_pending_file_sync_when_published(file);
    *sink = (file_sink){file, request->header, request->stage->name, .run_name = is_kept ? request->run_name : NULL};
    sink->format = &request->stage->sink.format;
    return sink;
}

static bool append(file_sink *sink, df_str text, df_status *status) {
    sink->size += text.size;
    return df_pending_file_write(sink->file, text.data, text.size, status);
}

static bool restore(void *opened, df_cursor state, df_status *status) {
    const file_sink *sink = opened;
    df_str header;
    df_any_get(NULL, &state, &df_string_type, &header);
    return df_str_equal(header, sink->header) ||
           df_fail(status, DF_BAD_DATA, "the file of `%s` was begun with other columns", sink->name);
}

static df_attachment *last_piece(const file_sink *sink) {
    return sink->pieces.size ? (df_attachment *)(sink->pieces.data + sink->pieces.size) - 1 : NULL;
}

static uint64_t attached_size(const file_sink *sink) {
    return sink->pieces.size ? last_piece(sink)->offset + last_piece(sink)->size : 0;
}

static df_attachment *add_piece(file_sink *sink) {
    df_attachment piece = {.descriptor = df_pending_file_descriptor(sink->file), .offset = attached_size(sink)};
    df_buffer_append(&sink->pieces, &piece, sizeof piece);
    return last_piece(sink);
}

static bool restore_attachment(void *opened, const char *name, df_str bytes, df_status *status) {
    file_sink *sink = opened;
    df_attachment *piece = last_piece(sink);
    if (!piece || strcmp(piece->name, name) != 0) piece = add_piece(sink);
    snprintf(piece->name, sizeof piece->name, "%s", name);
    piece->size += bytes.size;
    return append(sink, bytes, status);
}

static bool write_file(void *opened, df_str text, df_status *status) {
    file_sink *sink = opened;
    return (sink->size || append(sink, sink->header, status)) &&
           append(sink, df_as_stored(sink->format, text, &sink->blocks), status);
}

static bool end_file(void *sink, df_status *status) { return write_file(sink, DF_STR(""), status); }

static bool snapshot(void *opened, df_snapshot *snapshot, df_status *status) {
    (void)status;
    file_sink *sink = opened;
    if (!sink->run_name) return true;
    if (sink->size > attached_size(sink)) {
        df_attachment *piece = add_piece(sink);
        piece->size = sink->size - piece->offset;
        snprintf(piece->name, sizeof piece->name, "%.32s-%" PRIu64 ".text", sink->run_name, piece->offset);
    }
    df_any_put(&snapshot->key_groups[0], &df_string_type, &sink->header);
    df_buffer_append(&snapshot->attachments, sink->pieces.data, sink->pieces.size);
    return true;
}

static bool commit_file(void *sink, uint64_t checkpoint, df_status *status) {
    return checkpoint != DF_LAST_CHECKPOINT || df_pending_file_publish(((file_sink *)sink)->file, status);
}

static void close_file(void *opened) {
    file_sink *sink = opened;
    df_pending_file_close(sink->file);
    df_buffer_free(&sink->pieces);
    df_buffer_free(&sink->blocks);
    df_free(sink);
}

const df_sink_connector df_to_file = {
    .target = target_of,
    .describe = describe,
    .open = open_file,
    .restore = restore,
    .restore_attachment = restore_attachment,
    .write = write_file,
    .end = end_file,
    .snapshot = snapshot,
    .commit = commit_file,
    .close = close_file,
};
