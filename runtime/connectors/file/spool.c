#include "runtime/connectors/file/spool.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "runtime/base/files.h"

struct df_spool {
    pthread_mutex_t lock;
    df_stored_input pipe;
    df_stored_input copy; /* Holds all that has been read from the pipe. */
    bool ended;
    df_status failure; /* Bytes may have been lost with it, so every reader gets it. */
};

static bool cannot_spool(const df_spool *spool, int error, df_status *status) {
    return df_fail(status, DF_OUTSIDE, "cannot keep a copy of %s, which is read twice, in %s: %s", spool->pipe.name,
                   df_temporary_folder(), strerror(error));
}

df_spool *df_spool_open(const char *path, df_status *status) {
    df_stored_input pipe;
    if (!df_stored_open(&pipe, path, status)) return NULL;
    df_spool *spool = df_allocate(sizeof *spool);
    pthread_mutex_init(&spool->lock, NULL);
    spool->pipe = pipe;
    spool->copy.name = df_copy_text(pipe.name);
    spool->copy.descriptor = df_open_scratch_file();
    if (spool->copy.descriptor >= 0) return spool;
    cannot_spool(spool, errno, status);
    df_spool_close(spool);
    return NULL;
}

void df_spool_close(df_spool *spool) {
    if (!spool) return;
    df_stored_close(&spool->pipe);
    df_stored_close(&spool->copy);
    df_status_clear(&spool->failure);
    pthread_mutex_destroy(&spool->lock);
    df_free(spool);
}

void df_stored_open_spool(df_stored_input *input, df_spool *spool) {
    *input =
        (df_stored_input){.name = df_copy_text(spool->pipe.name), .descriptor = spool->pipe.descriptor, .spool = spool};
}

/* Whichever reader is ahead takes from the pipe, and leaves a copy for the others. */
static df_read_outcome read_spool(df_spool *spool, uint64_t offset, df_buffer *bytes, size_t most) {
    if (spool->failure.code != DF_OK) return DF_READ_FAILED;
    uint64_t behind = spool->pipe.offset - offset;
    if (behind) {
        size_t size = behind < most ? behind : most;
        return df_stored_read_at(&spool->copy, bytes, offset, size, &spool->failure) ? DF_READ_SOME : DF_READ_FAILED;
    }
    if (spool->ended) return DF_READ_ENDED;
    size_t before = bytes->size;
    df_read_outcome outcome = df_stored_read(&spool->pipe, bytes, most, &spool->failure);
    spool->ended = outcome == DF_READ_ENDED;
    if (df_write_all(spool->copy.descriptor, bytes->data + before, bytes->size - before)) return outcome;
    cannot_spool(spool, errno, &spool->failure);
    return DF_READ_FAILED;
}

df_read_outcome df_spool_read(df_stored_input *input, df_buffer *bytes, size_t most, df_status *status) {
    df_spool *spool = input->spool;
    size_t before = bytes->size;
    pthread_mutex_lock(&spool->lock);
    df_read_outcome outcome = read_spool(spool, input->offset, bytes, most);
    if (outcome == DF_READ_FAILED) df_fail(status, spool->failure.code, "%s", spool->failure.message);
    pthread_mutex_unlock(&spool->lock);
    input->offset += bytes->size - before;
    return outcome;
}
