/* Sound input, damaged at random. Whatever comes of it must be the same wherever the input is cut, and no sanitizer may
 * object. DFLOW_MUTATIONS sets the number of trials. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <dflow/json.h>

#include "runtime/base/files.h"
#include "tests/unit/formats/harness.h"
#include "tests/unit/unit.h"

#define ROW \
    "{id:i,flag:b,ratio:f,text:s,price:d?,at:t,span:u?,extra:j?,lines:[{sku:s,weights:[f]}],counts:<s,i>,colour:s}"
#define NARROW_ROW "{colour:s,at:t}"
#define VALUES                                                                                                        \
    "\"id\":-300,\"flag\":true,\"ratio\":0.5,\"text\":\"é\",\"price\":12.5,\"at\":\"2026-01-01\",\"span\":\"5s\","   \
    "\"extra\":{\"a\":[1,\"x\",null]},\"lines\":[{\"sku\":\"s\",\"weights\":[1,2]}],\"counts\":{\"k\":1},\"colour\":" \
    "\"RED\""
#define PROTOS "../../formats/protos/shop/"

static df_context context;
static df_status status;

static uint64_t trial_count(void) {
    const char *count = getenv("DFLOW_MUTATIONS");
    return count ? strtoull(count, NULL, 10) : 600;
}

static df_str mutate(df_arena *arena, df_str sound, size_t from, uint64_t *seed) {
    static const char *const pieces[] = {
        "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", "\xfe\xff\x01", "\x01", "\x80", "\"", "{", "[", "9"};
    char *bytes = memcpy(df_arena_bytes(arena, sound.size), sound.data, sound.size);
    size_t size = sound.size;
    for (uint32_t left = 1 + random_below(seed, 3); left && size > from; left--) {
        size_t at = from + random_below(seed, (uint32_t)(size - from)), kind = random_below(seed, 10);
        const char *piece = PICK(seed, pieces);
        if (kind == 0) size = at;
        if (kind == 1) memmove(bytes + at, bytes + at + 1, --size - at);
        if (kind == 2 || kind == 3) memcpy(bytes + at, piece, strnlen(piece, size - at));
        if (kind > 3) bytes[at] = (char)(bytes[at] ^ 1 << random_below(seed, 8));
    }
    return (df_str){bytes, size};
}

/* Half of the trials spare the first `head_size` bytes, or few would get past them. */
static void assert_survives_as_file(const Reader *reader, df_str sound, size_t head_size) {
    df_arena arena = {0};
    assert_null(strchr(transcribe(&arena, reader, sound, BY_FULL_RULES, 7), '!'));
    size_t refused = 0;
    for (uint64_t trial = 0; trial < trial_count(); trial++) {
        uint64_t seed = trial << 20;
        df_str text = mutate(&arena, sound, trial % 2 * head_size, &seed);
        const char *whole = transcribe(&arena, reader, text, BY_FULL_RULES, text.size + 1);
        assert_string_equal(whole, transcribe(&arena, reader, text, BY_FULL_RULES, 20 + random_below(&seed, 200)));
        refused += strchr(whole, '!') != NULL;
        df_arena_reset(&arena);
    }
    assert_in_range(refused, trial_count() / 10, trial_count());
    df_arena_free(&arena);
}

static void assert_survives_as_message(const Reader *reader, df_str sound) {
    const df_type *row = describe(&context.arena, reader->row);
    void *decoder = reader->format->new_decoder(configure_reader(&context.arena, reader, &status));
    for (uint64_t trial = 0; trial < 4 * trial_count(); trial++) {
        uint64_t seed = trial << 20;
        df_chunk chunk = {.keeps_unreadable = true};
        df_str message = isolate(trial ? mutate(&chunk.arena, sound, 0, &seed) : sound);
        assert_true(reader->format->decode_message(decoder, message, 9, &chunk, &status));
        assert_false(chunk.row_count && chunk.unreadable.size);
        assert_true(trial || (chunk.row_count && *(uint32_t *)chunk.lines.data == 9));
        for (size_t i = 0; i < chunk.row_count; i++) {
            df_buffer text = {0};
            df_json_write(&text, row, chunk.rows.data + i * row->size);
            assert_true(df_utf8_valid((df_str){text.data, text.size}));
            df_buffer_free(&text);
        }
        df_free((void *)message.data);
        free_chunk(&chunk);
    }
    reader->format->free_decoder(decoder);
}

static const void *sample_row(void) {
    const df_type *type = describe(&context.arena, ROW);
    void *row = df_arena_zeroed(&context.arena, type->size);
    assert_true(df_json_read(&context, DF_STR("{" VALUES "}"), type, row));
    return row;
}

static df_str kept(df_buffer *bytes) {
    df_buffer_reserve(bytes, 0);
    df_str text = df_str_keep(&context.arena, (df_str){bytes->data, bytes->size});
    df_buffer_free(bytes);
    return text;
}

