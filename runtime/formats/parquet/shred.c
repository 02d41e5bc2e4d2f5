#include "runtime/formats/parquet/shred.h"

#include <dflow/wire.h>

/* All columns end their pages together, after so many rows or so many bytes of them. */
enum { MOST_PAGE_ROWS = 20000, USUAL_PAGE_BYTES = 2 << 20 };

typedef struct Shredder {
    const parquet_target *targets;
    parquet_gathered *columns;
    df_cursor rows;
} Shredder;

void df_parquet_gathered_free(parquet_gathered *column) {
    df_buffer_free(&column->repetitions);
    df_buffer_free(&column->definitions);
    df_buffer_free(&column->values);
    df_buffer_free(&column->page_ends);
}

DF_INLINE void add_entry(const parquet_target *target, parquet_gathered *column, uint8_t repetition,
                         uint8_t definition) {
    if (target->repetition) df_buffer_append(&column->repetitions, &repetition, 1);
    if (target->definition) df_buffer_append(&column->definitions, &definition, 1);
    column->entry_count++;
}

static void add_nothing(Shredder *shredder, const parquet_shape *shape, uint8_t repetition, uint8_t definition) {
    for (size_t i = shape->first_column; i < shape->end_column; i++)
        add_entry(&shredder->targets[i], &shredder->columns[i], repetition, definition);
}

DF_INLINE void add_scalar(Shredder *shredder, size_t number, uint8_t repetition) {
    const parquet_target *target = &shredder->targets[number];
    parquet_gathered *column = &shredder->columns[number];
    df_buffer *values = &column->values;
    add_entry(target, column, repetition, target->definition);
    column->value_count++;
    if (target->width == sizeof(int64_t)) {
        df_put_int(df_buffer_extend(values, sizeof(int64_t)), df_get_int(&shredder->rows));
    } else if (!target->width) {
        df_str text = df_get_str(&shredder->rows);
        char *to = df_buffer_extend(values, sizeof(uint32_t) + text.size);
        __builtin_memcpy(to, &(uint32_t){(uint32_t)text.size}, sizeof(uint32_t));
        df_str_copy(to + sizeof(uint32_t), text);
    } else if (target->kind == DF_DECIMAL) {
        uint64_t low = (uint64_t)df_get_int(&shredder->rows), high = (uint64_t)df_get_int(&shredder->rows);
        df_buffer_append(values, (const uint64_t[]){__builtin_bswap64(high), __builtin_bswap64(low)},
                         sizeof(df_decimal));
    } else {
        df_put_bool(df_buffer_extend(values, sizeof(bool)), df_get_bool(&shredder->rows));
    }
}

static void add_parts(Shredder *shredder, const parquet_shape *shape, uint8_t repetition);

DF_INLINE void add_value(Shredder *shredder, const parquet_shape *shape, uint8_t repetition) {
    if (shape->is_optional && !df_get_bool(&shredder->rows))
        add_nothing(shredder, shape, repetition, shape->definition - 1);
    else if (shape->parts)
        add_parts(shredder, shape, repetition);
    else
        add_scalar(shredder, shape->first_column, repetition);
}

static void add_parts(Shredder *shredder, const parquet_shape *shape, uint8_t repetition) {
    if (shape->type->kind == DF_RECORD) {
        for (size_t i = 0; i < shape->type->field_count; i++) add_value(shredder, &shape->parts[i], repetition);
        return;
    }
    size_t count = df_get_size(&shredder->rows);
    if (!count) add_nothing(shredder, shape, repetition, shape->definition);
    for (size_t i = 0; i < count; i++) add_value(shredder, shape->parts, i ? shape->repetition : repetition);
}

size_t df_parquet_shred(const parquet_layout *layout, df_str rows, parquet_gathered *columns) {
    Shredder shredder = {layout->targets.items, columns, df_cursor_on(rows)};
    size_t row_count = 0;
    while (df_cursor_more(&shredder.rows)) {
        const char *start = shredder.rows.next;
        for (size_t i = 0;
             i < MOST_PAGE_ROWS && df_cursor_more(&shredder.rows) && shredder.rows.next - start < USUAL_PAGE_BYTES;
             i++, row_count++)
            add_parts(&shredder, &layout->row, 0);
        for (parquet_gathered *column = columns; column != columns + layout->targets.count; column++)
            df_buffer_append(&column->page_ends,
                             &(parquet_mark){column->entry_count, column->value_count, column->values.size},
                             sizeof(parquet_mark));
    }
    return row_count;
}
