/* What a stage gives for a checkpoint, and how it describes that. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/status.h>
#include <dflow/value.h>

/* Keys fall into groups by the top bits of their hash. Instances own ranges of groups, and state is stored by group. */
enum { DF_KEY_GROUP_BITS = 7, DF_KEY_GROUPS = 1 << DF_KEY_GROUP_BITS };

DF_INLINE uint32_t df_key_group(uint64_t hash) { return (uint32_t)(hash >> (64 - DF_KEY_GROUP_BITS)); }
DF_INLINE uint32_t df_group_owner(uint32_t group, uint32_t instances) { return group * instances / DF_KEY_GROUPS; }

/* State is a sequence of values of one type, in the format of dflow/wire.h. It can be restored where `kind` and
 * `settings` are the same, and the type is the same or has only gained what may be absent. */
typedef struct df_schema {
    const char *kind, *settings;
    const df_type *type;
    /* A user's operator may also gain variables: that part of the type, and what they start as. */
    const df_type *variables;
    const void *first_values;
} df_schema;

/* Part of a file that no longer changes. Checkpoints that have one of the same name share it, so it is stored only
 * once. */
typedef struct df_attachment {
    char name[96];
    char local_name[48]; /* Within a database. */
    int descriptor;
    bool owns_descriptor;
    uint64_t offset, size;
} df_attachment;

typedef struct df_snapshot {
    uint64_t checkpoint;
    df_buffer key_groups[DF_KEY_GROUPS]; /* A stage without keys has one instance, and uses group 0. */
    df_buffer attachments;               /* Of df_attachment. */
    bool is_on_disk;                     /* The attachments are a database that holds the state. */
    /* Slow work that is done behind the job, on another thread, before the rest is stored. May be NULL. */
    bool (*finish)(struct df_snapshot *snapshot, df_status *status);
    void *finisher;
} df_snapshot;
