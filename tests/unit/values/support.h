/* What the tests of values share. A test's state is a df_context. */
#pragma once

#include "tests/unit/unit.h"

#include <dflow/strings.h>

int open_context(void **state);
int close_context(void **state);
#define CONTEXT_TEST(test) cmocka_unit_test_setup_teardown(test, open_context, close_context)

/* The next of a sequence that `*seed` fixes. */
uint64_t random_word(uint64_t *seed);
int random_below(uint64_t *seed, int limit);

/* A string whose padding repeats its last byte, so that code which trusts the padding goes wrong. */
df_str padded(df_context *context, const char *text);
df_str padded_bytes(df_context *context, const char *bytes, size_t size);
/* Up to `most` of the pieces, each chosen afresh. The list ends with NULL. */
df_str random_text(df_context *context, uint64_t *seed, const char *const *pieces, int most);

const char *c_text(df_context *context, df_str text);
/* The items, each in square brackets. */
const char *list_text(df_context *context, df_list strings);

#define assert_text(context, text, expected) assert_string_equal(c_text(context, text), expected)
#define assert_fault(context, done, expected)                    \
    do {                                                         \
        assert_false(done);                                      \
        assert_string_equal((context)->fault.message, expected); \
    } while (0)
