/* Values as the binary log has them, and as a SELECT would spell them. */
#pragma once

#include "runtime/connectors/capture/packet.h"
#include "runtime/connectors/capture/table.h"

typedef enum df_mysql_type {
    DF_MYSQL_TINYINT = 1,
    DF_MYSQL_SMALLINT = 2,
    DF_MYSQL_INT = 3,
    DF_MYSQL_FLOAT = 4,
    DF_MYSQL_DOUBLE = 5,
    DF_MYSQL_BIGINT = 8,
    DF_MYSQL_MEDIUMINT = 9,
    DF_MYSQL_DATE = 10,
    DF_MYSQL_YEAR = 13,
    DF_MYSQL_VARCHAR = 15,
    DF_MYSQL_BIT = 16,
    DF_MYSQL_TIMESTAMP = 17,
    DF_MYSQL_DATETIME = 18,
    DF_MYSQL_TIME = 19,
    DF_MYSQL_COMPRESSED_BLOB = 140,
    DF_MYSQL_COMPRESSED_VARCHAR = 141,
    DF_MYSQL_VECTOR = 242,
    DF_MYSQL_JSON = 245,
    DF_MYSQL_DECIMAL = 246,
    DF_MYSQL_ENUM = 247,
    DF_MYSQL_SET = 248,
    DF_MYSQL_BLOB = 252,
    DF_MYSQL_CHAR = 254,
    DF_MYSQL_GEOMETRY = 255,
} df_mysql_type;

/* What the catalog says of a column, as its `own`. */
typedef struct df_mysql_column {
    const char *selection;
    const char *charset, *collation; /* NULL unless it is text. */
    bool is_latin1, is_unsigned, is_uuid;
} df_mysql_column;

/* What the log says of it. */
typedef struct df_logged_column {
    df_mysql_type type;
    size_t size;       /* Of each value; or of the longest, if values start with their size. */
    size_t size_bytes; /* In which they do. */
    int precision, scale;
    df_str *labels;
    size_t label_count;
    int place; /* Among those that are read, or -1. */
} df_logged_column;

/* Takes the type's part of a table map's sizes. False for a type that is not known. */
bool df_logged_column_init(df_logged_column *column, uint8_t type, df_packet *sizes);
df_str df_logged_value_take(const df_logged_column *column, df_packet *in);
/* Replaces those bytes with their cell. False if they are malformed. */
bool df_logged_value_spell(const df_logged_column *column, const df_cdc_column *described, df_arena *arena,
                           df_str *value);

/* These are also in JSON. Each writes less than DF_MYSQL_TEXT_ROOM, and returns the end, or NULL if it is malformed. */
enum { DF_MYSQL_TEXT_ROOM = 128 };
char *df_mysql_print_decimal(char *to, df_str bytes, int precision, int scale);
/* The bits are those of the calendar and the clock, and then 24 of microseconds. */
char *df_mysql_print_datetime(char *to, int64_t bits, int scale);
char *df_mysql_print_time(char *to, int64_t bits, int scale);
