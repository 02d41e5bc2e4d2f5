#include "runtime/formats/parquet/shape.h"

#include <string.h>

#include <dflow/decimal.h>
#include <dflow/strings.h>

typedef struct Builder {
    df_reading *writing;
    parquet_layout *layout;
    df_buffer elements;
    df_str path[PARQUET_MOST_DEPTH];
} Builder;

/* How far down the schema a node is. */
typedef struct Depth {
    size_t nodes;
    uint8_t definition, repetition;
} Depth;

typedef struct Element {
    parquet_physical physical;
    parquet_logical logical;
    int converted;
    size_t width, child_count;
    int scale;
} Element;

enum { UNCONVERTED = -1 };

static const Element scalars[] = {
    [DF_BOOL] = {PARQUET_BOOLEAN, PARQUET_BARE, UNCONVERTED, .width = sizeof(bool)},
    [DF_INT] = {PARQUET_INT64, PARQUET_BARE, UNCONVERTED, .width = sizeof(int64_t)},
    [DF_FLOAT] = {PARQUET_DOUBLE, PARQUET_BARE, UNCONVERTED, .width = sizeof(double)},
    [DF_DECIMAL] = {PARQUET_FIXED, PARQUET_DECIMAL, CONVERTED_DECIMAL, .width = sizeof(df_decimal)},
    [DF_STRING] = {PARQUET_BYTE_ARRAY, PARQUET_STRING, .converted = CONVERTED_UTF8},
    [DF_BYTES] = {PARQUET_BYTE_ARRAY, PARQUET_BARE, .converted = UNCONVERTED},
    [DF_TIMESTAMP] = {PARQUET_INT64, PARQUET_TIMESTAMP, CONVERTED_TIMESTAMP_MICROS, .width = sizeof(int64_t)},
    [DF_DURATION] = {PARQUET_INT64, PARQUET_BARE, UNCONVERTED, .width = sizeof(int64_t)},
    [DF_JSON] = {PARQUET_BYTE_ARRAY, PARQUET_JSON, .converted = CONVERTED_JSON},
};

static Element group_of(size_t child_count) {
    return (Element){PARQUET_GROUP, PARQUET_BARE, UNCONVERTED, .child_count = child_count};
}

static void put_logical(thrift_writer *writer, Element element) {
    df_thrift_begin(writer, ELEMENT_LOGICAL);
    df_thrift_begin(writer, (int)element.logical);
    if (element.logical == PARQUET_DECIMAL) {
        df_thrift_put_i32(writer, DECIMAL_SCALE, element.scale);
        df_thrift_put_i32(writer, DECIMAL_PRECISION, DF_DECIMAL_DIGITS);
    } else if (element.logical == PARQUET_TIMESTAMP) {
        df_thrift_put_bool(writer, TIME_IS_UTC, true);
        df_thrift_begin(writer, TIME_UNIT);
        df_thrift_put_empty(writer, UNIT_MICROS);
        df_thrift_end(writer);
    }
    df_thrift_end(writer);
    df_thrift_end(writer);
}

static void put_element(Builder *builder, df_str name, parquet_occurrence occurrence, Element element) {
    thrift_writer writer = {.bytes = &builder->elements};
    if (element.physical != PARQUET_GROUP) df_thrift_put_i32(&writer, ELEMENT_TYPE, element.physical);
    if (element.physical == PARQUET_FIXED) df_thrift_put_i32(&writer, ELEMENT_LENGTH, (int64_t)element.width);
    if (builder->layout->element_count++) df_thrift_put_i32(&writer, ELEMENT_OCCURRENCE, occurrence);
    df_thrift_put_binary(&writer, ELEMENT_NAME, name);
    if (element.child_count) df_thrift_put_i32(&writer, ELEMENT_CHILDREN, (int64_t)element.child_count);
    if (element.converted != UNCONVERTED) df_thrift_put_i32(&writer, ELEMENT_CONVERTED, element.converted);
    if (element.logical == PARQUET_DECIMAL) {
        df_thrift_put_i32(&writer, ELEMENT_SCALE, element.scale);
        df_thrift_put_i32(&writer, ELEMENT_PRECISION, DF_DECIMAL_DIGITS);
    }
    if (element.logical) put_logical(&writer, element);
    df_thrift_end(&writer);
}

