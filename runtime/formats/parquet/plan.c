#include "runtime/formats/parquet/plan.h"

#include <string.h>

#include <dflow/strings.h>

#include "runtime/formats/column_names.h"
#include "runtime/formats/parquet/folders.h"

typedef struct Planner {
    df_reading *reading;
    const parquet_schema *schema;
    const char *file_path;
    parquet_plan *plan;
    df_buffer columns;
} Planner;

static bool plan_value(Planner *planner, const parquet_node *node, const char *path, parquet_step *step);

static parquet_column *add_column(Planner *planner, const parquet_node *leaf, const char *path) {
    parquet_plan *plan = planner->plan;
    parquet_column *column = DF_NEW(planner->reading->arena, parquet_column);
    *column = (parquet_column){plan->column_count++, path, .leaf = leaf};
    df_buffer_append(&planner->columns, &column, sizeof column);
    plan->of_leaf[leaf->leaf] = column;
    return column;
}

static bool mismatch(Planner *planner, const char *found, const df_type *type, const char *advice) {
    return df_reading_fail(planner->reading, "the file has %s, which cannot be read as %s%s", found,
                           df_type_phrase(planner->reading->arena, type), advice);
}

static bool plan_leaf(Planner *planner, const parquet_node *leaf, const char *path, parquet_step *step) {
    const df_type *type = df_without_optional(step->type);
    parquet_column *column = add_column(planner, leaf, path);
    column->type = step->type;
    step->kind = STEP_LEAF;
    if (df_parquet_choose_conversion(leaf, type, &column->conversion)) return true;
    bool lacks_unit = type->kind == DF_DURATION && leaf->physical == PARQUET_INT64 && !leaf->measure.nanoseconds;
    return mismatch(planner, df_parquet_node_phrase(leaf), type,
                    lacks_unit ? "; it does not say what unit that is in, so declare an `int` and multiply" : "");
}

/* The children of a group, and which of them each field of a record takes. */
typedef struct Children {
    const parquet_node **nodes;
    df_names names;
    uint32_t *of_field; /* Or DF_NO_COLUMN. */
} Children;

/* The key and value of a map go by their places. */
static bool match_children(df_reading *reading, const parquet_node *group, const df_type *record, bool is_entry,
                           Children *children) {
    df_arena *arena = reading->arena;
    df_str *names = DF_NEW_ARRAY(arena, df_str, group->child_count);
    df_str *fields = DF_NEW_ARRAY(arena, df_str, record->field_count);
    *children = (Children){DF_NEW_ARRAY(arena, const parquet_node *, group->child_count), .names.names = names};
    for (const parquet_node *child = group->children; child; child = child->next) {
        uint32_t place = children->names.count++;
        children->nodes[place] = child;
        names[place] = is_entry ? record->fields[place].name : child->name;
    }
    for (size_t i = 0; i < record->field_count; i++) fields[i] = record->fields[i].name;
    df_name_match match = df_match_names(arena, (df_names){fields, (uint32_t)record->field_count}, children->names);
    children->of_field = match.columns;
    if (!match.doubled) return true;
    df_reading_fail(reading, "the file has more than one such column%s", df_list_columns(arena, children->names));
    return df_reading_in_field(reading, *match.doubled);
}

static bool plan_absent(Planner *planner, df_str name, df_names present, bool is_outermost, parquet_step *step) {
    df_reading *reading = planner->reading;
    void *value = df_arena_zeroed(reading->arena, step->type->size);
    step->kind = STEP_CONSTANT;
    step->constant = value;
    df_str text;
    if (is_outermost && df_find_folder_value(reading->arena, planner->file_path, name, &text))
        return df_read_folder_value(reading, text, step->type, value);
    return step->type->kind == DF_OPTIONAL ||
           df_reading_fail(reading, "the file has no such column; add `?` to its type if it may be missing%s",
                           is_outermost && present.count ? df_list_columns(reading->arena, present) : "");
}

