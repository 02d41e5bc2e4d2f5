#include "runtime/formats/parquet/assemble.h"

#include <string.h>

#include <dflow/json.h>
#include <dflow/strings.h>

typedef struct Span {
    size_t next, end;
} Span;

typedef struct Assembly {
    const parquet_vector *vectors;
    size_t first_row, row_count;
    df_decoding decoding;
    parquet_debt *debt;
    Span *spans; /* For each column, the entries that the row in hand has left. */
    bool is_damaged;
    bool *is_unreadable; /* For each row. NULL while none is. */
} Assembly;

/* One value at a time, for what is nested or may be unreadable. */

static bool build(Assembly *assembly, const parquet_step *step, char *value);

static bool fail_damaged(Assembly *assembly) {
    assembly->is_damaged = true;
    return df_reading_fail(&assembly->decoding.reading, "the file is damaged: its columns disagree on the row's shape");
}

/* A null, or an empty list, is one entry in each of its columns. */
static void pass_entry(Assembly *assembly, const parquet_step *step) {
    for (size_t i = step->first_column; i < step->end_column; i++) assembly->spans[i].next++;
}

static bool build_leaf(Assembly *assembly, const parquet_step *step, char *value) {
    const parquet_vector *vector = &assembly->vectors[step->first_column];
    size_t entry = assembly->spans[step->first_column].next++, size = step->type->size;
    const char *problem = df_parquet_problem(&vector->values, entry);
    if (problem) return df_reading_fail(&assembly->decoding.reading, "%s", problem);
    memcpy(value, df_parquet_value(vector, entry, size), size);
    return true;
}

static bool build_record(Assembly *assembly, const parquet_step *step, const df_type *record, char *value) {
    bool has_columns = false;
    for (size_t i = 0; i < record->field_count; i++) {
        has_columns |= step->parts[i].kind != STEP_CONSTANT;
        if (!build(assembly, &step->parts[i], value + record->fields[i].offset))
            return df_reading_in_field(&assembly->decoding.reading, record->fields[i].name);
    }
    if (!has_columns) {
        /* Its one column is read only for its levels, and may repeat further in. */
        const uint8_t *levels = (const uint8_t *)assembly->vectors[step->first_column].repetitions.data;
        Span *span = &assembly->spans[step->first_column];
        for (span->next++; span->next < span->end && levels[span->next] > step->repetition;) span->next++;
    }
    return true;
}

static int64_t count_items(const Assembly *assembly, const parquet_step *step) {
    const uint8_t *levels = (const uint8_t *)assembly->vectors[step->first_column].repetitions.data;
    Span span = assembly->spans[step->first_column];
    int64_t count = 1;
    for (size_t i = span.next + 1; i < span.end && levels[i] >= step->repetition; i++)
        count += levels[i] == step->repetition;
    return count;
}

static bool build_items(Assembly *assembly, const parquet_step *step, const df_type *type, bool is_empty, char *value) {
    df_reading *reading = &assembly->decoding.reading;
    df_list items = {.count = is_empty ? 0 : count_items(assembly, step)};
    if (is_empty) pass_entry(assembly, step);
    if (!df_spend(&assembly->decoding, (uint64_t)items.count, type->item->size)) return false;
    items.items = df_arena_allocate(reading->arena, (size_t)items.count * type->item->size);
    for (int64_t i = 0; i < items.count; i++)
        if (!build(assembly, step->parts, df_list_item(items, type->item, i)))
            return df_reading_in_item(reading, "%lld", (long long)i);
    if (type->kind == DF_MAP)
        *(df_map *)value = df_map_of_last(reading->arena, items, type->item);
    else
        *(df_list *)value = items;
    return true;
}

static bool build(Assembly *assembly, const parquet_step *step, char *value) {
    if (step->kind == STEP_CONSTANT) return memcpy(value, step->constant, step->type->size);
    Span span = assembly->spans[step->first_column];
    if (span.next >= span.end) return fail_damaged(assembly);
    uint8_t level = (uint8_t)assembly->vectors[step->first_column].definitions.data[span.next];
    if (level < step->definition) {
        pass_entry(assembly, step);
        return df_read_missing(&assembly->decoding.reading, "null", step->type, value);
    }
    if (step->kind == STEP_LEAF) return build_leaf(assembly, step, value);
    const df_type *type = df_make_present(step->type, value);
    if (step->kind == STEP_RECORD) return build_record(assembly, step, type, value);
    return build_items(assembly, step, type, level == step->definition, value);
}

static bool build_field(Assembly *assembly, const parquet_step *step, size_t row, char *value) {
    row += assembly->first_row;
    for (size_t i = step->first_column; i < step->end_column; i++)
        assembly->spans[i] = (Span){df_parquet_row_start(&assembly->vectors[i], row),
                                    df_parquet_row_start(&assembly->vectors[i], row + 1)};
    if (!build(assembly, step, value)) return false;
    for (size_t i = step->first_column; i < step->end_column; i++)
        if (assembly->spans[i].next != assembly->spans[i].end) return fail_damaged(assembly);
    return true;
}

/* All rows at once, for a scalar. */

