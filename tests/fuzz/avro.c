/* Avro: a choice of row type, a choice of form, and then a file or its parts. Cuts change nothing, and the rows that
 * come of it are written and read back the same. */
#include <string.h>

#include "runtime/formats/avro/plan.h"
#include "tests/fuzz/support/codec.h"

enum { WHOLE_FILE, SCHEMA_AND_BLOCKS, TWO_SCHEMAS_AND_BLOCKS, SCHEMA_AND_MESSAGES, FORM_COUNT };

static const char *const rows[] = {
    ("{id:i,flag:b,ratio:f,price:f,text:s,blob:y,at:t,span:u,extra:j,maybe:s?,grid:[[i?]],counts:<s,i>,"
     "places:<i,{town:s}>,inner:{long:{n:i}?}}"),
    "{id:i?}",
    "{a:s?,b:d?,c:u?,d:t?,e:f?,f:y?,g:i?,h:b?}",
    "{a:[{b:d}]?,b:<s,s?>?,c:{a:{a:i?}?}?}",
};

/* With sizes that are right, so that the schema and the records are free to change. */
static df_str container_of(df_arena *arena, df_str input) {
    static const char sync[] = "0123456789abcdef";
    df_buffer file = {0};
    df_buffer_append_text(&file, "Obj\1\2");
    df_avro_put_bytes(&file, DF_STR("avro.schema"));
    df_avro_put_bytes(&file, take_part(&input));
    df_avro_put_long(&file, 0);
    df_buffer_append_text(&file, sync);
    while (input.size) {
        df_avro_put_long(&file, (int64_t)take_choice(&input, 8));
        df_avro_put_bytes(&file, take_part(&input));
        df_buffer_append_text(&file, sync);
    }
    df_str kept = df_str_keep(arena, (df_str){file.data, file.size});
    df_buffer_free(&file);
    return kept;
}

/* Any other text would be taken for a path. */
static Codec codec_with_schema(df_arena *arena, const char *row, df_str schema) {
    if (!schema.size || (*schema.data != '{' && *schema.data != '[')) return (Codec){0};
    df_setting setting = text_setting(arena, "schema", df_arena_text(arena, schema.data, schema.size));
    return codec_of(arena, (Reader){&df_format_avro, row, {setting}});
}

/* A schema that is given may hold less than the rows do, so they need only make a file that is whole. */
static void write_in_own_schema(df_arena *arena, Codec codec, const Outcome *outcome) {
    df_status status = {0};
    if (codec.format->can_write(codec.configured, &status)) {
        Outcome written = {.row = codec.row};
        Outcome found = read_file(codec, write_file(arena, codec, outcome, &written), (Way){0});
        REQUIRE(found.is_too_costly || !found.has_stopped);
        outcome_free(&written);
        outcome_free(&found);
    }
    df_status_clear(&status);
}

bool fuzz(df_arena *arena, df_str input) {
    static Codec plain_codecs[DF_COUNT(rows)];
    size_t number = take_choice(&input, DF_COUNT(rows)), form = take_choice(&input, FORM_COUNT);
    if (!plain_codecs[number].format)
        plain_codecs[number] = codec_of(&lasting, (Reader){&df_format_avro, rows[number], {{0}}});
    bool has_own = form >= TWO_SCHEMAS_AND_BLOCKS;
    Codec codec = has_own ? codec_with_schema(arena, rows[number], take_part(&input)) : plain_codecs[number];
    if (!codec.configured) return false;

    if (form == SCHEMA_AND_BLOCKS || form == TWO_SCHEMAS_AND_BLOCKS) input = container_of(arena, input);
    Outcome outcome = form == SCHEMA_AND_MESSAGES ? read_messages(codec, input) : read_file(codec, input, (Way){0});
    if (form == WHOLE_FILE && !outcome.is_too_costly)
        require_same_file(&outcome, codec, input, (Way){.chunk_bytes = 1 + input.size / 7}, "in small chunks");
    if (has_own && !outcome.is_too_costly)
        write_in_own_schema(arena, codec, &outcome);
    else if (!has_own)
        require_round_trip(arena, codec, &outcome);
    bool is_sound = outcome_is_sound(&outcome);
    outcome_free(&outcome);
    return is_sound;
}
