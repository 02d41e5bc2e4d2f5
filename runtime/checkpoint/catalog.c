#include "runtime/checkpoint/catalog.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/files.h"
#include "runtime/checkpoint/reader.h"

#define FOLDER_PREFIX "checkpoint-"
#define SHARED_PREFIX "shared/dflow-"

const char *df_checkpoint_object(df_arena *arena, int64_t number, const char *part) {
    return df_arena_printf(arena, FOLDER_PREFIX "%" PRId64 "/%s", number, part);
}

const char *df_shared_object(df_arena *arena, const char *name) {
    return df_arena_printf(arena, SHARED_PREFIX "%s", name);
}

int64_t df_checkpoint_number(const char *name) {
    if (strncmp(name, FOLDER_PREFIX, strlen(FOLDER_PREFIX)) != 0) return 0;
    const char *digits = name + strlen(FOLDER_PREFIX);
    size_t count = strspn(digits, "0123456789");
    return count < 18 && *digits != '0' && (!digits[count] || digits[count] == '/') ? strtoll(digits, NULL, 10) : 0;
}

const char *df_checkpoint_place(df_arena *arena, const char *path, int64_t *number) {
    char *trimmed = df_arena_printf(arena, "%s", path);
    for (size_t size = strlen(trimmed); size > 1 && trimmed[size - 1] == '/';) trimmed[--size] = '\0';
    *number = df_checkpoint_number(df_path_name(trimmed));
    return *number ? df_path_folder(arena, trimmed) : path;
}

static bool is_part(const char *name, const char *part) {
    return df_checkpoint_number(name) && strchr(name, '/') && strcmp(strchr(name, '/') + 1, part) == 0;
}

/* A folder in the place of a manifest is damage, which must not pass for a checkpoint that was never completed. */
static bool stands_for_manifest(const char *name) {
    static const char AS_FOLDER[] = "/manifest/";
    const char *rest = df_checkpoint_number(name) ? strchr(name, '/') : NULL;
    return is_part(name, "manifest") || (rest && strncmp(rest, AS_FOLDER, sizeof AS_FOLDER - 1) == 0);
}

static int ascending(const void *left, const void *right) {
    int64_t one = *(const int64_t *)left, other = *(const int64_t *)right;
    return (one > other) - (one < other);
}

bool df_catalog_list(df_catalog *catalog, df_storage *storage, df_status *status) {
    *catalog = (df_catalog){.storage = storage};
    if (!storage->calls->list(storage, &catalog->arena, &catalog->objects, status)) return false;
    for (size_t i = 0; i < catalog->objects.count; i++) {
        const char *name = catalog->objects.items[i].name;
        if (stands_for_manifest(name) && df_checkpoint_number(name) != df_catalog_newest(catalog))
            *DF_ADD(&catalog->arena, &catalog->numbers, int64_t) = df_checkpoint_number(name);
    }
    if (catalog->numbers.count)
        qsort(catalog->numbers.items, (size_t)catalog->numbers.count, sizeof(int64_t), ascending);
    return true;
}

void df_catalog_free(df_catalog *catalog) { df_arena_free(&catalog->arena); }

int64_t df_catalog_newest(const df_catalog *catalog) {
    return catalog->numbers.count ? ((const int64_t *)catalog->numbers.items)[catalog->numbers.count - 1] : 0;
}

static int has_name(const void *name, const void *object) { return strcmp(name, ((const df_object *)object)->name); }

const df_object *df_catalog_find(const df_catalog *catalog, const char *name) {
    df_objects objects = catalog->objects;
    return objects.count ? bsearch(name, objects.items, objects.count, sizeof *objects.items, has_name) : NULL;
}

bool df_catalog_is_flinks(const df_catalog *catalog) {
    bool has_marks = df_catalog_find(catalog, "finished") || df_catalog_find(catalog, "stopped");
    for (size_t i = 0; i < catalog->objects.count; i++)
        has_marks |= df_path_ends_with(catalog->objects.items[i].name, "/_metadata");
    return has_marks && !catalog->numbers.count;
}

/* Which of a catalog's objects are to stay. */
typedef struct needs {
    bool *is_needed;
    size_t unclaimed_count; /* Of the shared files. */
} needs;

static bool is_shared(const char *name) { return strncmp(name, SHARED_PREFIX, strlen(SHARED_PREFIX)) == 0; }

static needs mark_own_parts(df_catalog *catalog, const int64_t *kept, size_t kept_count) {
    needs marks = {.is_needed = DF_NEW_ARRAY(&catalog->arena, bool, catalog->objects.count)};
    for (size_t i = 0; i < catalog->objects.count; i++) {
        int64_t number = df_checkpoint_number(catalog->objects.items[i].name);
        marks.is_needed[i] = kept_count && bsearch(&number, kept, kept_count, sizeof number, ascending);
        marks.unclaimed_count += is_shared(catalog->objects.items[i].name);
    }
    return marks;
}

static void mark_files(const df_catalog *catalog, df_checkpoint *checkpoint, needs *marks) {
    DF_FOR_EACH (df_stored_operator, stored, checkpoint->manifest.operators)
        DF_FOR_EACH (df_stored_instance, instance, stored->instances)
            DF_FOR_EACH (df_stored_file, file, instance->files) {
                const df_object *object =
                    df_catalog_find(catalog, df_shared_object(&checkpoint->arena, file->name.data));
                if (!object) continue;
                bool *is_needed = &marks->is_needed[object - catalog->objects.items];
                marks->unclaimed_count -= !*is_needed;
                *is_needed = true;
            }
}

/* One whose manifest is damaged needs nothing, since nothing can be restored from it. */
static bool mark_shared_files(const df_catalog *catalog, int64_t number, needs *marks, df_status *status) {
    df_checkpoint checkpoint;
    if (df_checkpoint_open_unless_damaged(&checkpoint, catalog, number, status))
        mark_files(catalog, &checkpoint, marks);
    df_checkpoint_close(&checkpoint);
    return !status->code;
}

static bool is_ours(const char *name) {
    return is_part(name, "state") || is_part(name, "committed") || is_part(name, "") || is_shared(name);
}

static bool remove_unneeded(df_catalog *catalog, const bool *is_needed, df_status *status) {
    /* Manifests go first, so that a checkpoint never exists in part. */
    for (int takes_manifests = 1; takes_manifests >= 0; takes_manifests--)
        for (size_t i = 0; i < catalog->objects.count; i++) {
            const char *name = catalog->objects.items[i].name;
            bool goes = !is_needed[i] && (takes_manifests ? is_part(name, "manifest") : is_ours(name));
            if (goes && !catalog->storage->calls->remove(catalog->storage, name, status)) return false;
        }
    return true;
}

bool df_catalog_prune(df_storage *storage, int64_t kept_count, df_status *status) {
    df_catalog catalog;
    bool pruned = df_catalog_list(&catalog, storage, status);
    size_t count = (size_t)df_least(kept_count, catalog.numbers.count);
    const int64_t *kept = count ? (const int64_t *)catalog.numbers.items + catalog.numbers.count - count : NULL;
    needs marks = mark_own_parts(&catalog, kept, count);
    while (pruned && count && marks.unclaimed_count)
        pruned = mark_shared_files(&catalog, kept[--count], &marks, status);
    pruned = pruned && remove_unneeded(&catalog, marks.is_needed, status);
    df_catalog_free(&catalog);
    return pruned;
}
