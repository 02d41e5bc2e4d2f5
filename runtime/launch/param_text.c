#include "runtime/launch/param_text.h"

#include <dflow/json.h>
#include <dflow/parse.h>
#include <dflow/strings.h>

/* NULL for a scalar. */
static const char *expected_json(const df_type *type) {
    switch (type->kind) {
    case DF_OPTIONAL: return expected_json(type->item);
    case DF_JSON: return "JSON";
    case DF_LIST: return "a JSON array of that type, such as [1, 2] or [\"a\", \"b\"]";
    case DF_MAP:
    case DF_RECORD: return "a JSON object of that type, such as {\"a\": 1}";
    default: return NULL;
    }
}

static bool read_json(df_arena *arena, const df_type *type, df_str text, void *value) {
    if (text.size == 0 && type->kind == DF_OPTIONAL) text = DF_STR("null");
    df_context context = {.arena = *arena};
    df_str json;
    bool read =
        df_utf8_valid(text) && df_json_parse(&context, text, &json) && df_json_read(&context, json, type, value);
    *arena = context.arena;
    return read;
}

const char *df_read_param(df_arena *arena, const df_type *type, const char *text, void *value) {
    df_str padded = df_str_from_text(arena, text);
    if (expected_json(type)) return read_json(arena, type, padded, value) ? NULL : expected_json(type);
    df_text_problem problem = df_parse_param(type, padded, value);
    if (problem == DF_READABLE) return NULL;
    return df_arena_printf(arena, "%s%s", df_param_expected(type), df_text_problem_clause(problem));
}
