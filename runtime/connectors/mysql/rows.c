#include "runtime/connectors/mysql/rows.h"

enum { TABLE_ID_BYTES = 6, FLAGS_BYTES = 2, MOST_COLUMNS = 4096 };

void df_mysql_rows_free(df_mysql_rows *rows) {
    df_arena_free(&rows->arena);
    df_arena_free(&rows->text);
    *rows = (df_mysql_rows){0};
}

static uint64_t take_count(df_packet *in) {
    uint8_t first = df_packet_byte(in);
    return first < 0xfc ? first : df_packet_little_endian(in, first == 0xfc ? 2 : first == 0xfd ? 3 : 8);
}

static df_str take_counted(df_packet *in) { return df_packet_bytes(in, take_count(in)); }
static df_str take_bits(df_packet *in, size_t count) { return df_packet_bytes(in, (count + 7) / 8); }
static bool has_bit(df_str bits, size_t index) {
    return index / 8 < bits.size && bits.data[index / 8] >> index % 8 & 1;
}

static bool is_malformed(df_cdc_link *link) { return df_cdc_give_up(link, "the log has a malformed event for it"); }

/* Maps. */

static void take_labels(df_mysql_rows *rows, uint8_t type, df_packet *in) {
    for (df_logged_column *column = rows->columns; column < rows->columns + rows->column_count; column++) {
        if (column->type != type) continue;
        size_t count = take_count(in);
        column->label_count = count <= df_packet_left(in) ? count : 0;
        column->labels = DF_NEW_ARRAY(&rows->arena, df_str, column->label_count);
        for (size_t i = 0; i < column->label_count; i++) column->labels[i] = take_counted(in);
    }
}

static bool has_every_place(const df_mysql_rows *rows, const df_cdc_table *table) {
    for (size_t place = 0; place < table->column_count; place++) {
        size_t i = 0;
        while (i < rows->column_count && rows->columns[i].place != (int)place) i++;
        if (i == rows->column_count) return false;
    }
    return true;
}

/* What `binlog_row_metadata = FULL` adds. */
static bool take_metadata(df_mysql_rows *rows, df_cdc_link *link, df_packet *in) {
    enum { NAMES = 4, SET_LABELS = 5, ENUM_LABELS = 6 };
    size_t named_count = 0;
    while (df_packet_left(in)) {
        uint8_t kind = df_packet_byte(in);
        df_packet field = df_packet_over(take_counted(in));
        if (kind == SET_LABELS || kind == ENUM_LABELS)
            take_labels(rows, kind == SET_LABELS ? DF_MYSQL_SET : DF_MYSQL_ENUM, &field);
        for (; kind == NAMES && named_count < rows->column_count; named_count++)
            rows->columns[named_count].place = df_cdc_find_column(&link->table, take_counted(&field));
        if (field.is_short || in->is_short) return is_malformed(link);
    }
    if (!named_count) return df_cdc_give_up(link, "it was changed while binlog_row_metadata was not FULL");
    return has_every_place(rows, &link->table) ||
           df_cdc_give_up(link, "a column that the job reads was dropped or renamed");
}

static bool take_columns(df_mysql_rows *rows, df_cdc_link *link, df_packet *in) {
    df_str types = take_counted(in);
    df_packet sizes = df_packet_over(take_counted(in));
    take_bits(in, types.size);
    if (in->is_short || types.size > MOST_COLUMNS) return is_malformed(link);
    rows->column_count = types.size;
    rows->columns = DF_NEW_ARRAY(&rows->arena, df_logged_column, types.size);
    rows->cells = DF_NEW_ARRAY(&rows->arena, df_str, 2 * link->table.column_count);
    for (size_t i = 0; i < types.size; i++)
        if (!df_logged_column_init(&rows->columns[i], (uint8_t)types.data[i], &sizes))
            return df_cdc_give_up(link, "the log has its column %zu as the type %u, which is unknown or obsolete",
                                  i + 1, (uint8_t)types.data[i]);
    return sizes.is_short ? is_malformed(link) : take_metadata(rows, link, in);
}

