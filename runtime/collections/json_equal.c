/* Equality of `json` values. Their text has one spelling but for the order of keys (see dflow/json.h), so equal values
 * are of one size, and a value ends at the first comma or closing bracket outside it. */
#include <dflow/any.h>
#include <dflow/strings.h>

#include <stdlib.h>

static const char *end_of_part(const char *next) {
    for (int depth = 0; depth || (*next != ',' && *next != ':' && *next != ']' && *next != '}'); next++) {
        depth += (*next == '[' || *next == '{') - (*next == ']' || *next == '}');
        if (*next != '"') continue;
        for (next++; *next != '"'; next++) next += *next == '\\';
    }
    return next;
}

/* Takes the item, key or value after the mark at `*next`, and stops at the mark after it. */
static df_str take_part(const char **next) {
    const char *start = *next + 1;
    *next = end_of_part(start);
    return (df_str){start, (size_t)(*next - start)};
}

static bool equal_arrays(const char *left, const char *right) {
    do {
        if (!df_json_equal(take_part(&left), take_part(&right))) return false;
    } while (*left == ',' && *right == ',');
    return *left == *right;
}

typedef struct Member {
    df_str key, value;
} Member;

static int by_key(const void *left, const void *right) {
    return df_str_compare(((const Member *)left)->key, ((const Member *)right)->key);
}

static df_buffer sorted_members(const char *object) {
    df_buffer members = {0};
    do {
        Member *member = df_buffer_extend(&members, sizeof *member);
        member->key = take_part(&object);
        member->value = take_part(&object);
    } while (*object == ',');
    qsort(members.data, members.size / sizeof(Member), sizeof(Member), by_key);
    return members;
}

static bool equal_objects(const char *left, const char *right) {
    df_buffer lefts = sorted_members(left), rights = sorted_members(right);
    const Member *own = (const Member *)lefts.data, *other = (const Member *)rights.data;
    bool equal = lefts.size == rights.size;
    for (size_t i = 0; equal && i < lefts.size / sizeof(Member); i++)
        equal = df_str_equal(own[i].key, other[i].key) && df_json_equal(own[i].value, other[i].value);
    df_buffer_free(&lefts);
    df_buffer_free(&rights);
    return equal;
}

/* An empty array or object is equal or of another size, so it goes no further. */
bool df_json_equal(df_str left, df_str right) {
    if (df_str_equal(left, right)) return true;
    if (left.size != right.size || left.data[0] != right.data[0]) return false;
    return left.data[0] == '[' ? equal_arrays(left.data, right.data)
                               : left.data[0] == '{' && equal_objects(left.data, right.data);
}
