#include "runtime/hosts/flink/pieces.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include <dflow/any.h>
#include <dflow/wire.h>

#include "runtime/base/checksum.h"
#include "runtime/checkpoint/schema.h"
#include "runtime/checkpoint/soundness.h"
#include "runtime/state/layout.h"

/* A piece starts with one of these bytes, and ends with a checksum, as Flink keeps none. This is a stored format. */
enum { STATE_PIECE = 1, ATTACHMENT_PIECE = 2 };
enum { CHECKSUM_BYTES = sizeof(int64_t), MOST_ATTACHMENT_BYTES = 4 << 20 };

typedef struct group_state {
    df_str kind, settings, schema;
    int64_t instance, watermark, greatest_watermark;
    bool follows_drop; /* It was gathered under `--drop-state`, which a restart must not act on again. */
    df_list late;      /* Of df_stored_late_rows. Only an instance's first group has them. */
    df_str values;
} group_state;

static const df_type *group_state_type(df_arena *arena) {
    const df_type *late = DF_RECORD_TYPE(
        arena, sizeof(df_stored_late_rows), DF_MEMBER(df_stored_late_rows, id, &df_string_type),
        DF_MEMBER(df_stored_late_rows, count, &df_int_type), DF_MEMBER(df_stored_late_rows, left_behind, &df_int_type),
        DF_MEMBER(df_stored_late_rows, overshoot, &df_int_type));
    return DF_RECORD_TYPE(
        arena, sizeof(group_state), DF_MEMBER(group_state, kind, &df_string_type),
        DF_MEMBER(group_state, settings, &df_string_type), DF_MEMBER(group_state, schema, &df_string_type),
        DF_MEMBER(group_state, instance, &df_int_type), DF_MEMBER(group_state, watermark, &df_int_type),
        DF_MEMBER(group_state, greatest_watermark, &df_int_type), DF_MEMBER(group_state, follows_drop, &df_bool_type),
        DF_MEMBER(group_state, late, df_list_type(arena, late)), DF_MEMBER(group_state, values, &df_string_type));
}

static bool is_reader(const df_flink_instance *self) { return self->task.host.sequencer; }

static bool is_dropped(const df_flink_instance *self) {
    df_list ids = self->job->flags.dropped_state;
    for (int64_t i = 0; i < ids.count; i++)
        if (strcmp(((const char *const *)ids.items)[i], self->plan->id) == 0) return true;
    return false;
}

/* Saving. */

static df_list late_counts(const df_flink_instance *self, df_arena *arena) {
    df_list counts = {0};
    for (uint32_t i = 0; i < self->job->plan->late_count; i++) {
        df_late_rows late = self->late_log.totals[i];
        *DF_ADD(arena, &counts, df_stored_late_rows) =
            (df_stored_late_rows){df_str_from_text(arena, self->job->plan->late[i].id), (int64_t)late.count,
                                  (int64_t)late.left_behind, late.overshoot};
    }
    return counts;
}

static bool save_state(const df_flink_instance *self, uint32_t group, df_buffer *piece, df_status *status) {
    const df_task_capture *own = self->capture->tasks;
    const df_buffer *values = &own->snapshot.key_groups[group];
    if (values->size > INT32_MAX - MOST_ATTACHMENT_BYTES)
        return df_fail(status, DF_BAD_DATA,
                       "%s: `%s` has more state in one key group than the 2 GB that Flink can take", self->plan->place,
                       self->plan->name);
    df_arena arena = {0};
    df_schema schema = df_stage_schema(self->plan, &arena);
    group_state state = {df_str_from_text(&arena, schema.kind),
                         df_str_from_text(&arena, schema.settings),
                         df_schema_save(&arena, schema.type),
                         self->setup.index,
                         own->watermark,
                         own->greatest_watermark,
                         .follows_drop = is_dropped(self),
                         .values = {values->size ? values->data : "", values->size}};
    if (is_reader(self) || group == df_first_key_group(self->setup.index, self->instance_count))
        state.late = late_counts(self, &arena);
    df_buffer_append(piece, &(char){STATE_PIECE}, 1);
    df_any_put(piece, group_state_type(&arena), &state);
    df_arena_free(&arena);
    return true;
}

static bool save_attachment(df_flink_instance *self, const df_attachment *attachment, df_buffer *piece,
                            df_status *status) {
    df_buffer_append(piece, &(char){ATTACHMENT_PIECE}, 1);
    df_buffer_append(piece, attachment->name, strlen(attachment->name) + 1);
    size_t size = (size_t)df_least((int64_t)(attachment->size - self->saving.offset), MOST_ATTACHMENT_BYTES);
    ssize_t read = TEMP_FAILURE_RETRY(pread(attachment->descriptor, df_buffer_reserve(piece, size), size,
                                            (off_t)(attachment->offset + self->saving.offset)));
    if (read < 0 || (size && !read))
        return df_fail(status, DF_OUTSIDE, "%s: cannot read back what `%s` has written: %s", self->plan->place,
                       self->plan->name, read ? strerror(errno) : "it was cut short");
    piece->size += (size_t)read;
    self->saving.offset += (uint64_t)read;
    if (self->saving.offset < attachment->size) return true;
    self->saving.offset = 0;
    self->saving.piece++;
    return true;
}

static bool save_next(df_flink_instance *self, uint32_t group, df_buffer *piece, df_status *status) {
    if (group != self->saving.group) {
        self->saving.group = group;
        self->saving.piece = self->saving.offset = 0;
        return save_state(self, group, piece, status);
    }
    const df_buffer *attachments = &self->capture->tasks->snapshot.attachments;
    return group == 0 && self->saving.piece < attachments->size / sizeof(df_attachment) &&
           save_attachment(self, (const df_attachment *)attachments->data + self->saving.piece, piece, status);
}

