/* protobuf(): the format's table. In a file each message has its size before it, as `writeDelimitedTo` puts it. */
#include <string.h>

#include "runtime/base/files.h"
#include "runtime/formats/binary/registry.h"
#include "runtime/formats/protobuf/plan.h"
#include "runtime/formats/style.h"

/* A cut is believed if this many messages in a row look right. */
enum { WITNESSES = 4, MOST_WITNESS_BYTES = 16 << 10 };

typedef struct Codec {
    df_style style;
    const df_type *row;
    const proto_plan *plan;
    const char *misfit;
    uint8_t wires[PROTO_INDEXED_NUMBERS]; /* For each field, a bit for each wire type that it can have. */

    const df_registry *registry; /* Or NULL. */
    const df_registry_schema *source;
    df_str frame; /* What goes before each message, once the schema is registered. */
} Codec;

/* By its full name, or by an end of that which no other has. Without a name, the only one of the main file. */
static const proto_type *choose_message(const proto_schema *schema, const char *path, const char *name,
                                        df_status *status) {
    const proto_type *chosen = name ? df_proto_find(schema, "", name) : NULL;
    if (chosen && !chosen->is_enum) return chosen;
    const char *ending = df_arena_printf(schema->arena, ".%s", name ? name : ""), *names = "";
    size_t count = 0;
    for (const proto_type *type = schema->types; type; type = type->next) {
        if (type->is_main && strlen(names) < DF_EXCERPT_ROOM * 2)
            names = df_arena_printf(schema->arena, " `%s`%s%s", type->full_name, *names ? "," : "", names);
        if (type->is_enum || !(name ? df_path_ends_with(type->full_name, ending) : type->is_main)) continue;
        bool is_better = !count || type->is_main > chosen->is_main;
        count = is_better ? 1 : count + (type->is_main == chosen->is_main);
        if (is_better) chosen = type;
    }
    if (count == 1) return chosen;
    df_fail(status, DF_BAD_USAGE, "`message` must name one message of %s, which has%s", path, *names ? names : " none");
    return NULL;
}

static bool make_plan(Codec *codec, df_arena *arena, const char *path, const char *name, df_status *status) {
    proto_schema schema = {.arena = arena};
    const proto_type *message =
        df_proto_load(&schema, path, status) ? choose_message(&schema, path, name, status) : NULL;
    if (!message) return false;
    codec->source = schema.source;
    for (const proto_field *field = message->fields; field; field = field->next)
        if (field->number < PROTO_INDEXED_NUMBERS)
            codec->wires[field->number] =
                (uint8_t)(1 << df_proto_wire_of(field->kind) | field->is_repeated << WIRE_BYTES |
                          (field->kind == PROTO_NAMED) << WIRE_VARINT);
    df_reading reading = {.style = &codec->style, .arena = arena};
    codec->plan = df_proto_plan(&reading, &schema, message, codec->row, &codec->misfit);
    return codec->plan ||
           df_fail(status, DF_BAD_USAGE, "the rows do not fit %s: %s", path, df_reading_reason(&reading));
}

static const void *configure(df_arena *arena, df_settings settings, const df_type *row, df_status *status) {
    Codec *codec = DF_NEW(arena, Codec);
    *codec = (Codec){df_plain_style, .row = row};
    char *path = df_settings_text(settings, "schema", status), *name = df_settings_text(settings, "message", status);
    if (!path || row->kind != DF_RECORD)
        df_fail(status, DF_BAD_USAGE, "`protobuf` needs a `schema`, and rows that are records");
    const df_str *address = DF_SETTING(settings, "registry", DF_STRING, df_str);
    if (address && !status->code) codec->registry = df_registry_at(arena, *address, status);
    if (!status->code) make_plan(codec, arena, path, name, status);
    df_free(path);
    df_free(name);
    return status->code ? NULL : codec;
}

static bool can_write(const void *memory, df_status *status) {
    const Codec *codec = memory;
    return !codec->misfit || df_fail(status, DF_BAD_USAGE, "the rows cannot be written as `%s`: %s",
                                     codec->plan->type->full_name, codec->misfit);
}

static bool read_preamble(const void *codec, df_arena *arena, df_str text, bool last, df_preamble *preamble,
                          df_status *status) {
    (void)arena, (void)text, (void)last, (void)status;
    preamble->layout = codec;
    return true;
}

static bool looks_right(const Codec *codec, df_str message) {
    proto_item item;
    for (df_cursor cursor = df_cursor_on(message); df_cursor_more(&cursor);)
        if (!df_proto_get_tag(&cursor, &item) ||
            (item.number < PROTO_INDEXED_NUMBERS && !(codec->wires[item.number] >> item.wire & 1)) ||
            !df_proto_get_value(&cursor, &item))
            return false;
    return message.size;
}

/* Nothing marks the start of a message, so this is a guess from the schema. */
static size_t find_cut(const void *layout, df_str text) {
    for (size_t cut = 1; cut < text.size && cut <= MOST_WITNESS_BYTES; cut++) {
        df_cursor cursor = {text.data + cut, text.data + text.size};
        for (int seen = 0;; seen++) {
            if (seen == WITNESSES) return cut;
            uint64_t size;
            df_str message;
            if (df_cursor_left(&cursor) < DF_MOST_VARINT_BYTES) return 0;
            if (!df_varint_get(&cursor, &size) || size > MOST_WITNESS_BYTES) break;
            if (!df_cursor_take(&cursor, size, &message)) return 0;
            if (!looks_right(layout, message)) break;
        }
    }
    return 0;
}

/* A decoder needs no memory of its own. */
static void *new_decoder(const void *codec) { return (void *)codec; }
static void free_decoder(void *decoder) { (void)decoder; }

