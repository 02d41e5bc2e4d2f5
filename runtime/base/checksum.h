/* CRC-32, as in gzip. That of no bytes is 0. */
#pragma once

#include <dflow/base.h>

/* Of the bytes that gave `so_far`, followed by these. */
uint32_t df_checksum(uint32_t so_far, const void *bytes, size_t size);
/* The same from the later bytes' own checksum, so that threads can each take a part. */
uint32_t df_checksum_join(uint32_t so_far, uint32_t later, size_t later_size);
