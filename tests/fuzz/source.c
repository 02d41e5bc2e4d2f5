/* A .dflow file, through `fmt`, `check`, `plan` and the emitters. */
#include <string.h>

#include <dflow/json.h>

#include "compiler/engines/describe.h"
#include "compiler/engines/native.h"
#include "compiler/format/format.h"
#include "compiler/report/report.h"
#include "compiler/review/check.h"
#include "compiler/syntax/mend.h"
#include "compiler/syntax/parse.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/unit/types/verify.h"

static void require_text(df_buffer *text, bool is_json) {
    df_context context = {0};
    df_str written = {df_buffer_reserve(text, 0) - text->size, text->size};
    REQUIRE(df_utf8_valid(written) && (!is_json || df_json_parse(&context, written, &written)));
    df_context_free(&context);
    df_buffer_free(text);
}

/* Returns whether it parses. */
static bool format_twice(df_arena *arena, const SourceFile *source) {
    df_buffer once = {0}, twice = {0};
    Diags diags = {.arena = arena};
    FormatOutcome outcome = format_source(arena, source, &diags, &once);
    REQUIRE(outcome == FORMAT_DONE || outcome == FORMAT_BAD_SYNTAX);
    if (once.size) {
        REQUIRE(format_source(arena, source_from_text(arena, "once", once.data, once.size), &diags, &twice) == outcome);
        REQUIRE(twice.size == once.size && memcmp(once.data, twice.data, once.size) == 0);
    }
    df_buffer_free(&once);
    df_buffer_free(&twice);
    return outcome == FORMAT_DONE;
}

static void report_findings(Diags *diags, bool as_json) {
    diags_sort(diags);
    vec_each (diag, diags->found) {
        Span span = (*diag)->span;
        REQUIRE(span.start <= span.end && span.end <= span.file->size && !span.file->is_library);
    }
    df_buffer out = {0};
    if (as_json)
        report_sarif(&out, diags);
    else
        report_text(&out, diags, false);
    require_text(&out, as_json);
}

static void plan_and_emit(df_arena *arena, const Graph *graph) {
    const char *problem = verify_graph(arena, graph);
    if (problem) fuzz_fail("%s", problem);

    Folder *folder = folder_new(arena, graph->types);
    View *view = view_plan(arena, plan_graph(arena, graph, folder), folder, 4);
    view_engines(view);
    df_buffer out = {0};
    write_plan_json(&out, view);
    require_text(&out, true);
    write_plan_text(&out, view);
    require_text(&out, false);

    df_status status = {0};
    native_program(arena, graph, &(CProgram){0}, &status);
    df_status_clear(&status);
}

bool fuzz(df_arena *arena, df_str input) {
    const SourceFile *source = source_from_text(arena, "job.dflow", input.data, input.size);
    Diags diags = {.arena = arena};
    /* Formatting takes longer than all the rest, so only some inputs get it. */
    if (input.size % 4 == 0 && !format_twice(arena, source))
        mend_file(arena, parse_file(arena, source, &(Diags){.arena = arena}));
    const Graph *graph = front_end_check(&(FrontEnd){arena, PURPOSE_BUILD, .diags = &diags}, source);
    report_findings(&diags, input.size % 8 == 1);
    if (graph) plan_and_emit(arena, graph);
    return graph;
}
