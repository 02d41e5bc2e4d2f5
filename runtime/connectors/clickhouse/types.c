#include "runtime/connectors/clickhouse/types.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include <dflow/decimal.h>
#include <dflow/time.h>

#include "runtime/checkpoint/manifest.h"
#include "runtime/connectors/clickhouse/client.h"
#include "runtime/formats/reading.h"

enum { FIRST_DAY = -25567, LAST_DAY = 120529 }; /* Its calendar runs from 1900 to 2299. */

/* What fits. */

static const char *tuple_for(df_arena *arena, const df_type *record) {
    const char *parts = "";
    for (size_t i = 0; i < record->field_count; i++)
        parts = df_arena_printf(arena, "%s%s%s %s", parts, i ? ", " : "",
                                df_clickhouse_name(arena, record->fields[i].name.data),
                                df_clickhouse_type_for(arena, record->fields[i].type));
    return df_arena_printf(arena, "Tuple(%s)", parts);
}

/* What has no equal there is JSON in a String. Nothing nested can be null. */
const char *df_clickhouse_type_for(df_arena *arena, const df_type *type) {
    switch (type->kind) {
    case DF_BOOL: return "Bool";
    case DF_INT:
    case DF_DURATION: return "Int64";
    case DF_FLOAT: return "Float64";
    case DF_DECIMAL: return df_arena_printf(arena, "Decimal(38, %d)", type->scale);
    case DF_TIMESTAMP: return "DateTime64(6, 'UTC')";
    case DF_OPTIONAL:
        return df_arena_printf(arena, "Nullable(%s)",
                               df_is_nested(type->item) ? "String" : df_clickhouse_type_for(arena, type->item));
    case DF_LIST: return df_arena_printf(arena, "Array(%s)", df_clickhouse_type_for(arena, type->item));
    case DF_MAP: {
        const df_field *entry = type->item->fields;
        if (entry[0].type->kind != DF_INT && entry[0].type->kind != DF_STRING) return "String";
        return df_arena_printf(arena, "Map(%s, %s)", df_clickhouse_type_for(arena, entry[0].type),
                               df_clickhouse_type_for(arena, entry[1].type));
    }
    case DF_RECORD: return type->field_count ? tuple_for(arena, type) : "String";
    default: return "String";
    }
}

/* Reading the server's text. */

typedef struct reader {
    df_arena *arena;
    const char *next;
} reader;

static bool take(reader *from, char mark) {
    while (isspace((unsigned char)*from->next)) from->next++;
    return *from->next == mark && ++from->next;
}

static long take_number(reader *from) { return strtol(from->next, (char **)&from->next, 10); }

/* After its opening quote. */
static df_str take_quoted(reader *from, char quote) {
    static const char letters[] = "0bfnrt", meanings[] = "\0\b\f\n\r\t";
    const char *end = from->next;
    while (*end && *end != quote) end += *end == '\\' && end[1] ? 2 : 1;
    char *text = df_arena_zeroed(from->arena, (size_t)(end - from->next) + 1), *to = text;
    for (; from->next < end; from->next++) {
        const char *letter = *from->next == '\\' && from->next[1] ? strchr(letters, *++from->next) : NULL;
        *to++ = *(letter ? &meanings[letter - letters] : from->next);
    }
    take(from, quote);
    return (df_str){text, (size_t)(to - text)};
}

static const char *take_name(reader *from) {
    if (take(from, '`')) return take_quoted(from, '`').data;
    const char *start = from->next;
    while (isalnum((unsigned char)*from->next) || *from->next == '_') from->next++;
    return df_arena_text(from->arena, start, (size_t)(from->next - start));
}

const char *df_clickhouse_read_name(df_arena *arena, const char **text) {
    reader from = {arena, *text};
    const char *name = take_name(&from);
    *text = from.next;
    return name;
}

/* Planning. Each of these starts after the type's name, and is given a type that is not optional. */

