/* A library that faults.py preloads into a job, to make one of its calls fail.
 *
 * FAULT is "KIND NUMBER once" or "KIND NUMBER lasting": that call of that kind fails, and perhaps all after it. What
 * happens is appended to the file FAULT_TRACE, a line for each event. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

/* Counts a call of that kind. If it is to fail, sets errno. */
bool fails(const char *kind, int error);
bool is_fault_lasting(void);

__attribute__((format(printf, 1, 2))) void trace(const char *format, ...);
