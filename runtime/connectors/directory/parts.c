#include "runtime/connectors/directory/parts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <dflow/hash.h>

#include "runtime/base/files.h"
#include "runtime/connectors/connector.h"

#define PART_PREFIX "part-"

enum { BYTES_TO_WRITE = 128 << 10, MOST_UNWRITTEN_BYTES = 64 << 20 };
/* Each takes a descriptor, or on S3 some megabytes. */
enum { MOST_UPLOADS = 64 };

typedef struct open_part {
    uint64_t hash;
    df_part *part;
} open_part;

void df_parts_open(df_parts *parts, df_storage *storage, df_str header, const df_format_plan *format) {
    *parts = (df_parts){storage, header, format, .lock = PTHREAD_MUTEX_INITIALIZER};
}

static df_part *open_at(const df_parts *parts, size_t index) {
    return ((open_part *)df_table_entry(&parts->open, sizeof(open_part), index))->part;
}

static df_part **sealed_parts(const df_parts *parts, size_t *count) {
    *count = parts->sealed.size / sizeof(df_part *);
    return (df_part **)parts->sealed.data;
}

static void free_part(df_part *part) {
    if (part->upload) part->upload->storage->calls->cancel(part->upload);
    df_buffer_free(&part->unwritten);
    df_file_encoder_free(&part->encoder);
    df_buffer_free(&part->ticket);
    df_free(part->name);
    df_free(part);
}

void df_parts_close(df_parts *parts) {
    df_parts_seal(parts, 0);
    size_t count;
    df_part **sealed = sealed_parts(parts, &count);
    for (size_t i = 0; i < count; i++) free_part(sealed[i]);
    df_buffer_free(&parts->sealed);
    df_buffer_free(&parts->ended);
    df_table_free(&parts->open);
    pthread_mutex_destroy(&parts->lock);
}

int64_t df_part_number(const char *name) {
    name = df_path_name(name);
    if (strncmp(name, PART_PREFIX, strlen(PART_PREFIX)) != 0) return -1;
    return df_least(df_greatest(0, strtoll(name + strlen(PART_PREFIX), NULL, 10)), INT64_MAX / 2);
}

static bool has_folder(const void *entry, const void *wanted) {
    const df_part *part = ((const open_part *)entry)->part;
    const df_str *folder = wanted;
    return part->folder_size == folder->size && memcmp(part->name, folder->data, folder->size) == 0;
}

static df_part *part_for(df_parts *parts, df_str folder) {
    uint64_t hash = df_hash_str(folder);
    open_part *entry = df_table_find(&parts->open, sizeof *entry, hash, has_folder, &folder);
    if (entry) return entry->part;
    df_buffer name = {0};
    df_buffer_printf(&name, "%.*s" PART_PREFIX "%010" PRId64 ".%s", (int)folder.size, folder.data, parts->next_number,
                     parts->format->format->extension);
    df_part *part = df_allocate(sizeof *part);
    *part = (df_part){
        .name = name.data, .folder_size = folder.size, .encoder.format = parts->format, .number = parts->next_number++};
    ((open_part *)df_table_add(&parts->open, sizeof *entry, hash))->part = part;
    return part;
}

static bool upload(df_part *part, df_str bytes, df_status *status) {
    return !bytes.size || part->upload->storage->calls->write(part->upload, bytes.data, bytes.size, status);
}

static bool write_out(df_parts *parts, df_part *part, df_status *status) {
    if (!part->upload) {
        part->upload = parts->storage->calls->begin(parts->storage, part->name, status);
        parts->upload_count += part->upload != NULL;
        if (!part->upload || !upload(part, parts->header, status)) return false;
    }
    df_str rows = {part->unwritten.data, part->unwritten.size};
    part->unwritten.size = 0;
    bool is_written = upload(part, df_file_encoder_flush(&part->encoder, rows), status);
    df_file_encoder_shrink(&part->encoder);
    return is_written;
}

static bool prepare(df_parts *parts, df_part *part, df_status *status) {
    if (part->ticket.size) return true;
    if (!write_out(parts, part, status) || !upload(part, df_file_encoder_footer(&part->encoder), status)) return false;
    df_file_encoder_free(&part->encoder);
    df_upload *written = part->upload;
    part->upload = NULL;
    parts->upload_count--;
    df_buffer_free(&part->unwritten);
    if (!parts->storage->calls->prepare(written, &part->ticket, status)) return false;
    df_buffer_append(&part->ticket, "", 1);
    return true;
}

