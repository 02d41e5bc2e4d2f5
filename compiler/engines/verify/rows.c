#include "compiler/engines/verify/rows.h"

#include <dflow/any.h>
#include <dflow/json.h>
#include <dflow/list.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/files.h"

static const double tolerance = 1e-9, least_tolerance = 1e-12;

static int compare_lines(const void *left, const void *right) {
    static const df_type text = {DF_STRING, .size = sizeof(df_str)};
    return df_any_compare(&text, left, right);
}

bool row_set_read(df_arena *arena, const char *path, RowSet *rows, df_status *status) {
    df_buffer file = {0};
    if (!df_read_file(path, &file)) df_fail(status, DF_OUTSIDE, "cannot read %s: %s", path, strerror(errno));
    const char *next = df_arena_text(arena, file.size ? file.data : "", file.size), *end = next + file.size;
    df_buffer_free(&file);
    *rows = (RowSet){0};
    for (; next < end; next += rows->items[rows->count - 1].size + 1)
        vec_push(arena, rows, (df_str){next, strcspn(next, "\n")});
    if (rows->count) qsort(rows->items, rows->count, sizeof *rows->items, compare_lines);
    return status->code == DF_OK;
}

static bool holds_float(const df_type *type) {
    for (size_t i = 0; i < type->field_count; i++)
        if (holds_float(type->fields[i].type)) return true;
    return type->kind == DF_FLOAT || (type->item && holds_float(type->item));
}

typedef enum Floats { FLOATS_IGNORED, FLOATS_EXACT, FLOATS_CLOSE } Floats;

static int compare_values(const df_type *type, const void *left, const void *right, Floats floats);

/* A map's entries were written, and so read, in order. */
static int compare_items(const df_type *item, df_list left, df_list right, Floats floats) {
    int order = df_int_compare(left.count, right.count);
    for (int64_t i = 0; !order && i < left.count; i++)
        order = compare_values(item, df_list_item(left, item, i), df_list_item(right, item, i), floats);
    return order;
}

static int compare_values(const df_type *type, const void *left, const void *right, Floats floats) {
    if (type->kind == DF_LIST || type->kind == DF_MAP)
        return compare_items(type->item, *(const df_list *)left, *(const df_list *)right, floats);
    if (type->kind == DF_OPTIONAL && df_optional_present(type, left) && df_optional_present(type, right))
        return compare_values(type->item, left, right, floats);
    if (type->kind == DF_FLOAT && floats != FLOATS_EXACT) {
        double a = *(const double *)left, b = *(const double *)right;
        if (floats == FLOATS_IGNORED || fabs(a - b) <= fmax(least_tolerance, tolerance * fmax(fabs(a), fabs(b))))
            return 0;
    }
    if (type->kind != DF_RECORD) return df_any_compare(type, left, right);
    int order = 0;
    for (const df_field *field = type->fields; !order && field != type->fields + type->field_count; field++)
        order = compare_values(field->type, (const char *)left + field->offset, (const char *)right + field->offset,
                               floats);
    return order;
}

typedef struct Row {
    df_str line;
    const df_type *type;
    const void *value; /* NULL if the line does not read back. */
} Row;

/* Floats come last, so that rows which are close stay next to each other. */
static int compare_rows(const Row *left, const Row *right, Floats floats) {
    if (!left->value || !right->value)
        return !left->value != !right->value ? !left->value - !right->value : compare_lines(&left->line, &right->line);
    int order = compare_values(left->type, left->value, right->value, FLOATS_IGNORED);
    return order ? order : compare_values(left->type, left->value, right->value, floats);
}

static int compare_exactly(const void *left, const void *right) { return compare_rows(left, right, FLOATS_EXACT); }

static Row *read_rows(df_context *context, const df_type *type, RowSet lines) {
    Row *rows = DF_NEW_ARRAY(&context->arena, Row, lines.count);
    for (size_t i = 0; i < lines.count; i++) {
        void *value = df_arena_zeroed(&context->arena, type->size);
        rows[i] = (Row){lines.items[i], type, df_json_read(context, lines.items[i], type, value) ? value : NULL};
    }
    qsort(rows, lines.count, sizeof *rows, compare_exactly);
    return rows;
}

static Difference without_close_rows(df_arena *arena, const df_type *type, Difference exact) {
    df_context context = {0};
    const Row *left = read_rows(&context, type, exact.missing), *left_end = left + exact.missing.count;
    const Row *right = read_rows(&context, type, exact.extra), *right_end = right + exact.extra.count;
    Difference rest = {0};
    while (left < left_end || right < right_end) {
        int order = left == left_end ? 1 : right == right_end ? -1 : compare_rows(left, right, FLOATS_CLOSE);
        if (order < 0) vec_push(arena, &rest.missing, left->line);
        if (order > 0) vec_push(arena, &rest.extra, right->line);
        rest.close_count += !order;
        left += order <= 0;
        right += order >= 0;
    }
    df_context_free(&context);
    return rest;
}

Difference row_set_compare(df_arena *arena, const df_type *row, RowSet first, RowSet second) {
    Difference difference = {0};
    for (size_t i = 0, j = 0; i < first.count || j < second.count;) {
        int order = i == first.count ? 1 : j == second.count ? -1 : compare_lines(first.items + i, second.items + j);
        if (order < 0) vec_push(arena, &difference.missing, first.items[i]);
        if (order > 0) vec_push(arena, &difference.extra, second.items[j]);
        i += order <= 0;
        j += order >= 0;
    }
    bool may_be_close = difference.missing.count && difference.extra.count && holds_float(row);
    return may_be_close ? without_close_rows(arena, row, difference) : difference;
}
