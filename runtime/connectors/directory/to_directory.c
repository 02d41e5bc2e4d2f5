/* `toDirectory`: part files that appear at each commit. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <dflow/any.h>
#include <dflow/partition.h>
#include <dflow/strings.h>

#include "runtime/base/files.h"
#include "runtime/checkpoint/manifest.h"
#include "runtime/connectors/connector.h"
#include "runtime/connectors/directory/parts.h"
#include "runtime/state/layout.h"

typedef struct pending_part {
    df_str name, ticket;
} pending_part;

typedef struct saved_sink {
    df_str place;
    int64_t next_number;
    df_list pending;
} saved_sink;

typedef struct directory_sink {
    df_sink_request request;
    df_arena arena;
    const df_type *saved_type;
    const char *place; /* In one spelling. */
    saved_sink restored;
    bool is_restored;
    df_parts parts;
    int64_t next_unsaved; /* The number of the first part that no checkpoint covers. Only `finish_snapshot` moves it. */
} directory_sink;

static const char *absolute(df_arena *arena, const char *path) {
    char real[PATH_MAX];
    if (realpath(path, real)) return df_arena_printf(arena, "%s", real);
    const char *folder = df_path_folder(arena, path);
    return strcmp(folder, path) != 0 ? df_path_join(arena, absolute(arena, folder), df_path_name(path)) : path;
}

static const char *target_of(df_settings settings, df_arena *arena) {
    df_str text = *DF_SETTING(settings, "path", DF_STRING, df_str);
    while (text.size > 1 && text.data[text.size - 1] == '/') text.size--;
    const char *path = df_arena_text(arena, text.data, text.size);
    return strstr(path, "://") ? path : absolute(arena, path);
}

static df_schema describe(df_arena *arena) {
    const df_type *part = DF_RECORD_TYPE(arena, sizeof(pending_part), DF_MEMBER(pending_part, name, &df_string_type),
                                         DF_MEMBER(pending_part, ticket, &df_string_type));
    return (df_schema){"toDirectory", "",
                       .type = DF_RECORD_TYPE(arena, sizeof(saved_sink), DF_MEMBER(saved_sink, place, &df_string_type),
                                              DF_MEMBER(saved_sink, next_number, &df_int_type),
                                              DF_MEMBER(saved_sink, pending, df_list_type(arena, part)))};
}

static void *open_directory(const df_sink_request *request, df_status *status) {
    const df_sink_plan *plan = &request->stage->sink;
    char *path = df_settings_text(plan->settings, "path", status);
    df_storage *storage = path ? request->open_storage(path, status) : NULL;
    df_free(path);
    if (!storage) return NULL;
    if (!storage->calls->lock(storage, status)) {
        storage->calls->close(storage);
        return NULL;
    }
    directory_sink *sink = df_allocate(sizeof *sink);
    sink->request = *request;
    sink->saved_type = describe(&sink->arena).type;
    sink->place = target_of(plan->settings, &sink->arena);
    df_parts_open(&sink->parts, storage, request->header, &plan->format);
    return sink;
}

static bool restore(void *opened, df_cursor state, df_status *status) {
    (void)status;
    directory_sink *sink = opened;
    df_any_get_kept(&sink->arena, &state, sink->saved_type, &sink->restored);
    sink->is_restored = true;
    return true;
}

static const char *as_text(directory_sink *sink, df_str text) {
    return df_arena_text(&sink->arena, text.data, text.size);
}

static bool publish_restored(directory_sink *sink, df_storage *storage, df_status *status) {
    DF_FOR_EACH (pending_part, part, sink->restored.pending)
        if (!storage->calls->publish(storage, as_text(sink, part->name), as_text(sink, part->ticket), status))
            return false;
    return true;
}

/* If the path has changed, either the directory was moved or the sink now writes elsewhere. Publishing is harmless, so
 * it is done in both places. */
static bool commit_again(directory_sink *sink, df_status *status) {
    const char *old_place = as_text(sink, sink->restored.place);
    if (strcmp(old_place, sink->place) == 0) return publish_restored(sink, sink->parts.storage, status);
    df_storage *old = sink->request.open_storage(old_place, status);
    bool published = old && publish_restored(sink, old, status);
    if (old) old->calls->close(old);
    bool are_both_local = !strstr(old_place, "://") && !strstr(sink->place, "://");
    return published && (!are_both_local || publish_restored(sink, sink->parts.storage, status));
}

