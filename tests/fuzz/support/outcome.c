#include "tests/fuzz/support/outcome.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include <dflow/any.h>
#include <dflow/decimal.h>
#include <dflow/json.h>
#include <dflow/list.h>

#include "tests/unit/formats/harness.h"

/* A few bytes of a binary format can rightly stand for millions of rows. */
enum { MOST_ROWS = 20000 };

static void require_plain_json(df_str json) {
    df_context context = {0};
    df_str parsed;
    REQUIRE(df_utf8_valid(json) && df_json_parse(&context, json, &parsed) && df_str_equal(json, parsed));
    df_context_free(&context);
}

static void require_proper(const df_type *type, const char *value) {
    const df_list *items = (const df_list *)value;
    switch (type->kind) {
    case DF_BOOL: REQUIRE((uint8_t)*value <= 1); break;
    case DF_FLOAT: REQUIRE(isfinite(*(const double *)value)); break;
    case DF_DECIMAL: REQUIRE(df_decimal_fits(*(const df_decimal *)value)); break;
    case DF_STRING: REQUIRE(((const df_str *)value)->data && df_utf8_valid(*(const df_str *)value)); break;
    case DF_JSON:
        if (((const df_str *)value)->size) require_plain_json(*(const df_str *)value); /* Blank in a deletion. */
        break;
    case DF_OPTIONAL:
        if (df_optional_present(type, value)) require_proper(type->item, value);
        break;
    case DF_LIST:
    case DF_MAP:
        for (int64_t i = 0; i < items->count; i++) require_proper(type->item, df_list_item(*items, type->item, i));
        break;
    default:
        for (size_t i = 0; i < type->field_count; i++)
            require_proper(type->fields[i].type, value + type->fields[i].offset);
    }
}

static void add_problem(Outcome *outcome, uint64_t line, df_str reason) {
    REQUIRE(reason.size && df_utf8_valid(reason));
    df_buffer_printf(&outcome->problems, "%" PRIu64 ": %.*s\n", line, (int)reason.size, reason.data);
    outcome->is_too_costly |= df_str_contains(NULL, reason, DF_STR("than its size can account for"));
}

void outcome_add_chunk(Outcome *outcome, df_chunk *chunk) {
    size_t unreadable_count = chunk->unreadable.size / sizeof(df_unreadable);
    outcome->is_too_costly |= outcome->row_count + chunk->row_count + unreadable_count > MOST_ROWS;
    for (size_t i = 0; !outcome->is_too_costly && i < chunk->row_count; i++, outcome->row_count++) {
        const char *row = chunk->rows.data + i * outcome->row->size;
        uint64_t place = 2 * (outcome->line + ((const uint32_t *)chunk->lines.data)[i]);
        place += chunk->deletes.size && chunk->deletes.data[i];
        require_proper(outcome->row, row);
        df_any_put(&outcome->rows, outcome->row, row);
        df_buffer_append(&outcome->places, &place, sizeof place);
    }
    for (size_t i = 0; !outcome->is_too_costly && i < unreadable_count; i++) {
        const df_unreadable *record = (const df_unreadable *)chunk->unreadable.data + i;
        add_problem(outcome, outcome->line + record->line, record->reason);
        df_buffer_append(&outcome->problems, record->raw.data, record->raw.size);
        df_buffer_append_text(&outcome->problems, "\n");
        outcome->has_stopped |= record->fatal;
    }
    outcome->has_stopped |= outcome->is_too_costly;
    outcome->line += chunk->consumed_lines;
    if (chunk->loan.memory) chunk->loan.give_back(chunk->loan.memory);
    free_chunk(chunk);
}

void outcome_add_status(Outcome *outcome, df_status *status) {
    if (!status->code) return;
    df_arena arena = {0};
    add_problem(outcome, outcome->line, df_str_from_text(&arena, status->message));
    df_arena_free(&arena);
    outcome->has_stopped = true;
    df_status_clear(status);
}

static bool is_same(const df_buffer *one, const df_buffer *other) {
    return one->size == other->size && (!one->size || memcmp(one->data, other->data, one->size) == 0);
}

static void show(df_buffer *text, const Outcome *outcome) {
    df_arena arena = {0};
    void *row = df_arena_zeroed(&arena, outcome->row->size);
    df_cursor rows = df_cursor_over(&outcome->rows);
    for (size_t i = 0; i < outcome->row_count; i++) {
        df_buffer_printf(text, "%" PRIu64 ": ", ((const uint64_t *)outcome->places.data)[i] / 2);
        df_any_get(&arena, &rows, outcome->row, row);
        df_json_write(text, outcome->row, row);
        df_buffer_append_text(text, "\n");
    }
    df_buffer_append(text, outcome->problems.data, outcome->problems.size);
    df_arena_free(&arena);
}

static void require_agreement(bool agrees, const Outcome *expected, const Outcome *found, const char *how) {
    if (agrees || expected->is_too_costly || found->is_too_costly) return;
    df_buffer text = {0};
    show(&text, found);
    df_buffer_append_text(&text, "rather than\n");
    show(&text, expected);
    fuzz_fail("%s, it gives\n%.*s", how, (int)text.size, text.data);
}

void require_same_rows(const Outcome *expected, const Outcome *found, const char *how) {
    require_agreement(expected->row_count == found->row_count && is_same(&expected->rows, &found->rows), expected,
                      found, how);
}

void require_same_outcome(const Outcome *expected, const Outcome *found, const char *how) {
    require_agreement(is_same(&expected->rows, &found->rows) && is_same(&expected->places, &found->places) &&
                          is_same(&expected->problems, &found->problems),
                      expected, found, how);
}

void outcome_free(Outcome *outcome) {
    df_buffer_free(&outcome->rows);
    df_buffer_free(&outcome->places);
    df_buffer_free(&outcome->problems);
}
