#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include <dflow/format.h>
#include <dflow/strings.h>

#include "runtime/base/files.h"
#include "runtime/connectors/file/converter.h"

typedef struct transcoder {
    df_converter converter;
    iconv_t conversion;
    char *encoding;
    uint64_t line;
} transcoder;

static bool transcode(df_converter *converter, df_flow *flow, df_status *status) {
    transcoder *self = (transcoder *)converter;
    size_t input_size = (size_t)(flow->input_end - flow->input), room = (size_t)(flow->output_end - flow->output);
    if (!input_size && !flow->last) return true;
    const char *written = flow->output;
    /* Given no input, iconv lets go of a character that it held in case an accent followed. */
    char **input = input_size ? (char **)&flow->input : NULL;
    int error = iconv(self->conversion, input, &input_size, &flow->output, &room) == (size_t)-1 ? errno : 0;
    for (; (written = memchr(written, '\n', (size_t)(flow->output - written))); written++) self->line++;

    if (error == EILSEQ)
        return df_fail(status, DF_BAD_DATA, "%s:%" PRIu64 ": the text is not valid %s, from the byte 0x%02X on",
                       flow->name, self->line, self->encoding, (unsigned char)*flow->input);
    if (error == EINVAL && flow->last)
        return df_fail(status, DF_BAD_DATA, "%s:%" PRIu64 ": the %s text ends in the middle of a character", flow->name,
                       self->line, self->encoding);
    return true;
}

static void free_transcoder(df_converter *converter) {
    transcoder *self = (transcoder *)converter;
    iconv_close(self->conversion);
    df_free(self->encoding);
    df_free(self);
}

/* People write "latin-1" and "utf_16_le" for what iconv knows as "latin1" and "utf16le". */
static char *without_separators(const char *encoding) {
    char *plain = df_copy_text(encoding), *end = plain;
    for (; *encoding; encoding++)
        if (!strchr("-_ ", *encoding)) *end++ = *encoding;
    *end = '\0';
    return plain;
}

static bool open_conversion(const char *encoding, iconv_t *conversion) {
    /* An empty name means the locale's, and "//IGNORE" would drop bytes silently. */
    if (!*encoding || strchr(encoding, '/')) return false;
    *conversion = iconv_open("UTF-8", encoding);
    if ((intptr_t)*conversion == -1 && errno == ENOMEM) df_out_of_memory();
    return (intptr_t)*conversion != -1;
}

bool df_encoding_is_utf8(const char *encoding) {
    char *plain = without_separators(encoding);
    bool is_utf8 = !strcasecmp(plain, "utf8") || !strcasecmp(plain, "utf8sig");
    df_free(plain);
    return is_utf8;
}

df_converter *df_transcoder(const char *encoding, df_status *status) {
    iconv_t conversion;
    char *plain = without_separators(encoding);
    bool known = open_conversion(encoding, &conversion) || open_conversion(plain, &conversion);
    df_free(plain);
    if (!known) {
        df_fail(status, DF_BAD_USAGE,
                "unknown encoding \"%s\"; usual ones are \"latin1\", \"windows-1252\" and \"utf-16le\", and `iconv -l` "
                "lists all",
                encoding);
        return NULL;
    }
    transcoder *self = df_allocate(sizeof *self);
    *self = (transcoder){{transcode, free_transcoder}, conversion, df_copy_text(encoding), .line = 1};
    return &self->converter;
}

df_optional_str df_encoding_problem(df_context *context, df_str encoding) {
    const char *name = df_arena_text(&context->arena, encoding.data, encoding.size);
    df_status status = {0};
    df_converter *converter = df_encoding_is_utf8(name) ? NULL : df_transcoder(name, &status);
    if (converter) converter->free(converter);
    df_optional_str problem = {df_str_from_text(&context->arena, status.code ? status.message : ""),
                               status.code != DF_OK};
    df_status_clear(&status);
    return problem;
}
