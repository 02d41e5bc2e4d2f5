#include "runtime/storage/s3/s3_storage.h"

#include <pthread.h>
#include <string.h>

#include <dflow/hash.h>

#include "runtime/base/files.h"
#include "runtime/storage/objects.h"
#include "runtime/storage/s3/download.h"
#include "runtime/storage/s3/lease.h"
#include "runtime/storage/s3/listing.h"
#include "runtime/storage/s3/multipart.h"

typedef struct s3_storage {
    df_storage storage;
    df_s3_bucket bucket;
    const char *prefix, *lock_key;
    df_s3_lease *lease; /* NULL until it is locked. */
    pthread_mutex_t preparing;
    df_buffer prepared; /* The hashes of the tickets that it has given out, and has not been asked to publish. */
} s3_storage;

typedef struct s3_upload {
    df_upload upload;
    df_s3_multipart multipart;
} s3_upload;

/* On the heap. */
static char *key_of(const s3_storage *self, const char *name) {
    df_buffer key = {0};
    df_buffer_printf(&key, "%s%s", self->prefix, name);
    return key.data;
}

static bool lock(df_storage *storage, df_status *status) {
    s3_storage *self = (s3_storage *)storage;
    if (!self->lease) self->lease = df_s3_lease_take(&self->bucket, self->lock_key, storage->place, status);
    return self->lease;
}

static bool list(df_storage *storage, df_arena *arena, df_objects *objects, df_status *status) {
    s3_storage *self = (s3_storage *)storage;
    df_objects all;
    bool listed = df_s3_list_objects(&self->bucket, self->prefix, arena, &all, status);
    *objects = (df_objects){all.items, 0};
    for (size_t i = 0; i < all.count; i++) {
        df_object object = {all.items[i].name + strlen(self->prefix), all.items[i].size};
        if (*df_path_name(object.name) && !df_object_is_hidden(object.name)) objects->items[objects->count++] = object;
    }
    return listed;
}

static bool read_object(df_storage *storage, const char *name, uint64_t offset, size_t size, df_buffer *bytes,
                        df_status *status) {
    s3_storage *self = (s3_storage *)storage;
    char *key = key_of(self, name);
    bool done = df_s3_read(&self->bucket, key, NULL, offset, size, bytes, status);
    df_free(key);
    return done;
}

static bool remove_object(df_storage *storage, const char *name, df_status *status) {
    s3_storage *self = (s3_storage *)storage;
    char *key = key_of(self, name);
    df_s3_request request = {
        .method = "DELETE",
        .key = key,
        .verb = "remove",
        .expected = {"NoSuchKey"},
        .guard = df_s3_lease_guard(self->lease),
    };
    bool removed = df_s3_do(&self->bucket, &request, status);
    df_free(key);
    return removed;
}

static df_upload *begin(df_storage *storage, const char *name, df_status *status) {
    (void)status;
    s3_storage *self = (s3_storage *)storage;
    s3_upload *upload = df_allocate(sizeof *upload);
    char *key = key_of(self, name);
    upload->upload.storage = storage;
    df_s3_multipart_init(&upload->multipart, &self->bucket, key);
    df_free(key);
    return &upload->upload;
}

static df_s3_multipart *multipart_of(df_upload *upload) { return &((s3_upload *)upload)->multipart; }

static bool write_upload(df_upload *upload, const void *bytes, size_t size, df_status *status) {
    return df_s3_multipart_write(multipart_of(upload), bytes, size, status);
}

static void free_upload(df_upload *upload) {
    df_s3_multipart_free(multipart_of(upload));
    df_free(upload);
}

static void cancel(df_upload *upload) {
    df_s3_multipart_cancel(multipart_of(upload));
    free_upload(upload);
}

static uint64_t hash_of(const char *ticket) { return df_hash_str((df_str){ticket, strlen(ticket)}); }

static void note_prepared(s3_storage *self, const char *ticket) {
    pthread_mutex_lock(&self->preparing);
    df_buffer_append(&self->prepared, &(uint64_t){hash_of(ticket)}, sizeof(uint64_t));
    pthread_mutex_unlock(&self->preparing);
}

/* False if an earlier call or another process may have published it. */
static bool take_prepared(s3_storage *self, const char *ticket) {
    pthread_mutex_lock(&self->preparing);
    uint64_t wanted = hash_of(ticket), *hashes = (uint64_t *)self->prepared.data;
    size_t count = self->prepared.size / sizeof *hashes, i = 0;
    while (i < count && hashes[i] != wanted) i++;
    if (i < count) {
        hashes[i] = hashes[count - 1];
        self->prepared.size -= sizeof *hashes;
    }
    pthread_mutex_unlock(&self->preparing);
    return i < count;
}

static bool prepare(df_upload *upload, df_buffer *ticket, df_status *status) {
    size_t start = ticket->size;
    bool sealed = df_s3_multipart_seal(multipart_of(upload), ticket, status);
    if (sealed)
        note_prepared((s3_storage *)upload->storage, ticket->data + start);
    else
        df_s3_multipart_cancel(multipart_of(upload));
    free_upload(upload);
    return sealed;
}

static bool publish(df_storage *storage, const char *name, const char *ticket, df_status *status) {
    s3_storage *self = (s3_storage *)storage;
    char *key = key_of(self, name);
    bool published =
        df_s3_complete(&self->bucket, key, ticket, take_prepared(self, ticket), df_s3_lease_guard(self->lease), status);
    df_free(key);
    return published;
}

static bool drop_unpublished(df_storage *storage, df_status *status) {
    s3_storage *self = (s3_storage *)storage;
    df_arena arena = {0};
    df_buffer found = {0};
    bool dropped = df_s3_list_unfinished(&self->bucket, self->prefix, &arena, &found, status);
    for (df_cursor rest = df_cursor_over(&found); dropped && df_cursor_more(&rest);) {
        df_s3_unfinished upload;
        df_cursor_read(&rest, &upload, sizeof upload);
        dropped = df_s3_abort(&self->bucket, upload.key, upload.upload_id, df_s3_lease_guard(self->lease), status);
    }
    df_buffer_free(&found);
    df_arena_free(&arena);
    return dropped;
}

static void close_storage(df_storage *storage) {
    s3_storage *self = (s3_storage *)storage;
    df_s3_lease_release(self->lease);
    df_s3_bucket_close(&self->bucket);
    pthread_mutex_destroy(&self->preparing);
    df_buffer_free(&self->prepared);
    df_free(self);
}

static const df_storage_calls calls = {
    .lock = lock,
    .list = list,
    .read = read_object,
    .remove = remove_object,
    .begin = begin,
    .write = write_upload,
    .prepare = prepare,
    .cancel = cancel,
    .publish = publish,
    .drop_unpublished = drop_unpublished,
    .close = close_storage,
};

df_storage *df_s3_storage(const char *place, df_status *status) {
    s3_storage *self = df_allocate(sizeof *self);
    pthread_mutex_init(&self->preparing, NULL);
    const char *key;
    if (!df_s3_bucket_open(&self->bucket, place, &key, status) || !df_http_load("S3", status)) {
        close_storage(&self->storage);
        return NULL;
    }
    df_arena *arena = &self->bucket.arena;
    self->storage = (df_storage){&calls, df_arena_printf(arena, "%s", place)};
    self->prefix = df_s3_folder_prefix(arena, key);
    self->lock_key = df_arena_printf(arena, "%s" DF_LOCK_NAME, self->prefix);
    return &self->storage;
}
