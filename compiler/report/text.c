/* Findings for a terminal:
 *
 *   sales.dflow:7:32: error[unknown-field]: `Order` has no field `quantty`
 *     7 | sink bulk = orders |> filter(.quantty > 10) |> print()
 *       |                               ^^^^^^^
 *       = hint: did you mean `quantity`?
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/base/prose.h"
#include "compiler/report/report.h"

/* Of a line longer than WINDOW characters, that many are shown, starting up to LEAD before the marker. */
enum { WINDOW = 140, LEAD = 50 };

static const char PLAIN[] = "0", BOLD[] = "1", RED[] = "1;31", YELLOW[] = "1;33", BLUE[] = "1;34", CYAN[] = "1;36";

typedef struct Page {
    df_buffer *out;
    bool in_colour;
    int gutter; /* The width of the line numbers. */
} Page;

static void set_style(const Page *page, const char *style) {
    if (page->in_colour) df_buffer_printf(page->out, "\033[%sm", style);
}

static void repeat(const Page *page, char character, size_t count) {
    memset(df_buffer_extend(page->out, count), character, count);
}

static void print_gutter(const Page *page, uint32_t line, char edge) {
    set_style(page, BLUE);
    df_buffer_printf(page->out, "  %*.0u %c", page->gutter, line, edge); /* A precision of 0 prints nothing for 0. */
    set_style(page, PLAIN);
    df_buffer_append_text(page->out, " ");
}

static bool continues_character(const SourceFile *file, uint32_t at) { return (file->text[at] & 0xC0) == 0x80; }

static uint32_t step_forward(Span line, uint32_t at, int characters) {
    for (; characters > 0 && at < line.end; characters--)
        at += glyph_at(line.file->text + at, line.end - at).source_size;
    return at;
}

static uint32_t step_back(Span line, uint32_t at, int characters) {
    for (; characters > 0 && at > line.start; characters--) {
        at--;
        for (int extra = 0; extra < 3 && at > line.start && continues_character(line.file, at); extra++) at--;
    }
    return at;
}

static Span window_on(Span line, Span marked) {
    if (step_forward(line, line.start, WINDOW) == line.end) return line;
    uint32_t start = step_back(line, marked.start < line.end ? marked.start : line.end, LEAD);
    return (Span){line.file, start, step_forward(line, start, WINDOW)};
}

static void print_excerpt(const Page *page, Span marked, char marker, const char *style) {
    Span line = span_whole_line(marked), window = window_on(line, marked);
    size_t before = window.start > line.start ? strlen("...") : 0, under = 0;
    print_gutter(page, span_line(marked), '|');
    repeat(page, '.', before);
    for (uint32_t at = window.start; at < window.end;) {
        Glyph glyph = glyph_at(line.file->text + at, window.end - at);
        df_buffer_append(page->out, glyph.bytes, glyph.size);
        if (at < marked.start) before += glyph.width;
        if (at >= marked.start && at < marked.end) under += glyph.width;
        at += glyph.source_size;
    }
    df_buffer_append_text(page->out, window.end < line.end ? "...\n" : "\n");
    print_gutter(page, 0, '|');
    repeat(page, ' ', before);
    set_style(page, style);
    repeat(page, marker, under ? under : 1);
    set_style(page, PLAIN);
    df_buffer_append_text(page->out, "\n");
}

static void print_remark(const Page *page, const char *label, Span place, const char *text) {
    print_gutter(page, 0, '=');
    set_style(page, CYAN);
    df_buffer_printf(page->out, "%s: ", label);
    set_style(page, PLAIN);
    if (place.file) {
        prose_append_place(page->out, place);
        df_buffer_append_text(page->out, ": ");
    }
    prose_append_lines(page->out, text, (size_t)page->gutter + strlen("   = : ") + strlen(label));
    df_buffer_append_text(page->out, "\n");
}

static int gutter_width(const Diag *diag) {
    uint32_t last = span_line(diag->span);
    vec_each (note, diag->notes) {
        if (note->span.file && span_line(note->span) > last) last = span_line(note->span);
    }
    return snprintf(NULL, 0, "%u", last);
}

static void print_finding(const Page *page, const Diag *diag) {
    const char *style = diag->severity == SEVERITY_ERROR ? RED : YELLOW;
    set_style(page, BOLD);
    prose_append_place(page->out, diag->span);
    df_buffer_append_text(page->out, ": ");
    set_style(page, style);
    df_buffer_printf(page->out, "%s[%s]", severity_name(diag->severity), diag->rule->name);
    set_style(page, PLAIN);
    df_buffer_append_text(page->out, ": ");
    prose_append(page->out, diag->message);
    df_buffer_append_text(page->out, "\n");
    if (diag->span.file->size) print_excerpt(page, diag->span, '^', style);
    vec_each (note, diag->notes) {
        print_remark(page, "note", note->span, note->message);
        if (note->span.file) print_excerpt(page, note->span, '-', BLUE);
    }
    vec_each (hint, diag->hints) print_remark(page, "hint", (Span){0}, *hint);
}

void report_text(df_buffer *out, const Diags *diags, bool in_colour) {
    vec_each (diag, diags->found) {
        if (diag != diags->found.items) df_buffer_append_text(out, "\n");
        print_finding(&(Page){out, in_colour, gutter_width(*diag)}, *diag);
    }
}

bool report_wants_colour(int descriptor) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(descriptor) && !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0);
}
