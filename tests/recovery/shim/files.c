/* Calls on files. Nothing is really synced: the trace says what would have been, and files are known in it by inode. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plan.h"

#define ALSO_AS(name, other) __typeof__(name) other __attribute__((alias(#name)))

enum { MOST_DESCRIPTORS = 4096 };

static atomic_bool is_unsynced[MOST_DESCRIPTORS];

static struct stat facts_of(int descriptor) {
    struct stat facts = {0};
    fstat(descriptor, &facts);
    return facts;
}

static bool is_file(int descriptor) { return descriptor > STDERR_FILENO && S_ISREG(facts_of(descriptor).st_mode); }

static bool change_fails(const char *kind, int error) {
    if (fails("kill", 0)) kill(getpid(), SIGKILL);
    return fails(kind, error);
}

/* Linux forgets the pages that it could not write, so a second `fsync` succeeds without them. */
static int lose_contents(int descriptor, int error) {
    off_t size = facts_of(descriptor).st_size;
    if (is_unsynced[descriptor % MOST_DESCRIPTORS] && ftruncate(descriptor, 0) == 0) (void)!ftruncate(descriptor, size);
    errno = error;
    return -1;
}

/* Half of the bytes get there before a failure. */
ssize_t write(int descriptor, const void *bytes, size_t size) {
    if (!is_file(descriptor)) return REAL(write)(descriptor, bytes, size);
    is_unsynced[descriptor % MOST_DESCRIPTORS] = true;
    trace("write %lu\n", facts_of(descriptor).st_ino);
    if (!change_fails("write", 0)) return REAL(write)(descriptor, bytes, fails("short", 0) ? (size + 1) / 2 : size);
    REAL(write)(descriptor, bytes, size / 2);
    errno = ENOSPC;
    return -1;
}

ssize_t read(int descriptor, void *bytes, size_t size) {
    return is_file(descriptor) && fails("read", EIO) ? -1 : REAL(read)(descriptor, bytes, size);
}

ssize_t pread(int descriptor, void *bytes, size_t size, off_t offset) {
    if (fails("read", EIO)) return -1;
    return REAL(pread)(descriptor, bytes, fails("short", 0) ? (size + 1) / 2 : size, offset);
}
ALSO_AS(pread, pread64);

struct dirent *readdir(DIR *folder) {
    return fails("read", EIO) ? NULL : REAL(readdir)(folder);
}

/* A file system that has given up says that it is read-only. */
int fsync(int descriptor) {
    ino_t inode = facts_of(descriptor).st_ino;
    if (change_fails("sync", 0)) {
        trace("unsync %lu\n", inode);
        return lose_contents(descriptor, is_fault_lasting() ? EROFS : EIO);
    }
    is_unsynced[descriptor % MOST_DESCRIPTORS] = false;
    trace("sync %lu\n", inode);
    return 0;
}
ALSO_AS(fsync, fdatasync);

/* As on a network file system, where writes may wait until now. */
int close(int descriptor) {
    bool has_failed = is_file(descriptor) && fails("close", 0);
    if (has_failed) lose_contents(descriptor, 0);
    if (descriptor >= 0) is_unsynced[descriptor % MOST_DESCRIPTORS] = false;
    int result = REAL(close)(descriptor);
    if (has_failed) errno = EIO;
    return has_failed ? -1 : result;
}

/* A lasting want of descriptors also reaches the C library's own calls. */
static bool open_fails(void) {
    if (!change_fails("open", EMFILE)) return false;
    if (is_fault_lasting()) setrlimit(RLIMIT_NOFILE, &(struct rlimit){STDERR_FILENO + 1, STDERR_FILENO + 1});
    return true;
}

static int open_with(int folder, const char *path, int flags, va_list more) {
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(more, mode_t) : 0;
    return open_fails() ? -1 : REAL(openat)(folder, path, flags, mode);
}

int openat(int folder, const char *path, int flags, ...) {
    va_list more;
    va_start(more, flags);
    int descriptor = open_with(folder, path, flags, more);
    va_end(more);
    return descriptor;
}

int open(const char *path, int flags, ...) {
    va_list more;
    va_start(more, flags);
    int descriptor = open_with(AT_FDCWD, path, flags, more);
    va_end(more);
    return descriptor;
}
ALSO_AS(open, open64);

FILE *fopen(const char *path, const char *mode) { return open_fails() ? NULL : REAL(fopen)(path, mode); }
DIR *opendir(const char *path) { return open_fails() ? NULL : REAL(opendir)(path); }

int rename(const char *from, const char *to) {
    if (change_fails("rename", EIO) || REAL(rename)(from, to) != 0) return -1;
    char above[1024];
    const char *slash = strrchr(to, '/');
    snprintf(above, sizeof above, "%.*s.", slash ? (int)(slash + 1 - to) : 0, to);
    struct stat file = {0}, folder = {0};
    stat(to, &file);
    stat(above, &folder);
    trace("rename %lu %lu %s %s\n", file.st_ino, folder.st_ino, from, to);
    return 0;
}

int mkdir(const char *path, mode_t mode) { return change_fails("mkdir", ENOSPC) ? -1 : REAL(mkdir)(path, mode); }
int link(const char *from, const char *to) { return change_fails("link", ENOSPC) ? -1 : REAL(link)(from, to); }

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    return change_fails("link", ENOSPC) ? -1 : REAL(linkat)(from_folder, from, to_folder, to, flags);
}

int unlink(const char *path) { return change_fails("remove", EIO) ? -1 : REAL(unlink)(path); }
int rmdir(const char *path) { return change_fails("remove", EIO) ? -1 : REAL(rmdir)(path); }
