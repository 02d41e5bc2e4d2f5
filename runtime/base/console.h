/* A status line on the terminal of standard error, below all else that the job writes there. Any thread may call in. */
#pragma once

#include <dflow/base.h>

/* Allows the line, if standard error is a terminal that can show one. It is called before any thread is started. */
void df_console_open(void);
/* Removes the line for good. */
void df_console_close(void);

/* How many characters the line may now have. 0 if none is to be shown, as while the job is in the background. */
size_t df_console_width(void);
/* ASCII, within that width. */
void df_console_show(const char *line);

/* As `df_write_all`, for rows. The line moves out of their way if they go to a terminal. If they go into a pipe it is
 * closed, since whoever reads that may write to the terminal at any time. */
bool df_console_write_rows(int descriptor, const void *bytes, size_t size);
/* Whole lines, to standard error. The line stays away until it is next shown, since they may be the job's last. */
void df_console_write_message(const char *text, size_t size);
