/* An answer from S3. */
#include "runtime/storage/s3/xml.h"

#include <string.h>

#include "tests/fuzz/support/fuzz.h"

bool fuzz(df_arena *arena, df_str input) {
    bool has_key = false;
    df_cursor rest = {input.data, input.data + input.size}, inside;
    while (df_xml_next(&rest, "Contents", &inside)) {
        REQUIRE(inside.next <= inside.end && inside.end < rest.next && rest.next <= rest.end);
        const char *key = df_xml_text(arena, inside, "Key");
        REQUIRE(!key || strlen(key) < (size_t)(inside.end - inside.next));
        has_key |= key != NULL;
    }
    return has_key;
}
