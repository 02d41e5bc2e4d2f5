#include "runtime/checkpoint/attachment.h"

#include <errno.h>
#include <string.h>

#include "runtime/base/files.h"

bool df_attachment_read(const df_attachment *attachment, uint64_t offset, size_t most, df_buffer *bytes,
                        df_status *status) {
    size_t size = attachment->size - offset < most ? attachment->size - offset : most;
    ssize_t count =
        df_read_at(attachment->descriptor, df_buffer_reserve(bytes, size), size, attachment->offset + offset);
    if (count != (ssize_t)size)
        return df_fail(status, DF_OUTSIDE, "cannot read back the working copy of %s: %s", attachment->name,
                       count < 0 ? strerror(errno) : "it was cut short");
    bytes->size += size;
    return true;
}
