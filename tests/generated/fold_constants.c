/* Prints what the folder makes of each string constant of a .dflow file, as one JSON object. */
#include <stdio.h>

#include <dflow/json.h>
#include <dflow/strings.h>

#include "compiler/checker/elaborate.h"
#include "compiler/cli/front_end.h"
#include "compiler/graph/fold.h"

static void write_folded(df_arena *arena, df_buffer *text, Folded folded) {
    if (folded.outcome == FOLD_VALUE) {
        df_buffer_append_text(text, "\"value\": ");
        df_json_write_string(text, folded.value->constant.text);
    } else if (folded.outcome == FOLD_FAULT) {
        df_buffer_printf(text, "\"line\": %u, \"fault\": ", span_line(folded.fault_span));
        df_json_write_string(text, df_str_from_text(arena, folded.fault));
    } else {
        df_buffer_append_text(text, "\"unknown\": true");
    }
}

static void print_constants(df_arena *arena, const Graph *graph) {
    Folder *folder = folder_new(arena, graph->types);
    df_buffer text = {0};
    vec_each (global, graph->globals) {
        if ((*global)->is_param || (*global)->type->kind != TYPE_STRING) continue;
        df_buffer_printf(&text, "%s\"%s\": {", text.size ? ",\n" : "", (*global)->name);
        write_folded(arena, &text, fold(folder, (*global)->value));
        df_buffer_append_text(&text, "}");
    }
    printf("{%.*s}\n", (int)text.size, text.size ? text.data : "");
    df_buffer_free(&text);
}

int main(int argc, char **argv) {
    if (argc != 2) return DF_BAD_USAGE;
    df_arena arena = {0};
    const SourceFile *source;
    int status = front_end_read(&arena, argv[1], &source);
    if (status == 0) print_constants(&arena, elaborate(&arena, source, &(Diags){.arena = &arena}));
    df_arena_free(&arena);
    return status;
}
