#include "compiler/base/diag.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void diags_add(Diags *diags, Diag *diag) {
    vec_push(diags->arena, &diags->found, diag);
    diags->error_count += diag->severity == SEVERITY_ERROR;
}

Diag *diag_vreport(Diags *diags, const Rule *rule, Span span, const char *format, va_list arguments) {
    Diag *diag = DF_NEW(diags->arena, Diag);
    *diag = (Diag){
        .arena = diags->arena,
        .rule = rule,
        .severity = rule->severity,
        .span = span,
        .message = df_arena_vprintf(diags->arena, format, arguments),
    };
    diags_add(diags, diag);
    return diag;
}

Diag *diag_report(Diags *diags, const Rule *rule, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diag *diag = diag_vreport(diags, rule, span, format, arguments);
    va_end(arguments);
    return diag;
}

void diag_note(Diag *diag, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vec_push(diag->arena, &diag->notes, (DiagNote){span, df_arena_vprintf(diag->arena, format, arguments)});
    va_end(arguments);
}

void diag_hint(Diag *diag, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vec_push(diag->arena, &diag->hints, df_arena_vprintf(diag->arena, format, arguments));
    va_end(arguments);
}

bool diag_hint_nearest(Diag *diag, const df_nearest *nearest) {
    if (nearest->best) diag_hint(diag, "did you mean `%.*s`?", (int)nearest->best_size, nearest->best);
    return nearest->best != NULL;
}

/* Files are told apart by path, because each compilation loads its own copy of an import. */
static int compare_files(const Diag *a, const Diag *b) {
    return a->span.file == b->span.file ? 0 : strcmp(a->span.file->real_path, b->span.file->real_path);
}

static int compare_findings(const void *left, const void *right) {
    const Diag *a = *(Diag *const *)left, *b = *(Diag *const *)right;
    int by_path = compare_files(a, b);
    if (by_path) return by_path;
    if (a->span.start != b->span.start) return a->span.start < b->span.start ? -1 : 1;
    if (a->rule != b->rule) return strcmp(a->rule->name, b->rule->name);
    int by_message = strcmp(a->message, b->message);
    /* Of the ways to write one file's path, the shortest is shown. */
    return by_message ? by_message : (int)strlen(a->span.file->path) - (int)strlen(b->span.file->path);
}

/* Looking back only so far keeps a long line with many findings from taking quadratic time. */
static bool repeats_one_on_its_line(const Diags *diags, const Diag *diag) {
    enum { LOOK_BACK = 32 };
    for (size_t back = 1; back <= diags->found.count && back <= LOOK_BACK; back++) {
        const Diag *kept = diags->found.items[diags->found.count - back];
        if (compare_files(kept, diag) != 0 || span_line(kept->span) != span_line(diag->span)) break;
        if (kept->rule == diag->rule && strcmp(kept->message, diag->message) == 0) return true;
    }
    return false;
}

void diags_sort(Diags *diags) {
    size_t count = diags->found.count;
    if (count == 0) return;
    Diag **found = diags->found.items;
    qsort((void *)found, count, sizeof(Diag *), compare_findings);
    diags->found.count = diags->error_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!repeats_one_on_its_line(diags, found[i])) diags_add(diags, found[i]);
    }
}

void diags_drop(Diags *diags, bool (*is_dropped)(const Diag *diag, const void *context), const void *context) {
    size_t count = diags->found.count;
    diags->found.count = diags->error_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_dropped(diags->found.items[i], context)) diags_add(diags, diags->found.items[i]);
    }
}