bool df_flink_save_piece(df_flink_instance *self, uint32_t group, df_buffer *piece, df_status *status) {
    if (!self->plan->id || !save_next(self, group, piece, status)) return false;
    df_buffer_append(piece, &(int64_t){df_checksum(0, piece->data, piece->size)}, CHECKSUM_BYTES);
    return true;
}

/* Restoring. */

static bool refuse_damage(const df_flink_instance *self, const char *flaw, df_status *status) {
    return df_fail(status, DF_BAD_DATA,
                   "%s: the stored state `%s` is damaged: %s\n  hint: start from another checkpoint with `--from`",
                   self->plan->place, self->plan->id, flaw);
}

static void restore_late_counts(df_flink_instance *self, df_arena *arena, df_list counts) {
    const df_job_plan *job = self->job->plan;
    df_late_rows *restored = DF_NEW_ARRAY(arena, df_late_rows, job->late_count);
    df_restore_late_counts(job, counts, restored);
    df_late_log_take(&self->late_log, restored);
}

/* The groups may come from instances whose watermarks differed: see engine/recovery/restore.c. */
static void restore_time(df_flink_instance *self, const group_state *state) {
    df_task *task = &self->task;
    int64_t least = self->is_restored ? df_least(task->stage->watermark, state->watermark) : state->watermark;
    if (state->watermark != DF_END_OF_TIME)
        self->highest_restored = df_greatest(self->highest_restored, state->watermark);
    df_task_restore_time(task, least, df_greatest(least, self->highest_restored),
                         df_greatest(df_gate_greatest(&task->gate), state->greatest_watermark));
    self->is_restored = true;
}

static bool restore_values(df_flink_instance *self, const df_type *stored, const df_schema *wanted, df_cursor values,
                           df_status *status) {
    df_buffer converted = {0};
    while (stored && df_cursor_more(&values)) df_schema_convert(&values, stored, wanted, &converted);
    bool is_done = self->task.calls->restore(self->task.stage, stored ? df_cursor_over(&converted) : values);
    df_buffer_free(&converted);
    return df_flink_instance_check(self, is_done, status);
}

static bool restore_state(df_flink_instance *self, df_arena *arena, df_cursor piece, df_status *status) {
    const df_type *type = group_state_type(arena);
    if (!df_is_sound_value(piece, type)) return refuse_damage(self, "its contents are malformed", status);
    group_state state;
    df_any_get(arena, &piece, type, &state);
    if (!df_is_sound_schema(state.schema)) return refuse_damage(self, "its schema is malformed", status);
    self->drops_state = is_dropped(self) && !state.follows_drop;
    if (self->drops_state) return true;
    df_schema wanted = df_stage_schema(self->plan, arena);
    df_schema stored = {df_arena_text(arena, state.kind.data, state.kind.size),
                        df_arena_text(arena, state.settings.data, state.settings.size),
                        .type = df_schema_load(arena, state.schema)};
    df_cursor values = *DF_CURSOR_OVER(state.values);
    if (!df_is_sound_state(values, stored.type)) return refuse_damage(self, "it does not follow its schema", status);
    const char *problem = df_schema_problem(arena, stored, wanted), *id = self->plan->id;
    self->drops_state = problem != NULL;
    if (problem)
        return !state.values.size ||
               df_fail(status, DF_BAD_DATA,
                       "%s: the stored state `%s` does not fit this pipeline: %s\n"
                       "  hint: undo the change, or do without the state with `--drop-state '%s'`",
                       self->plan->place, id, problem, id);

    restore_time(self, &state);
    if (!is_reader(self) || state.instance % self->instance_count == self->setup.index)
        restore_late_counts(self, arena, state.late);
    bool is_same = df_str_equal(state.schema, df_schema_save(arena, wanted.type));
    return !state.values.size || restore_values(self, is_same ? NULL : stored.type, &wanted, values, status);
}

static bool restore_attachment(df_flink_instance *self, df_cursor piece, df_status *status) {
    if (self->drops_state) return true;
    const char *name_end = memchr(piece.next, '\0', (size_t)(piece.end - piece.next));
    df_task *task = &self->task;
    if (!name_end || !task->calls->restore_attachment) return refuse_damage(self, "its contents are malformed", status);
    df_str bytes = {name_end + 1, (size_t)(piece.end - name_end - 1)};
    return df_flink_instance_check(self, task->calls->restore_attachment(task->stage, piece.next, bytes), status);
}

bool df_flink_restore_piece(df_flink_instance *self, df_str given, df_status *status) {
    if (!self->plan->id) return true;
    size_t size = given.size > CHECKSUM_BYTES ? given.size - CHECKSUM_BYTES : 0;
    if (!size || df_load64(given.data + size) != df_checksum(0, given.data, size))
        return refuse_damage(self, "its checksum is wrong", status);
    df_arena arena = {0};
    const char *padded = df_arena_text(&arena, given.data, size);
    df_cursor piece = {padded + 1, padded + size};
    if (*padded == STATE_PIECE)
        restore_state(self, &arena, piece, status);
    else if (*padded == ATTACHMENT_PIECE)
        restore_attachment(self, piece, status);
    else
        df_fail(status, DF_BAD_DATA, "%s: the state `%s` was stored by a later version of dflow", self->plan->place,
                self->plan->id);
    df_arena_free(&arena);
    return status->code == DF_OK;
}
