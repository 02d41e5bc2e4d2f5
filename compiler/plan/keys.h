/* What the fields that a key is made of say about the rows of connectors. */
#pragma once

#include "compiler/graph/graph.h"

/* Whether the source's tombstones can reach the node: it is a `latest` whose key is made of fields, and nothing but
 * `eventTime` and `keyBy` stands between the two. */
bool takes_tombstones(const Node *node);

/* Whether any `latest` takes the tombstones of the source. If so, marks the fields that their keys read. */
bool mark_tombstone_key(const Node *source, bool *is_in_key);

/* Whether all changes under one key of the sink come from one key of its table, and so in order. Otherwise a row may
 * take over a key before the row that had it has left. */
bool sink_key_follows_table(df_arena *arena, const Node *sink);
