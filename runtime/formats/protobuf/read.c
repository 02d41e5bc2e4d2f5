/* A message is read in two passes, since its fields come in any order and any number of times. The first finds them,
 * and the second converts those that count. */
#include <string.h>

#include "runtime/formats/protobuf/plan.h"

enum { STEPS_ON_STACK = 32 };

typedef struct Found {
    size_t count;
    df_cursor span; /* From the first to the end of the last. */
    proto_item last;
} Found;

bool df_proto_fail_damaged(df_reading *reading) {
    return df_reading_fail(reading, "the bytes are not a whole Protocol Buffers message");
}

static df_decimal number_of(proto_kind kind, uint64_t bits) {
    switch (kind) {
    case PROTO_UINT64:
    case PROTO_FIXED64: return bits;
    case PROTO_INT64:
    case PROTO_SFIXED64: return (int64_t)bits;
    case PROTO_UINT32:
    case PROTO_FIXED32: return (uint32_t)bits;
    case PROTO_SINT32: return df_unzigzag((uint32_t)bits);
    case PROTO_SINT64: return df_unzigzag(bits);
    default: return (int32_t)bits;
    }
}

/* A number that has no name here, since a later schema added it, stands as its digits. */
static df_str name_of(df_arena *arena, const proto_type *type, int64_t number) {
    const char *name = NULL;
    for (const proto_field *value = type->fields; value; value = value->next)
        if (value->number == number) name = value->name;
    if (!name) name = df_arena_printf(arena, "%lld", (long long)number);
    return (df_str){name, strlen(name)};
}

static bool read_time(df_decoding *decoding, df_str bytes, const proto_plan *plan, const df_type *type,
                      int64_t *value) {
    proto_time time = {0};
    if (!df_proto_read(decoding, bytes, plan, &time)) return false;
    bool is_sound = time.nanos < 1000 * DF_SECOND && time.nanos > (type->kind == DF_DURATION ? -1000 * DF_SECOND : -1);
    return (is_sound && !__builtin_mul_overflow(time.seconds, DF_SECOND, value) &&
            !__builtin_add_overflow(*value, time.nanos / 1000, value)) ||
           df_reading_fail(&decoding->reading, "found a time that is out of range");
}

static bool read_message(df_decoding *decoding, df_str bytes, const proto_step *step, void *value) {
    if (step->meaning == PROTO_TIME)
        return read_time(decoding, bytes, step->message, df_without_optional(step->element), value);
    if (step->message) return df_proto_read(decoding, bytes, step->message, value);
    if (!df_proto_read_json(&decoding->reading, bytes, step->meaning, value)) return false;
    if (step->element->kind == DF_OPTIONAL && *((df_str *)value)->data == 'n') memset(value, 0, step->element->size);
    return true;
}

DF_INLINE bool read_element(df_decoding *decoding, const proto_item *item, const proto_step *step, void *value) {
    df_reading *reading = &decoding->reading;
    const df_type *type = df_make_present(step->element, value);
    switch (step->field.kind) {
    case PROTO_DOUBLE: return df_read_double(reading, df_load_float(&item->bits, sizeof(double)), step->element, value);
    case PROTO_FLOAT: return df_read_double(reading, df_load_float(&item->bits, sizeof(float)), step->element, value);
    case PROTO_BOOL: *(bool *)value = item->bits != 0; return true;
    case PROTO_MESSAGE: return read_message(decoding, item->bytes, step, value);
    case PROTO_STRING:
    case PROTO_BYTES:
        if (!item->bytes.size && !df_is_text(type))
            return df_read_missing(reading, "an empty string", step->element, value);
        return df_read_string(reading, item->bytes, type, value);
    default: break;
    }
    df_decimal number = number_of(step->field.kind, item->bits);
    if (type->kind == DF_STRING)
        *(df_str *)value = name_of(reading->arena, step->named, (int64_t)number);
    else if (type->kind == DF_INT && number == (int64_t)number)
        *(int64_t *)value = (int64_t)number;
    else
        return df_read_whole(reading, number, (df_measure){0}, type, value);
    return true;
}

/* The first pass has checked the span. */
static bool next_of(df_cursor *span, const proto_step *step, proto_item *item) {
    while (df_cursor_more(span) && df_proto_get(span, item))
        if (item->number == step->field.number) return true;
    return false;
}

static bool add_element(df_decoding *decoding, const proto_item *item, const proto_step *step, df_list *list) {
    return df_spend(decoding, 1, step->element->size) &&
           (read_element(decoding, item, step, df_list_push(decoding->reading.arena, list, step->element)) ||
            df_reading_in_item(&decoding->reading, "%lld", (long long)list->count - 1));
}