static bool refuse_part(const directory_sink *sink, const char *part, df_status *status) {
    const char *place = sink->parts.storage->place, *name = sink->request.stage->name;
    if (sink->is_restored)
        return df_fail(
            status, DF_BAD_USAGE,
            "%s holds part files that are newer than the checkpoint, such as %s, so `%s` would repeat their rows\n"
            "  hint: put back the newer checkpoint, or name this one with `--from` to go on regardless",
            place, part, name);
    return df_fail(
        status, DF_BAD_USAGE,
        "%s already holds part files, such as %s, and `%s` starts from nothing, so it would repeat their rows\n"
        "  hint: empty the directory, choose another, or give the checkpoints of the job that wrote them",
        place, part, name);
}

/* Numbers go on from the highest there, so nothing is overwritten even after `--from` has gone back in time. */
static bool start(void *opened, df_status *status) {
    directory_sink *sink = opened;
    df_storage *storage = sink->parts.storage;
    if (sink->is_restored && !commit_again(sink, status)) return false;
    df_arena arena = {0};
    df_objects objects = {0};
    bool started = storage->calls->list(storage, &arena, &objects, status);
    bool may_repeat = sink->is_restored && sink->request.is_start_chosen;
    int64_t next_number = sink->restored.next_number;
    for (size_t i = 0; started && i < objects.count; i++) {
        int64_t number = df_part_number(objects.items[i].name);
        next_number = df_greatest(next_number, number + 1);
        if (number >= sink->restored.next_number && !may_repeat)
            started = refuse_part(sink, objects.items[i].name, status);
    }
    sink->next_unsaved = sink->parts.next_number = next_number;
    df_arena_free(&arena);
    return started && (sink->request.has_other_branch || storage->calls->drop_unpublished(storage, status));
}

static bool write_rows(void *opened, df_str text, df_status *status) {
    directory_sink *sink = opened;
    if (!sink->request.stage->sink.is_partitioned) return df_parts_write(&sink->parts, DF_STR(""), text, status);
    for (df_cursor rows = {text.data, text.data + text.size}; df_cursor_more(&rows);) {
        df_partition_head head;
        df_cursor_read(&rows, &head, sizeof head);
        df_str folder = {rows.next, head.folder_size}, row = {rows.next + head.folder_size, head.text_size};
        if (!df_parts_write(&sink->parts, folder, row, status)) return false;
        rows.next = row.data + row.size;
    }
    return true;
}

typedef struct saving {
    df_arena arena;
    saved_sink saved;
} saving;

static void note_part(void *context, const df_part *part) {
    saving *self = context;
    self->saved.next_number = df_greatest(self->saved.next_number, part->number + 1);
    *DF_ADD(&self->arena, &self->saved.pending, pending_part) =
        (pending_part){df_str_from_text(&self->arena, part->name), df_str_from_text(&self->arena, part->ticket.data)};
}

static bool finish_snapshot(df_snapshot *snapshot, df_status *status) {
    directory_sink *sink = snapshot->finisher;
    saving self = {.saved.next_number = sink->next_unsaved};
    self.saved.place = df_str_from_text(&self.arena, sink->place);
    bool prepared = df_parts_prepare(&sink->parts, snapshot->checkpoint, note_part, &self, status);
    sink->next_unsaved = self.saved.next_number;
    df_any_put(&snapshot->key_groups[0], sink->saved_type, &self.saved);
    df_arena_free(&self.arena);
    return prepared;
}

static bool snapshot(void *opened, df_snapshot *snapshot, df_status *status) {
    (void)status;
    directory_sink *sink = opened;
    df_parts_seal(&sink->parts, snapshot->checkpoint);
    snapshot->finish = finish_snapshot;
    snapshot->finisher = sink;
    return true;
}

static bool commit(void *opened, uint64_t checkpoint, df_status *status) {
    directory_sink *sink = opened;
    df_storage *storage = sink->parts.storage;
    bool owes_a_drop = checkpoint == DF_LAST_CHECKPOINT && sink->request.has_other_branch;
    return df_parts_publish(&sink->parts, checkpoint, status) &&
           (!owes_a_drop || storage->calls->drop_unpublished(storage, status));
}

static void close_directory(void *opened) {
    directory_sink *sink = opened;
    df_storage *storage = sink->parts.storage;
    df_parts_close(&sink->parts);
    storage->calls->close(storage);
    df_arena_free(&sink->arena);
    df_free(sink);
}

const df_sink_connector df_to_directory = {
    .commits_as_it_goes = true,
    .target = target_of,
    .describe = describe,
    .open = open_directory,
    .restore = restore,
    .start = start,
    .write = write_rows,
    .snapshot = snapshot,
    .commit = commit,
    .close = close_directory,
};
