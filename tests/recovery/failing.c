/* Linked into a job with `--wrap`, this makes the FAILING_CALLth call that changes the disk fail. */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
ssize_t __real_write(int descriptor, const void *bytes, size_t size);
int __real_fsync(int descriptor);
int __real_rename(const char *from, const char *to);

static bool fails(int error) {
    static atomic_long call_count;
    const char *failing = getenv("FAILING_CALL");
    if (!failing || ++call_count != strtol(failing, NULL, 10)) return false;
    errno = error;
    return true;
}

/* Half of the bytes get there first. */
ssize_t __wrap_write(int descriptor, const void *bytes, size_t size) {
    struct stat facts;
    if (fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode) || !fails(ENOSPC))
        return __real_write(descriptor, bytes, size);
    __real_write(descriptor, bytes, size / 2);
    errno = ENOSPC;
    return -1;
}

int __wrap_fsync(int descriptor) { return fails(EIO) ? -1 : __real_fsync(descriptor); }
int __wrap_rename(const char *from, const char *to) { return fails(EIO) ? -1 : __real_rename(from, to); }
// NOLINTEND(bugprone-reserved-identifier)
