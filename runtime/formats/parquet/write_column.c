#include "runtime/formats/parquet/write_column.h"

#include <string.h>

#include <dflow/hash.h>
#include <dflow/strings.h>
#include <dflow/table.h>

#include "runtime/base/checksum.h"
#include "runtime/formats/parquet/packing.h"

enum { MOST_DICTIONARY_BYTES = 1 << 20, LONGEST_BOUND = 256 };

typedef struct Writer {
    const parquet_target *target;
    const parquet_gathered *column;
    const df_compression *compression;
    df_buffer *file;
    size_t expanded_bytes;
    df_buffer dictionary; /* Plain values. Empty if it was not worth it. */
    uint32_t dictionary_size;
    df_buffer indices; /* Of uint32_t, for each value. */
    df_buffer page, packed, levels;
} Writer;

typedef struct Known {
    uint64_t hash;
    df_str value;
} Known;

static df_str contents(const df_buffer *buffer) {
    return buffer->data ? (df_str){buffer->data, buffer->size} : DF_STR("");
}

DF_INLINE df_str next_value(df_cursor *values, size_t width) {
    uint32_t size = (uint32_t)width;
    if (!width) df_cursor_read(values, &size, sizeof size);
    values->next += size;
    return (df_str){values->next - size, size};
}

DF_INLINE bool has_value(const void *known, const void *value) {
    return df_str_equal(((const Known *)known)->value, *(const df_str *)value);
}

/* Gives up unless values repeat several times on average. */
static void make_dictionary(Writer *writer) {
    const parquet_gathered *column = writer->column;
    df_table table = {0};
    uint32_t *index = df_buffer_extend(&writer->indices, column->value_count * sizeof *index);
    for (df_cursor values = df_cursor_over(&column->values); df_cursor_more(&values);) {
        const char *start = values.next;
        df_str value = next_value(&values, writer->target->width);
        uint64_t hash = df_hash_str(value);
        Known *known = df_table_find(&table, sizeof *known, hash, has_value, &value);
        if (!known) {
            known = df_table_add(&table, sizeof *known, hash);
            known->value = value;
            df_buffer_append(&writer->dictionary, start, (size_t)(values.next - start));
        }
        if (writer->dictionary.size > MOST_DICTIONARY_BYTES || table.count > column->value_count / 4 + 1) {
            df_buffer_free(&writer->dictionary);
            break;
        }
        *index++ = (uint32_t)(known - (Known *)table.entries);
    }
    writer->dictionary_size = table.count;
    df_table_free(&table);
}

static void put_page(Writer *writer, int type, df_str bytes, size_t entry_count, parquet_encoding encoding) {
    df_str stored = bytes;
    if (writer->compression) {
        writer->packed.size = 0;
        writer->compression->compress(bytes, &writer->packed);
        stored = contents(&writer->packed);
    }
    size_t start = writer->file->size;
    thrift_writer header = {.bytes = writer->file};
    df_thrift_put_i32(&header, PAGE_TYPE, type);
    df_thrift_put_i32(&header, PAGE_BYTES, (int64_t)bytes.size);
    df_thrift_put_i32(&header, PAGE_STORED_BYTES, (int64_t)stored.size);
    df_thrift_put_i32(&header, PAGE_CHECKSUM, (int32_t)df_checksum(0, stored.data, stored.size));
    df_thrift_begin(&header, type == PARQUET_DATA_PAGE ? PAGE_DATA : PAGE_DICTIONARY);
    df_thrift_put_i32(&header, DATA_ENTRIES, (int64_t)entry_count);
    df_thrift_put_i32(&header, DATA_ENCODING, encoding);
    if (type == PARQUET_DATA_PAGE) {
        df_thrift_put_i32(&header, DATA_DEFINITION_ENCODING, PARQUET_RLE);
        df_thrift_put_i32(&header, DATA_REPETITION_ENCODING, PARQUET_RLE);
    }
    df_thrift_end(&header);
    df_thrift_end(&header);
    writer->expanded_bytes += writer->file->size - start + bytes.size;
    df_buffer_append(writer->file, stored.data, stored.size);
}

static void put_levels(Writer *writer, const df_buffer *levels, uint8_t most, size_t from, size_t to) {
    if (!most) return;
    uint32_t *wide = (uint32_t *)df_buffer_reserve(&writer->levels, (to - from) * sizeof *wide);
    for (size_t i = from; i < to; i++) wide[i - from] = (uint8_t)levels->data[i];
    df_buffer *page = &writer->page;
    size_t start = page->size;
    df_buffer_extend(page, sizeof(uint32_t));
    df_runs_put(page, wide, to - from, df_bit_width(most));
    memcpy(page->data + start, &(uint32_t){(uint32_t)(page->size - start - sizeof(uint32_t))}, sizeof(uint32_t));
}

static void put_bits(df_buffer *page, const char *bools, size_t count) {
    uint8_t *bits = memset(df_buffer_extend(page, (count + 7) / 8), 0, (count + 7) / 8);
    for (size_t i = 0; i < count; i++) bits[i / 8] |= bools[i] << i % 8;
}

static void put_data_page(Writer *writer, parquet_mark from, parquet_mark to) {
    const parquet_gathered *column = writer->column;
    df_buffer *page = &writer->page;
    const char *values = contents(&column->values).data + from.value_bytes;
    page->size = 0;
    put_levels(writer, &column->repetitions, writer->target->repetition, from.entries, to.entries);
    put_levels(writer, &column->definitions, writer->target->definition, from.entries, to.entries);
    if (writer->dictionary.size) {
        uint8_t width = (uint8_t)df_bit_width((writer->dictionary_size - 1) | 1);
        df_buffer_append(page, &width, 1);
        df_runs_put(page, (const uint32_t *)writer->indices.data + from.values, to.values - from.values, width);
    } else if (writer->target->kind == DF_BOOL) {
        put_bits(page, values, to.values - from.values);
    } else {
        df_buffer_append(page, values, to.value_bytes - from.value_bytes);
    }
    put_page(writer, PARQUET_DATA_PAGE, contents(page), to.entries - from.entries,
             writer->dictionary.size ? PARQUET_RLE_DICTIONARY : PARQUET_PLAIN);
}

