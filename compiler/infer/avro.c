/* Avro: the type comes from the schema in the file's header. */
#include <dflow/decimal.h>
#include <dflow/strings.h>

#include "compiler/infer/proposal.h"
#include "runtime/formats/avro/avro.h"
#include "runtime/formats/style.h"

/* A named record is spelled out wherever it is used, so a small schema can stand for a vast type. */
enum { MOST_SHAPES = 20000 };

typedef struct Walk {
    df_arena *arena;
    const avro_schema *around[MOST_SHAPE_DEPTH];
    size_t depth, shape_count;
    const char *refusal; /* Why the last NULL was returned. */
} Walk;

static Shape *schema_shape(Walk *walk, const avro_schema *schema);

static Shape *refuse(Walk *walk, const char *reason) {
    walk->refusal = reason;
    return NULL;
}

static Shape *record_shape(Walk *walk, const avro_schema *schema) {
    Shape *record = shape_new(walk->arena, DF_RECORD);
    for (const avro_member *field = schema->members; field != schema->members + schema->member_count; field++) {
        Shape *shape = schema_shape(walk, field->schema);
        if (shape)
            vec_push(walk->arena, &record->members, (Member){field->name, shape});
        else
            shape_omit(walk->arena, record, field->name, walk->refusal);
    }
    shape_keep_nameable(walk->arena, record);
    return record->members.count ? record : refuse(walk, "which has no field that can be read");
}

static bool is_number(const Shape *shape) { return shape->kind == DF_INT || shape->kind == DF_FLOAT; }

static Shape *union_shape(Walk *walk, const avro_schema *schema) {
    Shape *common = NULL;
    bool has_null = false;
    for (size_t i = 0; i < schema->member_count; i++) {
        if (schema->members[i].schema->kind == AVRO_NULL) {
            has_null = true;
            continue;
        }
        Shape *branch = schema_shape(walk, schema->members[i].schema);
        if (!branch) return NULL;
        if (!common)
            common = branch;
        else if (common->kind != branch->kind && is_number(common) && is_number(branch))
            common = shape_noted(walk->arena, DF_FLOAT, "A union of whole numbers and floats.");
        else if (common->kind != branch->kind || common->scale != branch->scale || common->kind > DF_JSON)
            return refuse(walk, "a union that no one type can hold");
    }
    if (!common) common = shape_noted(walk->arena, DF_STRING, "Guess: the schema allows only null.");
    common->is_optional = has_null;
    return common;
}

static Shape *bytes_shape(Walk *walk, const avro_schema *schema) {
    static const df_kind kinds[] = {
        [AVRO_PLAIN] = DF_BYTES, [AVRO_DECIMAL] = DF_DECIMAL, [AVRO_UUID] = DF_STRING, [AVRO_DURATION] = DF_DURATION};
    Shape *shape = shape_new(walk->arena, kinds[schema->meaning]);
    if (shape->kind == DF_DECIMAL) shape->scale = schema->scale;
    return shape->scale <= DF_DECIMAL_DIGITS ? shape : refuse(walk, "a decimal of too many digits");
}

static Shape *collection_shape(Walk *walk, const avro_schema *schema) {
    Shape *item = schema_shape(walk, schema->item);
    if (!item) return NULL;
    if (schema->kind == AVRO_MAP) return shape_map(walk->arena, shape_new(walk->arena, DF_STRING), item);
    Shape *list = shape_new(walk->arena, DF_LIST);
    list->item = item;
    return list;
}

static Shape *shape_by_kind(Walk *walk, const avro_schema *schema) {
    df_arena *arena = walk->arena;
    switch (schema->kind) {
    case AVRO_NULL:
        return union_shape(walk, &(avro_schema){.members = &(avro_member){.schema = schema}, .member_count = 1});
    case AVRO_BOOLEAN: return shape_new(arena, DF_BOOL);
    case AVRO_INT:
    case AVRO_LONG: return shape_new(arena, schema->measure.nanoseconds ? schema->measure.kind : DF_INT);
    case AVRO_FLOAT:
    case AVRO_DOUBLE: return shape_new(arena, DF_FLOAT);
    case AVRO_STRING:
    case AVRO_ENUM: return shape_new(arena, DF_STRING);
    case AVRO_BYTES:
    case AVRO_FIXED: return bytes_shape(walk, schema);
    case AVRO_RECORD: return record_shape(walk, schema);
    case AVRO_UNION: return union_shape(walk, schema);
    default: return collection_shape(walk, schema);
    }
}

static Shape *schema_shape(Walk *walk, const avro_schema *schema) {
    for (size_t i = 0; i < walk->depth; i++)
        if (walk->around[i] == schema) return refuse(walk, "which contains itself");
    if (walk->depth == MOST_SHAPE_DEPTH) return refuse(walk, "which is nested too deeply");
    if (++walk->shape_count > MOST_SHAPES) return refuse(walk, "because the type is too large already");
    walk->around[walk->depth++] = schema;
    Shape *shape = shape_by_kind(walk, schema);
    walk->depth--;
    return shape;
}

bool propose_avro(Proposal *proposal, Sample *sample) {
    const char *name = sample->stored.name;
    df_str text;
    if (!df_avro_find_schema(sample->text, &text))
        return df_fail(proposal->status, DF_BAD_DATA, "%s: the header of the Avro file is damaged or cut short", name);
    df_reading reading = {.style = &df_plain_style, .arena = proposal->arena};
    const avro_schema *schema = df_avro_parse(&reading, &text, 1);
    if (!schema)
        return df_fail(proposal->status, DF_BAD_DATA, "%s: the file's schema is invalid: %s", name,
                       df_reading_reason(&reading));
    proposal->row = schema_shape(&(Walk){.arena = proposal->arena}, schema);
    if (!proposal->row || proposal->row->kind != DF_RECORD)
        return df_fail(proposal->status, DF_BAD_DATA, "%s does not hold records with a field that can be read", name);
    proposal->row->is_optional = false;
    return true;
}
