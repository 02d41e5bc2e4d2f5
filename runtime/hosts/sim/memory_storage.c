#include "runtime/hosts/sim/memory_storage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/files.h"
#include "runtime/storage/objects.h"

typedef struct object {
    struct object *next;
    char *place, *name;
    uint64_t ticket; /* 0 once it is published. */
    df_buffer bytes;
} object;

typedef struct memory_upload {
    df_upload upload;
    object *draft;
} memory_upload;

static struct world {
    object *objects;
    uint64_t ticket_count;
    bool has_overwritten_output;
    bool has_fault, takes_effect, is_crash, has_failed;
    int64_t calls_before_fault;
} world;

static void free_object(object *self) {
    df_buffer_free(&self->bytes);
    df_free(self->place);
    df_free(self->name);
    df_free(self);
}

static void unlink_object(object **link) {
    object *self = *link;
    *link = self->next;
    free_object(self);
}

void df_memory_storage_reset(void) {
    while (world.objects) unlink_object(&world.objects);
    world = (struct world){0};
}

void df_memory_storage_plan_fault(int64_t calls_before, bool takes_effect, bool is_crash) {
    world.has_fault = calls_before >= 0;
    world.calls_before_fault = calls_before;
    world.takes_effect = takes_effect;
    world.is_crash = is_crash;
    world.has_failed = false;
}

bool df_memory_storage_has_failed(void) { return world.has_failed; }

/* Whether the call is to take effect. It has failed if `status` then says so. */
static bool begin_call(const char *name, df_status *status) {
    bool is_dead = world.has_failed && world.is_crash;
    if (!is_dead && !(world.has_fault && world.calls_before_fault-- == 0)) return true;
    world.has_failed = true;
    df_fail(status, DF_OUTSIDE, "cannot use %s: a simulated fault", name);
    return !is_dead && world.takes_effect;
}

static object **find(const df_storage *storage, const char *name, uint64_t ticket) {
    object **link = &world.objects;
    while (*link && ((*link)->ticket != ticket || strcmp((*link)->name, name) != 0 ||
                     strcmp((*link)->place, storage->place) != 0))
        link = &(*link)->next;
    return link;
}

static bool lock(df_storage *storage, df_status *status) { return begin_call(storage->place, status) && !status->code; }

static bool list(df_storage *storage, df_arena *arena, df_objects *objects, df_status *status) {
    df_buffer found = {0};
    for (const object *each = world.objects; each; each = each->next)
        if (!each->ticket && strcmp(each->place, storage->place) == 0)
            df_buffer_append(&found, &(df_object){df_arena_printf(arena, "%s", each->name), each->bytes.size},
                             sizeof(df_object));
    *objects = df_objects_sorted(arena, &found);
    return lock(storage, status);
}

static bool read_object(df_storage *storage, const char *name, uint64_t offset, size_t size, df_buffer *bytes,
                        df_status *status) {
    const object *found = *find(storage, name, 0);
    if (!found || offset + size > found->bytes.size) return df_fail(status, DF_OUTSIDE, "cannot read %s", name);
    df_buffer_append(bytes, found->bytes.data + offset, size);
    return lock(storage, status);
}

static bool remove_object(df_storage *storage, const char *name, df_status *status) {
    object **link = find(storage, name, 0);
    if (begin_call(name, status) && *link) unlink_object(link);
    return !status->code;
}

static df_upload *begin(df_storage *storage, const char *name, df_status *status) {
    if (!lock(storage, status)) return NULL;
    memory_upload *self = df_allocate(sizeof *self);
    *self = (memory_upload){{.storage = storage}, df_allocate(sizeof(object))};
    *self->draft =
        (object){.place = df_copy_text(storage->place), .name = df_copy_text(name), .ticket = ++world.ticket_count};
    return &self->upload;
}

static bool write_draft(df_upload *upload, const void *bytes, size_t size, df_status *status) {
    object *draft = ((memory_upload *)upload)->draft;
    if (begin_call(draft->name, status)) df_buffer_append(&draft->bytes, bytes, status->code ? size / 2 : size);
    return !status->code;
}

static void cancel(df_upload *upload) {
    free_object(((memory_upload *)upload)->draft);
    df_free(upload);
}

/* A draft that is not prepared dies with its process. One whose preparing failed stays behind, torn. */
static bool prepare(df_upload *upload, df_buffer *ticket, df_status *status) {
    object *draft = ((memory_upload *)upload)->draft;
    if (!begin_call(draft->name, status)) {
        cancel(upload);
        return false;
    }
    if (status->code) draft->bytes.size /= 2;
    draft->next = world.objects;
    world.objects = draft;
    df_buffer_printf(ticket, "%" PRIu64, draft->ticket);
    df_free(upload);
    return !status->code;
}

static bool publish(df_storage *storage, const char *name, const char *ticket, df_status *status) {
    object *draft = *find(storage, name, strtoull(ticket, NULL, 10)), **replaced = find(storage, name, 0);
    if (!begin_call(name, status) || !draft) return !status->code;
    world.has_overwritten_output |= *replaced && strstr(name, "part-");
    if (*replaced) unlink_object(replaced);
    draft->ticket = 0;
    return !status->code;
}

static bool drop_unpublished(df_storage *storage, df_status *status) {
    bool takes_effect = begin_call(storage->place, status);
    for (object **link = &world.objects; takes_effect && *link;)
        if ((*link)->ticket && strcmp((*link)->place, storage->place) == 0)
            unlink_object(link);
        else
            link = &(*link)->next;
    return !status->code;
}

static void close_storage(df_storage *storage) {
    df_free((char *)storage->place);
    df_free(storage);
}

df_storage *df_memory_storage_open(const char *place, df_status *status) {
    static const df_storage_calls calls = {lock,    list,   read_object, remove_object,    begin,         write_draft,
                                           prepare, cancel, publish,     drop_unpublished, close_storage, NULL};
    (void)status;
    df_storage *storage = df_allocate(sizeof *storage);
    *storage = (df_storage){&calls, df_copy_text(place)};
    return storage;
}

bool df_memory_storage_visit(df_visit_object *visit, void *context) {
    for (const object *each = world.objects; each; each = each->next)
        if (!each->ticket) visit(context, each->place, each->name, &each->bytes);
    return !world.has_overwritten_output;
}
