#include "compiler/lsp/server.h"

#include <signal.h>
#include <string.h>

#include <dflow/status.h>

#include "compiler/lsp/findings.h"
#include "compiler/lsp/isolate.h"
#include "compiler/lsp/requests.h"
#include "compiler/lsp/transport.h"

typedef enum ErrorCode {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    INTERNAL_ERROR = -32603,
    SERVER_NOT_INITIALIZED = -32002,
    REQUEST_FAILED = -32803,
} ErrorCode;

typedef enum Phase { STARTING, SERVING, SHUT_DOWN } Phase;

typedef struct Server {
    Inbox inbox;
    Phase phase;
    bool is_exiting;
    Workspace workspace;
    df_arena folders;
    df_buffer findings_sent;
    bool has_news; /* Findings may have changed since they were sent. */

    df_arena scratch; /* For one message. */
} Server;

static const char CAPABILITIES[] = "{\"textDocumentSync\":{\"openClose\":true,\"change\":1,\"save\":true},"
                                   "\"hoverProvider\":true,\"definitionProvider\":true,"
                                   "\"completionProvider\":{\"triggerCharacters\":[\".\"]},"
                                   "\"renameProvider\":{\"prepareProvider\":true},\"documentFormattingProvider\":true}";

static const char *error_member(df_arena *arena, ErrorCode code, const char *message) {
    return df_arena_printf(arena, "\"error\":{\"code\":%d,\"message\":%s}", code, json_quote(arena, message));
}

static const char *string_at(Server *server, Json json, const char *path) {
    return json_string(&server->scratch, json_at(json, path)).data;
}

static Document *document_in(Server *server, Json params) {
    return workspace_find(&server->workspace, string_at(server, params, "textDocument.uri"));
}

/* Notifications. */

static void announce_change(Server *server) {
    findings_doubt_imports(&server->workspace);
    server->has_news = true;
}

static void take_text(Server *server, Document *document, Json text, Json version) {
    document->may_be_stale = !json_is_string(text);
    if (document->may_be_stale) return;
    df_str contents = json_string(&server->scratch, text);
    df_buffer_free(&document->text);
    df_buffer_append(&document->text, contents.data, contents.size);
    if (!json_integer(version, &document->version)) document->version = 0;
    document->was_edited = document->needs_check = true;
    announce_change(server);
}

static void did_open(Server *server, Json params) {
    Json item = json_at(params, "textDocument");
    const char *uri = string_at(server, item, "uri");
    if (*uri)
        take_text(server, workspace_open(&server->workspace, uri), json_at(item, "text"), json_at(item, "version"));
}

/* The server asks for whole texts, so a change to a range counts as lost. */
static void did_change(Server *server, Json params) {
    Document *document = document_in(server, params);
    Json changes = json_at(params, "contentChanges");
    for (Json change; document && json_shift(&changes, &change);) {
        if (json_is_null(json_at(change, "range")))
            take_text(server, document, json_at(change, "text"), json_at(params, "textDocument.version"));
        else
            document->may_be_stale = true;
    }
}

static void did_close(Server *server, Json params) {
    Document *document = document_in(server, params);
    if (document) workspace_close(&server->workspace, document);
    announce_change(server);
}

static void notify(Server *server, const char *method, Json params) {
    if (strcmp(method, "exit") == 0) server->is_exiting = true;
    if (server->phase != SERVING) return;
    if (strcmp(method, "textDocument/didOpen") == 0) did_open(server, params);
    if (strcmp(method, "textDocument/didChange") == 0) did_change(server, params);
    if (strcmp(method, "textDocument/didClose") == 0) did_close(server, params);
    if (strcmp(method, "textDocument/didSave") == 0 || strcmp(method, "workspace/didChangeWatchedFiles") == 0)
        announce_change(server);
}

static void send_news(Server *server) {
    if (server->has_news) findings_publish(&server->workspace, &server->findings_sent);
    server->has_news = false;
}

/* Requests. Each gives the `result` or `error` member of its reply. */

static const struct Method {
    const char *name;
    Answer *answer;
    bool has_position;
} METHODS[] = {
    {"textDocument/hover", answer_hover, true},           {"textDocument/definition", answer_definition, true},
    {"textDocument/completion", answer_completion, true}, {"textDocument/prepareRename", answer_prepare_rename, true},
    {"textDocument/rename", answer_rename, true},         {"textDocument/formatting", answer_formatting, false},
};

typedef struct Question {
    const struct Method *method;
    const Document *document;
    Request request;
} Question;

static void answer_question(void *argument, df_buffer *out) {
    Question *question = argument;
    Request *request = &question->request;
    request->source = document_source(request->arena, question->document);
    if (question->method->has_position &&
        !position_offset(request->source, json_at(request->params, "position"), &request->offset))
        return df_buffer_append_text(out, error_member(request->arena, INVALID_PARAMS, "there is no valid `position`"));
    df_buffer result = {0};
    const char *refusal = question->method->answer(request, &result);
    if (refusal) return df_buffer_append_text(out, error_member(request->arena, REQUEST_FAILED, refusal));
    df_buffer_append_text(out, result.size ? "\"result\":" : "\"result\":null");
    df_buffer_append(out, result.data, result.size);
}

