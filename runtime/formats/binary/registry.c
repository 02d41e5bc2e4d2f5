#include "runtime/formats/binary/registry.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <dflow/json.h>

#include "runtime/base/http.h"
#include "runtime/formats/json/members.h"
#include "runtime/formats/reading.h"

#define MEDIA_TYPE "application/vnd.schemaregistry.v1+json"

enum { ATTEMPTS = 6, FIRST_PAUSE_MICROSECONDS = 100000, MOST_REFERENCES = 200, MOST_SHOWN_BYTES = 400 };
enum { NO_SUCH_SCHEMA = 40403 };

const df_registry *df_registry_at(df_arena *arena, df_str address, df_status *status) {
    df_registry *registry = DF_NEW(arena, df_registry);
    if (!df_url_parse(registry, arena, "registry", df_arena_text(arena, address.data, address.size), status))
        return NULL;
    return df_http_load("a schema registry", status) ? registry : NULL;
}

typedef struct Session {
    const df_registry *registry;
    df_arena *arena;
    df_status *status;
    long code;     /* Of the last answer. */
    df_str answer; /* Absent unless it is JSON. */
    const char *asked[MOST_REFERENCES];
    size_t asked_count;
} Session;

/* False if no answer came. */
static bool ask(Session *session, const char *path, const df_buffer *body) {
    const df_registry *registry = session->registry;
    df_http_request request = {.method = body ? "POST" : "GET",
                               .url = df_arena_printf(session->arena, "%s%s", registry->address, path),
                               .headers = {{"Accept", MEDIA_TYPE ", application/json"}, {"Content-Type", MEDIA_TYPE}},
                               .body = body ? body->data : NULL,
                               .body_size = body ? body->size : 0,
                               .certificates = getenv("SSL_CERT_FILE")};
    df_http_add_header(&request, "Authorization", registry->authorization);
    df_http_reply reply = {0};
    df_http_exchange(&request, &reply);
    for (int attempt = 1; attempt < ATTEMPTS && df_http_may_pass(&reply); attempt++) {
        usleep(FIRST_PAUSE_MICROSECONDS << (attempt - 1));
        df_http_exchange(&request, &reply);
    }
    const char *ignored;
    session->code = reply.status;
    session->answer = df_json_whole(session->arena,
                                    df_str_keep(session->arena, (df_str){reply.body.data, reply.body.size}), &ignored);
    df_http_reply_free(&reply);
    return reply.status || df_fail(session->status, DF_OUTSIDE, "cannot reach the schema registry at %s: %s",
                                   registry->address, reply.trouble);
}

static bool fail_answer(const Session *session, const char *wish) {
    long code = session->code;
    const char *address = session->registry->address;
    if (code == 401 || code == 403)
        return df_fail(session->status, DF_OUTSIDE, "the schema registry at %s %s when asked %s (HTTP %ld)", address,
                       session->registry->authorization ? "refused the credentials" : "wanted credentials", wish, code);
    df_str message = df_json_get(session->answer, "message"); /* As JSON it has no control characters. */
    if (!df_json_opens(message, '"')) message = DF_STR("its answer is not that of a registry");
    message.size =
        df_utf8_valid_size((df_str){message.data, (size_t)df_least((int64_t)message.size, MOST_SHOWN_BYTES)});
    df_code cause = code == 409 || code == 422 ? DF_BAD_DATA : DF_OUTSIDE;
    return df_fail(session->status, cause, "the schema registry at %s failed when asked %s (HTTP %ld): %.*s", address,
                   wish, code, (int)message.size, message.data);
}

static const char *subject_path(df_arena *arena, const char *subject) {
    return df_arena_printf(arena, "/subjects/%s", df_url_escape(arena, subject, false));
}

static bool was_asked(const Session *session, const char *path) {
    for (size_t i = 0; i < session->asked_count; i++)
        if (strcmp(session->asked[i], path) == 0) return true;
    return false;
}

