#include "runtime/base/checksum.h"

#include <libdeflate.h>
#include <zlib.h>

uint32_t df_checksum(uint32_t so_far, const void *bytes, size_t size) {
    return size ? libdeflate_crc32(so_far, bytes, size) : so_far;
}

uint32_t df_checksum_join(uint32_t so_far, uint32_t later, size_t later_size) {
    return (uint32_t)crc32_combine(so_far, later, (z_off_t)later_size);
}
