/* `toFile`: one file, put in place when the whole job has finished. Until then checkpoints hold its text, each adding
 * what has been written since the one before. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <dflow/any.h>
#include <dflow/strings.h>

#include "runtime/base/files.h"
#include "runtime/connectors/connector.h"
#include "runtime/connectors/file/output_name.h"
#include "runtime/files/pending_file.h"
#include "runtime/formats/file_encoder.h"
#include "runtime/state/layout.h"

enum { FEWEST_PIECES_TO_JOIN = 16, LEAST_GROWTH = 4, MOST_JOINED_BYTES = 256 << 20 };

/* What the rest of a file that has been begun must agree with. */
typedef struct file_form {
    df_str format, header;
    df_optional_str index; /* For its footer. */
} file_form;

typedef struct file_sink {
    df_pending_file *file;
    df_str header;
    const df_stage_plan *stage;
    const char *run_name; /* NULL if checkpoints are not to hold its text. */
    uint64_t size;
    df_buffer pieces; /* Of df_attachment: all of the file that is in some checkpoint. */
    df_file_encoder encoder;
    bool has_footer;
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

static bool is_standard_output(df_settings settings) {
    df_status status = {0};
    char *path = df_settings_text(settings, "path", &status);
    bool is_standard = path && df_standard_descriptor(path) == STDOUT_FILENO;
    df_free(path);
    df_status_clear(&status);
    return is_standard;
}

static const df_type *form_type(df_arena *arena) {
    const df_type *index = df_optional_type(arena, df_packed_type(arena, NULL), sizeof(df_optional_str));
    return DF_RECORD_TYPE(arena, sizeof(file_form), DF_MEMBER(file_form, format, &df_string_type),
                          DF_MEMBER(file_form, header, &df_string_type), DF_MEMBER(file_form, index, index));
}

static df_schema describe(df_arena *arena) { return (df_schema){"toFile", "", .type = form_type(arena)}; }

static void *open_file(const df_sink_request *request, df_status *status) {
    char *path = df_settings_text(request->stage->sink.settings, "path", status);
    bool is_well_named = path && df_check_output_name(path, request->stage->sink.format.format->extension, status);
    df_pending_file *file = is_well_named ? df_pending_file_open(path, status) : NULL;
    df_free(path);
    if (!file) return NULL;
    file_sink *sink = df_allocate(sizeof *sink);
    bool is_kept = request->run_name && df_pending_file_sync_when_published(file);
    *sink = (file_sink){file, request->header, request->stage, .run_name = is_kept ? request->run_name : NULL,
                        .encoder.format = &request->stage->sink.format};
    return sink;
}

static bool put(file_sink *sink, df_str text, df_status *status) {
    if (df_pending_file_write(sink->file, text.data, text.size, status)) return true;
    if (df_pending_file_is_closed_output(sink->file)) status->code = DF_OUTPUT_CLOSED;
    return false;
}

static bool append(file_sink *sink, df_str text, df_status *status) {
    sink->size += text.size;
    return put(sink, text, status);
}

static file_form form_of(const file_sink *sink, df_arena *arena) {
    const df_buffer *index = &sink->encoder.index;
    return (file_form){df_str_from_text(arena, sink->stage->sink.format.format->extension),
                       sink->header,
                       {{index->data, index->size}, index->size > 0}};
}

static bool restore(void *opened, df_cursor state, df_status *status) {
    file_sink *sink = opened;
    const df_format_plan *plan = &sink->stage->sink.format;
    df_arena arena = {0};
    file_form begun;
    df_any_get(&arena, &state, form_type(&arena), &begun);
    bool has_same_format = df_str_equal(begun.format, form_of(sink, &arena).format);
    df_arena_free(&arena);
    if (begun.index.present) df_buffer_append(&sink->encoder.index, begun.index.value.data, begun.index.value.size);
    return (has_same_format && df_str_equal(begun.header, sink->header) &&
            (!begun.index.present || plan->format->fits_index(plan->codec, begun.index.value))) ||
           df_fail(status, DF_BAD_DATA,
                   "the file of `%s` was begun %s\n  hint: undo the change, or do without its rows so far with "
                   "`--drop-state '%s'`",
                   sink->stage->name, has_same_format ? "with other columns" : "in another format", sink->stage->id);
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
           append(sink, df_file_encoder_add(&sink->encoder, text), status);
}

static bool flush(file_sink *sink, df_status *status) {
    return append(sink, df_file_encoder_flush(&sink->encoder, DF_STR("")), status);
}

/* The footer does not count in the size, so no checkpoint holds it and a restored job can add more rows. */
static bool end_file(void *opened, df_status *status) {
    file_sink *sink = opened;
    if (sink->has_footer) return true;
    sink->has_footer = true;
    if (!write_file(sink, DF_STR(""), status) || !flush(sink, status)) return false;
    return put(sink, df_file_encoder_footer(&sink->encoder), status);
}

/* The last pieces are stored again as one when that is several times the size of any of them. So a long job has few
 * pieces, and no byte is stored more than a few times. */
static void join_last_pieces(file_sink *sink) {
    const df_attachment *pieces = (const df_attachment *)sink->pieces.data;
    size_t count = sink->pieces.size / sizeof *pieces, joined_from = count - 1;
    uint64_t largest = 0;
    for (size_t i = count; i-- > 0 && sink->size - pieces[i].offset <= MOST_JOINED_BYTES;) {
        if (pieces[i].size > largest) largest = pieces[i].size;
        if (count - i >= FEWEST_PIECES_TO_JOIN && sink->size - pieces[i].offset >= LEAST_GROWTH * largest)
            joined_from = i;
    }
    sink->pieces.size = (joined_from + 1) * sizeof *pieces;
}

static void attach_new_text(file_sink *sink) {
    df_attachment *piece = add_piece(sink);
    piece->size = sink->size - piece->offset;
    join_last_pieces(sink);
    piece = last_piece(sink);
    piece->size = sink->size - piece->offset;
    snprintf(piece->name, sizeof piece->name, "%.32s-%" PRIu64 "-%" PRIu64 ".text", sink->run_name, piece->offset,
             sink->size);
}

static bool snapshot(void *opened, df_snapshot *snapshot, df_status *status) {
    file_sink *sink = opened;
    if (!sink->run_name || !sink->size) return true;
    if (!flush(sink, status)) return false;
    if (sink->size > attached_size(sink)) attach_new_text(sink);
    df_arena arena = {0};
    file_form form = form_of(sink, &arena);
    df_any_put(&snapshot->key_groups[0], form_type(&arena), &form);
    df_arena_free(&arena);
    df_buffer_append(&snapshot->attachments, sink->pieces.data, sink->pieces.size);
    return true;
}

static bool commit_file(void *sink, uint64_t checkpoint, df_status *status) {
    return checkpoint != DF_LAST_CHECKPOINT ||
           (end_file(sink, status) && df_pending_file_publish(((file_sink *)sink)->file, status));
}

static void close_file(void *opened) {
    file_sink *sink = opened;
    df_pending_file_close(sink->file);
    df_buffer_free(&sink->pieces);
    df_file_encoder_free(&sink->encoder);
    df_free(sink);
}

const df_sink_connector df_to_file = {
    .target = target_of,
    .is_standard_output = is_standard_output,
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
