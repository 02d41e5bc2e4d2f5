/* The functions of stdlib/time.dflow, which name zones and formats by their text. */
#include <dflow/time.h>

#include "runtime/values/messages.h"
#include "runtime/values/text_cache.h"
#include "runtime/values/time/format.h"

static const void *make_zone(df_arena *arena, df_str name, const char **problem) {
    return df_zone_open(arena, name, problem);
}

/* A format, and what it wrote last: in a stream, row after row falls in the same second. */
typedef struct kept_format {
    const df_time_format *format;
    bool has_fraction;
    const df_zone *zone;
    int64_t moment;   /* In seconds, unless it has a fraction. */
    char *text, *end; /* The end is NULL at first. */
} kept_format;

static const void *make_format(df_arena *arena, df_str pattern, const char **problem) {
    const df_time_format *format = df_time_format_compile(arena, pattern, problem);
    if (!format) return NULL;
    kept_format *kept = DF_NEW(arena, kept_format);
    kept->format = format;
    kept->has_fraction = df_time_format_has_fraction(format);
    kept->text = df_arena_bytes(arena, df_time_format_room(format));
    return kept;
}

df_optional_str df_time_zone_problem(df_context *context, df_str zone) {
    return df_made_problem(context, df_text_cache_get(df_text_cache_open(&context->zones), make_zone, zone));
}

df_optional_str df_time_format_problem(df_context *context, df_str pattern) {
    return df_made_problem(context, df_text_cache_get(df_text_cache_open(&context->zones), make_format, pattern));
}

/* NULL after a fault. */
static const void *find(df_context *context, df_text_cache *cache, df_maker *make, df_str text) {
    df_made made = df_text_cache_get(cache, make, text);
    if (!made.value) df_fault(context, "%s", made.problem);
    return made.value;
}

static kept_format *find_format_and_zone(df_context *context, df_str pattern, df_str name, const df_zone **zone) {
    df_text_cache *cache = df_text_cache_open(&context->zones);
    *zone = NULL;
    if (!df_str_equal(name, DF_STR("UTC"))) {
        *zone = find(context, cache, make_zone, name);
        if (!*zone) return NULL;
    }
    return (kept_format *)find(context, cache, make_format, pattern);
}

bool df_time_to_local(df_context *context, int64_t instant, df_str zone, int64_t *result) {
    const df_zone *found = find(context, df_text_cache_open(&context->zones), make_zone, zone);
    *result = df_zone_to_local(found, instant);
    return found != NULL;
}

bool df_time_print(df_context *context, int64_t instant, df_str pattern, df_str zone, df_str *result) {
    const df_zone *found;
    kept_format *kept = find_format_and_zone(context, pattern, zone, &found);
    if (!kept) return false;
    int64_t moment = kept->has_fraction ? instant : df_floor_divide(instant, DF_SECOND);
    if (!kept->end || kept->moment != moment || kept->zone != found)
        kept->end = df_time_format_print(kept->format, found, kept->text, instant);
    kept->moment = moment;
    kept->zone = found;
    *result = df_str_keep(&context->arena, (df_str){kept->text, (size_t)(kept->end - kept->text)});
    return true;
}

bool df_time_parse(df_context *context, df_str text, df_str pattern, df_str zone, int64_t *result) {
    const df_zone *found;
    const kept_format *kept = find_format_and_zone(context, pattern, zone, &found);
    if (!kept) return false;
    df_text_problem problem = df_time_format_parse(kept->format, found, text, result);
    return problem == DF_READABLE ||
           df_fault(context, "cannot parse %s: expected a time written as %s%s", df_show_text(text).text,
                    df_show_text(pattern).text, df_text_problem_clause(problem));
}
