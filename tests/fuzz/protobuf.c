/* Protocol Buffers: a choice of form, and then a file or messages of every.proto, or a schema and its messages. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/files.h"
#include "tests/fuzz/support/codec.h"

enum { FILE_OF_EVERY, MESSAGES_OF_EVERY, SCHEMA_AND_MESSAGES, FORM_COUNT };

static const char *const rows_of_every[] = {
    "{id:i,flag:b,ratio:f,narrow:f?,text:s,blob:y,price:d?,at:t?,span:u?,extra:j?,maybe:i?,note:s?}",
    ("{numbers:[i],unpacked:[i],lines:[{sku:s,weights:[f]}],counts:<s,i>,places:<i,{town:s,floor:i?}>,colour:s,"
     "card:s?,voucher:i?,huge:d,small:i,wide:i,far:i}"),
};
static const char *const rows[] = {"{a:i,b:s,c:f?}", "{a:[i],b:{a:s?,b:b}?,c:<s,i>}", "{a:t?,b:j?,c:y}"};

static const char *folder, *path;

static void remove_folder(void) {
    unlink(path);
    rmdir(folder);
}

static const char *save_schema(df_str text) {
    if (!folder) {
        REQUIRE((folder = mkdtemp(df_arena_printf(&lasting, "%s/dflow-fuzz-XXXXXX", df_temporary_folder()))));
        path = df_path_join(&lasting, folder, "schema");
        atexit(remove_folder);
    }
    unlink(path);
    FILE *file = fopen(path, "w");
    REQUIRE(file && fwrite(text.data, 1, text.size, file) == text.size && fclose(file) == 0);
    return path;
}

static Codec codec_for(df_arena *arena, const char *row, const char *schema) {
    return codec_of(arena, (Reader){&df_format_protobuf, row, {text_setting(arena, "schema", schema)}});
}

static Codec choose_every(df_str *input) {
    static Codec codecs[DF_COUNT(rows_of_every)];
    size_t number = take_choice(input, DF_COUNT(codecs));
    if (!codecs[number].format)
        codecs[number] = codec_for(&lasting, rows_of_every[number], TESTS_FOLDER "formats/protos/shop/every.proto");
    return codecs[number];
}

/* What is written once may lose the spelling of a number, but from then on nothing changes. */
static void require_settling(df_arena *arena, Codec codec, const Outcome *outcome) {
    df_status status = {0};
    if (!outcome->is_too_costly && codec.format->can_write(codec.configured, &status)) {
        Outcome written = {.row = codec.row};
        Outcome settled = read_file(codec, write_file(arena, codec, outcome, &written), (Way){0});
        REQUIRE(settled.row_count == written.row_count);
        require_round_trip(arena, codec, &settled);
        outcome_free(&written);
        outcome_free(&settled);
    }
    df_status_clear(&status);
}

bool fuzz(df_arena *arena, df_str input) {
    size_t form = take_choice(&input, FORM_COUNT);
    const char *row = form == SCHEMA_AND_MESSAGES ? TAKE_ONE_OF(&input, rows) : NULL;
    Codec codec = row ? codec_for(arena, row, save_schema(take_part(&input))) : choose_every(&input);
    if (!codec.configured) return false;

    Outcome outcome = form == FILE_OF_EVERY ? read_file(codec, input, (Way){0}) : read_messages(codec, input);
    if (form == FILE_OF_EVERY)
        require_same_file(&outcome, codec, input, (Way){.chunk_bytes = 1 + input.size / 7}, "in small chunks");
    (row ? require_settling : require_round_trip)(arena, codec, &outcome);
    bool is_sound = outcome_is_sound(&outcome);
    outcome_free(&outcome);
    return is_sound;
}
