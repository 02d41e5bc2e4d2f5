/* Threads read neighbouring chunks, so they mostly want the same block. One of them fetches it, and each of the others
 * fetches a later one rather than wait. That keeps as many requests going as there are threads, and starts none. */
#include "runtime/connectors/input/remote_input.h"

#include <assert.h>
#include <pthread.h>

#include "runtime/storage/s3/download.h"

enum { BLOCK_BYTES = 4 << 20, MOST_BLOCKS_AHEAD = 16, KEPT_BEHIND_BYTES = BLOCK_BYTES / 2 };

typedef struct block {
    struct block *next;
    uint64_t start;
    df_buffer bytes;
    bool has_arrived;
    uint32_t user_count;
} block;

struct df_remote_input {
    df_s3_bucket bucket;
    const char *key;
    df_s3_version version;

    pthread_mutex_t lock;
    pthread_cond_t arrival;
    block *blocks;
    df_status failure; /* Every reader gets it. */
};

static block *find_block(const df_remote_input *input, uint64_t start) {
    block *each = input->blocks;
    while (each && each->start != start) each = each->next;
    return each;
}

static block *add_block(df_remote_input *input, uint64_t start) {
    block *added = df_allocate(sizeof *added);
    *added = (block){.next = input->blocks, .start = start};
    return input->blocks = added;
}

static void drop_blocks_before(df_remote_input *input, uint64_t offset) {
    for (block **link = &input->blocks, *each; (each = *link);) {
        if (each->user_count || each->start + BLOCK_BYTES + KEPT_BEHIND_BYTES > offset) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        df_buffer_free(&each->bytes);
        df_free(each);
    }
}

df_remote_input *df_remote_input_open(const char *place, df_status *status) {
    df_remote_input *input = df_allocate(sizeof *input);
    pthread_mutex_init(&input->lock, NULL);
    pthread_cond_init(&input->arrival, NULL);
    block *first = add_block(input, 0);
    first->has_arrived =
        df_s3_bucket_open(&input->bucket, place, &input->key, status) &&
        df_s3_read_start(&input->bucket, input->key, BLOCK_BYTES, &first->bytes, &input->version, status);
    if (first->has_arrived) return input;
    df_remote_input_close(input);
    return NULL;
}

void df_remote_input_close(df_remote_input *input) {
    if (!input) return;
    drop_blocks_before(input, UINT64_MAX);
    df_status_clear(&input->failure);
    pthread_cond_destroy(&input->arrival);
    pthread_mutex_destroy(&input->lock);
    df_s3_bucket_close(&input->bucket);
    df_free(input);
}

uint64_t df_remote_input_size(const df_remote_input *input) { return input->version.size; }

/* Lets go of the lock meanwhile. */
static void fetch(df_remote_input *input, block *wanted) {
    size_t size = (size_t)df_least(BLOCK_BYTES, (int64_t)(input->version.size - wanted->start));
    df_status status = {0};
    wanted->user_count++;
    pthread_mutex_unlock(&input->lock);
    bool fetched =
        df_s3_read(&input->bucket, input->key, &input->version, wanted->start, size, &wanted->bytes, &status);
    pthread_mutex_lock(&input->lock);
    wanted->user_count--;
    wanted->has_arrived = fetched;
    if (!fetched) df_fail_with(&input->failure, &status);
    df_status_clear(&status);
    pthread_cond_broadcast(&input->arrival);
}

/* Fetches the first block from `start` on that nobody has asked for, if there is one near. */
static void fetch_missing(df_remote_input *input, uint64_t start) {
    for (int ahead = 0; ahead <= MOST_BLOCKS_AHEAD && start < input->version.size; ahead++, start += BLOCK_BYTES) {
        if (find_block(input, start)) continue;
        fetch(input, add_block(input, start));
        return;
    }
}

/* NULL after a failure. Otherwise the caller counts as a user of the block. */
static block *await_block(df_remote_input *input, uint64_t start) {
    if (input->failure.code) return NULL;
    block *found = find_block(input, start), *wanted = found ? found : add_block(input, start);
    wanted->user_count++;
    if (!found)
        fetch(input, wanted);
    else if (!wanted->has_arrived)
        fetch_missing(input, start);
    while (!wanted->has_arrived && !input->failure.code) pthread_cond_wait(&input->arrival, &input->lock);
    if (wanted->has_arrived) return wanted;
    wanted->user_count--;
    return NULL;
}

static bool read_in_block(df_remote_input *input, df_buffer *bytes, uint64_t offset, size_t size, df_status *status) {
    pthread_mutex_lock(&input->lock);
    block *source = await_block(input, offset - offset % BLOCK_BYTES);
    if (!source) df_fail_with(status, &input->failure);
    pthread_mutex_unlock(&input->lock);
    if (!source) return false;

    df_buffer_append(bytes, source->bytes.data + (offset - source->start), size);
    pthread_mutex_lock(&input->lock);
    source->user_count--;
    drop_blocks_before(input, offset);
    pthread_mutex_unlock(&input->lock);
    return true;
}

bool df_remote_input_read(df_remote_input *input, df_buffer *bytes, uint64_t offset, size_t size, df_status *status) {
    assert(offset + size <= input->version.size);
    for (uint64_t end = offset + size; offset < end;) {
        size_t piece = (size_t)df_least((int64_t)(end - offset), (int64_t)(BLOCK_BYTES - offset % BLOCK_BYTES));
        if (!read_in_block(input, bytes, offset, piece, status)) return false;
        offset += piece;
    }
    return true;
}

bool df_remote_input_read_apart(const df_remote_input *input, df_buffer *bytes, uint64_t offset, size_t size,
                                df_status *status) {
    assert(offset + size <= input->version.size);
    const df_buffer *first = &input->blocks->bytes;
    if (offset + size > first->size)
        return df_s3_read(&input->bucket, input->key, &input->version, offset, size, bytes, status);
    df_buffer_append(bytes, first->data + offset, size);
    return true;
}
