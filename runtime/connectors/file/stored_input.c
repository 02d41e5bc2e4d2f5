#include "runtime/connectors/file/stored_input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "runtime/base/files.h"
#include "runtime/connectors/file/spool.h"
#include "runtime/storage/s3/location.h"

static bool cannot_read(const df_stored_input *input, int error, df_status *status) {
    return df_fail(status, DF_OUTSIDE, "cannot read %s: %s", input->name, strerror(error));
}

bool df_is_standard_input(const char *path) { return !strcmp(path, "-"); }

static bool examine(df_stored_input *input, df_status *status) {
    struct stat facts;
    if (input->descriptor < 0 || fstat(input->descriptor, &facts) != 0) return cannot_read(input, errno, status);
    if (S_ISDIR(facts.st_mode)) return cannot_read(input, EISDIR, status);
    off_t start = S_ISREG(facts.st_mode) ? lseek(input->descriptor, 0, SEEK_CUR) : -1;
    input->is_regular = start >= 0;
    if (input->is_regular) input->start = (uint64_t)start;
    if (input->is_regular && facts.st_size > start) input->size = (uint64_t)(facts.st_size - start);
    return true;
}

static bool open_remote(df_stored_input *input, const char *place, df_status *status) {
    *input = (df_stored_input){.descriptor = -1, .is_regular = true, .remote = df_remote_input_open(place, status)};
    if (!input->remote) return false;
    input->name = df_copy_text(place);
    input->size = df_remote_input_size(input->remote);
    return true;
}

