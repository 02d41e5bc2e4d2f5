/* The rules that a finding can belong to. */
#pragma once

#include "runtime/base/nearest.h"

typedef enum Rule {
    RULE_SYNTAX,
    RULE_UNKNOWN_NAME,
    RULE_UNKNOWN_FIELD,
    RULE_DUPLICATE_NAME,
    RULE_BAD_CALL,
    RULE_RECURSION,
    RULE_TYPE_MISMATCH,
    RULE_MAYBE_NULL,
    RULE_CANNOT_INFER,
    RULE_UNMET_CONSTRAINT,
    RULE_BAD_KEY,
    RULE_KEY_MISMATCH,
    RULE_CYCLE,
    RULE_NO_SINK,
    RULE_UNUSED,
    RULE_BAD_PARAMETER,
    RULE_NO_EVENT_TIME,
    RULE_NEVER_CLOSES,
    RULE_NOT_PARALLEL,
    RULE_NEEDS_KEY,
    RULE_TOO_PARALLEL,
    RULE_NEEDS_STREAM,
    RULE_WEAK_GUARANTEE,
    RULE_NO_CHECKPOINTS,
    RULE_INCOMPATIBLE_STATE,
    RULE_UNBOUNDED_STATE,
    RULE_UNSUPPORTED,
    RULE_COUNT,
} Rule;

typedef enum Severity { SEVERITY_ERROR, SEVERITY_WARNING } Severity;

typedef struct RuleInfo {
    const char *name; /* "unknown-name" */
    Severity severity;
    bool may_be_allowed;
    const char *summary; /* One sentence. */
} RuleInfo;

const RuleInfo *rule_info(Rule rule);
const char *severity_name(Severity severity);

/* False if no rule has that name. */
bool rule_find(const char *name, Rule *rule);
df_nearest rule_nearest(const char *typed);

/* A bit for each rule. */
typedef uint32_t RuleSet;
_Static_assert(RULE_COUNT <= 32, "RuleSet is too narrow");

static inline RuleSet rule_bit(Rule rule) { return (RuleSet)1 << rule; }
