/* Change events, as the changes of a table. An event is an envelope with `op`, `before` and
 * `after`, or is flattened to the row itself; either may be the `payload` beside a `schema`.
 *
 * Without `key`, a deletion gives the whole row that leaves. With it, a row replaces that of its key and a deletion has
 * only its key filled in, for the operator that the compiler puts after the source. */
#include <string.h>

#include <dflow/any.h>
#include <dflow/json.h>

#include "runtime/formats/debezium/debezium.h"
#include "runtime/formats/json/members.h"

#define KEY_ADVICE "name the table's key, as in `debezium(key: [\"id\"])`"

typedef struct Event {
    df_str schema, payload, op, before, after, source, deleted, flat_op;
} Event;

static void follow_schema(debezium_decoder *decoder, df_str schema, bool is_envelope) {
    decoder->spellings = decoder->described;
    if (df_str_equal(schema, (df_str){decoder->schema.data, decoder->schema.size})) return;
    decoder->schema.size = 0;
    df_buffer_append(&decoder->schema, schema.data, schema.size);
    df_json_cursor parts = df_json_items(df_json_get(schema, "fields"));
    for (df_str part; is_envelope && df_json_next_item(&parts, &part);)
        if (df_json_is(df_json_get(part, "field"), "after")) schema = part;
    const df_type *row = decoder->codec->json.row;
    memcpy(decoder->described, decoder->codec->spellings, row->field_count * sizeof(debezium_spelling));
    df_debezium_describe(decoder->reading.arena, schema, row, decoder->described);
}

/* A value that nothing reads, but that is safe to copy. */
static void fill_blank(const df_type *type, char *value) {
    memset(value, 0, type->size);
    if (df_is_text(type) || type->kind == DF_JSON) *(df_str *)value = DF_STR("");
    for (size_t i = 0; i < type->field_count; i++) fill_blank(type->fields[i].type, value + type->fields[i].offset);
}

static bool read_image(debezium_decoder *decoder, const df_str *values, bool only_key, char *row) {
    const debezium_codec *codec = decoder->codec;
    df_reading *reading = &decoder->reading;
    for (size_t i = 0; i < codec->json.row->field_count; i++) {
        const df_field *field = &codec->json.row->fields[i];
        df_str json = df_debezium_is_unavailable(values[i]) && !df_json_is_missing(decoder->before[i])
                          ? decoder->before[i]
                          : values[i];
        bool is_read = true;
        if (only_key && !codec->is_in_key[i])
            fill_blank(field->type, row + field->offset);
        else if (df_debezium_is_unavailable(json))
            is_read = df_reading_fail(reading, "the event leaves its value out; give the table REPLICA IDENTITY FULL");
        else
            is_read = df_debezium_read_column(reading, json, decoder->spellings[i], field->type, row + field->offset);
        if (!is_read) return df_reading_in_field(reading, field->name);
    }
    return true;
}

static bool keeps_key(const debezium_codec *codec, const char *old_row, const char *new_row) {
    for (size_t i = 0; i < codec->json.row->field_count; i++) {
        const df_field *field = &codec->json.row->fields[i];
        if (codec->is_in_key[i] && !df_any_equal(field->type, old_row + field->offset, new_row + field->offset))
            return false;
    }
    return true;
}

/* Either image may be absent. Both rows are added, or neither. */
static bool add_change(debezium_decoder *decoder, df_str before, df_str after) {
    const debezium_codec *codec = decoder->codec;
    df_progress *progress = decoder->progress;
    df_debezium_find_columns(decoder->reading.arena, before, codec->json.row, decoder->before);
    df_debezium_find_columns(decoder->reading.arena, after, codec->json.row, decoder->after);
    bool deletes = before.size, inserts = after.size;
    char *rows = df_progress_reserve(progress, 2), *new_row = rows + deletes * progress->row_size;
    if (deletes && !read_image(decoder, decoder->before, codec->key_count, rows))
        return df_reading_fail(&decoder->reading, "in the row as it was, %s%s", df_reading_reason(&decoder->reading),
                               codec->key_count ? "" : "; if the database logs only its key, " KEY_ADVICE);
    if (inserts && !read_image(decoder, decoder->after, false, new_row)) return false;
    if (deletes && inserts && codec->key_count && keeps_key(codec, rows, new_row)) {
        memcpy(rows, new_row, progress->row_size);
        deletes = false;
    }
    for (int i = 0; i < deletes + inserts; i++) {
        *df_progress_add_rows(progress, 1) = progress->line;
        df_buffer_append(&progress->chunk->deletes, &(bool){deletes && i == 0}, sizeof(bool));
    }
    return true;
}

