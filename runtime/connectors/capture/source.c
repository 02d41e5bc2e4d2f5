#include "runtime/connectors/capture/source.h"

#include <inttypes.h>
#include <string.h>

#include <dflow/any.h>
#include <dflow/time.h>
#include <dflow/wire.h>

#include "runtime/base/random.h"
#include "runtime/base/threads.h"
#include "runtime/connectors/capture/cells.h"
#include "runtime/connectors/capture/reader.h"

/* Each look also has the job take a bookmark that moved without rows. */
#define LOOK_EVERY (250 * DF_MILLISECOND)

typedef struct cdc_source {
    df_cdc_reader reader;
    bool has_split;
    df_buffer first_bookmark;
    pthread_t thread;
} cdc_source;

bool df_cdc_list(const df_source_plan *plan, df_arena *arena, df_listing *splits, df_status *status) {
    (void)plan, (void)arena, (void)status;
    *splits = (df_listing){0};
    return true;
}

static bool pass_on(const df_cdc_link *link, df_status *status) { return df_fail_with(status, &link->status); }

static const char *text_setting(df_cdc_link *link, df_settings settings, const char *name) {
    return df_argument_text(&link->arena, name, *DF_SETTING(settings, name, DF_STRING, df_str), &link->status);
}

bool df_cdc_watch(const df_cdc_driver *driver, const df_source_plan *plan, df_log *log, void **watch,
                  df_status *status) {
    cdc_source *self = df_allocate(sizeof *self);
    df_cdc_reader *reader = &self->reader;
    df_cdc_link *link = &reader->link;
    *reader = (df_cdc_reader){driver, .row = plan->row};
    *link = (df_cdc_link){.patience = *DF_SETTING(plan->settings, "retryFor", DF_DURATION, int64_t),
                          .log = log,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .sockets = {-1, -1, -1}};
    reader->bookmark_type = df_bookmark_type(&link->arena);
    link->dsn = text_setting(link, plan->settings, "dsn");
    link->name = text_setting(link, plan->settings, "table");
    if (!link->status.code && df_table_name_parse(&link->given_name, &link->arena, link->name, &link->status) &&
        (reader->database = driver->open(link)))
        return *watch = self, true;
    pass_on(link, status);
    df_cdc_unwatch(self);
    return false;
}

void df_cdc_unwatch(void *watch) {
    cdc_source *self = watch;
    df_cdc_reader *reader = &self->reader;
    for (df_cdc_role role = 0; reader->database && role < DF_CDC_ROLES; role++)
        reader->driver->disconnect(reader->database, role);
    if (reader->database) reader->driver->close(reader->database);
    df_buffer_free(&self->first_bookmark);
    df_buffer_free(&reader->load.rows);
    df_buffer_free(&reader->load.bookmark);
    df_arena_free(&reader->table_arena);
    df_arena_free(&reader->key_arena);
    df_arena_free(&reader->link.arena);
    df_status_clear(&reader->link.status);
    pthread_mutex_destroy(&reader->link.lock);
    df_free(self);
}

/* The split has the same name whatever the table, since the bookmark knows better whether that is the same. */
void *df_cdc_find_again(void *watch, const char *name, const char *shown_name) {
    (void)shown_name;
    cdc_source *self = watch;
    if (strcmp(name, "table") != 0) return NULL;
    self->has_split = true;
    return self;
}

/* The id is in a checkpoint before the split is opened, so a crash leaves nothing on the server that no job knows. */
static bool report_split(cdc_source *self, df_buffer *found, df_status *status) {
    df_cdc_link *link = &self->reader.link;
    if (!df_cdc_reader_check(&self->reader)) return pass_on(link, status);
    const char *id = df_arena_printf(&link->arena, "%016" PRIx64, df_random_bits());
    df_bookmark bookmark = {df_str_from_text(&link->arena, id), .origin = DF_STR("")};
    df_any_put(&self->first_bookmark, self->reader.bookmark_type, &bookmark);
    df_found_split split = {"table", df_arena_printf(&link->arena, "table %s", link->name), self,
                            .bookmark = {self->first_bookmark.data, self->first_bookmark.size}};
    df_buffer_append(found, &split, sizeof split);
    return self->has_split = true;
}

bool df_cdc_discover(void *watch, int64_t now, df_buffer *found, int64_t *next_look, df_status *status) {
    cdc_source *self = watch;
    *next_look = now + LOOK_EVERY;
    return self->has_split || report_split(self, found, status);
}

void df_cdc_acknowledge(void *watch, const df_split_mark *marks, size_t count) {
    df_cdc_link *link = &((cdc_source *)watch)->reader.link;
    if (count && marks->version > link->acknowledged) link->acknowledged = marks->version;
}

static void *run(void *reader) {
    df_cdc_reader_run(reader);
    return NULL;
}

void *df_cdc_open(const df_split_request *request, df_status *status) {
    cdc_source *self = request->handle;
    df_cdc_reader *reader = &self->reader;
    df_cdc_link *link = &reader->link;
    df_any_get_kept(&link->arena, DF_CURSOR_OVER(request->bookmark), reader->bookmark_type, &reader->bookmark);
    link->id = df_arena_text(&link->arena, reader->bookmark.id.data, reader->bookmark.id.size);
    link->is_kept = request->is_kept;
    link->acknowledged = reader->bookmark.place.at;
    if (!df_tray_open(&reader->tray, request, status)) return NULL;
    if (df_start_thread(&self->thread, run, reader, status)) return self;
    df_tray_close(&reader->tray);
    return NULL;
}

df_claim df_cdc_claim(void *split, df_extent *extent, df_status *status) {
    return df_tray_take(&((cdc_source *)split)->reader.tray, extent, status);
}

bool df_cdc_read(const void *split, df_extent *extent, df_chunk *chunk, df_status *status) {
    (void)status;
    const df_cdc_reader *reader = &((const cdc_source *)split)->reader;
    df_str rows = {extent->storage.data, extent->storage.size - extent->bookmark.size};
    df_cells_read_rows(&reader->first_table, reader->row, rows, chunk);
    return true;
}

void df_cdc_close(void *split) {
    cdc_source *self = split;
    df_tray_abandon(&self->reader.tray);
    df_cdc_cut(&self->reader.link);
    pthread_join(self->thread, NULL);
    df_tray_close(&self->reader.tray);
}
