#include "runtime/hosts/threads/watcher.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "runtime/base/threads.h"

typedef struct wish {
    df_task *task;
    int descriptor;
    int64_t at;
} wish;

enum { EVENT_SLOT, SIGNAL_SLOT, FIRST_WISH_SLOT };

bool df_watcher_open(df_watcher *watcher, df_status *status) {
    *watcher = (df_watcher){.blocks_signals = true, .lock = PTHREAD_MUTEX_INITIALIZER};
    sigset_t stopping = df_block_stop_signals(&watcher->mask_before);
    watcher->event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    watcher->signals = signalfd(-1, &stopping, SFD_CLOEXEC | SFD_NONBLOCK);
    if (watcher->event >= 0 && watcher->signals >= 0) return true;
    df_fail(status, DF_OUTSIDE, "cannot watch for input and signals: %s", strerror(errno));
    df_watcher_close(watcher);
    return false;
}

bool df_watcher_open_without_signals(df_watcher *watcher, df_status *status) {
    *watcher = (df_watcher){eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), -1, .lock = PTHREAD_MUTEX_INITIALIZER};
    return watcher->event >= 0 || df_fail(status, DF_OUTSIDE, "cannot watch for input: %s", strerror(errno));
}

void df_watcher_close(df_watcher *watcher) {
    if (watcher->event >= 0) close(watcher->event);
    if (watcher->signals >= 0) close(watcher->signals);
    if (watcher->blocks_signals) pthread_sigmask(SIG_SETMASK, &watcher->mask_before, NULL);
    pthread_mutex_destroy(&watcher->lock);
    df_buffer_free(&watcher->wishes);
    df_buffer_free(&watcher->descriptors);
}

static wish *wish_at(const df_watcher *watcher, size_t index) { return (wish *)watcher->wishes.data + index; }
static size_t wish_count(const df_watcher *watcher) { return watcher->wishes.size / sizeof(wish); }

void df_watcher_add(df_watcher *watcher, df_task *task, int descriptor, int64_t at) {
    pthread_mutex_lock(&watcher->lock);
    size_t i = 0;
    while (i < wish_count(watcher) &&
           (wish_at(watcher, i)->task != task || wish_at(watcher, i)->descriptor != descriptor))
        i++;
    bool is_news = i == wish_count(watcher) || wish_at(watcher, i)->at != at;
    if (i == wish_count(watcher)) df_buffer_extend(&watcher->wishes, sizeof(wish));
    *wish_at(watcher, i) = (wish){task, descriptor, at};
    pthread_mutex_unlock(&watcher->lock);
    if (is_news) eventfd_write(watcher->event, 1);
}

void df_watcher_forget_all(df_watcher *watcher) { watcher->wishes.size = 0; }

static void add_descriptor(df_watcher *watcher, int descriptor) {
    df_buffer_append(&watcher->descriptors, &(struct pollfd){.fd = descriptor, .events = POLLIN},
                     sizeof(struct pollfd));
}

/* Returns the time to wait until. */
static int64_t list_descriptors(df_watcher *watcher, int64_t deadline) {
    watcher->descriptors.size = 0;
    add_descriptor(watcher, watcher->event);
    add_descriptor(watcher, watcher->signals);
    pthread_mutex_lock(&watcher->lock);
    for (size_t i = 0; i < wish_count(watcher); i++) {
        add_descriptor(watcher, wish_at(watcher, i)->descriptor);
        if (wish_at(watcher, i)->at < deadline) deadline = wish_at(watcher, i)->at;
    }
    pthread_mutex_unlock(&watcher->lock);
    return deadline;
}

/* Wishes are only ever added at the end, so the first `count` are still those that were polled. */
static void grant_wishes(df_watcher *watcher, const struct pollfd *polled, size_t count) {
    int64_t now = df_wall_clock();
    size_t kept = 0;
    pthread_mutex_lock(&watcher->lock);
    for (size_t i = 0; i < wish_count(watcher); i++) {
        wish wish = *wish_at(watcher, i);
        if ((i < count && polled[i].revents) || wish.at <= now)
            wish.task->host.wake(&wish.task->host);
        else
            *wish_at(watcher, kept++) = wish;
    }
    watcher->wishes.size = kept * sizeof(wish);
    pthread_mutex_unlock(&watcher->lock);
}

static int milliseconds_until(int64_t deadline) {
    int64_t now = df_wall_clock(), left = deadline <= now ? 0 : (deadline - now - 1) / 1000 + 1;
    return left < INT_MAX ? (int)left : -1;
}

int df_watcher_wait(df_watcher *watcher, int64_t deadline) {
    deadline = list_descriptors(watcher, deadline);
    struct pollfd *polled = (struct pollfd *)watcher->descriptors.data;
    size_t count = watcher->descriptors.size / sizeof *polled;
    poll(polled, count, milliseconds_until(deadline));
    eventfd_t ignored;
    if (polled[EVENT_SLOT].revents) eventfd_read(watcher->event, &ignored);
    grant_wishes(watcher, polled + FIRST_WISH_SLOT, count - FIRST_WISH_SLOT);
    struct signalfd_siginfo signal;
    bool signalled = polled[SIGNAL_SLOT].revents && read(watcher->signals, &signal, sizeof signal) == sizeof signal;
    return signalled ? (int)signal.ssi_signo : 0;
}
