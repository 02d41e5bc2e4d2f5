#include "runtime/base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 64 << 10 };

char *df_copy_text(const char *text) {
    char *copy = strdup(text);
    if (!copy) df_out_of_memory();
    return copy;
}

const char *df_path_folder(df_arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash) return ".";
    return slash == path ? "/" : df_arena_text(arena, path, (size_t)(slash - path));
}

const char *df_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool df_path_ends_with(const char *path, const char *ending) {
    size_t size = strlen(path), ending_size = strlen(ending);
    return size >= ending_size && !strcmp(path + size - ending_size, ending);
}

const char *df_path_join(df_arena *arena, const char *folder, const char *name) {
    bool has_slash = *folder && folder[strlen(folder) - 1] == '/';
    return df_arena_printf(arena, has_slash ? "%s%s" : "%s/%s", folder, name);
}

bool df_is_same_file(const char *path, const char *other) {
    struct stat first, second;
    return !stat(path, &first) && !stat(other, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* The end and a failure differ only in `errno`. */
static const struct dirent *next_entry(DIR *folder) {
    errno = 0;
    return readdir(folder);
}

const char **df_folder_names(df_arena *arena, const char *folder) {
    DIR *opened = opendir(folder);
    if (!opened) return NULL;
    df_buffer found = {0};
    for (const struct dirent *entry; (entry = next_entry(opened));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            df_buffer_append(&found, &(const char *){df_arena_printf(arena, "%s", entry->d_name)}, sizeof(char *));
    int error = errno;
    closedir(opened);
    const char **names = df_arena_zeroed(arena, found.size + sizeof *names);
    if (found.size) memcpy(names, found.data, found.size);
    df_buffer_free(&found);
    errno = error;
    return error ? NULL : names;
}

static bool make_folder(const char *folder, unsigned mode) { return mkdir(folder, mode) == 0 || errno == EEXIST; }

bool df_make_folders(const char *folder, unsigned mode) {
    if (make_folder(folder, mode)) return true;
    if (errno != ENOENT) return false;
    df_arena arena = {0};
    const char *above = df_path_folder(&arena, folder);
    bool made = strcmp(above, folder) != 0 && df_make_folders(above, mode) && make_folder(folder, mode);
    df_arena_free(&arena);
    return made;
}

bool df_write_all(int descriptor, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, (const char *)bytes + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

ssize_t df_read_at(int descriptor, void *bytes, size_t size, uint64_t offset) {
    size_t done = 0;
    for (ssize_t count = 1; count && done < size; done += (size_t)count) {
        count = TEMP_FAILURE_RETRY(pread(descriptor, (char *)bytes + done, size - done, (off_t)(offset + done)));
        if (count < 0) return -1;
    }
    return (ssize_t)done;
}

bool df_read_all(int descriptor, df_buffer *bytes) {
    for (;;) {
        char *room = df_buffer_reserve(bytes, READ_BYTES);
        ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, room, READ_BYTES));
        if (count <= 0) {
            *room = '\0';
            return count == 0;
        }
        bytes->size += (size_t)count;
    }
}

bool df_read_file(const char *path, df_buffer *bytes) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    bool done = df_read_all(descriptor, bytes);
    close(descriptor);
    return done;
}

const char *df_temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int df_open_scratch_file(void) {
    df_buffer path = {0};
    df_buffer_printf(&path, "%s/dflow-XXXXXX", df_temporary_folder());
    int descriptor = mkostemp(path.data, O_CLOEXEC);
    if (descriptor >= 0) unlink(path.data);
    df_buffer_free(&path);
    return descriptor;
}
