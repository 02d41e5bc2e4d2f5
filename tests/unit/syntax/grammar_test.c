#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/unit/syntax/parsing.h"
#include "tests/unit/unit.h"

static void for_each_case(void (*visit)(const char *text, bool is_sound)) {
    FILE *cases = fopen("cases.txt", "r");
    assert_non_null(cases);
    char *line = NULL;
    size_t capacity = 0, count = 0;
    while (getline(&line, &capacity, cases) > 0) {
        if (line[0] == '#' || line[0] == '\n') continue;
        visit(line + strlen("accept "), line[0] == 'a');
        count++;
    }
    assert_true(count > 50);
    free(line);
    fclose(cases);
}

static void check_verdict(const char *text, bool is_sound) {
    size_t count = parse_text(text).diags.found.count;
    if (count != (is_sound ? 0 : 1)) fail_msg("%zu findings in: %s", count, text);
}

static void gives_each_case_its_verdict(void **state) {
    (void)state;
    for_each_case(check_verdict);
}

static void check_sanity(Parsed parsed) {
    bool has_broken = false;
    vec_each (declaration, parsed.file->declarations) has_broken |= (*declaration)->is_broken;
    assert_int_equal(has_broken, parsed.diags.found.count > 0);
    vec_each (diag, parsed.diags.found) {
        assert_true((*diag)->span.start <= (*diag)->span.end && (*diag)->span.end <= parsed.file->source->size);
        assert_true((*diag)->hints.count > 0);
    }
}

static void damage(const char *text, bool is_sound) {
    (void)is_sound;
    static const char intruders[] = "\n\"{}()[]@$\\`#;\xFF";
    size_t size = strlen(text);
    char *copy = strdup(text);
    for (size_t at = 0; at < size; at++) {
        check_sanity(parse_bytes(text, at));
        check_sanity(parse_bytes(text + at, size - at));
        for (size_t i = 0; i < sizeof intruders; i++) {
            copy[at] = intruders[i];
            check_sanity(parse_bytes(copy, size));
        }
        copy[at] = text[at];
    }
    free(copy);
}

static void survives_damage_at_every_byte(void **state) {
    (void)state;
    for_each_case(damage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_each_case_its_verdict),
        cmocka_unit_test(survives_damage_at_every_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