/* Takes the schema of the last answer, after those that it refers to. A topic may outlast their deletion. */
static bool take_schema(Session *session, const char *wish, df_buffer *texts) {
    df_arena *arena = session->arena;
    const char *schema = df_json_as_text(arena, df_json_get(session->answer, "schema"));
    if (session->code != 200 || !schema) return fail_answer(session, wish);
    df_json_cursor references = df_json_items(df_json_get(session->answer, "references"));
    for (df_str reference; df_json_next_item(&references, &reference);) {
        const char *subject = df_json_as_text(arena, df_json_get(reference, "subject"));
        int64_t version = df_json_as_count(df_json_get(reference, "version"));
        if (!subject || session->asked_count == MOST_REFERENCES) return fail_answer(session, wish);
        const char *path = df_arena_printf(arena, "%s/versions/%" PRId64, subject_path(arena, subject), version);
        if (was_asked(session, path)) continue;
        session->asked[session->asked_count++] = path;
        if (!ask(session, df_arena_printf(arena, "%s?deleted=true", path), NULL) ||
            !take_schema(session, df_arena_printf(arena, "for %s", path), texts))
            return false;
    }
    df_str text = df_str_from_text(arena, schema);
    df_buffer_append(texts, &text, sizeof text);
    return true;
}

bool df_registry_fetch(const df_registry *registry, df_arena *arena, uint32_t id, df_registered *found,
                       df_status *status) {
    Session session = {.registry = registry, .arena = arena, .status = status};
    *found = (df_registered){0};
    if (id > INT32_MAX) return true;
    if (!ask(&session, df_arena_printf(arena, "/schemas/ids/%" PRIu32, id), NULL)) return false;
    if (df_json_as_count(df_json_get(session.answer, "error_code")) == NO_SUCH_SCHEMA) return true;
    const char *kind = df_json_as_text(arena, df_json_get(session.answer, "schemaType"));
    found->kind = kind ? kind : "AVRO";
    return take_schema(&session, df_arena_printf(arena, "for schema %" PRIu32, id), &found->texts);
}

/* Adding. */

static bool take_number(const Session *session, const char *name, int64_t *number) {
    *number = df_json_as_count(df_json_get(session->answer, name));
    return session->code == 200 && *number >= 0;
}

/* It looks first, since even adding what is there takes the right to write. Only a look tells the "version". */
static bool find_or_add(Session *session, const char *subject, const df_buffer *body, const char *wanted,
                        int64_t *number) {
    const char *path = subject_path(session->arena, subject);
    if (!ask(session, path, body)) return false;
    if (session->code / 100 == 4 && !ask(session, df_arena_printf(session->arena, "%s/versions", path), body))
        return false;
    if (session->code == 200 && !take_number(session, wanted, number) && !ask(session, path, body)) return false;
    return take_number(session, wanted, number) ||
           fail_answer(session, df_arena_printf(session->arena, "to add a schema to the subject `%s`", subject));
}

static bool put_schema(Session *session, const df_registry_schema *schema, df_buffer *body);

static bool put_reference(Session *session, const df_registry_schema *schema, df_buffer *references) {
    if (++session->asked_count > MOST_REFERENCES)
        return df_fail(session->status, DF_BAD_USAGE, "the schema's imports are too many to register, or form a loop");
    df_buffer body = {0};
    int64_t version = 0;
    bool is_added =
        put_schema(session, schema, &body) && find_or_add(session, schema->name, &body, "version", &version);
    df_buffer_free(&body);
    df_str name = df_str_from_text(session->arena, schema->name);
    df_buffer_append_text(references, "{\"name\":");
    df_json_write_string(references, name);
    df_buffer_append_text(references, ",\"subject\":");
    df_json_write_string(references, name);
    df_buffer_printf(references, ",\"version\":%" PRId64 "}", version);
    return is_added;
}

static bool put_schema(Session *session, const df_registry_schema *schema, df_buffer *body) {
    df_buffer_append_text(body, "{\"schema\":");
    df_json_write_string(body, schema->text);
    if (schema->kind) df_buffer_printf(body, ",\"schemaType\":\"%s\"", schema->kind);
    for (size_t i = 0; i < schema->reference_count; i++) {
        df_buffer_append_text(body, i ? "," : ",\"references\":[");
        if (!put_reference(session, schema->references[i], body)) return false;
    }
    df_buffer_append_text(body, schema->reference_count ? "]}" : "}");
    return true;
}

bool df_registry_add(const df_registry *registry, const char *subject, const df_registry_schema *schema, uint32_t *id,
                     df_status *status) {
    df_arena arena = {0};
    Session session = {.registry = registry, .arena = &arena, .status = status};
    df_buffer body = {0};
    int64_t given = 0;
    bool is_added = put_schema(&session, schema, &body) && find_or_add(&session, subject, &body, "id", &given);
    *id = (uint32_t)given;
    df_buffer_free(&body);
    df_arena_free(&arena);
    return is_added;
}
