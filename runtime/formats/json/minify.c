/* The result is never longer than the text that it comes from, so it is written into room of that size,
 * and a word to scribble on. */
#include <dflow/hash.h>
#include <string.h>

#include "runtime/formats/json/syntax.h"
#include "runtime/formats/json/values.h"
#include "runtime/formats/line_ends.h"

typedef struct Minifier {
    df_arena *arena;
    df_json_cursor from;
    char *to;
} Minifier;

/* As written to the result. */
typedef struct Member {
    df_str key, whole;
    struct Member *next;
} Member;

enum { FEW_MEMBERS = 16 };

static void copy_value(Minifier *minifier);

DF_INLINE void copy_byte(Minifier *minifier) {
    df_json_skip_space(&minifier->from);
    *minifier->to++ = *minifier->from.next++;
}

static void copy_string(Minifier *minifier) {
    copy_byte(minifier);
    const char *next = minifier->from.next;
    char *to = minifier->to;
    while (*next != '"') {
        uint64_t word = df_load64(next), stops = df_json_string_stops(word);
        size_t plain_size = stops ? (size_t)__builtin_ctzll(stops) / 8 : sizeof word;
        df_store64(to, word);
        next += plain_size;
        to += plain_size;
        if (*next == '\\') to = df_json_put_code_point(to, df_json_decode_escape(&next));
    }
    minifier->from.next = next;
    minifier->to = to;
    copy_byte(minifier);
}

/* Copies the opening bracket, a comma or the closing bracket. True if an item follows. */
DF_INLINE bool copy_separator(Minifier *minifier) {
    copy_byte(minifier);
    if (minifier->to[-1] == ']' || minifier->to[-1] == '}') return false;
    df_json_skip_space(&minifier->from);
    if (*minifier->from.next != ']' && *minifier->from.next != '}') return true;
    copy_byte(minifier);
    return false;
}

/* Moves each repeated member to the place of the first with its key. Returns whether there was one. */
static bool merge_repeats(df_arena *arena, Member *members, size_t count) {
    Member *few[2 * FEW_MEMBERS] = {0};
    size_t size = DF_COUNT(few);
    while (size < 2 * count) size *= 2;
    Member **table = count <= FEW_MEMBERS ? few : DF_NEW_ARRAY(arena, Member *, size);
    bool has_repeats = false;
    for (Member *member = members; member; member = member->next) {
        size_t slot = df_hash_str(member->key) & (size - 1);
        while (table[slot] && !df_str_equal(table[slot]->key, member->key)) slot = (slot + 1) & (size - 1);
        if (!table[slot]) {
            table[slot] = member;
            continue;
        }
        table[slot]->whole = member->whole;
        member->whole.size = 0;
        has_repeats = true;
    }
    return has_repeats;
}

static void rewrite_object(Minifier *minifier, char *start, const Member *members) {
    df_buffer object = {0};
    for (const Member *member = members; member; member = member->next) {
        if (!member->whole.size) continue;
        df_buffer_append_text(&object, object.size ? "," : "{");
        df_buffer_append(&object, member->whole.data, member->whole.size);
    }
    df_buffer_append_text(&object, "}");
    minifier->to = mempcpy(start, object.data, object.size);
    df_buffer_free(&object);
}

static void copy_object(Minifier *minifier) {
    char *start = minifier->to;
    Member few[FEW_MEMBERS], *members = NULL, **tail = &members;
    size_t count = 0;
    for (; copy_separator(minifier); count++) {
        Member *member = count < FEW_MEMBERS ? &few[count] : DF_NEW(minifier->arena, Member);
        const char *key = minifier->to;
        copy_string(minifier);
        *member = (Member){.key = df_str_between(key, minifier->to)};
        copy_byte(minifier);
        copy_value(minifier);
        member->whole = df_str_between(key, minifier->to);
        *tail = member;
        tail = &member->next;
    }
    if (count > 1 && merge_repeats(minifier->arena, members, count)) rewrite_object(minifier, start, members);
}

static void copy_value(Minifier *minifier) {
    df_json_skip_space(&minifier->from);
    df_str scalar;
    switch (*minifier->from.next) {
    case '"': copy_string(minifier); break;
    case '{': copy_object(minifier); break;
    case '[':
        while (copy_separator(minifier)) copy_value(minifier);
        break;
    default:
        df_json_skip_value(&minifier->from, &scalar);
        minifier->to = mempcpy(minifier->to, scalar.data, scalar.size);
    }
}

df_str df_json_minify(df_arena *arena, df_str json) {
    char *start = df_arena_bytes(arena, json.size + sizeof(uint64_t));
    Minifier minifier = {arena, df_json_cursor_over(json), start};
    copy_value(&minifier);
    return df_str_between(start, minifier.to);
}
