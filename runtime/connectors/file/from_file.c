/* `fromFile`: each file is a split. */
#include "runtime/connectors/file/follower.h"
#include "runtime/connectors/file/text_split.h"
#include "runtime/storage/s3/location.h"

/* A pipe is followed anyway. */
static bool follows(const df_source_plan *plan) {
    const bool *follow = DF_SETTING(plan->settings, "follow", DF_BOOL, bool);
    if (!follow || !*follow) return false;
    df_status ignored = {0};
    char *path = df_settings_text(plan->settings, "path", &ignored);
    bool is_followed = path && !df_is_standard_input(path) && !df_is_read_once(path);
    df_status_clear(&ignored);
    df_free(path);
    return is_followed;
}

static bool list_files(const df_source_plan *plan, df_arena *arena, df_listing *splits, df_status *status) {
    *splits = (df_listing){0};
    if (follows(plan)) return true;
    char *path = df_settings_text(plan->settings, "path", status);
    bool listed = path && df_list_files(arena, path, splits, status);
    df_free(path);
    return listed;
}

static bool share_file(const char *name, void **spool, df_status *status) {
    return !df_is_read_once(name) || (*spool = df_spool_open(name, status)) != NULL;
}

static void unshare_file(void *spool) { df_spool_close(spool); }

static bool watch_files(const df_source_plan *plan, df_log *log, void **follower, df_status *status) {
    (void)log;
    if (!follows(plan)) return true;
    char *path = df_settings_text(plan->settings, "path", status);
    if (df_is_on_s3(path)) df_fail(status, DF_BAD_USAGE, "cannot follow %s: `follow` is for local files only", path);
    *follower = status->code ? NULL : df_follower_open(path, status);
    df_free(path);
    return *follower;
}

static bool discover_files(void *follower, int64_t now, df_buffer *found, int64_t *next_look, df_status *status) {
    return df_follower_look(follower, now, found, next_look, status);
}

static void unwatch_files(void *follower) { df_follower_close(follower); }

static void *open_file(const df_split_request *request, df_status *status) {
    df_stored_input stored;
    if (request->is_discovered)
        df_stored_open_growing(&stored, request->shown_name, request->handle);
    else if (request->handle)
        df_stored_open_spool(&stored, request->handle);
    else if (!df_stored_open(&stored, request->name, status))
        return NULL;
    return df_text_split_open(request, stored, status);
}

static void *find_file_again(void *follower, const char *name, const char *shown_name) {
    return df_follower_find_again(follower, name, shown_name);
}

static df_verdict verify_file(const df_split_request *request, df_fingerprint fingerprint, df_status *status) {
    df_stored_input stored;
    /* Closing it must not look like the end of the split. */
    df_growing_file stand_in = {.descriptor = -1};
    if (request->is_discovered) {
        stand_in.descriptor = ((df_growing_file *)request->handle)->descriptor;
        df_stored_open_growing(&stored, request->shown_name, &stand_in);
    } else if (df_is_read_once(request->name)) {
        return DF_CANNOT_REPLAY;
    } else if (!df_stored_open(&stored, request->name, status)) {
        return DF_VERDICT_FAILED;
    }
    return df_text_split_verify(request, stored, fingerprint, status);
}

const df_source_connector df_from_file = {
    .list = list_files,
    .share = share_file,
    .unshare = unshare_file,
    .watch = watch_files,
    .discover = discover_files,
    .unwatch = unwatch_files,
    .find_again = find_file_again,
    .verify = verify_file,
    .open = open_file,
    .reads_in_claim = df_text_split_reads_in_claim,
    .claim = df_text_split_claim,
    .read = df_text_split_read,
    .close = df_text_split_close,
};
