#include "runtime/testing/probe.h"

#include <dflow/any.h>
#include <string.h>

#include "runtime/connectors/connector.h"

static const void *new_probe(df_arena *arena, df_settings settings, const df_type *row, df_status *status) {
    (void)settings, (void)status;
    df_probe *probe = DF_NEW(arena, df_probe);
    pthread_mutex_init(&probe->lock, NULL);
    probe->row = row;
    return probe;
}

static bool keep_row(const void *codec, df_buffer *text, const void *row, df_status *status) {
    (void)text, (void)status;
    df_probe *probe = (df_probe *)codec;
    pthread_mutex_lock(&probe->lock);
    void *copy = memcpy(df_buffer_extend(&probe->rows, probe->row->size), row, probe->row->size);
    df_any_keep(&probe->arena, probe->row, copy);
    probe->count++;
    pthread_mutex_unlock(&probe->lock);
    return true;
}

const df_format df_format_probe = {.configure = new_probe, .encode = keep_row};

/* The format leaves no text, so the connector has nothing to do. */
static void *open_nothing(df_settings settings, df_status *status) {
    (void)settings;
    return status;
}

static void close_nothing(void *sink) { (void)sink; }

const df_sink_connector df_to_probe = {.open = open_nothing, .close = close_nothing};

df_probe *df_probe_of(const df_stage_plan *stage) {
    bool is_probe = stage->calls == &df_sink_stage && stage->sink.connector == &df_to_probe;
    return is_probe ? (df_probe *)stage->sink.format.codec : NULL;
}

void df_probe_free(df_probe *probe) {
    if (!probe) return;
    pthread_mutex_destroy(&probe->lock);
    df_buffer_free(&probe->rows);
    df_arena_free(&probe->arena);
}