static bool may_upload(const df_parts *parts, const df_part *part) {
    return part->upload || parts->upload_count < MOST_UPLOADS;
}

/* A part that can have no upload of its own ends here, and its folder's next row begins another. */
static bool write_all_out(df_parts *parts, df_status *status) {
    parts->unwritten_bytes = 0;
    for (size_t i = parts->open.count; i-- > 0;) {
        df_part *part = open_at(parts, i);
        bool goes_on = may_upload(parts, part);
        if (!(goes_on ? write_out : prepare)(parts, part, status)) return false;
        df_buffer_free(&part->unwritten);
        if (goes_on) continue;
        df_buffer_append(&parts->ended, &part, sizeof part);
        df_table_remove(&parts->open, sizeof(open_part), df_table_entry(&parts->open, sizeof(open_part), i));
    }
    return true;
}

bool df_parts_write(df_parts *parts, df_str folder, df_str text, df_status *status) {
    df_part *part = part_for(parts, folder);
    size_t capacity_before = part->unwritten.capacity;
    df_buffer_append(&part->unwritten, text.data, text.size);
    parts->unwritten_bytes += part->unwritten.capacity - capacity_before;
    if (parts->unwritten_bytes >= MOST_UNWRITTEN_BYTES) return write_all_out(parts, status);
    bool is_enough =
        part->unwritten.size >= BYTES_TO_WRITE && part->unwritten.size >= parts->format->format->block_bytes;
    return !is_enough || !may_upload(parts, part) || write_out(parts, part, status);
}

static void seal(df_parts *parts, df_part *part, uint64_t checkpoint) {
    part->sealed_by = checkpoint;
    df_buffer_append(&parts->sealed, &part, sizeof part);
}

void df_parts_seal(df_parts *parts, uint64_t checkpoint) {
    pthread_mutex_lock(&parts->lock);
    for (size_t i = 0; i < parts->ended.size / sizeof(df_part *); i++)
        seal(parts, ((df_part **)parts->ended.data)[i], checkpoint);
    for (size_t i = 0; i < parts->open.count; i++) seal(parts, open_at(parts, i), checkpoint);
    pthread_mutex_unlock(&parts->lock);
    df_table_clear(&parts->open);
    parts->ended.size = parts->unwritten_bytes = 0;
}

/* Takes the next part that the checkpoint covers, or NULL. Nothing else touches it until the checkpoint is stored. */
static df_part *next_unprepared(df_parts *parts, uint64_t checkpoint) {
    pthread_mutex_lock(&parts->lock);
    size_t count, i = parts->prepared_count;
    df_part **sealed = sealed_parts(parts, &count);
    df_part *next = i < count && sealed[i]->sealed_by <= checkpoint ? sealed[parts->prepared_count++] : NULL;
    pthread_mutex_unlock(&parts->lock);
    return next;
}

bool df_parts_prepare(df_parts *parts, uint64_t checkpoint, df_note_part *note, void *context, df_status *status) {
    for (df_part *part; (part = next_unprepared(parts, checkpoint));)
        if (!prepare(parts, part, status)) return false;
    pthread_mutex_lock(&parts->lock);
    size_t count;
    df_part **sealed = sealed_parts(parts, &count);
    for (size_t i = 0; i < parts->prepared_count; i++) note(context, sealed[i]);
    pthread_mutex_unlock(&parts->lock);
    return true;
}

bool df_parts_publish(df_parts *parts, uint64_t checkpoint, df_status *status) {
    pthread_mutex_lock(&parts->lock);
    size_t count, done = 0;
    df_part **sealed = sealed_parts(parts, &count);
    while (done < count && sealed[done]->sealed_by <= checkpoint &&
           parts->storage->calls->publish(parts->storage, sealed[done]->name, sealed[done]->ticket.data, status))
        free_part(sealed[done++]);
    parts->prepared_count -= done;
    parts->sealed.size -= done * sizeof *sealed;
    if (done) memmove(sealed, sealed + done, parts->sealed.size);
    pthread_mutex_unlock(&parts->lock);
    return !status->code;
}
