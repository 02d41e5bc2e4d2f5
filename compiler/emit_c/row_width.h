/* Generated codecs cost the C compiler time for each field, so very wide rows are left to their descriptions. */
#pragma once

#include "compiler/types/type.h"

enum { MOST_INLINE_VALUES = 48 };

/* The value itself and the fields of its records, at any depth. Counting stops soon after MOST_INLINE_VALUES. */
static inline size_t row_width(const Type *type) {
    if (type->kind == TYPE_OPTIONAL) type = type->item;
    size_t count = 1;
    for (size_t i = 0; i < type->field_count && count <= MOST_INLINE_VALUES; i++)
        count += row_width(type->fields[i].type);
    return count;
}

static inline bool is_wide_row(const Type *type) { return row_width(type) > MOST_INLINE_VALUES; }
