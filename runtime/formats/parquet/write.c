/* Row groups and the footer. A file's index is a Tally, the schema, and then the groups as the footer lists them.
 * Checkpoints hold it, so this is a stored format. */
#include <string.h>

#include "runtime/formats/parquet/arrow_schema.h"
#include "runtime/formats/parquet/durations.h"
#include "runtime/formats/parquet/parquet.h"
#include "runtime/formats/parquet/write_column.h"

typedef struct Tally {
    uint64_t file_bytes, row_count, group_count, schema_bytes;
} Tally;

static Tally tally_of(df_str index) {
    Tally tally = {.file_bytes = PARQUET_MAGIC_BYTES};
    if (index.size) memcpy(&tally, index.data, sizeof tally);
    return tally;
}

/* The elements alone do not tell an int from a duration. */
static void put_schema(df_buffer *index, const parquet_layout *layout) {
    df_buffer_append(index, layout->elements.data, layout->elements.size);
    for (int64_t i = 0; i < layout->targets.count; i++)
        df_buffer_append(index, &(uint8_t){DF_ITEMS(parquet_target, layout->targets)[i].kind}, 1);
}

bool df_parquet_fits_index(const void *codec, df_str index) {
    df_buffer schema = {0};
    put_schema(&schema, &((const parquet_codec *)codec)->layout);
    bool fits = !index.size || (tally_of(index).schema_bytes == schema.size &&
                                memcmp(index.data + sizeof(Tally), schema.data, schema.size) == 0);
    df_buffer_free(&schema);
    return fits;
}

void df_parquet_write_group(const void *memory, df_buffer *index, df_buffer *text, df_str rows) {
    const parquet_codec *codec = memory;
    Tally tally = tally_of((df_str){index->data, index->size});
    if (!index->size) {
        df_buffer_extend(index, sizeof tally);
        put_schema(index, &codec->layout);
        tally.schema_bytes = index->size - sizeof tally;
    }
    size_t column_count = (size_t)codec->layout.targets.count, start = text->size, expanded_bytes = 0;
    parquet_gathered *columns = df_allocate(column_count * sizeof *columns);
    size_t row_count = df_parquet_shred(&codec->layout, rows, columns);
    thrift_writer group = {.bytes = index};
    df_thrift_put_list(&group, GROUP_COLUMNS, THRIFT_STRUCT, column_count);
    for (size_t i = 0; i < column_count; i++) {
        expanded_bytes += df_parquet_write_column(DF_ITEMS(parquet_target, codec->layout.targets) + i, &columns[i],
                                                  codec->packing, text, tally.file_bytes + text->size - start, &group);
        df_parquet_gathered_free(&columns[i]);
    }
    df_free(columns);
    df_thrift_put_i64(&group, GROUP_BYTES, (int64_t)expanded_bytes);
    df_thrift_put_i64(&group, GROUP_ROWS, (int64_t)row_count);
    df_thrift_put_i64(&group, GROUP_OFFSET, (int64_t)tally.file_bytes);
    df_thrift_put_i64(&group, GROUP_STORED_BYTES, (int64_t)(text->size - start));
    df_thrift_end(&group);

    tally.file_bytes += text->size - start;
    tally.row_count += row_count;
    tally.group_count++;
    memcpy(index->data, &tally, sizeof tally);
}

static void put_arrow_note(thrift_writer *footer, const df_type *row) {
    df_buffer note = {0};
    df_arrow_put_schema(&note, row);
    df_thrift_put_list(footer, FILE_NOTES, THRIFT_STRUCT, 1);
    df_thrift_begin(footer, 0);
    df_thrift_put_binary(footer, NOTE_KEY, DF_STR(PARQUET_ARROW_NOTE));
    df_thrift_put_binary(footer, NOTE_VALUE, (df_str){note.data, note.size});
    df_thrift_end(footer);
    df_buffer_free(&note);
}

void df_parquet_write_footer(const void *memory, df_str index, df_buffer *text) {
    const parquet_codec *codec = memory;
    const parquet_layout *layout = &codec->layout;
    Tally tally = tally_of(index);
    size_t start = text->size, before_groups = index.size ? sizeof tally + tally.schema_bytes : 0;
    thrift_writer footer = {.bytes = text};
    df_thrift_put_i32(&footer, FILE_VERSION, 1);
    df_thrift_put_list(&footer, FILE_SCHEMA, THRIFT_STRUCT, layout->element_count);
    df_buffer_append(text, layout->elements.data, layout->elements.size);
    df_thrift_put_i64(&footer, FILE_ROWS, (int64_t)tally.row_count);
    df_thrift_put_list(&footer, FILE_GROUPS, THRIFT_STRUCT, tally.group_count);
    if (index.size) df_buffer_append(text, index.data + before_groups, index.size - before_groups);
    if (layout->has_durations) put_arrow_note(&footer, codec->row);
    /* parquet-java trusts the statistics of strings only if it can make out a name and a version here. */
    df_thrift_put_binary(&footer, FILE_CREATED_BY, DF_STR("dflow version 1 (build 1)"));
    df_thrift_put_list(&footer, FILE_COLUMN_ORDERS, THRIFT_STRUCT, (size_t)layout->targets.count);
    for (int64_t i = 0; i < layout->targets.count; i++) {
        df_thrift_begin(&footer, 0);
        df_thrift_put_empty(&footer, ORDER_OF_TYPE);
        df_thrift_end(&footer);
    }
    df_thrift_end(&footer);
    df_buffer_append(text, &(uint32_t){(uint32_t)(text->size - start)}, sizeof(uint32_t));
    df_buffer_append_text(text, PARQUET_MAGIC);
}
