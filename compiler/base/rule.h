/* A rule that findings belong to. Each is one file of compiler/rules/, which the build finds by itself: NAME.c defines
 * RULE_NAME. `dflow explain`, SARIF and docs/rules.md are all made from these. */
#pragma once

#include <stdbool.h>

typedef enum Severity { SEVERITY_ERROR, SEVERITY_WARNING } Severity;

struct Node;
struct Review;

typedef struct Rule {
    const char *name; /* "unknown-name" */
    Severity severity;
    bool may_be_allowed; /* Though it is an error. */
    const char *summary; /* One sentence. */
    const char *explanation;
    /* Whole files. In the wrong one, a comment marks the line of its only finding. */
    const char *wrong, *right;
    bool is_beyond_check; /* `dflow check FILE` alone does not give the finding, so nothing is marked. */

    /* Either may be NULL. Rules run in no particular order. */
    void (*check_graph)(const struct Review *review);
    void (*check_node)(const struct Review *review, const struct Node *node);
    bool needs_sound_graph; /* It runs only if the others leave no error. */
} Rule;

/* Those that the parser, the checker and the engines report as they go. */
extern const Rule *const RULE_SYNTAX, *const RULE_UNKNOWN_NAME, *const RULE_UNKNOWN_FIELD, *const RULE_DUPLICATE_NAME;
extern const Rule *const RULE_BAD_CALL, *const RULE_RECURSION, *const RULE_TYPE_MISMATCH, *const RULE_MAYBE_NULL;
extern const Rule *const RULE_CANNOT_INFER, *const RULE_UNMET_CONSTRAINT, *const RULE_BAD_KEY, *const RULE_KEY_MISMATCH;
extern const Rule *const RULE_CYCLE, *const RULE_BAD_PARAMETER, *const RULE_NEEDS_KEY, *const RULE_NEEDS_STREAM;
extern const Rule *const RULE_UNSUPPORTED;

static inline const char *severity_name(Severity severity) { return severity == SEVERITY_ERROR ? "error" : "warning"; }
static inline bool rule_may_be_allowed(const Rule *rule) {
    return rule->may_be_allowed || rule->severity == SEVERITY_WARNING;
}
