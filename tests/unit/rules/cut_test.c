/* An editor checks half-typed files all day, so every prefix of a pipeline has to give findings and never a crash. */

#include "compiler/cli/front_end.h"
#include "compiler/report/report.h"
#include "tests/unit/unit.h"

/* The plain build tries every byte, which would take minutes under ASan. */
#ifdef __SANITIZE_ADDRESS__
enum { STEP = 7 };
#else
enum { STEP = 1 };
#endif

/* Returns how many findings the first `size` bytes give. */
static size_t check_prefix(const SourceFile *whole, size_t size) {
    static df_arena arena;
    df_arena_reset(&arena);
    Diags diags = {.arena = &arena};
    front_end_check(&(FrontEnd){&arena, PURPOSE_BUILD, .diags = &diags},
                    source_from_text(&arena, whole->path, whole->text, size));
    vec_each (diag, diags.found) {
        Span span = (*diag)->span;
        if (span.start > span.end || span.end > span.file->size)
            fail_msg("%s cut at %zu: a bad span", whole->path, size);
    }
    df_buffer out = {0};
    report_text(&out, &diags, false);
    df_buffer_free(&out);
    return diags.found.count;
}

static void cut_everywhere(const char *place) {
    df_arena arena = {0};
    Words files = {0};
    assert_int_equal(front_end_find_files(&arena, WORDS(place), &files), DF_OK);
    vec_each (path, files) {
        const SourceFile *whole = source_load(&arena, *path);
        assert_non_null(whole);
        size_t findings = 0;
        for (size_t size = 0; size <= whole->size; size += STEP) findings += check_prefix(whole, size);
        assert_true(findings > 0);
    }
    df_arena_free(&arena);
}

static void survives_every_cut_of_the_examples(void **state) {
    (void)state;
    cut_everywhere("../../../examples");
}

static void survives_every_cut_of_operators_and_attributes(void **state) {
    (void)state;
    cut_everywhere("../../language/rules/unbounded-state.dflow");
    cut_everywhere("../../language/rules/allow.dflow");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(survives_every_cut_of_the_examples),
        cmocka_unit_test(survives_every_cut_of_operators_and_attributes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
