/* A table's columns, from the catalog. */
#include <stdlib.h>
#include <string.h>

#include "runtime/connectors/mysql/source.h"

typedef struct column_type {
    const char *name;
    df_cell_kind cells;
    df_key_order order;
} column_type;

/* An enum is sorted by number but compared as text, and a float may not read back as itself. */
static const column_type TYPES[] = {
    {"tinyint", DF_CELLS_INT, DF_ORDER_OF_INTS},
    {"smallint", DF_CELLS_INT, DF_ORDER_OF_INTS},
    {"mediumint", DF_CELLS_INT, DF_ORDER_OF_INTS},
    {"int", DF_CELLS_INT, DF_ORDER_OF_INTS},
    {"bigint", DF_CELLS_INT, DF_ORDER_OF_INTS},
    {"year", DF_CELLS_INT, DF_ORDER_OF_INTS},
    {"bit", DF_CELLS_INT, DF_ORDER_OF_INTS},
    {"float", DF_CELLS_FLOAT, DF_NO_ORDER},
    {"double", DF_CELLS_FLOAT, DF_NO_ORDER},
    {"decimal", DF_CELLS_DECIMAL, DF_ORDER_OF_SERVER},
    {"char", DF_CELLS_TEXT, DF_ORDER_OF_SERVER},
    {"varchar", DF_CELLS_TEXT, DF_ORDER_OF_SERVER},
    {"tinytext", DF_CELLS_TEXT, DF_NO_ORDER},
    {"text", DF_CELLS_TEXT, DF_NO_ORDER},
    {"mediumtext", DF_CELLS_TEXT, DF_NO_ORDER},
    {"longtext", DF_CELLS_TEXT, DF_NO_ORDER},
    {"enum", DF_CELLS_TEXT, DF_NO_ORDER},
    {"set", DF_CELLS_TEXT, DF_NO_ORDER},
    {"uuid", DF_CELLS_TEXT, DF_ORDER_OF_SERVER},
    {"binary", DF_CELLS_BYTES, DF_ORDER_OF_BYTES},
    {"varbinary", DF_CELLS_BYTES, DF_ORDER_OF_BYTES},
    {"tinyblob", DF_CELLS_BYTES, DF_NO_ORDER},
    {"blob", DF_CELLS_BYTES, DF_NO_ORDER},
    {"mediumblob", DF_CELLS_BYTES, DF_NO_ORDER},
    {"longblob", DF_CELLS_BYTES, DF_NO_ORDER},
    {"date", DF_CELLS_INSTANT, DF_ORDER_OF_BYTES},
    {"datetime", DF_CELLS_INSTANT, DF_ORDER_OF_BYTES},
    {"timestamp", DF_CELLS_INSTANT, DF_ORDER_OF_BYTES},
    {"time", DF_CELLS_SPAN, DF_NO_ORDER},
    {"json", DF_CELLS_JSON, DF_NO_ORDER},
};

enum { NAME, KIND, TYPE, IS_NULLABLE, SCALE, CHARSET, COLLATION, EXTRA, KEY_RANK };

static bool is_among(const char *word, const char *words) {
    for (const char *found = words; (found = strstr(found, word)); found++)
        if (found[-1] == ' ' && found[strlen(word)] == ' ') return true;
    return false;
}

static const char *find_obstacle(df_arena *arena, const df_cdc_column *column, MYSQL_ROW row) {
    if (column->cells == DF_CELLS_OPAQUE || strstr(row[TYPE], "COMPRESSED*/"))
        return df_arena_printf(arena, "is %s, which cannot be read from the log", row[TYPE]);
    if (strstr(row[EXTRA], "VIRTUAL"))
        return "is virtual, so the log may not have it\n  hint: work it out in the pipeline";
    if (row[CHARSET] && !is_among(row[CHARSET], " utf8mb4 utf8mb3 utf8 ascii latin1 "))
        return df_arena_printf(arena,
                               "has the character set %s, which cannot be read from the log\n"
                               "  hint: give it utf8mb4, latin1 or ascii",
                               row[CHARSET]);
    return NULL;
}

