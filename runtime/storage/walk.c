#include "runtime/storage/walk.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "runtime/base/files.h"
#include "runtime/storage/objects.h"

typedef struct walker {
    size_t root_size;
    bool (*wanted)(const char *name);
    df_arena *arena;
    df_buffer found; /* Of df_object. */
    df_status *status;
} walker;

typedef struct ancestor {
    const struct ancestor *above;
    dev_t device;
    ino_t inode;
} ancestor;

/* True if the failure in `errno` hides no object. */
static bool pass_over(walker *self, const char *path) {
    return errno == ENOENT || errno == ELOOP || strcmp(df_path_name(path), "lost+found") == 0 ||
           df_fail(self->status, DF_OUTSIDE, "cannot read %s: %s", path, strerror(errno));
}

static void add_object(walker *self, const char *path, uint64_t size) {
    df_object object = {path + self->root_size, size};
    if (self->wanted(object.name)) df_buffer_append(&self->found, &object, sizeof object);
}

static bool is_within_itself(const ancestor *folder) {
    for (const ancestor *each = folder->above; each; each = each->above)
        if (each->device == folder->device && each->inode == folder->inode) return true;
    return false;
}

/* What is in it belongs to whoever locks it. */
static bool is_storage(const char **names) {
    while (*names && strcmp(*names, DF_LOCK_NAME) != 0) names++;
    return *names;
}

static bool visit(walker *self, const char *path, const ancestor *above);

static bool visit_folder(walker *self, const char *path, const ancestor *folder) {
    const char **names = df_folder_names(self->arena, path);
    if (!names) return pass_over(self, path);
    if (folder->above && is_storage(names)) return true;
    if (folder->above && !*names) add_object(self, df_path_join(self->arena, path, ""), 0);
    for (; *names; names++)
        if (!visit(self, df_path_join(self->arena, path, *names), folder)) return false;
    return true;
}

static bool visit(walker *self, const char *path, const ancestor *above) {
    struct stat facts;
    if (stat(path, &facts) != 0) return pass_over(self, path);
    if (S_ISREG(facts.st_mode)) add_object(self, path, (uint64_t)facts.st_size);
    ancestor folder = {above, facts.st_dev, facts.st_ino};
    return !S_ISDIR(facts.st_mode) || is_within_itself(&folder) || visit_folder(self, path, &folder);
}

bool df_walk_directory(const char *root, bool (*wanted)(const char *name), df_arena *arena, df_objects *objects,
                       df_status *status) {
    walker self = {strlen(root), wanted, arena, .status = status};
    bool is_whole = visit(&self, root, NULL);
    *objects = df_objects_sorted(arena, &self.found);
    return is_whole;
}
