#include "runtime/testing/probe.h"

#include <dflow/any.h>
#include <dflow/strings.h>
#include <string.h>

#include "runtime/connectors/connector.h"

static const void *new_probe(df_arena *arena, df_settings settings, const df_type *row, df_status *status) {
    (void)settings, (void)status;
    df_probe *probe = DF_NEW(arena, df_probe);
    probe->row = row;
    return probe;
}

static bool keep_row(const void *codec, df_buffer *text, const void *row, df_status *status) {
    (void)text, (void)status;
    df_probe *probe = (df_probe *)codec;
    void *copy = memcpy(df_buffer_extend(&probe->rows, probe->row->size), row, probe->row->size);
    df_any_keep(&probe->arena, probe->row, copy);
    probe->count++;
    return true;
}

const df_format df_format_probe = {.configure = new_probe, .encode = keep_row};

/* The format leaves no text, so the connector has nothing to do. */
static void *open_nothing(const df_sink_request *request, df_status *status) {
    (void)request;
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
    df_buffer_free(&probe->rows);
    df_arena_free(&probe->arena);
}

static void delete_row(df_probed_rows *rows, const void *row) {
    for (size_t i = rows->count; i-- > 0;) {
        if (!df_any_equal(rows->type, rows->items[i], row)) continue;
        rows->items[i] = rows->items[--rows->count];
        return;
    }
}

df_probed_rows df_probe_contents(const df_probe *probe, bool has_changes, df_arena *arena) {
    const df_field *row = has_changes ? &probe->row->fields[1] : &(df_field){.type = probe->row};
    df_probed_rows rows = {row->type, DF_NEW_ARRAY(arena, const void *, probe->count), 0};
    for (size_t i = 0; i < probe->count; i++) {
        const char *item = probe->rows.data + i * probe->row->size;
        if (has_changes && df_str_equal(*(const df_str *)item, DF_STR("delete")))
            delete_row(&rows, item + row->offset);
        else
            rows.items[rows.count++] = item + row->offset;
    }
    return rows;
}