static bool read_envelope(debezium_decoder *decoder, const Event *event) {
    df_reading *reading = &decoder->reading;
    int op = event->op.size == strlen("\"c\"") ? event->op.data[1] : '?';
    if (op == 'm') return true; /* A message in the log, which changes no table. */
    if (op == 't')
        return df_reading_fail(reading, "the table was truncated, and the event does not say which rows left");
    if (!strchr("crud", op))
        return df_reading_fail(reading, "found the `op` %s, expected c, r, u or d",
                               df_excerpt(reading->arena, event->op));
    bool has_before = (op == 'u' || op == 'd') && df_json_opens(event->before, '{');
    if (op != 'd' && !df_json_opens(event->after, '{'))
        return df_reading_fail(reading, "the event has no row in `after`");
    if (op == 'd' && !has_before) return df_reading_fail(reading, "the deletion has no row in `before`");
    if (op == 'u' && !has_before && !decoder->codec->key_count)
        return df_reading_fail(reading, "the update has no row in `before`, so " KEY_ADVICE);
    return add_change(decoder, has_before ? event->before : DF_STR(""), op == 'd' ? DF_STR("") : event->after);
}

static bool read_flattened(debezium_decoder *decoder, df_str json, const Event *event) {
    if (!decoder->codec->key_count)
        return df_reading_fail(&decoder->reading,
                               "an event without `op` and `after` does not say which row it replaces, so " KEY_ADVICE);
    bool deletes =
        df_json_is(event->deleted, "true") || df_json_opens(event->deleted, 't') || df_json_is(event->flat_op, "d");
    return add_change(decoder, deletes ? json : DF_STR(""), deletes ? DF_STR("") : json);
}

static Event take_apart(df_str json) {
    Event event;
    DF_JSON_PICK(json, event, "schema", "payload", "op", "before", "after", "source", "__deleted", "__op");
    return event;
}

static bool has_payload(const Event *event) {
    return event->payload.size && (df_json_opens(event->schema, '{') || df_json_opens(event->schema, 'n'));
}

bool df_debezium_read_event(debezium_decoder *decoder, df_str json) {
    Event event = take_apart(json);
    df_str schema = event.schema;
    bool is_wrapped = has_payload(&event);
    if (is_wrapped) event = take_apart(json = event.payload);
    if (df_json_is_missing(json)) return true; /* The tombstone that follows a deletion. */
    if (!df_json_opens(json, '{'))
        return df_reading_fail(&decoder->reading, "found %s, expected a change event",
                               df_excerpt(decoder->reading.arena, json));
    bool is_envelope =
        df_json_opens(event.op, '"') && (event.before.size || event.after.size || df_json_opens(event.source, '{'));
    decoder->spellings = decoder->codec->spellings;
    if (is_wrapped && df_json_opens(schema, '{')) follow_schema(decoder, schema, is_envelope);
    return is_envelope ? read_envelope(decoder, &event) : read_flattened(decoder, json, &event);
}

/* Tombstones. Where events are flattened, or a topic is compacted, one may be all that tells of a deletion. */

static bool read_key_object(debezium_decoder *decoder, df_str json, char *row) {
    const df_type *type = decoder->codec->json.row;
    df_debezium_find_columns(decoder->reading.arena, json, type, decoder->before);
    for (size_t i = 0; i < type->field_count; i++)
        if (decoder->codec->is_in_key[i] && !decoder->before[i].size)
            return df_reading_fail(&decoder->reading, "found %s, which lacks `%.*s` of `key`",
                                   df_excerpt(decoder->reading.arena, json), (int)type->fields[i].name.size,
                                   type->fields[i].name.data);
    return read_image(decoder, decoder->before, true, row);
}

/* Kafka Connect's StringConverter writes a key of one field as its text, or as `Struct{id=7}`. */
static df_str key_text_as_json(df_arena *arena, df_str text, df_str name) {
    const char *opening = df_arena_printf(arena, "Struct{%.*s=", (int)name.size, name.data);
    size_t size = strlen(opening);
    if (text.size > size && memcmp(text.data, opening, size) == 0)
        text = (df_str){text.data + size, text.size - size - 1};
    if (df_parse_any_int(text, &(int64_t){0}) == DF_READABLE) return text;
    df_buffer quoted = {0};
    df_json_write_string(&quoted, text);
    text = df_str_keep(arena, (df_str){quoted.data, quoted.size});
    df_buffer_free(&quoted);
    return text;
}

bool df_debezium_read_key(debezium_decoder *decoder, df_str key, char *row) {
    const debezium_codec *codec = decoder->codec;
    df_reading *reading = &decoder->reading;
    const char *problem = NULL;
    df_str json = df_json_whole(reading->arena, key, &problem);
    Event wrapper = take_apart(json);
    decoder->spellings = codec->spellings;
    if (has_payload(&wrapper)) json = wrapper.payload;
    if (has_payload(&wrapper) && df_json_opens(wrapper.schema, '{')) follow_schema(decoder, wrapper.schema, false);
    if (df_json_opens(json, '{')) return read_key_object(decoder, json, row);
    if (codec->key_count > 1)
        return df_reading_fail(reading, "found %s, expected a JSON object", df_excerpt(reading->arena, key));
    size_t index = 0;
    while (!codec->is_in_key[index]) index++;
    const df_field *field = &codec->json.row->fields[index];
    if (problem) json = key_text_as_json(reading->arena, key, field->name);
    return df_debezium_read_column(reading, json, decoder->spellings[index], field->type, row + field->offset) ||
           df_reading_in_field(reading, field->name);
}
