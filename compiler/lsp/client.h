/* What the editor says that it can take. */
#pragma once

#include "compiler/lsp/json.h"

typedef struct Client {
    bool hovers_in_markdown, completes_in_markdown;
    bool takes_related_places; /* With a finding. */
    bool prepares_renames;
} Client;

Client client_with(Json capabilities);

/* Markdown as the protocol's `MarkupContent`; for a client that takes none, without the fences of its code blocks. */
const char *markup_json(df_arena *arena, const char *markdown, bool takes_markdown);
