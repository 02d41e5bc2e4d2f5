#include "runtime/connectors/file/output_name.h"

#include <string.h>

#include "runtime/base/files.h"
#include "runtime/storage/s3/location.h"
#include "runtime/storage/storage.h"

static const char *const compressed[] = {".gz", ".zst", ".bz2", ".xz", ".lz4", ".zip"};

bool df_check_output_name(const char *path, df_status *status) {
    if (!strcmp(path, "-"))
        return df_fail(status, DF_BAD_USAGE,
                       "`toFile` does not take \"-\"; for standard output, use `print` or \"/dev/stdout\"");
    for (size_t i = 0; i < DF_COUNT(compressed); i++)
        if (df_path_ends_with(path, compressed[i]))
            return df_fail(
                status, DF_BAD_USAGE,
                "cannot write %s: `toFile` does not compress; leave out `%s`, or pipe `print` to a compressor", path,
                compressed[i]);
    return df_is_on_s3(path) || df_check_local_path(path, status);
}
