/* The streaming replication protocol, and in it version 1 of pgoutput, which sends transactions once they commit. */
#include <endian.h>

#include <dflow/time.h>
#include <dflow/wire.h>

#include "runtime/connectors/capture/packet.h"
#include "runtime/connectors/postgres/source/source.h"

#define SPEAK_EVERY DF_SECOND
#define DOUBT_EVERY (3 * DF_SECOND) /* The log does not tell of a table that is dropped or rewritten. */

typedef enum outcome { FAILED, HAS_EVENT, HAS_NONE } outcome;

bool df_pg_open_log(void *source, df_log_place from) {
    df_pg_source *self = source;
    if (from.at > self->link->table.log_end) return df_cdc_give_up(self->link, "its log has gone back");
    if (!df_pg_check_slot(self, from.at) ||
        !df_pg_run(self, DF_FOR_LOG,
                   "START_REPLICATION SLOT %s LOGICAL %X/%X (proto_version '1', publication_names '%s')", self->slot,
                   (uint32_t)(from.at >> 32), (uint32_t)from.at, self->publication))
        return false;
    self->places.size = self->confirmed = 0;
    self->is_in_transaction = false;
    self->received = from.at;
    self->spoke_at = self->doubted_at = df_steady_clock();
    df_buffer_reserve(&self->cells, 2 * self->link->table.column_count * sizeof(df_str));
    return true;
}

static void put_update(df_pg_source *self, uint64_t confirmed, bool wants_answer) {
    char update[1 + 4 * sizeof(int64_t) + 1] = {'r'};
    df_put_int(df_put_int(update + 1, (int64_t)htobe64(self->received)), (int64_t)htobe64(confirmed));
    update[sizeof update - 1] = (char)wants_answer;
    df_libpq.putCopyData(self->connections[DF_FOR_LOG].handle, update, sizeof update);
}

/* The last word confirms nothing. The server would otherwise wait for checkpoints before it shuts down, and with
 * `synchronous_standby_names = '*'` before each commit. A failure shows at the next read. */
static void speak(df_pg_source *self, bool wants_answer) {
    uint64_t acknowledged = self->link->acknowledged;
    if (acknowledged != self->confirmed) put_update(self, self->confirmed = acknowledged, false);
    put_update(self, 0, wants_answer);
    df_libpq.flush(self->connections[DF_FOR_LOG].handle);
    self->spoke_at = df_steady_clock();
}

void df_pg_tend(void *source) {
    df_pg_source *self = source;
    if (!self->spoke_at) return;
    speak(self, false);
    self->connections[DF_FOR_LOG].heard_at = self->spoke_at; /* It has not been asked for an answer. */
}

static outcome give_boundary(df_pg_source *self, uint64_t place, df_log_event *event) {
    if (place > self->received) self->received = place;
    *event = (df_log_event){DF_LOG_BOUNDARY, .place.at = place};
    return HAS_EVENT;
}

static bool is_placed(const df_pg_source *self, int place) {
    for (size_t i = 0; i < self->places.size / sizeof place; i++)
        if (((const int *)self->places.data)[i] == place) return true;
    return false;
}

static outcome read_relation(df_pg_source *self, df_packet *in, df_log_event *event) {
    const df_cdc_table *table = &self->link->table;
    df_packet_text(in), df_packet_text(in), df_packet_byte(in); /* Its schema, name and replica identity. */
    self->places.size = 0;
    df_buffer_reserve(&self->cells, 2 * table->column_count * sizeof(df_str));
    size_t found_count = 0;
    for (uint64_t count = df_packet_big_endian(in, 2); count--;) {
        df_packet_byte(in);
        int place = df_cdc_find_column(table, df_packet_text(in));
        uint32_t type_oid = (uint32_t)df_packet_big_endian(in, 4);
        int32_t modifier = (int32_t)df_packet_big_endian(in, 4);
        found_count += place >= 0 && !is_placed(self, place);
        df_buffer_append(&self->places, &place, sizeof place);
        if (place < 0) continue;
        const df_pg_column *own = table->columns[place].own;
        if (own->type_oid != type_oid || own->modifier != modifier)
            return df_cdc_give_up(self->link, "the type of its column `%s` has changed", table->columns[place].name);
    }
    if (found_count < table->column_count)
        return df_cdc_give_up(self->link, "a column that the job reads was dropped or renamed");
    event->news = DF_LOG_DOUBT;
    return HAS_EVENT;
}

