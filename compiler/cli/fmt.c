#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/base/limits.h"
#include "compiler/cli/commands.h"
#include "compiler/cli/front_end.h"
#include "compiler/format/format.h"
#include "runtime/files/pending_file.h"

static int format_or_report(df_arena *arena, const SourceFile *source, df_buffer *text) {
    Diags diags = {.arena = arena};
    switch (format_source(arena, source, &diags, text)) {
    case FORMAT_DONE: return DF_OK;
    case FORMAT_BAD_SYNTAX: return front_end_print(&diags);
    case FORMAT_TOO_LARGE:
        return command_fail(DF_BAD_DATA, "%s is left as it is: formatted, it would be larger than the limit of %d MiB",
                            source->path, LIMIT_SOURCE_BYTES >> 20);
    default:
        return command_fail(DF_BAD_DATA, "%s is left as it is: formatting would change it, which is a bug in dflow",
                            source->path);
    }
}

static bool is_unchanged(const SourceFile *source, const df_buffer *text) {
    size_t mark = source->has_byte_order_mark ? strlen(SOURCE_BYTE_ORDER_MARK) : 0;
    return text->size == mark + source->size &&
           (!source->size || memcmp(text->data + mark, source->text, source->size) == 0);
}

/* It may be the only copy, so the new text is on the disk before the old goes. */
static int replace_file(const char *path, const df_buffer *text) {
    df_status status = {0};
    df_pending_file *file = df_pending_file_open(path, &status);
    if (file) df_pending_file_sync_when_published(file);
    if (file && df_pending_file_write(file, text->data, text->size, &status)) df_pending_file_publish(file, &status);
    df_pending_file_close(file);
    return command_finish(&status);
}

static int deliver(const SourceFile *source, const df_buffer *text, bool is_check, bool is_filter) {
    if (is_filter && !is_check) {
        if (text->size) fwrite(text->data, 1, text->size, stdout);
        return DF_OK;
    }
    if (is_unchanged(source, text)) return DF_OK;
    if (!is_check) return replace_file(source->path, text);
    puts(source->path);
    return DF_BAD_DATA;
}

static int read_standard_input(df_arena *arena, const SourceFile **source) {
    *source = source_read(arena, "<stdin>", STDIN_FILENO);
    return *source ? DF_OK : command_fail(DF_OUTSIDE, "cannot read standard input: %s", strerror(errno));
}

static int read_file(df_arena *arena, const char *path, const SourceFile **source) {
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return command_fail(DF_BAD_USAGE, "%s is not a regular file; `dflow fmt -` reads standard input", path);
    return front_end_read(arena, path, source);
}

/* A NULL `path` is standard input. */
static int format_one(const char *path, bool is_check) {
    df_arena arena = {0};
    df_buffer text = {0};
    const SourceFile *source = NULL;
    int exit_status = path ? read_file(&arena, path, &source) : read_standard_input(&arena, &source);
    if (source && exit_status == DF_OK) exit_status = format_or_report(&arena, source, &text);
    if (source && exit_status == DF_OK) exit_status = deliver(source, &text, is_check, !path);
    df_buffer_free(&text);
    df_arena_free(&arena);
    return exit_status;
}

static int format_paths(df_arena *arena, Words paths, bool is_check) {
    vec_each (path, paths) {
        if (strcmp(*path, "-") != 0) continue;
        if (paths.count > 1) return command_fail(DF_BAD_USAGE, "`-` cannot be given with other paths");
        return format_one(NULL, is_check);
    }
    Words files = {0};
    int worst = front_end_find_files(arena, paths, &files);
    if (worst != DF_OK) return worst;
    vec_each (file, files) {
        int exit_status = format_one(*file, is_check);
        if (exit_status > worst) worst = exit_status;
    }
    return worst;
}

int command_fmt(int argc, char **argv) {
    bool is_check = false;
    const Option options[] = {
        {"--check", .is_set = &is_check, .help = "Change nothing; list the files that would change, and fail if any"},
    };
    const Usage usage = {.operands = "PATH...",
                         .description = "Formats .dflow files, and all those under a folder, in place.\n"
                                        "The path `-` formats standard input to standard output.",
                         .least_operands = 1,
                         .most_operands = SIZE_MAX,
                         .options = options,
                         .option_count = DF_COUNT(options)};
    df_arena arena = {0};
    Words paths;
    int exit_status;
    if (options_parse(&arena, &usage, argc, argv, &paths, &exit_status))
        exit_status = format_paths(&arena, paths, is_check);
    df_arena_free(&arena);
    return exit_status;
}