static bool add_row(const Codec *codec, df_decoding *decoding, df_progress *progress, df_str message) {
    if (!df_spend(decoding, 1, progress->row_size) ||
        !df_proto_read(decoding, message, codec->plan, df_progress_reserve(progress, 1)))
        return false;
    *df_progress_add_rows(progress, 1) = progress->line;
    return true;
}

static void read_record(const Codec *codec, df_progress *progress, df_str message) {
    df_decoding decoding = df_decoding_of_text(progress->chunk, message.size);
    if (add_row(codec, &decoding, progress, message)) return;
    const char *reason = df_reading_reason(&decoding.reading);
    if (decoding.allowance < 0)
        df_progress_abandon(progress, reason);
    else
        df_progress_reject(progress, message, reason);
}

static void decode(void *decoder, const void *layout, df_chunk *chunk) {
    (void)layout;
    const Codec *codec = decoder;
    df_progress progress = df_progress_start(chunk, codec->row->size);
    for (df_cursor cursor = df_cursor_on(chunk->text); df_progress_more(&progress); progress.line++) {
        uint64_t size;
        df_str message;
        bool has_size = df_varint_get(&cursor, &size);
        if (has_size ? size > DF_MAX_RECORD_BYTES : df_cursor_more(&cursor)) {
            df_progress_abandon(&progress, "the size before the message is damaged, or above the limit of 16 MiB");
        } else if (has_size && df_cursor_take(&cursor, size, &message)) {
            read_record(codec, &progress, message);
            progress.next = cursor.next;
            continue;
        } else if (chunk->last) {
            df_progress_abandon(&progress,
                                "the file ends in the middle of a message; each must have its size before it");
        }
        break;
    }
    df_progress_finish(&progress);
}

/* No message starts with a zero byte, so a registry's frame is safe to recognise. After it comes a list of numbers that
 * says which of the schema's messages this is. */
static bool pass_frame(df_cursor *cursor) {
    df_str frame;
    uint64_t count, index;
    if (!df_cursor_more(cursor) || *cursor->next != 0) return true;
    if (!df_cursor_take(cursor, DF_FRAME_BYTES, &frame) || !df_varint_get(cursor, &count) || df_unzigzag(count) < 0)
        return false;
    for (int64_t left = df_unzigzag(count); left; left--)
        if (!df_varint_get(cursor, &index)) return false;
    return true;
}

static bool decode_message(void *decoder, df_str message, uint32_t line, df_chunk *chunk, df_status *status) {
    (void)status;
    const Codec *codec = decoder;
    df_progress progress = df_progress_for_message(chunk, codec->row->size, line);
    df_decoding decoding = df_decoding_of_message(chunk, message);
    df_cursor cursor = df_cursor_on(message);
    if (!pass_frame(&cursor))
        df_progress_reject(&progress, message, "the message starts with a zero byte, but not with a registry's frame");
    else if (!add_row(codec, &decoding, &progress, (df_str){cursor.next, df_cursor_left(&cursor)}))
        df_progress_reject(&progress, message, df_reading_reason(&decoding.reading));
    return true;
}

/* The frame names the message by its place in the file: as a list of one number, or an empty list for the first. */
static df_str make_frame(df_arena *arena, uint32_t id, const proto_type *message) {
    int64_t place = 0;
    for (const proto_type *earlier = message->next; earlier; earlier = earlier->next) place += earlier->is_main;
    df_buffer bytes = {0};
    df_put_frame(&bytes, id);
    if (place) df_varint_put(&bytes, df_zigzag(1));
    df_varint_put(&bytes, df_zigzag(place));
    df_str frame = df_str_keep(arena, (df_str){bytes.data, bytes.size});
    df_buffer_free(&bytes);
    return frame;
}

static const void *for_subject(const void *memory, df_arena *arena, const char *subject, df_status *status) {
    Codec *codec = memcpy(DF_NEW(arena, Codec), memory, sizeof *codec);
    if (!can_write(codec, status)) return NULL;
    if (!codec->registry) return codec;
    if (!codec->source || !codec->plan->type->is_main) {
        df_fail(status, DF_BAD_USAGE,
                "with a `registry`, `schema` must be a .proto file that declares `%s` at its top level",
                codec->plan->type->full_name);
        return NULL;
    }
    uint32_t id;
    if (!df_registry_add(codec->registry, subject, codec->source, &id, status)) return NULL;
    codec->frame = make_frame(arena, id, codec->plan->type);
    return codec;
}

static bool encode_message(const void *memory, df_buffer *message, const void *row, df_status *status) {
    const Codec *codec = memory;
    if (codec->frame.size) df_buffer_append(message, codec->frame.data, codec->frame.size);
    df_arena arena = {0};
    df_reading writing = {.arena = &arena};
    size_t start = message->size;
    bool is_written =
        df_proto_write(&writing, message, codec->plan, row) && df_check_record_size(&writing, message->size - start);
    return df_end_writing(is_written, &writing, "Protocol Buffers", status);
}

static bool encode(const void *codec, df_buffer *text, const void *row, df_status *status) {
    size_t start = df_begin_counted(text);
    bool is_written = encode_message(codec, text, row, status);
    df_proto_end(text, start);
    return is_written;
}

const df_format df_format_protobuf = {
    .extension = "pb",
    .is_binary = true,
    .configure = configure,
    .can_write = can_write,
    .read_preamble = read_preamble,
    .find_cut = find_cut,
    .new_decoder = new_decoder,
    .free_decoder = free_decoder,
    .decode = decode,
    .encode = encode,
    .decode_message = decode_message,
    .for_subject = for_subject,
    .encode_message = encode_message,
};