static bool plan_value(reader *from, df_clickhouse_value *plan, const df_type *type);

static bool as_integer(df_clickhouse_value *plan, size_t width, int64_t divisor, df_decimal least, df_decimal most) {
    *plan = (df_clickhouse_value){.form = DF_AS_INTEGER, .width = width, divisor, least, most, .factor = 1};
    return true;
}

static bool plan_integer(df_clickhouse_value *plan, const char *name, const df_type *type) {
    bool is_unsigned = *name == 'U';
    if (strncmp(name + is_unsigned, "Int", strlen("Int")) != 0) return false;
    long bits = strtol(name + is_unsigned + strlen("Int"), NULL, 10);
    if (bits < 8 || (type->kind != DF_INT && type->kind != DF_BOOL && type->kind != DF_DURATION)) return false;
    df_decimal limit = (df_decimal)1 << (df_least(bits, 64) - !is_unsigned);
    return as_integer(plan, (size_t)bits / 8, 1, is_unsigned ? 0 : -limit, limit - 1);
}

static bool plan_decimal(reader *from, df_clickhouse_value *plan, const df_type *type) {
    long digits = take(from, '(') ? take_number(from) : 0, scale = take(from, ',') ? take_number(from) : 0;
    long added = scale - type->scale;
    if ((type->kind != DF_DECIMAL && type->kind != DF_INT) || added < 0 || added > df_least(digits, DF_DECIMAL_DIGITS))
        return false;
    df_decimal most = df_decimal_power_of_ten((int)(df_least(digits, DF_DECIMAL_DIGITS) - added)) - 1;
    as_integer(plan, digits <= 9 ? 4 : digits <= 18 ? 8 : digits <= 38 ? 16 : 32, 1, -most, most);
    plan->factor = df_decimal_power_of_ten((int)added);
    return take(from, ')');
}

static bool plan_time(reader *from, df_clickhouse_value *plan, const char *name) {
    enum { MICROS = 6, NANOS = 9 };
    bool has_arguments = take(from, '(');
    long digits = strcmp(name, "DateTime64") == 0 ? take_number(from) : -1;
    take(from, ',');
    if (take(from, '\'')) take_quoted(from, '\'');
    if ((has_arguments && !take(from, ')')) || digits > NANOS) return false;
    if (strcmp(name, "Date") == 0) return as_integer(plan, 2, DF_DAY, 0, UINT16_MAX);
    if (strcmp(name, "Date32") == 0) return as_integer(plan, 4, DF_DAY, FIRST_DAY, LAST_DAY);
    if (strcmp(name, "DateTime") == 0) return as_integer(plan, 4, DF_SECOND, 0, UINT32_MAX);
    if (digits < 0) return false;
    int64_t divisor = (int64_t)df_power_of_ten((int)df_greatest(MICROS - digits, 0));
    int64_t factor = (int64_t)df_power_of_ten((int)df_greatest(digits - MICROS, 0));
    as_integer(plan, 8, divisor, FIRST_DAY * DF_DAY / divisor,
               df_least((LAST_DAY + 1) * DF_DAY / divisor - 1, INT64_MAX / factor));
    plan->factor = factor;
    return true;
}

static bool plan_enum(reader *from, df_clickhouse_value *plan, size_t width) {
    df_list items = {0};
    for (char before = '('; take(from, before) && take(from, '\''); before = ',') {
        df_str name = take_quoted(from, '\'');
        take(from, '=');
        *DF_ADD(from->arena, &items, df_enum_item) = (df_enum_item){name, (int16_t)take_number(from)};
    }
    *plan = (df_clickhouse_value){.form = DF_AS_ENUM, .width = width, .items = items.items, (size_t)items.count};
    return take(from, ')');
}

