#include "runtime/connectors/capture/reader.h"

#include <string.h>

#include <dflow/any.h>
#include <dflow/list.h>
#include <dflow/time.h>

#include "runtime/connectors/capture/cells.h"
#include "runtime/connectors/patience.h"

/* A transaction is given whole, so that no checkpoint shows a part of it, unless it is larger than so many chunks. */
enum { CHUNKS_TO_A_TRANSACTION = 32 };
#define SOUND_TIME (10 * DF_SECOND) /* A log that was read for so long ends an outage, even if it had nothing. */
#define FOR_EVER UINT64_MAX

static bool describe(df_cdc_reader *reader) {
    df_cdc_link *link = &reader->link;
    df_arena arena = {0};
    df_cdc_table table = {0};
    if (!reader->driver->describe(reader->database, &arena, &table) ||
        !df_cdc_choose_columns(&table, &arena, link->name, reader->row, &link->status)) {
        df_arena_free(&arena);
        return false;
    }
    link->table = table;
    bool is_same = !df_bookmark_has_begun(&reader->bookmark) || df_bookmark_check_table(&reader->bookmark, link);
    df_bookmark_note_table(&reader->bookmark, &arena, &table);
    df_arena_free(&reader->table_arena);
    reader->table_arena = arena;
    return is_same;
}

static void keep_first_table(df_cdc_reader *reader) {
    df_arena *arena = &reader->link.arena;
    const df_cdc_table *table = &reader->link.table;
    df_cdc_table *kept = &reader->first_table;
    *kept = (df_cdc_table){.columns = DF_NEW_ARRAY(arena, df_cdc_column, table->column_count),
                           .column_count = table->column_count,
                           .key = DF_NEW_ARRAY(arena, size_t, table->key_count),
                           .key_count = table->key_count};
    memcpy(kept->key, table->key, table->key_count * sizeof *table->key);
    for (size_t i = 0; i < table->column_count; i++)
        kept->columns[i] = (df_cdc_column){df_arena_printf(arena, "%s", table->columns[i].name),
                                           .cells = table->columns[i].cells, .is_array = table->columns[i].is_array};
}

static void add_row(df_cdc_reader *reader, const df_str *cells, bool deletes) {
    df_cells_put_row(&reader->load.rows, cells, reader->link.table.column_count, deletes);
    reader->load.row_count++;
}

/* The bookmark must have been brought up to date. */
static bool hand_over(df_cdc_reader *reader) {
    if (!reader->first_table.columns) keep_first_table(reader);
    df_any_put(&reader->load.bookmark, reader->bookmark_type, &reader->bookmark);
    reader->load.log_place = reader->bookmark.place.at;
    reader->has_advanced = true;
    df_tray_answer answer;
    while ((answer = df_tray_put(&reader->tray, &reader->load)) == DF_TRAY_IS_FULL)
        if (reader->driver->tend) reader->driver->tend(reader->database);
    if (!reader->link.is_kept) reader->link.acknowledged = reader->bookmark.place.at;
    return answer == DF_TRAY_TAKES;
}

/* The log. */

/* Leaves out a row that the snapshot has yet to come to. */
static bool add_if_copied(df_cdc_reader *reader, const df_str *cells, bool deletes) {
    bool is_copied = reader->bookmark.has_all_keys;
    if (!is_copied && !df_key_limit_covers(&reader->copied, cells, &is_copied)) return false;
    if (is_copied) add_row(reader, cells, deletes);
    return true;
}

static bool is_same_cell(df_str one, df_str other) {
    if (!one.data || !other.data) return one.data == other.data;
    return one.size == other.size && memcmp(one.data, other.data, one.size) == 0;
}

static bool is_same_row(const df_str *one, const df_str *other, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!is_same_cell(one[i], other[i])) return false;
    return true;
}

static bool add_change(df_cdc_reader *reader, const df_log_event *event) {
    if (event->before && event->after && is_same_row(event->before, event->after, reader->link.table.column_count))
        return true;
    return (!event->before || add_if_copied(reader, event->before, true)) &&
           (!event->after || add_if_copied(reader, event->after, false));
}

