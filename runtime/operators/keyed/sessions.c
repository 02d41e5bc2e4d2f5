#include "runtime/operators/keyed/sessions.h"

#include "runtime/state/timeline.h"

static size_t session_size(size_t contents_size) { return sizeof(df_session) + df_aligned_size(contents_size); }

const df_type *df_sessions_type(df_keyed *self, const df_type *contents) {
    const df_type *session =
        DF_RECORD_TYPE(&self->types, session_size(contents->size), DF_MEMBER(df_session, start, &df_timestamp_type),
                       DF_MEMBER(df_session, end, &df_timestamp_type), DF_MEMBER(df_session, is_shown, &df_bool_type),
                       DF_MEMBER(df_session, contents, contents));
    return df_timeline_type(&self->types, session);
}

static int64_t closes_after(const df_keyed *self, const df_session *session) {
    return session->end + self->plan->windows.lateness;
}

static int64_t shows_after(const df_keyed *self, const df_session *session) {
    return self->plan->is_changing ? session->end : closes_after(self, session);
}

static bool take_back(df_keyed *self, const df_session_contents *contents, const df_entry *entry, df_session *session) {
    if (!session->is_shown) return true;
    session->is_shown = false;
    df_stamp stamp = df_made_stamp(self, session->end);
    stamp.deletes = true;
    df_result result;
    while ((result = contents->give(self, entry, session, stamp)) == DF_MORE) self->work = 0;
    return result == DF_DONE;
}

/* The session that the time falls in or comes a gap before, which may be new. NULL after a failure. */
static df_session *session_for(df_keyed *self, const df_session_contents *contents, df_entry *entry, int64_t time,
                               df_spot *spot) {
    df_timeline *sessions = df_entry_state(entry);
    size_t size = session_size(contents->size);
    *spot = df_timeline_from(sessions, size, time + 1);
    df_session *earlier = df_timeline_before(sessions, size, *spot), *later = df_timeline_at(sessions, size, *spot);
    if (earlier && time <= earlier->end) {
        *spot = df_timeline_previous(sessions, *spot);
        return earlier;
    }
    if (later && later->start <= time + self->plan->gap) return later;
    df_session *added = df_timeline_insert(df_state_arena(self), sessions, size, spot);
    *added = (df_session){.start = time, .end = time};
    return contents->start(self, added->contents) ? added : NULL;
}

bool df_add_to_session(df_keyed *self, const df_session_contents *contents, const df_keyed_row *row) {
    df_entry *entry = df_write_entry(self, row, NULL);
    df_timeline *sessions = df_entry_state(entry);
    size_t size = session_size(contents->size);
    df_spot spot;
    df_session *session = session_for(self, contents, entry, row->stamp.time, &spot);
    if (!session || !take_back(self, contents, entry, session) || !contents->add(self, session->contents, row))
        return false;
    session->start = df_least(session->start, row->stamp.time);
    session->end = df_greatest(session->end, row->stamp.time + self->plan->gap);

    spot = df_timeline_next(sessions, spot);
    df_session *next = df_timeline_at(sessions, size, spot);
    bool bridges = next && next->start <= session->end;
    if (bridges) {
        if (!take_back(self, contents, entry, next) || !contents->merge(self, session->contents, next->contents))
            return false;
        session->end = next->end;
    }
    df_wake_after(self, entry, shows_after(self, session));
    if (bridges) df_timeline_remove(sessions, size, spot);
    return true;
}

df_result df_close_sessions(df_keyed *self, const df_session_contents *contents, df_entry *entry, int64_t watermark) {
    df_timeline *sessions = df_entry_state(entry);
    size_t size = session_size(contents->size);
    df_spot spot = DF_FIRST_SPOT;
    df_session *session;
    while ((session = df_timeline_at(sessions, size, spot)) && shows_after(self, session) < watermark) {
        if (!session->is_shown) {
            df_result result = df_should_pause(self)
                                   ? DF_MORE
                                   : contents->give(self, entry, session, df_made_stamp(self, session->end));
            if (result != DF_DONE) return result;
            session->is_shown = true;
        }
        bool is_closed = closes_after(self, session) < watermark;
        if (!is_closed) df_wake_after(self, entry, closes_after(self, session));
        spot = is_closed ? df_timeline_remove(sessions, size, spot) : df_timeline_next(sessions, spot);
    }
    if (session) df_wake_after(self, entry, shows_after(self, session));
    if (df_timeline_is_empty(sessions)) df_store_remove(&self->store, entry);
    return DF_DONE;
}
