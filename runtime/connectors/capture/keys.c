#include "runtime/connectors/capture/keys.h"

#include <string.h>

#include <dflow/any.h>

#include "runtime/base/checksum.h"

static int compare_bytes(df_str one, df_str other) {
    int order = memcmp(one.data, other.data, one.size < other.size ? one.size : other.size);
    return order ? order : df_int_compare((int64_t)one.size, (int64_t)other.size);
}

static int compare_ints(df_str one, df_str other) {
    bool is_negative = *one.data == '-';
    if (is_negative != (*other.data == '-')) return is_negative ? -1 : 1;
    int order = one.size == other.size ? compare_bytes(one, other) : one.size < other.size ? -1 : 1;
    return is_negative ? -order : order;
}

static bool ask_server(df_key_limit *limit, const df_cdc_column *column, df_str cell, int *order) {
    df_remembered_order *answer =
        &limit->answers[df_checksum(column->key_rank, cell.data, cell.size) % DF_REMEMBERED_ORDERS];
    if (answer->key_rank == column->key_rank && !compare_bytes((df_str){answer->cell, answer->size}, cell))
        return *order = answer->order, true;
    if (!limit->driver->compare(limit->database, column, cell, limit->last_key[column->key_rank - 1], order))
        return false;
    if (cell.size > sizeof answer->cell) return true;
    *answer = (df_remembered_order){column->key_rank, *order, .size = (uint8_t)cell.size};
    memcpy(answer->cell, cell.data, cell.size);
    return true;
}

bool df_key_limit_covers(df_key_limit *limit, const df_str *cells, bool *covers) {
    const df_cdc_table *table = &limit->link->table;
    int order = 0;
    for (size_t i = 0; !order && i < table->key_count; i++) {
        const df_cdc_column *column = &table->columns[table->key[i]];
        df_str cell = cells[table->key[i]];
        if (!cell.data) return df_cdc_give_up(limit->link, "its primary key has changed");
        order = (column->order == DF_ORDER_OF_INTS ? compare_ints : compare_bytes)(cell, limit->last_key[i]);
        if (order && column->order == DF_ORDER_OF_SERVER && !ask_server(limit, column, cell, &order)) return false;
    }
    *covers = order <= 0;
    return true;
}
