#include "tests/unit/files/scratch.h"

#include <sys/stat.h>
#include <unistd.h>

#include "runtime/files/listing.h"

static void put_tree(void) {
    const char *paths[] = {"d/b.csv",          "d/B.csv",    "d/a.json",    "d/sub/c.csv",
                           "d/sub/deep/e.csv", "d/_SUCCESS", "d/.part.csv", "d/_tmp/x.csv"};
    for (size_t i = 0; i < DF_COUNT(paths); i++) put_text(paths[i], "");
}

static void assert_lists(const char *path, const char *expected) {
    df_arena arena = {0};
    df_listing listing;
    assert_true(df_list_files(&arena, path, &listing, &(df_status){0}));
    const char *joined = "";
    for (size_t i = 0; i < listing.count; i++)
        joined = df_arena_printf(&arena, "%s%s%s", joined, i ? " " : "", listing.paths[i]);
    assert_string_equal(joined, expected);
    df_arena_free(&arena);
}

static void assert_refuses(const char *path, const char *message) {
    df_arena arena = {0};
    df_status status = {0};
    assert_false(df_list_files(&arena, path, &(df_listing){0}, &status));
    assert_failure(&status, DF_OUTSIDE, message);
    df_arena_free(&arena);
}

static void a_directory_gives_its_data_in_byte_order(void **state) {
    (void)state;
    put_tree();
    assert_int_equal(symlink("..", "d/sub/loop"), 0);
    assert_int_equal(mkfifo("d/pipe", 0600), 0);
    assert_lists("d/", "d/B.csv d/a.json d/b.csv d/sub/c.csv d/sub/deep/e.csv");
    assert_lists("d/_SUCCESS", "d/_SUCCESS");
    assert_lists("d/pipe", "d/pipe");
    assert_lists("-", "-");
    assert_int_equal(mkdir("empty", 0700), 0);
    assert_lists("empty", "");
}

static void globs_match_part_by_part(void **state) {
    (void)state;
    put_tree();
    assert_lists("d/*.csv", "d/B.csv d/b.csv");
    assert_lists("?/[ab].*", "d/a.json d/b.csv");
    assert_lists("d/*/c.csv", "d/sub/c.csv");
    assert_lists("d/*", "d/B.csv d/a.json d/b.csv d/sub/c.csv d/sub/deep/e.csv");
    assert_lists("d/_*", "d/_SUCCESS d/_tmp/x.csv");
    assert_lists("d/s*", "d/sub/c.csv d/sub/deep/e.csv");
    assert_lists("**/*.csv", "d/B.csv d/b.csv d/sub/c.csv d/sub/deep/e.csv");
    assert_lists("d/sub/**", "d/sub/c.csv d/sub/deep/e.csv");
}

static void a_file_that_exists_is_not_a_glob(void **state) {
    (void)state;
    put_text("a1.csv", "");
    assert_lists("a[1].csv", "a1.csv");
    put_text("a[1].csv", "");
    assert_lists("a[1].csv", "a[1].csv");
}

static void naming_nothing_fails(void **state) {
    (void)state;
    put_tree();
    assert_refuses("absent.csv", "cannot read absent.csv");
    assert_refuses("d/*.parquet", "no file matches d/*.parquet");
    assert_refuses("absent/*.csv", "no file matches");
    assert_int_equal(symlink("gone", "d/link.csv"), 0);
    assert_refuses("d", "cannot read d/link.csv");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_directory_gives_its_data_in_byte_order),
        scratch_test(globs_match_part_by_part),
        scratch_test(a_file_that_exists_is_not_a_glob),
        scratch_test(naming_nothing_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
