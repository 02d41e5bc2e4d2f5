#include "runtime/formats/json/shapes.h"

#include <dflow/hash.h>
#include <string.h>

#include "runtime/formats/json/values.h"
#include "runtime/formats/line_ends.h"

enum {
    GAP_HEAD_BYTES = 32,
    GAP_BYTES = 128, /* A longer gap is parsed each time. */
    GAPS_PER_KEY = 24,
    KEYS_PER_OBJECT = 256, /* Further keys share their gaps, which is only slower. */
    KEY_PROBES = 8,
};

typedef uint64_t Words __attribute__((vector_size(16)));
typedef struct Object Object;

/* The text up to a member's value, or through a closing brace. */
typedef struct Gap {
    union {
        Words head[2];
        char text[GAP_BYTES];
    };
    Words head_mask[2];
    struct Gap *alternative;
    struct Gap **following; /* Those that may come after the value. NULL for a closing brace. */
    Object *inner;          /* Where the value is declared as a record. */
    uint32_t size, line_ends;
    uint32_t place; /* Of the value's cell among the bounds. */
} Gap;

/* A record type, at one place in the row type. */
struct Object {
    const df_type *type;
    Object **inner;  /* For each field. */
    uint32_t *cells; /* For each field. */
    uint32_t first_cell, end_cell;
    int depth;
    Gap *opening;
    struct {
        uint64_t hash;
        Gap *following;
    } keys[KEYS_PER_OBJECT];
};

struct df_shapes {
    df_arena arena, scratch;
    df_buffer cell_types;
    Object *row;
};

size_t df_shapes_cell_count(const df_shapes *shapes) { return shapes->cell_types.size / sizeof(df_type *); }

const df_type *df_shapes_cell_type(const df_shapes *shapes, size_t number) {
    return ((const df_type *const *)shapes->cell_types.data)[number];
}

static Object *new_object(df_shapes *shapes, const df_type *type, int depth) {
    Object *object = DF_NEW(&shapes->arena, Object);
    object->type = type;
    object->depth = depth;
    object->inner = DF_NEW_ARRAY(&shapes->arena, Object *, type->field_count);
    object->cells = DF_NEW_ARRAY(&shapes->arena, uint32_t, type->field_count);
    object->first_cell = (uint32_t)df_shapes_cell_count(shapes);
    for (size_t i = 0; i < type->field_count; i++) {
        object->cells[i] = (uint32_t)df_shapes_cell_count(shapes);
        df_buffer_append(&shapes->cell_types, (const void *)&type->fields[i].type, sizeof(df_type *));
        const df_type *field = df_without_optional(type->fields[i].type);
        if (field->kind == DF_RECORD) object->inner[i] = new_object(shapes, field, depth + 1);
    }
    object->end_cell = (uint32_t)df_shapes_cell_count(shapes);
    return object;
}

df_shapes *df_shapes_new(const df_type *record) {
    df_shapes *shapes = df_allocate(sizeof *shapes);
    shapes->row = new_object(shapes, record, 1);
    return shapes;
}

void df_shapes_free(df_shapes *shapes) {
    df_arena_free(&shapes->arena);
    df_arena_free(&shapes->scratch);
    df_buffer_free(&shapes->cell_types);
    df_free(shapes);
}

static Gap **gaps_after(Object *object, df_str key) {
    uint64_t hash = df_hash_str(key) | 1;
    size_t slot = 0;
    for (size_t probe = 0; probe < KEY_PROBES; probe++) {
        slot = ((hash >> 1) + probe) % KEYS_PER_OBJECT;
        if (!object->keys[slot].hash) object->keys[slot].hash = hash;
        if (object->keys[slot].hash == hash) break;
    }
    return &object->keys[slot].following;
}