/* A plain SELECT would round a float, pad a ZEROFILL or a year, and give bits as bytes. */
static const char *selection_of(df_arena *arena, const df_cdc_column *column, MYSQL_ROW row) {
    const char *name = df_quote_name(arena, column->name, '`');
    if (column->cells == DF_CELLS_FLOAT) return df_arena_printf(arena, "%s + 0e0", name);
    bool is_padded = column->cells != DF_CELLS_TEXT && strstr(row[TYPE], "zerofill");
    return is_padded || is_among(row[KIND], " bit year ") ? df_arena_printf(arena, "%s + 0", name) : name;
}

static df_cdc_column read_column(df_arena *arena, MYSQL_ROW row) {
    column_type type = {"", DF_CELLS_OPAQUE, DF_NO_ORDER};
    for (size_t i = 0; i < DF_COUNT(TYPES); i++)
        if (strcmp(TYPES[i].name, row[KIND]) == 0) type = TYPES[i];
    df_mysql_column *own = DF_NEW(arena, df_mysql_column);
    df_cdc_column column = {
        df_arena_printf(arena, "%s", row[NAME]),
        df_arena_printf(arena, "%s", row[TYPE]),
        .cells = !strcmp(row[TYPE], "tinyint(1)") || !strcmp(row[TYPE], "bit(1)") ? DF_CELLS_FLAG : type.cells,
        .scale = row[SCALE] ? (int)strtol(row[SCALE], NULL, 10) : -1,
        .is_string = type.cells == DF_CELLS_TEXT || type.cells == DF_CELLS_JSON,
        .is_nullable = *row[IS_NULLABLE] == 'Y',
        .is_generated = strstr(row[EXTRA], "STORED GENERATED"),
        .key_rank = row[KEY_RANK] ? (uint32_t)strtoul(row[KEY_RANK], NULL, 10) : 0,
        .order = type.order,
        .own = own,
    };
    const char *coding = row[column.key_rank ? COLLATION : CHARSET];
    column.definition = coding ? df_arena_printf(arena, "%s %s", column.type, coding) : column.type;
    column.obstacle = find_obstacle(arena, &column, row);
    *own = (df_mysql_column){
        .selection = selection_of(arena, &column, row),
        .charset = row[CHARSET] ? df_arena_printf(arena, "%s", row[CHARSET]) : NULL,
        .collation = row[COLLATION] ? df_arena_printf(arena, "%s", row[COLLATION]) : NULL,
        .is_latin1 = row[CHARSET] && strcmp(row[CHARSET], "latin1") == 0,
        .is_unsigned = strstr(row[TYPE], " unsigned"),
        .is_uuid = strcmp(row[KIND], "uuid") == 0,
    };
    return column;
}

bool df_mysql_describe_columns(df_mysql_source *self, df_arena *arena, const char *condition, df_cdc_table *table) {
    df_mysql *db = &self->connections[DF_FOR_QUESTIONS];
    if (!df_mysql_run(self, DF_FOR_QUESTIONS,
                      "SELECT column_name, data_type, column_type, is_nullable, numeric_scale, character_set_name,"
                      " collation_name, coalesce(extra, ''), (SELECT seq_in_index FROM information_schema.statistics s"
                      "  WHERE %s AND index_name = 'PRIMARY' AND s.column_name = c.column_name)"
                      " FROM information_schema.columns c WHERE %s ORDER BY ordinal_position",
                      condition, condition))
        return false;
    table->all = DF_NEW_ARRAY(arena, df_cdc_column, df_libmariadb.mysql_num_rows(db->result));
    for (; db->row; df_mysql_fetch(db)) {
        if (strstr(db->row[TYPE],
                   "/* mariadb-5.3 */")) /* The log does not give its size, so it cannot be passed over. */
            return df_cdc_refuse(self->link,
                                 "the column `%s` of %s has an obsolete format of time\n"
                                 "  hint: SET GLOBAL mysql56_temporal_format = ON; ALTER TABLE %s FORCE;",
                                 db->row[NAME], self->link->name, self->table);
        table->all[table->all_count++] = read_column(arena, db->row);
    }
    return true;
}
