/* avro(): the format's table, its settings, and messages. A message is one record, with a registry's frame before it
 * if there is a registry. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "runtime/base/files.h"
#include "runtime/formats/avro/avro.h"
#include "runtime/formats/json/members.h"
#include "runtime/formats/json/values.h"
#include "runtime/formats/style.h"

typedef struct Known {
    uint32_t id;
    const avro_step *plan; /* NULL if its messages cannot be read. */
    const char *problem;
} Known;

/* The setting is the schema itself, or the path of a file that holds it. */
static bool load_schema(avro_codec *codec, df_reading *reading, const char *setting, df_status *status) {
    char first = setting[strspn(setting, " \t\r\n")];
    bool is_inline = first == '{' || first == '[' || first == '"';
    df_buffer file = {0};
    if (is_inline || df_read_file(setting, &file)) {
        df_str text = df_str_from_text(reading->arena, is_inline ? setting : file.data);
        const char *ignored;
        codec->own = df_avro_parse(reading, &text, 1);
        if (codec->own)
            codec->schema_text = df_json_minify(reading->arena, df_json_whole(reading->arena, text, &ignored));
        else
            df_fail(status, DF_BAD_USAGE, "%s is not an Avro schema: %s", is_inline ? "`schema`" : setting,
                    df_reading_reason(reading));
    } else {
        df_fail(status, DF_BAD_USAGE, "cannot read the schema %s: %s", setting, strerror(errno));
    }
    df_buffer_free(&file);
    return codec->own;
}

static bool choose_packing(avro_codec *codec, df_settings settings, df_status *status) {
    const df_str *name = DF_SETTING(settings, "compression", DF_STRING, df_str);
    codec->packing = df_avro_packing_for(name ? *name : DF_STR("none"));
    if (!codec->packing) return df_fail(status, DF_BAD_USAGE, "Avro has no such `compression`");
    return df_prepare_to_compress(codec->packing->compression, status);
}

static const void *configure(df_arena *arena, df_settings settings, const df_type *row, df_status *status) {
    avro_codec *codec = DF_NEW(arena, avro_codec);
    *codec = (avro_codec){df_plain_style, row, .schema_text = df_avro_derive(arena, row)};
    df_reading reading = {.style = &codec->style, .arena = arena};
    const df_str *address = DF_SETTING(settings, "registry", DF_STRING, df_str);
    if (address) codec->registry = df_registry_at(arena, *address, status);
    char *schema_setting = df_settings_text(settings, "schema", status);
    if (schema_setting) load_schema(codec, &reading, schema_setting, status);
    df_free(schema_setting);
    if (status->code || !choose_packing(codec, settings, status)) return NULL;

    const avro_schema *schema = codec->own ? codec->own : df_avro_parse(&reading, &codec->schema_text, 1);
    codec->writing = schema ? df_avro_plan_writing(&reading, schema, row) : NULL;
    if (!codec->writing) codec->misfit = df_reading_reason(&reading);
    df_avro_choose_sync(codec);
    return codec;
}

static bool can_write(const void *memory, df_status *status) {
    const avro_codec *codec = memory;
    return codec->writing || df_fail(status, DF_BAD_USAGE, "the rows cannot be written as Avro: %s", codec->misfit);
}

static void *new_decoder(const void *codec) {
    avro_decoder *decoder = df_allocate(sizeof *decoder);
    decoder->codec = codec;
    return decoder;
}

static void free_decoder(void *memory) {
    avro_decoder *decoder = memory;
    df_buffer_free(&decoder->expanded);
    df_buffer_free(&decoder->known);
    df_arena_free(&decoder->arena);
    df_free(decoder);
}

static bool has_schemas(const avro_codec *codec, df_status *status) {
    return codec->registry || codec->own ||
           df_fail(status, DF_BAD_USAGE, "a message does not hold its schema, so `avro` needs `registry` or `schema`");
}

static Known learn(avro_decoder *decoder, uint32_t id, const df_registered *registered) {
    const avro_codec *codec = decoder->codec;
    df_reading reading = {.style = &codec->style, .arena = &decoder->arena};
    df_str *texts = (df_str *)registered->texts.data;
    size_t count = registered->texts.size / sizeof *texts;
    for (size_t i = 0; i < count; i++) texts[i] = df_str_keep(reading.arena, texts[i]);
    Known known = {.id = id};
    if (strcmp(registered->kind, "AVRO") == 0) {
        const avro_schema *schema = df_avro_parse(&reading, texts, count);
        known.plan = schema ? df_avro_plan_reading(&reading, schema, codec->own, codec->row) : NULL;
    } else {
        df_reading_fail(&reading, "it is for %s, not for Avro",
                        df_excerpt(reading.arena, df_str_from_text(reading.arena, registered->kind)));
    }
    if (!known.plan)
        known.problem = df_arena_printf(reading.arena, "schema %" PRIu32 ": %s", id, df_reading_reason(&reading));
    df_buffer_append(&decoder->known, &known, sizeof known);
    return known;
}

