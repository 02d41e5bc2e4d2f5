#include "tests/unit/files/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/files/pending_file.h"

static bool has_nameless_files = true;

/* Takes the place of the C library's, to play a file system without O_TMPFILE. */
int open(const char *path, int flags, ...) {
    bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = is_nameless || (flags & O_CREAT) ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    errno = EOPNOTSUPP;
    return is_nameless && !has_nameless_files ? -1 : openat(AT_FDCWD, path, flags, mode);
}

static int entry_count(void) {
    DIR *folder = opendir(".");
    int count = 0;
    while (folder && readdir(folder)) count++;
    if (folder) closedir(folder);
    return count - 2;
}

static df_pending_file *draft(const char *path, const char *text) {
    df_status status = {0};
    df_pending_file *file = df_pending_file_open(path, &status);
    assert_non_null(file);
    assert_true(df_pending_file_write(file, text, strlen(text), &status));
    return file;
}

static void publish(df_pending_file *file) {
    assert_true(df_pending_file_publish(file, &(df_status){0}));
    df_pending_file_close(file);
}

static void the_old_file_stays_until_the_new_is_published(void **state) {
    (void)state;
    put_text("out", "old");
    df_pending_file_close(draft("out", "discarded"));
    df_pending_file *file = draft("out", "new");
    assert_file_holds("out", "old");
    publish(file);
    assert_file_holds("out", "new");
    assert_int_equal(entry_count(), 1);
}

static void folders_are_made_links_followed_and_modes_kept(void **state) {
    (void)state;
    assert_int_equal(symlink("a/b/out", "link"), 0);
    publish(draft("link", "first"));
    assert_int_equal(chmod("a/b/out", 0626), 0);
    publish(draft("link", "second"));
    assert_file_holds("a/b/out", "second");
    struct stat facts;
    assert_int_equal(stat("a/b/out", &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0626);
}

static void a_pipe_is_written_in_place(void **state) {
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    publish(draft("pipe", "rows"));
    char text[8] = {0};
    assert_int_equal(read(reader, text, sizeof text - 1), 4);
    assert_string_equal(text, "rows");
    close(reader);
}

static void running_out_of_room_keeps_the_old_file(void **state) {
    (void)state;
    put_text("out", "old");
    df_pending_file *file = draft("out", "");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    df_status status = {0};
    bool written = df_pending_file_write(file, "too long", 8, &status);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(written);
    assert_false(df_pending_file_publish(file, &status));
    assert_failure(&status, DF_OUTSIDE, "cannot write out: File too large");
    df_pending_file_close(file);
    assert_file_holds("out", "old");
    assert_int_equal(entry_count(), 1);
}

static void a_file_can_be_read_back_and_synced_but_a_device_cannot(void **state) {
    (void)state;
    df_status status = {0};
    df_pending_file *file = df_pending_file_open("new/out", &status);
    assert_true(df_pending_file_write(file, "rows", 4, &status));
    char text[5] = "";
    assert_int_equal(pread(df_pending_file_descriptor(file), text, 4, 0), 4);
    assert_string_equal(text, "rows");
    assert_true(df_pending_file_sync_when_published(file));
    assert_true(df_pending_file_publish(file, &status));
    assert_int_equal(pread(df_pending_file_descriptor(file), text, 4, 0), 4);
    df_pending_file_close(file);
    assert_file_holds("new/out", "rows");

    df_pending_file *device = df_pending_file_open("/dev/null", &status);
    assert_int_equal(df_pending_file_descriptor(device), -1);
    assert_false(df_pending_file_sync_when_published(device));
    df_pending_file_close(device);
}

static void a_path_that_cannot_be_a_file_fails_at_once(void **state) {
    (void)state;
    put_text("folder/file", "");
    const char *paths[] = {"folder", "new/", "folder/file/out", ""};
    for (size_t i = 0; i < DF_COUNT(paths); i++) {
        df_status status = {0};
        assert_null(df_pending_file_open(paths[i], &status));
        assert_failure(&status, DF_OUTSIDE, paths[i]);
    }
    assert_int_equal(entry_count(), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_old_file_stays_until_the_new_is_published),
        scratch_test(folders_are_made_links_followed_and_modes_kept),
        scratch_test(a_pipe_is_written_in_place),
        scratch_test(running_out_of_room_keeps_the_old_file),
        scratch_test(a_file_can_be_read_back_and_synced_but_a_device_cannot),
        scratch_test(a_path_that_cannot_be_a_file_fails_at_once),
    };
    int failures = cmocka_run_group_tests_name("nameless drafts", tests, NULL, NULL);
    has_nameless_files = false;
    return failures + cmocka_run_group_tests_name("named drafts", tests, NULL, NULL);
}
