#include <dflow/range.h>

#include <inttypes.h>

bool df_range(df_context *context, int64_t from, int64_t to, df_list *range) {
    uint64_t count = to > from ? (uint64_t)to - (uint64_t)from : 0;
    if (count > DF_LONGEST_RANGE)
        return df_fault(context, "range(%" PRId64 ", %" PRId64 ") has more than %d items", from, to, DF_LONGEST_RANGE);
    int64_t *items = df_arena_allocate(&context->arena, count * sizeof *items);
    for (uint64_t i = 0; i < count; i++) items[i] = from + (int64_t)i;
    *range = (df_list){.items = items, .count = (int64_t)count};
    return true;
}