static bool plan_record(Planner *planner, const parquet_node *group, bool is_entry, const char *path,
                        parquet_step *step) {
    df_arena *arena = planner->reading->arena;
    const df_type *record = df_without_optional(step->type);
    bool is_outermost = group == planner->schema->root;
    Children children;
    if (!match_children(planner->reading, group, record, is_entry, &children)) return false;
    step->kind = STEP_RECORD;
    step->repetition = group->repetition;
    step->parts = DF_NEW_ARRAY(arena, parquet_step, record->field_count);
    for (size_t i = 0; i < record->field_count; i++) {
        df_str name = record->fields[i].name;
        uint32_t place = children.of_field[i];
        const char *inner =
            df_arena_printf(arena, "%s%s%.*s", path, is_outermost ? "" : ".", (int)name.size, name.data);
        step->parts[i].type = record->fields[i].type;
        if (!(place != DF_NO_COLUMN ? plan_value(planner, children.nodes[place], inner, &step->parts[i])
                                    : plan_absent(planner, name, children.names, is_outermost, &step->parts[i])))
            return df_reading_in_field(planner->reading, name);
    }
    if (is_outermost || planner->plan->column_count > step->first_column) return true;
    /* Any of its columns tells whether it is null, and how often it repeats. */
    while (group->children) group = group->children;
    if (group->physical == PARQUET_GROUP) return df_reading_fail(planner->reading, "the file has an empty record");
    add_column(planner, group, path);
    return true;
}

static bool is_collection(const parquet_node *node) {
    return (node->logical == PARQUET_LIST || node->logical == PARQUET_MAP) && node->child_count == 1 &&
           node->children->occurrence == PARQUET_REPEATED;
}

/* Older writers repeat the item itself, where newer ones repeat a group around it. */
static const parquet_node *item_of(const parquet_node *list) {
    const parquet_node *repeated = list->children;
    df_str name = repeated->name, tuple = DF_STR("_tuple");
    bool is_named_as_item = df_str_equal(name, DF_STR("array")) ||
                            (name.size == list->name.size + tuple.size && df_str_starts_with(NULL, name, list->name) &&
                             df_str_ends_with(NULL, name, tuple));
    bool is_item = list->logical == PARQUET_MAP || repeated->child_count != 1 ||
                   repeated->children->occurrence == PARQUET_REPEATED || is_named_as_item;
    return is_item ? repeated : repeated->children;
}

const parquet_node *df_parquet_item_of(const parquet_node *node) { return is_collection(node) ? item_of(node) : NULL; }

static bool plan_one(Planner *planner, const parquet_node *node, const char *path, parquet_step *step);

static bool plan_items(Planner *planner, const parquet_node *repeated, const parquet_node *item, const char *path,
                       parquet_step *step) {
    const df_type *type = df_without_optional(step->type);
    parquet_step *part = step->parts = DF_NEW(planner->reading->arena, parquet_step);
    step->kind = STEP_ITEMS;
    step->definition = repeated->definition - 1;
    step->repetition = repeated->repetition;
    *part = (parquet_step){.type = type->item, .definition = item->definition, .first_column = step->first_column};
    bool is_planned =
        type->kind == DF_MAP ? plan_record(planner, item, true, path, part) : plan_one(planner, item, path, part);
    step->end_column = part->end_column = planner->plan->column_count;
    return is_planned;
}

/* For one occurrence of the node, even if it is repeated. */
static bool plan_one(Planner *planner, const parquet_node *node, const char *path, parquet_step *step) {
    const df_type *type = df_without_optional(step->type);
    step->definition = node->definition;
    if (node->physical != PARQUET_GROUP) return plan_leaf(planner, node, path, step);
    if (is_collection(node)) {
        const parquet_node *item = item_of(node);
        if (type->kind == DF_LIST || (type->kind == DF_MAP && item->child_count == 2))
            return plan_items(planner, node->children, item, path, step);
    } else if (type->kind == DF_RECORD && node->logical != PARQUET_VARIANT) {
        return plan_record(planner, node, false, path, step);
    }
    return mismatch(planner, df_parquet_node_phrase(node), type, "");
}

static bool plan_value(Planner *planner, const parquet_node *node, const char *path, parquet_step *step) {
    step->first_column = planner->plan->column_count;
    bool is_planned = node->occurrence != PARQUET_REPEATED               ? plan_one(planner, node, path, step)
                      : df_without_optional(step->type)->kind == DF_LIST ? plan_items(planner, node, node, path, step)
                                                                         : mismatch(planner, "a list", step->type, "");
    step->end_column = planner->plan->column_count;
    return is_planned;
}

bool df_parquet_plan(df_reading *reading, const parquet_schema *schema, const char *path, const df_type *row,
                     parquet_plan *plan) {
    *plan = (parquet_plan){.row.type = row,
                           .of_leaf = DF_NEW_ARRAY(reading->arena, const parquet_column *, schema->leaf_count)};
    Planner planner = {reading, schema, path, .plan = plan};
    bool is_planned = plan_record(&planner, schema->root, false, "", &plan->row);
    plan->columns = DF_NEW_ARRAY(reading->arena, const parquet_column *, plan->column_count);
    if (planner.columns.size) memcpy(plan->columns, planner.columns.data, planner.columns.size);
    df_buffer_free(&planner.columns);
    return is_planned;
}
