#include <dflow/strings.h>

#include <nettle/base16.h>
#include <nettle/sha2.h>

df_str df_str_sha256(df_context *context, df_str text) {
    struct sha256_ctx state;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&state);
    sha256_update(&state, text.size, (const uint8_t *)text.data);
    sha256_digest(&state, sizeof digest, digest);

    size_t size = BASE16_ENCODE_LENGTH(sizeof digest);
    char *hex = df_arena_bytes(&context->arena, size);
    base16_encode_update(hex, sizeof digest, digest);
    return (df_str){hex, size};
}