bool df_stored_open(df_stored_input *input, const char *path, df_status *status) {
    if (df_is_on_s3(path)) return open_remote(input, path, status);
    *input = (df_stored_input){.name = df_copy_text(df_is_standard_input(path) ? "standard input" : path)};
    /* O_NONBLOCK keeps a named pipe from waiting for its writer. Standard input is shared, so it keeps its flags. */
    input->descriptor = df_is_standard_input(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                                                   : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (examine(input, status)) return true;
    df_stored_close(input);
    return false;
}

void df_stored_open_growing(df_stored_input *input, const char *name, df_growing_file *file) {
    *input = (df_stored_input){.name = df_copy_text(name), .descriptor = file->descriptor, .growing = file};
}

void df_stored_open_socket(df_stored_input *input, const char *name, int descriptor) {
    *input = (df_stored_input){.name = df_copy_text(name), .descriptor = descriptor};
}

void df_stored_close(df_stored_input *input) {
    if (input->growing)
        input->growing->is_closed = true;
    else if (!input->spool && input->descriptor >= 0)
        close(input->descriptor);
    df_remote_input_close(input->remote);
    df_free(input->name);
    *input = (df_stored_input){.descriptor = -1};
}

bool df_stored_read_at(const df_stored_input *input, df_buffer *bytes, uint64_t offset, size_t size,
                       df_status *status) {
    if (input->remote) return df_remote_input_read(input->remote, bytes, offset, size, status);
    char *room = df_buffer_reserve(bytes, size);
    for (size_t done = 0; done < size;) {
        off_t position = (off_t)(input->start + offset + done);
        ssize_t count = TEMP_FAILURE_RETRY(pread(input->descriptor, room + done, size - done, position));
        if (count < 0) return cannot_read(input, errno, status);
        if (count == 0) return df_fail(status, DF_OUTSIDE, "%s became shorter while it was being read", input->name);
        done += (size_t)count;
    }
    bytes->size += size;
    return true;
}

/* As `read`, but fails with EAGAIN rather than wait. */
static ssize_t read_ready(const df_stored_input *input, char *room, size_t most) {
    if (input->is_regular) return pread(input->descriptor, room, most, (off_t)(input->start + input->offset));
    int ready = poll(&(struct pollfd){.fd = input->descriptor, .events = POLLIN}, 1, 0);
    if (ready == 0) errno = EAGAIN;
    return ready > 0 ? read(input->descriptor, room, most) : -1;
}

static df_read_outcome read_descriptor(df_stored_input *input, df_buffer *bytes, size_t most, df_status *status) {
    char *room = df_buffer_reserve(bytes, most);
    ssize_t count = TEMP_FAILURE_RETRY(read_ready(input, room, most));
    if (count == 0) return DF_READ_ENDED;
    if (count > 0) {
        bytes->size += (size_t)count;
        input->offset += (uint64_t)count;
        return DF_READ_SOME;
    }
    if (errno == EAGAIN) return DF_READ_WOULD_BLOCK;
    cannot_read(input, errno, status);
    return DF_READ_FAILED;
}

static df_read_outcome read_remote(df_stored_input *input, df_buffer *bytes, size_t most, df_status *status) {
    size_t size = input->size - input->offset < most ? input->size - input->offset : most;
    if (!size) return DF_READ_ENDED;
    if (!df_remote_input_read(input->remote, bytes, input->offset, size, status)) return DF_READ_FAILED;
    input->offset += size;
    return DF_READ_SOME;
}

/* Each read starts with the last bytes of the one before, since a file that was emptied may already be as long again.
 */
static df_read_outcome read_growing(df_stored_input *input, df_buffer *bytes, size_t most, df_status *status) {
    df_growing_file *file = input->growing;
    bool is_complete = file->is_complete;
    size_t known = input->offset < DF_REMEMBERED_BYTES ? input->offset : DF_REMEMBERED_BYTES;
    char again[DF_REMEMBERED_BYTES], *room = df_buffer_reserve(bytes, most);
    struct iovec parts[] = {{again, known}, {room, most}};
    ssize_t count = TEMP_FAILURE_RETRY(preadv(input->descriptor, parts, 2, (off_t)(input->offset - known)));
    if (count < 0) {
        cannot_read(input, errno, status);
        return DF_READ_FAILED;
    }
    if ((size_t)count < known || memcmp(again, input->last_bytes, known) != 0) return DF_READ_ENDED;
    size_t added = (size_t)count - known, fresh = added < DF_REMEMBERED_BYTES ? added : DF_REMEMBERED_BYTES;
    if (!added) return is_complete ? DF_READ_ENDED : DF_READ_WOULD_BLOCK;
    size_t kept = known + fresh > DF_REMEMBERED_BYTES ? DF_REMEMBERED_BYTES - fresh : known;
    memcpy(mempcpy(input->last_bytes, again + known - kept, kept), room + added - fresh, fresh);
    bytes->size += added;
    input->offset += added;
    return DF_READ_SOME;
}

uint64_t df_stored_version(const df_stored_input *input) {
    struct stat facts;
    if (!input->is_regular || input->remote || fstat(input->descriptor, &facts) != 0) return 0;
    const int64_t parts[] = {(int64_t)facts.st_ino, facts.st_size, facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec};
    uint64_t version = input->start;
    for (size_t i = 0; i < DF_COUNT(parts); i++) version = df_hash_combine(version, df_hash_int(parts[i]));
    return version | 1;
}

df_wait df_stored_wait(const df_stored_input *input, int64_t now) {
    enum { SPOOL_POLL_MICROS = 50000 }; /* Another reader may take the bytes that this one waits for. */
    if (!input->growing)
        return (df_wait){input->descriptor, .until = input->spool ? now + SPOOL_POLL_MICROS : DF_END_OF_TIME};
    int64_t every = input->growing->poll_every;
    return every ? (df_wait){-1, .until = (now / every + 1) * every} : DF_UNTIL_WOKEN;
}

bool df_is_read_once(const char *path) {
    struct stat facts;
    int failed = df_is_standard_input(path) ? fstat(STDIN_FILENO, &facts) : stat(path, &facts);
    return !failed && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode);
}

df_read_outcome df_stored_read(df_stored_input *input, df_buffer *bytes, size_t most, df_status *status) {
    if (input->growing) return read_growing(input, bytes, most, status);
    if (input->remote) return read_remote(input, bytes, most, status);
    return input->spool ? df_spool_read(input, bytes, most, status) : read_descriptor(input, bytes, most, status);
}