static const char *ask(Server *server, const struct Method *method, Json params) {
    df_arena *arena = &server->scratch;
    Question question = {method, document_in(server, params), {arena, &server->workspace, .params = params}};
    if (!question.document) return error_member(arena, INVALID_PARAMS, "`textDocument` names no open document");
    df_buffer out = {0};
    const char *failure = isolate(arena, answer_question, &question, &out);
    const char *reply = failure
                            ? error_member(arena, INTERNAL_ERROR, df_arena_printf(arena, "dflow gave up: %s", failure))
                            : df_arena_text(arena, out.data, out.size);
    df_buffer_free(&out);
    return reply;
}

static void add_folder(Server *server, const char *uri) {
    const char *path = uri_path(&server->folders, uri);
    if (path) vec_push(&server->folders, &server->workspace.folders, path);
}

static const char *initialize(Server *server, Json params) {
    if (server->phase != STARTING) return error_member(&server->scratch, INVALID_REQUEST, "`initialize` came twice");
    Json folders = json_at(params, "workspaceFolders");
    for (Json folder; json_shift(&folders, &folder);) add_folder(server, string_at(server, folder, "uri"));
    if (!server->workspace.folders.count) add_folder(server, string_at(server, params, "rootUri"));
    server->phase = SERVING;
    return df_arena_printf(&server->scratch,
                           "\"result\":{\"capabilities\":%s,\"serverInfo\":{\"name\":\"dflow\",\"version\":\"%s\"}}",
                           CAPABILITIES, DFLOW_VERSION);
}

static const char *reply_to(Server *server, const char *method, Json params) {
    df_arena *arena = &server->scratch;
    if (strcmp(method, "initialize") == 0) return initialize(server, params);
    if (server->phase == STARTING) return error_member(arena, SERVER_NOT_INITIALIZED, "`initialize` comes first");
    if (server->phase == SHUT_DOWN) return error_member(arena, INVALID_REQUEST, "only `exit` follows `shutdown`");
    send_news(server);
    if (strcmp(method, "shutdown") == 0) {
        server->phase = SHUT_DOWN;
        return "\"result\":null";
    }
    for (size_t i = 0; i < DF_COUNT(METHODS); i++) {
        if (strcmp(method, METHODS[i].name) == 0) return ask(server, &METHODS[i], params);
    }
    return error_member(arena, METHOD_NOT_FOUND, df_arena_printf(arena, "there is no method `%s`", method));
}

/* Messages. */

static void reply(Server *server, Json id, const char *member) {
    transport_send("\"id\":%s,%s", json_text(&server->scratch, id), member);
}

/* It may have been a change to any document. */
static void lose_message(Server *server, const char *why) {
    for (Document *document = server->workspace.documents; document; document = document->next)
        document->may_be_stale = true;
    transport_send("\"id\":null,%s", error_member(&server->scratch, PARSE_ERROR, why));
}

static void handle(Server *server, const df_buffer *body) {
    df_arena *arena = &server->scratch;
    Json message;
    const char *flaw = json_parse(arena, body, &message);
    if (flaw) return lose_message(server, df_arena_printf(arena, "a message is not JSON: %s", flaw));
    Json id = json_at(message, "id"), params = json_at(message, "params");
    const char *method = string_at(server, message, "method");
    if (!*method)
        reply(server, id, error_member(arena, INVALID_REQUEST, "a message has no `method`"));
    else if (json_is_null(id))
        notify(server, method, params);
    else
        reply(server, id, reply_to(server, method, params));
}

static void serve_one(Server *server) {
    df_buffer body = {0};
    switch (transport_receive(&server->inbox, &body)) {
    case ARRIVAL_MESSAGE: handle(server, &body); break;
    case ARRIVAL_NO_LENGTH: lose_message(server, "a message has no valid `Content-Length`"); break;
    case ARRIVAL_TOO_LARGE:
        lose_message(server, df_arena_printf(&server->scratch, "a message is larger than the limit of %d MiB",
                                             LIMIT_MESSAGE_BYTES >> 20));
        break;
    case ARRIVAL_END: server->is_exiting = true; break;
    }
    df_buffer_free(&body);
    df_arena_free(&server->scratch);
}

int lsp_serve(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* If the editor ignores it, no child could be waited for. */
    Server server = {0};
    while (!server.is_exiting) {
        /* While the user types faster than it checks, only the last text is checked. */
        if (!transport_has_input(&server.inbox)) send_news(&server);
        serve_one(&server);
    }
    while (server.workspace.documents) workspace_close(&server.workspace, server.workspace.documents);
    df_buffer_free(&server.findings_sent);
    df_arena_free(&server.folders);
    return server.phase == SHUT_DOWN ? DF_OK : DF_BAD_DATA;
}