static bool follow(df_cdc_reader *reader, df_log_place until) {
    df_bookmark *bookmark = &reader->bookmark;
    if (!reader->driver->open_log(reader->database, bookmark->place)) return false;
    uint64_t present = reader->link.table.log_end;
    int64_t change_count = 0, opened_at = df_steady_clock();
    for (bool is_behind = true; bookmark->place.at < until.at;) {
        if (is_behind && bookmark->has_all_keys && bookmark->place.at >= present)
            df_tray_set_behind(&reader->tray, is_behind = false);
        df_log_event event;
        if (!reader->driver->next_event(reader->database, &event)) {
            reader->has_advanced |= df_steady_clock() - opened_at >= SOUND_TIME;
            return false;
        }
        if (event.news == DF_LOG_DOUBT) {
            if (!describe(reader)) return false;
        } else if (event.news == DF_LOG_CHANGE) {
            if (++change_count > bookmark->changes_past && !add_change(reader, &event)) return false;
            if (reader->load.rows.size < CHUNKS_TO_A_TRANSACTION * reader->tray.chunk_bytes) continue;
            bookmark->changes_past = change_count;
            if (!hand_over(reader)) return false;
        } else if (event.place.at > bookmark->place.at) {
            if (change_count < bookmark->changes_past)
                return df_cdc_give_up(&reader->link, "its log no longer has the transaction that was read in part");
            bookmark->place = event.place.at < until.at ? event.place : until;
            bookmark->changes_past = change_count = 0;
            if (!hand_over(reader)) return false;
        }
    }
    reader->driver->disconnect(reader->database, DF_FOR_LOG);
    return true;
}

/* The snapshot. */

static void note_last_key(df_cdc_reader *reader, const df_str *cells) {
    const df_cdc_table *table = &reader->link.table;
    df_arena_reset(&reader->key_arena);
    df_list key = df_list_new(&reader->key_arena, sizeof(df_str), (int64_t)table->key_count);
    for (size_t i = 0; i < table->key_count; i++) {
        df_str cell = cells[table->key[i]];
        ((df_str *)key.items)[i] = (df_str){df_arena_text(&reader->key_arena, cell.data, cell.size), cell.size};
    }
    reader->bookmark.last_key = key;
}

static bool copy_rows(df_cdc_reader *reader) {
    df_bookmark *bookmark = &reader->bookmark;
    if (!reader->driver->start_rows(reader->database, bookmark->last_key.count ? bookmark->last_key.items : NULL))
        return false;
    for (const df_str *cells;;) {
        if (!reader->driver->next_row(reader->database, &cells)) return false;
        if (!cells) break;
        add_row(reader, cells, false);
        if (reader->load.rows.size < reader->tray.chunk_bytes) continue;
        note_last_key(reader, cells);
        if (!hand_over(reader)) return false;
    }
    reader->driver->disconnect(reader->database, DF_FOR_SNAPSHOT);
    bookmark->has_all_keys = true;
    bookmark->last_key = (df_list){0};
    return hand_over(reader);
}

/* The table is described once more, since it may have been altered before the view was fixed. */
static bool take_snapshot(df_cdc_reader *reader) {
    const df_cdc_driver *driver = reader->driver;
    df_bookmark *bookmark = &reader->bookmark;
    bool has_begun = df_bookmark_has_begun(bookmark);
    df_log_place place;
    if (!has_begun && driver->prepare && !driver->prepare(reader->database)) return false;
    if (!driver->open_snapshot(reader->database, &place) || !describe(reader)) return false;
    if (!has_begun) bookmark->place = place;
    if (place.at < bookmark->place.at) return df_cdc_give_up(&reader->link, "its log has gone back");
    reader->copied = (df_key_limit){driver, reader->database, &reader->link, .last_key = bookmark->last_key.items};
    return (!has_begun || follow(reader, place)) && copy_rows(reader);
}

/* Attempts. */

static bool read_all(df_cdc_reader *reader) {
    return describe(reader) && (reader->bookmark.has_all_keys || take_snapshot(reader)) &&
           follow(reader, (df_log_place){.at = FOR_EVER});
}

static bool persist(df_cdc_reader *reader, bool (*attempt)(df_cdc_reader *reader), df_tray *tray) {
    df_cdc_link *link = &reader->link;
    for (df_outage outage = df_outage_from_now(); !attempt(reader); df_outage_pause(&outage)) {
        for (df_cdc_role role = 0; role < DF_CDC_ROLES; role++) reader->driver->disconnect(reader->database, role);
        reader->load.rows.size = reader->load.bookmark.size = reader->load.row_count = 0;
        if (link->status.code || (tray && df_tray_is_abandoned(tray))) return false;
        if (tray) df_tray_set_behind(tray, true);
        if (reader->has_advanced) outage = df_outage_from_now();
        reader->has_advanced = false;
        if (!df_outage_bear(&outage, link->patience, link->log, link->trouble, &link->status, "read the table %s at %s",
                            link->name, link->server))
            return false;
    }
    return true;
}

bool df_cdc_reader_check(df_cdc_reader *reader) { return persist(reader, describe, NULL); }

void df_cdc_reader_run(df_cdc_reader *reader) {
    persist(reader, read_all, &reader->tray);
    if (reader->link.status.code) df_tray_fail(&reader->tray, &reader->link.status);
}
