#include "compiler/lsp/client.h"

#include <string.h>

#include <dflow/strings.h>

static bool lists_markdown(Json formats) {
    for (Json format; json_shift(&formats, &format);) {
        if (df_str_equal(format.text, DF_STR("\"markdown\""))) return true;
    }
    return false;
}

Client client_with(Json capabilities) {
    Json features = json_at(capabilities, "textDocument");
    return (Client){
        .hovers_in_markdown = lists_markdown(json_at(features, "hover.contentFormat")),
        .completes_in_markdown = lists_markdown(json_at(features, "completion.completionItem.documentationFormat")),
        .takes_related_places = json_is_true(json_at(features, "publishDiagnostics.relatedInformation")),
        .prepares_renames = json_is_true(json_at(features, "rename.prepareSupport")),
    };
}

static const char *without_fences(df_arena *arena, const char *markdown) {
    char *plain = df_arena_bytes(arena, strlen(markdown) + 1), *end = plain;
    for (const char *line = markdown; *line;) {
        size_t size = strcspn(line, "\n");
        size += line[size] == '\n';
        if (strncmp(line, "```", 3) != 0) end = mempcpy(end, line, size);
        line += size;
    }
    *end = '\0';
    return plain;
}

const char *markup_json(df_arena *arena, const char *markdown, bool takes_markdown) {
    return df_arena_printf(arena, "{\"kind\":\"%s\",\"value\":%s}", takes_markdown ? "markdown" : "plaintext",
                           json_quote(arena, takes_markdown ? markdown : without_fences(arena, markdown)));
}