DF_INLINE void copy_values_of(const parquet_vector *vector, size_t first, size_t count, char *to, size_t stride,
                              size_t size) {
    if (vector->dictionary) {
        const uint32_t *indices = (const uint32_t *)vector->indices.data + first;
        const char *dictionary = vector->dictionary;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) memcpy(to + i * stride, dictionary + indices[i] * size, size);
    } else {
        const char *values = vector->values.slots.data + first * size;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) memcpy(to + i * stride, values + i * size, size);
    }
}

static void copy_values(const parquet_vector *vector, size_t first, size_t count, char *to, size_t stride,
                        size_t size) {
    switch (size) {
    case 1: return copy_values_of(vector, first, count, to, stride, 1);
    case 2: return copy_values_of(vector, first, count, to, stride, 2);
    case 8: return copy_values_of(vector, first, count, to, stride, 8);
    case 16: return copy_values_of(vector, first, count, to, stride, 16);
    case 24: return copy_values_of(vector, first, count, to, stride, 24);
    default: return copy_values_of(vector, first, count, to, stride, size);
    }
}

static bool can_be_copied(const Assembly *assembly, const parquet_step *step) {
    if (step->kind != STEP_LEAF) return false;
    const parquet_vector *vector = &assembly->vectors[step->first_column];
    return !vector->values.problems.size && (step->type->kind == DF_OPTIONAL || !vector->has_nulls);
}

static void fill_field(Assembly *assembly, const parquet_step *step, size_t from, size_t to, char *values,
                       size_t stride) {
    if (can_be_copied(assembly, step))
        return copy_values(&assembly->vectors[step->first_column], assembly->first_row + from, to - from,
                           values + from * stride, stride, step->type->size);
    for (size_t row = from; row < to; row++) {
        if (DF_LIKELY(build_field(assembly, step, row, values + row * stride))) continue;
        if (!assembly->is_unreadable)
            assembly->is_unreadable = DF_NEW_ARRAY(assembly->decoding.reading.arena, bool, assembly->row_count);
        assembly->is_unreadable[row] = true;
    }
}

/* A row has no text of its own, so what is rejected is the fields that can be read, as JSON. */
static void reject(Assembly *assembly, const parquet_step *plan, size_t row, char *value, df_progress *progress) {
    df_reading *reading = &assembly->decoding.reading;
    const char *reason = NULL;
    df_buffer raw = {0};
    assembly->is_damaged = false;
    df_buffer_append_text(&raw, "{");
    for (size_t i = 0; i < plan->type->field_count && !assembly->is_damaged; i++) {
        const df_field *field = &plan->type->fields[i];
        if (!build_field(assembly, &plan->parts[i], row, value + field->offset)) {
            df_reading_in_field(reading, field->name);
            if (!reason || assembly->is_damaged) reason = df_reading_reason(reading);
            continue;
        }
        if (raw.size > 1) df_buffer_append_text(&raw, ",");
        df_json_write_string(&raw, field->name);
        df_buffer_append_text(&raw, ":");
        df_json_write(&raw, field->type, value + field->offset);
    }
    df_buffer_append_text(&raw, "}");
    if (assembly->is_damaged)
        df_progress_abandon(progress, reason);
    else if (!df_parquet_borrow(assembly->debt->lender, assembly->debt, raw.size))
        df_progress_abandon(progress, DF_TOO_MANY_VALUES);
    else
        df_progress_reject(progress, df_str_keep(reading->arena, (df_str){raw.data, raw.size}), reason);
    df_buffer_free(&raw);
}

static void add_readable_rows(Assembly *assembly, const parquet_step *plan, char *rows, df_progress *progress) {
    size_t size = progress->row_size;
    for (; progress->line < assembly->row_count && !progress->stopped; progress->line++) {
        char *row = rows + progress->line * size;
        if (assembly->is_unreadable[progress->line]) {
            reject(assembly, plan, progress->line, row, progress);
            continue;
        }
        memmove(rows + progress->chunk->rows.size, row, size);
        *df_progress_add_rows(progress, 1) = progress->line;
    }
}

void df_parquet_assemble(const parquet_plan *plan, const parquet_vector *vectors, size_t first_row, size_t row_count,
                         parquet_debt *debt, df_chunk *chunk) {
    /* Each field passes over the rows, so they are done in runs that stay in the nearest cache. */
    enum { RUN_BYTES = 16 << 10, FEWEST_IN_A_RUN = 32 };
    const df_type *type = plan->row.type;
    Assembly assembly = {vectors,   first_row,
                         row_count, df_decoding_of_text(chunk, 0),
                         debt,      .spans = DF_NEW_ARRAY(&chunk->arena, Span, plan->column_count)};
    df_progress progress = df_progress_for_message(chunk, type->size, 0);
    char *rows = df_progress_reserve(&progress, row_count);
    size_t run = FEWEST_IN_A_RUN + RUN_BYTES / (type->size + 1);
    for (size_t from = 0; from < row_count; from += run)
        for (size_t i = 0; i < type->field_count; i++)
            fill_field(&assembly, &plan->row.parts[i], from, from + run < row_count ? from + run : row_count,
                       rows + type->fields[i].offset, type->size);
    chunk->consumed_lines = (uint32_t)row_count;
    if (assembly.is_unreadable) return add_readable_rows(&assembly, &plan->row, rows, &progress);
    uint32_t *lines = df_progress_add_rows(&progress, row_count);
    for (uint32_t i = 0; i < row_count; i++) lines[i] = i;
}
