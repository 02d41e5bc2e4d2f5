/* JSON as rows, as Debezium's events, as a `json` value and as an editor's message: a choice of reader, a chunk size,
 * and the text. Every path gives the same, wherever the text is cut. */
#include <string.h>

#include <dflow/json.h>

#include "compiler/lsp/json.h"
#include "tests/fuzz/support/codec.h"

#define EVERY                                                                                                      \
    "{id:i,flag:b?,ratio:f?,price:d?,text:s?,blob:y?,at:t?,span:u?,extra:j?,tags:[s]?,place:{n:i,inner:{s:s?}?}?," \
    "counts:<i,f?>?}"
#define CHANGED "{id:i,ratio:f?,price:d?,blob:y?,at:t?,span:u?,extra:j?,days:[t]?}"

enum { WITH_KEY = 7, CODEC_COUNT };

static Codec codec_numbered(size_t number) {
    static Codec codecs[CODEC_COUNT];
    if (!codecs->format) {
        df_list *key = DF_NEW(&lasting, df_list);
        *key = (df_list){DF_NEW(&lasting, df_str), .count = 1};
        *(df_str *)key->items = DF_STR("id");
        codecs[0] = lasting_codec((Reader){&df_format_json, EVERY, {{0}}});
        codecs[1] = lasting_codec((Reader){&df_format_json, "{id:i,ratio:f,price:d,at:t,text:s}", {{0}}});
        codecs[2] = lasting_codec((Reader){&df_format_json, "{text:s?,place:{n:j?}?}", {{0}}});
        codecs[3] = lasting_codec((Reader){&df_format_json, "j", {{0}}});
        codecs[4] = lasting_codec((Reader){&df_format_json, "[<s,[i?]>]", {{0}}});
        codecs[5] = lasting_codec((Reader){&df_format_json, "s?", {{0}}});
        codecs[6] = lasting_codec((Reader){&df_format_debezium, CHANGED, {{0}}});
        codecs[WITH_KEY] =
            lasting_codec((Reader){&df_format_debezium, CHANGED, {{"key", describe(&lasting, "[s]"), key}}});
    }
    return codecs[number];
}

static void decode_by_cells(void *decoder, const void *layout, df_chunk *chunk) {
    df_json_decode(decoder, layout, chunk, df_convert_described);
}

/* Kafka gives a format that can take them all of its messages at once. */
static void require_same_messages(df_arena *arena, Codec codec, df_str input, df_decode_function *decode) {
    Outcome singly = read_messages(codec, input), together = {.row = codec.row};
    df_str *messages = DF_NEW_ARRAY(arena, df_str, input.size);
    df_chunk chunk = {
        .text.data = df_arena_bytes(arena, input.size + 1), .keeps_unreadable = true, .messages = messages};
    while (input.size) {
        df_str message = take_part(&input);
        char *start = (char *)chunk.text.data + chunk.text.size;
        *(char *)mempcpy(start, message.data, message.size) = '\n';
        messages[chunk.message_count++] = (df_str){start, message.size};
        chunk.text.size += message.size + 1;
    }
    if (codec.format->decodes_messages && chunk.message_count) {
        (decode ? decode : codec.format->decode)(codec.vector_decoder, NULL, &chunk);
        outcome_add_chunk(&together, &chunk);
        require_same_outcome(&singly, &together, "as a chunk of messages");
    }
    outcome_free(&singly);
    outcome_free(&together);
}

static void read_as_tombstone(df_arena *arena, Codec codec, df_str key) {
    const char *reason =
        codec.format->decode_tombstone(codec.vector_decoder, key, arena, df_arena_zeroed(arena, codec.row->size));
    REQUIRE(!reason || df_utf8_valid(df_str_from_text(arena, reason)));
}

static void read_as_value(df_str text) {
    df_context context = {0};
    df_str json, again;
    if (df_utf8_valid(text) && df_json_parse(&context, text, &json)) {
        REQUIRE(df_json_parse(&context, json, &again) && df_str_equal(json, again));
        df_optional_str part = df_json_member(&context, json, DF_STR("id"));
        if (!part.present) part = df_json_item(&context, json, 1);
        REQUIRE(!part.present || (df_json_parse(&context, part.value, &again) && df_str_equal(part.value, again)));
    }
    df_context_free(&context);
}

static void visit_editors_value(df_arena *arena, Json json) {
    json_integer(json, &(int64_t){0});
    REQUIRE(df_utf8_valid(json_string(arena, json)));
    for (Json item, items = json; json_shift(&items, &item);) visit_editors_value(arena, item);
    if (!json_is_null(json_at(json, "place.n"))) visit_editors_value(arena, json_at(json, "place.n"));
}

static void read_as_editors_message(df_arena *arena, df_str text) {
    Json json;
    if (!json_parse(arena, &(df_buffer){(char *)text.data, .size = text.size}, &json)) visit_editors_value(arena, json);
}

bool fuzz(df_arena *arena, df_str input) {
    size_t number = take_choice(&input, CODEC_COUNT);
    Codec codec = codec_numbered(number);
    size_t chunk_bytes = 1 + take_choice(&input, 256);
    bool is_json = codec.format == &df_format_json;
    df_decode_function *fast = is_json && codec.row->kind == DF_RECORD ? decode_by_cells : NULL;

    Outcome plain = read_file(codec, input, (Way){0});
    require_same_file(&plain, codec, input, (Way){chunk_bytes, .decode = fast}, "by cells in small chunks");
    if (fast) require_same_file(&plain, codec, input, (Way){.decode = fast, .uses_vectors = true}, "with vectors");
    /* A file that starts with a bracket may be taken for an array of rows. */
    if (is_json && codec.row->kind != DF_LIST && codec.row->kind != DF_JSON) require_round_trip(arena, codec, &plain);
    require_same_messages(arena, codec, input, fast);

    if (number == WITH_KEY) read_as_tombstone(arena, codec, input);
    if (codec.row->kind == DF_JSON) {
        read_as_value(input);
        read_as_editors_message(arena, input);
    }
    bool is_sound = outcome_is_sound(&plain);
    outcome_free(&plain);
    return is_sound;
}
