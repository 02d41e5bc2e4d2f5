/* debezium(): the format's table, its settings, and where each event is in a file or a message. */
#include <string.h>

#include <dflow/map.h>

#include "runtime/formats/debezium/debezium.h"
#include "runtime/formats/json/members.h"
#include "runtime/formats/json/values.h"
#include "runtime/formats/style.h"

static size_t field_named(const df_type *row, df_str name, const char *setting, df_status *status) {
    size_t i = 0;
    while (i < row->field_count && !df_str_equal(row->fields[i].name, name)) i++;
    if (i == row->field_count)
        df_fail(status, DF_BAD_USAGE, "`%s` names `%.*s`, which the rows do not have", setting, (int)name.size,
                name.data);
    return i;
}

static const void *configure(df_arena *arena, df_settings settings, const df_type *row, df_status *status) {
    debezium_codec *codec = DF_NEW(arena, debezium_codec);
    *codec = (debezium_codec){{df_plain_style, row},
                              DF_NEW_ARRAY(arena, debezium_spelling, row->field_count),
                              .is_in_key = DF_NEW_ARRAY(arena, bool, row->field_count)};
    const df_list *key = DF_SETTING(settings, "key", DF_LIST, df_list);
    for (int64_t i = 0; key && i < key->count; i++) {
        size_t field = field_named(row, DF_ITEMS(df_str, *key)[i], "key", status);
        if (status->code) return NULL;
        codec->key_count += !codec->is_in_key[field];
        codec->is_in_key[field] = true;
    }
    const df_map *encodings = DF_SETTING(settings, "encodings", DF_MAP, df_map);
    for (int64_t i = 0; encodings && i < encodings->entries.count; i++) {
        df_str name = DF_ITEMS(df_str, encodings->entries)[2 * i],
               word = DF_ITEMS(df_str, encodings->entries)[2 * i + 1];
        size_t field = field_named(row, name, "encodings", status);
        if (status->code) return NULL;
        if (df_debezium_spelling_named(word, row->fields[field].type, &codec->spellings[field])) continue;
        df_fail(status, DF_BAD_USAGE,
                "`%.*s` cannot be in \"%.*s\": a decimal can be in \"base64\", and a time in \"days\", "
                "\"millis\", \"micros\" or \"nanos\"",
                (int)name.size, name.data, (int)word.size, word.data);
        return NULL;
    }
    return codec;
}

static void *new_decoder(const void *memory) {
    const debezium_codec *codec = memory;
    size_t count = codec->json.row->field_count;
    debezium_decoder *decoder = df_allocate(sizeof *decoder);
    *decoder = (debezium_decoder){codec, .described = df_allocate((count + 1) * sizeof(debezium_spelling)),
                                  .before = df_allocate((2 * count + 1) * sizeof(df_str))};
    decoder->after = decoder->before + count;
    return decoder;
}

static void free_decoder(void *memory) {
    debezium_decoder *decoder = memory;
    df_buffer_free(&decoder->schema);
    df_free(decoder->described);
    df_free(decoder->before);
    df_free(decoder);
}

static void read_record(debezium_decoder *decoder, df_progress *progress, df_json_frame frame) {
    decoder->progress = progress;
    decoder->reading = (df_reading){.style = &decoder->codec->json.style, .arena = &progress->chunk->arena};
    if (!frame.problem && !df_utf8_valid(frame.raw)) frame.problem = "invalid JSON: it is not text in UTF-8";
    if (!frame.problem && !df_debezium_read_event(decoder, frame.value))
        frame.problem = df_reading_reason(&decoder->reading);
    if (frame.problem) df_progress_reject(progress, frame.raw, frame.problem);
}

static void decode(void *memory, const void *layout, df_chunk *chunk) {
    debezium_decoder *decoder = memory;
    df_json_arrangement arrangement = ((const df_json_layout *)layout)->arrangement;
    df_progress progress = df_progress_start(chunk, decoder->codec->json.row->size);
    bool is_array_open = arrangement == DF_JSON_ARRAY;
    for (df_json_frame frame; df_progress_more(&progress);) {
        df_json_skip_blanks(&progress, arrangement);
        if (!df_progress_more(&progress) || !df_json_frame_record(&progress, arrangement, &frame)) break;
        read_record(decoder, &progress, frame);
        is_array_open &= frame.next[-1] == ',';
        progress.next = frame.next;
        progress.line += frame.line_ends;
    }
    if (is_array_open && chunk->last && !progress.stopped)
        df_progress_abandon(&progress, "invalid JSON: the input ends before the `]` of its array");
    df_progress_finish(&progress);
}

static bool decode_message(void *memory, df_str message, uint32_t line, df_chunk *chunk, df_status *status) {
    (void)status;
    debezium_decoder *decoder = memory;
    df_progress progress = df_progress_for_message(chunk, decoder->codec->json.row->size, line);
    df_json_frame frame = {.raw = message};
    if (message.size) frame.value = df_json_whole(&chunk->arena, message, &frame.problem);
    read_record(decoder, &progress, frame);
    return true;
}

static const char *decode_tombstone(void *memory, df_str key, df_arena *arena, void *row) {
    debezium_decoder *decoder = memory;
    decoder->reading = (df_reading){.style = &decoder->codec->json.style, .arena = arena};
    if (!df_utf8_valid(key) || memchr(key.data, 0, key.size)) return "found bytes that are not text, expected JSON";
    return df_debezium_read_key(decoder, key, row) ? NULL : df_reading_reason(&decoder->reading);
}

const df_format df_format_debezium = {
    .configure = configure,
    .read_preamble = df_json_read_preamble,
    .find_cut = df_json_find_cut,
    .new_decoder = new_decoder,
    .free_decoder = free_decoder,
    .decode = decode,
    .decode_message = decode_message,
    .decode_tombstone = decode_tombstone,
};
