#include "runtime/connectors/file/follower.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <dflow/time.h>

#include "runtime/base/files.h"

#define LEAST_PAUSE (100 * DF_MILLISECOND)
/* Looking at a file takes a few microseconds, so this keeps that to a small part of a core. */
#define PAUSE_PER_FILE (DF_MILLISECOND / 2)
/* A program goes on writing to its log for a while after that has been renamed. */
#define GRACE (5 * DF_SECOND)

typedef struct file_id {
    uint64_t device, inode;
} file_id;

typedef struct followed {
    df_growing_file file;
    file_id id;
    int64_t last_sign_of_life;
    off_t size;
    bool is_named; /* In the present look. */
} followed;

typedef struct followed_entry {
    uint64_t hash;
    followed *file;
} followed_entry;

/* A file that a restored split may turn out to be, or a place that has been searched for such. */
typedef struct sighting {
    uint64_t hash; /* Of the name of its split, or of the place. */
    const char *name, *path;
} sighting;

struct df_follower {
    char *path;
    df_table files; /* Of followed_entry. */
    df_arena names;
    df_table sightings, searched_places; /* Until the first look, with their text in `names`. */
};

static void allow_many_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

df_follower *df_follower_open(const char *path, df_status *status) {
    if (!df_has_wildcard(path) && access(path, R_OK) != 0) {
        df_fail(status, DF_OUTSIDE, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    allow_many_descriptors();
    df_follower *follower = df_allocate(sizeof *follower);
    follower->path = df_copy_text(path);
    return follower;
}

static followed_entry *entry_at(const df_follower *follower, size_t index) {
    return df_table_entry(&follower->files, sizeof(followed_entry), index);
}

static void forget(df_follower *follower, followed_entry *entry) {
    close(entry->file->file.descriptor);
    df_free(entry->file);
    df_table_remove(&follower->files, sizeof *entry, entry);
}

static void forget_names(df_follower *follower) {
    df_table_free(&follower->sightings);
    df_table_free(&follower->searched_places);
    df_arena_reset(&follower->names);
}

void df_follower_close(df_follower *follower) {
    forget_names(follower);
    while (follower->files.count) forget(follower, entry_at(follower, follower->files.count - 1));
    df_table_free(&follower->files);
    df_arena_free(&follower->names);
    df_free(follower->path);
    df_free(follower);
}

static file_id id_of(const struct stat *facts) { return (file_id){facts->st_dev, facts->st_ino}; }
static uint64_t hash_id(file_id id) {
    return df_hash_combine(df_hash_int((int64_t)id.device), df_hash_int((int64_t)id.inode));
}

static bool has_id(const void *entry, const void *id) {
    return memcmp(&((const followed_entry *)entry)->file->id, id, sizeof(file_id)) == 0;
}

static followed *find(const df_follower *follower, file_id id) {
    followed_entry *entry = df_table_find(&follower->files, sizeof *entry, hash_id(id), has_id, &id);
    return entry ? entry->file : NULL;
}

static followed *track(df_follower *follower, int descriptor, file_id id) {
    followed *file = df_allocate(sizeof *file);
    *file = (followed){.file.descriptor = descriptor, .id = id, .is_named = true};
    return ((followed_entry *)df_table_add(&follower->files, sizeof(followed_entry), hash_id(id)))->file = file;
}

/* The number of a device may differ after a reboot, so a split is named by its inode alone. */
static const char *split_name(df_follower *follower, file_id id) {
    return df_arena_printf(&follower->names, "inode %" PRIu64, id.inode);
}

static void add(df_follower *follower, const char *path, int descriptor, file_id id, df_buffer *found) {
    df_found_split split = {split_name(follower, id), path, .handle = &track(follower, descriptor, id)->file};
    df_buffer_append(found, &split, sizeof split);
}

static df_growing_file *open_if_named(df_follower *follower, const char *path, const char *name) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || strcmp(split_name(follower, id_of(&facts)), name) != 0 ||
        find(follower, id_of(&facts)))
        return NULL;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    return descriptor < 0 ? NULL : &track(follower, descriptor, id_of(&facts))->file;
}

