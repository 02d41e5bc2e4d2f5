#include "runtime/storage/direct_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/files.h"

enum { BLOCK_BYTES = 2 << 20, ALIGNMENT = 4096 };

static void set_direct(int descriptor, bool is_direct) { fcntl(descriptor, F_SETFL, is_direct ? O_DIRECT : 0); }

/* After a short write the rest is not aligned, so it goes the ordinary way, which also finds the cause. */
static bool write_block(df_direct_writer *writer, int descriptor) {
    ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, writer->block, BLOCK_BYTES));
    writer->held = 0;
    if (written == BLOCK_BYTES) return true;
    if (written < 0 && errno != EINVAL) return false;
    size_t done = written < 0 ? 0 : (size_t)written;
    set_direct(descriptor, false);
    return df_write_all(descriptor, writer->block + done, BLOCK_BYTES - done);
}

bool df_direct_write(df_direct_writer *writer, int descriptor, const char *bytes, size_t size) {
    for (size_t piece; size; bytes += piece, size -= piece) {
        if (writer->size == BLOCK_BYTES) {
            if (!(writer->block = aligned_alloc(ALIGNMENT, BLOCK_BYTES))) df_out_of_memory();
            set_direct(descriptor, true);
        }
        size_t room = BLOCK_BYTES - writer->size % BLOCK_BYTES;
        piece = size < room ? size : room;
        writer->size += piece;
        if (!writer->block) {
            if (!df_write_all(descriptor, bytes, piece)) return false;
            continue;
        }
        memcpy(writer->block + writer->held, bytes, piece);
        if ((writer->held += piece) == BLOCK_BYTES && !write_block(writer, descriptor)) return false;
    }
    return true;
}

bool df_direct_finish(df_direct_writer *writer, int descriptor) {
    if (!writer->held) return true;
    set_direct(descriptor, false);
    return df_write_all(descriptor, writer->block, writer->held);
}

void df_direct_free(df_direct_writer *writer) { free(writer->block); }
