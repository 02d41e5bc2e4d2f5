#include "runtime/connectors/capture/tray.h"

#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <dflow/time.h>

#include "runtime/connectors/patience.h"

/* The log also moves with other tables, which is worth a chunk only now and then. */
#define EMPTY_CHUNK_PAUSE (100 * DF_MILLISECOND)

bool df_tray_open(df_tray *tray, const df_split_request *request, df_status *status) {
    *tray = (df_tray){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                      request->chunk_bytes,      eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                      .offset = request->offset, .is_behind = true};
    return tray->news >= 0 || df_fail(status, DF_OUTSIDE, "cannot read %s: %s", request->shown_name, strerror(errno));
}

void df_tray_close(df_tray *tray) {
    close(tray->news);
    df_buffer_free(&tray->load.rows);
    df_buffer_free(&tray->load.bookmark);
    df_status_clear(&tray->failure);
    pthread_cond_destroy(&tray->has_room);
    pthread_mutex_destroy(&tray->lock);
}

static void signal_news(df_tray *tray) {
    if (!tray->has_signalled) eventfd_write(tray->news, 1);
    tray->has_signalled = true;
}

static void move_buffer(df_buffer *to, df_buffer *from) {
    df_buffer spare = {to->data, 0, to->capacity};
    *to = *from;
    *from = spare;
}

static void add_load(df_load *held, df_load *load) {
    if (held->rows.size)
        df_buffer_append(&held->rows, load->rows.data, load->rows.size);
    else
        move_buffer(&held->rows, &load->rows);
    move_buffer(&held->bookmark, &load->bookmark);
    held->row_count += load->row_count;
    held->log_place = load->log_place;
    load->rows.size = load->row_count = 0;
}

df_tray_answer df_tray_put(df_tray *tray, df_load *load) {
    pthread_mutex_lock(&tray->lock);
    if (tray->load.rows.size >= tray->chunk_bytes && !tray->is_abandoned) {
        int64_t until = df_steady_clock() + DF_SECOND;
        pthread_cond_clockwait(&tray->has_room, &tray->lock, CLOCK_MONOTONIC,
                               &(struct timespec){until / DF_SECOND, until % DF_SECOND * 1000});
    }
    df_tray_answer answer = tray->load.rows.size < tray->chunk_bytes ? DF_TRAY_TAKES : DF_TRAY_IS_FULL;
    if (tray->is_abandoned) answer = DF_TRAY_IS_ABANDONED;
    if (answer == DF_TRAY_TAKES) add_load(&tray->load, load);
    if (tray->load.row_count) signal_news(tray);
    pthread_mutex_unlock(&tray->lock);
    return answer;
}

void df_tray_set_behind(df_tray *tray, bool is_behind) {
    pthread_mutex_lock(&tray->lock);
    if (tray->is_behind != is_behind) signal_news(tray);
    tray->is_behind = is_behind;
    pthread_mutex_unlock(&tray->lock);
}

void df_tray_fail(df_tray *tray, const df_status *failure) {
    pthread_mutex_lock(&tray->lock);
    df_fail_with(&tray->failure, failure);
    signal_news(tray);
    pthread_mutex_unlock(&tray->lock);
}

bool df_tray_is_abandoned(df_tray *tray) {
    pthread_mutex_lock(&tray->lock);
    bool is_abandoned = tray->is_abandoned;
    pthread_mutex_unlock(&tray->lock);
    return is_abandoned;
}

static void take_load(df_tray *tray, df_extent *extent) {
    df_load *load = &tray->load;
    size_t rows_size = load->rows.size;
    move_buffer(&extent->storage, &load->rows);
    df_buffer_append(&extent->storage, load->bookmark.data, load->bookmark.size);
    extent->bookmark = (df_str){extent->storage.data + rows_size, load->bookmark.size};
    extent->version = load->log_place;
    extent->start = tray->offset;
    extent->end = tray->offset += load->row_count;
    load->bookmark.size = load->row_count = 0;
    tray->taken_at = extent->now;
    pthread_cond_signal(&tray->has_room);
}

df_claim df_tray_take(df_tray *tray, df_extent *extent, df_status *status) {
    pthread_mutex_lock(&tray->lock);
    df_claim claim = DF_CLAIMED;
    if (tray->load.row_count || (tray->load.bookmark.size && extent->now >= tray->taken_at + EMPTY_CHUNK_PAUSE)) {
        take_load(tray, extent);
    } else if (tray->failure.code) {
        df_fail_with(status, &tray->failure);
        claim = DF_CLAIM_FAILED;
    } else {
        if (tray->has_signalled) eventfd_read(tray->news, &(eventfd_t){0});
        tray->has_signalled = false;
        extent->wait = (df_wait){tray->news, DF_END_OF_TIME, tray->is_behind};
        claim = DF_CLAIM_MUST_WAIT;
    }
    pthread_mutex_unlock(&tray->lock);
    return claim;
}

void df_tray_abandon(df_tray *tray) {
    pthread_mutex_lock(&tray->lock);
    tray->is_abandoned = true;
    pthread_cond_signal(&tray->has_room);
    pthread_mutex_unlock(&tray->lock);
}
