/* Parquet: the type comes from the schema in the file's footer. */
#include "compiler/infer/proposal.h"
#include "runtime/formats/parquet/footer.h"

/* These give NULL for what no type can read. */
static Shape *value_shape(df_arena *arena, const parquet_node *node, int depth);

static df_kind leaf_kind(const parquet_node *leaf) {
    if (leaf->measure.nanoseconds) return leaf->measure.kind;
    switch (leaf->logical) {
    case PARQUET_DECIMAL: return DF_DECIMAL;
    case PARQUET_JSON: return DF_JSON;
    case PARQUET_FLOAT16: return DF_FLOAT;
    case PARQUET_INTERVAL: return DF_DURATION;
    case PARQUET_STRING:
    case PARQUET_ENUM:
    case PARQUET_UUID:
    case PARQUET_NULL: return DF_STRING;
    default: break;
    }
    switch (leaf->physical) {
    case PARQUET_BOOLEAN: return DF_BOOL;
    case PARQUET_INT32: return DF_INT;
    case PARQUET_INT64: return leaf->is_unsigned ? DF_DECIMAL : DF_INT;
    case PARQUET_INT96: return DF_TIMESTAMP;
    case PARQUET_FLOAT:
    case PARQUET_DOUBLE: return DF_FLOAT;
    default: return DF_BYTES;
    }
}

static Shape *leaf_shape(df_arena *arena, const parquet_node *leaf) {
    Shape *shape = shape_new(arena, leaf_kind(leaf));
    if (leaf->logical == PARQUET_DECIMAL)
        shape->scale = leaf->scale;
    else if (shape->kind == DF_DECIMAL)
        shape->note = "Unsigned, so it may not fit an `int`.";
    else if (leaf->logical == PARQUET_NULL)
        shape->note = "Guess: the schema allows only null.";
    parquet_conversion conversion;
    return df_parquet_choose_conversion(leaf, &(df_type){shape->kind, .scale = shape->scale}, &conversion) ? shape
                                                                                                           : NULL;
}

static Shape *record_shape(df_arena *arena, const parquet_node *group, int depth) {
    Shape *record = shape_new(arena, DF_RECORD);
    for (const parquet_node *child = group->children; child; child = child->next) {
        Shape *shape = value_shape(arena, child, depth + 1);
        if (shape)
            vec_push(arena, &record->members, (Member){child->name, shape});
        else
            shape_omit(arena, record, child->name, "which no type can read");
    }
    shape_simplify_names(arena, record);
    shape_keep_nameable(arena, record);
    return record->members.count ? record : NULL;
}

static Shape *list_of(df_arena *arena, Shape *item) {
    if (!item) return NULL;
    Shape *list = shape_new(arena, DF_LIST);
    list->item = item;
    return list;
}

/* Of one occurrence of the node, even if it is repeated. */
static Shape *single_shape(df_arena *arena, const parquet_node *node, int depth) {
    if (depth > MOST_SHAPE_DEPTH || node->logical == PARQUET_VARIANT) return NULL;
    const parquet_node *item = df_parquet_item_of(node);
    Shape *shape = node->physical != PARQUET_GROUP ? leaf_shape(arena, node)
                   : item                          ? list_of(arena, single_shape(arena, item, depth + 1))
                                                   : record_shape(arena, node, depth);
    if (!shape) return NULL;
    shape->is_optional = node->occurrence == PARQUET_OPTIONAL;
    if (item && node->logical == PARQUET_MAP && item->child_count == 2 && shape->item->members.count == 2) {
        Member *entry = shape->item->members.items;
        df_kind key = entry[0].shape->kind;
        if (key == DF_STRING || key == DF_INT) shape->kind = DF_MAP; /* With other keys, it stays a list of entries. */
    }
    return shape;
}

static Shape *value_shape(df_arena *arena, const parquet_node *node, int depth) {
    Shape *shape = single_shape(arena, node, depth);
    return node->occurrence == PARQUET_REPEATED ? list_of(arena, shape) : shape;
}

bool propose_parquet(Proposal *proposal, Sample *sample) {
    df_random_input input = sample_random_input(sample);
    parquet_schema schema;
    if (!df_parquet_read_file_schema(proposal->arena, &input, &schema, proposal->status)) return false;
    proposal->row = record_shape(proposal->arena, schema.root, 0);
    return proposal->row || df_fail(proposal->status, DF_BAD_DATA, "%s has no column that can be read", input.name);
}
