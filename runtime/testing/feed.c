#include "runtime/testing/feed.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/base/files.h"
#include "runtime/connectors/counted_split.h"
#include "runtime/connectors/input/text_split.h"

void df_feed_add_row(df_feed *feed, const df_type *type, const void *row, bool deletes) {
    df_buffer_append(&feed->rows, row, type->size);
    df_buffer_append(&feed->deletes, &deletes, sizeof deletes);
    feed->row_count++;
}

/* The text becomes a file in memory, and takes the same way as any file that is followed. */
bool df_feed_add_lines(df_feed *feed, df_list lines, df_status *status) {
    if (!feed->has_text) feed->text.descriptor = memfd_create("raw", MFD_CLOEXEC);
    bool is_written = feed->has_text = feed->text.descriptor >= 0;
    for (int64_t i = 0; is_written && i < lines.count; i++) {
        df_str line = ((const df_str *)lines.items)[i];
        bool has_end = line.size && line.data[line.size - 1] == '\n';
        is_written = df_write_all(feed->text.descriptor, line.data, line.size) &&
                     df_write_all(feed->text.descriptor, "\n", !has_end);
    }
    return is_written || df_fail(status, DF_OUTSIDE, "cannot hold the text of `raw`: %s", strerror(errno));
}

void df_feed_end(df_feed *feed) {
    feed->text.is_complete = true;
    feed->has_ended = true;
}

typedef struct df_fed_split {
    df_counted_split rows;
    df_feed *feed;
    df_split_request request;
    void *text; /* Once there is any. */
} fed_split;

void df_feed_free(df_feed *feed) {
    if (feed->split && feed->split->text) df_text_split_close(feed->split->text);
    df_free(feed->split);
    df_buffer_free(&feed->rows);
    df_buffer_free(&feed->deletes);
    if (feed->has_text) close(feed->text.descriptor);
}

static void *open_feed(const df_split_request *request, df_status *status) {
    (void)status;
    df_feed *feed = (df_feed *)request->plan->settings.items->value;
    if (feed->split) return feed->split;
    feed->split = df_allocate(sizeof *feed->split);
    df_split_request from_start = {request->plan, feed->name, feed->name, .chunk_bytes = request->chunk_bytes};
    *feed->split = (fed_split){df_counted_split_start(&from_start, 0), feed, from_start, NULL};
    return feed->split;
}

static df_claim claim_text(fed_split *split, df_extent *extent, df_status *status) {
    if (!split->text) {
        df_stored_input stored;
        df_stored_open_growing(&stored, split->request.shown_name, &split->feed->text);
        split->text = df_text_split_open(&split->request, stored, status);
    }
    return split->text ? df_text_split_claim(split->text, extent, status) : DF_CLAIM_FAILED;
}

static df_claim claim_feed(void *fed, df_extent *extent, df_status *status) {
    fed_split *split = fed;
    const df_feed *feed = split->feed;
    split->rows.count = feed->row_count;
    if (split->rows.next == feed->row_count && feed->has_text) return claim_text(split, extent, status);
    if (split->rows.next == feed->row_count && !feed->has_ended) return DF_CLAIM_MUST_WAIT;
    df_counted_split_take(&split->rows, extent, UINT64_MAX);
    extent->last = extent->start == extent->end;
    return DF_CLAIMED;
}

static bool read_feed(const void *fed, df_extent *extent, df_chunk *chunk, df_status *status) {
    const fed_split *split = fed;
    if (extent->layout) return df_text_split_read(split->text, extent, chunk, status);
    size_t row_size = split->rows.plan->row->size;
    void *rows = df_counted_split_rows(&split->rows, extent, chunk);
    if (!chunk->row_count) return true;
    if (row_size) memcpy(rows, split->feed->rows.data + extent->start * row_size, chunk->row_count * row_size);
    df_buffer_append(&chunk->deletes, split->feed->deletes.data + extent->start, chunk->row_count);
    return true;
}

static void close_feed(void *fed) { (void)fed; }

const df_source_connector df_from_feed = {
    .open = open_feed, .claim = claim_feed, .read = read_feed, .close = close_feed};

void df_feed_connect(df_feed *feed, df_stage_plan *stage, df_arena *arena) {
    df_source_plan *source = &stage->source;
    feed->name = stage->name;
    df_setting *setting = DF_NEW(arena, df_setting);
    *setting = (df_setting){.name = "feed", .value = feed};
    source->settings = (df_settings){setting, 1};
    source->format.settings = (df_settings){0}; /* The codec has what it needs, and the text is UTF-8 already. */
}