static Depth add_node(Builder *builder, Depth depth, df_str name, parquet_occurrence occurrence, Element element) {
    put_element(builder, name, occurrence, element);
    builder->path[depth.nodes] = name;
    return (Depth){depth.nodes + 1, depth.definition + (occurrence != PARQUET_REQUIRED),
                   depth.repetition + (occurrence == PARQUET_REPEATED)};
}

static void add_target(Builder *builder, Depth depth, df_kind kind) {
    static const df_type target_type = {DF_RECORD, .size = sizeof(parquet_target)};
    df_arena *arena = builder->writing->arena;
    df_str *path = memcpy(DF_NEW_ARRAY(arena, df_str, depth.nodes), builder->path, depth.nodes * sizeof *path);
    *(parquet_target *)df_list_push(arena, &builder->layout->targets, &target_type) = (parquet_target){
        kind, scalars[kind].physical, scalars[kind].width, depth.definition, depth.repetition, path, depth.nodes};
    builder->layout->has_durations |= kind == DF_DURATION;
}

static bool add_value(Builder *builder, Depth depth, df_str name, const df_type *type, parquet_shape *shape);

static bool add_fields(Builder *builder, Depth depth, const df_type *record, parquet_shape *shape) {
    shape->type = record;
    shape->parts = DF_NEW_ARRAY(builder->writing->arena, parquet_shape, record->field_count);
    for (size_t i = 0; i < record->field_count; i++)
        if (!add_value(builder, depth, record->fields[i].name, record->fields[i].type, &shape->parts[i]))
            return df_reading_in_field(builder->writing, record->fields[i].name);
    return record->field_count || df_reading_fail(builder->writing, "a record must have a field");
}

static bool add_items(Builder *builder, Depth depth, parquet_shape *shape) {
    bool is_map = df_parquet_is_written_as_map(shape->type);
    shape->parts = DF_NEW(builder->writing->arena, parquet_shape);
    depth =
        add_node(builder, depth, is_map ? DF_STR("key_value") : DF_STR("list"), PARQUET_REPEATED, group_of(1 + is_map));
    shape->repetition = depth.repetition;
    return is_map ? add_fields(builder, depth, shape->type->item, shape->parts)
                  : add_value(builder, depth, DF_STR("element"), shape->type->item, shape->parts);
}

static Element element_for(const df_type *type) {
    if (type->kind == DF_RECORD) return group_of(type->field_count);
    if (df_parquet_is_written_as_map(type))
        return (Element){PARQUET_GROUP, PARQUET_MAP, CONVERTED_MAP, .child_count = 1};
    if (type->kind > DF_JSON) return (Element){PARQUET_GROUP, PARQUET_LIST, CONVERTED_LIST, .child_count = 1};
    Element element = scalars[type->kind];
    element.scale = type->scale;
    return element;
}

static bool add_value(Builder *builder, Depth depth, df_str name, const df_type *type, parquet_shape *shape) {
    if (depth.nodes + 2 > PARQUET_MOST_DEPTH) return df_reading_fail(builder->writing, "it is nested too deeply");
    bool is_optional = type->kind == DF_OPTIONAL, is_added = true;
    type = df_without_optional(type);
    depth = add_node(builder, depth, name, is_optional ? PARQUET_OPTIONAL : PARQUET_REQUIRED, element_for(type));
    *shape =
        (parquet_shape){type, is_optional, depth.definition, .first_column = (size_t)builder->layout->targets.count};
    if (type->kind <= DF_JSON)
        add_target(builder, depth, type->kind);
    else
        is_added = type->kind == DF_RECORD ? add_fields(builder, depth, type, shape) : add_items(builder, depth, shape);
    shape->end_column = (size_t)builder->layout->targets.count;
    return is_added;
}

bool df_parquet_lay_out(df_reading *writing, const df_type *row, parquet_layout *layout) {
    *layout = (parquet_layout){0};
    Builder builder = {writing, .layout = layout};
    put_element(&builder, DF_STR("schema"), PARQUET_REQUIRED, group_of(row->field_count));
    bool is_laid_out = add_fields(&builder, (Depth){0}, row, &layout->row);
    layout->elements = df_str_keep(writing->arena, (df_str){builder.elements.data, builder.elements.size});
    df_buffer_free(&builder.elements);
    return is_laid_out;
}
