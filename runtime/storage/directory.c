#include "runtime/storage/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/files.h"
#include "runtime/base/random.h"
#include "runtime/storage/direct_writer.h"
#include "runtime/storage/folder_sync.h"
#include "runtime/storage/objects.h"
#include "runtime/storage/uptime.h"
#include "runtime/storage/walk.h"

#define DRAFT_PREFIX ".dflow-upload-"

enum { EVERYONE = 0777, READ_AND_WRITE = 0666, LOCK_TRIES = 20, LOCK_PAUSE_MILLIS = 50 };

typedef struct directory {
    df_storage storage;
    df_arena arena;
    const char *root; /* Ends in a slash. */
    int lock_file;
    pthread_mutex_t folders; /* Keeps a new folder from being removed as empty before its first file is in it. */
    atomic_bool is_root_durable;
} directory;

typedef struct draft {
    df_upload upload;
    df_arena arena;
    const char *target, *path;
    int descriptor;
    int error; /* Of a failed write, after which the file may have a hole. */
    df_direct_writer direct;
} draft;

static bool cannot(const char *verb, const char *path, int error, df_status *status) {
    return df_fail(status, DF_OUTSIDE, "cannot %s %s: %s", verb, path, strerror(error));
}

static const char *path_of(const df_storage *storage, df_arena *arena, const char *name) {
    return df_path_join(arena, ((const directory *)storage)->root, name);
}

/* Cuts `path` down to the folder that holds it, unless that is the root. */
static bool step_up(const directory *self, char *path) {
    char *slash = strrchr(path + strlen(self->root), '/');
    if (slash) *slash = '\0';
    return slash;
}

/* A job that was just killed keeps its lock until the kernel has freed its memory, hence the short wait. */
static bool lock(df_storage *storage, df_status *status) {
    directory *self = (directory *)storage;
    if (self->lock_file < 0 && df_make_folders(storage->place, EVERYONE))
        self->lock_file =
            open(path_of(storage, &self->arena, DF_LOCK_NAME), O_CREAT | O_RDWR | O_CLOEXEC, READ_AND_WRITE);
    if (self->lock_file < 0) return cannot("write to", storage->place, errno, status);
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        if (flock(self->lock_file, LOCK_EX | LOCK_NB) == 0) return true;
        if (errno != EWOULDBLOCK) return cannot("lock", storage->place, errno, status);
        df_sleep_millis(LOCK_PAUSE_MILLIS);
    }
    return df_fail(status, DF_BAD_USAGE, "another job is using %s, or this one names it for two things",
                   storage->place);
}

static bool is_published(const char *name) { return !df_object_is_hidden(name); }

static bool is_draft(const char *name) { return !strncmp(df_path_name(name), DRAFT_PREFIX, strlen(DRAFT_PREFIX)); }

static bool list(df_storage *storage, df_arena *arena, df_objects *objects, df_status *status) {
    return df_walk_directory(((directory *)storage)->root, is_published, arena, objects, status);
}

static bool read_range(int descriptor, const char *path, uint64_t offset, size_t size, df_buffer *bytes,
                       df_status *status) {
    ssize_t count = df_read_at(descriptor, df_buffer_reserve(bytes, size), size, offset);
    if (count < 0) return cannot("read", path, errno, status);
    if ((size_t)count < size) return df_fail(status, DF_OUTSIDE, "cannot read %s: it is shorter than expected", path);
    bytes->size += size;
    return true;
}

static bool read_object(df_storage *storage, const char *name, uint64_t offset, size_t size, df_buffer *bytes,
                        df_status *status) {
    df_arena arena = {0};
    const char *path = path_of(storage, &arena, name);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool done = descriptor < 0 ? cannot("read", path, errno, status)
                               : read_range(descriptor, path, offset, size, bytes, status);
    if (descriptor >= 0) close(descriptor);
    df_arena_free(&arena);
    return done;
}

static bool remove_file(directory *self, const char *path) {
    if (*df_path_name(path) && unlink(path) != 0 && errno != ENOENT) return false;
    char *folder = df_copy_text(path);
    pthread_mutex_lock(&self->folders);
    while (step_up(self, folder) && rmdir(folder) == 0) continue;
    pthread_mutex_unlock(&self->folders);
    df_free(folder);
    return true;
}

static bool remove_object(df_storage *storage, const char *name, df_status *status) {
    df_arena arena = {0};
    const char *path = path_of(storage, &arena, name);
    bool removed = remove_file((directory *)storage, path) || cannot("remove", path, errno, status);
    df_arena_free(&arena);
    return removed;
}

static void free_draft(draft *file) {
    if (file->descriptor >= 0) close(file->descriptor);
    df_direct_free(&file->direct);
    df_arena_free(&file->arena);
    df_free(file);
}

