#include "runtime/files/pending_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/console.h"
#include "runtime/base/files.h"
#include "runtime/base/random.h"
#include "runtime/files/remote_output.h"
#include "runtime/storage/folder_sync.h"
#include "runtime/storage/s3/location.h"

enum { MOST_LINKS = 40, EVERYONE = 0777, READ_AND_WRITE = 0666 };

struct df_pending_file {
    df_arena arena;
    const char *path;
    const char *target; /* `path` with its links followed. NULL for a device or pipe, which is written in place. */
    const char *draft;  /* The hidden name that the file has beside its target, while it has one. */
    int descriptor;
    int error; /* Not 0 once a write has failed, so that it may have a hole. */
    bool must_last;
    bool is_remote; /* Then it has no target, and the descriptor is that of a scratch file. */
};

static bool cannot_write(df_pending_file *file, int error, df_status *status) {
    file->error = error;
    if (file->is_remote)
        return df_fail(status, DF_OUTSIDE, "cannot keep a copy of %s in %s: %s", file->path, df_temporary_folder(),
                       strerror(error));
    return df_fail(status, DF_OUTSIDE, "cannot write %s: %s", file->path, strerror(error));
}

/* Unlike `realpath`, this also follows a link to a file that is not there yet. */
static const char *follow_links(df_arena *arena, const char *path) {
    char link[PATH_MAX];
    for (int followed = 0; followed < MOST_LINKS; followed++) {
        ssize_t size = readlink(path, link, sizeof link);
        if (size < 0) break;
        const char *next = df_arena_text(arena, link, (size_t)size);
        path = *next == '/' ? next : df_path_join(arena, df_path_folder(arena, path), next);
    }
    return path;
}

static const char *new_draft_name(df_pending_file *file) {
    const char *name = df_arena_printf(&file->arena, ".dflow-%016" PRIx64 ".tmp", df_random_bits());
    return df_path_join(&file->arena, df_path_folder(&file->arena, file->target), name);
}

static const char *descriptor_path(df_pending_file *file) {
    return df_arena_printf(&file->arena, "/proc/self/fd/%d", file->descriptor);
}

/* A file without a name vanishes with the process. Naming it later takes /proc. */
static bool open_nameless(df_pending_file *file, const char *folder, mode_t mode) {
    file->descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (file->descriptor < 0) return false;
    if (access(descriptor_path(file), F_OK) == 0) return true;
    close(file->descriptor);
    return false;
}

