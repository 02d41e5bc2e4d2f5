/* An aggregate over sessions. Late rows were left out upstream. */
#include "runtime/operators/keyed/folding.h"
#include "runtime/operators/keyed/sessions.h"

static bool start(df_keyed *self, void *state) {
    return self->plan->fold->start(&self->stage, df_state_arena(self), state);
}

static bool add(df_keyed *self, void *state, const df_keyed_row *row) {
    return self->plan->fold->add(&self->stage, df_state_arena(self), state, row->bytes, row->stamp);
}

static bool merge(df_keyed *self, void *state, void *later) {
    return df_merge_states(self, df_state_arena(self), state, later);
}

static df_result give(df_keyed *self, const df_entry *entry, df_session *session, df_stamp stamp) {
    df_fold_subject subject = {df_entry_key(df_scratch_arena(self), entry), .window_start = session->start,
                               .window_end = session->end};
    return df_result_of(df_emit_result(self, subject, session->contents, stamp));
}

static df_session_contents contents_of(const df_keyed *self) {
    return (df_session_contents){self->plan->fold->state->size, start, add, merge, give};
}

static const df_type *describe(df_keyed *self) { return df_sessions_type(self, self->plan->fold->state); }

static bool on_row(df_keyed *self, const df_keyed_row *row) {
    df_session_contents contents = contents_of(self);
    return df_add_to_session(self, &contents, row);
}

static df_result on_due(df_keyed *self, df_entry *entry, int64_t watermark) {
    df_session_contents contents = contents_of(self);
    return df_close_sessions(self, &contents, entry, watermark);
}

const df_operator df_sessions = {.describe = describe, .on_row = on_row, .on_due = on_due};
