#include "runtime/connectors/capture/bookmark.h"

#include <string.h>

#include <dflow/list.h>
#include <dflow/strings.h>

#include "runtime/checkpoint/manifest.h"
#include "runtime/state/layout.h"

#define NUMBER(Struct, member) DF_MEMBER(Struct, member, &df_int_type)
#define TEXT(Struct, member) DF_MEMBER(Struct, member, &df_string_type)
#define RECORD(Struct, ...) DF_RECORD_TYPE(arena, sizeof(Struct), __VA_ARGS__)

const df_type *df_bookmark_type(df_arena *arena) {
    const df_type *column = RECORD(df_known_column, TEXT(df_known_column, name), TEXT(df_known_column, definition),
                                   NUMBER(df_known_column, key_rank), NUMBER(df_known_column, revision));
    const df_type *place = RECORD(df_log_place, NUMBER(df_log_place, at), NUMBER(df_log_place, stamp));
    return RECORD(df_bookmark, TEXT(df_bookmark, id), TEXT(df_bookmark, origin), NUMBER(df_bookmark, storage),
                  DF_MEMBER(df_bookmark, columns, df_list_type(arena, column)),
                  DF_MEMBER(df_bookmark, has_all_keys, &df_bool_type),
                  DF_MEMBER(df_bookmark, last_key, df_list_type(arena, df_packed_type(arena, NULL))),
                  DF_MEMBER(df_bookmark, place, place), NUMBER(df_bookmark, changes_past));
}

static bool is_text(df_str known, const char *text) {
    return known.size == strlen(text) && memcmp(known.data, text, known.size) == 0;
}

static bool check_column(const df_bookmark *bookmark, df_cdc_link *link, const df_cdc_column *column) {
    const df_known_column *known = bookmark->columns.items, *end = known + bookmark->columns.count;
    while (known < end && !is_text(known->name, column->name)) known++;
    if (known == end) return df_cdc_give_up(link, "the rows so far were read without the column `%s`", column->name);
    if (known->key_rank != column->key_rank) return df_cdc_give_up(link, "its primary key has changed");
    if (!is_text(known->definition, column->definition))
        return df_cdc_give_up(link, "its column `%s` has changed from %.*s to %s", column->name,
                              (int)known->definition.size, known->definition.data, column->definition);
    bool is_altered = known->revision && known->revision != column->revision;
    return !is_altered || bookmark->storage == link->table.storage ||
           df_cdc_give_up(link, "its column `%s` was altered and its rows were rewritten", column->name);
}

bool df_bookmark_check_table(const df_bookmark *bookmark, df_cdc_link *link) {
    const df_cdc_table *table = &link->table;
    if (!is_text(bookmark->origin, table->origin))
        return df_cdc_give_up(link, "the rows so far came from %.*s, and this is %s", (int)bookmark->origin.size,
                              bookmark->origin.data, table->origin);
    for (size_t i = 0; i < table->column_count; i++)
        if (!check_column(bookmark, link, &table->columns[i])) return false;
    size_t key_count = 0;
    DF_FOR_EACH (df_known_column, known, bookmark->columns) key_count += known->key_rank != 0;
    return key_count == table->key_count || df_cdc_give_up(link, "its primary key has changed");
}

void df_bookmark_note_table(df_bookmark *bookmark, df_arena *arena, const df_cdc_table *table) {
    bookmark->origin = df_str_from_text(arena, table->origin);
    bookmark->storage = table->storage;
    bookmark->columns = (df_list){0};
    for (const df_cdc_column *column = table->columns; column < table->columns + table->column_count; column++)
        *DF_ADD(arena, &bookmark->columns, df_known_column) =
            (df_known_column){df_str_from_text(arena, column->name), df_str_from_text(arena, column->definition),
                              column->key_rank, column->revision};
}
