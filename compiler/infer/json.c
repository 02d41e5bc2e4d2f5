/* JSON: the values of all records are laid over each other in one tree, which then gives the type. */
#include <dflow/strings.h>

#include "compiler/base/table.h"
#include "compiler/infer/tally.h"
#include "runtime/formats/json/framing.h"
#include "runtime/formats/style.h"

/* More are likelier to be data than names. */
enum { MOST_ROW_KEYS = 1000, MOST_NESTED_KEYS = 200 };

/* What has stood at one place in the records. */
typedef struct Place {
    df_str key;
    size_t object_count, array_count;
    size_t holder_count, last_holder; /* The objects that had this key, and the number of the last of them. */
    bool has_null;
    const char *why_opaque; /* Why it can only be `json`, or NULL. */
    Tally tally;
    struct Place *item;
    Vec(struct Place *) members;
    Table by_key;
} Place;

static void observe(Census *census, Place *place, df_str json, int depth);

static void observe_object(Census *census, Place *place, df_str json, int depth) {
    df_arena *arena = census->arena;
    place->object_count++;
    df_json_cursor cursor = df_json_cursor_over(json);
    for (df_str key, value; !place->why_opaque && df_json_next_member(&cursor, &key, &value);) {
        df_str name;
        if (!df_json_unquote(arena, key, &name)) {
            place->why_opaque = "A key is not Unicode text.";
            return;
        }
        Place *member = table_find(&place->by_key, name.data, name.size);
        if (!member) {
            member = DF_NEW(arena, Place);
            member->key = name;
            table_add(arena, &place->by_key, name.data, name.size, member);
            vec_push(arena, &place->members, member);
        }
        member->holder_count += member->last_holder != place->object_count;
        member->last_holder = place->object_count;
        observe(census, member, value, depth + 1);
        if (place->members.count > (depth ? MOST_NESTED_KEYS : MOST_ROW_KEYS))
            place->why_opaque = "Too many different keys for a record. A `map` may fit.";
    }
}

static void observe_array(Census *census, Place *place, df_str json, int depth) {
    if (!place->array_count++) place->item = DF_NEW(census->arena, Place);
    df_json_cursor cursor = df_json_cursor_over(json);
    for (df_str item; df_json_next_item(&cursor, &item);) observe(census, place->item, item, depth + 1);
}

/* A number in quotes was meant as text. */
static void observe_string(Census *census, Place *place, df_str json) {
    df_str text;
    if (!df_json_unquote(census->arena, json, &text))
        place->why_opaque = "A string is not Unicode text.";
    else if (!tally_time(census, &place->tally, text))
        tally_other(&place->tally, text);
}

static void observe(Census *census, Place *place, df_str json, int depth) {
    if (depth > MOST_SHAPE_DEPTH) place->why_opaque = "Nested too deeply to take apart.";
    place->has_null |= json.data[0] == 'n';
    if (place->why_opaque) return;
    switch (json.data[0]) {
    case 'n': break;
    case '{': observe_object(census, place, json, depth); break;
    case '[': observe_array(census, place, json, depth); break;
    case '"': observe_string(census, place, json); break;
    default:
        if (!tally_literal(census, &place->tally, json)) tally_other(&place->tally, json);
    }
}

static Shape *place_shape(Census *census, const Place *place);

static Shape *record_shape(Census *census, const Place *place) {
    df_arena *arena = census->arena;
    Shape *record = shape_new(arena, DF_RECORD);
    vec_each (member, place->members) {
        Shape *shape = place_shape(census, *member);
        shape->is_optional |= (*member)->holder_count < place->object_count;
        vec_push(arena, &record->members, (Member){(*member)->key, shape});
    }
    shape_keep_nameable(arena, record);
    return record->members.count ? record : shape_noted(arena, DF_JSON, "No key in the sample can name a field.");
}

static Shape *present_shape(Census *census, const Place *place) {
    df_arena *arena = census->arena;
    int kind_count = !!place->object_count + !!place->array_count + !!place->tally.count;
    if (place->why_opaque) return shape_noted(arena, DF_JSON, place->why_opaque);
    if (!kind_count) return shape_noted(arena, DF_JSON, "Guess: the sample has no value here.");
    if (kind_count > 1) return shape_noted(arena, DF_JSON, "Values of several types.");
    if (place->object_count) return record_shape(census, place);
    if (place->tally.count) return census_shape(census, &place->tally);
    Shape *list = shape_new(arena, DF_LIST);
    list->item = place_shape(census, place->item);
    return list;
}

static Shape *place_shape(Census *census, const Place *place) {
    Shape *shape = present_shape(census, place);
    shape->is_optional = place->has_null;
    return shape;
}

/* Broken records are passed over, and left for the trial to report. */
static void observe_records(Census *census, Place *row, df_chunk *chunk, df_json_arrangement arrangement) {
    df_progress progress = df_progress_start(chunk, 0);
    for (df_json_frame frame; df_progress_more(&progress); progress.next = frame.next) {
        df_json_skip_blanks(&progress, arrangement);
        if (!df_progress_more(&progress) || !df_json_frame_record(&progress, arrangement, &frame)) return;
        if (!frame.problem && df_utf8_valid(frame.value)) observe(census, row, frame.value, 0);
    }
}

bool propose_json(Proposal *proposal, Sample *sample) {
    static const df_type any = {DF_JSON, .size = sizeof(df_str)};
    df_json_codec codec = {df_plain_style, &any};
    df_preamble preamble;
    if (!sample_read_preamble(sample, &df_format_json, &codec, proposal->arena, &preamble, proposal->status))
        return false;
    df_chunk chunk = {.text = {sample->text.data + preamble.bytes, sample->text.size - preamble.bytes},
                      .last = sample->is_whole};
    Census census = {.arena = proposal->arena};
    Place row = {0};
    observe_records(&census, &row, &chunk, ((const df_json_layout *)preamble.layout)->arrangement);
    df_buffer_free(&chunk.unreadable);
    df_arena_free(&chunk.arena);
    proposal->row = place_shape(&census, &row);
    census_choose_time_format(&census, proposal);
    return true;
}
