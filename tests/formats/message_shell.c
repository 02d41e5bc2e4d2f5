/* Calls a format's functions for messages: message_shell FORMAT ROW_TYPE [SETTING=TEXT...]
 *
 * A line `< HEX` is decoded, and answered with its rows or `! reason`. A line `> JSON` is encoded for the subject
 * "orders/all-value", and answered in hex. A failure ends it with that status. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <dflow/json.h>

#include "tests/unit/formats/harness.h"

static df_context context;
static df_status status;

static void decode(const df_format *format, void *decoder, const df_type *row, const char *hex, df_buffer *answer) {
    df_str message = {df_arena_bytes(&context.arena, strlen(hex)), strlen(hex) / 2};
    for (size_t i = 0; i < message.size; i++)
        ((char *)message.data)[i] = (char)strtol((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    df_chunk chunk = {.keeps_unreadable = true};
    format->decode_message(decoder, message, 0, &chunk, &status);
    for (size_t i = 0; i < chunk.row_count; i++) {
        if (chunk.deletes.size) df_buffer_append_text(answer, chunk.deletes.data[i] ? "-" : "+");
        df_json_write(answer, row, chunk.rows.data + i * row->size);
    }
    const df_unreadable *unreadable = (const df_unreadable *)chunk.unreadable.data;
    if (unreadable) df_buffer_printf(answer, "! %.*s", (int)unreadable->reason.size, unreadable->reason.data);
    free_chunk(&chunk);
}

static void encode(const df_format *format, const void *codec, const df_type *row, const char *json,
                   df_buffer *answer) {
    void *value = df_arena_zeroed(&context.arena, row->size);
    df_buffer message = {0};
    if (!df_json_read(&context, df_str_from_text(&context.arena, json), row, value))
        df_fail(&status, DF_BAD_USAGE, "%s", context.fault.message);
    else if (format->encode_message(codec, &message, value, &status))
        for (size_t i = 0; i < message.size; i++) df_buffer_printf(answer, "%02x", (uint8_t)message.data[i]);
    df_buffer_free(&message);
}

static void serve(const df_format *format, const void *codec, const df_type *row) {
    void *decoder = format->new_decoder(codec);
    const void *writer = format->for_subject ? NULL : codec;
    df_buffer answer = {0};
    char *line = NULL;
    for (size_t room = 0; !status.code && getline(&line, &room, stdin) > 0; answer.size = 0) {
        line[strcspn(line, "\n")] = '\0';
        if (*line == '<') decode(format, decoder, row, line + 2, &answer);
        if (*line == '>' && !writer) writer = format->for_subject(codec, &context.arena, "orders/all-value", &status);
        if (*line == '>' && writer) encode(format, writer, row, line + 2, &answer);
        if (!status.code) printf("%.*s\n", (int)answer.size, answer.size ? answer.data : "");
    }
    free(line);
    df_buffer_free(&answer);
    format->free_decoder(decoder);
}

int main(int argc, char **argv) {
    Reader reader = {*argv[1] == 'a'   ? &df_format_avro
                     : *argv[1] == 'p' ? &df_format_protobuf
                                       : &df_format_debezium,
                     argv[2],
                     {{0}}};
    for (int i = 3; i < argc; i++) {
        const char *name = strsep(&argv[i], "=");
        reader.settings[i - 3] = text_setting(&context.arena, name, argv[i]);
    }
    const void *codec = configure_reader(&context.arena, &reader, &status);
    if (codec) serve(reader.format, codec, describe(&context.arena, reader.row));
    if (status.code) fprintf(stderr, "%s\n", status.message);
    return (int)status.code;
}
