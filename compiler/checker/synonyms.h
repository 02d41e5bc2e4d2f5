/* What dflow calls the types and functions that people know by other names, from SQL, Flink, Spark and Python. */
#pragma once

#include "compiler/checker/names.h"

/* A hint that says what to write for `name`, in any case. NULL if there is none. */
const char *hint_for_synonym(const char *name, NameUse use);
