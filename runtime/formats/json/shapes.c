/* Places in the text are offsets from its start. Matching a value or an object gives its end, or 0 for no match. It may
 * run a little way into the padding, which shows when the enclosing object fails to close within the text. */
#include "runtime/formats/json/shapes.h"

#include <string.h>

#include "runtime/formats/json/gaps.h"
#include "runtime/formats/reading.h"

/* Beyond this many, the shapes of undeclared objects are not remembered. */
enum { MOST_UNDECLARED_OBJECTS = 64 };

struct df_shapes {
    df_gap_store store;
    df_buffer cell_types;
    df_object_shape *row;
    size_t undeclared_count;

    /* For the current record. */
    df_marked_text text;
    uint32_t *bounds;
    uint32_t line_ends;
};

size_t df_shapes_cell_count(const df_shapes *shapes) { return shapes->cell_types.size / sizeof(df_type *); }

const df_type *df_shapes_cell_type(const df_shapes *shapes, size_t number) {
    return ((const df_type *const *)shapes->cell_types.data)[number];
}

static df_object_shape *new_object(df_shapes *shapes, const df_type *type, int depth) {
    df_arena *arena = &shapes->store.arena;
    df_object_shape *object = df_arena_allocate(arena, sizeof *object);
    uint32_t *cells = DF_NEW_ARRAY(arena, uint32_t, type->field_count);
    df_object_shape_start(&shapes->store, object, type, depth);
    object->inner = DF_NEW_ARRAY(arena, df_object_shape *, type->field_count);
    object->cells = cells;
    object->first_cell = (uint32_t)df_shapes_cell_count(shapes);
    for (size_t i = 0; i < type->field_count; i++) {
        cells[i] = (uint32_t)df_shapes_cell_count(shapes);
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
    shapes->store.spare_cell = shapes->row->end_cell;
    return shapes;
}

void df_shapes_free(df_shapes *shapes) {
    df_arena_free(&shapes->store.arena);
    df_arena_free(&shapes->store.scratch);
    df_buffer_free(&shapes->cell_types);
    df_free(shapes);
}

DF_INLINE size_t find_string_stop(const df_marked_text *text, size_t from) {
    for (;; from += 56) {
        uint64_t stops = df_load64((const char *)text->string_stops + from / 8) >> from % 8;
        if (DF_LIKELY(stops)) return from + (size_t)__builtin_ctzll(stops);
    }
}

/* From a string's first stop on. */
static size_t match_rest_of_string(const df_marked_text *text, size_t stop) {
    while (stop < text->size && text->start[stop] == '\\') {
        size_t size = df_json_escape_size(text->start + stop);
        if (!size) return 0;
        stop = find_string_stop(text, stop + size);
    }
    return text->start[stop] == '"' ? stop + 1 : 0;
}

DF_INLINE size_t skip_digits(const df_marked_text *text, size_t from) {
    for (;; from += 8) {
        uint64_t others = df_non_digits(df_load64(text->start + from) ^ DF_EACH_BYTE('0'));
        if (others) return from + (size_t)__builtin_ctzll(others) / 8;
        if (from >= text->size) return from;
    }
}

/* One without an exponent. */
DF_INLINE size_t match_plain_number(const df_marked_text *text, size_t at) {
    const char *start = text->start;
    size_t digits = at + (start[at] == '-'), end = skip_digits(text, digits);
    if (end == digits || ((start[digits] == '0') & (end != digits + 1))) return 0;
    if (start[end] == '.') {
        digits = end + 1;
        end = skip_digits(text, digits);
        if (end == digits) return 0;
    }
    return (start[end] | 0x20) == 'e' ? 0 : end;
}

DF_INLINE size_t match_bool(const df_marked_text *text, size_t at) {
    bool is_true = memcmp(text->start + at, "true", 4) == 0, is_false = memcmp(text->start + at, "false", 5) == 0;
    return (is_true | is_false) ? at + 4 + is_false : 0;
}

DF_INLINE void set_cell(uint32_t *cell, size_t start, uint32_t size) {
    cell[0] = (uint32_t)start - 1;
    cell[1] = (uint32_t)start + size;
}

DF_INLINE df_json_cursor cursor_at(const df_marked_text *text, size_t at, int depth) {
    return (df_json_cursor){.next = text->start + at, .end = text->start + text->size, .depth = depth};
}

DF_INLINE size_t skip_space(df_shapes *shapes, size_t at) {
    if ((uint8_t)shapes->text.start[at] > ' ') return at;
    df_json_cursor cursor = cursor_at(&shapes->text, at, 0);
    df_json_skip_space(&cursor);
    shapes->line_ends += cursor.line_ends;
    return (size_t)(cursor.next - shapes->text.start);
}

static size_t match_object(df_shapes *shapes, df_object_shape *object, size_t at);

/* The shape of the objects in the value after the gap, if they are at that depth and there is room for it. */
static df_object_shape *undeclared_shape(df_shapes *shapes, df_gap *gap, int depth) {
    static const df_type no_fields = {.kind = DF_RECORD};
    if (!gap->undeclared && shapes->undeclared_count < MOST_UNDECLARED_OBJECTS && depth <= DF_MAX_JSON_DEPTH) {
        gap->undeclared = new_object(shapes, &no_fields, depth);
        shapes->undeclared_count++;
    }
    return gap->undeclared && gap->undeclared->depth == depth ? gap->undeclared : NULL;
}

/* Any value inside `depth` arrays and objects, without finding cells in it. */
static size_t match_any(df_shapes *shapes, df_gap *gap, size_t at, int depth);

static size_t match_array(df_shapes *shapes, df_gap *gap, size_t at, int depth) {
    const char *text = shapes->text.start;
    at = skip_space(shapes, at + 1);
    if (text[at] == ']') return at + 1;
    while ((at = match_any(shapes, gap, at, depth))) {
        at = skip_space(shapes, at);
        if (text[at] != ',') return text[at] == ']' ? at + 1 : 0;
        at = skip_space(shapes, at + 1);
    }
    return 0;
}

static size_t match_any(df_shapes *shapes, df_gap *gap, size_t at, int depth) {
    const df_marked_text *text = &shapes->text;
    if (at >= text->size) return 0;
    char first = text->start[at];
    size_t end = 0;
    df_object_shape *object = NULL;
    if (first == '"')
        end = match_rest_of_string(text, find_string_stop(text, at + 1));
    else if (first == '[' && depth < DF_MAX_JSON_DEPTH)
        end = match_array(shapes, gap, at, depth + 1);
    else if (first == '{' && (object = undeclared_shape(shapes, gap, depth + 1)))
        end = match_object(shapes, object, at);
    else if (!(end = match_plain_number(text, at))) {
        df_json_cursor cursor = cursor_at(text, at, depth);
        df_str value;
        end = df_json_skip_value(&cursor, &value) ? (size_t)(cursor.next - text->start) : 0;
        shapes->line_ends += cursor.line_ends;
    }
    return end <= text->size ? end : 0;
}

/* Any member's value but the commonest. */
static __attribute__((noinline)) size_t match_other(df_shapes *shapes, int depth, df_gap *gap, size_t at) {
    uint32_t *cell = shapes->bounds + gap->place;
    at = skip_space(shapes, at);
    char first = shapes->text.start[at];
    if (first == '{' && gap->declared && depth < DF_MAX_JSON_DEPTH) {
        const df_object_shape *inner = gap->declared; /* Its key may have been seen already. */
        memset(cell + 2, 0, 2 * sizeof *cell * (inner->end_cell - inner->first_cell));
        set_cell(cell, at, DF_CELL_OBJECT);
        return match_object(shapes, gap->declared, at);
    }
    size_t end = match_any(shapes, gap, at, depth);
    size_t is_quoted = first == '"';
    set_cell(cell, at + is_quoted, first == 'n' ? DF_CELL_ABSENT : (uint32_t)(end - at - 2 * is_quoted) | DF_CELL_ODD);
    return end;
}

DF_INLINE size_t match_value(df_shapes *shapes, const df_marked_text *text, int depth, df_gap *gap, size_t at) {
    uint32_t *cell = shapes->bounds + gap->place;
    size_t end;
    if (DF_LIKELY(text->start[at] == '"')) {
        end = find_string_stop(text, at + 1);
        if (DF_UNLIKELY(text->start[end] != '"')) return match_other(shapes, depth, gap, at);
        set_cell(cell, at + 1, (uint32_t)(end - at - 1));
        return end + 1;
    }
    if (memcmp(text->start + at, "null", 4) == 0) {
        set_cell(cell, at, DF_CELL_ABSENT);
        return at + 4;
    }
    end = text->start[at] <= '9' ? match_plain_number(text, at) : match_bool(text, at);
    if (!end) return match_other(shapes, depth, gap, at);
    set_cell(cell, at, (uint32_t)(end - at));
    return end;
}

/* A number or a word is known to have ended only when the next gap matches. */
static size_t match_object(df_shapes *shapes, df_object_shape *object, size_t at) {
    const df_marked_text text = shapes->text;
    for (df_gap *previous = &object->start; at < text.size;) {
        df_gap *gap = previous->likely_next;
        if (DF_UNLIKELY(!df_gap_head_matches(gap, text.start + at) || gap->size > DF_GAP_HEAD_BYTES)) {
            gap = df_gap_find(&shapes->store, object, previous, (df_str){text.start + at, text.size - at});
            if (!gap) return 0;
        }
        at += gap->size;
        shapes->line_ends += gap->line_ends;
        if (gap->closes) return at <= text.size ? at : 0;
        at = match_value(shapes, &text, object->depth, gap, at);
        if (!at) return 0;
        previous = gap;
    }
    return 0;
}

const char *df_shapes_match(df_shapes *shapes, const df_marked_text *text, const char *next, uint32_t *bounds,
                            uint32_t *line_ends) {
    shapes->text = *text;
    shapes->bounds = bounds;
    shapes->line_ends = 0;
    size_t end = match_object(shapes, shapes->row, (size_t)(next - text->start));
    *line_ends += shapes->line_ends;
    return end ? text->start + end : NULL;
}