static uint64_t hash_name(const char *name) { return df_hash_str((df_str){name, strlen(name)}); }
static bool has_name(const void *entry, const void *name) { return !strcmp(((const sighting *)entry)->name, name); }

/* Both are in the follower's arena. */
static void note(df_table *table, const char *name, const char *path) {
    uint64_t hash = hash_name(name);
    *(sighting *)df_table_add(table, sizeof(sighting), hash) = (sighting){hash, name, path};
}

static const sighting *recall(const df_table *table, const char *name) {
    return df_table_find(table, sizeof(sighting), hash_name(name), has_name, name);
}

/* Each place is searched once, however many files have moved or gone. */
static void search(df_follower *follower, const char *place) {
    if (recall(&follower->searched_places, place)) return;
    note(&follower->searched_places, place, NULL);
    df_status ignored = {0};
    df_listing listing;
    df_list_present_files(&follower->names, place, &listing, &ignored);
    df_status_clear(&ignored);
    for (size_t i = 0; i < listing.count; i++) {
        struct stat facts;
        if (stat(listing.paths[i], &facts) != 0 || find(follower, id_of(&facts))) continue;
        const char *name = split_name(follower, id_of(&facts));
        if (!recall(&follower->sightings, name)) note(&follower->sightings, name, listing.paths[i]);
    }
}

df_growing_file *df_follower_find_again(df_follower *follower, const char *name, const char *old_path) {
    df_arena *arena = &follower->names;
    df_growing_file *file = open_if_named(follower, old_path, name);
    if (file) return file;
    search(follower, df_arena_printf(arena, "%s", follower->path));
    search(follower, df_path_join(arena, df_path_folder(arena, old_path), "*"));
    const sighting *seen = recall(&follower->sightings, df_arena_printf(arena, "%s", name));
    return seen ? open_if_named(follower, seen->path, name) : NULL;
}

/* The path may name another file by the time it is opened, or none. */
static bool visit(df_follower *follower, const char *path, df_buffer *found, df_status *status) {
    struct stat facts;
    followed *known = stat(path, &facts) == 0 ? find(follower, id_of(&facts)) : NULL;
    if (known) return known->is_named = true;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (descriptor < 0)
        return errno == ENOENT || df_fail(status, DF_OUTSIDE, "cannot read %s: %s", path, strerror(errno));
    if (fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode) && !find(follower, id_of(&facts)))
        add(follower, path, descriptor, id_of(&facts), found);
    else
        close(descriptor);
    return true;
}

static void check_for_end(followed *file, int64_t now) {
    struct stat facts = {0};
    if (file->is_named || (fstat(file->file.descriptor, &facts) == 0 && facts.st_size != file->size))
        file->last_sign_of_life = now;
    file->size = facts.st_size;
    file->is_named = false;
    if (now - file->last_sign_of_life >= GRACE) file->file.is_complete = true;
}

bool df_follower_look(df_follower *follower, int64_t now, df_buffer *found, int64_t *next_look, df_status *status) {
    for (size_t i = follower->files.count; i-- > 0;)
        if (entry_at(follower, i)->file->file.is_closed) forget(follower, entry_at(follower, i));
    forget_names(follower);
    df_listing listing;
    if (!df_list_present_files(&follower->names, follower->path, &listing, status)) return false;
    for (size_t i = 0; i < listing.count; i++)
        if (!visit(follower, listing.paths[i], found, status)) return false;

    int64_t pause = LEAST_PAUSE * (1 + follower->files.count * PAUSE_PER_FILE / LEAST_PAUSE);
    for (size_t i = 0; i < follower->files.count; i++) {
        check_for_end(entry_at(follower, i)->file, now);
        entry_at(follower, i)->file->file.poll_every = pause;
    }
    *next_look = (now / pause + 1) * pause;
    return true;
}
