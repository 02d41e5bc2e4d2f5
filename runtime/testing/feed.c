#include "runtime/testing/feed.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/base/files.h"
#include "runtime/connectors/connector.h"

extern const df_source_connector df_from_file, df_from_list;

void df_feed_add_rows(df_feed *feed, const df_type *row, df_list rows) {
    df_buffer_append(&feed->contents, rows.items, (size_t)rows.count * row->size);
    feed->row_count += rows.count;
}

void df_feed_add_lines(df_feed *feed, df_list lines) {
    feed->is_raw = true;
    for (int64_t i = 0; i < lines.count; i++) {
        df_str line = ((const df_str *)lines.items)[i];
        df_buffer_append(&feed->contents, line.data, line.size);
        if (!line.size || line.data[line.size - 1] != '\n') df_buffer_append_text(&feed->contents, "\n");
    }
}

static df_settings one_setting(df_arena *arena, const char *name, df_type type, const void *value) {
    df_type *kept_type = DF_NEW(arena, df_type);
    *kept_type = type;
    df_setting *setting = DF_NEW(arena, df_setting);
    *setting = (df_setting){name, kept_type, memcpy(df_arena_allocate(arena, type.size), value, type.size)};
    return (df_settings){setting, 1};
}

static void connect_rows(const df_feed *feed, df_source_plan *source, df_arena *arena) {
    df_list rows = {.items = feed->contents.data, .count = feed->row_count};
    source->connector = &df_from_list;
    source->settings =
        one_setting(arena, "rows", (df_type){.kind = DF_LIST, .size = sizeof rows, .item = source->row}, &rows);
    source->format = (df_format_plan){0};
    source->decode = NULL;
}

static void *open_text(const df_split_request *request, df_status *status) {
    df_split_request from_memory = *request;
    from_memory.name = DF_SETTING(request->plan->settings, "path", DF_STRING, df_str)->data;
    return df_from_file.open(&from_memory, status);
}

/* The text becomes a file in memory, which lasts as long as the process, and takes the same way as any file. */
static bool connect_text(const df_feed *feed, df_source_plan *source, df_arena *arena, df_status *status) {
    int descriptor = memfd_create("raw", MFD_CLOEXEC);
    if (descriptor < 0 || !df_write_all(descriptor, feed->contents.data, feed->contents.size))
        return df_fail(status, DF_OUTSIDE, "cannot hold the text of `raw`: %s", strerror(errno));
    const char *path = df_arena_printf(arena, "/proc/self/fd/%d", descriptor);
    source->settings =
        one_setting(arena, "path", (df_type){.kind = DF_STRING, .size = sizeof(df_str)}, &(df_str){path, strlen(path)});
    df_source_connector *connector = DF_NEW(arena, df_source_connector);
    *connector = df_from_file;
    connector->list = NULL;
    connector->share = NULL;
    connector->open = open_text;
    source->connector = connector;
    source->format.settings = (df_settings){0}; /* The codec has what it needs, and the text is UTF-8 already. */
    source->keeps_unreadable = feed->keeps_unreadable;
    return true;
}

bool df_feed_connect(const df_feed *feed, df_source_plan *source, df_arena *arena, df_status *status) {
    if (feed->is_raw) return connect_text(feed, source, arena, status);
    connect_rows(feed, source, arena);
    return true;
}
