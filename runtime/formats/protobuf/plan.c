#include "runtime/formats/protobuf/plan.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/nearest.h"

typedef struct Planner {
    df_reading *reading;
    const proto_schema *schema;
    const char *misfit;
} Planner;

static const df_type whole = {.kind = DF_INT, .size = sizeof(int64_t)};
static const df_field time_fields[] = {{{DF_PADDED("seconds"), 7}, &whole, offsetof(proto_time, seconds)},
                                       {{DF_PADDED("nanos"), 5}, &whole, offsetof(proto_time, nanos)}};

static const proto_plan *plan_message(Planner *planner, const proto_type *message, const df_field *fields,
                                      size_t count);

proto_wire df_proto_wire_of(proto_kind kind) {
    static const proto_wire wires[PROTO_KIND_COUNT] = {
        [PROTO_NAMED] = WIRE_BYTES, [PROTO_DOUBLE] = WIRE_64,     [PROTO_FLOAT] = WIRE_32,
        [PROTO_FIXED64] = WIRE_64,  [PROTO_FIXED32] = WIRE_32,    [PROTO_STRING] = WIRE_BYTES,
        [PROTO_GROUP] = WIRE_GROUP, [PROTO_MESSAGE] = WIRE_BYTES, [PROTO_BYTES] = WIRE_BYTES,
        [PROTO_SFIXED32] = WIRE_32, [PROTO_SFIXED64] = WIRE_64};
    return wires[kind];
}

bool df_proto_bits_of(proto_kind kind, df_decimal number, uint64_t *bits) {
    *bits = kind == PROTO_SINT32 || kind == PROTO_SINT64 ? df_zigzag((int64_t)number) : (uint64_t)number;
    switch (kind) {
    case PROTO_UINT32:
    case PROTO_FIXED32: return number == (uint32_t)number;
    case PROTO_UINT64:
    case PROTO_FIXED64: return number == (uint64_t)number;
    case PROTO_INT64:
    case PROTO_SINT64:
    case PROTO_SFIXED64: return number == (int64_t)number;
    default: return number == (int32_t)number;
    }
}

static bool is_called(const proto_field *field, df_str name) {
    return strlen(field->name) == name.size && memcmp(field->name, name.data, name.size) == 0;
}

bool df_proto_number_of(const proto_type *type, df_str name, int64_t *number) {
    const proto_field *value = type->fields;
    while (value && !is_called(value, name)) value = value->next;
    if (value) *number = value->number;
    return value || df_parse_any_int(name, number) == DF_READABLE;
}

static bool scalar_fits(proto_kind kind, const df_type *type) {
    switch (kind) {
    case PROTO_DOUBLE:
    case PROTO_FLOAT: return type->kind == DF_FLOAT;
    case PROTO_BOOL: return type->kind == DF_BOOL;
    case PROTO_STRING: return df_string_can_be(type);
    case PROTO_BYTES: return df_is_text(type);
    case PROTO_ENUM: return type->kind == DF_STRING || type->kind == DF_INT;
    case PROTO_GROUP: return false;
    default: return df_whole_can_be((df_measure){0}, type);
    }
}

static bool fail_mismatch(Planner *planner, const proto_step *step, const df_type *type) {
    const proto_field *field = &step->field;
    const char *name = step->named ? step->named->full_name : df_proto_kind_names[field->kind];
    bool is_map = step->named && step->named->is_map_entry;
    return df_reading_fail(planner->reading, "the schema has `%s%s`, which does not match %s",
                           field->is_repeated && !is_map ? "repeated " : "", is_map ? "map" : name,
                           df_type_phrase(planner->reading->arena, type));
}

