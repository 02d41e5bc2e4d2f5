#include "runtime/files/remote_listing.h"

#include <string.h>

#include "runtime/base/files.h"
#include "runtime/storage/s3/download.h"
#include "runtime/storage/s3/listing.h"

typedef struct lister {
    df_s3_bucket bucket;
    df_arena *arena, scratch;
    df_listing *listing;
    df_status *status;
} lister;

/* Lists the keys that start with `prefix`, and keeps those that `pattern` reaches once `skipped` bytes are taken off.
 */
static bool list_reached(lister *self, const char *prefix, size_t skipped, const char *pattern, size_t *seen_count) {
    df_objects objects;
    if (!df_s3_list_objects(&self->bucket, prefix, &self->scratch, &objects, self->status)) return false;
    *seen_count = objects.count;
    self->listing->paths = DF_NEW_ARRAY(self->arena, const char *, objects.count);
    for (size_t i = 0; i < objects.count; i++) {
        const char *key = objects.items[i].name;
        if (!*df_path_name(key) || !df_glob_reaches(&self->scratch, pattern, key + skipped)) continue;
        self->listing->paths[self->listing->count++] =
            df_arena_printf(self->arena, "s3://%s/%s", self->bucket.name, key);
    }
    return true;
}

static bool list_folder(lister *self, const char *place, const char *key) {
    const char *prefix = df_s3_folder_prefix(&self->scratch, key);
    size_t seen_count;
    if (!list_reached(self, prefix, strlen(prefix), "", &seen_count)) return false;
    return seen_count || !*key ||
           df_fail(self->status, DF_OUTSIDE, "cannot read %s: there is no such object or folder", place);
}

static bool list_matches(lister *self, const char *place, const char *pattern) {
    const char *prefix = df_arena_text(&self->scratch, pattern, strcspn(pattern, "*?[\\"));
    size_t seen_count;
    if (!list_reached(self, prefix, 0, pattern, &seen_count)) return false;
    return self->listing->count || df_fail(self->status, DF_OUTSIDE, "no object matches %s", place);
}

static bool list_named(lister *self, const char *place, const char *key) {
    bool exists = false;
    if (*df_path_name(key) && !df_s3_exists(&self->bucket, key, &exists, self->status)) return false;
    if (!exists) return df_has_wildcard(key) ? list_matches(self, place, key) : list_folder(self, place, key);
    *self->listing = (df_listing){DF_NEW(self->arena, const char *), 1};
    self->listing->paths[0] = df_arena_printf(self->arena, "%s", place);
    return true;
}

bool df_list_remote_files(df_arena *arena, const char *place, df_listing *listing, df_status *status) {
    lister self = {.arena = arena, .listing = listing, .status = status};
    const char *key;
    *listing = (df_listing){0};
    bool listed = df_s3_bucket_open(&self.bucket, place, &key, status) && list_named(&self, place, key);
    df_s3_bucket_close(&self.bucket);
    df_arena_free(&self.scratch);
    return listed;
}