static bool open_draft(df_pending_file *file, mode_t mode) {
    const char *draft = new_draft_name(file);
    file->descriptor = open(draft, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    if (file->descriptor >= 0) file->draft = draft;
    return file->descriptor >= 0;
}

/* Either may be refused, to a user who is not the owner or by a file system that has neither; the rows matter more. */
static void inherit(const df_pending_file *file, const struct stat *replaced) {
    if (fchown(file->descriptor, replaced->st_uid, replaced->st_gid) != 0)
        (void)!fchown(file->descriptor, (uid_t)-1, replaced->st_gid);
    fchmod(file->descriptor, replaced->st_mode & EVERYONE);
}

static bool open_beside_target(df_pending_file *file, const struct stat *replaced) {
    file->target = follow_links(&file->arena, file->path);
    const char *folder = df_path_folder(&file->arena, file->target);
    mode_t mode = replaced ? replaced->st_mode & EVERYONE : READ_AND_WRITE;
    if (!df_make_folders(folder, EVERYONE)) return false;
    if (!open_nameless(file, folder, mode) && !open_draft(file, mode)) return false;
    if (replaced) inherit(file, replaced);
    return true;
}

int df_standard_descriptor(const char *path) {
    if (!strcmp(path, "/dev/stdout") || !strcmp(path, "/dev/fd/1")) return STDOUT_FILENO;
    return !strcmp(path, "/dev/stderr") || !strcmp(path, "/dev/fd/2") ? STDERR_FILENO : -1;
}

static bool open_descriptor(df_pending_file *file) {
    struct stat facts;
    if (file->is_remote) {
        file->descriptor = df_open_scratch_file();
    } else if (df_standard_descriptor(file->path) >= 0) {
        file->descriptor = fcntl(df_standard_descriptor(file->path), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    } else if (stat(file->path, &facts) != 0) {
        if (errno == ENOENT && *file->path && !*df_path_name(file->path)) errno = EISDIR;
        return errno == ENOENT && *file->path && open_beside_target(file, NULL);
    } else if (S_ISREG(facts.st_mode)) {
        return access(file->path, W_OK) == 0 || errno == ETXTBSY ? open_beside_target(file, &facts) : false;
    } else {
        file->descriptor = open(file->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    }
    return file->descriptor >= 0;
}

df_pending_file *df_pending_file_open(const char *path, df_status *status) {
    if (df_is_on_s3(path) && !df_remote_output_check(path, status)) return NULL;
    df_pending_file *file = df_allocate(sizeof *file);
    file->path = df_arena_text(&file->arena, path, strlen(path));
    file->descriptor = -1;
    file->is_remote = df_is_on_s3(path);
    if (open_descriptor(file)) return file;
    cannot_write(file, errno, status);
    df_pending_file_close(file);
    return NULL;
}

bool df_pending_file_write(df_pending_file *file, const void *bytes, size_t size, df_status *status) {
    return df_console_write_rows(file->descriptor, bytes, size) || cannot_write(file, errno, status);
}

bool df_pending_file_is_closed_output(const df_pending_file *file) {
    return file->error == EPIPE && df_standard_descriptor(file->path) == STDOUT_FILENO;
}

void df_pending_file_make_executable(df_pending_file *file) {
    struct stat facts;
    if (!file->target || fstat(file->descriptor, &facts) != 0) return;
    mode_t readers = facts.st_mode & (S_IRUSR | S_IRGRP | S_IROTH);
    fchmod(file->descriptor, (facts.st_mode & EVERYONE) | readers >> 2);
}

static bool is_held_back(const df_pending_file *file) { return file->target || file->is_remote; }

int df_pending_file_descriptor(const df_pending_file *file) { return is_held_back(file) ? file->descriptor : -1; }

bool df_pending_file_sync_when_published(df_pending_file *file) {
    file->must_last = is_held_back(file);
    return file->must_last;
}

static bool name_draft(df_pending_file *file) {
    const char *draft = new_draft_name(file);
    if (linkat(AT_FDCWD, descriptor_path(file), AT_FDCWD, draft, AT_SYMLINK_FOLLOW) != 0) return false;
    file->draft = draft;
    return true;
}

/* A network file system may report a full disk only here. */
static bool close_descriptor(df_pending_file *file) {
    int descriptor = file->descriptor;
    file->descriptor = -1;
    return close(descriptor) == 0;
}

static bool put_in_place(df_pending_file *file) {
    if (file->must_last && fsync(file->descriptor) != 0) return false;
    if (!file->draft && !name_draft(file)) return false;
    /* After `fsync`, closing has nothing left to report. */
    if ((!file->must_last && !close_descriptor(file)) || rename(file->draft, file->target) != 0) return false;
    file->draft = NULL;
    const char *folder = df_path_folder(&file->arena, file->target);
    return !file->must_last || (df_sync_folder(folder) && df_sync_folders_above(folder));
}

bool df_pending_file_publish(df_pending_file *file, df_status *status) {
    if (file->error) return cannot_write(file, file->error, status);
    if (file->is_remote) return df_remote_output_send(file->path, file->descriptor, status);
    return (file->target ? put_in_place(file) : close_descriptor(file)) || cannot_write(file, errno, status);
}

void df_pending_file_close(df_pending_file *file) {
    if (!file) return;
    if (file->descriptor >= 0) close(file->descriptor);
    if (file->draft) unlink(file->draft);
    df_arena_free(&file->arena);
    df_free(file);
}
