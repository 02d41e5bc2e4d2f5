/* Fields go in the order of their numbers and map entries in that of their keys, as in Google's deterministic output.
 */
#include <math.h>
#include <string.h>

#include "runtime/formats/protobuf/plan.h"

/* For a kind that is not bytes on the wire. False if it cannot hold the value. */
static bool bits_of(const proto_step *step, const df_type *type, const void *value, uint64_t *bits) {
    proto_kind kind = step->field.kind;
    *bits = 0;
    if (kind == PROTO_BOOL || kind == PROTO_DOUBLE) return memcpy(bits, value, type->size);
    if (kind == PROTO_FLOAT) {
        float narrow = (float)*(const double *)value;
        memcpy(bits, &narrow, sizeof narrow);
        return isfinite(narrow);
    }
    if (type->kind == DF_DECIMAL) {
        df_decimal digits = *(const df_decimal *)value;
        return df_rescale_exactly(&digits, type->scale, 0) && df_proto_bits_of(kind, digits, bits);
    }
    int64_t number;
    bool is_number = type->kind == DF_STRING ? df_proto_number_of(step->named, *(const df_str *)value, &number)
                                             : df_as_whole((df_measure){0}, type, *(const int64_t *)value, &number);
    return is_number && df_proto_bits_of(kind, number, bits);
}

static bool write_contents(df_reading *writing, df_buffer *bytes, const proto_step *step, const void *value) {
    const df_type *type = df_without_optional(step->element);
    if (step->field.kind != PROTO_MESSAGE) {
        df_write_as_string(bytes, type, value);
        return true;
    }
    if (!step->message) return df_proto_write_json(writing, bytes, step->meaning, *(const df_str *)value);
    if (step->meaning != PROTO_TIME) return df_proto_write(writing, bytes, step->message, value);
    int64_t micros = *(const int64_t *)value, fraction = micros % DF_SECOND;
    bool borrows = type->kind == DF_TIMESTAMP && fraction < 0;
    proto_time time = {micros / DF_SECOND - borrows, (fraction + borrows * DF_SECOND) * 1000};
    return df_proto_write(writing, bytes, step->message, &time);
}

static bool is_null(const df_type *type, const void *value) {
    return type->kind == DF_OPTIONAL && !df_optional_present(type, value);
}

static bool fail_null(df_reading *writing) {
    return df_reading_fail(writing,
                           "it is null, which the schema cannot tell from zero or empty; replace it with `??`, "
                           "or make the field `optional`");
}

/* Without its tag. `*is_zero` is whether it says no more than its absence would. */
static bool write_element(df_reading *writing, df_buffer *bytes, const proto_step *step, const void *value,
                          bool *is_zero) {
    if (is_null(step->element, value)) return fail_null(writing);
    if (step->wire == WIRE_BYTES) {
        size_t start = df_begin_counted(bytes);
        if (!write_contents(writing, bytes, step, value)) return false;
        *is_zero = bytes->size == start;
        df_proto_end(bytes, start);
        return true;
    }
    const df_type *type = df_without_optional(step->element);
    uint64_t bits;
    if (!bits_of(step, type, value, &bits)) {
        const char *holder = step->named ? step->named->full_name : df_proto_kind_names[step->field.kind];
        return df_fail_to_hold(writing, df_arena_printf(writing->arena, "`%s`", holder), type, value);
    }
    *is_zero = !bits;
    if (step->wire == WIRE_VARINT)
        df_varint_put(bytes, bits);
    else
        df_buffer_append(bytes, &bits, step->wire == WIRE_64 ? sizeof(uint64_t) : sizeof(uint32_t));
    return true;
}

static bool write_repeated(df_reading *writing, df_buffer *bytes, const proto_step *step, const void *value) {
    if (is_null(step->type, value)) return fail_null(writing);
    bool is_map = df_without_optional(step->type)->kind == DF_MAP, is_written = true, is_zero;
    const df_list *items = is_map ? &((const df_map *)value)->entries : value;
    if (!items->count) return true;
    const void **sorted = is_map ? df_map_sorted(*(const df_map *)value, step->element) : NULL;
    uint32_t number = (uint32_t)step->field.number;
    size_t start = step->field.is_packed ? df_proto_begin(bytes, number) : 0;
    for (int64_t i = 0; is_written && i < items->count; i++) {
        if (!step->field.is_packed) df_proto_put_tag(bytes, number, step->wire);
        is_written = write_element(writing, bytes, step, sorted ? sorted[i] : df_list_item(*items, step->element, i),
                                   &is_zero) ||
                     df_reading_in_item(writing, "%lld", (long long)i);
    }
    if (step->field.is_packed) df_proto_end(bytes, start);
    df_free(sorted);
    return is_written;
}

/* An empty string is read as null where the type is not text. */
static bool absence_is_null(const proto_step *step) {
    if (step->field.has_presence) return !step->field.is_required;
    return step->field.kind == PROTO_STRING && !df_is_text(df_without_optional(step->type));
}

static bool write_single(df_reading *writing, df_buffer *bytes, const proto_plan *plan, const proto_step *step,
                         const char *record) {
    const char *value = record + step->offset;
    if (is_null(step->type, value) && absence_is_null(step)) return true;
    for (const proto_step *other = plan->steps; step->field.oneof && other != step; other++)
        if (other->type && other->field.oneof == step->field.oneof && !is_null(other->type, record + other->offset))
            return df_reading_fail(writing, "it is in a `oneof` with `%s`, so one of them must be null",
                                   other->field.name);
    size_t start = bytes->size;
    bool is_zero = false;
    df_proto_put_tag(bytes, (uint32_t)step->field.number, step->wire);
    if (!write_element(writing, bytes, step, value, &is_zero)) return false;
    if (is_zero && !step->field.has_presence && !plan->type->is_map_entry) bytes->size = start;
    return true;
}

bool df_proto_write(df_reading *writing, df_buffer *bytes, const proto_plan *plan, const void *record) {
    for (const proto_step *step = plan->steps; step != plan->steps + plan->step_count; step++) {
        if (!step->type) continue;
        bool is_written = step->field.is_repeated
                              ? write_repeated(writing, bytes, step, (const char *)record + step->offset)
                              : write_single(writing, bytes, plan, step, record);
        if (!is_written) return df_reading_in_field(writing, step->name);
    }
    return true;
}
