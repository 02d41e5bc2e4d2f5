/* `fromFile(follow: true)`: the files that a path names, as they come and go.
 *
 * A file is known by its inode, so one that is renamed is neither lost nor read twice. One that the path no longer
 * names ends when it has stopped growing, and one that is emptied starts again as a new split. It polls, which also
 * works on file systems that give no notice of changes. One thread at a time calls in. */
#pragma once

#include "runtime/connectors/input/stored_input.h"

typedef struct df_follower df_follower;

/* NULL after a failure. A glob may match nothing yet, but any other path must exist. */
df_follower *df_follower_open(const char *path, df_status *status);
void df_follower_close(df_follower *follower);

/* As a connector's `discover`. Each handle is a df_growing_file. */
bool df_follower_look(df_follower *follower, int64_t now, df_buffer *found, int64_t *next_look, df_status *status);
/* As a connector's `find_again`. The file may have been renamed meanwhile, to what the path names or within its folder.
 */
df_growing_file *df_follower_find_again(df_follower *follower, const char *name, const char *old_path);
