#include "runtime/formats/parquet/durations.h"

#include <dflow/strings.h>

#include "runtime/formats/json/members.h"
#include "runtime/formats/parquet/arrow_schema.h"

static void find_in_spark_type(df_str type, df_buffer *units) {
    struct {
        df_str fields, item, key, value, stored;
    } parts;
    if (!df_json_opens(type, '{')) {
        bool is_duration = df_str_starts_with(NULL, type, DF_STR("\"interval "));
        df_buffer_append(units, &(int64_t){is_duration ? DF_IN_MICROS : 0}, sizeof(int64_t));
        return;
    }
    DF_JSON_PICK(type, parts, "fields", "elementType", "keyType", "valueType", "sqlType");
    df_json_cursor fields = df_json_items(parts.fields);
    for (df_str field; df_json_next_item(&fields, &field);) find_in_spark_type(df_json_get(field, "type"), units);
    const df_str inner[] = {parts.item, parts.key, parts.value, parts.stored};
    for (size_t i = 0; i < DF_COUNT(inner); i++)
        if (inner[i].size) find_in_spark_type(inner[i], units);
}

static void find_in_spark_schema(df_str text, df_buffer *units) {
    df_arena arena = {0};
    const char *ignored = NULL;
    df_str schema = df_json_whole(&arena, text, &ignored);
    if (schema.size) find_in_spark_type(schema, units);
    df_arena_free(&arena);
}

void df_parquet_find_durations(const parquet_schema *schema, df_str key, df_str value) {
    df_buffer found = {0};
    if (df_str_equal(key, DF_STR(PARQUET_ARROW_NOTE))) df_arrow_find_units(value, schema->leaf_count, &found);
    if (df_str_equal(key, DF_STR("org.apache.spark.sql.parquet.row.metadata"))) find_in_spark_schema(value, &found);
    const int64_t *units = (const int64_t *)found.data;
    for (size_t i = 0; found.size / sizeof *units == schema->leaf_count && i < schema->leaf_count; i++) {
        parquet_node *leaf = schema->leaves[i];
        /* Spark's intervals of months have 32 bits. */
        if (units[i] && leaf->physical == PARQUET_INT64 && (!leaf->logical || leaf->logical == PARQUET_INTEGER))
            leaf->measure = (df_measure){DF_DURATION, units[i]};
    }
    df_buffer_free(&found);
}
