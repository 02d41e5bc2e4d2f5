#include "runtime/storage/folder_sync.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool df_sync_folder(const char *folder) {
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return false;
    bool synced = fsync(descriptor) == 0 || errno == EINVAL; /* Some file systems have no need. */
    close(descriptor);
    return synced;
}

bool df_sync_folders_above(const char *folder) {
    char path[PATH_MAX];
    if (!realpath(folder, path)) return false;
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        if (!df_sync_folder(*path ? path : "/") && errno != EACCES && errno != EROFS) return false;
    }
    return true;
}
