/* The plan as a picture, in DOT or Mermaid: a box for each operator, inside a frame for each stage. */
#include <string.h>

#include "compiler/plan/view/view.h"

/* Both languages are told the same things, in the same order. */
typedef struct Notation {
    const char *start, *end;
    const char *stage_start, *stage_title_end, *stage_end;
    const char *box_start, *box_end, *line_break;
    const char *arrow;
    const char *special; /* The characters that users' text must not hold as they are. */
    const char *escape;
} Notation;

static const Notation dot = {
    .start =
        "digraph plan {\n  graph [fontname=\"sans-serif\", fontsize=11, style=rounded, color=gray60, labeljust=l]\n"
        "  node [fontname=\"sans-serif\", fontsize=10, shape=box, style=filled, fillcolor=gray95]\n"
        "  edge [fontname=\"sans-serif\", fontsize=10]\n",
    .end = "}\n",
    .stage_start = "  subgraph cluster_%u {\n    label=\"",
    .stage_title_end = "\"\n",
    .stage_end = "  }\n",
    .box_start = " [label=\"",
    .box_end = "\"]\n",
    .line_break = "\\n",
    .arrow = " -> ",
    .special = "\"&<>",
    .escape = "&#%d;",
};

static const Notation mermaid = {
    .start = "flowchart TD\n",
    .end = "",
    .stage_start = "  subgraph stage%u [\"",
    .stage_title_end = "\"]\n",
    .stage_end = "  end\n",
    .box_start = "[\"",
    .box_end = "\"]\n",
    .line_break = "<br>",
    .arrow = " --> ",
    .special = "\"&<>#`$%\\*_",
    .escape = "#%d;",
};

static void write_escaped(df_buffer *out, const Notation *notation, const char *text) {
    for (const char *at = text; *at; at++) {
        if (strchr(notation->special, *at))
            df_buffer_printf(out, notation->escape, *at);
        else if (*at == '\\')
            df_buffer_append_text(out, "\\\\");
        else
            df_buffer_append(out, (unsigned char)*at < ' ' ? " " : at, 1);
    }
}

static void write_note(df_buffer *out, const Notation *notation, const char *kind, const char *text) {
    df_buffer_printf(out, "%s%s: ", notation->line_break, kind);
    write_escaped(out, notation, text);
}

static void write_box(df_buffer *out, const Notation *notation, const View *view, const ViewOperator *own) {
    df_buffer_printf(out, "    n%zu%s", own->id, notation->box_start);
    write_escaped(out, notation, own->label);
    if (own->state) write_note(out, notation, "state", own->state);
    vec_each (drop, view->drops)
        if (own->is_principal && drop->node == own->node) write_note(out, notation, "drops", drop->rows);
    vec_each (sink, view->sinks)
        if (own->is_principal && sink->node == own->node) write_note(out, notation, "guarantee", sink->guarantee);
    df_buffer_append_text(out, notation->box_end);
}

static void write_arrow(df_buffer *out, const Notation *notation, size_t from, size_t to, const char *label) {
    if (!label)
        df_buffer_printf(out, "  n%zu%sn%zu\n", from, notation->arrow, to);
    else if (notation == &dot)
        df_buffer_printf(out, "  n%zu -> n%zu [label=\" %s\"]\n", from, to, label);
    else
        df_buffer_printf(out, "  n%zu -->|%s| n%zu\n", from, label, to);
}

static void write_arrows(df_buffer *out, const Notation *notation, const ViewOperator *own) {
    vec_each (input, own->inputs) {
        const char *label = input->edge            ? partitioner_name(input->edge->partitioner)
                            : own->takes_late_rows ? "late"
                                                   : NULL;
        write_arrow(out, notation, input->from->id, own->id, label);
    }
    if (own->table) write_arrow(out, notation, own->table->id, own->id, "shared");
}

static void write_diagram(df_buffer *out, const Notation *notation, const View *view) {
    df_buffer_append_text(out, notation->start);
    vec_each (stage, view->stages) {
        uint32_t number = stage->stage->id + 1;
        df_buffer_printf(out, notation->stage_start, number);
        write_escaped(out, notation,
                      df_arena_printf(view->arena, "Stage %u: %s, parallelism %s", number,
                                      stage->stage->node->declaration->name, stage->parallelism));
        df_buffer_append_text(out, notation->stage_title_end);
        vec_each (own, stage->operators) write_box(out, notation, view, *own);
        df_buffer_append_text(out, notation->stage_end);
    }
    vec_each (stage, view->stages)
        vec_each (own, stage->operators) write_arrows(out, notation, *own);
    df_buffer_append_text(out, notation->end);
}

void write_plan_dot(df_buffer *out, const View *view) { write_diagram(out, &dot, view); }
void write_plan_mermaid(df_buffer *out, const View *view) { write_diagram(out, &mermaid, view); }
