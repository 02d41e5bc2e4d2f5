#include "runtime/connectors/outbox.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/files.h"
#include "runtime/checkpoint/attachment.h"

/* Those of one checkpoint share a file. */
typedef struct parcel {
    df_attachment place;
    bool is_sealed;
    uint64_t checkpoint;
} parcel;

static size_t count_of(const df_outbox *outbox) { return outbox->parcels.size / sizeof(parcel); }
static parcel *parcel_at(const df_outbox *outbox, size_t index) { return (parcel *)outbox->parcels.data + index; }
static parcel *last_of(const df_outbox *outbox) {
    return count_of(outbox) ? parcel_at(outbox, count_of(outbox) - 1) : NULL;
}

static bool fail_to_hold(df_status *status) {
    return df_fail(status, DF_OUTSIDE, "cannot hold output for the next checkpoint in %s (TMPDIR): %s",
                   df_temporary_folder(), strerror(errno));
}

static parcel *add_parcel(df_outbox *outbox, bool shares_file, df_status *status) {
    const parcel *last = last_of(outbox);
    parcel added = {.place.descriptor = shares_file ? last->place.descriptor : df_open_scratch_file()};
    if (added.place.descriptor < 0) return fail_to_hold(status), NULL;
    added.place.offset = shares_file ? last->place.offset + last->place.size : 0;
    df_buffer_append(&outbox->parcels, &added, sizeof added);
    return last_of(outbox);
}

static bool append(parcel *last, df_str bytes, df_status *status) {
    last->place.size += bytes.size;
    return df_write_all(last->place.descriptor, bytes.data, bytes.size) || fail_to_hold(status);
}

bool df_outbox_add(df_outbox *outbox, df_str bytes, df_status *status) {
    parcel *last = last_of(outbox);
    if (!last || last->is_sealed || last->place.size >= DF_PARCEL_BYTES) {
        if (!(last = add_parcel(outbox, last && !last->is_sealed, status))) return false;
        snprintf(last->place.name, sizeof last->place.name, "%.32s-%" PRId64 ".parcel", outbox->run_name,
                 outbox->sent_count + (int64_t)count_of(outbox));
    }
    return append(last, bytes, status);
}

/* A file may be closed before a later checkpoint is stored, but that shares the copy which an earlier one made. */
void df_outbox_snapshot(df_outbox *outbox, df_snapshot *snapshot) {
    for (size_t i = 0; i < count_of(outbox); i++) {
        parcel *each = parcel_at(outbox, i);
        if (!each->is_sealed) each->checkpoint = snapshot->checkpoint;
        each->is_sealed = true;
        df_buffer_append(&snapshot->attachments, &each->place, sizeof each->place);
    }
}

bool df_outbox_restore(df_outbox *outbox, const char *name, df_str bytes, df_status *status) {
    parcel *last = last_of(outbox);
    if (!last || strcmp(last->place.name, name) != 0) {
        if (!(last = add_parcel(outbox, last, status))) return false;
        snprintf(last->place.name, sizeof last->place.name, "%s", name);
        last->is_sealed = true;
    }
    return append(last, bytes, status);
}

static size_t due_count(const df_outbox *outbox, uint64_t checkpoint) {
    size_t count = 0;
    while (count < count_of(outbox) && parcel_at(outbox, count)->is_sealed &&
           parcel_at(outbox, count)->checkpoint <= checkpoint)
        count++;
    return count;
}

bool df_outbox_has_restored(const df_outbox *outbox) { return due_count(outbox, 0); }

static bool read_first(df_outbox *outbox, df_status *status) {
    outbox->sending.size = 0;
    return df_attachment_read(&parcel_at(outbox, 0)->place, 0, SIZE_MAX, &outbox->sending, status);
}

static void mark_sent(df_outbox *outbox) {
    int descriptor = parcel_at(outbox, 0)->place.descriptor;
    outbox->sent_count++;
    outbox->parcels.size -= sizeof(parcel);
    memmove(outbox->parcels.data, parcel_at(outbox, 1), outbox->parcels.size);
    if (!count_of(outbox) || parcel_at(outbox, 0)->place.descriptor != descriptor) close(descriptor);
}

static bool refuse(const char *markers, const df_stage_plan *sink, const char *problem, df_status *status) {
    return df_fail(status, DF_BAD_DATA,
                   "%s shows that `%s` %s\n  hint: to go on all the same, though rows may then be repeated or missing, "
                   "add `--drop-state '%s'`",
                   markers, sink->name, problem, sink->id);
}

bool df_outbox_settle(df_outbox *outbox, int64_t arrived, const char *markers, const df_stage_plan *sink,
                      df_status *status) {
    if (arrived < outbox->sent_count)
        return refuse(
            markers, sink,
            "has written less than its checkpoint says; its marker may have been deleted, or this is another server",
            status);
    if (arrived > outbox->sent_count + (int64_t)due_count(outbox, 0))
        return refuse(markers, sink, "has written more since this checkpoint, which is not its newest", status);
    while (outbox->sent_count < arrived) mark_sent(outbox);
    return true;
}

bool df_outbox_send(df_outbox *outbox, uint64_t checkpoint, df_parcel_sender *send, void *sink, df_status *status) {
    for (size_t count = due_count(outbox, checkpoint); count; count--) {
        if (!read_first(outbox, status) ||
            !send(sink, outbox->sent_count + 1, (df_str){outbox->sending.data, outbox->sending.size}, status))
            return false;
        mark_sent(outbox);
    }
    return true;
}

void df_outbox_close(df_outbox *outbox) {
    while (count_of(outbox)) mark_sent(outbox);
    df_buffer_free(&outbox->parcels);
    df_buffer_free(&outbox->sending);
}
