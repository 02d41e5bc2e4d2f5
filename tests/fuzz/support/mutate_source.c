/* Few changes to bytes get past the parser, so most of libFuzzer's changes to source put a whole word, line or bracket
 * in place of another. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include <dflow/buffer.h>
#include <dflow/value.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *one, size_t size, const uint8_t *other, size_t other_size, uint8_t *out,
                                 size_t room, unsigned seed);

typedef enum Grain { WORD, NUMBER, OPERAND, LINE, GRAIN_COUNT } Grain;

static bool is_in_word(char byte) { return isalnum((uint8_t)byte) || byte == '_'; }

static bool can_start(df_str text, size_t at, Grain grain) {
    char before = (char)(at ? text.data[at - 1] : '\n');
    if (grain == LINE) return before == '\n';
    if (grain == OPERAND) return strchr("(,:=>[", before);
    return !is_in_word(before) && (grain == WORD ? isalpha : isdigit)((uint8_t)text.data[at]);
}

static df_str pick(df_str text, Grain grain, unsigned *seed) {
    size_t start = (size_t)rand_r(seed) % (text.size + 1);
    while (start < text.size && !can_start(text, start, grain)) start++;
    size_t end = start;
    for (int depth = 0; end < text.size; end++) {
        char byte = text.data[end];
        if (grain <= NUMBER ? !is_in_word(byte) : !depth && strchr(grain == LINE ? "\n" : "\n,)]}|", byte)) break;
        depth += (strchr("([{", byte) != NULL) - (depth && strchr(")]}", byte));
    }
    return (df_str){text.data + start, end - start};
}

static size_t graft(df_str text, df_str donor, uint8_t *out, size_t room, unsigned seed) {
    static const char *const numbers[] = {"0",
                                          "0s",
                                          "1us",
                                          "1e308",
                                          "0.5",
                                          "106751991d",
                                          "9223372036854775807",
                                          "-9223372036854775807",
                                          "99999999999999999999999999999999999.999",
                                          "null"};
    Grain grain = (Grain)(rand_r(&seed) % GRAIN_COUNT);
    df_str old = pick(text, grain, &seed), new = pick(donor, grain, &seed);
    const char *number = numbers[(size_t)rand_r(&seed) % DF_COUNT(numbers)];
    if (grain == NUMBER && rand_r(&seed) % 2) new = (df_str){number, strlen(number)};
    bool adds_line = grain == LINE && rand_r(&seed) % 2;
    const char *rest = old.data + (adds_line ? 0 : old.size);

    df_buffer grafted = {0};
    df_buffer_append(&grafted, text.data, (size_t)(old.data - text.data));
    df_buffer_append(&grafted, new.data, new.size);
    df_buffer_append(&grafted, "\n", adds_line);
    df_buffer_append(&grafted, rest, (size_t)(text.data + text.size - rest));
    size_t size = grafted.size < room ? grafted.size : room;
    if (size) memcpy(out, grafted.data, size);
    df_buffer_free(&grafted);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    df_str text = {(const char *)data, size};
    return seed % 3 ? graft(text, text, data, room, seed) : LLVMFuzzerMutate(data, size, room);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *one, size_t size, const uint8_t *other, size_t other_size, uint8_t *out,
                                 size_t room, unsigned seed) {
    return graft((df_str){(const char *)one, size}, (df_str){(const char *)other, other_size}, out, room, seed);
}