/* An id that the registry lacks is not remembered, or damaged messages could fill the memory. */
static bool find_schema(avro_decoder *decoder, uint32_t id, df_arena *scratch, Known *found, df_status *status) {
    const Known *known = (const Known *)decoder->known.data;
    for (size_t i = decoder->known.size / sizeof *known; i--;) {
        if (known[i].id != id) continue;
        *found = known[i];
        return true;
    }
    const avro_codec *codec = decoder->codec;
    if (!codec->registry) {
        df_reading reading = {.style = &codec->style, .arena = &decoder->arena};
        *found = (Known){.plan = df_avro_plan_reading(&reading, codec->own, NULL, codec->row)};
        df_buffer_append(&decoder->known, found, found->plan ? sizeof *found : 0);
        return found->plan ||
               df_fail(status, DF_BAD_USAGE, "the rows do not fit `schema`: %s", df_reading_reason(&reading));
    }
    df_registered registered;
    bool is_answered = df_registry_fetch(codec->registry, scratch, id, &registered, status);
    if (is_answered && registered.kind)
        *found = learn(decoder, id, &registered);
    else
        found->problem = df_arena_printf(scratch, "the registry has no schema with the id %" PRIu32, id);
    df_buffer_free(&registered.texts);
    return is_answered;
}

/* The reason, or NULL. */
static const char *read_record(df_progress *progress, const avro_step *plan, df_str bytes) {
    df_decoding decoding = df_decoding_of_message(progress->chunk, bytes);
    df_cursor cursor = df_cursor_on(bytes);
    if (!df_avro_read(&decoding, &cursor, plan, df_progress_reserve(progress, 1)))
        return df_reading_reason(&decoding.reading);
    if (df_cursor_more(&cursor)) return "the message has more bytes than its record takes";
    *df_progress_add_rows(progress, 1) = progress->line;
    return NULL;
}

static bool decode_message(void *memory, df_str message, uint32_t line, df_chunk *chunk, df_status *status) {
    avro_decoder *decoder = memory;
    const avro_codec *codec = decoder->codec;
    df_progress progress = df_progress_for_message(chunk, codec->row->size, line);
    size_t frame = codec->registry ? DF_FRAME_BYTES : 0;
    Known known = {.problem = "the message does not start with a zero byte and the id of a schema"};
    if (!has_schemas(codec, status)) return false;
    if ((!frame || df_has_frame(message)) &&
        !find_schema(decoder, frame ? df_frame_id(message) : 0, &chunk->arena, &known, status))
        return false;
    const char *reason = known.plan
                             ? read_record(&progress, known.plan, (df_str){message.data + frame, message.size - frame})
                             : known.problem;
    if (reason && !frame && df_has_frame(message))
        reason = df_arena_printf(&chunk->arena, "%s; if it names a schema in a registry, give `registry`", reason);
    if (reason) df_progress_reject(&progress, message, reason);
    return true;
}

static const void *for_subject(const void *memory, df_arena *arena, const char *subject, df_status *status) {
    avro_codec *codec = memcpy(DF_NEW(arena, avro_codec), memory, sizeof *codec);
    if (!has_schemas(codec, status) || !can_write(codec, status)) return NULL;
    df_registry_schema schema = {.text = codec->schema_text};
    return !codec->registry || df_registry_add(codec->registry, subject, &schema, &codec->id, status) ? codec : NULL;
}

static bool encode_message(const void *memory, df_buffer *message, const void *row, df_status *status) {
    const avro_codec *codec = memory;
    df_arena arena = {0};
    df_reading writing = {.arena = &arena};
    if (codec->registry) df_put_frame(message, codec->id);
    return df_end_writing(df_avro_write(&writing, message, codec->writing, row), &writing, "Avro", status);
}

const df_format df_format_avro = {
    .extension = "avro",
    .is_binary = true,
    .configure = configure,
    .can_write = can_write,
    .read_preamble = df_avro_read_header,
    .find_cut = df_avro_find_block,
    .new_decoder = new_decoder,
    .free_decoder = free_decoder,
    .decode = df_avro_decode_blocks,
    .write_header = df_avro_write_header,
    .encode = df_avro_encode_row,
    .write_blocks = df_avro_write_blocks,
    .decode_message = decode_message,
    .for_subject = for_subject,
    .encode_message = encode_message,
};
