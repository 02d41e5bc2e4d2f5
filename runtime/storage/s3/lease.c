#include "runtime/storage/s3/lease.h"

#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "runtime/base/random.h"
#include "runtime/base/threads.h"
#include "runtime/storage/uptime.h"

/* A renewal is trusted for half of the term, which leaves the other half for the request that relies on it. */
enum { RENEW_SECONDS = 1, TERM_MILLIS = 5000, TRUST_MILLIS = TERM_MILLIS / 2, LOOK_MILLIS = 200, TEXT_BYTES = 64 };
/* One change may be the last renewal of a job that has just been killed. */
enum { CHANGES_OF_THE_LIVING = 2 };
enum { MOST_LATE_RENEWALS = 3 };

#define HELD "held"
#define FREE "free"

struct df_s3_lease {
    const df_s3_bucket *bucket;
    const char *key, *place;
    char holder[sizeof "0123456789abcdef"];
    _Atomic int64_t trusted_until;

    pthread_mutex_t writing;     /* Guards the next three. */
    char etag[DF_S3_ETAG_BYTES]; /* That the next write expects to replace. Empty for no object. */
    uint64_t write_count;        /* Gives each write an ETag of its own. */
    bool is_lost;

    pthread_t renewer;
    sem_t stop;
};

typedef enum outcome { WON, BEATEN, FAILED } outcome;

typedef struct sighting {
    char etag[DF_S3_ETAG_BYTES];
    bool is_free, is_ours;
} sighting;

static bool look(const df_s3_lease *lease, bool is_tried_once, sighting *seen, df_status *status) {
    df_s3_request request = {
        .method = "GET",
        .key = lease->key,
        .verb = "read",
        .expected = {"NoSuchKey"},
        .is_tried_once = is_tried_once,
    };
    df_s3_reply reply = {0};
    bool answered = df_s3_send(lease->bucket, &request, &reply, status);
    *seen = (sighting){.is_free = true};
    if (answered && !reply.refusal) {
        df_s3_copy_etag(seen->etag, &reply);
        seen->is_free = !strncmp(reply.http.body.data, FREE, strlen(FREE));
        seen->is_ours = strstr(reply.http.body.data, lease->holder);
    }
    df_s3_reply_free(&reply);
    return answered;
}

static outcome put(df_s3_lease *lease, const char *state, bool is_tried_once, df_status *status) {
    char text[TEXT_BYTES];
    int size = snprintf(text, sizeof text, "%s %s %" PRIu64 "\n", state, lease->holder, ++lease->write_count);
    df_s3_request request = {
        .method = "PUT",
        .key = lease->key,
        .if_match = *lease->etag ? lease->etag : NULL,
        .if_none_match = *lease->etag ? NULL : "*",
        .body = text,
        .body_size = (size_t)size,
        .verb = "write",
        .expected = {"PreconditionFailed", "NoSuchKey"},
        .is_tried_once = is_tried_once,
    };
    df_s3_reply reply = {0};
    int64_t sent_at = df_uptime_millis();
    outcome result = !df_s3_send(lease->bucket, &request, &reply, status) ? FAILED : reply.refusal ? BEATEN : WON;
    if (result == WON) {
        df_s3_copy_etag(lease->etag, &reply);
        lease->trusted_until = sent_at + TRUST_MILLIS;
    }
    df_s3_reply_free(&reply);
    return result;
}

/* The write that got there first may be our own, whose answer was lost. */
static outcome write_state(df_s3_lease *lease, const char *state, bool is_tried_once, df_status *status) {
    for (;;) {
        outcome result = put(lease, state, is_tried_once, status);
        if (result != BEATEN) return result;
        sighting seen;
        if (!look(lease, is_tried_once, &seen, status)) return FAILED;
        if (!seen.is_ours || !strcmp(seen.etag, lease->etag)) return BEATEN;
        memcpy(lease->etag, seen.etag, sizeof lease->etag);
    }
}

static bool acquire(df_s3_lease *lease, df_status *status) {
    outcome result = write_state(lease, HELD, false, status);
    int64_t still_since = 0;
    for (int versions = 0; result == BEATEN;) {
        sighting seen;
        int64_t asked_at = df_uptime_millis();
        if (!look(lease, false, &seen, status)) return false;
        if (!versions || strcmp(seen.etag, lease->etag) != 0) {
            memcpy(lease->etag, seen.etag, sizeof lease->etag);
            still_since = df_uptime_millis();
            if (versions++ >= CHANGES_OF_THE_LIVING && !seen.is_free)
                return df_fail(status, DF_BAD_USAGE, "another job is using %s, or this one names it for two things",
                               lease->place);
        }
        if (seen.is_free || asked_at - still_since >= TERM_MILLIS) result = write_state(lease, HELD, false, status);
        if (result == BEATEN) df_sleep_millis(LOOK_MILLIS);
    }
    return result == WON;
}

static bool update(df_s3_lease *lease, const char *state, bool is_tried_once, df_status *status) {
    pthread_mutex_lock(&lease->writing);
    outcome result = lease->is_lost ? BEATEN : write_state(lease, state, is_tried_once, status);
    lease->is_lost = result == BEATEN;
    if (lease->is_lost) lease->trusted_until = 0;
    pthread_mutex_unlock(&lease->writing);
    if (result != BEATEN) return result == WON;
    return df_fail(status, DF_BAD_USAGE, "another job has taken over %s while this one was stalled or cut off",
                   lease->place);
}

/* What goes wrong here comes to light when the lease is next relied on. */
static void try_update(df_s3_lease *lease, const char *state) {
    df_status ignored = {0};
    update(lease, state, true, &ignored);
    df_status_clear(&ignored);
}

static void *keep_renewing(void *context) {
    df_s3_lease *lease = context;
    for (;;) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec += RENEW_SECONDS;
        if (sem_clockwait(&lease->stop, CLOCK_MONOTONIC, &until) == 0) return NULL;
        try_update(lease, HELD);
    }
}

static void free_lease(df_s3_lease *lease) {
    sem_destroy(&lease->stop);
    pthread_mutex_destroy(&lease->writing);
    df_free(lease);
}

df_s3_lease *df_s3_lease_take(const df_s3_bucket *bucket, const char *key, const char *place, df_status *status) {
    df_s3_lease *lease = df_allocate(sizeof *lease);
    *lease = (df_s3_lease){bucket, key, place, .writing = PTHREAD_MUTEX_INITIALIZER};
    snprintf(lease->holder, sizeof lease->holder, "%016" PRIx64, df_random_bits());
    sem_init(&lease->stop, 0, 0);
    if (acquire(lease, status) && df_start_thread(&lease->renewer, keep_renewing, lease, status)) return lease;
    free_lease(lease);
    return NULL;
}

static bool is_held(void *context, df_status *status) {
    df_s3_lease *lease = context;
    for (int renewals = 0; df_uptime_millis() >= lease->trusted_until; renewals++) {
        if (renewals == MOST_LATE_RENEWALS)
            return df_fail(status, DF_OUTSIDE, "S3 answers too slowly to keep the lock on %s", lease->place);
        if (!update(lease, HELD, false, status)) return false;
    }
    return true;
}

df_s3_guard df_s3_lease_guard(df_s3_lease *lease) { return (df_s3_guard){lease ? is_held : NULL, lease}; }

/* The object stays. MinIO lets any If-Match pass where there is none, so a stalled holder would win it back. */
void df_s3_lease_release(df_s3_lease *lease) {
    if (!lease) return;
    sem_post(&lease->stop);
    pthread_join(lease->renewer, NULL);
    try_update(lease, FREE);
    free_lease(lease);
}
