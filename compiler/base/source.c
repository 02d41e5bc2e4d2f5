#include "compiler/base/source.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <dflow/buffer.h>

#include "compiler/base/limits.h"
#include "runtime/base/files.h"

static const char byte_order_mark[] = SOURCE_BYTE_ORDER_MARK;
enum { MARK_SIZE = sizeof byte_order_mark - 1, READ_SIZE = 64 << 10, MILESTONE_BYTES = 256 };

static bool starts_code_point(char byte) { return (byte & 0xC0) != 0x80; }

static void index_text(df_arena *arena, SourceFile *file) {
    vec_push(arena, &file->line_starts, 0);
    uint32_t code_points = 0;
    for (uint32_t at = 0; at <= file->size; at++) {
        if (at % MILESTONE_BYTES == 0) vec_push(arena, &file->milestones, code_points);
        if (file->text[at] == '\n') vec_push(arena, &file->line_starts, at + 1);
        code_points += starts_code_point(file->text[at]);
    }
}

SourceFile *source_from_text(df_arena *arena, const char *path, const char *text, size_t size) {
    SourceFile *file = DF_NEW(arena, SourceFile);
    size_t skipped = size >= MARK_SIZE && memcmp(text, byte_order_mark, MARK_SIZE) == 0 ? MARK_SIZE : 0;
    file->path = file->real_path = df_arena_text(arena, path, strlen(path));
    file->has_byte_order_mark = skipped > 0;
    file->is_too_large = size > LIMIT_SOURCE_BYTES;
    file->size = file->is_too_large ? 0 : size - skipped;
    file->text = df_arena_text(arena, text + skipped, file->size);
    index_text(arena, file);
    return file;
}

/* Stops once past the limit, so an endless file is refused too. */
static bool read_up_to_limit(int descriptor, df_buffer *text) {
    while (text->size <= LIMIT_SOURCE_BYTES) {
        ssize_t size = read(descriptor, df_buffer_reserve(text, READ_SIZE), READ_SIZE);
        if (size == 0) break;
        if (size > 0) text->size += (size_t)size;
        if (size < 0 && errno != EINTR) return false;
    }
    return true;
}

SourceFile *source_read(df_arena *arena, const char *path, int descriptor) {
    df_buffer text = {0};
    SourceFile *file = read_up_to_limit(descriptor, &text) ? source_from_text(arena, path, text.data, text.size) : NULL;
    int cause = errno;
    df_buffer_free(&text);
    errno = cause;
    return file;
}

const char *real_path_of(df_arena *arena, const char *path) {
    char real[PATH_MAX];
    if (realpath(path, real)) return df_arena_text(arena, real, strlen(real));
    if (path[0] != '/' || !realpath(df_path_folder(arena, path), real)) return path;
    return df_path_join(arena, real, df_path_name(path));
}

SourceFile *source_load(df_arena *arena, const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return NULL;
    SourceFile *file = source_read(arena, path, descriptor);
    int cause = errno;
    if (file) file->real_path = real_path_of(arena, file->path);
    close(descriptor);
    errno = cause;
    return file;
}

uint32_t span_line(Span span) {
    size_t low = 0, high = span.file->line_starts.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (span.file->line_starts.items[middle] <= span.start)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

Span span_whole_line(Span span) {
    const SourceFile *file = span.file;
    uint32_t line = span_line(span);
    uint32_t start = file->line_starts.items[line - 1];
    uint32_t end = line < file->line_starts.count ? file->line_starts.items[line] - 1 : (uint32_t)file->size;
    if (end > start && file->text[end - 1] == '\r') end--;
    return (Span){file, start, end};
}

static uint32_t code_points_before(Span span) {
    uint32_t count = span.file->milestones.items[span.start / MILESTONE_BYTES];
    for (uint32_t at = span.start - span.start % MILESTONE_BYTES; at < span.start; at++) {
        count += starts_code_point(span.file->text[at]);
    }
    return count;
}

uint32_t span_column(Span span) { return code_points_before(span) - code_points_before(span_whole_line(span)) + 1; }

const char *span_place(df_arena *arena, Span span) {
    return df_arena_printf(arena, "%s:%u", span.file->path, span_line(span));
}
