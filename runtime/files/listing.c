#include "runtime/files/listing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <dflow/stamp.h>

#include "runtime/base/files.h"
#include "runtime/files/remote_listing.h"
#include "runtime/storage/s3/location.h"
#include "runtime/storage/storage.h"

/* No job can number more, and links may multiply a few files without end. */
enum { MOST_FILES = 1 << (64 - DF_PLACE_COUNT_BITS) };

typedef struct lister {
    const char *path;
    df_arena *arena;
    df_buffer paths; /* const char * */
    bool matched;
    bool allows_absence;
    df_status *status;
} lister;

/* The folders being listed, innermost first, so that a link back to one of them is not followed for ever. */
typedef struct ancestor {
    const struct ancestor *above;
    dev_t device;
    ino_t inode;
} ancestor;

static bool add_path(lister *self, const char *path, const ancestor *above);

static bool cannot_read(lister *self, const char *path, int error) {
    return (self->allows_absence && error == ENOENT) ||
           df_fail(self->status, DF_OUTSIDE, "cannot read %s: %s", path, strerror(error));
}

static bool add_file(lister *self, const char *path) {
    if (self->paths.size / sizeof path == MOST_FILES)
        return df_fail(self->status, DF_BAD_DATA, "%s names more than the limit of %d files", self->path, MOST_FILES);
    const char *copy = df_arena_text(self->arena, path, strlen(path));
    df_buffer_append(&self->paths, &copy, sizeof copy);
    return true;
}

/* Ends in NULL. The empty path is the working directory. */
static const char **child_names(lister *self, const char *folder) {
    if (!*folder) folder = ".";
    const char **names = df_folder_names(self->arena, folder);
    return names || !cannot_read(self, folder, errno) ? names : DF_NEW(self->arena, const char *);
}

static const char *child_path(lister *self, const char *folder, const char *name) {
    return *folder ? df_path_join(self->arena, folder, name) : name;
}

static bool add_folder(lister *self, const char *folder, const ancestor *place) {
    for (const ancestor *each = place->above; each; each = each->above)
        if (each->device == place->device && each->inode == place->inode) return true;
    const char **name = child_names(self, folder);
    for (; name && *name; name++)
        if (!df_is_passed_over(*name) && !add_path(self, child_path(self, folder, *name), place)) return false;
    return name != NULL;
}

static bool add_path(lister *self, const char *path, const ancestor *above) {
    struct stat facts;
    if (stat(path, &facts) != 0) return cannot_read(self, path, errno);
    if (S_ISDIR(facts.st_mode)) return add_folder(self, path, &(ancestor){above, facts.st_dev, facts.st_ino});
    bool was_asked_for = !above; /* A pipe or socket that merely lies in a folder might never end. */
    return (S_ISREG(facts.st_mode) || was_asked_for) ? add_file(self, path) : true;
}

/* A place that cannot be searched may hold matches, so only one that is surely not there is passed over. */
static bool is_absent(int result) { return result != 0 && (errno == ENOENT || errno == ENOTDIR); }

static bool add_matches(lister *self, const char *place, const char *pattern);

/* `**` stands for any number of folders. As in a shell, it does not follow links. */
static bool add_matches_at_any_depth(lister *self, const char *folder, const char *rest) {
    if (!add_matches(self, folder, *rest ? rest : "*")) return false;
    const char **name = child_names(self, folder);
    for (; name && *name; name++) {
        const char *child = child_path(self, folder, *name);
        struct stat facts;
        if (df_is_passed_over(*name) || lstat(child, &facts) != 0 || !S_ISDIR(facts.st_mode)) continue;
        if (!add_matches_at_any_depth(self, child, rest)) return false;
    }
    return name != NULL;
}

/* Adds what `pattern` matches below `place`, one part between slashes at a time. */
static bool add_matches(lister *self, const char *place, const char *pattern) {
    struct stat facts;
    if (!*pattern) {
        if (is_absent(lstat(place, &facts))) return true;
        self->matched = true;
        return add_path(self, place, NULL);
    }
    size_t part_size = strcspn(pattern, "/");
    const char *part = df_arena_text(self->arena, pattern, part_size);
    const char *rest = pattern + part_size + strspn(pattern + part_size, "/");
    if (!df_has_wildcard(part)) return add_matches(self, child_path(self, place, part), rest);
    if (is_absent(stat(child_path(self, place, "."), &facts))) return true;
    if (!strcmp(part, "**")) return add_matches_at_any_depth(self, place, rest);
    const char **name = child_names(self, place);
    for (; name && *name; name++)
        if (df_glob_matches_name(part, *name) && !add_matches(self, child_path(self, place, *name), rest)) return false;
    return name != NULL;
}

static bool add_named(lister *self, const char *path) {
    if (!strcmp(path, "-")) return add_file(self, path);
    struct stat facts;
    if (!df_has_wildcard(path) || lstat(path, &facts) == 0) return add_path(self, path, NULL);
    if (!add_matches(self, *path == '/' ? "/" : "", path + strspn(path, "/"))) return false;
    return self->matched || self->allows_absence || df_fail(self->status, DF_OUTSIDE, "no file matches %s", path);
}

static int compare_paths(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Sorted, and without repeats: a glob may match both a folder and a file in it. */
static df_listing sorted_listing(df_arena *arena, const char **paths, size_t count) {
    df_listing listing = {.paths = DF_NEW_ARRAY(arena, const char *, count)};
    if (count) qsort(paths, count, sizeof *paths, compare_paths);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || strcmp(paths[i], paths[i - 1]) != 0) listing.paths[listing.count++] = paths[i];
    return listing;
}

static bool list(lister self, df_listing *listing) {
    bool listed = df_check_local_path(self.path, self.status) && add_named(&self, self.path);
    *listing =
        sorted_listing(self.arena, (const char **)self.paths.data, listed ? self.paths.size / sizeof(char *) : 0);
    df_buffer_free(&self.paths);
    return listed;
}

bool df_list_files(df_arena *arena, const char *path, df_listing *listing, df_status *status) {
    if (df_is_on_s3(path)) return df_list_remote_files(arena, path, listing, status);
    return list((lister){path, arena, .status = status}, listing);
}

bool df_list_present_files(df_arena *arena, const char *path, df_listing *listing, df_status *status) {
    return list((lister){path, arena, .allows_absence = true, .status = status}, listing);
}