static df_upload *begin(df_storage *storage, const char *name, df_status *status) {
    directory *self = (directory *)storage;
    draft *file = df_allocate(sizeof *file);
    *file = (draft){.upload.storage = storage, .descriptor = -1};
    file->target = path_of(storage, &file->arena, name);
    const char *folder = df_path_folder(&file->arena, file->target);
    file->path = df_arena_printf(&file->arena, "%s/" DRAFT_PREFIX "%016" PRIx64, folder, df_random_bits());

    pthread_mutex_lock(&self->folders);
    if (df_make_folders(folder, EVERYONE))
        file->descriptor = open(file->path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, READ_AND_WRITE);
    pthread_mutex_unlock(&self->folders);
    if (file->descriptor >= 0) return &file->upload;
    cannot("write", file->target, errno, status);
    free_draft(file);
    return NULL;
}

static bool write_draft(df_upload *upload, const void *bytes, size_t size, df_status *status) {
    draft *file = (draft *)upload;
    if (!file->error && !(upload->is_seldom_read ? df_direct_write(&file->direct, file->descriptor, bytes, size)
                                                 : df_write_all(file->descriptor, bytes, size)))
        file->error = errno;
    return !file->error || cannot("write", file->target, file->error, status);
}

static void cancel(df_upload *upload) {
    remove_file((directory *)upload->storage, ((draft *)upload)->path);
    free_draft((draft *)upload);
}

static bool sync_way_to(directory *self, char *path) {
    while (step_up(self, path))
        if (!df_sync_folder(path)) return false;
    if (!df_sync_folder(self->root)) return false;
    if (!self->is_root_durable && !df_sync_folders_above(self->root)) return false;
    self->is_root_durable = true;
    return true;
}

static bool prepare(df_upload *upload, df_buffer *ticket, df_status *status) {
    draft *file = (draft *)upload;
    char *way = df_arena_printf(&file->arena, "%s", file->target);
    if (!file->error && (!df_direct_finish(&file->direct, file->descriptor) || fsync(file->descriptor) != 0 ||
                         !sync_way_to((directory *)upload->storage, way)))
        file->error = errno;
    if (file->error) {
        cannot("write", file->target, file->error, status);
        cancel(upload);
        return false;
    }
    df_buffer_printf(ticket, "%s", df_path_name(file->path));
    free_draft(file);
    return true;
}

/* An `fsync` that has failed may succeed the next time without writing anything. So the name is taken back, and the
 * next run has to make it anew. */
static bool move_into_place(const char *draft_path, const char *target, const char *folder) {
    bool replaces = access(target, F_OK) == 0, is_moved = rename(draft_path, target) == 0;
    /* A draft that is gone was renamed before, perhaps by a process that died before it could sync the folder. */
    if (!is_moved && errno != ENOENT) return false;
    if (df_sync_folder(folder) || errno == ENOENT) return true;
    int error = errno;
    if (is_moved && !replaces) rename(target, draft_path);
    errno = error;
    return false;
}

static bool publish(df_storage *storage, const char *name, const char *ticket, df_status *status) {
    df_arena arena = {0};
    const char *target = path_of(storage, &arena, name), *folder = df_path_folder(&arena, target);
    bool published =
        move_into_place(df_path_join(&arena, folder, ticket), target, folder) || cannot("write", target, errno, status);
    df_arena_free(&arena);
    return published;
}

static bool make_lasting(df_storage *storage, const char *name, df_status *status) {
    df_arena arena = {0};
    const char *path = path_of(storage, &arena, name);
    bool lasts = df_sync_folder(df_path_folder(&arena, path)) || cannot("write", path, errno, status);
    df_arena_free(&arena);
    return lasts;
}

static bool drop_unpublished(df_storage *storage, df_status *status) {
    df_arena arena = {0};
    df_objects drafts;
    bool dropped = df_walk_directory(((directory *)storage)->root, is_draft, &arena, &drafts, status);
    for (size_t i = 0; dropped && i < drafts.count; i++) dropped = remove_object(storage, drafts.items[i].name, status);
    df_arena_free(&arena);
    return dropped;
}

static void close_directory(df_storage *storage) {
    directory *self = (directory *)storage;
    if (self->lock_file >= 0) close(self->lock_file);
    pthread_mutex_destroy(&self->folders);
    df_arena_free(&self->arena);
    df_free(self);
}

static const df_storage_calls calls = {
    .lock = lock,
    .list = list,
    .read = read_object,
    .remove = remove_object,
    .begin = begin,
    .write = write_draft,
    .prepare = prepare,
    .cancel = cancel,
    .publish = publish,
    .drop_unpublished = drop_unpublished,
    .close = close_directory,
    .make_lasting = make_lasting,
};

df_storage *df_directory_storage(const char *path) {
    directory *self = df_allocate(sizeof *self);
    self->storage = (df_storage){&calls, df_arena_printf(&self->arena, "%s", path)};
    self->root = df_path_join(&self->arena, path, "");
    self->lock_file = -1;
    pthread_mutex_init(&self->folders, NULL);
    return &self->storage;
}
