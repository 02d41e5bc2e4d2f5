#include <dflow/hash.h>

uint64_t df_hash_long_str(df_str text) {
    const char *last = text.data + text.size - 16;
    uint64_t state = DF_HASH_ROOT_7;
    for (const char *block = text.data; block < last; block += 16)
        state = df_hash_block(state, df_load64(block), df_load64(block + 8));
    return df_hash_finish(df_hash_block(state, df_load64(last), df_load64(last + 8)), text.size);
}