/* A long value that an update did not change is only in the old row. */
static bool read_tuple(df_pg_source *self, df_packet *in, df_str *cells, const df_str *before) {
    const int *places = (const int *)self->places.data;
    size_t count = df_packet_big_endian(in, 2);
    if (!count || count != self->places.size / sizeof *places) return false;
    for (size_t i = 0; i < count; i++) {
        uint8_t kind = df_packet_byte(in);
        df_str cell = kind == 't' ? df_packet_bytes(in, df_packet_big_endian(in, 4)) : (df_str){0};
        if (places[i] < 0) continue;
        if (kind == 'u' && before)
            cell = before[places[i]];
        else if (kind != 't' && kind != 'n')
            return false;
        cells[places[i]] = cell;
    }
    return !in->is_short;
}

static outcome read_change(df_pg_source *self, uint8_t kind, df_packet *in, df_log_event *event) {
    df_str *before = (df_str *)self->cells.data, *after = before + self->link->table.column_count;
    *event = (df_log_event){DF_LOG_CHANGE, kind == 'I' ? NULL : before, kind == 'D' ? NULL : after, {0}};
    if (event->before && df_packet_byte(in) != 'O')
        return df_cdc_give_up(self->link, "a row changed while the table did not have REPLICA IDENTITY FULL");
    if ((!event->before || read_tuple(self, in, before, NULL)) &&
        (!event->after || (df_packet_byte(in) == 'N' && read_tuple(self, in, after, event->before))))
        return HAS_EVENT;
    return df_cdc_give_up(self->link, "its log has a row that is not whole");
}

static outcome read_truncation(df_pg_source *self, df_packet *in) {
    uint64_t count = df_packet_big_endian(in, 4);
    df_packet_byte(in);
    while (count-- && !in->is_short)
        if (df_packet_big_endian(in, 4) == self->table_oid)
            return df_cdc_give_up(self->link, "it was truncated, and the log does not say which rows left");
    return HAS_NONE;
}

static outcome read_output(df_pg_source *self, df_packet *in, df_log_event *event) {
    df_packet_bytes(in, 3 * sizeof(int64_t)); /* Two places and a time. */
    uint8_t kind = df_packet_byte(in);
    switch (kind) {
    case 'B': /* With the place where its commit starts. */
        self->is_in_transaction = true;
        return give_boundary(self, df_packet_big_endian(in, 8), event);
    case 'C': /* With flags, that place again, and where it ends. */
        self->is_in_transaction = false;
        df_packet_bytes(in, 1 + sizeof(int64_t));
        return give_boundary(self, df_packet_big_endian(in, 8), event);
    case 'R': return df_packet_big_endian(in, 4) == self->table_oid ? read_relation(self, in, event) : HAS_NONE;
    case 'I':
    case 'U':
    case 'D': return df_packet_big_endian(in, 4) == self->table_oid ? read_change(self, kind, in, event) : HAS_NONE;
    case 'T': return read_truncation(self, in);
    case 'Y':                  /* A type's name. */
    case 'O': return HAS_NONE; /* A transaction's origin. */
    default: return df_cdc_give_up(self->link, "its log has a message of the unknown kind %u", kind);
    }
}

static outcome read_keepalive(df_pg_source *self, df_packet *in, df_log_event *event) {
    uint64_t sent = df_packet_big_endian(in, 8);
    df_packet_bytes(in, sizeof(int64_t));
    outcome given = self->is_in_transaction ? HAS_NONE : give_boundary(self, sent, event);
    if (df_packet_byte(in)) speak(self, false);
    return given;
}

bool df_pg_next_event(void *source, df_log_event *event) {
    df_pg_source *self = source;
    outcome result = HAS_NONE;
    while (result == HAS_NONE) {
        int64_t now = df_steady_clock();
        bool has_news = self->link->is_kept && self->link->acknowledged != self->confirmed;
        if (has_news || now - self->spoke_at >= SPEAK_EVERY) speak(self, true);
        if (now - self->doubted_at >= DOUBT_EVERY) {
            self->doubted_at = now;
            event->news = DF_LOG_DOUBT;
            return true;
        }
        df_str message;
        bool has_ended;
        if (!df_pg_receive(self, DF_FOR_LOG, &message, &has_ended)) return false;
        if (has_ended) return df_cdc_trouble(self->link, "the server has shut down");
        if (!message.data) continue;
        df_packet in = df_packet_over(message);
        result = df_packet_byte(&in) == 'k' ? read_keepalive(self, &in, event) : read_output(self, &in, event);
    }
    return result == HAS_EVENT;
}
