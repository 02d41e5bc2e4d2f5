#include "runtime/storage/objects.h"

#include <stdlib.h>
#include <string.h>

bool df_object_is_hidden(const char *name) { return *name == '.' || strstr(name, "/."); }

static int compare_names(const void *left, const void *right) {
    return strcmp(((const df_object *)left)->name, ((const df_object *)right)->name);
}

df_objects df_objects_sorted(df_arena *arena, df_buffer *found) {
    df_objects objects = {df_arena_allocate(arena, found->size), found->size / sizeof(df_object)};
    if (objects.count) memcpy(objects.items, found->data, found->size);
    qsort(objects.items, objects.count, sizeof(df_object), compare_names);
    df_buffer_free(found);
    return objects;
}
