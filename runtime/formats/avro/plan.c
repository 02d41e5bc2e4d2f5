/* Schema resolution. The row type stands for the reader's schema: fields match by name, and the names of records and
 * enums do not count. */
#include "runtime/formats/avro/plan.h"

#include "runtime/base/nearest.h"
#include "runtime/formats/json/members.h"

typedef struct Planner {
    df_reading *reading;
    bool is_writing;
    size_t step_count;
} Planner;

static const avro_schema null_schema = {.kind = AVRO_NULL};

static bool plan(Planner *planner, avro_step *step, const avro_schema *own);

static bool add_parts(Planner *planner, avro_step *step, size_t most) {
    planner->step_count += most;
    step->parts = DF_NEW_ARRAY(planner->reading->arena, avro_step, most);
    return planner->step_count <= AVRO_MAX_PLAN_STEPS ||
           df_reading_fail(planner->reading, "the schema is too intricate");
}

static avro_step *add_part(avro_step *step, avro_step part) {
    step->parts[step->part_count] = part;
    return &step->parts[step->part_count++];
}

static bool can_read(const avro_schema *schema, const df_type *type) {
    switch (schema->kind) {
    case AVRO_BOOLEAN: return type->kind == DF_BOOL;
    case AVRO_INT:
    case AVRO_LONG: return df_whole_can_be(schema->measure, type);
    case AVRO_FLOAT:
    case AVRO_DOUBLE: return type->kind == DF_FLOAT;
    case AVRO_STRING: return df_string_can_be(type);
    case AVRO_ENUM: return type->kind == DF_STRING;
    case AVRO_BYTES:
    case AVRO_FIXED:
        if (schema->meaning == AVRO_DECIMAL) return df_decimal_can_be(type) || type->kind == DF_BYTES;
        return schema->meaning == AVRO_DURATION ? type->kind == DF_DURATION || type->kind == DF_BYTES
                                                : df_is_text(type);
    case AVRO_RECORD: return type->kind == DF_RECORD;
    case AVRO_ARRAY: return type->kind == DF_LIST || (type->kind == DF_MAP && schema->item->kind == AVRO_RECORD);
    case AVRO_MAP: return type->kind == DF_MAP && df_string_can_be(type->item->fields[0].type);
    default: return false;
    }
}

/* Of the pairs that can be read, those that lose nothing the other way. */
static bool can_write(const avro_schema *schema, const df_type *type) {
    bool is_whole = schema->kind == AVRO_INT || schema->kind == AVRO_LONG;
    if (!can_read(schema, type)) return false;
    if (type->kind == DF_FLOAT) return !is_whole && schema->meaning != AVRO_DECIMAL;
    if (type->kind == DF_BYTES) return schema->kind != AVRO_STRING;
    return type->kind != DF_DECIMAL || !is_whole;
}

static bool fail_mismatch(Planner *planner, const avro_step *step) {
    df_arena *arena = planner->reading->arena;
    return df_reading_fail(planner->reading, "the schema has %s, which cannot be %s %s",
                           df_avro_phrase(arena, step->schema), planner->is_writing ? "written from" : "read as",
                           df_type_phrase(arena, step->type));
}

/* The part of the job's own schema that stands for a written one. */
static const avro_schema *counterpart(const avro_schema *own, const avro_schema *written) {
    for (size_t i = 0; own && own->kind == AVRO_UNION && i < own->member_count; i++)
        if (own->members[i].schema->kind == written->kind) return own->members[i].schema;
    return own && own->kind == written->kind ? own : NULL;
}

/* A branch that does not fit makes only the records that take it unreadable. */
static bool plan_reading_union(Planner *planner, avro_step *step, const avro_schema *own) {
    if (!add_parts(planner, step, step->schema->member_count)) return false;
    bool has_fit = false, has_misfit = false;
    for (size_t i = 0; i < step->schema->member_count; i++) {
        avro_step *branch = add_part(step, (avro_step){.schema = step->schema->members[i].schema, .type = step->type});
        if (branch->schema->kind == AVRO_NULL) continue;
        if (plan(planner, branch, own)) {
            has_fit = true;
            continue;
        }
        if (planner->step_count > AVRO_MAX_PLAN_STEPS) return false;
        *branch = (avro_step){AVRO_REFUSE, .refusal = df_reading_reason(planner->reading)};
        has_misfit = true;
    }
    return has_fit || !has_misfit;
}

/* The first branch that can hold the type, though a string only if nothing else can. */
static bool plan_writing_union(Planner *planner, avro_step *step) {
    const avro_schema *schema = step->schema;
    const df_type *type = df_without_optional(step->type);
    if (!add_parts(planner, step, 1)) return false;
    step->null_branch = -1;
    for (size_t i = 0; i < schema->member_count; i++)
        if (schema->members[i].schema->kind == AVRO_NULL) step->null_branch = (int64_t)i;
    fail_mismatch(planner, step);
    for (size_t turn = 0; turn < 2 * schema->member_count; turn++) {
        step->branch = (int64_t)(turn % schema->member_count);
        *step->parts = (avro_step){.schema = schema->members[step->branch].schema, .type = type};
        bool is_last_resort = step->parts->schema->kind == AVRO_STRING && type->kind != DF_STRING;
        if (is_last_resort != (turn >= schema->member_count) || step->parts->schema->kind == AVRO_NULL) continue;
        if (plan(planner, step->parts, NULL)) return true;
    }
    return false;
}