/* A gap at the front of the list: a new one, or the one that has gone longest without use. */
static Gap *add_gap(df_shapes *shapes, Gap **gaps) {
    Gap **link = gaps;
    for (int count = 1; *link && count < GAPS_PER_KEY; count++) link = &(*link)->alternative;
    Gap *gap = *link ? *link : DF_NEW(&shapes->arena, Gap);
    *link = NULL;
    *gap = (Gap){.alternative = *gaps};
    return *gaps = gap;
}

/* Leaves `key` empty for a closing brace. */
static bool parse_gap(df_json_cursor *cursor, bool is_opening, df_str *key) {
    if (is_opening && !df_json_accept(cursor, '{')) return false;
    if (df_json_accept(cursor, '}')) return true;
    if ((!is_opening && !df_json_accept(cursor, ',')) || !df_json_skip_key(cursor, key)) return false;
    df_json_skip_space(cursor);
    return true;
}

static Gap *learn_gap(df_shapes *shapes, Object *object, Gap **gaps, df_str text) {
    df_json_cursor cursor = df_json_cursor_over(text);
    df_str key = {0};
    if (!parse_gap(&cursor, gaps == &object->opening, &key) || (key.size && cursor.next == cursor.end)) return NULL;

    Gap *gap = add_gap(shapes, gaps);
    gap->size = (uint32_t)(cursor.next - text.data);
    gap->line_ends = cursor.line_ends;
    memcpy(gap->text, text.data, gap->size < GAP_BYTES ? gap->size : GAP_BYTES);
    memset(gap->head_mask, 0xff, gap->size < GAP_HEAD_BYTES ? gap->size : GAP_HEAD_BYTES);
    if (!key.size) return gap;

    size_t field = df_json_find_field(&shapes->scratch, key, object->type, 0);
    bool is_declared = field < object->type->field_count;
    df_arena_reset(&shapes->scratch);
    gap->following = gaps_after(object, key);
    gap->inner = is_declared ? object->inner[field] : NULL;
    gap->place = 2 * (is_declared ? object->cells[field] : shapes->row->end_cell);
    return gap;
}

DF_INLINE bool head_matches(const Gap *gap, const char *next) {
    Words text[2];
    memcpy(&text[0], next, sizeof(Words));
    memcpy(&text[1], next + sizeof(Words), sizeof(Words));
    Words differing = ((text[0] ^ gap->head[0]) & gap->head_mask[0]) | ((text[1] ^ gap->head[1]) & gap->head_mask[1]);
    return !(differing[0] | differing[1]);
}

/* Brings the gap at the start of `text` to the front of the list. NULL if there is no valid gap. */
static __attribute__((noinline)) Gap *find_gap(df_shapes *shapes, Object *object, Gap **gaps, df_str text) {
    for (Gap **link = gaps, *gap; (gap = *link); link = &gap->alternative) {
        if (!head_matches(gap, text.data) || gap->size > text.size || gap->size > GAP_BYTES) continue;
        if (gap->size > GAP_HEAD_BYTES && memcmp(gap->text, text.data, gap->size) != 0) continue;
        *link = gap->alternative;
        gap->alternative = *gaps;
        return *gaps = gap;
    }
    return learn_gap(shapes, object, gaps, text);
}

/* Offsets are from the start of the text. One past its end counts as a stop. */
DF_INLINE size_t find_string_stop(const df_marked_text *text, size_t from) {
    for (;; from += 56) {
        uint64_t stops = df_load64((const char *)text->string_stops + from / 8) >> from % 8;
        if (DF_LIKELY(stops)) return from + (size_t)__builtin_ctzll(stops);
    }
}

/* It may end a little past the text. */
DF_INLINE size_t skip_digits(const df_marked_text *text, size_t from) {
    for (; text->start + from < text->end; from += 8) {
        uint64_t others = df_non_digits(df_load64(text->start + from) ^ DF_EACH_BYTE('0'));
        if (others) return from + (size_t)__builtin_ctzll(others) / 8;
    }
    return from;
}

