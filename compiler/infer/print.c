/* A proposal as source text. What comes from the sample is in quotes, in backquotes or an excerpt in a comment. */
#include <ctype.h>

#include "compiler/infer/proposal.h"

static void print_string(df_buffer *out, const char *text) {
    df_buffer_append_text(out, "\"");
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || (*text == '$' && text[1] == '{'))
            df_buffer_printf(out, "\\%c", *text);
        else if (*text == '\t')
            df_buffer_append_text(out, "\\t");
        else if (iscntrl((uint8_t)*text))
            df_buffer_printf(out, "\\u{%x}", *text);
        else
            df_buffer_append(out, text, 1);
    }
    df_buffer_append_text(out, "\"");
}

static void print_comments(df_buffer *out, Words lines, int indent) {
    vec_each (line, lines) df_buffer_printf(out, "%*s// %s\n", indent, "", *line);
}

/* Ends the line. A collection has the note of what it holds. */
static void print_note(df_buffer *out, const Shape *shape) {
    while (!shape->note && shape->item)
        shape = shape->kind == DF_MAP ? shape->item->members.items[1].shape : shape->item;
    if (shape->note) df_buffer_printf(out, " // %s", shape->note);
    df_buffer_append_text(out, "\n");
}

static void print_type(df_buffer *out, const Shape *shape, int indent);

static void print_record(df_buffer *out, const Shape *record, int indent) {
    df_buffer_append_text(out, "{\n");
    print_comments(out, record->omissions, indent + 2);
    vec_each (member, record->members) {
        const char *quote = name_is_word(member->name) ? "" : "`";
        df_buffer_printf(out, "%*s%s%.*s%s: ", indent + 2, "", quote, (int)member->name.size, member->name.data, quote);
        print_type(out, member->shape, indent + 2);
        df_buffer_append_text(out, ",");
        print_note(out, member->shape);
    }
    df_buffer_printf(out, "%*s}", indent, "");
}

static void print_type(df_buffer *out, const Shape *shape, int indent) {
    static const char *const names[] = {
        [DF_BOOL] = "bool",   [DF_INT] = "int",   [DF_FLOAT] = "float",         [DF_STRING] = "string",
        [DF_BYTES] = "bytes", [DF_JSON] = "json", [DF_TIMESTAMP] = "timestamp", [DF_DURATION] = "duration",
    };
    switch (shape->kind) {
    case DF_DECIMAL: df_buffer_printf(out, "decimal(%d)", shape->scale); break;
    case DF_RECORD: print_record(out, shape, indent); break;
    case DF_LIST:
        df_buffer_append_text(out, "list<");
        print_type(out, shape->item, indent);
        df_buffer_append_text(out, ">");
        break;
    case DF_MAP:
        df_buffer_append_text(out, "map<");
        print_type(out, shape->item->members.items[0].shape, indent);
        df_buffer_append_text(out, ", ");
        print_type(out, shape->item->members.items[1].shape, indent);
        df_buffer_append_text(out, ">");
        break;
    default: df_buffer_append_text(out, names[shape->kind]);
    }
    if (shape->is_optional) df_buffer_append_text(out, "?");
}

static void print_settings(df_buffer *out, const Proposal *proposal, const char *encoding) {
    const char delimiter[] = {proposal->delimiter, '\0'};
    const char *const texts[][2] = {
        {"delimiter", delimiter}, {"timeFormat", proposal->time_format}, {"encoding", encoding}};
    size_t start = out->size;
    if (proposal->lacks_header) df_buffer_append_text(out, "header: false");
    for (size_t i = 0; i < DF_COUNT(texts); i++) {
        if (!texts[i][1] || !*texts[i][1]) continue;
        df_buffer_printf(out, "%s%s: ", out->size > start ? ", " : "", texts[i][0]);
        print_string(out, texts[i][1]);
    }
}

void proposal_print(const Proposal *proposal, const char *path, const char *encoding, df_buffer *out) {
    df_buffer_append_text(out, "type Row = ");
    print_type(out, proposal->row, 0);
    print_note(out, proposal->row);
    df_buffer_append_text(out, "\n");
    print_comments(out, proposal->notes, 0);
    df_buffer_append_text(out, "source rows: Row = fromFile(");
    print_string(out, path);
    df_buffer_printf(out, ", %s(", proposal->format_name);
    print_settings(out, proposal, encoding);
    df_buffer_append_text(out, "))\n\nsink out = rows |> print()\n");
}
