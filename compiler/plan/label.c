#include "compiler/plan/label.h"

#include "compiler/graph/nodes.h"

enum { MOST_BYTES = 80 };

const char *span_label(df_arena *arena, Span span) {
    char text[MOST_BYTES];
    size_t size = 0;
    uint32_t at = span.start;
    for (; at < span.end && size < MOST_BYTES; at++) {
        unsigned char byte = (unsigned char)span.file->text[at];
        bool is_space = byte <= ' ' || byte == 0x7f;
        if (!is_space || (size && text[size - 1] != ' ')) text[size++] = (char)(is_space ? ' ' : byte);
    }
    for (; size && at < span.end && (span.file->text[at] & 0xc0) == 0x80; at--) size--;
    return df_arena_printf(arena, "%.*s%s", (int)size, text, at < span.end ? "..." : "");
}

static const char *connector_label(df_arena *arena, const Node *node) {
    const IrExpr *shown = node->call.shown ? builtin_argument(&node->call, node->call.shown) : NULL;
    const char *subject = shown ? span_label(arena, shown->span) : "";
    const char *format =
        node->format.name ? df_arena_printf(arena, "%s%s()", *subject ? ", " : "", node->format.name) : "";
    return df_arena_printf(arena, "%s(%s%s)", node->call.name, subject, format);
}

const char *node_label(df_arena *arena, const Node *node) {
    return node_is_connector(node) ? connector_label(arena, node) : span_label(arena, node->call.span);
}