/* The end of a number without an exponent, or 0. */
DF_INLINE size_t skip_plain_number(const df_marked_text *text, size_t from) {
    const char *start = text->start;
    size_t digits = from + (start[from] == '-'), end = skip_digits(text, digits);
    if (end == digits || ((start[digits] == '0') & (end != digits + 1))) return 0;
    if (start[end] == '.') {
        digits = end + 1;
        end = skip_digits(text, digits);
        if (end == digits) return 0;
    }
    return (start[end] | 0x20) == 'e' ? 0 : end;
}

DF_INLINE void set_cell(uint32_t *cell, size_t start, uint32_t size) {
    cell[0] = (uint32_t)start - 1;
    cell[1] = (uint32_t)start + size;
}

typedef struct Match {
    df_shapes *shapes;
    df_marked_text text;
    uint32_t *bounds;
    uint32_t line_ends;
} Match;

static size_t match_object(Match *match, Object *object, size_t at);

/* Any value but the commonest. Returns its end, or 0. */
static __attribute__((noinline)) size_t match_other(Match *match, const Object *object, const Gap *gap, size_t at) {
    uint32_t *cell = match->bounds + gap->place;
    df_json_cursor cursor = {.next = match->text.start + at, .end = match->text.end, .depth = object->depth};
    if (gap->inner && *cursor.next == '{' && object->depth < DF_MAX_JSON_DEPTH) {
        Object *inner = gap->inner; /* Its key may have been seen already. */
        memset(cell + 2, 0, 2 * sizeof *cell * (inner->end_cell - inner->first_cell));
        set_cell(cell, at, DF_CELL_OBJECT);
        return match_object(match, inner, at);
    }
    df_str value;
    if (cursor.next >= cursor.end || !df_json_skip_value(&cursor, &value)) return 0;
    match->line_ends += cursor.line_ends;
    size_t start = (size_t)(value.data - match->text.start);
    switch (value.data[0]) {
    case 'n': set_cell(cell, start, DF_CELL_ABSENT); break;
    case '"': set_cell(cell, start + 1, (uint32_t)value.size - 2 + DF_CELL_ODD); break;
    case '[':
    case '{': set_cell(cell, start, (uint32_t)value.size + DF_CELL_ODD); break;
    default: set_cell(cell, start, (uint32_t)value.size);
    }
    return start + value.size;
}

/* A number or a word is known to have ended only when the next gap matches. Returns the object's end, or 0. */
static size_t match_object(Match *match, Object *object, size_t at) {
    const df_marked_text text = match->text;
    const size_t size = (size_t)(text.end - text.start);
    uint32_t *bounds = match->bounds, line_ends = 0;
    for (Gap **gaps = &object->opening; at < size;) {
        const Gap *gap = *gaps;
        if (DF_UNLIKELY(!gap || !head_matches(gap, text.start + at) || gap->size > GAP_HEAD_BYTES)) {
            gap = find_gap(match->shapes, object, gaps, (df_str){text.start + at, size - at});
            if (!gap) return 0;
        }
        at += gap->size;
        line_ends += gap->line_ends;
        gaps = gap->following;
        if (!gaps) {
            match->line_ends += line_ends;
            return at <= size ? at : 0;
        }

        size_t end;
        if (text.start[at] == '"' && text.start[end = find_string_stop(&text, at + 1)] == '"') {
            set_cell(bounds + gap->place, at + 1, (uint32_t)(end - at - 1));
            at = end + 1;
        } else if ((end = skip_plain_number(&text, at))) {
            set_cell(bounds + gap->place, at, (uint32_t)(end - at));
            at = end;
        } else if (!(at = match_other(match, object, gap, at))) {
            return 0;
        }
    }
    return 0;
}

const char *df_shapes_match(df_shapes *shapes, const df_marked_text *text, const char *next, uint32_t *bounds,
                            uint32_t *line_ends) {
    Match match = {shapes, *text, bounds, 0};
    size_t end = match_object(&match, shapes->row, (size_t)(next - text->start));
    *line_ends += match.line_ends;
    return end ? text->start + end : NULL;
}
