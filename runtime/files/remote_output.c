#include "runtime/files/remote_output.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/files.h"
#include "runtime/storage/s3/multipart.h"

enum { COPY_BYTES = 1 << 20 };

typedef struct output {
    df_s3_bucket bucket;
    df_s3_multipart upload;
} output;

/* It needs closing even after a failure. */
static bool open_output(output *self, const char *place, df_status *status) {
    const char *key;
    *self = (output){0};
    if (!df_s3_bucket_open(&self->bucket, place, &key, status)) return false;
    if (!*df_path_name(key)) return df_fail(status, DF_BAD_USAGE, "cannot write %s: it names no object", place);
    df_s3_multipart_init(&self->upload, &self->bucket, key);
    return df_s3_multipart_start(&self->upload, status);
}

static void close_output(output *self) {
    df_s3_multipart_cancel(&self->upload);
    df_s3_multipart_free(&self->upload);
    df_s3_bucket_close(&self->bucket);
}

bool df_remote_output_check(const char *place, df_status *status) {
    output self;
    bool opened = open_output(&self, place, status);
    close_output(&self);
    return opened;
}

static bool copy(output *self, const char *place, int descriptor, df_status *status) {
    char *bytes = df_allocate(COPY_BYTES);
    ssize_t count;
    for (off_t offset = 0; (count = TEMP_FAILURE_RETRY(pread(descriptor, bytes, COPY_BYTES, offset))) > 0;
         offset += count)
        if (!df_s3_multipart_write(&self->upload, bytes, (size_t)count, status)) break;
    if (count < 0) df_fail(status, DF_OUTSIDE, "cannot read the local copy of %s: %s", place, strerror(errno));
    df_free(bytes);
    return count == 0;
}

bool df_remote_output_send(const char *place, int descriptor, df_status *status) {
    output self;
    bool sent = open_output(&self, place, status) && copy(&self, place, descriptor, status) &&
                df_s3_multipart_finish(&self.upload, status);
    close_output(&self);
    return sent;
}
