/* All that the engines spell differently. The strings are forms for `SQL(...)`, and the comments name their operands.
 *
 * Timestamps and durations are BIGINT microseconds, since the engines' own types round, or count months. Bytes are hex
 * and maps are sorted lists of entries, so that both compare as they do in dflow. */
#pragma once

#include "compiler/emit_sql/script.h"

/* A function that a script defines if it calls it. */
typedef struct Helper {
    const char *name, *definition;
} Helper;

typedef struct FileAccess FileAccess;

struct Dialect {
    const char *name, *title;
    const char *settings;
    const Helper *helpers; /* Ends in one without a name. Each may call those after it. */

    char quote; /* Around a name. */
    bool has_backslash_escapes;
    bool sorts_nulls_first;
    bool has_java_patterns;
    int most_division_scale;
    const char *string_type, *wide_int_type;
    const char *list_type, *struct_type, *struct_field_type; /* Item; fields; name, type. */
    const char *int_literal, *list_literal, *struct_literal; /* Digits; items; fields. */
    const char *struct_field;                                /* Name, value. */
    const char *fault;                                       /* Message. */

    const char *quotient, *modulo; /* Ints. The modulo is never negative. */
    const char *is_not_finite, *float_trunc, *float_floor, *float_ceil, *float_text;
    const char *float_round;      /* Float, digits, the float as a decimal with that many or none. */
    const char *decimal_text;     /* Text, its float, and a size that rounds to 0: as text that is safe to cast. */
    const char *decimal_divide;   /* Two of one type, 10^scale of the result, its inverse, and its type. */
    const char *decimal_quotient; /* Two of one type. */

    const char *lower, *upper, *trim; /* The last also takes the characters. */
    const char *starts_with, *ends_with, *substring, *join, *split, *sha256;
    const char *to_hex, *from_hex, *is_utf8_hex;
    const char *matches, *replace_matches, *all_matches; /* Text, pattern; then the replacement or group. */
    const char *group_reference;                         /* Number. */

    const char *lambda, *lambda_of_two; /* Parameters, body. */
    /* Name, value, and for the second the struct so far. NULL if lambdas may nest without end. */
    const char *first_let, *next_let;
    const char *first_index;            /* Of the items that a lambda of two is given. */
    const char *transform, *filter;     /* List, lambda. */
    const char *fold;                   /* List, initial value, the names of the state and the item, body, item type. */
    const char *fold_state, *fold_item; /* How that body reads them, given their names. */
    const char *item, *first_or_null, *length, *concat, *slice, *sort, *reverse, *contains, *has_null, *range;

    const char *timestamp, *microseconds; /* To the engine's type, and back. */
    const char *date_start;               /* Year, month, day. */
    const char *to_local, *from_local;    /* Time, zone. */
    const char *format_time;              /* Timestamp, pattern. */
    /* For %Y %m %d %H %M %S %y %j %I %b %B %a %A %p. */
    const char *time_directives[14];

    const char *collect;                            /* Value, whether to take it, window clause. */
    const char *count_distinct_over, *last_present; /* Value, window clause. */
    const char *explode, *explode_numbered; /* List: columns that make a row for `_each` item, and its `_index`. */

    const char *create_view, *create_table; /* Name. */
    bool reads_decimals_as_text;            /* From JSON, or they would pass through a float. */
    const char *read_staged;                /* Name, path, the type of a row. */
    const char *write_staged;               /* Query, path. */
    const FileAccess *files;
};

/* How a script that stands alone reads and writes files. */
struct FileAccess {
    const char *standard_input;  /* As a path, or NULL. */
    const char *whole_directory; /* Path. */
    const char *column;          /* Name and type as strings, then as they are. */
    const char *delimiter;       /* String: a further option. */
    /* Statements that make a view: name, path, columns, further options. */
    const char *read_csv, *read_bare_csv, *read_json, *read_lines, *read_parquet;
    const char *json_array_option, *json_lines_option; /* For a file that is seen to be one or the other. */
    const char *read_timestamp;                        /* ISO 8601 text. */
    const char *row_number;                            /* Of a row as it is read. */
    const char *row_order;                             /* What that is ordered by, unless NULL. */

    /* Statements: query, path, options. The last is NULL if the engine cannot add files to a directory. */
    const char *print, *write_file, *write_directory;
    const char *csv_options; /* Whether it has a header; the delimiter. */
    const char *json_options, *lines_options;
    const char *parquet_options; /* The codec. */
    const char *instant;         /* Microseconds: as a timestamp that Parquet marks as UTC. */
    const char *named_field;     /* Of a struct: its name as a string, and its value. */
    const char *print_json;      /* Columns: as one line of JSON, where `print` takes no options. */
};
