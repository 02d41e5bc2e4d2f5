#include "runtime/storage/storage.h"

#include <string.h>

#include "runtime/storage/directory.h"
#include "runtime/storage/s3/location.h"
#include "runtime/storage/s3/s3_storage.h"

bool df_check_local_path(const char *path, df_status *status) {
    if (!strncmp(path, "~/", 2))
        return df_fail(status, DF_BAD_USAGE, "\"%s\" starts with `~`, which only a shell expands; write it in full",
                       path);
    if (*path && !strstr(path, "://")) return true;
    return df_fail(status, DF_BAD_USAGE, "\"%s\" is neither a local path nor a place on S3, such as s3://bucket/key",
                   path);
}

df_storage *df_storage_open(const char *place, df_status *status) {
    if (df_is_on_s3(place)) return df_s3_storage(place, status);
    return df_check_local_path(place, status) ? df_directory_storage(place) : NULL;
}

bool df_upload_finish(df_upload *upload, const char *name, df_status *status) {
    df_storage *storage = upload->storage;
    df_buffer ticket = {0};
    bool finished = storage->calls->prepare(upload, &ticket, status);
    df_buffer_append(&ticket, "", 1);
    finished = finished && storage->calls->publish(storage, name, ticket.data, status);
    df_buffer_free(&ticket);
    return finished;
}

bool df_put_object(df_storage *storage, const char *name, const df_buffer *bytes, df_status *status) {
    df_upload *upload = storage->calls->begin(storage, name, status);
    if (!upload) return false;
    if (!bytes->size || storage->calls->write(upload, bytes->data, bytes->size, status))
        return df_upload_finish(upload, name, status);
    storage->calls->cancel(upload);
    return false;
}