/* Statistics, by which other readers pass over row groups. */

DF_INLINE bool is_less(const parquet_target *target, df_str one, df_str other) {
    switch (target->physical) {
    case PARQUET_INT64: return (int64_t)df_load64(one.data) < (int64_t)df_load64(other.data);
    case PARQUET_DOUBLE: return df_load_float(one.data, sizeof(double)) < df_load_float(other.data, sizeof(double));
    case PARQUET_FIXED:
        if (*one.data != *other.data) return (int8_t)*one.data < (int8_t)*other.data;
        return df_str_compare(one, other) < 0;
    default: return df_str_compare(one, other) < 0;
    }
}

/* Zero has two signs, and the bounds must take in both. */
static void put_bound(const Writer *writer, thrift_writer *footer, int id, df_str bound) {
    double zero = id == STATISTICS_LEAST ? -0.0 : 0.0;
    bool is_zero = writer->target->kind == DF_FLOAT && df_load_float(bound.data, sizeof zero) == 0;
    df_thrift_put_binary(footer, id, is_zero ? (df_str){(const char *)&zero, sizeof zero} : bound);
}

static void put_statistics(const Writer *writer, thrift_writer *footer) {
    const parquet_target target = *writer->target;
    const parquet_gathered *column = writer->column;
    df_cursor values = df_cursor_over(writer->dictionary.size ? &writer->dictionary : &column->values);
    df_thrift_begin(footer, COLUMN_STATISTICS);
    df_thrift_put_i64(footer, STATISTICS_NULLS, (int64_t)(column->entry_count - column->value_count));
    if (column->value_count) {
        df_str least = next_value(&values, target.width), greatest = least;
        while (df_cursor_more(&values)) {
            df_str value = next_value(&values, target.width);
            if (is_less(&target, value, least)) least = value;
            if (is_less(&target, greatest, value)) greatest = value;
        }
        if (least.size <= LONGEST_BOUND && greatest.size <= LONGEST_BOUND) {
            put_bound(writer, footer, STATISTICS_GREATEST, greatest);
            put_bound(writer, footer, STATISTICS_LEAST, least);
        }
    }
    df_thrift_end(footer);
}

static void put_description(const Writer *writer, const parquet_packing *packing, thrift_writer *footer) {
    static const parquet_encoding encodings[] = {PARQUET_PLAIN, PARQUET_RLE, PARQUET_RLE_DICTIONARY};
    const parquet_target *target = writer->target;
    size_t encoding_count = DF_COUNT(encodings) - !writer->dictionary.size;
    df_thrift_put_i32(footer, COLUMN_TYPE, target->physical);
    df_thrift_put_list(footer, COLUMN_ENCODINGS, THRIFT_I32, encoding_count);
    for (size_t i = 0; i < encoding_count; i++) df_thrift_put_i32(footer, 0, encodings[i]);
    df_thrift_put_list(footer, COLUMN_PATH, THRIFT_BINARY, target->path_size);
    for (size_t i = 0; i < target->path_size; i++) df_thrift_put_binary(footer, 0, target->path[i]);
    df_thrift_put_i32(footer, COLUMN_CODEC, packing->number);
    df_thrift_put_i64(footer, COLUMN_ENTRIES, (int64_t)writer->column->entry_count);
    df_thrift_put_i64(footer, COLUMN_BYTES, (int64_t)writer->expanded_bytes);
}

size_t df_parquet_write_column(const parquet_target *target, const parquet_gathered *column,
                               const parquet_packing *packing, df_buffer *file, uint64_t offset,
                               thrift_writer *footer) {
    Writer writer = {target, column, packing->compression, .file = file};
    size_t start = file->size;
    if (target->kind != DF_BOOL) make_dictionary(&writer);
    if (writer.dictionary.size)
        put_page(&writer, PARQUET_DICTIONARY_PAGE, contents(&writer.dictionary), writer.dictionary_size, PARQUET_PLAIN);
    uint64_t data_offset = offset + file->size - start;
    const parquet_mark *ends = (const parquet_mark *)column->page_ends.data;
    for (size_t i = 0; i < column->page_ends.size / sizeof *ends; i++)
        put_data_page(&writer, i ? ends[i - 1] : (parquet_mark){0}, ends[i]);

    df_thrift_begin(footer, 0);
    df_thrift_put_i64(footer, CHUNK_OFFSET, 0);
    df_thrift_begin(footer, CHUNK_COLUMN);
    put_description(&writer, packing, footer);
    df_thrift_put_i64(footer, COLUMN_STORED_BYTES, (int64_t)(file->size - start));
    df_thrift_put_i64(footer, COLUMN_DATA_OFFSET, (int64_t)data_offset);
    if (writer.dictionary.size) df_thrift_put_i64(footer, COLUMN_DICTIONARY_OFFSET, (int64_t)offset);
    put_statistics(&writer, footer);
    df_thrift_end(footer);
    df_thrift_end(footer);

    df_buffer *buffers[] = {&writer.dictionary, &writer.indices, &writer.page, &writer.packed, &writer.levels};
    for (size_t i = 0; i < DF_COUNT(buffers); i++) df_buffer_free(buffers[i]);
    return writer.expanded_bytes;
}
