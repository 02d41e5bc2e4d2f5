#include "runtime/checkpoint/writer.h"

#include <stdlib.h>
#include <string.h>

#include <dflow/strings.h>

#include "runtime/base/checksum.h"
#include "runtime/checkpoint/attachment.h"

enum { BYTES_AT_ONCE = 256 << 10 };

static const char *own_object(df_checkpoint_writer *writer, const char *part) {
    return df_checkpoint_object(writer->arena, writer->manifest->number, part);
}

/* A piece at a time, so that it is still in the cache from its checksum when it is written. */
static bool write_checked(df_upload *upload, const char *bytes, size_t size, int64_t *checksum, df_status *status) {
    upload->is_seldom_read = true;
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = size - done < BYTES_AT_ONCE ? size - done : BYTES_AT_ONCE;
        *checksum = df_checksum((uint32_t)*checksum, bytes + done, piece);
        if (!upload->storage->calls->write(upload, bytes + done, piece, status)) return false;
    }
    return true;
}

void df_checkpoint_add_section(df_checkpoint_writer *writer, df_list *sections, int64_t index, const df_buffer *bytes) {
    if (!bytes->size || writer->status->code) return;
    df_storage *storage = writer->storage;
    if (!writer->state) writer->state = storage->calls->begin(storage, own_object(writer, "state"), writer->status);
    df_section *section = DF_ADD(writer->arena, sections, df_section);
    *section = (df_section){index, writer->state_size, (int64_t)bytes->size, 0};
    writer->state_size += section->size;
    if (writer->state) write_checked(writer->state, bytes->data, bytes->size, &section->checksum, writer->status);
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const df_stored_file *)left)->name.data, ((const df_stored_file *)right)->name.data);
}

static void list_stored(df_checkpoint_writer *writer) {
    df_list *files = &writer->previous_files;
    DF_FOR_EACH (df_stored_operator, stored, writer->previous->operators)
        DF_FOR_EACH (df_stored_instance, instance, stored->instances)
            DF_FOR_EACH (df_stored_file, file, instance->files) *DF_ADD(writer->arena, files, df_stored_file) = *file;
    if (files->count) qsort(files->items, (size_t)files->count, sizeof(df_stored_file), by_name);
    writer->previous = NULL;
}

static const df_stored_file *find_stored(df_checkpoint_writer *writer, const df_stored_file *file) {
    if (writer->previous) list_stored(writer);
    df_list files = writer->previous_files;
    return files.count ? bsearch(file, files.items, (size_t)files.count, sizeof *file, by_name) : NULL;
}

static bool copy_attachment(df_upload *upload, const df_attachment *attachment, int64_t *checksum, df_status *status) {
    df_buffer piece = {0};
    bool copied = true;
    for (uint64_t done = 0; copied && done < attachment->size; done += piece.size) {
        piece.size = 0;
        copied = df_attachment_read(attachment, done, BYTES_AT_ONCE, &piece, status) &&
                 write_checked(upload, piece.data, piece.size, checksum, status);
    }
    df_buffer_free(&piece);
    return copied;
}

static void store_attachment(df_checkpoint_writer *writer, const df_attachment *attachment, df_stored_file *file) {
    const df_stored_file *stored = find_stored(writer, file);
    if (stored) {
        file->checksum = stored->checksum;
        return;
    }
    const char *name = df_shared_object(writer->arena, attachment->name);
    df_upload *upload = writer->storage->calls->begin(writer->storage, name, writer->status);
    if (!upload) return;
    if (copy_attachment(upload, attachment, &file->checksum, writer->status))
        df_upload_finish(upload, name, writer->status);
    else
        writer->storage->calls->cancel(upload);
}

void df_checkpoint_add_snapshot(df_checkpoint_writer *writer, df_stored_instance *instance,
                                const df_snapshot *snapshot) {
    instance->is_on_disk = snapshot->is_on_disk;
    for (uint32_t group = 0; group < DF_KEY_GROUPS; group++)
        df_checkpoint_add_section(writer, &instance->sections, group, &snapshot->key_groups[group]);
    const df_attachment *attachments = (const df_attachment *)snapshot->attachments.data;
    for (size_t i = 0; !writer->status->code && i < snapshot->attachments.size / sizeof *attachments; i++) {
        df_stored_file *file = DF_ADD(writer->arena, &instance->files, df_stored_file);
        *file = (df_stored_file){df_str_from_text(writer->arena, attachments[i].name),
                                 df_str_from_text(writer->arena, attachments[i].local_name),
                                 (int64_t)attachments[i].size, 0};
        store_attachment(writer, &attachments[i], file);
    }
}

bool df_checkpoint_finish(df_checkpoint_writer *writer) {
    if (writer->state && writer->status->code) writer->storage->calls->cancel(writer->state);
    if (writer->status->code) return false;
    if (writer->state && !df_upload_finish(writer->state, own_object(writer, "state"), writer->status)) return false;
    df_buffer bytes = {0};
    df_manifest_write(writer->manifest, &bytes);
    bool stored = df_put_object(writer->storage, own_object(writer, "manifest"), &bytes, writer->status);
    df_buffer_free(&bytes);
    return stored;
}
