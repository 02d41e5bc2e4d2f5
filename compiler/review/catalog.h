/* All the rules, in order of name. */
#pragma once

#include "compiler/base/rule.h"
#include "runtime/base/nearest.h"

/* From the list that rule_list.cmake writes. NULL past the last. */
const Rule *rule_at(size_t index);

size_t rule_index(const Rule *rule);
/* NULL if no rule has that name. */
const Rule *rule_named(const char *name);
df_nearest rule_nearest(const char *typed);

/* A bit for each rule. */
typedef uint64_t RuleSet;

static inline RuleSet rule_bit(const Rule *rule) { return (RuleSet)1 << rule_index(rule); }
