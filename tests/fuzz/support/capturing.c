#include "tests/fuzz/support/capturing.h"

#include "runtime/connectors/capture/cells.h"
#include "runtime/formats/reading.h"
#include "tests/unit/formats/harness.h"

static df_cdc_column column_for(const df_field *field, const void *own) {
    static const df_cell_kind kinds[DF_RECORD + 1] = {
        [DF_BOOL] = DF_CELLS_BOOL,         [DF_INT] = DF_CELLS_INT,       [DF_FLOAT] = DF_CELLS_FLOAT,
        [DF_DECIMAL] = DF_CELLS_DECIMAL,   [DF_STRING] = DF_CELLS_TEXT,   [DF_BYTES] = DF_CELLS_BYTES,
        [DF_TIMESTAMP] = DF_CELLS_INSTANT, [DF_DURATION] = DF_CELLS_SPAN, [DF_JSON] = DF_CELLS_JSON,
        [DF_RECORD] = DF_CELLS_JSON};
    const df_type *type = df_without_optional(field->type);
    bool is_array = type->kind == DF_LIST, is_hex = df_str_equal(field->name, DF_STR("hex"));
    df_cell_kind kind = kinds[is_array ? df_without_optional(type->item)->kind : type->kind];
    return (df_cdc_column){.cells = is_hex ? DF_CELLS_HEX : kind, .is_array = is_array, .own = own};
}

void capture_open(Capture *capture, const char *row, const void *(*own)(size_t column)) {
    *capture = (Capture){.link = {.name = "t", .server = "here"}};
    df_arena *arena = &capture->link.arena;
    const df_type *type = capture->outcome.row = describe(arena, row);
    df_cdc_column *columns = DF_NEW_ARRAY(arena, df_cdc_column, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        columns[i] = column_for(&type->fields[i], own(i));
        columns[i].name = df_arena_text(arena, type->fields[i].name.data, type->fields[i].name.size);
    }
    capture->link.table = (df_cdc_table){
        .columns = columns, .column_count = type->field_count, .key = DF_NEW(arena, size_t), .key_count = 1};
}

void capture_row(Capture *capture, const df_str *cells, bool deletes) {
    if (!cells) return;
    df_buffer row = {0};
    df_chunk chunk = {DF_STR(""), .keeps_unreadable = true};
    df_cells_put_row(&row, cells, capture->link.table.column_count, deletes);
    df_cells_read_rows(&capture->link.table, capture->outcome.row, (df_str){row.data, row.size}, &chunk);
    REQUIRE(chunk.row_count + chunk.unreadable.size / sizeof(df_unreadable) == 1);
    outcome_add_chunk(&capture->outcome, &chunk);
    df_buffer_free(&row);
}

void capture_log(Capture *capture, void *driver, bool (*next_event)(void *driver, df_log_event *event)) {
    for (df_log_event event; next_event(driver, &event);) {
        if (event.news != DF_LOG_CHANGE) continue;
        capture_row(capture, event.before, true);
        capture_row(capture, event.after, false);
    }
    REQUIRE(capture->link.status.code || *capture->link.trouble);
}

bool capture_close(Capture *capture) {
    outcome_add_status(&capture->outcome, &capture->link.status);
    bool is_sound = outcome_is_sound(&capture->outcome);
    outcome_free(&capture->outcome);
    df_arena_free(&capture->link.arena);
    return is_sound;
}
