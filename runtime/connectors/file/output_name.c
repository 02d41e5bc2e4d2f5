#include "runtime/connectors/file/output_name.h"

#include <string.h>

#include "runtime/base/files.h"
#include "runtime/storage/s3/location.h"
#include "runtime/storage/storage.h"

static const char *const compressed[] = {".gz", ".zst", ".bz2", ".xz", ".lz4", ".zip"};
/* Text goes by many names, but whoever reads one of these goes by its name. */
static const char *const binary[] = {".parquet", ".avro"};

bool df_check_output_name(const char *path, const char *extension, df_status *status) {
    if (!strcmp(path, "-"))
        return df_fail(status, DF_BAD_USAGE,
                       "`toFile` does not take \"-\"; for standard output, use `print` or \"/dev/stdout\"");
    for (size_t i = 0; i < DF_COUNT(compressed); i++)
        if (df_path_ends_with(path, compressed[i]))
            return df_fail(
                status, DF_BAD_USAGE,
                "cannot write %s: `toFile` does not compress; leave out `%s`, or pipe `print` to a compressor", path,
                compressed[i]);
    for (size_t i = 0; i < DF_COUNT(binary); i++)
        if (df_path_ends_with(path, binary[i]) && strcmp(binary[i] + 1, extension) != 0)
            return df_fail(status, DF_BAD_USAGE,
                           "cannot write %s: the format is not `%s()`; give that one, or end the name in `.%s`", path,
                           binary[i] + 1, extension);
    if (df_path_ends_with(path, ".dflow"))
        return df_fail(status, DF_BAD_USAGE, "cannot write %s: that is the name of a source file", path);
    return df_is_on_s3(path) || df_check_local_path(path, status);
}
