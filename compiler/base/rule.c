#include "compiler/base/rule.h"

#include <string.h>

#define ERROR SEVERITY_ERROR, false
#define ALLOWABLE_ERROR SEVERITY_ERROR, true
#define WARNING SEVERITY_WARNING, true

static const RuleInfo rules[RULE_COUNT] = {
    [RULE_SYNTAX] = {"syntax", ERROR, "The text is not dflow, or goes past a limit on its size."},
    [RULE_UNKNOWN_NAME] = {"unknown-name", ERROR, "A name is used that nothing declares."},
    [RULE_UNKNOWN_FIELD] = {"unknown-field", ERROR, "A record has no field of that name."},
    [RULE_DUPLICATE_NAME] = {"duplicate-name", ERROR, "A name is declared twice."},
    [RULE_BAD_CALL] = {"bad-call", ERROR, "The arguments of a call do not match the parameters."},
    [RULE_RECURSION] = {"recursion", ERROR, "A function or type is defined in terms of itself."},
    [RULE_TYPE_MISMATCH] = {"type-mismatch", ERROR, "A value has another type than its place needs."},
    [RULE_MAYBE_NULL] = {"maybe-null", ERROR, "A value that may be null is used where null has no meaning."},
    [RULE_CANNOT_INFER] = {"cannot-infer", ERROR, "Nothing says what type a value has."},
    [RULE_UNMET_CONSTRAINT] = {"unmet-constraint", ERROR, "A type lacks what a generic function asks of it."},
    [RULE_BAD_KEY] = {"bad-key", ERROR, "A key holds a float, a map or JSON."},
    [RULE_KEY_MISMATCH] = {"key-mismatch", ERROR, "Streams that meet by key have keys of different types."},
    [RULE_CYCLE] = {"cycle", ERROR, "A stream or constant depends on itself."},
    [RULE_NO_SINK] = {"no-sink", ERROR, "The pipeline writes nothing."},
    [RULE_UNUSED] = {"unused", WARNING, "A source or stream reaches no sink."},
    [RULE_BAD_PARAMETER] = {"bad-parameter", ERROR, "An argument has a value that cannot work."},
    [RULE_NO_EVENT_TIME] = {"no-event-time", ERROR, "An operator needs each row's time, and the rows have none."},
    [RULE_NEVER_CLOSES] = {"never-closes", ERROR, "An operator waits for the end of input that never ends."},
    [RULE_NOT_PARALLEL] = {"not-parallel", ERROR, "A parallelism above 1 is set on what runs as one instance."},
    [RULE_NEEDS_KEY] = {"needs-key", ERROR, "An operator that works by key is given rows that have none."},
    [RULE_TOO_PARALLEL] = {"too-parallel", ERROR, "A parallelism is above the 128 key groups."},
    [RULE_NEEDS_STREAM] = {"needs-stream", ERROR, "A table goes where rows can only be added."},
    [RULE_WEAK_GUARANTEE] = {"weak-guarantee", ALLOWABLE_ERROR, "A connector cannot give the guarantee asked for."},
    [RULE_NO_CHECKPOINTS] = {"no-checkpoints", ALLOWABLE_ERROR, "A guarantee is asked for without checkpoints."},
    [RULE_INCOMPATIBLE_STATE] = {"incompatible-state", ALLOWABLE_ERROR, "An earlier version's state would be lost."},
    [RULE_UNBOUNDED_STATE] = {"unbounded-state", WARNING, "Input that never ends is kept for ever."},
    [RULE_UNSUPPORTED] = {"unsupported", ERROR, "The pipeline is valid, but this version cannot build it."},
};

const RuleInfo *rule_info(Rule rule) { return &rules[rule]; }

const char *severity_name(Severity severity) { return severity == SEVERITY_ERROR ? "error" : "warning"; }

bool rule_find(const char *name, Rule *rule) {
    for (*rule = 0; *rule < RULE_COUNT; ++*rule) {
        if (strcmp(rules[*rule].name, name) == 0) return true;
    }
    return false;
}

df_nearest rule_nearest(const char *typed) {
    df_nearest nearest = df_nearest_to_text(typed);
    for (Rule rule = 0; rule < RULE_COUNT; rule++) df_nearest_offer_text(&nearest, rules[rule].name);
    return nearest;
}
