/* Which checkpoint a run starts from. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/checksum.h"
#include "runtime/base/files.h"
#include "runtime/engine/recovery/start.h"

const char *df_start_name(df_recovery *recovery) {
    df_checkpoint *start = &recovery->start;
    const char *folder = df_arena_printf(&start->arena, "checkpoint-%" PRId64, start->manifest.number);
    return df_path_join(&start->arena, recovery->catalog.storage->place, folder);
}

/* It never falls back by itself, since output has been committed past any older one. */
bool df_recovery_explain(const df_recovery *recovery, df_status *cause, df_status *status) {
    bool is_damaged =
        cause->code == DF_BAD_DATA && strstr(cause->message, recovery->catalog.storage->place) == cause->message;
    df_fail(status, cause->code, "%s%s", cause->message,
            is_damaged
                ? "\n  hint: `--from` starts from an older checkpoint, which writes again what was committed after it; "
                  "`dflow state` lists them"
                : "");
    df_status_clear(cause);
    return false;
}

static bool open_start(df_recovery *recovery, int64_t number, df_status *status) {
    return recovery->has_start = df_checkpoint_open(&recovery->start, &recovery->catalog, number, status);
}

/* Leaves it alone if the manifest is damaged. One that merely cannot be read now is a failure. */
static bool read_origin(const df_catalog *catalog, int64_t number, int64_t *origin, df_status *status) {
    df_checkpoint checkpoint;
    if (df_checkpoint_open_unless_damaged(&checkpoint, catalog, number, status)) *origin = checkpoint.manifest.origin;
    df_checkpoint_close(&checkpoint);
    return !status->code;
}

/* It may lie between two that have the same origin. */
static bool look_for_other_branch(df_recovery *recovery, df_status *status) {
    int64_t origin = recovery->origin;
    DF_FOR_EACH (int64_t, number, recovery->catalog.numbers)
        if (origin == recovery->origin && !read_origin(&recovery->catalog, *number, &origin, status)) return false;
    recovery->has_other_branch = origin != recovery->origin;
    return true;
}

static bool choose_newest(df_recovery *recovery, df_status *status) {
    int64_t newest = df_catalog_newest(&recovery->catalog);
    df_status cause = {0};
    if (!newest) return true;
    if (!open_start(recovery, newest, &cause)) return df_recovery_explain(recovery, &cause, status);
    recovery->origin = recovery->start.manifest.origin;
    return recovery->origin == DF_NO_ORIGIN || look_for_other_branch(recovery, status);
}

static const char *place_of_chosen(df_recovery *recovery, int64_t *number) {
    const char *from = recovery->options.from, *own = recovery->options.place;
    if (own && *from >= '1' && !from[strspn(from, "0123456789")]) return *number = strtoll(from, NULL, 10), own;
    if (own && df_checkpoint_number(from) && !strchr(from, '/')) return *number = df_checkpoint_number(from), own;
    return df_checkpoint_place(&recovery->previous_arena, from, number);
}

static bool open_chosen(df_recovery *recovery, const char *place, int64_t number, df_status *status) {
    const char *own = recovery->options.place;
    if (!own || (strcmp(place, own) != 0 && !df_is_same_file(place, own))) {
        df_catalog_free(&recovery->catalog);
        recovery->other_storage = recovery->options.open_storage(place, status);
        if (!recovery->other_storage || !df_catalog_list(&recovery->catalog, recovery->other_storage, status))
            return false;
    }
    if (!number) number = df_catalog_newest(&recovery->catalog);
    if (!df_catalog_find(&recovery->catalog, df_checkpoint_object(&recovery->catalog.arena, number, "manifest")))
        return df_fail(status, DF_BAD_USAGE,
                       "there is no checkpoint at %s\n  hint: `dflow state %s` lists those that there are",
                       recovery->options.from, place);
    return open_start(recovery, number, status);
}

static int64_t origin_of(const char *from) { return df_checksum(0, from, strlen(from)); }

/* The same command is given again after a crash, and must then go on from where it had got to. */
static bool choose_given(df_recovery *recovery, df_status *status) {
    int64_t newest = df_catalog_newest(&recovery->catalog), number;
    int64_t newest_origin = DF_NO_ORIGIN;
    if (newest && !read_origin(&recovery->catalog, newest, &newest_origin, status)) return false;
    recovery->origin = origin_of(recovery->options.from);
    if (newest_origin == recovery->origin) {
        df_say(recovery->log, DF_WARNING,
               "the job has already gone on from %s, so it resumes from its newest checkpoint", recovery->options.from);
        return choose_newest(recovery, status);
    }
    const char *place = place_of_chosen(recovery, &number);
    if (!open_chosen(recovery, place, number, status)) return false;
    recovery->is_start_chosen = recovery->has_other_branch = true;
    if (recovery->start.manifest.number < df_catalog_newest(&recovery->catalog))
        df_say(recovery->log, DF_WARNING,
               "%s is not the newest checkpoint: rows that were committed after it will be written again",
               df_start_name(recovery));
    return true;
}

bool df_choose_start(df_recovery *recovery, df_status *status) {
    return recovery->options.from ? choose_given(recovery, status) : choose_newest(recovery, status);
}
