#include "compiler/lsp/findings.h"

#include <inttypes.h>
#include <string.h>

#include "compiler/lsp/isolate.h"
#include "compiler/lsp/transport.h"
#include "compiler/review/check.h"

enum { PROTOCOL_ERROR = 1, PROTOCOL_WARNING = 2, MOST_FINDINGS = 1000 };

/* Checking. */

static const char *full_message(df_arena *arena, const Diag *diag) {
    const char *text = diag->message;
    vec_each (note, diag->notes) text = df_arena_printf(arena, "%s\nnote: %s", text, note->message);
    vec_each (hint, diag->hints) text = df_arena_printf(arena, "%s\nhint: %s", text, *hint);
    return text;
}

static void write_related_places(df_arena *arena, const Workspace *workspace, const Diag *diag, df_buffer *out) {
    df_buffer_append_text(out, ",\"relatedInformation\":[");
    vec_each (note, diag->notes) {
        if (!note->span.file || note->span.file->is_library) continue;
        json_separate(out);
        df_buffer_printf(out, "{\"location\":%s,\"message\":%s}", location_json(arena, workspace, note->span),
                         json_quote(arena, note->message));
    }
    df_buffer_append_text(out, "]");
}

static void write_finding(df_arena *arena, const Workspace *workspace, const Diag *diag, df_buffer *out) {
    df_buffer_printf(out, "%s\t{\"range\":%s,\"severity\":%d,\"source\":\"dflow\",\"code\":\"%s\",\"message\":%s",
                     uri_json(arena, workspace, diag->span.file), range_json(arena, diag->span),
                     diag->severity == SEVERITY_ERROR ? PROTOCOL_ERROR : PROTOCOL_WARNING, diag->rule->name,
                     json_quote(arena, full_message(arena, diag)));
    if (workspace->client.takes_related_places) write_related_places(arena, workspace, diag, out);
    df_buffer_append_text(out, "}\n");
}

/* A finding about the checking itself, which belongs to no rule. */
static void write_remark(df_arena *arena, const Document *document, const char *message, df_buffer *out) {
    df_buffer_printf(out,
                     "%s\t{\"range\":{\"start\":{\"line\":0,\"character\":0},\"end\":{\"line\":0,\"character\":0}},"
                     "\"severity\":%d,\"source\":\"dflow\",\"message\":%s}\n",
                     json_quote(arena, document->uri), PROTOCOL_ERROR, json_quote(arena, message));
}

typedef struct Checking {
    df_arena *arena;
    const Workspace *workspace;
    const Document *document;
} Checking;

static void find_in_document(void *argument, df_buffer *out) {
    const Checking *checking = argument;
    df_arena *arena = checking->arena;
    Diags diags = {.arena = arena};
    Editor editor = workspace_editor(checking->workspace);
    front_end_check(&(FrontEnd){arena, PURPOSE_CHECK, .diags = &diags, .editor = &editor},
                    document_source(arena, checking->document));
    diags_sort(&diags);
    for (size_t i = 0; i < diags.found.count && i < MOST_FINDINGS; i++)
        write_finding(arena, checking->workspace, diags.found.items[i], out);
    if (diags.found.count <= MOST_FINDINGS) return;
    const char *remark = df_arena_printf(arena, "only the first %d of %zu findings are shown; `dflow check` lists all",
                                         MOST_FINDINGS, diags.found.count);
    write_remark(arena, checking->document, remark, out);
}

static void check_document(df_arena *arena, const Workspace *workspace, Document *document) {
    df_buffer *findings = &document->findings;
    df_buffer_free(findings);
    const char *failure = isolate(arena, find_in_document, &(Checking){arena, workspace, document}, findings);
    if (!failure) return;
    df_buffer_free(findings);
    write_remark(arena, document, df_arena_printf(arena, "this file could not be checked: %s", failure), findings);
}

void findings_doubt_imports(Workspace *workspace) {
    for (Document *document = workspace->documents; document; document = document->next) {
        const df_buffer *text = &document->text;
        if (text->size && memmem(text->data, text->size, "import", strlen("import"))) document->needs_check = true;
    }
}

/* Publishing. */

typedef struct FileFindings {
    const char *uri;          /* As JSON. */
    const Document *document; /* NULL unless it is open. */
    df_buffer before, now;    /* Diagnostics, with commas between them. */
} FileFindings;

typedef struct Ledger {
    df_arena *arena;
    Table by_uri;
    Vec(FileFindings *) files;
} Ledger;

static FileFindings *entry_for(Ledger *ledger, const char *uri, size_t size) {
    FileFindings *file = table_find(&ledger->by_uri, uri, size);
    if (file) return file;
    file = DF_NEW(ledger->arena, FileFindings);
    file->uri = df_arena_text(ledger->arena, uri, size);
    table_add(ledger->arena, &ledger->by_uri, file->uri, size, file);
    vec_push(ledger->arena, &ledger->files, file);
    return file;
}

/* Each line that is repeated counts once. */
static void enter_lines(Ledger *ledger, const df_buffer *lines, bool are_new) {
    Table seen = {0};
    for (df_cursor rest = df_cursor_over(lines); df_cursor_more(&rest);) {
        const char *line = rest.next, *tab = rawmemchr(line, '\t'), *end = rawmemchr(tab, '\n');
        rest.next = end + 1;
        if (table_find(&seen, line, (size_t)(end - line))) continue;
        FileFindings *file = entry_for(ledger, line, (size_t)(tab - line));
        table_add(ledger->arena, &seen, line, (size_t)(end - line), file);
        df_buffer *list = are_new ? &file->now : &file->before;
        json_separate(list);
        df_buffer_append(list, tab + 1, (size_t)(end - tab - 1));
    }
}

static void publish_file(df_arena *arena, const FileFindings *file) {
    const Document *document = file->document;
    const char *now = file->now.size ? file->now.data : "";
    bool is_same = file->now.size == file->before.size && (!*now || !memcmp(now, file->before.data, file->now.size));
    if (is_same && !(document && document->was_edited)) return;
    transport_send("\"method\":\"textDocument/publishDiagnostics\",\"params\":{\"uri\":%s,%s\"diagnostics\":[%.*s]}",
                   file->uri, document ? df_arena_printf(arena, "\"version\":%" PRId64 ",", document->version) : "",
                   (int)file->now.size, now);
}

void findings_publish(Workspace *workspace, df_buffer *sent) {
    df_arena arena = {0};
    Ledger ledger = {.arena = &arena};
    df_buffer all = {0};
    for (Document *document = workspace->documents; document; document = document->next) {
        if (document->needs_check) check_document(&arena, workspace, document);
        df_buffer_append(&all, document->findings.data, document->findings.size);
        const char *uri = json_quote(&arena, document->uri);
        entry_for(&ledger, uri, strlen(uri))->document = document;
    }
    enter_lines(&ledger, sent, false);
    enter_lines(&ledger, &all, true);
    /* The editor may spell a URI otherwise than we did before it opened the file. What clears ours must come first. */
    vec_each (file, ledger.files) {
        if (!(*file)->now.size) publish_file(&arena, *file);
    }
    vec_each (file, ledger.files) {
        if ((*file)->now.size) publish_file(&arena, *file);
        df_buffer_free(&(*file)->before);
        df_buffer_free(&(*file)->now);
    }
    for (Document *document = workspace->documents; document; document = document->next)
        document->needs_check = document->was_edited = false;
    df_buffer_free(sent);
    *sent = all;
    df_arena_free(&arena);
}
