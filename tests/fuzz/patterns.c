/* A regular expression or a time format, and then texts to try it on. */
#include <string.h>

#include <dflow/patterns.h>

#include "runtime/values/patterns/program.h"
#include "runtime/values/time/format.h"
#include "tests/fuzz/support/fuzz.h"

enum { REGEX, TIME_FORMAT, KIND_COUNT };

static void require_engines_agree(df_context *context, const df_program *program, df_str pattern, df_str text) {
    bool found;
    ptrdiff_t *by_pike = DF_NEW_ARRAY(&context->arena, ptrdiff_t, 2 * program->slot_count);
    ptrdiff_t *by_backtracking = by_pike + program->slot_count;
    REQUIRE(df_pattern_matches(context, text, pattern, &found));
    REQUIRE(df_pike_search(program, text, by_pike) == found);
    if (df_backtrack(program, text, by_backtracking))
        REQUIRE(found && memcmp(by_pike, by_backtracking, program->slot_count * sizeof *by_pike) == 0);

    df_optional_list groups;
    REQUIRE(df_pattern_captures(context, text, pattern, &groups) && groups.present == found);
    for (int64_t i = 0; i < groups.value.count; i++) {
        df_str group = ((const df_str *)groups.value.items)[i];
        REQUIRE(group.size <= text.size && df_utf8_valid(group));
    }
}

static bool try_regex(df_context *context, df_str pattern, df_str texts) {
    enum { MOST_STEPS = 200000 }; /* Matching takes the size of the program times that of the text. */
    df_pattern_tree tree = df_pattern_parse(&context->arena, pattern);
    REQUIRE(tree.root || df_utf8_valid(df_str_from_text(&context->arena, tree.problem)));
    const df_program *program = tree.root ? df_program_compile(&context->arena, &tree) : NULL;
    if (!program || program->count * texts.size > MOST_STEPS) return false;
    while (texts.size) require_engines_agree(context, program, pattern, take_part(&texts));
    return true;
}

static df_str printed(df_arena *arena, const df_time_format *format, const df_zone *zone, int64_t instant) {
    char *text = df_arena_bytes(arena, df_time_format_room(format));
    size_t size = (size_t)(df_time_format_print(format, zone, text, instant) - text);
    REQUIRE(size <= df_time_format_room(format) && df_utf8_valid((df_str){text, size}));
    return (df_str){text, size};
}

/* Text that fits a format's layout skips its steps. */
static bool require_paths_agree(const df_time_format *format, const df_zone *zone, df_str text, int64_t *instant) {
    df_time_format by_steps = {format->steps, .step_count = format->step_count};
    int64_t other;
    df_text_problem problem = df_time_format_parse(format, zone, text, instant);
    REQUIRE(df_time_format_parse(&by_steps, zone, text, &other) == problem);
    REQUIRE(problem != DF_READABLE || *instant == other);
    return problem == DF_READABLE;
}

static bool try_time_format(df_arena *arena, df_str pattern, df_str texts) {
    static const df_zone *zones[2];
    const char *problem;
    if (!zones[1]) REQUIRE((zones[1] = df_zone_open(&lasting, DF_STR("Australia/Lord_Howe"), &problem)));
    const df_time_format *format = df_time_format_compile(arena, pattern, &problem);
    if (!format) return false;
    bool is_sound = true;
    while (texts.size) {
        df_str text = take_part(&texts);
        const df_zone *zone = zones[text.size % 2];
        int64_t instant;
        if (!require_paths_agree(format, zone, text, &instant)) {
            is_sound = false;
            instant = (int64_t)df_load64(text.data) >> text.size % 64;
        }
        require_paths_agree(format, zone, printed(arena, format, zone, instant), &instant);
    }
    return is_sound;
}

bool fuzz(df_arena *arena, df_str input) {
    size_t kind = take_choice(&input, KIND_COUNT);
    if (!df_utf8_valid(input)) return false;
    df_str pattern = take_part(&input);
    df_context context = {0};
    bool is_sound = kind == REGEX ? try_regex(&context, pattern, input) : try_time_format(arena, pattern, input);
    df_context_free(&context);
    return is_sound;
}
