/* Small operations on files. Those that fail leave the cause in `errno`, for the caller to put in its own words. */
#pragma once

#include <sys/types.h>

#include <dflow/arena.h>
#include <dflow/buffer.h>

/* On the heap. */
char *df_copy_text(const char *text);

/* The folder that holds `path`, which is "." for a bare name; and its name there. */
const char *df_path_folder(df_arena *arena, const char *path);
const char *df_path_name(const char *path);
bool df_path_ends_with(const char *path, const char *ending);
const char *df_path_join(df_arena *arena, const char *folder, const char *name);

/* False if either is not there. */
bool df_is_same_file(const char *path, const char *other);

/* The names in a folder, in no order and without `.` and `..`, up to a NULL. NULL after a failure. */
const char **df_folder_names(df_arena *arena, const char *folder);

/* Makes `folder` and any that are missing above it, with the permissions `mode`. */
bool df_make_folders(const char *folder, unsigned mode);

/* Waits as long as it takes, even on a descriptor that is set not to block. */
bool df_write_all(int descriptor, const void *bytes, size_t size);
/* As `pread`, but it gives fewer only at the end of the file. */
ssize_t df_read_at(int descriptor, void *bytes, size_t size, uint64_t offset);
/* Both append all that there is, and leave a zero byte after it. */
bool df_read_all(int descriptor, df_buffer *bytes);
bool df_read_file(const char *path, df_buffer *bytes);

/* TMPDIR, or /tmp. */
const char *df_temporary_folder(void);
/* A descriptor for an empty file in that folder that has no name, or -1. */
int df_open_scratch_file(void);
