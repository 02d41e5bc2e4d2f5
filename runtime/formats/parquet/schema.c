#include "runtime/formats/parquet/schema.h"

#include <dflow/strings.h>

enum { INT96_BYTES = 12 };

typedef struct Parser {
    df_arena *arena;
    thrift_reader *reader;
    size_t elements_left;
    df_buffer leaves;
} Parser;

static void set_time(parquet_node *node, parquet_logical logical, int64_t nanoseconds) {
    node->logical = logical;
    node->measure = (df_measure){logical == PARQUET_TIME ? DF_DURATION : DF_TIMESTAMP, nanoseconds};
}

static void read_unit(thrift_reader *reader, parquet_node *node) {
    static const int64_t units[] = {
        [UNIT_MILLIS] = DF_IN_MILLIS, [UNIT_MICROS] = DF_IN_MICROS, [UNIT_NANOS] = DF_IN_NANOS};
    THRIFT_EACH_FIELD (unit, reader) {
        if (unit.id >= UNIT_MILLIS && unit.id <= UNIT_NANOS) set_time(node, node->logical, units[unit.id]);
        df_thrift_skip(reader, unit);
    }
}

static void read_logical_details(thrift_reader *reader, parquet_node *node) {
    bool is_time = node->logical == PARQUET_TIME || node->logical == PARQUET_TIMESTAMP;
    THRIFT_EACH_FIELD (field, reader) {
        if (node->logical == PARQUET_DECIMAL && field.id == DECIMAL_SCALE)
            node->scale = (int)df_thrift_int(reader, field);
        else if (node->logical == PARQUET_INTEGER && field.id == INTEGER_IS_SIGNED)
            node->is_unsigned = !df_thrift_bool(reader, field);
        else if (is_time && field.id == TIME_UNIT && df_thrift_enter(reader, field))
            read_unit(reader, node);
        else
            df_thrift_skip(reader, field);
    }
    reader->has_failed |= is_time && !node->measure.nanoseconds;
}

/* One that is newer than this reader leaves the values as they are stored. */
static void read_logical(thrift_reader *reader, parquet_node *node) {
    THRIFT_EACH_FIELD (field, reader) {
        node->logical = field.id > 0 && field.id <= PARQUET_VARIANT ? (parquet_logical)field.id : PARQUET_BARE;
        if (df_thrift_enter(reader, field)) read_logical_details(reader, node);
    }
}

static void take_converted(parquet_node *node, int64_t converted) {
    switch (converted) {
    case CONVERTED_UTF8:
    case CONVERTED_ENUM:
    case CONVERTED_JSON: node->logical = PARQUET_STRING; break;
    case CONVERTED_MAP:
    case CONVERTED_MAP_KEY_VALUE: node->logical = PARQUET_MAP; break;
    case CONVERTED_LIST: node->logical = PARQUET_LIST; break;
    case CONVERTED_DECIMAL: node->logical = PARQUET_DECIMAL; break;
    case CONVERTED_DATE: node->logical = PARQUET_DATE; break;
    case CONVERTED_TIME_MILLIS: set_time(node, PARQUET_TIME, DF_IN_MILLIS); break;
    case CONVERTED_TIME_MICROS: set_time(node, PARQUET_TIME, DF_IN_MICROS); break;
    case CONVERTED_TIMESTAMP_MILLIS: set_time(node, PARQUET_TIMESTAMP, DF_IN_MILLIS); break;
    case CONVERTED_TIMESTAMP_MICROS: set_time(node, PARQUET_TIMESTAMP, DF_IN_MICROS); break;
    case CONVERTED_UINT_8 ... CONVERTED_UINT_64: node->is_unsigned = true; break;
    case CONVERTED_INTERVAL: node->logical = PARQUET_INTERVAL; break;
    default: break;
    }
}

