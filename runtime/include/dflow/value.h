/* How dflow's values are laid out in C, and descriptions of their types for code that is not generated.
 *
 *   bool, int, float       bool, int64_t, double (always finite)
 *   decimal(s)             df_decimal: the value times 10^s, of at most 38 digits
 *   timestamp, duration    int64_t microseconds
 *   string, bytes, json    df_str; json is its text without spaces or repeated keys
 *   T?                     struct { T value; bool present; }
 *   list<T>, map<K, V>     df_list, df_map
 *   records                a struct of the fields in written order
 *
 * A value owns no memory. What it points to lives in an arena, a batch or the input, whichever outlasts its use. */
#pragma once

#include <dflow/base.h>

typedef __int128 df_decimal;

/* `data` is never NULL, does not end in a zero byte, and is followed by DF_PADDING readable bytes. */
typedef struct df_str {
    const char *data;
    size_t size;
} df_str;

#define DF_PAD_16 "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
#define DF_PADDED(literal) literal DF_PAD_16 DF_PAD_16 DF_PAD_16 DF_PAD_16
#define DF_STR(literal) ((df_str){DF_PADDED(literal), sizeof(literal) - 1})

/* `capacity` is 0 unless one variable holds the only reference to the items, and so may change them in place. */
typedef struct df_list {
    void *items;
    int64_t count, capacity;
} df_list;

/* The optionals that runtime functions take and return. */
typedef struct df_optional_str {
    df_str value;
    bool present;
} df_optional_str;

typedef struct df_optional_list {
    df_list value;
    bool present;
} df_optional_list;

/* Checkpoints store these numbers. */
typedef enum df_kind {
    DF_BOOL,
    DF_INT,
    DF_FLOAT,
    DF_DECIMAL,
    DF_STRING,
    DF_BYTES,
    DF_TIMESTAMP,
    DF_DURATION,
    DF_JSON,
    DF_OPTIONAL,
    DF_LIST,
    DF_MAP,
    DF_RECORD,
} df_kind;

typedef struct df_type df_type;

typedef struct df_field {
    df_str name;
    const df_type *type;
    size_t offset;
} df_field;

struct df_type {
    df_kind kind;
    size_t size;
    int scale; /* Of a decimal. */
    /* Of an optional or a list; for a map, the record { key, value } of its entries; for bytes that are a value in the
     * format of dflow/wire.h, that value's type. */
    const df_type *item;
    const df_field *fields;
    size_t field_count;
};

DF_INLINE bool df_optional_present(const df_type *optional, const void *value) {
    return *(const bool *)((const char *)value + optional->item->size);
}
