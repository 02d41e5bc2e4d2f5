#include "compiler/base/prose.h"

#include <string.h>
#include <utf8proc.h>

#include <dflow/json.h>

static bool is_unsafe(utf8proc_int32_t code) {
    bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    bool breaks_line = code == 0x2028 || code == 0x2029;
    return reorders || breaks_line || utf8proc_category(code) == UTF8PROC_CATEGORY_CC;
}

Glyph glyph_at(const char *text, size_t size) {
    if (text[0] >= ' ' && text[0] <= '~') return (Glyph){text, 1, 1, 1};
    if (text[0] == '\t') return (Glyph){"    ", 4, 1, 4};
    utf8proc_int32_t code;
    utf8proc_ssize_t taken = utf8proc_iterate((const uint8_t *)text, (utf8proc_ssize_t)size, &code);
    if (taken < 0 || is_unsafe(code)) return (Glyph){"\uFFFD", 3, taken < 0 ? 1 : (uint8_t)taken, 1};
    return (Glyph){text, (uint8_t)taken, (uint8_t)taken, (uint8_t)utf8proc_charwidth(code)};
}

static void append_glyphs(df_buffer *out, const char *text, size_t size) {
    for (const char *end = text + size; text < end;) {
        Glyph glyph = glyph_at(text, (size_t)(end - text));
        df_buffer_append(out, glyph.bytes, glyph.size);
        text += glyph.source_size;
    }
}

void prose_append(df_buffer *out, const char *text) { append_glyphs(out, text, strlen(text)); }

void prose_append_lines(df_buffer *out, const char *text, size_t indent) {
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        append_glyphs(out, text, (size_t)(end - text));
        df_buffer_printf(out, "\n%*s", (int)indent, "");
    }
    prose_append(out, text);
}

void prose_append_json(df_buffer *out, const char *text) {
    df_buffer safe = {0};
    df_buffer_reserve(&safe, 0);
    prose_append_lines(&safe, text, 0);
    df_json_write_string(out, (df_str){safe.data, safe.size});
    df_buffer_free(&safe);
}

void prose_append_place(df_buffer *out, Span span) {
    prose_append(out, span.file->path);
    df_buffer_printf(out, ":%u:%u", span_line(span), span_column(span));
}

void prose_append_finding(df_buffer *out, const Diag *diag) {
    prose_append(out, diag->message);
    vec_each (note, diag->notes) {
        df_buffer_append_text(out, "\nnote: ");
        if (note->span.file) {
            prose_append_place(out, note->span);
            df_buffer_append_text(out, ": ");
        }
        prose_append_lines(out, note->message, 0);
    }
    vec_each (hint, diag->hints) {
        df_buffer_append_text(out, "\nhint: ");
        prose_append_lines(out, *hint, 0);
    }
}
