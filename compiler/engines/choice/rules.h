/* The rules by which `--engine auto` chooses, and the file that changes them. docs/engines.md has its syntax. */
#pragma once

#include "compiler/engines/engine.h"

typedef struct Condition {
    enum { IF_BOUNDED, IF_UNBOUNDED, IF_CHANGES, IF_CLUSTER, IF_SIZE_BELOW, IF_SIZE_ABOVE } kind;
    int64_t bytes;
} Condition;

typedef struct EngineRule {
    const Engine *engine;
    Vec(Condition) conditions;
    const char *text, *origin; /* As written; "the defaults", or "FILE:LINE". */
} EngineRule;

typedef struct Cluster {
    const Engine *engine;
    const char *address;
} Cluster;

typedef struct EngineRules {
    Vec(EngineRule) rules;
    Vec(Cluster) clusters;
} EngineRules;

/* The file's, if there is one. Where it has no rules, they are the default ones. */
bool engine_rules_load(df_arena *arena, EngineRules *rules, df_status *status);
/* NULL if the engine has none. */
const char *engine_rules_cluster(const EngineRules *rules, const Engine *engine);