static df_str sample_file(const Reader *writer, size_t *head_size) {
    const df_format *format = writer->format;
    const void *codec = configure_reader(&context.arena, writer, &status);
    df_buffer file = {0}, rows = {0};
    if (format->write_header) format->write_header(codec, &file);
    *head_size = file.size;
    for (int i = 0; i < 3; i++) assert_true(format->encode(codec, &rows, sample_row(), &status));
    df_str block = kept(&rows);
    for (int i = 0; i < 2 && format->write_blocks; i++) format->write_blocks(codec, NULL, &file, block);
    if (!format->write_blocks) df_buffer_append(&file, block.data, block.size);
    return kept(&file);
}

static df_str sample_message(const Reader *writer) {
    df_buffer message = {0};
    assert_true(writer->format->encode_message(configure_reader(&context.arena, writer, &status), &message,
                                               sample_row(), &status));
    return kept(&message);
}

static void avro_survives(void **state) {
    (void)state;
    static const char *const compressions[] = {"deflate", "snappy", "zstd", "none"};
    Reader reader = {&df_format_avro, ROW, {{0}}};
    size_t head_size;
    df_str file;
    for (size_t i = 0; i < DF_COUNT(compressions); i++) {
        reader.settings[0] = text_setting(&context.arena, "compression", compressions[i]);
        file = sample_file(&reader, &head_size);
        assert_survives_as_file(&reader, file, head_size);
    }
    assert_survives_as_file(&(Reader){&df_format_avro, NARROW_ROW, {{0}}}, file, head_size);
    const char *schema = memchr(file.data, '{', head_size), *end = memmem(file.data, head_size, "avro.codec", 10);
    reader.settings[0] =
        text_setting(&context.arena, "schema", df_arena_text(&context.arena, schema, (size_t)(end - 1 - schema)));
    assert_survives_as_message(&reader, sample_message(&reader));
}

static void protobuf_survives(void **state) {
    (void)state;
    Reader reader = {&df_format_protobuf, ROW, {text_setting(&context.arena, "schema", PROTOS "every.proto")}};
    size_t head_size;
    assert_survives_as_file(&reader, sample_file(&reader, &head_size), 0);
    assert_survives_as_message(&reader, sample_message(&reader));
}

static void assert_schema_survives(df_str sound, const char *row) {
    char *path = df_arena_printf(&context.arena, "%s/dflow-schema-XXXXXX", df_temporary_folder());
    int file = mkstemp(path);
    Reader reader = {&df_format_protobuf, row, {text_setting(&context.arena, "schema", path)}};
    for (uint64_t trial = 0; trial < trial_count(); trial++) {
        df_arena arena = {0};
        uint64_t seed = trial << 20;
        df_str text = trial ? mutate(&arena, sound, 0, &seed) : sound;
        assert_true(pwrite(file, text.data, text.size, 0) >= 0 && ftruncate(file, (off_t)text.size) == 0);
        assert_true(configure_reader(&arena, &reader, &status) || (trial && status.code == DF_BAD_USAGE));
        df_status_clear(&status);
        df_arena_free(&arena);
    }
    close(file);
    unlink(path);
}

static void protobuf_schemas_survive(void **state) {
    (void)state;
    df_buffer text = {0};
    assert_true(df_read_file(PROTOS "every.proto", &text));
    assert_schema_survives(kept(&text), "{id:i,at:t,lines:[{sku:s}],counts:<s,i>}");
    /* The descriptor set of `message M { optional int32 n = 1 [default = 7]; }`. */
    assert_schema_survives(DF_STR("\n\x13\x22\x11\n\1M\x12\x0c\n\1n\x18\1\x20\1\x28\5\x3a\1\x37"), "{n:i}");
}

static void debezium_survives(void **state) {
    (void)state;
    df_str event =
        DF_STR("{\"schema\":{\"fields\":[{\"field\":\"after\",\"fields\":[{\"field\":\"n\",\"name\":"
               "\"org.apache.kafka.connect.data.Decimal\",\"parameters\":{\"scale\":\"2\"}},{\"field\":\"t\","
               "\"items\":{\"name\":\"io.debezium.time.Date\"}}]}]},\"payload\":{\"op\":\"u\",\"before\":{"
               "\"n\":\"BNI=\",\"t\":[99999],\"y\":\"aGk=\"},\"after\":{\"n\":{\"scale\":1,\"value\":\"/w==\"},"
               "\"j\":\"[1]\",\"t\":[]}}}\n");
    Reader reader = {&df_format_debezium, "{n:d,t:[t],y:y?,j:j?}", {{0}}};
    assert_survives_as_file(&reader, df_str_concat(&context, (df_str[]){event, event}, 2), 0);
    assert_survives_as_message(&reader, event);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(avro_survives), cmocka_unit_test(protobuf_survives),
                                       cmocka_unit_test(protobuf_schemas_survive), cmocka_unit_test(debezium_survives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