static bool plan_text(reader *from, df_clickhouse_value *plan, const char *name) {
    if (strcmp(name, "Enum8") == 0) return plan_enum(from, plan, 1);
    if (strcmp(name, "Enum16") == 0) return plan_enum(from, plan, 2);
    if (strcmp(name, "UUID") == 0) return plan->form = DF_AS_UUID, true;
    if (strcmp(name, "FixedString") != 0 || !take(from, '(')) return false;
    *plan = (df_clickhouse_value){.form = DF_AS_FIXED_STRING, .width = (size_t)take_number(from)};
    return take(from, ')');
}

/* Its parts come in the order of the fields, and any that has a name has its field's. */
static bool plan_tuple(reader *from, df_clickhouse_value *plan, const df_type *record) {
    df_clickhouse_value *parts = DF_NEW_ARRAY(from->arena, df_clickhouse_value, record->field_count);
    *plan = (df_clickhouse_value){record, DF_AS_TUPLE, .parts = parts};
    for (size_t i = 0; i < record->field_count; i++) {
        if (!take(from, i ? ',' : '(')) return false;
        reader past_name = *from;
        const char *name = take_name(&past_name);
        if (*past_name.next == ' ') {
            if (strcmp(name, record->fields[i].name.data) != 0) return false;
            *from = past_name;
        }
        if (!plan_value(from, &parts[i], record->fields[i].type)) return false;
    }
    return take(from, ')');
}

static bool plan_array(reader *from, df_clickhouse_value *plan, const df_type *type) {
    df_clickhouse_value *item = DF_NEW(from->arena, df_clickhouse_value);
    *plan = (df_clickhouse_value){.form = DF_AS_ARRAY, .parts = item};
    if (type->kind == DF_MAP) return plan_tuple(from, item, type->item);
    return take(from, '(') && plan_value(from, item, type->item) && take(from, ')');
}

static bool plan_present(reader *from, df_clickhouse_value *plan, const char *name, const df_type *type) {
    if (strcmp(name, "String") == 0) {
        plan->form = DF_AS_STRING;
        return df_is_text(type) || type->kind >= DF_JSON;
    }
    if (strcmp(name, "Decimal") == 0) return plan_decimal(from, plan, type);
    switch (type->kind) {
    case DF_BOOL: return plan_integer(plan, strcmp(name, "Bool") == 0 ? "UInt8" : name, type);
    case DF_FLOAT:
        *plan = (df_clickhouse_value){.form = DF_AS_FLOAT, .width = strcmp(name, "Float32") == 0 ? 4 : 8};
        return plan->width == 4 || strcmp(name, "Float64") == 0;
    case DF_TIMESTAMP: return plan_time(from, plan, name);
    case DF_STRING:
    case DF_BYTES: return plan_text(from, plan, name);
    case DF_LIST: return strcmp(name, "Array") == 0 && plan_array(from, plan, type);
    case DF_MAP: return strcmp(name, "Map") == 0 && plan_array(from, plan, type);
    case DF_RECORD: return strcmp(name, "Tuple") == 0 && plan_tuple(from, plan, type);
    default: return plan_integer(plan, name, type);
    }
}

static bool plan_value(reader *from, df_clickhouse_value *plan, const df_type *type) {
    const char *name = take_name(from);
    bool is_nullable = strcmp(name, "Nullable") == 0, is_aggregate = strcmp(name, "SimpleAggregateFunction") == 0;
    if (is_nullable || is_aggregate || strcmp(name, "LowCardinality") == 0) {
        bool fits = take(from, '(') && (!is_aggregate || (*take_name(from) && take(from, ','))) &&
                    plan_value(from, plan, type) && take(from, ')');
        plan->is_nullable |= is_nullable;
        return fits;
    }
    bool fits = plan_present(from, plan, name, df_without_optional(type));
    plan->type = type;
    return fits;
}

bool df_clickhouse_plan_value(df_clickhouse_value *plan, df_arena *arena, const char *column, const df_type *type) {
    reader from = {arena, column};
    *plan = (df_clickhouse_value){0};
    return plan_value(&from, plan, type) && !*from.next;
}