bool df_mysql_rows_map(df_mysql_rows *rows, df_cdc_link *link, df_watched_table table, df_packet event) {
    uint64_t table_id = df_packet_little_endian(&event, TABLE_ID_BYTES);
    df_packet_bytes(&event, FLAGS_BYTES);
    df_str schema = df_packet_bytes(&event, df_packet_byte(&event));
    df_packet_byte(&event);
    df_str name = df_packet_bytes(&event, df_packet_byte(&event));
    df_packet_byte(&event);
    if (!df_is_watched_table(table, schema, name)) {
        rows->is_mapped &= table_id != rows->table_id;
        return true;
    }
    rows->is_mapped = true;
    rows->table_id = table_id;
    df_str map = df_packet_bytes(&event, df_packet_left(&event));
    if (map.size && map.size == rows->map.size && memcmp(map.data, rows->map.data, map.size) == 0) return true;
    df_arena_reset(&rows->arena);
    rows->map = (df_str){df_arena_text(&rows->arena, map.data, map.size), map.size};
    event = df_packet_over(rows->map);
    return take_columns(rows, link, &event);
}

/* Rows. */

bool df_mysql_rows_are_ours(const df_mysql_rows *rows, df_packet *event) {
    return df_packet_little_endian(event, TABLE_ID_BYTES) == rows->table_id && rows->is_mapped;
}

bool df_mysql_rows_start(df_mysql_rows *rows, df_cdc_link *link, df_rows_kind kind, bool has_extras, df_packet event) {
    df_packet_bytes(&event, FLAGS_BYTES);
    if (has_extras) df_packet_bytes(&event, df_packet_little_endian(&event, 2) - 2);
    if (take_count(&event) != rows->column_count) return is_malformed(link);
    rows->present[0] = rows->present[1] = take_bits(&event, rows->column_count);
    if (kind == DF_ROWS_UPDATED) rows->present[1] = take_bits(&event, rows->column_count);
    if (event.is_short) return is_malformed(link);
    for (size_t i = 0; i < rows->column_count; i++)
        if (rows->columns[i].place >= 0 && !(has_bit(rows->present[0], i) && has_bit(rows->present[1], i)))
            return df_cdc_give_up(link, "it was changed while binlog_row_image was not FULL");
    rows->kind = kind;
    rows->rest = event;
    return true;
}

static bool take_image(df_mysql_rows *rows, const df_cdc_table *table, df_str present, df_str *cells) {
    size_t present_count = 0, index = 0;
    for (size_t i = 0; i < rows->column_count; i++) present_count += has_bit(present, i);
    df_str nulls = take_bits(&rows->rest, present_count);
    for (size_t i = 0; i < rows->column_count; i++) {
        if (!has_bit(present, i)) continue;
        const df_logged_column *column = &rows->columns[i];
        df_str bytes = has_bit(nulls, index++) ? (df_str){0} : df_logged_value_take(column, &rows->rest);
        if (rows->rest.is_short) return false;
        if (column->place < 0) continue;
        df_str *cell = &cells[column->place];
        *cell = bytes;
        if (bytes.data && !df_logged_value_spell(column, &table->columns[column->place], &rows->text, cell))
            return false;
    }
    return true;
}

bool df_mysql_rows_next(df_mysql_rows *rows, df_cdc_link *link, df_log_event *change) {
    df_str *before = rows->cells, *after = before + link->table.column_count;
    *change = (df_log_event){DF_LOG_CHANGE, .before = rows->kind == DF_ROWS_INSERTED ? NULL : before,
                             .after = rows->kind == DF_ROWS_DELETED ? NULL : after};
    df_arena_reset(&rows->text);
    return ((!change->before || take_image(rows, &link->table, rows->present[0], before)) &&
            (!change->after || take_image(rows, &link->table, rows->present[1], after))) ||
           is_malformed(link);
}
