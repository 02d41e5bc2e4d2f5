/* How a file's blocks are compressed. */
#include <string.h>

#include "runtime/base/checksum.h"
#include "runtime/formats/avro/avro.h"

static const avro_packing packings[] = {
    {"null", "none", NULL},          {"deflate", "deflate", &df_deflate}, {"snappy", "snappy", &df_snappy},
    {"zstandard", "zstd", &df_zstd}, {"bzip2", NULL, &df_bzip2},          {"xz", NULL, &df_xz},
};

static const avro_packing *find(df_str text, bool is_setting) {
    for (const avro_packing *each = packings; each != packings + DF_COUNT(packings); each++) {
        const char *word = is_setting ? each->setting : each->name;
        if (word && strlen(word) == text.size && memcmp(word, text.data, text.size) == 0) return each;
    }
    return NULL;
}

const avro_packing *df_avro_packing_named(df_str name) { return find(name, false); }
const avro_packing *df_avro_packing_for(df_str setting) { return find(setting, true); }

uint32_t df_avro_snappy_checksum(df_str bytes) { return __builtin_bswap32(df_checksum(0, bytes.data, bytes.size)); }
