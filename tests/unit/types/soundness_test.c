/* Whatever the text, the graph that comes out is well typed. */
#include <ctype.h>
#include <glob.h>
#include <string.h>

#include "compiler/checker/elaborate.h"
#include "tests/unit/types/verify.h"
#include "tests/unit/unit.h"

enum { MUTANTS_PER_FILE = 12 };

static void verify_source(df_arena *arena, const SourceFile *source) {
    Diags diags = {.arena = arena};
    const char *problem = verify_graph(arena, elaborate(arena, source, &diags));
    if (problem) fail_msg("%s, in:\n%s", problem, source->text);
    vec_each (diag, diags.found) {
        if ((*diag)->span.file->is_library)
            fail_msg("`%s` stands in the library, for:\n%s", (*diag)->message, source->text);
    }
}

static void for_each_program(void (*visit)(df_arena *arena, const SourceFile *source)) {
    glob_t found;
    assert_int_equal(glob("../../language/*/*.dflow", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        df_arena arena = {0};
        visit(&arena, source_load(&arena, found.gl_pathv[i]));
        df_arena_free(&arena);
    }
    globfree(&found);
}

static void every_case_gives_a_sound_graph(void **state) {
    (void)state;
    for_each_program(verify_source);
}

static Span random_word(const SourceFile *source, uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    uint32_t start = (uint32_t)((*seed >> 33) % source->size);
    while (start && isalnum((unsigned char)source->text[start - 1])) start--;
    uint32_t end = start;
    while (isalnum((unsigned char)source->text[end])) end++;
    return (Span){source, start, end};
}

/* One word in place of another mostly parses, and so reaches the checker. */
static void verify_mutants(df_arena *arena, const SourceFile *source) {
    uint64_t seed = source->size;
    for (int i = 0; i < MUTANTS_PER_FILE; i++) {
        Span old = random_word(source, &seed), new = random_word(source, &seed);
        const char *text = df_arena_printf(arena, "%.*s%.*s%s", (int)old.start, source->text,
                                           (int)(new.end - new.start), span_text(new), source->text + old.end);
        verify_source(arena, source_from_text(arena, source->path, text, strlen(text)));
    }
}

static void mistakes_leave_a_sound_graph(void **state) {
    (void)state;
    for_each_program(verify_mutants);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_case_gives_a_sound_graph),
        cmocka_unit_test(mistakes_leave_a_sound_graph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
