#include "runtime/testing/difference.h"

#include <dflow/any.h>
#include <dflow/json.h>
#include <stdlib.h>

enum { MOST_ROWS_SHOWN = 20, LABEL_WIDTH = 12 };

static int compare_rows(const void *left, const void *right) {
    df_described a = ((const df_compared_row *)left)->compared, b = ((const df_compared_row *)right)->compared;
    return df_any_compare(a.type, a.value, b.value);
}

void df_drop_common_rows(df_compared_rows *expected, df_compared_rows *actual) {
    qsort(expected->items, expected->count, sizeof(df_compared_row), compare_rows);
    qsort(actual->items, actual->count, sizeof(df_compared_row), compare_rows);
    const df_compared_row *wanted = expected->items, *wanted_end = wanted + expected->count;
    const df_compared_row *got = actual->items, *got_end = got + actual->count;
    expected->count = actual->count = 0;
    while (wanted != wanted_end || got != got_end) {
        int order = wanted == wanted_end ? 1 : got == got_end ? -1 : compare_rows(wanted, got);
        if (order < 0) expected->items[expected->count++] = *wanted;
        if (order > 0) actual->items[actual->count++] = *got;
        wanted += order <= 0;
        got += order >= 0;
    }
}

void df_write_value(df_buffer *report, const char *label, df_described value) {
    df_buffer_printf(report, "  %-*s", LABEL_WIDTH, label);
    df_json_write(report, value.type, value.value);
    df_buffer_append_text(report, "\n");
}

void df_write_rows(df_buffer *report, const char *label, df_compared_rows rows) {
    for (size_t i = 0; i < rows.count && i < MOST_ROWS_SHOWN; i++) df_write_value(report, label, rows.items[i].shown);
    if (rows.count > MOST_ROWS_SHOWN)
        df_buffer_printf(report, "  %-*sand %zu more\n", LABEL_WIDTH, label, rows.count - MOST_ROWS_SHOWN);
}