static bool read_element(thrift_reader *reader, parquet_node *node) {
    static const size_t widths[PARQUET_FIXED] = {[PARQUET_INT32] = sizeof(int32_t),
                                                 [PARQUET_INT64] = sizeof(int64_t),
                                                 [PARQUET_INT96] = INT96_BYTES,
                                                 [PARQUET_FLOAT] = sizeof(float),
                                                 [PARQUET_DOUBLE] = sizeof(double)};
    int64_t physical = PARQUET_GROUP, length = 0, occurrence = PARQUET_REQUIRED, children = 0, converted = -1;
    THRIFT_EACH_FIELD (field, reader) {
        switch (field.id) {
        case ELEMENT_TYPE: physical = df_thrift_int(reader, field); break;
        case ELEMENT_LENGTH: length = df_thrift_int(reader, field); break;
        case ELEMENT_OCCURRENCE: occurrence = df_thrift_int(reader, field); break;
        case ELEMENT_NAME: node->name = df_thrift_binary(reader, field); break;
        case ELEMENT_CHILDREN: children = df_thrift_int(reader, field); break;
        case ELEMENT_CONVERTED: converted = df_thrift_int(reader, field); break;
        case ELEMENT_SCALE: node->scale = (int)df_thrift_int(reader, field); break;
        case ELEMENT_LOGICAL:
            if (df_thrift_enter(reader, field)) read_logical(reader, node);
            break;
        default: df_thrift_skip(reader, field);
        }
    }
    if (reader->has_failed || !node->name.data || physical < PARQUET_GROUP || physical > PARQUET_FIXED ||
        occurrence < PARQUET_REQUIRED || occurrence > PARQUET_REPEATED || children < 0 ||
        (physical == PARQUET_FIXED && (length < 1 || length > INT32_MAX)))
        return false;
    node->physical = children ? PARQUET_GROUP : (parquet_physical)physical;
    node->occurrence = (parquet_occurrence)occurrence;
    node->child_count = (size_t)children;
    if (node->physical != PARQUET_GROUP) node->width = physical == PARQUET_FIXED ? (size_t)length : widths[physical];
    if (!node->logical) take_converted(node, converted);
    if (node->logical == PARQUET_DATE) set_time(node, PARQUET_DATE, DF_IN_DAYS);
    return true;
}

/* NULL if it is damaged. */
static parquet_node *read_node(Parser *parser, const parquet_node *parent, int depth) {
    parquet_node *node = DF_NEW(parser->arena, parquet_node);
    if (!parser->elements_left-- || depth > PARQUET_MOST_DEPTH || !read_element(parser->reader, node)) return NULL;
    node->name = df_str_keep(parser->arena, node->name);
    node->leaf = parser->leaves.size / sizeof node;
    if (parent) {
        node->definition = parent->definition + (node->occurrence != PARQUET_REQUIRED);
        node->repetition = parent->repetition + (node->occurrence == PARQUET_REPEATED);
    }
    if (node->physical != PARQUET_GROUP) df_buffer_append(&parser->leaves, &node, sizeof node);
    const parquet_node **link = &node->children;
    for (size_t i = 0; i < node->child_count; i++) {
        parquet_node *child = read_node(parser, node, depth + 1);
        if (!child) return NULL;
        *link = child;
        link = &child->next;
    }
    return node;
}

bool df_parquet_read_schema(df_arena *arena, thrift_reader *reader, thrift_field field, parquet_schema *schema) {
    Parser parser = {arena, reader, .elements_left = df_thrift_structs(reader, field)};
    schema->root = read_node(&parser, NULL, 0);
    schema->leaf_count = parser.leaves.size / sizeof(parquet_node *);
    schema->leaves = DF_NEW_ARRAY(arena, parquet_node *, schema->leaf_count);
    for (size_t i = 0; i < schema->leaf_count; i++) schema->leaves[i] = ((parquet_node **)parser.leaves.data)[i];
    df_buffer_free(&parser.leaves);
    return schema->root && schema->root->physical == PARQUET_GROUP && !parser.elements_left;
}

const char *df_parquet_node_phrase(const parquet_node *node) {
    static const char *const logical[PARQUET_VARIANT + 1] = {[PARQUET_STRING] = "a string",
                                                             [PARQUET_MAP] = "a map",
                                                             [PARQUET_LIST] = "a list",
                                                             [PARQUET_ENUM] = "an enum",
                                                             [PARQUET_DECIMAL] = "a decimal",
                                                             [PARQUET_DATE] = "a date",
                                                             [PARQUET_TIME] = "a time of day",
                                                             [PARQUET_TIMESTAMP] = "a timestamp",
                                                             [PARQUET_INTERVAL] = "an interval",
                                                             [PARQUET_JSON] = "JSON",
                                                             [PARQUET_BSON] = "BSON",
                                                             [PARQUET_UUID] = "a UUID",
                                                             [PARQUET_FLOAT16] = "a float",
                                                             [PARQUET_VARIANT] = "a variant"};
    static const char *const physical[] = {"a boolean", "an integer", "an integer", "a timestamp",
                                           "a float",   "a float",    "bytes",      "bytes"};
    if (logical[node->logical]) return logical[node->logical];
    if (node->measure.nanoseconds) return "a duration";
    return node->physical == PARQUET_GROUP ? "a record" : physical[node->physical];
}
