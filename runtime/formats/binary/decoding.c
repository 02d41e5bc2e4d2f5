#include "runtime/formats/binary/decoding.h"

#include <string.h>

#include "runtime/formats/style.h"

/* Messages are not compressed, and one chunk holds many. */
enum { FOR_A_MESSAGE = 256 << 10, FOR_A_MESSAGE_BYTE = 1024 };

static df_decoding allowing(df_chunk *chunk, int64_t allowance) {
    return (df_decoding){{.style = &df_plain_style, .arena = &chunk->arena}, allowance};
}

/* One chunk at a time is more than a guess, so the threads do not each take the whole allowance. */
df_decoding df_decoding_of_text(df_chunk *chunk, size_t stored_bytes) {
    int64_t allowance = df_allowance_for(stored_bytes);
    return allowing(chunk, chunk->is_guess ? df_least(allowance, (int64_t)chunk->room) : allowance);
}

df_decoding df_decoding_of_message(df_chunk *chunk, df_str message) {
    return allowing(
        chunk, df_least(FOR_A_MESSAGE + FOR_A_MESSAGE_BYTE * (int64_t)message.size, df_allowance_for(message.size)));
}

bool df_overdraw(df_decoding *decoding) {
    decoding->allowance = -1;
    return df_reading_fail(&decoding->reading, DF_TOO_MANY_VALUES);
}

df_map df_map_of_last(df_arena *arena, df_list entries, const df_type *entry) {
    df_map map = {0};
    for (int64_t i = 0; i < entries.count; i++) {
        const char *given = df_list_item(entries, entry, i);
        memcpy(df_map_put(arena, &map, entry, given + entry->fields[0].offset), given, entry->size);
    }
    map.entries.capacity = 0;
    return map;
}