static proto_meaning meaning_of(const proto_type *message, const df_type *type) {
    static const char package[] = "google.protobuf.";
    if (strncmp(message->full_name, package, strlen(package)) != 0) return PROTO_RECORD;
    const char *name = message->full_name + strlen(package);
    if (strcmp(name, "Struct") == 0) return PROTO_STRUCT;
    if (strcmp(name, "Value") == 0) return PROTO_VALUE;
    if (strcmp(name, "ListValue") == 0) return PROTO_LIST_VALUE;
    if (strcmp(name, "Timestamp") == 0 && type->kind == DF_TIMESTAMP) return PROTO_TIME;
    if (strcmp(name, "Duration") == 0 && type->kind == DF_DURATION) return PROTO_TIME;
    bool wraps_scalar =
        strstr(name, "Value") && message->fields && !message->fields->next && message->fields->kind != PROTO_NAMED;
    return wraps_scalar && type->kind != DF_RECORD ? PROTO_WRAPPER : PROTO_RECORD;
}

static bool plan_element(Planner *planner, proto_step *step) {
    const df_type *type = df_without_optional(step->element);
    proto_kind kind = step->field.kind;
    if (!step->named || step->named->is_enum) {
        bool loses = kind == PROTO_STRING ? type->kind == DF_BYTES
                                          : type->kind == DF_FLOAT && kind != PROTO_DOUBLE && kind != PROTO_FLOAT;
        if (loses)
            planner->misfit =
                df_arena_printf(planner->reading->arena, "field `%s`: `%s` cannot hold %s", step->field.name,
                                df_proto_kind_names[kind], df_type_phrase(planner->reading->arena, type));
        return scalar_fits(kind, type) || fail_mismatch(planner, step, type);
    }
    switch (step->meaning = meaning_of(step->named, type)) {
    case PROTO_RECORD:
        if (type->kind != DF_RECORD) return fail_mismatch(planner, step, type);
        step->message = plan_message(planner, step->named, type->fields, type->field_count);
        break;
    case PROTO_WRAPPER:
        step->message = plan_message(planner, step->named, &(df_field){DF_STR("value"), type, 0}, 1);
        break;
    case PROTO_TIME: step->message = plan_message(planner, step->named, time_fields, DF_COUNT(time_fields)); break;
    default: return type->kind == DF_JSON || fail_mismatch(planner, step, type);
    }
    return step->message;
}

static bool parse_default(const proto_step *step, proto_item *item) {
    df_str text = item->bytes = step->field.fallback;
    char *end = NULL;
    int64_t number = 0;
    switch (step->field.kind) {
    case PROTO_STRING:
    case PROTO_BYTES: return true;
    case PROTO_BOOL: item->bits = *text.data == 't'; return true;
    case PROTO_DOUBLE: memcpy(&item->bits, &(double){strtod(text.data, &end)}, sizeof(double)); return !*end;
    case PROTO_FLOAT: memcpy(&item->bits, &(float){strtof(text.data, &end)}, sizeof(float)); return !*end;
    case PROTO_ENUM:
        return df_proto_number_of(step->named, text, &number) && df_proto_bits_of(PROTO_ENUM, number, &item->bits);
    case PROTO_MESSAGE: return false;
    default: {
        df_decimal value =
            *text.data == '-' ? (df_decimal)strtoll(text.data, &end, 0) : (df_decimal)strtoull(text.data, &end, 0);
        return !*end && df_proto_bits_of(step->field.kind, value, &item->bits);
    }
    }
}

/* Without presence, an absent field is zero. With it, it is missing, and only a plain type takes the default instead.
 */
static bool plan_absence(Planner *planner, proto_step *step) {
    bool takes_default = step->field.fallback.data && step->type->kind != DF_OPTIONAL;
    step->absent = (proto_item){.number = !step->field.has_presence || takes_default, .bytes = DF_STR("")};
    return !takes_default || parse_default(step, &step->absent) ||
           df_reading_fail(planner->reading, "its default in the schema is not of its type");
}

static bool resolve(Planner *planner, const proto_type *owner, proto_step *step) {
    const proto_schema *schema = planner->schema;
    proto_field *field = &step->field;
    if (field->kind != PROTO_NAMED) return true;
    step->named = df_proto_find(schema, owner->full_name, field->type_name);
    if (!step->named && schema->missing_import)
        return df_reading_fail(planner->reading, "the schema has no type `%s`, and its import \"%s\" was not found",
                               field->type_name, schema->missing_import);
    if (!step->named) return df_reading_fail(planner->reading, "the schema has no type `%s`", field->type_name);
    field->kind = step->named->is_enum ? PROTO_ENUM : PROTO_MESSAGE;
    field->has_presence |= field->kind == PROTO_MESSAGE;
    return true;
}

