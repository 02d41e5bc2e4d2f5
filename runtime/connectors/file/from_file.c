/* `fromFile`: each file is a split. */
#include <sys/stat.h>

#include "runtime/connectors/file/follower.h"
#include "runtime/connectors/file/indexed_split.h"
#include "runtime/connectors/file/spool.h"
#include "runtime/connectors/file/text_split.h"
#include "runtime/storage/s3/location.h"

/* The calls for one kind of split. */
typedef struct split_calls {
    void *(*open)(const df_split_request *request, df_stored_input stored, df_status *status);
    df_verdict (*verify)(const df_split_request *request, df_stored_input stored, df_fingerprint fingerprint,
                         df_status *status);
    bool (*reads_in_claim)(const void *split); /* NULL for no. */
    df_claim (*claim)(void *split, df_extent *extent, df_status *status);
    bool (*read)(const void *split, df_extent *extent, df_chunk *chunk, df_status *status);
    void (*close)(void *split);
} split_calls;

typedef struct file_split {
    const split_calls *calls;
    void *split;
} file_split;

static const split_calls *calls_for(const df_split_request *request) {
    static const split_calls text = {df_text_split_open,  df_text_split_verify, df_text_split_reads_in_claim,
                                     df_text_split_claim, df_text_split_read,   df_text_split_close};
    static const split_calls indexed = {df_indexed_split_open,  df_indexed_split_verify, NULL,
                                        df_indexed_split_claim, df_indexed_split_read,   df_indexed_split_close};
    return request->plan->format.format->indexed ? &indexed : &text;
}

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
    void *split = calls_for(request)->open(request, stored, status);
    if (!split) return NULL;
    file_split *file = df_allocate(sizeof *file);
    *file = (file_split){calls_for(request), split};
    return file;
}

static bool reads_in_claim(const void *opened) {
    const file_split *file = opened;
    return file->calls->reads_in_claim && file->calls->reads_in_claim(file->split);
}

static df_claim claim_extent(void *opened, df_extent *extent, df_status *status) {
    file_split *file = opened;
    return file->calls->claim(file->split, extent, status);
}

static bool read_extent(const void *opened, df_extent *extent, df_chunk *chunk, df_status *status) {
    const file_split *file = opened;
    return file->calls->read(file->split, extent, chunk, status);
}

static void close_file(void *opened) {
    file_split *file = opened;
    file->calls->close(file->split);
    df_free(file);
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
    return calls_for(request)->verify(request, stored, fingerprint, status);
}

static uint64_t weigh_file(const char *name) {
    struct stat facts;
    bool is_local = !df_is_standard_input(name) && !df_is_on_s3(name);
    return is_local && stat(name, &facts) == 0 && S_ISREG(facts.st_mode) ? (uint64_t)facts.st_size : 0;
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
    .reads_in_claim = reads_in_claim,
    .claim = claim_extent,
    .read = read_extent,
    .close = close_file,
    .weigh = weigh_file,
};
