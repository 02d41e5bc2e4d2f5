/* The cursor rests at the start of the line, and erasing takes all below it. So the line goes whole even when a
 * terminal that was made narrower has wrapped it. */
#include "runtime/base/console.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/files.h"

/* The first column is erased apart: tmux takes erasing from the top left corner for a `clear`, and saves the screen. */
#define ERASE "\r\033[C\033[J\r\033[K"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

enum { USUAL_COLUMNS = 80, MOST_COLUMNS = 120 };

static struct {
    atomic_bool is_open;
    pthread_mutex_t lock;
    char drawing[MOST_COLUMNS + sizeof(ERASE WRAP_OFF WRAP_ON "\r")];
    bool is_shown;
    bool is_within_row; /* The last rows stopped short of a line end, so the cursor is not ours. */
} console = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void put(const char *text) { df_write_all(STDERR_FILENO, text, strlen(text)); }

/* A terminal that is not the job's own has no foreground that concerns it. */
static bool is_in_foreground(void) {
    pid_t group = tcgetpgrp(STDERR_FILENO);
    return group < 0 || group == getpgrp();
}

static void draw(void) {
    console.is_shown = console.is_open && !console.is_within_row && is_in_foreground();
    if (console.is_shown) put(console.drawing);
}

static void erase(void) {
    if (console.is_shown && is_in_foreground()) put(ERASE);
    console.is_shown = false;
}

void df_console_open(void) {
    const char *kind = getenv("TERM");
    console.is_open = isatty(STDERR_FILENO) && kind && *kind && strcmp(kind, "dumb") != 0;
}

void df_console_close(void) {
    if (!console.is_open) return;
    pthread_mutex_lock(&console.lock);
    erase();
    console.is_open = false;
    pthread_mutex_unlock(&console.lock);
}

size_t df_console_width(void) {
    if (!console.is_open || !is_in_foreground()) return 0;
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return (size_t)df_least(size.ws_col ? size.ws_col : USUAL_COLUMNS, MOST_COLUMNS) - 1;
}

void df_console_show(const char *line) {
    pthread_mutex_lock(&console.lock);
    snprintf(console.drawing, sizeof console.drawing, ERASE WRAP_OFF "%.*s" WRAP_ON "\r", MOST_COLUMNS, line);
    draw();
    pthread_mutex_unlock(&console.lock);
}

static bool write_to_terminal(int descriptor, const char *bytes, size_t size) {
    pthread_mutex_lock(&console.lock);
    bool was_shown = console.is_shown;
    erase();
    bool is_written = df_write_all(descriptor, bytes, size);
    int error = errno;
    console.is_within_row = bytes[size - 1] != '\n';
    if (was_shown) draw();
    pthread_mutex_unlock(&console.lock);
    errno = error;
    return is_written;
}

bool df_console_write_rows(int descriptor, const void *bytes, size_t size) {
    struct stat facts;
    if (console.is_open && size && fstat(descriptor, &facts) == 0) {
        if (S_ISCHR(facts.st_mode) && isatty(descriptor)) return write_to_terminal(descriptor, bytes, size);
        if (S_ISFIFO(facts.st_mode) || S_ISSOCK(facts.st_mode)) df_console_close();
    }
    return df_write_all(descriptor, bytes, size);
}

/* It erases whether or not this process has drawn, for a supervisor's job may have died with its line showing. */
void df_console_write_message(const char *text, size_t size) {
    pthread_mutex_lock(&console.lock);
    console.is_shown = console.is_open && !console.is_within_row;
    erase();
    df_write_all(STDERR_FILENO, text, size);
    console.is_within_row = false;
    pthread_mutex_unlock(&console.lock);
}
