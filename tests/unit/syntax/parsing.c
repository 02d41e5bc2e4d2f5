#include "tests/unit/syntax/parsing.h"

#include <string.h>

#include "tests/unit/unit.h"

Parsed parse_bytes(const char *text, size_t size) {
    static df_arena arena;
    df_arena_reset(&arena);
    Parsed parsed = {.arena = &arena, .diags = {.arena = &arena}};
    parsed.file = parse_file(&arena, source_from_text(&arena, "test.dflow", text, size), &parsed.diags);
    return parsed;
}

Parsed parse_text(const char *text) { return parse_bytes(text, strlen(text)); }

const Diag *only_finding(Parsed parsed) {
    if (parsed.diags.found.count != 1)
        fail_msg("%zu findings in: %.200s", parsed.diags.found.count, parsed.file->source->text);
    return parsed.diags.found.items[0];
}
