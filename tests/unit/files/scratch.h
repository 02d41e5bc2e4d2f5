/* Runs each test in an empty folder of its own. */
#pragma once

#include "tests/unit/unit.h"

#include <dflow/buffer.h>
#include <dflow/status.h>

int enter_scratch(void **state);
int leave_scratch(void **state);
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

/* Makes missing folders. */
void put_file(const char *path, const void *bytes, size_t size);
void put_text(const char *path, const char *text);
void assert_file_holds(const char *path, const char *text);
/* Also clears the status. */
void assert_failure(df_status *status, df_code code, const char *part_of_message);
