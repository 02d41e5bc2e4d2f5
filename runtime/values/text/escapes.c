/* Bytes that may not be UTF-8, to and from text. */
#include <dflow/parse.h>
#include <dflow/print.h>
#include <dflow/strings.h>

#include <stdio.h>

#include "runtime/values/scanner.h"
#include "runtime/values/text/reserve.h"
#include "runtime/values/text/utf8.h"

enum { ESCAPE_SIZE = 4, LONGEST_EXCERPT = 80 };

static char *print_escape(char *to, char byte) {
    static const char digits[] = "0123456789abcdef";
    return mempcpy(to, (char[]){'\\', 'x', digits[(uint8_t)byte >> 4], digits[byte & 15]}, ESCAPE_SIZE);
}

char *df_print_bytes(char *to, df_str bytes) {
    for (df_scanner in = df_scan(bytes); !df_scan_ended(&in);) {
        size_t valid = df_utf8_valid_size(df_scan_rest(&in));
        to = mempcpy(to, in.next, valid);
        in.next += valid;
        if (!df_scan_ended(&in)) to = print_escape(to, *in.next++);
    }
    return to;
}

static bool scan_escape(df_scanner *in, char *byte) {
    const char *at = in->next;
    if (in->end - at < ESCAPE_SIZE || at[0] != '\\' || at[1] != 'x') return false;
    int high = df_hex_value(at[2]), low = df_hex_value(at[3]);
    if (high < 8 || low < 0) return false;
    *byte = (char)(high << 4 | low);
    in->next += ESCAPE_SIZE;
    return true;
}

df_str df_parse_bytes(df_arena *arena, df_str text) {
    if (!memchr(text.data, '\\', text.size)) return text;
    char *start = df_arena_bytes(arena, text.size), *to = start;
    for (df_scanner in = df_scan(text); !df_scan_ended(&in); to++)
        if (!scan_escape(&in, to)) *to = *in.next++;
    return df_finish_text(arena, start, to);
}

/* Controls, marks of no width, and what passes for a space. */
static bool is_invisible(uint32_t code_point) {
    return (code_point >= 0x80 && code_point <= 0xa0) || code_point == 0xad ||
           (code_point >= 0x2000 && code_point <= 0x200f) || (code_point >= 0x2028 && code_point <= 0x202f) ||
           (code_point >= 0x205f && code_point <= 0x206f) || code_point == 0xfeff;
}

static char *print_visibly(char *to, df_scanner *in) {
    size_t size = df_utf8_first_size(df_scan_rest(in));
    const char *start = in->next;
    in->next += size ? size : 1;
    switch (*start) {
    case '\n': return stpcpy(to, "\\n");
    case '\r': return stpcpy(to, "\\r");
    case '\t': return stpcpy(to, "\\t");
    case '"': return stpcpy(to, "\\\"");
    default: break;
    }
    bool is_control = (uint8_t)*start < ' ' || *start == 0x7f;
    if (size == 0 || is_control) return print_escape(to, *start);
    uint32_t code_point = df_utf8_decode(&(const char *){start});
    if (!is_invisible(code_point)) return mempcpy(to, start, size);
    return to + snprintf(to, sizeof "\\u{feff}", "\\u{%x}", (uint16_t)code_point);
}

char *df_print_excerpt(char *to, df_str text) {
    const char *limit = to + LONGEST_EXCERPT;
    df_scanner in = df_scan(text);
    *to++ = '"';
    while (!df_scan_ended(&in) && to < limit) to = print_visibly(to, &in);
    return stpcpy(to, df_scan_ended(&in) ? "\"" : "...\"");
}
