#include "tests/unit/files/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/files.h"

int enter_scratch(void **state) {
    df_buffer folder = {0};
    df_buffer_printf(&folder, "%s/dflow-test-XXXXXX", df_temporary_folder());
    *state = folder.data;
    return mkdtemp(folder.data) ? chdir(folder.data) : -1;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

int leave_scratch(void **state) {
    int result = chdir("/") || nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    df_free(*state);
    return result;
}

void put_file(const char *path, const void *bytes, size_t size) {
    df_arena arena = {0};
    assert_true(df_make_folders(df_path_folder(&arena, path), 0777));
    df_arena_free(&arena);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void put_text(const char *path, const char *text) { put_file(path, text, strlen(text)); }

void assert_file_holds(const char *path, const char *text) {
    df_buffer contents = {0};
    assert_true(df_read_file(path, &contents));
    assert_string_equal(contents.data, text);
    df_buffer_free(&contents);
}

void assert_failure(df_status *status, df_code code, const char *part_of_message) {
    assert_int_equal(status->code, code);
    if (!strstr(status->message, part_of_message)) fail_msg("\"%s\" lacks \"%s\"", status->message, part_of_message);
    df_status_clear(status);
}