static bool plan_field(Planner *planner, const proto_type *owner, proto_step *step) {
    if (!resolve(planner, owner, step)) return false;
    proto_field *field = &step->field;
    step->wire = df_proto_wire_of(field->kind);
    field->is_packed &= step->wire != WIRE_BYTES;
    field->has_presence &= !owner->is_map_entry;
    const df_type *type = df_without_optional(step->type);
    bool is_map = type->kind == DF_MAP && field->kind == PROTO_MESSAGE;
    if (field->is_repeated && type->kind != DF_LIST && !is_map) return fail_mismatch(planner, step, type);
    step->element = field->is_repeated ? type->item : step->type;
    return plan_element(planner, step) && plan_absence(planner, step);
}

static bool require_field(Planner *planner, const proto_type *message, const df_field *declared) {
    df_nearest nearest = df_nearest_to(declared->name.data, declared->name.size);
    for (const proto_field *field = message->fields; field; field = field->next) {
        if (is_called(field, declared->name)) return true;
        df_nearest_offer(&nearest, field->name, strlen(field->name));
    }
    df_reading_fail(planner->reading, "`%s` has no such field%s", message->full_name,
                    nearest.best ? df_arena_printf(planner->reading->arena, "; did you mean `%s`?", nearest.best) : "");
    return df_reading_in_field(planner->reading, declared->name);
}

static int by_number(const void *left, const void *right) {
    return (int)(((const proto_step *)left)->field.number - ((const proto_step *)right)->field.number);
}

static bool add_step(Planner *planner, proto_plan *plan, const proto_field *field, const df_field *declared) {
    if (!declared && field->is_required)
        planner->misfit = df_arena_printf(planner->reading->arena, "they lack the required field `%s`", field->name);
    if (!declared && !field->oneof) return true;
    proto_step *step = &plan->steps[plan->step_count++];
    if (!declared) {
        step->field = *field;
        return true;
    }
    *step = (proto_step){*field, .name = declared->name, .offset = declared->offset, .type = declared->type};
    return plan_field(planner, plan->type, step) || df_reading_in_field(planner->reading, declared->name);
}

static const proto_plan *plan_message(Planner *planner, const proto_type *message, const df_field *fields,
                                      size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!require_field(planner, message, &fields[i])) return NULL;
    size_t most = 0;
    for (const proto_field *field = message->fields; field; field = field->next) most++;
    proto_plan *plan = DF_NEW(planner->reading->arena, proto_plan);
    *plan = (proto_plan){message, .steps = DF_NEW_ARRAY(planner->reading->arena, proto_step, most)};
    for (const proto_field *field = message->fields; field; field = field->next) {
        const df_field *declared = NULL;
        for (size_t i = 0; i < count; i++)
            if (is_called(field, fields[i].name)) declared = &fields[i];
        if (!add_step(planner, plan, field, declared)) return NULL;
    }
    qsort(plan->steps, plan->step_count, sizeof *plan->steps, by_number);
    for (const proto_step *step = plan->steps; step != plan->steps + plan->step_count; step++) {
        if (step->field.number < PROTO_INDEXED_NUMBERS) plan->by_number[step->field.number] = step;
        if (step == plan->steps || by_number(step, step - 1)) continue;
        df_reading_fail(planner->reading, "`%s` has two fields numbered %d", message->full_name,
                        (int)step->field.number);
        return NULL;
    }
    return plan;
}

const proto_plan *df_proto_plan(df_reading *reading, const proto_schema *schema, const proto_type *message,
                                const df_type *row, const char **misfit) {
    Planner planner = {reading, schema, NULL};
    const proto_plan *plan = plan_message(&planner, message, row->fields, row->field_count);
    *misfit = planner.misfit;
    return plan;
}
