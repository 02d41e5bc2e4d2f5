#include "runtime/checkpoint/reader.h"

#include "runtime/base/checksum.h"
#include "runtime/base/files.h"

enum { BYTES_AT_ONCE = 8 << 20 };

static bool fail_damaged(df_checkpoint *checkpoint, const char *name, const char *problem, df_status *status) {
    return df_fail(status, DF_BAD_DATA, "%s %s",
                   df_path_join(&checkpoint->arena, checkpoint->catalog->storage->place, name), problem);
}

/* NULL after a failure. */
static const df_object *find(df_checkpoint *checkpoint, const char *name, int64_t least_size, df_status *status) {
    const df_object *object = df_catalog_find(checkpoint->catalog, name);
    if (object && object->size >= (uint64_t)least_size) return object;
    fail_damaged(checkpoint, name, object ? "is damaged: it has been cut short" : "is missing", status);
    return NULL;
}

static bool fetch(df_checkpoint *checkpoint, const df_object *object, int64_t offset, int64_t size, df_status *status) {
    df_storage *storage = checkpoint->catalog->storage;
    checkpoint->window.size = 0;
    checkpoint->window_offset = INT64_MAX;
    df_buffer_reserve(&checkpoint->window, 0);
    return !size ||
           storage->calls->read(storage, object->name, (uint64_t)offset, (size_t)size, &checkpoint->window, status);
}

bool df_checkpoint_open(df_checkpoint *checkpoint, const df_catalog *catalog, int64_t number, df_status *status) {
    *checkpoint = (df_checkpoint){.catalog = catalog};
    const df_object *object = find(checkpoint, df_checkpoint_object(&checkpoint->arena, number, "manifest"), 0, status);
    if (!object || !fetch(checkpoint, object, 0, (int64_t)object->size, status)) return false;
    df_str bytes = {checkpoint->window.data, checkpoint->window.size};
    const char *problem = df_manifest_read(&checkpoint->arena, bytes, &checkpoint->manifest);
    if (problem) return fail_damaged(checkpoint, object->name, problem, status);
    checkpoint->manifest.number = number; /* It may have been copied under another. */
    return true;
}

bool df_checkpoint_open_unless_damaged(df_checkpoint *checkpoint, const df_catalog *catalog, int64_t number,
                                       df_status *status) {
    df_status cause = {0};
    bool is_open = df_checkpoint_open(checkpoint, catalog, number, &cause);
    if (cause.code == DF_OUTSIDE) df_fail_with(status, &cause);
    df_status_clear(&cause);
    return is_open;
}

void df_checkpoint_close(df_checkpoint *checkpoint) {
    df_buffer_free(&checkpoint->window);
    df_arena_free(&checkpoint->arena);
}

bool df_checkpoint_read_section(df_checkpoint *checkpoint, const df_section *section, df_cursor *bytes,
                                df_status *status) {
    const char *name = df_checkpoint_object(&checkpoint->arena, checkpoint->manifest.number, "state");
    int64_t end = section->offset + section->size;
    if (section->offset < checkpoint->window_offset ||
        end > checkpoint->window_offset + (int64_t)checkpoint->window.size) {
        const df_object *object = find(checkpoint, name, end, status);
        if (!object) return false;
        int64_t size = df_least(df_greatest(section->size, BYTES_AT_ONCE), (int64_t)object->size - section->offset);
        if (!fetch(checkpoint, object, section->offset, size, status)) return false;
        checkpoint->window_offset = section->offset;
    }
    const char *start = checkpoint->window.data + (section->offset - checkpoint->window_offset);
    *bytes = (df_cursor){start, start + section->size};
    return df_checksum(0, start, (size_t)section->size) == section->checksum ||
           fail_damaged(checkpoint, name, "is damaged: a checksum is wrong", status);
}

bool df_checkpoint_read_file(df_checkpoint *checkpoint, const df_stored_file *file, df_take_bytes *take, void *taker,
                             df_status *status) {
    const df_object *object =
        find(checkpoint, df_shared_object(&checkpoint->arena, file->name.data), file->size, status);
    if (!object) return false;
    uint32_t checksum = 0;
    for (int64_t offset = 0; offset < file->size; offset += BYTES_AT_ONCE) {
        if (!fetch(checkpoint, object, offset, df_least(BYTES_AT_ONCE, file->size - offset), status)) return false;
        checksum = df_checksum(checksum, checkpoint->window.data, checkpoint->window.size);
        if (!take(taker, (df_str){checkpoint->window.data, checkpoint->window.size}, status)) return false;
    }
    return checksum == file->checksum ||
           fail_damaged(checkpoint, object->name, "is damaged: its checksum is wrong", status);
}