/* Numbers may come packed or singly, whatever the schema says. */
static bool read_repeated(df_decoding *decoding, const Found *found, const proto_step *step, void *value) {
    df_list list = {0};
    proto_item item = {0};
    for (df_cursor span = found->span; found->count && next_of(&span, step, &item);) {
        if (item.wire == step->wire) {
            if (!add_element(decoding, &item, step, &list)) return false;
            continue;
        }
        item.wire = step->wire;
        for (df_cursor packed = df_cursor_on(item.bytes); df_cursor_more(&packed);) {
            if (!df_proto_get_value(&packed, &item)) return df_proto_fail_damaged(&decoding->reading);
            if (!add_element(decoding, &item, step, &list)) return false;
        }
    }
    list.capacity = 0;
    if (df_make_present(step->type, value)->kind == DF_LIST)
        *(df_list *)value = list;
    else
        *(df_map *)value = df_map_of_last(decoding->reading.arena, list, step->element);
    return true;
}

/* The parts of a message that came several times are merged by being read as one. */
static df_str join_parts(df_arena *arena, df_cursor span, const proto_step *step) {
    char *start = df_arena_bytes(arena, df_cursor_left(&span)), *to = start;
    for (proto_item item = {.bytes = DF_STR("")}; next_of(&span, step, &item);)
        to = mempcpy(to, item.bytes.data, item.bytes.size);
    return (df_str){start, (size_t)(to - start)};
}

DF_INLINE bool read_field(df_decoding *decoding, Found *found, const proto_step *step, void *value) {
    if (step->field.is_repeated) return read_repeated(decoding, found, step, value);
    if (found->count > 1 && step->field.kind == PROTO_MESSAGE)
        found->last.bytes = join_parts(decoding->reading.arena, found->span, step);
    const proto_item *item = found->count ? &found->last : &step->absent;
    return item->number ? read_element(decoding, item, step, value)
                        : df_read_missing(&decoding->reading, "no value", step->type, value);
}

static const proto_step *step_for(const proto_plan *plan, uint32_t number) {
    if (DF_LIKELY(number < PROTO_INDEXED_NUMBERS)) return plan->by_number[number];
    size_t i = plan->step_count;
    while (i && plan->steps[i - 1].field.number > number) i--;
    return i && plan->steps[i - 1].field.number == number ? &plan->steps[i - 1] : NULL;
}

static DF_COLD bool fail_wire(df_reading *reading, const proto_step *step) {
    df_reading_fail(reading, "found another type than `%s` under the number %d, so the message follows another schema",
                    df_proto_kind_names[step->field.kind], (int)step->field.number);
    return df_reading_in_field(reading, step->name);
}

static bool find_fields(df_reading *reading, df_cursor cursor, const proto_plan *plan, Found *all) {
    for (size_t i = 0; i < plan->step_count; i++) all[i].count = 0;
    for (proto_item item = {0}; df_cursor_more(&cursor);) {
        const char *start = cursor.next;
        if (!df_proto_get(&cursor, &item)) return df_proto_fail_damaged(reading);
        const proto_step *step = step_for(plan, item.number);
        if (!step) continue;
        if (item.wire != step->wire && step->type && !(step->field.is_repeated && item.wire == WIRE_BYTES))
            return fail_wire(reading, step);
        for (size_t i = 0; step->field.oneof && i < plan->step_count; i++)
            if (&plan->steps[i] != step && plan->steps[i].field.oneof == step->field.oneof) all[i].count = 0;
        Found *found = &all[step - plan->steps];
        *found = (Found){found->count + 1, {found->count ? found->span.next : start, cursor.next}, item};
    }
    return true;
}

bool df_proto_read(df_decoding *decoding, df_str message, const proto_plan *plan, void *record) {
    Found few[STEPS_ON_STACK];
    size_t count = plan->step_count;
    Found *all = count <= STEPS_ON_STACK ? few : df_reallocate(NULL, count * sizeof *all);
    bool is_read = find_fields(&decoding->reading, df_cursor_on(message), plan, all);
    for (size_t i = 0; is_read && i < count; i++) {
        const proto_step *step = &plan->steps[i];
        is_read = !step->type || read_field(decoding, &all[i], step, (char *)record + step->offset) ||
                  df_reading_in_field(&decoding->reading, step->name);
    }
    if (all != few) df_free(all);
    return is_read;
}
