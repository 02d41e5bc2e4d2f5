#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "runtime/base/files.h"
#include "runtime/state/rocksdb/library.h"

enum { MOST_WAITING_BYTES = 256 << 10 };

struct df_disk {
    df_disk_site *site;
    const df_rocksdb *calls;
    df_arena arena;
    const char *folder;
    rocksdb_t *database;
    rocksdb_readoptions_t *reading;
    rocksdb_writeoptions_t *writing;
    rocksdb_writebatch_t *waiting;
    size_t waiting_bytes;
};

/* Frees the message, if there is one. */
static bool succeeded(df_disk *disk, char *error, df_status *status) {
    if (!error) return true;
    df_fail(status, DF_OUTSIDE, "RocksDB failed in %s: %s", disk->folder, error);
    disk->calls->free(error);
    return false;
}

df_disk *df_disk_open(df_disk_site *site, const char *unpacked, df_status *status) {
    const df_rocksdb *calls = &site->calls;
    df_disk *disk = df_allocate(sizeof *disk);
    *disk = (df_disk){site, calls, .reading = calls->readoptions_create(), .writing = calls->writeoptions_create(),
                      .waiting = calls->writebatch_create()};
    calls->writeoptions_disable_WAL(disk->writing, true);
    disk->folder = unpacked ? unpacked : df_disk_site_new_folder(site, &disk->arena);
    char *error = NULL;
    disk->database = unpacked ? calls->open_for_read_only(site->options, unpacked, false, &error)
                              : calls->open(site->options, disk->folder, &error);
    if (succeeded(disk, error, status)) return disk;
    df_disk_close(disk);
    return NULL;
}

void df_disk_close(df_disk *disk) {
    if (!disk) return;
    if (disk->database) disk->calls->close(disk->database);
    df_remove_folder(disk->folder);
    disk->calls->readoptions_destroy(disk->reading);
    disk->calls->writeoptions_destroy(disk->writing);
    disk->calls->writebatch_destroy(disk->waiting);
    df_arena_free(&disk->arena);
    df_free(disk);
}

bool df_disk_get(df_disk *disk, df_str key, df_buffer *value, df_status *status) {
    char *error = NULL;
    rocksdb_pinnableslice_t *found = disk->calls->get_pinned(disk->database, disk->reading, key.data, key.size, &error);
    value->size = 0;
    if (!found) return succeeded(disk, error, status);
    size_t size;
    const char *bytes = disk->calls->pinnableslice_value(found, &size);
    df_buffer_append(value, bytes, size);
    disk->calls->pinnableslice_destroy(found);
    return true;
}

bool df_disk_apply(df_disk *disk, df_status *status) {
    char *error = NULL;
    if (disk->waiting_bytes) disk->calls->write(disk->database, disk->writing, disk->waiting, &error);
    disk->calls->writebatch_clear(disk->waiting);
    disk->waiting_bytes = 0;
    return succeeded(disk, error, status);
}

bool df_disk_put(df_disk *disk, df_str key, df_str value, df_status *status) {
    disk->calls->writebatch_put(disk->waiting, key.data, key.size, value.data, value.size);
    return (disk->waiting_bytes += key.size + value.size) < MOST_WAITING_BYTES || df_disk_apply(disk, status);
}

bool df_disk_append(df_disk *disk, df_str key, df_str value, df_status *status) {
    disk->calls->writebatch_merge(disk->waiting, key.data, key.size, value.data, value.size);
    return (disk->waiting_bytes += key.size + value.size) < MOST_WAITING_BYTES || df_disk_apply(disk, status);
}

bool df_disk_delete(df_disk *disk, df_str key, df_status *status) {
    disk->calls->writebatch_delete(disk->waiting, key.data, key.size);
    return (disk->waiting_bytes += key.size) < MOST_WAITING_BYTES || df_disk_apply(disk, status);
}

bool df_disk_scan(df_disk *disk, df_str from, df_disk_visit *visit, void *context, df_status *status) {
    const df_rocksdb *calls = disk->calls;
    rocksdb_iterator_t *iterator = calls->create_iterator(disk->database, disk->reading);
    for (calls->iter_seek(iterator, from.data, from.size); calls->iter_valid(iterator); calls->iter_next(iterator)) {
        df_str key, value;
        key.data = calls->iter_key(iterator, &key.size);
        value.data = calls->iter_value(iterator, &value.size);
        if (!visit(context, key, value)) break;
    }
    char *error = NULL;
    calls->iter_get_error(iterator, &error);
    calls->iter_destroy(iterator);
    return succeeded(disk, error, status);
}

size_t df_disk_bytes(df_disk *disk) {
    uint64_t stored = 0, waiting = 0;
    disk->calls->property_int(disk->database, "rocksdb.live-sst-files-size", &stored);
    disk->calls->property_int(disk->database, "rocksdb.cur-size-all-mem-tables", &waiting);
    return stored + waiting;
}

/* A table never changes, so checkpoints share it. The small files that say which tables there are do. */
static bool attach_file(const char *path, df_snapshot *snapshot, const char *prefix) {
    const char *name = df_path_name(path);
    df_attachment file = {.descriptor = open(path, O_RDONLY | O_CLOEXEC), .owns_descriptor = true};
    if (file.descriptor < 0) return false;
    struct stat facts = {0};
    bool is_known = fstat(file.descriptor, &facts) == 0;
    file.size = (uint64_t)facts.st_size;
    snprintf(file.local_name, sizeof file.local_name, "%.40s", name);
    snprintf(file.name, sizeof file.name, "%.32s-%" PRIu64 "-%.40s", prefix,
             df_path_ends_with(name, ".sst") ? 0 : snapshot->checkpoint, name);
    df_buffer_append(&snapshot->attachments, &file, sizeof file);
    return is_known;
}

static bool attach_folder(df_arena *arena, const char *folder, df_snapshot *snapshot, const char *prefix,
                          df_status *status) {
    const char **name = df_folder_names(arena, folder);
    while (name && *name && (**name == '.' || attach_file(df_path_join(arena, folder, *name), snapshot, prefix)))
        name++;
    return (name && !*name) || df_fail(status, DF_OUTSIDE, "cannot read %s: %s", folder, strerror(errno));
}

/* RocksDB links its files into a new folder. Once they are open, that can go. */
bool df_disk_attach(df_disk *disk, df_snapshot *snapshot, const char *prefix, df_status *status) {
    df_arena arena = {0};
    const char *folder = df_disk_site_new_folder(disk->site, &arena);
    char *error = NULL;
    rocksdb_checkpoint_t *checkpoint = disk->calls->checkpoint_object_create(disk->database, &error);
    if (checkpoint) {
        disk->calls->checkpoint_create(checkpoint, folder, 0, &error); /* Without a log, only 0 has memory flushed. */
        disk->calls->checkpoint_object_destroy(checkpoint);
    }
    snapshot->is_on_disk = true;
    bool attached = succeeded(disk, error, status) && attach_folder(&arena, folder, snapshot, prefix, status);
    df_remove_folder(folder);
    df_arena_free(&arena);
    return attached;
}