static const avro_member *written_field(df_arena *arena, const avro_schema *written, const avro_member *own,
                                        df_str name) {
    const avro_member *member = df_avro_member(written, name);
    df_json_cursor aliases = df_json_items(own ? own->aliases : DF_STR(""));
    for (df_str alias; !member && df_json_next_item(&aliases, &alias);)
        if (df_json_opens(alias, '"') && df_json_unquote(arena, alias, &name)) member = df_avro_member(written, name);
    return member;
}

static bool fail_absent(Planner *planner, const avro_schema *record, const df_field *field) {
    df_nearest nearest = df_nearest_to(field->name.data, field->name.size);
    for (size_t i = 0; i < record->member_count; i++)
        df_nearest_offer(&nearest, record->members[i].name.data, record->members[i].name.size);
    if (nearest.best)
        return df_reading_fail(planner->reading, "the schema has no such field; did you mean %s?",
                               df_excerpt(planner->reading->arena, (df_str){nearest.best, nearest.best_size}));
    return df_reading_fail(planner->reading, "the schema has no such field%s",
                           planner->is_writing ? "" : "; add `?` to its type if it may be missing");
}

static bool plan_absent(Planner *planner, avro_step *record, const df_field *field, const avro_member *own) {
    bool has_default = own && own->fallback.size;
    if (planner->is_writing || (!has_default && field->type->kind != DF_OPTIONAL))
        return fail_absent(planner, record->schema, field);
    avro_step *step = add_part(
        record, (avro_step){AVRO_FALLBACK, .name = field->name, .offset = field->offset, .fallback = DF_STR("")});
    if (!add_parts(planner, step, 1)) return false;
    add_part(step, (avro_step){.schema = has_default ? own->schema : &null_schema, .type = field->type});
    return !has_default ||
           (df_avro_encode_default(planner->reading, own, &step->fallback) && plan(planner, step->parts, NULL));
}

static bool plan_field(Planner *planner, avro_step *record, const df_field *field, const avro_schema *own_record) {
    const avro_member *own = own_record ? df_avro_member(own_record, field->name) : NULL;
    const avro_member *member = written_field(planner->reading->arena, record->schema, own, field->name);
    if (!member) return plan_absent(planner, record, field, own);
    avro_step *step = &record->parts[member - record->schema->members];
    if (step->action != AVRO_SKIP) return df_reading_fail(planner->reading, "its alias is the name of another field");
    *step = (avro_step){.schema = member->schema, .type = field->type, .name = field->name, .offset = field->offset};
    return plan(planner, step, own ? own->schema : NULL);
}

/* A field that the row lacks is written as its default, or else as null. */
static bool plan_unwritten(Planner *planner, avro_step *step, avro_member member) {
    for (size_t i = 0; !member.fallback.size && member.schema->kind == AVRO_UNION && i < member.schema->member_count;
         i++)
        if (member.schema->members[i].schema->kind == AVRO_NULL) member.fallback = DF_STR("null");
    step->action = AVRO_FALLBACK;
    if (member.fallback.size) return df_avro_encode_default(planner->reading, &member, &step->fallback);
    return df_reading_fail(planner->reading, "the rows lack it, and the schema gives it no default");
}

static bool plan_record(Planner *planner, avro_step *step, const df_type *type, const avro_schema *own) {
    const avro_schema *schema = step->schema;
    if (!add_parts(planner, step, schema->member_count + type->field_count)) return false;
    for (size_t i = 0; i < schema->member_count; i++)
        add_part(step, (avro_step){AVRO_SKIP, schema->members[i].schema, .name = schema->members[i].name});
    for (const df_field *field = type->fields; field != type->fields + type->field_count; field++)
        if (!plan_field(planner, step, field, own)) return df_reading_in_field(planner->reading, field->name);
    for (size_t i = 0; planner->is_writing && i < schema->member_count; i++)
        if (step->parts[i].action == AVRO_SKIP && !plan_unwritten(planner, &step->parts[i], schema->members[i]))
            return df_reading_in_field(planner->reading, schema->members[i].name);
    return true;
}

static bool plan(Planner *planner, avro_step *step, const avro_schema *own) {
    const avro_schema *schema = step->schema;
    const df_type *type = df_without_optional(step->type);
    if (schema->kind == AVRO_UNION)
        return planner->is_writing ? plan_writing_union(planner, step) : plan_reading_union(planner, step, own);
    if (schema->kind == AVRO_NULL && step->type->kind == DF_OPTIONAL && !planner->is_writing) return true;
    if (!(planner->is_writing ? can_write : can_read)(schema, type)) return fail_mismatch(planner, step);
    own = counterpart(own, schema);
    if (schema->kind == AVRO_RECORD) return plan_record(planner, step, type, own);
    if (!schema->item) return true;
    avro_step item = {.schema = schema->item,
                      .type = schema->kind == AVRO_MAP ? type->item->fields[1].type : type->item};
    return add_parts(planner, step, 1) && plan(planner, add_part(step, item), own ? own->item : NULL);
}

static const avro_step *plan_row(Planner planner, const avro_schema *schema, const avro_schema *own,
                                 const df_type *row) {
    avro_step *step = DF_NEW(planner.reading->arena, avro_step);
    *step = (avro_step){.schema = schema, .type = row};
    return plan(&planner, step, own) ? step : NULL;
}

const avro_step *df_avro_plan_reading(df_reading *reading, const avro_schema *written, const avro_schema *own,
                                      const df_type *row) {
    return plan_row((Planner){.reading = reading}, written, own, row);
}

const avro_step *df_avro_plan_writing(df_reading *reading, const avro_schema *schema, const df_type *row) {
    return plan_row((Planner){.reading = reading, .is_writing = true}, schema, NULL, row);
}
